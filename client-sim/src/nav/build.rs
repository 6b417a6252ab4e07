//! Turns a level's triangles into convex polygons to walk on, with Recast.

use boresight_shared::level::Level;
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::{RADIUS_M, STANDING_HEIGHT_M};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, Contour, ContourSet, HeightfieldBuilder, PolygonNavmesh};

use super::polygon::{MOST_CORNERS, Polygon};

const CELL_M: f32 = 0.125;
const CELL_HEIGHT_M: f32 = 0.05;
/// On a larger level the cells grow, so that time and memory stay bounded.
const MOST_COLUMNS: f32 = 1_000_000.0;
const MOST_CELLS_ACROSS: f32 = 8000.0;
/// Scenery further than this from every spawn point is left out.
const REACH_M: f32 = 150.0;
/// The cosine of the steepest slope that the move step stands on.
const LEAST_FLOOR_NORMAL_Y: f32 = 0.694;
/// How far, in cells, an outline may stray from the cells that it encloses.
const OUTLINE_ERROR: f32 = 1.1;

/// The polygons on which a player who climbs `step_m` can stand, unless Recast cannot mesh the level.
pub(super) fn polygons(level: &Level, step_m: f32) -> Option<Vec<Polygon>> {
    let mesh = recast(level, step_m)?;
    let origin = Vec3::from(mesh.aabb.min.to_array());
    let point = |vertex: u16| {
        let [x, y, z] = mesh.vertices[usize::from(vertex)].to_array().map(f32::from);
        origin + Vec3::new(x * mesh.cell_size, y * mesh.cell_height, z * mesh.cell_size)
    };
    let polygons = mesh.polygons().zip(mesh.polygon_neighbors.chunks(MOST_CORNERS)).map(|(corners, neighbours)| {
        let neighbours =
            neighbours.iter().map(|&index| Some(usize::from(index)).filter(|&index| index < mesh.polygon_count()));
        Polygon::new(corners.map(point).zip(neighbours).collect())
    });
    Some(polygons.collect())
}

fn recast(level: &Level, step_m: f32) -> Option<PolygonNavmesh> {
    let (least, most) = bounds(level)?;
    let size = most - least;
    let cell_size =
        CELL_M.at_least((size.x * size.z / MOST_COLUMNS).sqrt()).at_least(size.x.at_least(size.z) / MOST_CELLS_ACROSS);
    let cell_height = CELL_HEIGHT_M.at_least(size.y / MOST_CELLS_ACROSS);
    let height = libm::ceilf(STANDING_HEIGHT_M / cell_height) as u16;
    let climb = ((step_m / cell_height + 0.01) as u16).max(1);

    let aabb = Aabb3d { min: least.to_array().into(), max: most.to_array().into() };
    let mut solid = HeightfieldBuilder { aabb, cell_size, cell_height }.build().ok()?;
    for triangle in level.triangles().filter(|triangle| triangle.normal() != Vec3::ZERO) {
        // The move step stands on either side of a face, so the winding does not count.
        let is_floor = triangle.normal().y.abs() >= LEAST_FLOOR_NORMAL_Y;
        let area = if is_floor { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        solid.rasterize_triangle(triangle.corners.map(|corner| corner.to_array().into()), area, climb).ok()?;
    }
    solid.filter_low_hanging_walkable_obstacles(climb);
    solid.filter_ledge_spans(height, climb);
    solid.filter_walkable_low_height_spans(height);

    let mut open = solid.into_compact(height, climb).ok()?;
    // A wall already fills the whole of each cell that it touches.
    open.erode_walkable_area(((RADIUS_M / cell_size) as u16).max(1));
    super::regions::divide(&mut open)?;
    let mut outlines = open.build_contours(OUTLINE_ERROR, 0, BuildContoursFlags::empty());
    // Simplifying can tangle the outline of a sliver, and one such would fail the whole mesh.
    let all = std::mem::take(&mut outlines.contours);
    let is_sound = |outline: &Contour| {
        ContourSet { contours: vec![outline.clone()], ..outlines.clone() }
            .into_polygon_mesh(MOST_CORNERS as u16)
            .is_ok()
    };
    ContourSet { contours: all.into_iter().filter(is_sound).collect(), ..outlines }
        .into_polygon_mesh(MOST_CORNERS as u16)
        .ok()
}

fn bounds(level: &Level) -> Option<(Vec3, Vec3)> {
    let spawns = || level.spawns().iter().map(|spawn| spawn.feet);
    let (least, most) = level.bounds();
    let margin = Vec3::splat(0.5);
    let least = least.max(spawns().reduce(Vec3::min)? - Vec3::splat(REACH_M)) - margin;
    let most = most.min(spawns().reduce(Vec3::max)? + Vec3::splat(REACH_M)) + margin + Vec3::UP * STANDING_HEIGHT_M;
    (least.min(most) == least).then_some((least, most))
}
