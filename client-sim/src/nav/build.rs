//! Meshes a level: a small one in one piece, and a large or a tall one in tiles.

use boresight_shared::math::{Limit, Vec3};

use super::polygon::Polygon;
use super::recast::{self, Grid};
use super::terrain::Terrain;
use super::tiles::Tiling;

const CELL_M: f32 = 0.125;
/// On a larger level the cells grow, so that time and memory stay bounded.
const MOST_COLUMNS: f32 = 1_000_000.0;
/// With more ground or more floor than this, the level is tiled.
const MOST_UNTILED_M2: f32 = 40_000.0;
const MOST_UNTILED_M: f32 = 500.0;
/// Scenery further than this from every spawn point is left out.
const REACH_M: f32 = 150.0;

/// The polygons on which a player can stand.
pub(super) fn polygons(terrain: &Terrain) -> Vec<Polygon> {
    let Some((least, most)) = bounds(terrain) else { return Vec::new() };
    let size = most - least;
    let ground_m2 = size.x * size.z;
    let is_small =
        ground_m2.at_least(floor_m2(terrain)) <= MOST_UNTILED_M2 && size.x.at_least(size.z) <= MOST_UNTILED_M;
    let outlines = if is_small {
        let cell_m = CELL_M.at_least((ground_m2 / MOST_COLUMNS).sqrt());
        recast::outlines(Grid { least, most, cell_m, border: 0 }, terrain.faces(), terrain.rules)
    } else {
        Tiling::new(terrain, least, most).outlines()
    };
    outlines.into_iter().map(Polygon::new).collect()
}

fn floor_m2(terrain: &Terrain) -> f32 {
    let floors = terrain.faces().filter(|&(_, is_floor)| is_floor);
    floors.map(|([a, b, c], _)| (b - a).cross(c - a).y.abs() / 2.0).sum()
}

fn bounds(Terrain { level, rules, .. }: &Terrain) -> Option<(Vec3, Vec3)> {
    let spawns = || level.spawns().iter().map(|spawn| spawn.feet);
    let (least, most) = level.bounds();
    let margin = Vec3::splat(0.5);
    let least = least.max(spawns().reduce(Vec3::min)? - Vec3::splat(REACH_M)) - margin;
    let most = most.min(spawns().reduce(Vec3::max)? + Vec3::splat(REACH_M)) + margin + Vec3::UP * rules.height_m;
    (least.min(most) == least).then_some((least, most))
}
