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
        self.venue.content = self.world().content().clone();
        Arc::make_mut(&mut self.venue.weapon_texts)[usize::from(id.0)] = text;
        let next_tick = self.tick() + 1;
        for peer in self.roster.peers_mut() {
            peer.mispredicted_at = next_tick;
            peer.send_stream(&message, out);
        }
        Ok(())
    }
}
