//! A level as a grid of voxels. The *link* between the centres of two neighbours is either open or cut by a surface.
//!
//! Links are tested exactly, so the thinnest wall cuts them, and any gap wider than the spacing leaves one open.
//! They are stored as columns of bits, so that a flood fills a whole column in a few instructions.

use std::collections::BTreeMap;
use std::ops::Range;

use boresight_shared::level::Level;
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::prefetch::prefetch;

const FINEST_SPACING_M: f32 = 0.25;
/// With wider voxels, a window could be missed, and the voxel nearest to a body could lie in a wall.
const WIDEST_SPACING_M: f32 = 0.45;
/// At three bits a voxel, 24 MiB. A larger level gets a wider spacing.
const MAX_VOXELS: f32 = 64e6;
/// Space around the level, for players who jump on top of it. The odd fraction keeps voxel centres off the walls.
const MARGIN_M: f32 = 4.0371;
/// How many voxels of a column one `u64` holds. It is read from a byte boundary, which can waste 7 bits.
pub const COLUMN_VOXELS: i32 = 56;

pub const X: usize = 0;
pub const Y: usize = 1;
pub const Z: usize = 2;

pub struct VoxelGrid {
    origin: Vec3,
    spacing_m: f32,
    size: [i32; 3],
    column_bytes: usize,
    /// For each column, where its bits begin in `cuts`. Equal columns, as most over one floor are, share theirs.
    column_starts: Vec<u32>,
    /// For each column and axis, a bit for each voxel: whether its link to the next voxel along the axis is cut.
    cuts: Vec<u8>,
}

impl std::fmt::Debug for VoxelGrid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "VoxelGrid({:?} at {} m)", self.size, self.spacing_m)
    }
}

impl VoxelGrid {
    /// `None` if the level is too large.
    pub fn new(level: &Level) -> Option<Self> {
        let (least, most) = level.bounds();
        let origin = least - Vec3::splat(MARGIN_M);
        let extent = most - least + Vec3::splat(2.0 * MARGIN_M);
        let size_at = |spacing_m: f32| extent.to_array().map(|length_m| (length_m / spacing_m) as i32 + 2);
        let mut spacing_m = FINEST_SPACING_M;
        while size_at(spacing_m).iter().map(|&voxels| voxels.max(8) as f32).product::<f32>() > MAX_VOXELS {
            spacing_m *= 1.1;
            if spacing_m > WIDEST_SPACING_M {
                return None;
            }
        }
        let size = size_at(spacing_m);
        let column_bytes = size[Y] as usize / 8 + 1;
        let columns = size[X] as usize * size[Z] as usize;
        let column_starts = (0..columns).map(|column| (column * 3 * column_bytes) as u32).collect();
        let cuts = vec![0; columns * 3 * column_bytes];
        let mut grid = Self { origin, spacing_m, size, column_bytes, column_starts, cuts };
        for triangle in level.triangles().filter(|triangle| triangle.surface.stops_sight()) {
            let corners = triangle.corners.map(|corner| grid.to_grid(corner).map(f64::from));
            for axis in [X, Y, Z] {
                grid.cut_links(axis, corners);
            }
        }
        grid.share_equal_columns();
        Some(grid)
    }

    pub fn spacing_m(&self) -> f32 {
        self.spacing_m
    }

    /// A point of the level, in grid coordinates.
    pub fn to_grid(&self, point: Vec3) -> [f32; 3] {
        ((point - self.origin) * (1.0 / self.spacing_m)).to_array()
    }

    pub fn size(&self) -> [i32; 3] {
        self.size
    }

    /// The voxel nearest to a point of the level. It may lie outside the grid.
    pub fn nearest(&self, point: Vec3) -> [i32; 3] {
        // A cast rounds towards zero, which the shift makes downwards. `floor` would be a call.
        let round = |part: f32| ((part + 64.5) as i32).saturating_sub(64);
        let [x, y, z] = self.to_grid(point);
        [round(x), round(y), round(z)]
    }

    /// From `point` up, the links along `axis` that pass a gap at least two voxels across, either way. A crack in a
    /// mesh lets sight through, but no body.
    pub fn wide(&self, point: [i32; 3], axis: usize) -> u64 {
        let open_at = |[x, y, z]: [i32; 3]| if self.contains([x, y, z]) { self.open(x, y, z) } else { [0; 3] };
        let here = open_at(point);
        let open_beside = |across: usize| {
            let mut before = point;
            let mut after = point;
            before[across] = point[across] - 1;
            after[across] = point[across] + 1;
            let before = open_at(before);
            let after = open_at(after);
            before[across] & before[axis] | here[across] & after[axis]
        };
        here[axis] & open_beside((axis + 1) % 3) & open_beside((axis + 2) % 3)
    }

