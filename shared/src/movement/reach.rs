//! How far a body can get in a given time, whatever its player presses. Visibility culling looks this far ahead.

use super::{Body, speeds};
use crate::level::{Level, Travel, boxes_meet};
use crate::math::{Limit, Vec3};
use crate::rules::MovementRules;

/// The time ahead is integrated in this many pieces, so the cost does not grow with it.
const PIECES: u32 = 6;
/// A ladder, a pad or a mover this near to the box counts as within it.
const TOUCH_M: f32 = 0.2;

/// A box of offsets from a body's feet.
///
/// Heights are those of jumping and falling. Stairs and slopes are left out: the caller has to follow the floor.
///
/// Running is integrated in a few pieces, not tick by tick. With the default rules a body can pass the box by about
/// 1 cm at 128 Hz, and by 8 cm at 20 Hz.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    /// The lowest corner. No part of it is positive.
    pub least: Vec3,
    /// The highest corner. No part of it is negative.
    pub most: Vec3,
    /// Whether it gets there by running and jumping alone, and so stays near the floor that it is on.
    pub is_on_foot: bool,
}

impl Reach {
    /// Where `body` can get within `seconds`, in steps of `tick_s`.
    pub fn of(body: &Body, rules: &MovementRules, tick_s: f32, seconds: f32) -> Self {
        let Vec3 { x, y, z } = body.velocity;
        let [least_x, least_z, most_x, most_z] = runs_m(rules, [-x, -z, x, z], tick_s, seconds);
        Self {
            least: Vec3::new(-least_x, -fall_m(rules, y, seconds), -least_z),
            most: Vec3::new(most_x, rise_m(rules, y, seconds), most_z),
            is_on_foot: y <= speeds::jump_mps(rules) && body.velocity.flat().length() <= 1.2 * speeds::top_mps(rules),
        }
    }

    /// The same with its lean, and with the ladders, pads and movers that it can get to.
    pub fn in_level(level: &Level, body: &Body, rules: &MovementRules, tick_s: f32, seconds: f32) -> Self {
        let mut reach = Self::of(body, rules, tick_s, seconds);
        let girth = Vec3::new(rules.radius_m + TOUCH_M, TOUCH_M, rules.radius_m + TOUCH_M);
        let space = (body.feet + reach.least - girth, body.feet + reach.most + girth + Vec3::UP * rules.height_m);

        let mut carried = (body.ride_lag.min(Vec3::ZERO), body.ride_lag.max(Vec3::ZERO));
        let mut carry = |offset: Vec3| carried = (carried.0.min(offset), carried.1.max(offset));
        for pad in level.pads().iter().filter(|pad| boxes_meet((pad.min, pad.max), space)) {
            carry(pad.launch_velocity(body.feet.max(pad.min).min(pad.max), rules.gravity_mps2) * seconds);
        }
        if level.ladders().iter().any(|ladder| boxes_meet((ladder.min, ladder.max), space)) {
            carry(Vec3::UP * (rules.climb_mps * seconds));
            carry(Vec3::UP * (-rules.climb_mps * seconds));
        }
        for mover in level.movers().iter().filter(|mover| boxes_meet(mover.swept_bounds(), space)) {
            let direction = match mover.data().travel {
                Travel::Slide(offset) => offset.normalized(),
                Travel::Turn { axis, .. } if axis.flat() == Vec3::ZERO => Vec3::new(1.0, 0.0, 1.0),
                Travel::Turn { .. } => Vec3::splat(1.0),
            };
            carry(direction * (mover.top_mps() * seconds));
            carry(direction * (-mover.top_mps() * seconds));
        }

        let lean = Vec3::new(rules.lean_m, 0.0, rules.lean_m);
        reach.least += carried.0 - lean;
        reach.most += carried.1 + lean;
        reach.is_on_foot &= carried == (Vec3::ZERO, Vec3::ZERO);
        reach
    }
}

/// The farthest that a body gets in each of four directions, along which it moves at `starts_mps`.
fn runs_m(rules: &MovementRules, starts_mps: [f32; 4], tick_s: f32, seconds: f32) -> [f32; 4] {
    let piece_s = seconds / PIECES as f32;
    let top_mps = speeds::top_mps(rules);
    let in_air_mps2 = speeds::acceleration_mps2(rules, false);
    let mut distances_m = [0.0; 4];
    let mut speeds_mps = starts_mps;
    for _ in 0..PIECES {
        for (distance_m, speed_mps) in distances_m.iter_mut().zip(&mut speeds_mps) {
            let on_ground_mps2 = speeds::acceleration_mps2(rules, true) - speeds::friction_mps2(rules, *speed_mps);
            let gain_mps = on_ground_mps2.at_least(in_air_mps2) * piece_s;
            let next_mps = (*speed_mps + gain_mps).at_most(top_mps.at_least(*speed_mps));
            *distance_m += (*speed_mps + next_mps) / 2.0 * piece_s;
            *speed_mps = next_mps;
        }
    }
    std::array::from_fn(|direction| {
        // A tick moves a body at the speed that it has at the tick's end, which is half a tick ahead of the mean.
        let head_start_m = (speeds_mps[direction] - starts_mps[direction]) * tick_s / 2.0;
        (distances_m[direction] + head_start_m).at_least(0.0)
    })
}

/// The height of a jump that begins now, or of a faster rise that is under way.
fn rise_m(rules: &MovementRules, upward_mps: f32, seconds: f32) -> f32 {
    let jump_mps = speeds::jump_mps(rules).at_least(upward_mps);
    let rising_s = seconds.at_most(jump_mps / rules.gravity_mps2);
    (jump_mps - rules.gravity_mps2 * rising_s / 2.0) * rising_s
}

/// The depth of a free fall. Upward speed counts for nothing, since a ceiling can take it away.
fn fall_m(rules: &MovementRules, upward_mps: f32, seconds: f32) -> f32 {
    (rules.gravity_mps2 * seconds / 2.0 - upward_mps.at_most(0.0)) * seconds
}
