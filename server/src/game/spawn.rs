//! Brings the dead back, away from their enemies, and catches those who have left the level.

use boresight_replay::Event;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::player::PlayerState;
use boresight_shared::rng::Purpose;

use super::{Life, Match};

/// How far below the level a player falls before it counts as gone.
const FALL_OUT_M: f32 = 5.0;
/// A spawn is drawn among those at least this share as far from enemies as the farthest, so it cannot be foreseen.
const GOOD_ENOUGH: f32 = 0.7;

impl Match {
    pub(super) fn respawn(&mut self) {
        let lowest_m = self.content.level().bounds().0.y - FALL_OUT_M;
        for slot in 0..self.seats.len() {
            let Some(seat) = &self.seats[slot] else { continue };
            match &seat.life {
                Some(life) if life.state.body.feet.y < lowest_m => self.kill(seat.entrant.player, None),
                None if seat.respawn_at <= self.tick() && self.allows_spawns() => {
                    self.spawn(seat.entrant.player, seat.entrant.team)
                }
                _ => {}
            }
        }
    }

    fn spawn(&mut self, player: PlayerId, team: Option<Team>) {
        let tick = self.tick();
        let health = self.content.rules().health;
        let feet = self.choose_spawn(player, team);
        self.lives[player.index()] = self.lives[player.index()].wrapping_add(1);
        let Some(seat) = self.seat_mut(player) else { return };
        let state = PlayerState::spawned(&seat.actor.kit, feet, tick, &seat.command, seat.shots_fired);
        seat.life = Some(Life { state, digest: 0, health, since: tick });
        self.frame.events.push(Event::Spawned(player));
    }

    fn choose_spawn(&self, player: PlayerId, team: Option<Team>) -> Vec3 {
        let spawns = self.content.level().spawns();
        if self.content.rules().fixed_spawns {
            return spawns[player.index() % spawns.len()].feet;
        }
        let enemies = self.seats().filter(|seat| team.is_none() || seat.entrant.team != team);
        let enemies: Vec<_> = enemies.filter_map(|seat| Some(seat.life.as_ref()?.state.body.feet)).collect();
        // A team's own spawns come first, then the common ones, then any.
        let kept_for =
            [team, None].into_iter().find(|&owner| team.is_some() && spawns.iter().any(|spawn| spawn.team == owner));
        let allowed = spawns.iter().filter(|spawn| kept_for.is_none_or(|owner| spawn.team == owner));
        let room_m = |feet: Vec3| enemies.iter().map(|enemy| enemy.distance(feet)).fold(1e6, f32::at_most);
        let mut choices: Vec<_> = allowed.map(|spawn| (spawn.feet, room_m(spawn.feet))).collect();
        let most_room_m = choices.iter().map(|choice| choice.1).fold(0.0, f32::at_least);
        choices.retain(|choice| choice.1 >= most_room_m * GOOD_ENOUGH);
        let drawn = self.seed.draws(player, self.lives[player.index()], Purpose::Spawn).below(choices.len());
        choices[drawn].0
    }
}
