//! A height map of a level's lowest surface. A hill stops a shaft that dips under it, however fine its triangles are.

use boresight_shared::level::{Level, Surface};
use boresight_shared::math::{Limit, Vec3, lerp};
use boresight_shared::prefetch::prefetch;

use super::shaft::Shaft;

const FINEST_SPACING_M: f32 = 2.0;
/// At most 1 MiB of heights. A larger level gets a wider spacing.
const MAX_POINTS_ACROSS: f32 = 510.0;
/// The map is trusted this far, and only where the middle of a square is that near to the real surface.
const TOLERANCE_M: f32 = 0.15;
/// The search ends at the first hill that covers a shaft by this much.
const DEEP_ENOUGH_M: f32 = 1.0;
/// Ground that varies by less hides no standing player from another.
const LEAST_RELIEF_M: f32 = 2.0;

pub struct Terrain {
    origin: Vec3,
    spacing_m: f32,
    points_per_m: f32,
    /// How many points there are along x and along z.
    size: [usize; 2],
    /// How many squares there are, likewise.
    squares: [f32; 2],
    /// Not a number where there is no ground, or where it is not smooth.
    heights: Vec<f32>,
}

/// Where a hill has stopped a shaft.
#[derive(Clone, Copy, Debug)]
pub struct Hill {
    /// As a share of the shaft's length.
    share: f32,
    /// The x and z of the map's square there.
    square: [u16; 2],
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Terrain({:?} at {} m)", self.size, self.spacing_m)
    }
}

impl Terrain {
    /// `None` if the level has no hills.
    pub fn new(level: &Level) -> Option<Self> {
        let (origin, most) = level.bounds();
        let extent = most - origin;
        let spacing_m = FINEST_SPACING_M.at_least(extent.x.at_least(extent.z) / MAX_POINTS_ACROSS);
        let size = [extent.x, extent.z].map(|length_m| (length_m / spacing_m) as usize + 1);
        let lowest_at = |x: f32, z: f32| {
            let below = origin + Vec3::new(x * spacing_m, -1.0, z * spacing_m);
            let hit = level.ray(below, Vec3::UP, extent.y + 2.0, Surface::stops_sight);
            hit.map_or(f32::NAN, |hit| below.y + hit.distance_m)
        };
        let points = |[length, depth]: [usize; 2]| (0..length).flat_map(move |x| (0..depth).map(move |z| (x, z)));
        let mut heights: Vec<_> = points(size).map(|(x, z)| lowest_at(x as f32, z as f32)).collect();

        let corners_of = |x: usize, z: usize| [0, 1, size[1], size[1] + 1].map(|offset| x * size[1] + z + offset);
        let is_rough = |&(x, z): &(usize, usize)| {
            let mean = corners_of(x, z).map(|corner| heights[corner]).iter().sum::<f32>() / 4.0;
            let error_m = (lowest_at(x as f32 + 0.5, z as f32 + 0.5) - mean).abs();
            error_m.is_nan() || error_m > TOLERANCE_M
        };
        let rough: Vec<_> = points(size.map(|count| count - 1)).filter(is_rough).collect();
        for (x, z) in rough {
            heights[corners_of(x, z)[0]] = f32::NAN;
        }
        let lowest = heights.iter().copied().fold(f32::MAX, f32::at_most);
        let highest = heights.iter().copied().fold(f32::MIN, f32::at_least);
        let squares = size.map(|count| (count - 1) as f32);
        let terrain = Self { origin, spacing_m, points_per_m: 1.0 / spacing_m, size, squares, heights };
        (highest - lowest >= LEAST_RELIEF_M).then_some(terrain)
    }

    /// Where the whole top of the shaft is under a hill. `known` is tried first.
    pub fn stops(&self, shaft: &Shaft, known: Option<Hill>) -> Option<Hill> {
        let hill_at = |share: f32| {
            let [.., left, right] = shaft.at(share);
            let middle = left.lerp(right, 0.5);
            let is_buried = [left, middle, right].into_iter().all(|point| self.clearance_m(point) < -TOLERANCE_M);
            is_buried.then(|| Hill { share, square: self.on_map(middle).map(|part| part as u16) })
        };
        known.and_then(|hill| hill_at(hill.share)).or_else(|| hill_at(self.deepest_dip(shaft)?))
    }

    /// Begins to load the heights around a hill that is about to be tried again.
    pub fn prefetch(&self, hill: Hill) {
        let [x, z] = hill.square.map(usize::from);
        for height in [x, x + 1].into_iter().filter_map(|x| self.heights.get(x * self.size[1] + z)) {
            prefetch(height);
        }
    }

    /// Where the middle of the shaft's top is deepest under the ground, which stays true for longest.
    fn deepest_dip(&self, shaft: &Shaft) -> Option<f32> {
        let from = shaft.eye[2].lerp(shaft.eye[3], 0.5);
        let to = shaft.body[2].lerp(shaft.body[3], 0.5);
        let length_m = from.distance(to);
        // Being under the lowest surface proves nothing by itself, since that may be a bridge over a void.
        let mut came_from_above = false;
        let mut deepest = None;
        let mut deepest_m = -TOLERANCE_M;
        let mut gone_m = 0.0;
        while gone_m < length_m {
            let share = gone_m / length_m;
            let clearance_m = self.clearance_m(from.lerp(to, share));
            if came_from_above && clearance_m < deepest_m {
                deepest = Some(share);
                deepest_m = clearance_m;
            } else if deepest_m < -DEEP_ENOUGH_M {
                break;
            }
            came_from_above = clearance_m > 0.0 || (came_from_above && !clearance_m.is_nan());
            gone_m += self.spacing_m.at_least(clearance_m.abs());
        }
        deepest
    }

    /// How far `point` is above the ground. Not a number where that is unknown.
    #[inline(always)]
    fn clearance_m(&self, point: Vec3) -> f32 {
        let [at_x, at_z] = self.on_map(point);
        if !(0.0..self.squares[0]).contains(&at_x) || !(0.0..self.squares[1]).contains(&at_z) {
            return f32::NAN;
        }
        let [x, z] = [at_x, at_z].map(|part| usize::from(part as u16));
        let depth = self.size[1];
        let row = |x: usize| lerp(self.heights[x * depth + z], self.heights[x * depth + z + 1], at_z - z as f32);
        point.y - lerp(row(x), row(x + 1), at_x - x as f32)
    }

    /// A point's x and z, in squares.
    #[inline]
    fn on_map(&self, point: Vec3) -> [f32; 2] {
        let at = (point - self.origin) * self.points_per_m;
        [at.x, at.z]
    }
}
