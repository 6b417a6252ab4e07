//! View kick: a shot throws the camera, and a constant pull brings it back to a dead stop.

use serde::{Deserialize, Serialize};

use super::axis::{Axis, MAX_KICK_DPS};
use crate::math::Limit;
use crate::value_check::{Check, Checked};

const BOUND_DEG: f64 = 10.0;
/// On the way back the pull is this much weaker, and so is a kick.
const RETURN_SCALE: f64 = 1.0 / 16.0;

/// The view kick from the hip, or in ADS.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewKick {
    /// The two ends of the range that a shot draws its yaw velocity from, in either order.
    #[serde(default, deserialize_with = "super::pair::one")]
    pub yaw_dps: [f32; 2],
    /// The same for pitch.
    #[serde(default, deserialize_with = "super::pair::one")]
    pub pitch_dps: [f32; 2],
    /// The pull towards the centre.
    pub centre_dps2: f32,
}

impl ViewKick {
    /// The greatest kick that is fully recovered, from rest, within `interval_s`.
    pub fn critical_velocity_dps(&self, interval_s: f32) -> f32 {
        self.centre_dps2 * interval_s / 5.0
    }

    /// The chances, for yaw and for pitch, that a kick from rest, times `scale`, is recovered within `interval_s`.
    pub fn recentre_chances(&self, interval_s: f32, scale: f32) -> [f32; 2] {
        let critical = self.critical_velocity_dps(interval_s);
        [self.yaw_dps, self.pitch_dps].map(|[one, other]| {
            let low = one.at_most(other) * scale;
            let high = one.at_least(other) * scale;
            if low == high {
                return f32::from(low.abs() <= critical);
            }
            (high.at_most(critical) - low.at_least(-critical)).at_least(0.0) / (high - low)
        })
    }

    pub(super) fn check(&self, check: &Check) -> Checked {
        check.each_within("yaw_dps", &self.yaw_dps, MAX_KICK_DPS)?;
        check.each_within("pitch_dps", &self.pitch_dps, MAX_KICK_DPS)?;
        check.amount("centre_dps2", self.centre_dps2)
    }

    /// The axis just after a shot that drew `velocity_dps`.
    pub(super) fn kicked(axis: Axis, velocity_dps: f32) -> Axis {
        let scale = if axis.angle_deg * velocity_dps < 0.0 { RETURN_SCALE as f32 } else { 1.0 };
        Axis { velocity_dps: velocity_dps * scale, ..axis }
    }

    /// The axis `dt_s` later, in closed form.
    pub(super) fn after(&self, axis: Axis, mut dt_s: f64) -> Axis {
        if axis == Axis::REST {
            return axis;
        }
        let (side, mut offset, mut outward) = axis.unsigned();
        let pull = f64::from(self.centre_dps2);
        if outward > 0.0 {
            let room = (BOUND_DEG - offset).at_least(0.0);
            let speed_at_bound_squared = outward * outward - 2.0 * pull * room;
            let (turn_s, turn_deg) = if speed_at_bound_squared > 0.0 {
                (2.0 * room / (outward + speed_at_bound_squared.sqrt()), BOUND_DEG)
            } else {
                (outward / pull, offset + outward * outward / (2.0 * pull))
            };
            if dt_s < turn_s {
                return Axis::signed(side, offset + (outward - pull * dt_s / 2.0) * dt_s, outward - pull * dt_s);
            }
            offset = turn_deg;
            outward = 0.0;
            dt_s -= turn_s;
        }
        let pull = pull * RETURN_SCALE;
        let left_deg = offset + (outward - pull * dt_s / 2.0) * dt_s;
        if left_deg > 0.0 { Axis::signed(side, left_deg, outward - pull * dt_s) } else { Axis::REST }
    }
}
