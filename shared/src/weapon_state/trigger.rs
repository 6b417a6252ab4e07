//! The trigger: whether the player is asking for a shot, in each fire mode.

use serde::{Deserialize, Serialize};

use crate::weapon::Weapon;

/// How long a press waits for the gun to be ready. It is over one tick at the lowest rate, so that fast tapping
/// reaches the weapon's full rate, and short enough that a shot never comes as a surprise.
const PRESS_GRACE_US: u32 = 60_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct TriggerState {
    pub held: bool,
    /// How much longer an unanswered press counts.
    press_left_us: u32,
    /// The shots that the burst under way still owes.
    burst_left: u8,
    shots_in_pull: u16,
}

impl TriggerState {
    pub fn press(&mut self, still_held: bool) {
        self.held = still_held;
        self.press_left_us = PRESS_GRACE_US;
        if !self.in_burst() {
            self.shots_in_pull = 0;
        }
    }

    pub fn advance(&mut self, dt_us: u32) {
        self.press_left_us = self.press_left_us.saturating_sub(dt_us);
    }

    pub fn in_burst(&self) -> bool {
        self.burst_left > 0
    }

    /// Whether it will still be asking for a shot in `wait_us`.
    pub fn wants_shot_in(&self, weapon: &Weapon, wait_us: u32) -> bool {
        self.in_burst() || self.press_left_us > wait_us || (self.held && weapon.is_automatic())
    }

    /// Counts a shot, and returns how many this pull fired before it.
    pub fn fire(&mut self, weapon: &Weapon) -> u16 {
        if self.in_burst() {
            self.burst_left -= 1;
        } else {
            if self.press_left_us > 0 {
                self.shots_in_pull = 0;
            }
            self.press_left_us = 0;
            self.burst_left = weapon.spec().fire.burst_shots.map_or(0, |shots| shots - 1);
        }
        let earlier = self.shots_in_pull;
        self.shots_in_pull = earlier.saturating_add(1);
        earlier
    }

    /// Ends the pull, as an empty magazine or a switch does.
    pub fn interrupt(&mut self) {
        self.burst_left = 0;
        self.shots_in_pull = 0;
    }
}
