//! Meshes a level: a small one in one piece, and a large or a tall one in tiles.

use boresight_shared::level::Level;
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::STANDING_HEIGHT_M;

use super::polygon::Polygon;
use super::recast::{self, Grid};
use super::tiles::Tiling;

const CELL_M: f32 = 0.125;
/// On a larger level the cells grow, so that time and memory stay bounded.
const MOST_COLUMNS: f32 = 1_000_000.0;
/// With more ground or more floor than this, the level is tiled.
const MOST_UNTILED_M2: f32 = 40_000.0;
const MOST_UNTILED_M: f32 = 500.0;
/// Scenery further than this from every spawn point is left out.
const REACH_M: f32 = 150.0;

/// The polygons on which a player who climbs `step_m` can stand.
pub(super) fn polygons(level: &Level, step_m: f32) -> Vec<Polygon> {
    let Some((least, most)) = bounds(level) else { return Vec::new() };
    let size = most - least;
    let ground_m2 = size.x * size.z;
    let is_small = ground_m2.at_least(floor_m2(level)) <= MOST_UNTILED_M2 && size.x.at_least(size.z) <= MOST_UNTILED_M;
    let outlines = if is_small {
        let cell_m = CELL_M.at_least((ground_m2 / MOST_COLUMNS).sqrt());
        recast::outlines(Grid { least, most, cell_m, border: 0 }, level.triangles(), step_m)
    } else {
        Tiling::new(level, least, most).outlines(step_m)
    };
    outlines.into_iter().map(Polygon::new).collect()
}

fn floor_m2(level: &Level) -> f32 {
    let floors = level.triangles().filter(recast::is_floor);
    floors.map(|floor| floor.corners).map(|[a, b, c]| (b - a).cross(c - a).y.abs() / 2.0).sum()
}

fn bounds(level: &Level) -> Option<(Vec3, Vec3)> {
    let spawns = || level.spawns().iter().map(|spawn| spawn.feet);
    let (least, most) = level.bounds();
    let margin = Vec3::splat(0.5);
    let least = least.max(spawns().reduce(Vec3::min)? - Vec3::splat(REACH_M)) - margin;
    let most = most.min(spawns().reduce(Vec3::max)? + Vec3::splat(REACH_M)) + margin + Vec3::UP * STANDING_HEIGHT_M;
    (least.min(most) == least).then_some((least, most))
}
