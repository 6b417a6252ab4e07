//! Changes a weapon in a running match, and tells the clients.

use std::sync::Arc;

use boresight_shared::protocol::messages::ServerMessage;
use boresight_shared::protocol::stream;
use boresight_shared::text::TextError;
use boresight_shared::weapon::Weapon;

use super::{Host, Outbox};

impl Host {
    /// Puts `weapon` in place of the one of its name, from the next tick to the end of this match.
    ///
    /// Whoever carries it starts afresh, with full magazines and no recoil. The replay records the change.
    ///
    /// # Errors
    /// If the match has no weapon of that name.
    pub fn change_weapon(&mut self, weapon: Weapon, out: &mut impl Outbox) -> Result<(), TextError> {
        let text = weapon.to_toml();
        let id = self.game.change_weapon(weapon)?;
        let message = stream::frame(&ServerMessage::WeaponChanged(id, text.clone()));
        self.venue.content = self.game.content().clone();
        Arc::make_mut(&mut self.venue.weapon_texts)[usize::from(id.0)] = text;
        for peer in self.peers.iter_mut().flatten() {
            peer.mispredicted_at = self.game.tick() + 1;
            out.stream(peer.entrant.player, &message);
        }
        Ok(())
    }
}
