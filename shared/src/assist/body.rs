//! An enemy as assist sees it: one upright body, with no head to favour, and only where it is in sight.

use crate::level::LevelView;
use crate::math::{Limit, Vec3};
use crate::pose::ShownPose;

/// Half the width of a body.
pub const HALF_WIDTH_M: f32 = 0.25;
/// Where sight of a body is tested, as shares of its height: chest, hips, and the top of the shoulders.
const HEIGHTS: [f32; 3] = [0.68, 0.45, 0.82];

fn points(pose: &ShownPose) -> [Vec3; 3] {
    // The trunk follows a lean from the hips up.
    let lean = pose.stature.lean_offset(pose.lean_m, pose.look.yaw);
    HEIGHTS.map(|share| pose.feet + Vec3::UP * (pose.height() * share) + lean * (2.5 * (share - 0.55)).at_least(0.0))
}

/// Whether nothing that stops sight or bullets lies between two points. Glass is a wall to assist.
pub fn is_open(level: LevelView, from: Vec3, to: Vec3) -> bool {
    level.ray(from, (to - from).normalized(), from.distance(to), |surface| surface.meets_bullets()).is_none()
        && !level.is_smoke_between(from, to)
}

/// The point to aim at: the chest, or another part of the trunk if only that is in the open.
pub fn open_point(level: LevelView, eye: Vec3, pose: &ShownPose) -> Option<Vec3> {
    points(pose).into_iter().find(|&point| is_open(level, eye, point))
}

/// The share of a body that is in the open, from 0 to 1.
pub fn exposure(level: LevelView, eye: Vec3, pose: &ShownPose) -> f32 {
    points(pose).into_iter().filter(|&point| is_open(level, eye, point)).count() as f32 / HEIGHTS.len() as f32
}
