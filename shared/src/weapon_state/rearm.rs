//! Changes that a mode makes to a living player's weapons.

use super::WeaponState;
use super::gun::{GunState, Task, TaskKind};
use crate::content::{Kit, WeaponId};

impl WeaponState {
    /// Goes from the weapons of `old` to those of `new`. New ones are full, and a new one in hand has to be raised.
    pub fn rearm(&mut self, old: &Kit, new: &Kit) {
        let old_guns = std::mem::take(&mut self.guns);
        for (slot, (&id, weapon)) in new.ids().iter().zip(new.weapons()).enumerate() {
            // The slot's wait carries over, so that dropping a gun and picking it up is no way to fire sooner.
            let full = GunState { cycling_us: old_guns[slot].cycling_us, ..GunState::full(weapon) };
            self.guns[slot] = old.slot_of(id).map_or(full, |kept| old_guns[kept]);
        }

        let (last_fired, last_fired_weapon) = old.in_slot(self.recoil_slot);
        if new.in_slot(self.recoil_slot).0 != last_fired {
            self.recoil.leave(last_fired_weapon);
        }
        let was_in_hand = old.in_slot(self.slot).0;
        if usize::from(self.slot) >= new.ids().len() {
            self.slot = 0;
        }
        let (in_hand, weapon) = new.in_slot(self.slot);
        if in_hand != was_in_hand {
            self.task = Some(Task::new(TaskKind::Raise, weapon.spec().handling.raise_s));
            self.trigger.interrupt();
            self.cooked_us = None;
            self.ads_share = 0.0;
            self.bloom = 0.0;
        }
    }

    /// The rounds in the magazine of one of `kit`'s weapons, and its reserve unless that is unlimited.
    pub fn ammo(&self, kit: &Kit, weapon: WeaponId) -> Option<(u16, Option<u32>)> {
        let gun = self.guns[kit.slot_of(weapon)?];
        Some((gun.rounds, gun.reserve))
    }

    /// Sets those, if the weapon is in `kit`. Its magazine takes what fits.
    pub fn set_ammo(&mut self, kit: &Kit, weapon: WeaponId, rounds: u16, reserve: Option<u32>) {
        if let Some(slot) = kit.slot_of(weapon) {
            self.guns[slot].rounds = rounds.min(kit.weapons()[slot].magazine());
            self.guns[slot].reserve = reserve;
        }
        if self.rounds() == 0 {
            self.cooked_us = None;
        }
    }
}
