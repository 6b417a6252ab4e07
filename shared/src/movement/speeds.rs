//! The speeds that the rules give a body. The move step and [`Reach`](super::Reach) both take them from here.

use super::Body;
use crate::math::{Limit, lerp};
use crate::rules::MovementRules;

/// The speed that a body accelerates to.
pub(super) fn gait_mps(rules: &MovementRules, body: &Body, is_walking: bool) -> f32 {
    if body.is_sprinting {
        return rules.sprint_mps;
    }
    let upright_mps = if is_walking { rules.walk_mps } else { rules.run_mps };
    lerp(upright_mps, rules.crouch_mps, body.crouch)
}

/// The highest speed of any gait.
pub fn top_mps(rules: &MovementRules) -> f32 {
    rules.run_mps.at_least(rules.walk_mps).at_least(rules.crouch_mps).at_least(rules.sprint_mps)
}

/// The upward speed with which a jump begins.
pub(super) fn jump_mps(rules: &MovementRules) -> f32 {
    (2.0 * rules.gravity_mps2 * rules.jump_m).sqrt()
}

/// The acceleration that the movement keys give.
pub(super) fn acceleration_mps2(rules: &MovementRules, is_grounded: bool) -> f32 {
    if is_grounded { rules.acceleration_mps2 } else { rules.air_acceleration_mps2 }
}

/// The deceleration of a body that moves over the ground at `speed_mps`.
pub(super) fn friction_mps2(rules: &MovementRules, speed_mps: f32) -> f32 {
    speed_mps * rules.friction_per_s
}
