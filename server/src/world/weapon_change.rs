//! Gives a weapon new values between two ticks.

use std::sync::Arc;

use boresight_shared::content::WeaponId;
use boresight_shared::frame::Event;
use boresight_shared::text::TextError;
use boresight_shared::weapon::Weapon;
use boresight_shared::weapon_state::WeaponState;

use super::World;

impl World {
    /// Puts `weapon` in place of the one of its name. Projectiles in flight keep the old values.
    ///
    /// # Errors
    /// If the match has no weapon of that name.
    pub fn change_weapon(&mut self, weapon: Weapon) -> Result<WeaponId, TextError> {
        let text = weapon.to_toml();
        let (content, id) = self.content.with_weapon(weapon)?;
        for player in self.players.iter_mut().flatten() {
            if player.entrant.kit.contains(&id) {
                player.forget_kept_weapons();
            }
            let Some(kit) = content.kit(player.actor.kit.ids()).filter(|kit| kit.ids().contains(&id)) else { continue };
            // Rounds, timers and recoil of the old weapon need not make sense for the new one.
            if let Some(life) = &mut player.life {
                life.state.weapon_state = WeaponState::new(kit.weapons(), player.shots_fired);
            }
            player.actor.kit = kit;
        }
        self.content = Arc::new(content);
        self.queued_events.push(Event::WeaponChanged(id, text));
        Ok(id)
    }
}
