//! Shows how a player's aim assist sees the present moment.

use boresight_shared::assist::select::{Candidate, Choice};
use boresight_shared::command::Buttons;
use boresight_shared::ids::PlayerId;

use super::Match;

impl Match {
    /// The selector of a living player who is granted assist, and the enemies that it has to choose from.
    #[doc(hidden)]
    pub fn assist_choice(&self, player: PlayerId) -> Option<(Choice, Vec<Candidate>)> {
        let seat = self.seat(player)?;
        let state = &seat.life.as_ref()?.state;
        let assist = state.assist?;
        let sights = state.weapon_state.sights(&seat.actor.weapon_context());
        let shown = (state.view, self.history.view(state.view));
        let scene = seat.actor.assist_context(&self.content, seat.command.assist, state.body.eye(), shown);
        let crosshair = state.look.angles() + sights.pattern + sights.random + sights.flinch + assist.follow();
        Some((scene.choice(assist.target(), seat.command.buttons.has(Buttons::FIRE)), scene.candidates(crosshair)))
    }
}
