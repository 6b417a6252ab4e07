//! The server's changes to what a client predicts: its weapons, what it may do, a blast's push, and a flash.
//!
//! Like a flinch, an adjustment takes hold once the player's view has reached its tick. The client has been told by
//! then, so it mispredicts no shot and no step.

use serde::{Deserialize, Serialize};

use crate::command::{Buttons, Command};
use crate::content::{KitIds, WeaponId};

/// The most adjustments that wait for one player's view.
pub const MAX_WAITING_ADJUSTMENTS: usize = 64;

/// What a mode keeps a player from doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Restraints {
    /// Its speed, up to 100% of what the rules give.
    pub speed_percent: u8,
    /// Whether it cannot walk or jump. It can still look and crouch.
    pub is_frozen: bool,
    /// Whether its trigger does nothing.
    pub is_disarmed: bool,
}

impl Default for Restraints {
    fn default() -> Self {
        Self { speed_percent: 100, is_frozen: false, is_disarmed: false }
    }
}

impl Restraints {
    /// What is left of `command`.
    pub(crate) fn allow(self, mut command: Command) -> Command {
        if self.is_frozen {
            command.forward = 0;
            command.right = 0;
            command.buttons = command.buttons.with(Buttons::JUMP, false);
        }
        if self.is_disarmed {
            command.press = None;
            command.buttons = command.buttons.with(Buttons::FIRE, false);
        }
        command
    }
}

/// One change to a player's predicted state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Adjustment {
    /// It carries these weapons.
    Kit(KitIds),
    /// This weapon has these rounds in its magazine, and this reserve.
    Ammo(WeaponId, u16, Option<u32>),
    /// It is under these restraints.
    Restraints(Restraints),
    /// A blast adds this to its velocity, in 128ths of a metre a second.
    Push([i16; 3]),
    /// A flash blinds it for this many ticks.
    Flash(u16),
}
