//! Calls a match's mode, or stands in for it with the effects that a replay has recorded.

use std::collections::VecDeque;

use boresight_shared::frame::Event;
use boresight_shared::game::{AppliedEffect, Effect};

use crate::mode::{Game, GameMode, ModeError, Wound};
use crate::world::StateHash;

/// What decides a match.
#[derive(Debug)]
pub enum Director {
    Mode(Box<dyn GameMode>),
    /// The effects of this tick that are still to come.
    Recording(VecDeque<AppliedEffect>),
    /// The mode has failed, which has ended the match.
    Failed(ModeError),
}

impl Director {
    /// Makes one call of the mode. Calls are counted, so that a recording gives each effect at its own.
    pub fn call(
        &mut self,
        game: &mut Game,
        method: impl FnOnce(&mut dyn GameMode, &mut Game) -> Result<(), ModeError>,
    ) {
        game.board.calls += 1;
        match self {
            Self::Mode(mode) => {
                if let Err(error) = method(&mut **mode, game) {
                    self.fail(game, error);
                }
            }
            Self::Recording(effects) => {
                while let Some(recorded) = effects.pop_front_if(|recorded| recorded.call == game.board.calls) {
                    // One that cannot be applied is missing from the events that are played, so they differ.
                    _ = game.apply(recorded.effect);
                }
            }
            Self::Failed(_) => {}
        }
    }

    /// The health that a wound takes.
    pub fn damage(&mut self, game: &mut Game, wound: &Wound) -> f32 {
        let first_event = game.world.frame().events.len();
        self.call(game, |mode, game| {
            let damage = mode.damage(game, wound)?;
            if damage != wound.damage {
                game.apply(Effect::SetDamage(damage))?;
            }
            Ok(())
        });
        let set_damage = game.world.frame().events[first_event..].iter().rev().find_map(|event| {
            let Event::Effect(applied) = event else { return None };
            if let Effect::SetDamage(damage) = applied.effect { Some(damage) } else { None }
        });
        set_damage.unwrap_or(wound.damage)
    }

    /// Ends the match as a draw.
    fn fail(&mut self, game: &mut Game, error: ModeError) {
        _ = game.apply(Effect::Finish(None));
        *self = Self::Failed(error);
    }

    pub fn hash_state(&self, hash: &mut StateHash) {
        if let Self::Mode(mode) = self {
            mode.hash_state(hash);
        }
    }
}
