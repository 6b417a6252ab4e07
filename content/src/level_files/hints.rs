//! Tells from a level's shape that its axis or its scale is probably wrong.

use boresight_shared::level::Level;
use boresight_shared::math::{Limit, Vec3};

use super::warning::LevelWarning;

/// A level is doubted if it is wider than this, and most of its walls are higher than that.
const WIDE_M: f32 = 200.0;
const HIGH_WALL_M: f32 = 10.0;

/// Floors are the largest surfaces of a level, and it is wider than it is high.
pub fn axis_hint(level: &Level) -> Option<LevelWarning> {
    let mut facing = Vec3::ZERO;
    for triangle in level.triangles() {
        let [a, b, c] = triangle.corners;
        facing += (b - a).cross(c - a).to_array().map(f32::abs).into();
    }
    let (min, max) = level.bounds();
    let size = max - min;
    let faces_z = facing.z > 1.2 * facing.x.at_least(facing.y);
    let is_flat_in_z = size.y > 1.5 * size.z && size.x > 1.5 * size.z;
    (faces_z && is_flat_in_z).then_some(LevelWarning::LooksZUp)
}

pub fn scale_hint(level: &Level) -> Option<LevelWarning> {
    let (min, max) = level.bounds();
    let width_m = (max.x - min.x).at_least(max.z - min.z);
    let walls = level.triangles().filter(|wall| wall.normal() != Vec3::ZERO && wall.normal().y.abs() < 0.1);
    let mut heights_m: Vec<_> = walls.map(|wall| wall.bounds()).map(|(min, max)| max.y - min.y).collect();
    heights_m.sort_by(f32::total_cmp);
    let wall_m = *heights_m.get(heights_m.len().checked_sub(1)? / 2)?;
    (width_m > WIDE_M && wall_m > HIGH_WALL_M).then_some(LevelWarning::LooksTooLarge { width_m, wall_m })
}
