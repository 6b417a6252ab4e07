//! Meshes a large level in square tiles, so that the cost follows its walls and not its area.
//!
//! A tile of open ground is one polygon. Only the others go through Recast, with cells fine enough for a door.

use boresight_shared::math::{Limit, Vec3};

use super::polygon::Outline;
use super::recast::{self, Grid};
use super::seams;
use super::terrain::{Face, Terrain};

const TILE_M: f32 = 16.0;
/// On a larger level the tiles grow.
const MOST_TILES: f32 = 70_000.0;
const CELLS_ACROSS: f32 = 64.0;
/// With more built tiles than this many columns allow, their cells grow.
const MOST_COLUMNS: f32 = 24e6;
/// Recast takes the edge of its grid for a ledge, and keeps away from it.
const BORDER_CELLS: u16 = 4;
/// Open ground has no wall this near.
const CLEARANCE_M: f32 = 0.5;
/// Open ground is probed at these shares of a tile's width and depth.
const PROBES: [f32; 4] = [0.0, 0.33, 0.67, 1.0];
/// How far open ground may stray from its polygon.
const FLAT_WITHIN_M: f32 = 0.5;

pub(super) struct Tiling<'a> {
    terrain: &'a Terrain<'a>,
    least: Vec3,
    most: Vec3,
    tile_m: f32,
}

impl<'a> Tiling<'a> {
    pub fn new(terrain: &'a Terrain, least: Vec3, most: Vec3) -> Self {
        let size = most - least;
        Self { terrain, least, most, tile_m: TILE_M.at_least((size.x * size.z / MOST_TILES).sqrt()) }
    }

    /// The polygons of all tiles, joined across the seams.
    pub fn outlines(&self) -> Vec<Outline> {
        let mut outlines = Vec::new();
        let mut built = Vec::new();
        for corner in self.corners() {
            match self.open_ground(corner) {
                Some(outline) => outlines.push(outline),
                None if self.faces(corner, 0.0).next().is_some() => built.push(corner),
                None => {}
            }
        }
        let cells_across = libm::floorf((MOST_COLUMNS / built.len() as f32).sqrt().at_most(CELLS_ACROSS));
        for corner in built {
            let first = outlines.len();
            let renumber = |(point, beyond): (Vec3, Option<usize>)| (point, beyond.map(|beyond| first + beyond));
            let tile = self.recast(corner, self.tile_m / cells_across);
            outlines.extend(tile.into_iter().map(|outline| outline.into_iter().map(renumber).collect::<Outline>()));
        }
        seams::stitch(&mut outlines, self.least, self.tile_m, self.terrain.rules.step_m + FLAT_WITHIN_M);
        outlines
    }

    /// The least corner of each tile.
    fn corners(&self) -> impl Iterator<Item = Vec3> {
        let size = self.most - self.least;
        let offsets_m = |length_m: f32| (0..=(length_m / self.tile_m) as u16).map(|tile| f32::from(tile) * self.tile_m);
        offsets_m(size.x).flat_map(move |x| offsets_m(size.z).map(move |z| self.least + Vec3::new(x, 0.0, z)))
    }

    /// The box of a tile, grown sideways by `margin_m`.
    fn bounds(&self, corner: Vec3, margin_m: f32) -> (Vec3, Vec3) {
        let far_m = self.tile_m + margin_m;
        (corner - Vec3::new(margin_m, 0.0, margin_m), Vec3::new(corner.x + far_m, self.most.y, corner.z + far_m))
    }

    fn faces(&self, corner: Vec3, margin_m: f32) -> impl Iterator<Item = Face> {
        let (least, most) = self.bounds(corner, margin_m);
        self.terrain.faces_within(least, most)
    }

    fn recast(&self, corner: Vec3, cell_m: f32) -> Vec<Outline> {
        let margin_m = f32::from(BORDER_CELLS) * cell_m;
        let (least, most) = self.bounds(corner, margin_m);
        recast::outlines(
            Grid { least, most, cell_m, border: BORDER_CELLS },
            self.faces(corner, margin_m),
            self.terrain.rules,
        )
    }

    /// The tile as one polygon, if it is a single, even floor without a wall.
    fn open_ground(&self, corner: Vec3) -> Option<Outline> {
        if !self.faces(corner, CLEARANCE_M).all(|(_, is_floor)| is_floor) {
            return None;
        }
        let ground = |x: f32, z: f32| self.only_floor(corner + Vec3::new(x, 0.0, z) * self.tile_m);
        let [a, b, c, d] = [ground(0.0, 0.0)?, ground(0.0, 1.0)?, ground(1.0, 1.0)?, ground(1.0, 0.0)?];
        let is_even = |x: f32, z: f32| {
            let expected = a.lerp(b, z).lerp(d.lerp(c, z), x);
            ground(x, z).is_some_and(|found| (found.y - expected.y).abs() < FLAT_WITHIN_M)
        };
        let is_open = PROBES.iter().all(|&x| PROBES.iter().all(|&z| is_even(x, z)));
        is_open.then(|| vec![(a, None), (b, None), (c, None), (d, None)])
    }

    /// The top surface above `point`, unless there is room to stand on another one below it.
    fn only_floor(&self, point: Vec3) -> Option<Vec3> {
        let below = |from: Vec3| {
            let hit = self.terrain.level.ray(from, -Vec3::UP, from.y - self.least.y, |_| true)?;
            Some(from - Vec3::UP * hit.distance_m)
        };
        below(Vec3 { y: self.most.y, ..point })
            .filter(|&top| below(top - Vec3::UP * self.terrain.rules.height_m).is_none())
    }
}
