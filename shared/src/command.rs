//! What a player asks for in one tick: intent, never results.

use std::ops::BitOr;

use serde::{Deserialize, Serialize};

use crate::assist::Tuning;
use crate::math::{Angles, wrap_deg};
use crate::time::ViewTime;

const UNITS_PER_DEG: f32 = 65_536.0 / 360.0;

/// A look direction, in 65,536ths of a turn. Both ends simulate with this value, never with a finer one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    /// Positive is left.
    pub yaw: i16,
    /// Positive is up.
    pub pitch: i16,
}

impl Look {
    /// The greatest pitch: straight up.
    #[doc(hidden)]
    pub const PITCH_LIMIT: i16 = 16_384;

    /// The direction in degrees.
    pub fn angles(self) -> Angles {
        Angles::new(f32::from(self.yaw) / UNITS_PER_DEG, f32::from(self.pitch) / UNITS_PER_DEG)
    }
}

impl From<Angles> for Look {
    fn from(angles: Angles) -> Self {
        let units = |degrees: f32| libm::roundf(degrees * UNITS_PER_DEG) as i32 as i16;
        Self { yaw: units(wrap_deg(angles.yaw)), pitch: units(angles.pitch.clamp(-90.0, 90.0)) }
    }
}

/// The buttons that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(#[doc(hidden)] pub u16);

impl Buttons {
    /// No button.
    pub const NONE: Self = Self(0);
    /// The trigger.
    pub const FIRE: Self = Self(1);
    /// Aim down the sights.
    pub const AIM: Self = Self(1 << 1);
    /// Reload.
    pub const RELOAD: Self = Self(1 << 2);
    /// Jump. It has to be let go between jumps.
    pub const JUMP: Self = Self(1 << 3);
    /// Crouch.
    pub const CROUCH: Self = Self(1 << 4);
    /// Walk instead of running.
    pub const WALK: Self = Self(1 << 5);
    /// With aim assist: lock on to the target, or switch to the next.
    pub const LOCK: Self = Self(1 << 6);
    /// Use the entity or the mover in front of the player.
    pub const USE: Self = Self(1 << 7);
    /// Four buttons that mean what the game mode makes of them. Scripts number them from 1.
    pub const SPARE: [Self; 4] = [Self(1 << 8), Self(1 << 9), Self(1 << 10), Self(1 << 11)];

    /// Sprint, if the rules allow it. Aiming, firing, walking and crouching all come first.
    pub const SPRINT: Self = Self(1 << 12);
    /// Lean to the left, if the rules allow it.
    pub const LEAN_LEFT: Self = Self(1 << 13);
    /// Lean to the right, if the rules allow it.
    pub const LEAN_RIGHT: Self = Self(1 << 14);

    /// Every button that there is.
    #[doc(hidden)]
    pub const ALL: Self = Self((1 << 15) - 1);

    /// Whether all of `buttons` are down.
    pub fn has(self, buttons: Self) -> bool {
        self.0 & buttons.0 == buttons.0
    }

    /// These buttons, with `buttons` down or up.
    pub fn with(self, buttons: Self, down: bool) -> Self {
        Self(if down { self.0 | buttons.0 } else { self.0 & !buttons.0 })
    }
}

impl BitOr for Buttons {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.with(other, true)
    }
}

/// The trigger going down within a tick. A flick covers degrees in one tick, so the press has its own look and view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Press {
    /// How far into the tick, in 256ths.
    pub fraction: u8,
    /// The look at that moment.
    pub look: Look,
    /// What was shown at that moment.
    pub view: ViewTime,
}

/// One player's intent for one tick. All but the press is as it stood at the tick's end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The buttons that are down.
    pub buttons: Buttons,
    /// Movement ahead, from −127 to 127.
    pub forward: i8,
    /// Movement to the right, from −127 to 127.
    pub right: i8,
    /// The weapon slot that is wanted.
    pub slot: u8,
    /// The raw look, without recoil.
    pub look: Look,
    /// What was shown.
    pub view: ViewTime,
    /// The trigger press, if there was one.
    pub press: Option<Press>,
    /// The player's own aim assist settings.
    pub assist: Tuning,
}

impl Command {
    /// What the server takes a missing command to be: the same movement, and no fire.
    #[doc(hidden)]
    pub fn guess_next(&self) -> Self {
        let view = ViewTime { from: self.view.from + 1, to: self.view.to + 1, ..self.view };
        Self { buttons: self.buttons.with(Buttons::FIRE, false), press: None, view, ..*self }
    }
}
