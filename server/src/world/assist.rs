//! Shows how a player's aim assist sees the present moment.

use boresight_shared::assist::select::{Candidate, Choice};
use boresight_shared::command::Buttons;
use boresight_shared::ids::PlayerId;
use boresight_shared::player::Scenery;

use super::World;

impl World {
    /// The selector of a living player who is granted assist, and the enemies that it has to choose from.
    pub fn assist_choice(&self, id: PlayerId) -> Option<(Choice, Vec<Candidate>)> {
        let player = self.player(id)?;
        let state = &player.life.as_ref()?.state;
        let assist = state.assist?;
        let sights = state.weapon_state.sights(&player.actor.weapon_context());
        let scenery = Scenery { content: &self.content, poses: &self.history, level: &self.level };
        let is_blinded = state.is_blinded(self.content.rules().tick_rate);
        let context =
            player.actor.assist_context(scenery, player.command.assist, state.body.eye(), state.view, is_blinded);
        let crosshair = state.look.angles() + sights.pattern + sights.random + sights.flinch + assist.follow();
        Some((
            context.choice(assist.target(), player.command.buttons.has(Buttons::FIRE)),
            context.candidates(crosshair),
        ))
    }
}