    /// The height of the lowest voxel that a body at `point` could fall to.
    pub fn floor_under(&self, [x, mut y, z]: [i32; 3]) -> i32 {
        while y > 0 {
            let from = (y - COLUMN_VOXELS).max(0);
            if let Some(highest) = (!self.wide([x, from, z], Y) & run_of_bits(0, y - from - 1)).checked_ilog2() {
                return from + highest as i32 + 1;
            }
            y = from;
        }
        0
    }

    #[inline]
    pub fn contains(&self, point: [i32; 3]) -> bool {
        (0..3).all(|axis| (0..self.size[axis]).contains(&point[axis]))
    }

    /// For each axis, the open links of the column at `x` and `z`, from height `y` up. Bits above the grid mean nothing.
    #[inline]
    pub fn open(&self, x: i32, y: i32, z: i32) -> [u64; 3] {
        let first = self.column_start(x, z) + y as usize / 8;
        let open = |axis: usize| {
            let bytes = self.cuts[first + axis * self.column_bytes..].first_chunk().copied().unwrap_or_default();
            !(u64::from_le_bytes(bytes) >> (y as u32 % 8))
        };
        [open(X), open(Y), open(Z)]
    }

    pub fn prefetch_columns(&self, x: i32, z: Range<i32>) {
        prefetch(&self.column_starts[self.column_index(x, z.start)..self.column_index(x, z.end)]);
    }

    #[inline]
    fn column_start(&self, x: i32, z: i32) -> usize {
        self.column_starts[self.column_index(x, z)] as usize
    }

    #[inline]
    fn column_index(&self, x: i32, z: i32) -> usize {
        (x * self.size[Z] + z) as usize
    }

    fn share_equal_columns(&mut self) {
        let mut distinct = Vec::new();
        let mut starts = BTreeMap::new();
        for (start, column) in self.column_starts.iter_mut().zip(self.cuts.chunks(3 * self.column_bytes)) {
            *start = *starts.entry(column).or_insert_with(|| {
                distinct.extend_from_slice(column);
                (distinct.len() - column.len()) as u32
            });
        }
        // A whole word is read at any byte of the last column too.
        self.cuts = [&distinct[..], &[0; 8]].concat();
    }

    /// Cuts each link along `axis` that passes through the triangle.
    fn cut_links(&mut self, axis: usize, [a, b, c]: [[f64; 3]; 3]) {
        let u = (axis + 1) % 3;
        let v = (axis + 2) % 3;
        let area = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
        if area.abs() < 1e-9 {
            return;
        }
        let lines = |axis: usize| {
            a[axis].at_most(b[axis]).at_most(c[axis]).ceil() as i32..=a[axis].at_least(b[axis]).at_least(c[axis]) as i32
        };
        for (at_u, at_v) in lines(u).flat_map(|at_u| lines(v).map(move |at_v| (at_u, at_v))) {
            let from_u = f64::from(at_u) - a[u];
            let from_v = f64::from(at_v) - a[v];
            let to_b = (from_u * (c[v] - a[v]) - from_v * (c[u] - a[u])) / area;
            let to_c = (from_v * (b[u] - a[u]) - from_u * (b[v] - a[v])) / area;
            let mut point = [0; 3];
            point[u] = at_u;
            point[v] = at_v;
            point[axis] = (a[axis] + to_b * (b[axis] - a[axis]) + to_c * (c[axis] - a[axis])) as i32;
            if to_b >= -1e-6 && to_c >= -1e-6 && to_b + to_c <= 1.0 + 1e-6 && self.contains(point) {
                let byte = self.column_start(point[X], point[Z]) + axis * self.column_bytes + point[Y] as usize / 8;
                self.cuts[byte] |= 1 << (point[Y] % 8);
            }
        }
    }
}

/// Spreads the `reached` bits up and down a column, as far as its vertical links are `open`.
#[inline]
pub fn fill_column(reached: u64, open: u64) -> u64 {
    // Adding carries a bit up through a run of open links.
    let mut reached = reached | ((reached & open).wrapping_add(open) ^ open);
    let mut open = open;
    for stride in [1, 2, 4, 8, 16] {
        reached |= reached >> stride & open;
        open &= open >> stride;
    }
    reached
}

/// The bits from `low` to `high`, as far as a word has them.
#[inline]
pub fn run_of_bits(low: i32, high: i32) -> u64 {
    u64::MAX.unbounded_shl(low.max(0) as u32) & !u64::MAX.unbounded_shl((high + 1).max(0) as u32)
}
