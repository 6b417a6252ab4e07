//! Turns the triangles in a box into convex polygons to walk on, with Recast.

use boresight_shared::math::{Limit, Vec3};
use boresight_shared::rules::MovementRules;
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, Contour, ContourSet, HeightfieldBuilder, PolygonNavmesh,
    RegionVertexId,
};

use super::polygon::{MOST_CORNERS, Outline};
use super::terrain::Face;

const CELL_HEIGHT_M: f32 = 0.05;
const MOST_CELLS_HIGH: f32 = 8000.0;
/// How far, in cells, an outline may stray from the cells that it encloses.
const OUTLINE_ERROR: f32 = 1.1;

/// A box of the level, cut into columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub least: Vec3,
    pub most: Vec3,
    pub cell_m: f32,
    /// How many cells along each side only show what lies beyond. They get no polygons.
    pub border: u16,
}

/// The polygons on which a player can stand. There are none if Recast cannot mesh the box.
pub(super) fn outlines(grid: Grid, faces: impl Iterator<Item = Face>, rules: &MovementRules) -> Vec<Outline> {
    // Recast asserts on some tangled outlines, and a level must not bring a swarm down.
    let build = std::panic::AssertUnwindSafe(|| polygon_mesh(&walkable_cells(grid, faces, rules)?));
    let Ok(Some(mesh)) = std::panic::catch_unwind(build) else { return Vec::new() };
    let origin = Vec3::from(mesh.aabb.min.to_array());
    let point = |vertex: u16| {
        let [x, y, z] = mesh.vertices[usize::from(vertex)].to_array().map(f32::from);
        origin + Vec3::new(x * mesh.cell_size, y * mesh.cell_height, z * mesh.cell_size)
    };
    let neighbour = |&index: &u16| Some(usize::from(index)).filter(|&index| index < mesh.polygon_count());
    let polygons = mesh.polygons().zip(mesh.polygon_neighbors.chunks(MOST_CORNERS));
    polygons.map(|(corners, neighbours)| corners.map(point).zip(neighbours.iter().map(neighbour)).collect()).collect()
}

fn walkable_cells(grid: Grid, faces: impl Iterator<Item = Face>, rules: &MovementRules) -> Option<CompactHeightfield> {
    let cell_height = CELL_HEIGHT_M.at_least((grid.most.y - grid.least.y) / MOST_CELLS_HIGH);
    let height = libm::ceilf(rules.height_m / cell_height) as u16;
    let climb = ((rules.step_m / cell_height + 0.01) as u16).max(1);

    let aabb = Aabb3d { min: grid.least.to_array().into(), max: grid.most.to_array().into() };
    let mut solid = HeightfieldBuilder { aabb, cell_size: grid.cell_m, cell_height }.build().ok()?;
    for (corners, is_floor) in faces {
        let area = if is_floor { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        solid.rasterize_triangle(corners.map(|corner| corner.to_array().into()), area, climb).ok()?;
    }
    solid.filter_low_hanging_walkable_obstacles(climb);
    solid.filter_ledge_spans(height, climb);
    solid.filter_walkable_low_height_spans(height);

    let mut open = solid.into_compact(height, climb).ok()?;
    // A wall already fills the whole of each cell that it touches.
    open.erode_walkable_area(((rules.radius_m / grid.cell_m) as u16).max(1));
    open.border_size = grid.border;
    super::regions::divide(&mut open)?;
    Some(open)
}

fn polygon_mesh(cells: &CompactHeightfield) -> Option<PolygonNavmesh> {
    let mut outlines = cells.build_contours(OUTLINE_ERROR, 0, BuildContoursFlags::empty());
    let mut all = std::mem::take(&mut outlines.contours);
    // Recast would remove these vertices so that tiles match. Ours are stitched wherever they overlap.
    for (_, flags) in all.iter_mut().flat_map(|outline| &mut outline.vertices) {
        *flags &= !RegionVertexId::BORDER_VERTEX.bits();
    }
    // Simplifying can tangle the outline of a sliver, and one such would fail the whole mesh.
    let is_sound = |outline: &Contour| {
        ContourSet { contours: vec![outline.clone()], ..outlines.clone() }
            .into_polygon_mesh(MOST_CORNERS as u16)
            .is_ok()
    };
    ContourSet { contours: all.into_iter().filter(is_sound).collect(), ..outlines }
        .into_polygon_mesh(MOST_CORNERS as u16)
        .ok()
}
