//! The voxels that a player could soon occupy: an upright oval around it, less what walls shut off.

use boresight_shared::math::Vec3;
use smallvec::SmallVec;

use super::cells::{Cells, Span};
use super::voxel_grid::{COLUMN_VOXELS, VoxelGrid, X, Y, Z, fill_column, run_of_bits};

/// The widest volume, in voxels. A player who could get further is not culled.
const MAX_WIDTH: i32 = 48;

/// The links of a column outside the oval.
const OUTSIDE: [u64; 3] = [0; 3];

/// The cells that a volume touches. They are mostly few enough to lie inline, which saves a cache miss.
pub type CellList = SmallVec<[u16; 20]>;

#[derive(Clone, Debug, Default)]
pub struct ReachVolume {
    start: [i32; 3],
    /// The corner and depth of the box that `columns` covers.
    corner: [i32; 3],
    depth: i32,
    /// A bit for each voxel of the volume. Empty if the box is too large or outside the grid.
    columns: Vec<u64>,
    links: Vec<[u64; 3]>,
}

impl ReachVolume {
    /// Flood-fills from `start`, which lies inside a body, within the oval that fits the box from `least` to `most`.
    pub fn flood(&mut self, grid: &VoxelGrid, cells: &Cells, start: Vec3, least: Vec3, most: Vec3) {
        let corner = grid.nearest(least.min(start));
        let far = grid.nearest(most.max(start));
        let voxels = |axis: usize| far[axis].saturating_sub(corner[axis]).saturating_add(1);
        let size = [voxels(X), voxels(Y), voxels(Z)];
        self.columns.clear();
        if !grid.contains(corner) || !grid.contains(far) || size[X].max(size[Z]) > MAX_WIDTH || size[Y] > COLUMN_VOXELS
        {
            return;
        }
        for x in corner[X]..far[X] + 1 {
            grid.prefetch_columns(x, corner[Z]..far[Z] + 1);
            cells.prefetch_columns(x, corner[Z]..far[Z] + 1);
        }
        self.start = grid.nearest(start);
        self.corner = corner;
        self.depth = size[Z];
        let height_mask = run_of_bits(0, size[Y] - 2);
        let low = grid.to_grid(least);
        let high = grid.to_grid(most);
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

    /// Empties it, so that it finds no cells.
    pub fn clear(&mut self) {
        self.columns.clear();
    }

    /// Sets `found` to the cells that the volume touches. Only the part of each span from `lowest` up counts.
    ///
    /// `found` stays empty if the volume starts outside every cell: the PVS knows nothing about such a place.
    pub fn find_cells(&self, cells: &Cells, lowest: impl Fn(&Span) -> i32, found: &mut CellList) {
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
                let mut reached = 0;
                for (axis, stride) in [(X, depth), (Z, 1)] {
                    reached |=
                        index.checked_sub(stride).map_or(0, |before| self.columns[before] & self.links[before][axis]);
                    reached |= self.columns.get(index + stride).map_or(0, |after| after & self.links[index][axis]);
                }
                if reached & !self.columns[index] != 0 {
                    self.columns[index] = fill_column(reached | self.columns[index], self.links[index][Y]);
                    changed = true;
                }
            }
        }
    }
}
