//! What a pose tells beside its place and stance, so that a game can animate the player.

use serde::{Deserialize, Serialize};

use crate::animation::Playback;
use crate::ids::WeaponId;
use crate::math::Vec3;
use crate::stature::Stature;

/// The steps of a velocity in one metre a second.
pub const VELOCITY_UNITS: f32 = 4.0;
/// The greatest part of a velocity, in those steps.
pub const MAX_VELOCITY: i16 = 500;

/// The rest of a living player's pose at the end of a tick, quantised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoseDetail {
    /// In quarters of a metre a second.
    pub velocity: [i16; 3],
    /// The weapon in hand.
    pub weapon: WeaponId,
    /// What it is doing.
    pub activity: Activity,
    /// How far the eye leans to the right.
    pub lean_cm: i8,
    /// Its heights.
    pub stature: Stature,
    /// Its clip, if the match has a character.
    pub playback: Option<Playback>,
}

/// Some things that a player can be doing, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity(pub u8);

#[expect(missing_docs, reason = "each is the field of `ShownPose` with its name")]
impl Activity {
    pub const AIMING: Self = Self(1);
    pub const RELOADING: Self = Self(1 << 1);
    pub const AIRBORNE: Self = Self(1 << 2);
    pub const SPRINTING: Self = Self(1 << 3);
    pub const CLIMBING: Self = Self(1 << 4);
}

impl Activity {
    /// How many bits there are.
    pub const BITS: u32 = 5;

    /// Whether `bit` is set.
    pub fn has(self, bit: Self) -> bool {
        self.0 & bit.0 != 0
    }

    /// The same, with `bit` set if `is_set`.
    pub fn with(self, bit: Self, is_set: bool) -> Self {
        if is_set { Self(self.0 | bit.0) } else { self }
    }
}

/// A velocity as a pose holds it.
pub fn quantise_velocity(velocity: Vec3) -> [i16; 3] {
    velocity
        .to_array()
        .map(|part| ((part * VELOCITY_UNITS + 0.5f32.copysign(part)) as i16).clamp(-MAX_VELOCITY, MAX_VELOCITY))
}
