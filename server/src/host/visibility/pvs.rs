//! Which cells can be seen from each cell.
//!
//! Sheets of light are sent out from a cell all around, each within one upright plane. Where
//! they come far, more are sent between them, so that no cell in the open is passed by. Each cell's sheets leave at
//! other angles, so a player's few dozen cells together find narrow gaps.

use std::hint::select_unpredictable;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use boresight_shared::content::Content;
use boresight_shared::math::{Limit, sin_cos_deg};

use super::cells::{Cells, Span};
use super::ray_bundle::RayBundle;
use super::row::Row;
use super::voxel_grid::{COLUMN_POINTS, VoxelGrid, X, Y, Z, run_of_bits};

const FIRST_SHEETS: usize = 32;
/// About as many as one body covers.
const CELLS_BETWEEN_SHEETS: f32 = 1.5;
/// The share of a step by which a sheet may swerve round a corner. A slit between two corners is found more surely.
const LEEWAY: f32 = 0.3;
/// Wider cells send fewer sheets, so those need more.
const LEEWAY_OF_WIDE_CELLS: f32 = 1.0;
const GOLDEN_RATIO: f32 = 0.618_034;

pub struct Pvs {
    pub grid: VoxelGrid,
    pub cells: Cells,
    /// For each cell, those that can be seen from it. A row is made when it is first needed.
    rows: Vec<OnceLock<Row>>,
    /// How many rows a survey has taken on.
    baked: AtomicUsize,
}

impl std::fmt::Debug for Pvs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Sight({} cells in {:?})", self.rows.len(), self.grid)
    }
}

impl Pvs {
    /// `None` if the level is too large to cull.
    pub fn new(content: &Content) -> Option<Self> {
        let grid = VoxelGrid::new(content.level())?;
        let spawns: Vec<_> = content.level().spawns().iter().map(|spawn| spawn.feet).collect();
        let cells = Cells::new(&grid, &content.rules().movement, &spawns)?;
        Some(Self { grid, rows: vec![OnceLock::new(); cells.count()], cells, baked: AtomicUsize::new(0) })
    }

    /// Makes every row. Threads that call this share the work, and meanwhile no other is held up to make a row.
    pub fn bake(&self) {
        let next_cell = || Some(self.baked.fetch_add(1, Ordering::Relaxed)).filter(|&cell| cell < self.rows.len());
        while let Some(cell) = next_cell() {
            self.rows[cell].get_or_init(|| self.look_around(cell as u16));
        }
    }

    /// The cells that can be seen from `cell`, unless a survey has yet to come to it.
    pub fn row(&self, cell: u16) -> Option<&Row> {
        let row = &self.rows[usize::from(cell)];
        let made = || (self.baked.load(Ordering::Relaxed) == 0).then(|| row.get_or_init(|| self.look_around(cell)));
        row.get().or_else(made)
    }

    fn look_around(&self, cell: u16) -> Row {
        let eye = self.cells.span_of(cell, 0).lowest_eye;
        let (lowest, highest) = self.cells.heights;
        let floor = (eye - COLUMN_POINTS / 2).min(highest + 1 - COLUMN_POINTS).max(lowest);
        let mut builder =
            RowBuilder { pvs: self, cell, floor, sheets: 0, row: vec![0; self.cells.count().div_ceil(64)].into() };
        // A word of light is only so tall. What lies further above or below is never ruled out.
        let is_beyond = |span: &Span| !(floor..floor + COLUMN_POINTS).contains(&span.low.midpoint(span.high));
        if is_beyond(self.cells.span_of(cell, 0)) {
            return Row::new(&vec![u64::MAX; builder.row.len()]);
        }
        for span in self.cells.samples().filter(|span| is_beyond(span)) {
            builder.mark(span.cell, true);
        }
        let gap_deg = 360.0 / FIRST_SHEETS as f32;
        let first_deg = (f32::from(cell) * GOLDEN_RATIO).fract() * gap_deg;
        let reaches: [_; FIRST_SHEETS] = std::array::from_fn(|index| builder.send(first_deg + index as f32 * gap_deg));
        for (index, &reach) in reaches.iter().enumerate() {
            builder.fill_in(first_deg + index as f32 * gap_deg, gap_deg, [reach, reaches[(index + 1) % FIRST_SHEETS]]);
        }
        Row::new(&builder.row)
    }
}

