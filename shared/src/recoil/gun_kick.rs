//! Gun kick: a shot throws the sights against the camera, and they swing back under drag and a constant pull.
//!
//! The motion has a closed form between events, so it is solved from one event to the next.

use serde::{Deserialize, Serialize};

use super::axis::{Axis, MAX_KICK_DPS};
use crate::math::Limit;
use crate::value_check::{Check, Checked};

/// This near the centre and this slow, the gun snaps to rest.
const SNAP_DEG: f64 = 0.25;
const SNAP_DPS: f64 = 1.0;
/// A half swing has four events. Only a swing far too fast to see has more than this in one call.
const MAX_EVENTS: usize = 64;

/// The gun kick from the hip, or in ADS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GunKick {
    /// The two ends of the range that a shot draws its yaw velocity from, in either order.
    #[serde(default, deserialize_with = "super::pair::one")]
    pub yaw_dps: [f32; 2],
    /// The same for pitch.
    #[serde(default, deserialize_with = "super::pair::one")]
    pub pitch_dps: [f32; 2],
    /// The pull towards the centre.
    pub accel_dps2: f32,
    /// The limit on the sum of the kicks.
    pub speed_max_dps: Option<f32>,
    /// The drag, for each degree a second.
    #[serde(default)]
    pub speed_decay_per_s: f32,
    /// How much weaker the pull is on the way back.
    #[serde(default)]
    pub static_decay_dps2: f32,
    /// The bound on yaw.
    pub yaw_max_deg: Option<f32>,
    /// The bound on pitch.
    pub pitch_max_deg: Option<f32>,
}

impl GunKick {
    pub(super) fn check(&self, check: &Check) -> Checked {
        check.each_within("yaw_dps", &self.yaw_dps, MAX_KICK_DPS)?;
        check.each_within("pitch_dps", &self.pitch_dps, MAX_KICK_DPS)?;
        check.amount("accel_dps2", self.accel_dps2)?;
        check.within_if_given("speed_max_dps", self.speed_max_dps, 0.0, 1e6)?;
        check.amount("speed_decay_per_s", self.speed_decay_per_s)?;
        check.amount("static_decay_dps2", self.static_decay_dps2)?;
        check.within_if_given("yaw_max_deg", self.yaw_max_deg, 0.0, 360.0)?;
        check.within_if_given("pitch_max_deg", self.pitch_max_deg, 0.0, 360.0)
    }

    /// The axis just after a shot that drew `velocity_dps`.
    pub(super) fn kicked(&self, axis: Axis, velocity_dps: f32) -> Axis {
        let limit = self.speed_max_dps.unwrap_or(f32::INFINITY);
        Axis { velocity_dps: (axis.velocity_dps + velocity_dps).clamp(-limit, limit), ..axis }
    }

    /// The axis `dt_s` later.
    pub(super) fn after(&self, axis: Axis, bound_deg: Option<f32>, mut dt_s: f64) -> Axis {
        let bound_deg = bound_deg.map_or(f64::INFINITY, f64::from);
        let (mut side, mut offset, mut outward) = axis.unsigned();
        for _ in 0..MAX_EVENTS {
            if offset <= SNAP_DEG && outward.abs() <= SNAP_DPS {
                return Axis::REST;
            }
            if dt_s <= 0.0 {
                break;
            }
            let drag_per_s = f64::from(self.speed_decay_per_s);
            let slower_dps = if outward.abs() > SNAP_DPS { SNAP_DPS } else { 0.0 };
            let leg;
            if outward > 0.0 {
                let glide = Glide { speed_dps: outward, push_dps2: -f64::from(self.accel_dps2), drag_per_s };
                leg = glide.until(dt_s, slower_dps, (bound_deg - offset).at_least(0.0));
                (offset, outward) = if leg.arrived { (bound_deg, 0.0) } else { (offset + leg.way_deg, leg.speed_dps) };
            } else {
                let push_dps2 = f64::from((self.accel_dps2 - self.static_decay_dps2).at_least(0.0));
                let mark_deg = if offset > SNAP_DEG { SNAP_DEG } else { 0.0 };
                leg = Glide { speed_dps: -outward, push_dps2, drag_per_s }.until(dt_s, slower_dps, offset - mark_deg);
                offset = if leg.arrived { mark_deg } else { offset - leg.way_deg };
                outward = -leg.speed_dps;
                if offset <= 0.0 {
                    side = -side;
                    outward = -outward;
                }
            }
            dt_s -= leg.duration_s;
        }
        Axis::signed(side, offset, outward)
    }
}

/// Motion one way, under a constant push along that way and a drag in proportion to the speed.
struct Glide {
    speed_dps: f64,
    push_dps2: f64,
    drag_per_s: f64,
}

/// A glide from its start to an event.
struct Leg {
    duration_s: f64,
    way_deg: f64,
    speed_dps: f64,
    /// Whether it ended by covering the whole distance.
    arrived: bool,
}

impl Glide {
    /// Glides until the time is up, the speed has fallen to `slower_dps`, or `distance_deg` is covered.
    fn until(&self, dt_s: f64, slower_dps: f64, distance_deg: f64) -> Leg {
        let slowed_s = self.time_to_slow_s(slower_dps).filter(|&slowed_s| slowed_s <= dt_s);
        let duration_s = slowed_s.unwrap_or(dt_s);
        let (way_deg, speed_dps) = self.way_and_speed(duration_s);
        if way_deg < distance_deg {
            let speed_dps = if slowed_s.is_some() { slower_dps } else { speed_dps.at_least(0.0) };
            return Leg { duration_s, way_deg, speed_dps, arrived: false };
        }
        // The speed only rises or only falls, so Newton's method closes in from the faster end without overshooting.
        let mut duration_s = if speed_dps > self.speed_dps { duration_s } else { 0.0 };
        let mut reached = self.way_and_speed(duration_s);
        for _ in 0..32 {
            let (way_deg, speed_dps) = reached;
            if (way_deg - distance_deg).abs() < 1e-9 || speed_dps <= 0.0 {
                break;
            }
            duration_s += (distance_deg - way_deg) / speed_dps;
            reached = self.way_and_speed(duration_s);
        }
        Leg { duration_s, way_deg: distance_deg, speed_dps: reached.1.at_least(0.0), arrived: true }
    }

    fn way_and_speed(&self, time_s: f64) -> (f64, f64) {
        let decay = self.drag_per_s * time_s;
        // The first and second integrals of e^(−drag·t). Their series serve where the quotients lose their digits.
        let (first, second) = if decay < 1e-4 {
            (time_s * (1.0 - decay / 2.0), time_s * time_s * (0.5 - decay / 6.0))
        } else {
            let first = -libm::expm1(-decay) / self.drag_per_s;
            (first, (time_s - first) / self.drag_per_s)
        };
        let speed_dps = self.speed_dps + (self.push_dps2 - self.drag_per_s * self.speed_dps) * first;
        (self.speed_dps * first + self.push_dps2 * second, speed_dps)
    }

    fn time_to_slow_s(&self, slower_dps: f64) -> Option<f64> {
        let braking_dps2 = self.drag_per_s * slower_dps - self.push_dps2;
        (braking_dps2 > 0.0).then(|| {
            let undragged_s = (self.speed_dps - slower_dps) / braking_dps2;
            if self.drag_per_s > 0.0 {
                libm::log1p(self.drag_per_s * undragged_s) / self.drag_per_s
            } else {
                undragged_s
            }
        })
    }
}
