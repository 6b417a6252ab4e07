//! The points of the lattice that a player could soon occupy: a box around it, less what walls shut off.

use boresight_shared::math::Vec3;

use super::lattice::{COLUMN_POINTS, Lattice, X, Y, Z, fill_column};

/// The widest room, in points. A player who could get further is not culled.
pub const MAX_WIDTH: i32 = 48;

#[derive(Clone, Debug, Default)]
pub struct Room {
    /// The least and the greatest point that is in it.
    pub least: [i32; 3],
    pub most: [i32; 3],
    /// The corner and depth of the box that `columns` covers.
    corner: [i32; 3],
    depth: i32,
    columns: Vec<u64>,
    links: Vec<[u64; 3]>,
    /// False if the box is too large or outside the lattice, so that nothing can be ruled out.
    pub is_known: bool,
}

impl Room {
    /// Becomes all that connects to `start` within the box from `least` to `most`. `start` lies inside a body.
    pub fn flood(&mut self, lattice: &Lattice, start: Vec3, least: Vec3, most: Vec3) {
        let corner = lattice.place(least).map(|part| part.floor() as i32);
        let far = lattice.place(most).map(|part| part.ceil() as i32);
        self.is_known = lattice.contains(corner) && lattice.contains(far) && {
            let size = [X, Y, Z].map(|axis| far[axis] - corner[axis] + 1);
            size[X] <= MAX_WIDTH && size[Z] <= MAX_WIDTH && size[Y] <= COLUMN_POINTS
        };
        if !self.is_known {
            return;
        }
        (self.corner, self.depth) = (corner, far[Z] - corner[Z] + 1);
        let height_mask = (1 << (far[Y] - corner[Y])) - 1;
        self.links.clear();
        for (x, z) in (corner[X]..=far[X]).flat_map(|x| (corner[Z]..=far[Z]).map(move |z| (x, z))) {
            let [along_x, upward, along_z] = lattice.open(x, corner[Y], z);
            self.links.push([
                if x < far[X] { along_x } else { 0 },
                upward & height_mask,
                if z < far[Z] { along_z } else { 0 },
            ]);
        }
        self.columns.clear();
        self.columns.resize(self.links.len(), 0);
        self.light_start(lattice, start);
        self.spread();
        self.shrink_bounds();
    }

    /// The points of the column at `x` and `z`, from height `y` up.
    #[inline]
    pub fn column(&self, x: i32, y: i32, z: i32) -> u64 {
        if !(self.least[X]..=self.most[X]).contains(&x) || !(self.least[Z]..=self.most[Z]).contains(&z) {
            return 0;
        }
        shifted(self.columns[self.index(x, z)], self.corner[Y], y)
    }

    fn index(&self, x: i32, z: i32) -> usize {
        ((x - self.corner[X]) * self.depth + z - self.corner[Z]) as usize
    }

    /// On a fine lattice the nearest point is inside the body too. On a coarse one it could lie behind a wall, so all
    /// eight around `start` are lit.
    fn light_start(&mut self, lattice: &Lattice, start: Vec3) {
        let offsets: &[f32] = if lattice.spacing_m() < 0.4 { &[0.5] } else { &[0.0, 0.999] };
        let [x, y, z] = lattice.place(start);
        for (dx, dz) in offsets.iter().flat_map(|dx| offsets.iter().map(move |dz| (dx, dz))) {
            let index = self.index((x + dx) as i32, (z + dz) as i32);
            let lit = offsets.iter().fold(0, |lit, dy| lit | 1 << ((y + dy) as i32 - self.corner[Y]));
            self.columns[index] = fill_column(lit, self.links[index][Y]);
        }
    }

    fn spread(&mut self) {
        let (count, depth) = (self.columns.len(), self.depth as usize);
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

    fn shrink_bounds(&mut self) {
        let (mut least, mut most, mut heights) = ([i32::MAX; 3], [i32::MIN; 3], 0);
        for (x, row) in (self.corner[X]..).zip(self.columns.chunks(self.depth as usize)) {
            for (z, column) in (self.corner[Z]..).zip(row).filter(|(_, column)| **column != 0) {
                (least[X], least[Z], most[X], most[Z]) =
                    (least[X].min(x), least[Z].min(z), most[X].max(x), most[Z].max(z));
                heights |= column;
            }
        }
        least[Y] = self.corner[Y] + u64::trailing_zeros(heights) as i32;
        most[Y] = self.corner[Y] + 63 - u64::leading_zeros(heights) as i32;
        (self.least, self.most) = (least, most);
    }
}

/// A column whose lowest bit stands for height `from`, with its lowest bit at height `to`.
#[inline]
pub fn shifted(column: u64, from: i32, to: i32) -> u64 {
    if from >= to { column.unbounded_shl((from - to) as u32) } else { column.unbounded_shr((to - from) as u32) }
}
