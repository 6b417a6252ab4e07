//! One axis of a kick: the state that view kick and gun kick both move.

use serde::{Deserialize, Serialize};

pub(super) const MAX_KICK_DPS: f32 = 100_000.0;

/// One angle that is kicked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Axis {
    pub angle_deg: f32,
    pub velocity_dps: f32,
}

impl Axis {
    pub const REST: Self = Self { angle_deg: 0.0, velocity_dps: 0.0 };

    /// The side of the centre that it is on or heading for, how far out it is, and its velocity outwards.
    pub fn unsigned(self) -> (f64, f64, f64) {
        let lean = if self.angle_deg == 0.0 { self.velocity_dps } else { self.angle_deg };
        let side = if lean < 0.0 { -1.0 } else { 1.0 };
        (side, side * f64::from(self.angle_deg), side * f64::from(self.velocity_dps))
    }

    pub fn signed(side: f64, offset_deg: f64, outward_dps: f64) -> Self {
        Self { angle_deg: (side * offset_deg) as f32, velocity_dps: (side * outward_dps) as f32 }
    }
}
