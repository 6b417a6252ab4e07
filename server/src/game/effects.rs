//! Applies a mode's effects to the world and the scoreboard.

use boresight_shared::frame::Event;
use boresight_shared::ids::PlayerId;
use boresight_shared::phase::Side;

use super::Match;
use crate::mode::Effect;

impl Match {
    pub(super) fn apply_effects(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            self.apply_effect(effect);
        }
    }

    fn apply_effect(&mut self, effect: Effect) {
        match effect {
            Effect::Respawn(player, at) => self.world.set_respawn(player, Some(at)),
            Effect::CancelRespawn(player) => self.world.set_respawn(player, None),
            Effect::ClearLevel => {
                self.world.clear_level();
                self.forget_kept_weapons();
            }
            Effect::AddKill(player) => self.add_kill(player),
            Effect::AddDeath(player) => self.scoreboard.of_mut(player).deaths += 1,
            Effect::AddRound(side) => self.add_round(side),
            Effect::ResetScores => {
                self.scoreboard.reset_scores();
                self.departed.clear();
            }
            Effect::SetPhase(phase) => {
                self.scoreboard.standing.phase = phase;
                self.world.frame_mut().events.push(Event::Phase(phase));
            }
            Effect::SetClock(ends_at) => self.scoreboard.standing.ends_at = ends_at,
            Effect::Finish(winner) => {
                self.scoreboard.is_over = true;
                self.scoreboard.winner = winner;
            }
        }
    }

    fn add_kill(&mut self, id: PlayerId) {
        let Some(player) = self.world.player(id) else { return };
        self.scoreboard.of_mut(id).kills += 1;
        if let Some(team) = player.entrant.team {
            self.scoreboard.team_kills[team as usize] += 1;
        }
    }

    fn add_round(&mut self, side: Side) {
        let add_one = |rounds: &mut u16| *rounds = rounds.saturating_add(1);
        if let Side::Team(team) = side {
            add_one(&mut self.scoreboard.standing.team_rounds[team as usize]);
        }
        for entrant in self.world.players().map(|player| &player.entrant) {
            if Side::of(entrant.player, entrant.team) == side {
                add_one(&mut self.scoreboard.of_mut(entrant.player).rounds);
            }
        }
    }
}
