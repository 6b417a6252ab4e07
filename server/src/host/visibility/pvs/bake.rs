//! Bakes one row of the PVS.
//!
//! A row is baked by casting ray bundles from the cell in all directions, each within one vertical plane. Where two
//! neighbouring bundles travel far, more are cast between them, so that no cell in the open is missed. Every cell casts
//! at different angles, so the few dozen cells around a player together find narrow gaps.

use std::hint::select_unpredictable;

use boresight_shared::math::{Limit, sin_cos_deg};

use super::cells::{Cells, Span};
use super::ray_bundle::RayBundle;
use super::row::Row;
use super::voxel_grid::{COLUMN_VOXELS, VoxelGrid, X, Y, Z, run_of_bits};

const FIRST_BUNDLES: usize = 32;
/// The widest gap between neighbouring bundles: about the width of a body.
const CELLS_BETWEEN_BUNDLES: f32 = 1.5;
/// The share of a step by which a bundle may swerve round a corner. It makes a slit between corners easier to find.
const LEEWAY: f32 = 0.3;
/// Wider cells cast fewer bundles, so those need more leeway.
const LEEWAY_OF_WIDE_CELLS: f32 = 1.0;
const GOLDEN_RATIO: f32 = 0.618_034;

/// The cells that can be seen from `cell`.
pub fn bake_row(grid: &VoxelGrid, cells: &Cells, cell: u16) -> Row {
    let eye = cells.span_of(cell, 0).lowest_eye;
    let (lowest, highest) = cells.heights;
    let floor = (eye - COLUMN_VOXELS / 2).min(highest + 1 - COLUMN_VOXELS).max(lowest);
    let mut builder =
        RowBuilder { grid, cells, cell, floor, bundles_cast: 0, row: vec![0; cells.count().div_ceil(64)].into() };
    // One `u64` covers `COLUMN_VOXELS` of height. Cells above or below that always count as visible.
    let is_out_of_range = |span: &Span| !(floor..floor + COLUMN_VOXELS).contains(&span.low.midpoint(span.high));
    if is_out_of_range(cells.span_of(cell, 0)) {
        return Row::new(&vec![u64::MAX; builder.row.len()]);
    }
    for span in cells.samples().filter(|span| is_out_of_range(span)) {
        builder.mark(span.cell, true);
    }
    let gap_deg = 360.0 / FIRST_BUNDLES as f32;
    let first_deg = (f32::from(cell) * GOLDEN_RATIO).fract() * gap_deg;
    let reaches: [_; FIRST_BUNDLES] = std::array::from_fn(|index| builder.cast(first_deg + index as f32 * gap_deg));
    for (index, &reach) in reaches.iter().enumerate() {
        builder.subdivide(first_deg + index as f32 * gap_deg, gap_deg, [reach, reaches[(index + 1) % FIRST_BUNDLES]]);
    }
    Row::new(&builder.row)
}

/// Bakes one cell's row. Distances are in voxels.
struct RowBuilder<'a> {
    grid: &'a VoxelGrid,
    cells: &'a Cells,
    cell: u16,
    /// The height that the lowest bit of a word stands for.
    floor: i32,
    bundles_cast: usize,
    row: Box<[u64]>,
}

impl RowBuilder<'_> {
    #[inline]
    fn mark(&mut self, cell: u16, is_visible: bool) {
        self.row[usize::from(cell) / 64] |= u64::from(is_visible) << (cell % 64);
    }

    /// Casts bundles between two that travelled as far as `reaches`, until no body fits between neighbours.
    fn subdivide(&mut self, yaw_deg: f32, gap_deg: f32, reaches: [f32; 2]) {
        if reaches[0].at_least(reaches[1]) * gap_deg.to_radians() > CELLS_BETWEEN_BUNDLES * self.cells.width as f32 {
            let half_deg = gap_deg / 2.0;
            let reach = self.cast(yaw_deg + gap_deg / 2.0);
            self.subdivide(yaw_deg, half_deg, [reaches[0], reach]);
            self.subdivide(yaw_deg + half_deg, half_deg, [reach, reaches[1]]);
        }
    }

    /// Marks the cells that one bundle reaches, and returns the distance to the last. It walks the columns as
    /// Bresenham's line does, one step along x or z at a time.
    fn cast(&mut self, yaw_deg: f32) -> f32 {
        let Self { grid, cells, floor, .. } = *self;
        self.bundles_cast += 1;
        let &Span { x, z, lowest_eye, high, .. } = cells.span_of(self.cell, self.bundles_cast);
        let (sin, cos) = sin_cos_deg(yaw_deg);
        let [length, _, depth] = grid.size();
        let step_x = sin.signum() as i32;
        let step_z = cos.signum() as i32;
        let stride = 1.0 / (sin.abs() + cos.abs());
        let share_x = sin.abs() * stride;
        let mut error_x = (self.bundles_cast as f32 * GOLDEN_RATIO).fract() - 0.5;
        let among_cells = run_of_bits(0, (cells.top - floor).min(COLUMN_VOXELS - 1));
        let mut rays = RayBundle::new(run_of_bits(lowest_eye - floor, high - floor), stride);
        let mut here = Column { x, z, open: grid.open(x, floor, z), crossed: u64::MAX };
        let leeway = if cells.width > 2 { LEEWAY_OF_WIDE_CELLS } else { LEEWAY };
        let mut distance = 0.0;
        let mut reach = 0.0;
        while rays.reached() != 0 && (1..length - 1).contains(&here.x) && (1..depth - 1).contains(&here.z) {
            for span in cells.column(here.x, here.z) {
                let is_reached = rays.reached() & run_of_bits(span.low - floor, span.high - floor) != 0;
                self.mark(span.cell, is_reached);
                reach = select_unpredictable(is_reached, distance, reach);
            }
            let ahead = |along_x: bool| {
                let (axis, step, x, z) = select_unpredictable(
                    along_x,
                    (X, step_x, here.x + step_x, here.z),
                    (Z, step_z, here.x, here.z + step_z),
                );
                let open = grid.open(x, floor, z);
                // A link is stored at its lower end.
                Column { x, z, open, crossed: select_unpredictable(step > 0, here.open[axis], open[axis]) }
            };
            error_x += share_x;
            let mut along_x = error_x >= 0.5;
            let mut next = ahead(along_x);
            let stopped = |column: &Column| rays.reached() & !column.crossed;
            if stopped(&next) != 0 && (error_x - 0.5).abs() < leeway {
                let other = ahead(!along_x);
                if stopped(&other).count_ones() < stopped(&next).count_ones() {
                    along_x = !along_x;
                    next = other;
                }
            }
            rays.step(next.crossed & among_cells, next.open[Y]);
            here = next;
            error_x -= f32::from(along_x);
            distance += stride;
        }
        reach
    }
}

/// A column that a bundle has entered.
struct Column {
    x: i32,
    z: i32,
    /// Its open links, by axis.
    open: [u64; 3],
    /// The open links that lead into it from the column before.
    crossed: u64,
}
