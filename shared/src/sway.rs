//! Idle sway and bob: the small, regular movements of the aim in ADS.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::math::{Angles, Limit};
use crate::value_check::{Check, Checked};

/// Yaw sways this much more slowly than pitch, so the aim wanders instead of circling.
const YAW_RATIO: f64 = 0.7;

/// A weapon's `[sway]` table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sway {
    /// How far the aim drifts either way.
    pub amount_deg: f32,
    /// The cycles of pitch in a second.
    pub frequency_hz: f32,
}

impl Sway {
    pub(super) fn offset(&self, clock_us: u64) -> Angles {
        let cycles = clock_us as f64 / 1e6 * f64::from(self.frequency_hz);
        let sine = |cycles: f64| libm::sinf(TAU * (cycles - libm::floor(cycles)) as f32);
        Angles::new(sine(cycles * YAW_RATIO), sine(cycles)) * self.amount_deg
    }

    pub(crate) fn check(&self, check: &Check) -> Checked {
        check.degrees("amount_deg", self.amount_deg)?;
        check.within("frequency_hz", self.frequency_hz, 0.0, 100.0)
    }
}

/// A weapon's `[bob]` table. The sights draw a figure of eight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bob {
    /// How far they swing to either side at full speed.
    pub yaw_deg: f32,
    /// How far they swing up and down at full speed.
    pub pitch_deg: f32,
    /// The way walked in one figure, which is two paces.
    pub stride_m: f32,
    /// Below this speed the swing shrinks in proportion.
    pub full_speed_mps: f32,
}

impl Default for Bob {
    fn default() -> Self {
        Self { yaw_deg: 0.0, pitch_deg: 0.0, stride_m: 3.0, full_speed_mps: 3.0 }
    }
}

impl Bob {
    /// The share of a stride that is reached by walking `way_m` further.
    pub(super) fn walk(&self, stride_share: f32, way_m: f32) -> f32 {
        let strides = stride_share + way_m / self.stride_m;
        strides - libm::floorf(strides)
    }

    pub(super) fn offset(&self, stride_share: f32, speed_mps: f32) -> Angles {
        let (sin, cos) = libm::sincosf(TAU * stride_share);
        Angles::new(self.yaw_deg * sin, self.pitch_deg * 2.0 * sin * cos)
            * (speed_mps / self.full_speed_mps).at_most(1.0)
    }

    pub(crate) fn check(&self, check: &Check) -> Checked {
        check.degrees("yaw_deg", self.yaw_deg)?;
        check.degrees("pitch_deg", self.pitch_deg)?;
        check.within("stride_m", self.stride_m, 0.1, 100.0)?;
        check.within("full_speed_mps", self.full_speed_mps, 0.1, 100.0)
    }
}
