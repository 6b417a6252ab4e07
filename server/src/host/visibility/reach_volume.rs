//! The points of the lattice that a player could soon occupy: an oval around it, less what walls shut off.

use boresight_shared::math::Vec3;

use super::cells::{Cells, Span};
use super::voxel_grid::{COLUMN_POINTS, VoxelGrid, X, Y, Z, fill_column, run_of_bits};

/// The widest room, in points. A player who could get further is not culled.
const MAX_WIDTH: i32 = 48;

/// The links of a column outside the oval.
const OUTSIDE: [u64; 3] = [0; 3];

#[derive(Clone, Debug, Default)]
pub struct ReachVolume {
    start: [i32; 3],
    /// The corner and depth of the box that `columns` covers.
    corner: [i32; 3],
    depth: i32,
    /// Empty if the box is too large or outside the lattice.
    columns: Vec<u64>,
    links: Vec<[u64; 3]>,
}

impl ReachVolume {
    /// Becomes all that connects to `start` within the upright oval that fits from `least` to `most`. `start` lies inside a body.
    pub fn flood(&mut self, grid: &VoxelGrid, start: Vec3, least: Vec3, most: Vec3) {
        let corner = grid.nearest(least.min(start));
        let far = grid.nearest(most.max(start));
        let points = |axis: usize| far[axis].saturating_sub(corner[axis]).saturating_add(1);
        let size = [points(X), points(Y), points(Z)];
        self.columns.clear();
        if !grid.contains(corner) || !grid.contains(far) || size[X].max(size[Z]) > MAX_WIDTH || size[Y] > COLUMN_POINTS
        {
            return;
        }
        self.start = grid.nearest(start);
        self.corner = corner;
        self.depth = size[Z];
        let height_mask = run_of_bits(0, size[Y] - 2);
        let low = grid.place(least);
        let high = grid.place(most);
        let off_centre = |at: i32, axis: usize| {
            let radius = (high[axis] - low[axis]) / 2.0;
            let share = (at as f32 - low[axis] - radius) / (radius + 0.5);
            share * share
        };
        self.links.clear();
        for x in corner[X]..far[X] + 1 {
            self.links.extend((corner[Z]..far[Z] + 1).map(|z| {
                if off_centre(x, X) + off_centre(z, Z) > 1.0 && [x, z] != [self.start[X], self.start[Z]] {
                    return OUTSIDE;
                }
                let [along_x, upward, along_z] = grid.open(x, corner[Y], z);
                [if x < far[X] { along_x } else { 0 }, upward & height_mask, if z < far[Z] { along_z } else { 0 }]
            }));
        }
        self.columns.resize(self.links.len(), 0);
        let first = ((self.start[X] - corner[X]) * self.depth + self.start[Z] - corner[Z]) as usize;
        self.columns[first] = fill_column(1 << (self.start[Y] - corner[Y]), self.links[first][Y]);
        self.spread();
    }

    /// Sets `found` to the cells with a span that the room meets from its `lowest` point up. It stays empty if the
    /// room starts in no cell, since then the cells around say nothing about it.
    pub fn find_cells(&self, cells: &Cells, lowest: impl Fn(&Span) -> i32, found: &mut Vec<u16>) {
        found.clear();
        let [x, y, z] = self.start;
        let floor = self.corner[Y];
        if self.columns.is_empty() || !cells.column(x, z).iter().any(|span| (span.low..=span.high).contains(&y)) {
            return;
        }
        let depth = self.depth as usize;
        for (x, (row, links)) in (self.corner[X]..).zip(self.columns.chunks(depth).zip(self.links.chunks(depth))) {
            let columns = (self.corner[Z]..).zip(row.iter().zip(links));
            for (z, (column, _)) in columns.filter(|(_, (column, links))| **column != 0 && **links != OUTSIDE) {
                for span in cells.column(x, z) {
                    if column & run_of_bits(lowest(span) - floor, span.high - floor) != 0
                        && !found.iter().rev().any(|&cell| cell == span.cell)
                    {
                        found.push(span.cell);
                    }
                }
            }
        }
    }

    fn spread(&mut self) {
        let count = self.columns.len();
        let depth = self.depth as usize;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (0..count).chain((0..count).rev()) {
                let mut lit = 0;
                for (axis, stride) in [(X, depth), (Z, 1)] {
                    lit |=
                        index.checked_sub(stride).map_or(0, |before| self.columns[before] & self.links[before][axis]);
                    lit |= self.columns.get(index + stride).map_or(0, |after| after & self.links[index][axis]);
                }
                if lit & !self.columns[index] != 0 {
                    self.columns[index] = fill_column(lit | self.columns[index], self.links[index][Y]);
                    changed = true;
                }
            }
        }
    }
}