/// One cell's row in the making. Distances are in points of the lattice.
struct RowBuilder<'a> {
    pvs: &'a Pvs,
    cell: u16,
    /// The height that the lowest bit of a word stands for.
    floor: i32,
    sheets: usize,
    row: Box<[u64]>,
}

impl RowBuilder<'_> {
    #[inline]
    fn mark(&mut self, cell: u16, is_seen: bool) {
        self.row[usize::from(cell) / 64] |= u64::from(is_seen) << (cell % 64);
    }

    /// Sends sheets between two that came as far as `reaches`, until no body fits between neighbours.
    fn fill_in(&mut self, yaw_deg: f32, gap_deg: f32, reaches: [f32; 2]) {
        if reaches[0].at_least(reaches[1]) * gap_deg.to_radians() > CELLS_BETWEEN_SHEETS * self.pvs.cells.width as f32 {
            let half_deg = gap_deg / 2.0;
            let reach = self.send(yaw_deg + gap_deg / 2.0);
            self.fill_in(yaw_deg, half_deg, [reaches[0], reach]);
            self.fill_in(yaw_deg + half_deg, half_deg, [reach, reaches[1]]);
        }
    }

    /// Marks the cells that one sheet lights, and returns the distance to the last.
    fn send(&mut self, yaw_deg: f32) -> f32 {
        let Pvs { grid, cells, .. } = self.pvs;
        let floor = self.floor;
        self.sheets += 1;
        let &Span { x, z, lowest_eye, high, .. } = cells.span_of(self.cell, self.sheets);
        let (sin, cos) = sin_cos_deg(yaw_deg);
        let [length, _, depth] = grid.size();
        let step_x = sin.signum() as i32;
        let step_z = cos.signum() as i32;
        let stride = 1.0 / (sin.abs() + cos.abs());
        let share_x = sin.abs() * stride;
        let mut owed_x = (self.sheets as f32 * GOLDEN_RATIO).fract() - 0.5;
        let among_cells = run_of_bits(0, (cells.top - floor).min(COLUMN_POINTS - 1));
        let mut rays = RayBundle::new(run_of_bits(lowest_eye - floor, high - floor), stride);
        let mut here = Column { x, z, open: grid.open(x, floor, z), crossed: u64::MAX };
        let leeway = if cells.width > 2 { LEEWAY_OF_WIDE_CELLS } else { LEEWAY };
        let mut distance = 0.0;
        let mut reach = 0.0;
        while rays.lit() != 0 && (1..length - 1).contains(&here.x) && (1..depth - 1).contains(&here.z) {
            for span in cells.column(here.x, here.z) {
                let is_lit = rays.lit() & run_of_bits(span.low - floor, span.high - floor) != 0;
                self.mark(span.cell, is_lit);
                reach = select_unpredictable(is_lit, distance, reach);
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
            owed_x += share_x;
            let mut along_x = owed_x >= 0.5;
            let mut next = ahead(owed_x >= 0.5);
            let stopped = |column: &Column| rays.lit() & !column.crossed;
            if stopped(&next) != 0 && (owed_x - 0.5).abs() < leeway {
                let other = ahead(!along_x);
                if stopped(&other).count_ones() < stopped(&next).count_ones() {
                    along_x = !along_x;
                    next = other;
                }
            }
            rays.step(next.crossed & among_cells, next.open[Y]);
            here = next;
            owed_x -= f32::from(along_x);
            distance += stride;
        }
        reach
    }
}

/// A column that a sheet has come to, with its open links and those by which it came.
struct Column {
    x: i32,
    z: i32,
    open: [u64; 3],
    crossed: u64,
}
