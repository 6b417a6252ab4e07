//! Spawns players when the game mode has said, away from their enemies, and kills those who fall out of the level.

use boresight_shared::frame::Event;
use boresight_shared::ids::{PlayerId, Team, are_enemies};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::player::PlayerState;
use boresight_shared::rng::Purpose;
use boresight_shared::time::Tick;

use super::{Life, World};

/// How far below the level a player falls before it dies.
const KILL_PLANE_DEPTH_M: f32 = 5.0;
/// A spawn is drawn among those at least this share as far from enemies as the farthest, so it cannot be foreseen.
const MIN_CLEARANCE_SHARE: f32 = 0.7;

impl World {
    /// Has a dead player spawn in tick `at`, or not at all.
    pub fn set_respawn(&mut self, id: PlayerId, at: Option<Tick>) {
        if let Some(player) = self.player_mut(id) {
            player.respawn_at = at;
        }
    }

    /// Removes every body and projectile. Nobody counts as killed.
    pub fn clear_level(&mut self) {
        self.projectiles.clear();
        for player in self.players.iter_mut().flatten() {
            player.remove_body();
            player.forget_kept_weapons();
        }
    }

    pub(super) fn respawn_players(&mut self) {
        let kill_plane_m = self.content.level().bounds().0.y - KILL_PLANE_DEPTH_M;
        for slot in 0..self.players.len() {
            let Some(player) = &self.players[slot] else { continue };
            let is_due = player.respawn_at.is_some_and(|at| at <= self.tick());
            match &player.life {
                Some(life) if life.state.body.feet.y < kill_plane_m => self.kill(player.entrant.player, None),
                None if is_due => self.spawn(player.entrant.player, player.entrant.team),
                _ => {}
            }
        }
    }

    fn spawn(&mut self, id: PlayerId, team: Option<Team>) {
        let tick = self.tick();
        let health = self.content.rules().health;
        let feet = self.choose_spawn_point(id, team);
        self.spawn_counts[id.index()] = self.spawn_counts[id.index()].wrapping_add(1);
        let Some(player) = self.player_mut(id) else { return };
        let mut state = PlayerState::spawned(&player.actor.kit, feet, tick, &player.command, player.shots_fired);
        if let Some(kept) = player.kept_weapons.take() {
            state.weapon_state.take_ammunition_from(&kept);
        }
        player.life = Some(Life { state, digest: 0, health, since: tick, last_attacker: None });
        player.respawn_at = None;
        self.frame.events.push(Event::Spawned(id));
    }

    fn choose_spawn_point(&self, id: PlayerId, team: Option<Team>) -> Vec3 {
        let spawns = self.content.level().spawns();
        if self.content.rules().fixed_spawns {
            return spawns[id.index() % spawns.len()].feet;
        }
        // A team's own spawns come first, then the common ones, then any.
        let has_spawns = |owner: &Option<Team>| team.is_some() && spawns.iter().any(|spawn| spawn.team == *owner);
        let owner = [team, None].into_iter().find(has_spawns);
        let allowed = spawns.iter().filter(|spawn| owner.is_none_or(|owner| spawn.team == owner));

        let enemies = self.players().filter(|player| are_enemies(team, player.entrant.team));
        let enemy_feet: Vec<_> = enemies.filter_map(|player| Some(player.life.as_ref()?.state.body.feet)).collect();
        let clearance_m = |feet: Vec3| enemy_feet.iter().map(|enemy| enemy.distance(feet)).fold(1e6, f32::at_most);
        let mut choices: Vec<_> = allowed.map(|spawn| (spawn.feet, clearance_m(spawn.feet))).collect();
        let best_clearance_m = choices.iter().map(|&(_, clearance_m)| clearance_m).fold(0.0, f32::at_least);
        choices.retain(|&(_, clearance_m)| clearance_m >= best_clearance_m * MIN_CLEARANCE_SHARE);

        let mut draws = self.seeds.seed.draws(id, self.spawn_counts[id.index()], Purpose::Spawn);
        choices[draws.below(choices.len())].0
    }
}
