//! A shaft: all lines of sight from where an eye can get to where a body can get, sampled by a packet of rays.

use std::ops::Range;

use boresight_shared::level::Triangle;
use boresight_shared::math::{Limit, Vec3, lerp};

const RAYS: usize = 32;
const CORNERS: usize = 4;
/// The inner rays form a lattice in which no two share a row or a column, so a narrow slit meets one of them.
const LATTICE_STEP: usize = 11;
/// How far outside a triangle a ray still meets it, as a share of its size. This closes the seams between triangles.
const SEAM: f32 = 1e-4;
/// Only surfaces this far before or behind the focus count. With more, slits between them begin to be missed.
const DEPTH_M: f32 = 3.0;
const SECTION_MARGIN_M: f32 = 0.3;

/// Four points as seen along a shaft: low left, low right, high left and high right.
pub type Quad = [Vec3; CORNERS];

#[derive(Clone, Copy, Debug)]
pub struct Shaft {
    pub eye: Quad,
    pub body: Quad,
}

impl Shaft {
    /// The corners of its cross-section at `share` of the way to the body.
    pub fn at(&self, share: f32) -> Quad {
        std::array::from_fn(|corner| self.eye[corner].lerp(self.body[corner], share))
    }

    /// A box around the place where it passes through the plane with `normal` at `point`.
    pub fn section(&self, point: Vec3, normal: Vec3) -> (Vec3, Vec3) {
        let mut least = point;
        let mut most = point;
        for (from, to) in self.eye.into_iter().zip(self.body) {
            let along = (to - from).normalized();
            let abreast_m = (point - from).dot(along);
            let crossing_m = (point - from).dot(normal) / along.dot(normal);
            let at_m = crossing_m.at_least(abreast_m - DEPTH_M).at_most(abreast_m + DEPTH_M);
            least = least.min(from + along * at_m);
            most = most.max(from + along * at_m);
        }
        (least - Vec3::splat(SECTION_MARGIN_M), most + Vec3::splat(SECTION_MARGIN_M))
    }
}

/// A set of a packet's rays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RaySet(u32);

impl RaySet {
    pub const ALL: Self = Self(u32::MAX);

    /// Takes `others` out, and says whether any of them were in.
    pub fn remove(&mut self, others: Self) -> bool {
        let had_any = self.0 & others.0 != 0;
        self.0 &= !others.0;
        had_any
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// The rays of a shaft. They are stored by coordinate, so that the compiler tests several at once.
pub struct RayPacket {
    /// Coordinates are relative to this, which keeps them precise far from the level's origin.
    origin: Vec3,
    starts: [[f32; RAYS]; 3],
    spans: [[f32; RAYS]; 3],
    /// The part of their length in which a triangle stops them.
    shares: Range<f32>,
}

/// Where each ray crosses the shaft, from left to right and from low to high. The first four rays are its edges.
const LATTICE: [[f32; RAYS]; 2] = {
    let mut lattice = [[0.0; RAYS]; 2];
    let inner = RAYS - CORNERS;
    let mut ray = 0;
    while ray < RAYS {
        (lattice[0][ray], lattice[1][ray]) = match ray.checked_sub(CORNERS) {
            None => ((ray % 2) as f32, (ray / 2) as f32),
            Some(index) => {
                ((index as f32 + 0.5) / inner as f32, ((index * LATTICE_STEP % inner) as f32 + 0.5) / inner as f32)
            }
        };
        ray += 1;
    }
    lattice
};

impl RayPacket {
    /// The rays are spread evenly at `focus`, a share of the way to the body. Each slants as far as the shaft lets it,
    /// in turn to each side, since a deep gap such as a window in a thick wall is widest at a slant.
    pub fn new(shaft: &Shaft, focus: f32) -> Self {
        let focus = focus.at_least(0.01).at_most(0.99);
        let mut at_eye = [[0.0; RAYS]; 2];
        let mut at_body = [[0.0; RAYS]; 2];
        for axis in 0..2 {
            for ray in 0..RAYS {
                let at = LATTICE[axis][ray];
                let is_rising = (ray >> axis) % 2 == 0;
                let (behind, ahead) = if is_rising { (at, 1.0 - at) } else { (1.0 - at, at) };
                let steepest = (behind / focus).at_most(ahead / (1.0 - focus));
                let slant = if is_rising { steepest } else { -steepest };
                at_eye[axis][ray] = at - slant * focus;
                at_body[axis][ray] = at + slant * (1.0 - focus);
            }
        }
        let origin = shaft.eye[0];
        let starts = blend(shaft.eye.map(|corner| corner - origin), &at_eye);
        let ends = blend(shaft.body.map(|corner| corner - origin), &at_body);
        let spans = std::array::from_fn(|axis| std::array::from_fn(|ray| ends[axis][ray] - starts[axis][ray]));
        let depth = DEPTH_M / origin.distance(shaft.body[0]);
        Self { origin, starts, spans, shares: (focus - depth).at_least(0.0)..(focus + depth).at_most(1.0) }
    }

    /// The rays that meet either face of `triangle` near the focus.
    pub fn stopped_by(&self, triangle: &Triangle) -> RaySet {
        self.stopped_among_first::<RAYS>(triangle)
    }

    /// Whether `triangles` stop the shaft's four edges, which is much quicker to tell than whether they stop all rays.
    pub fn are_edges_stopped<'a>(&self, triangles: impl Iterator<Item = &'a Triangle>) -> bool {
        let stopped = triangles.fold(0, |all, triangle| all | self.stopped_among_first::<CORNERS>(triangle).0);
        stopped == (1 << CORNERS) - 1
    }

    /// By Möller and Trumbore's test.
    fn stopped_among_first<const COUNT: usize>(&self, triangle: &Triangle) -> RaySet {
        let [a, b, c] = triangle.corners;
        let first = b - a;
        let second = c - a;
        let normal = first.cross(second);
        let corner = a - self.origin;
        let mut stopped = [0; COUNT];
        for (ray, stopped) in stopped.iter_mut().enumerate() {
            let to_corner = corner - Vec3::new(self.starts[0][ray], self.starts[1][ray], self.starts[2][ray]);
            let span = Vec3::new(self.spans[0][ray], self.spans[1][ray], self.spans[2][ray]);
            let scale = 1.0 / span.dot(normal);
            let across = to_corner.cross(span);
            let along_first = across.dot(second) * scale;
            let along_second = -across.dot(first) * scale;
            let share = to_corner.dot(normal) * scale;
            let is_within =
                (along_first >= -SEAM) & (along_second >= -SEAM) & (along_first + along_second <= 1.0 + SEAM);
            *stopped = u32::from(is_within & (share > self.shares.start) & (share < self.shares.end)) << ray;
        }
        RaySet(stopped.into_iter().fold(0, |all, bit| all | bit))
    }
}

/// The x, y and z of points within a quad.
fn blend(corners: Quad, [right, high]: &[[f32; RAYS]; 2]) -> [[f32; RAYS]; 3] {
    let [a, b, c, d] = corners.map(Vec3::to_array);
    let mut blended = [[0.0; RAYS]; 3];
    for (axis, values) in blended.iter_mut().enumerate() {
        for (ray, value) in values.iter_mut().enumerate() {
            *value = lerp(lerp(a[axis], b[axis], right[ray]), lerp(c[axis], d[axis], right[ray]), high[ray]);
        }
    }
    blended
}

#[cfg(test)]
mod tests {
    use boresight_shared::level::{LevelBuilder, Surface};
    use proptest::prelude::*;

    use super::*;

    fn point() -> impl Strategy<Value = Vec3> {
        prop::array::uniform3(-0.8f32..0.8).prop_map(Vec3::from)
    }

    proptest! {
        #[test]
        fn the_edges_are_stopped_just_when_the_levels_own_rays_are(
            eye in prop::array::uniform4(point()),
            body in prop::array::uniform4(point()),
            corners in prop::array::uniform3(point()),
        ) {
            let centre = (corners[0] + corners[1] + corners[2]) * (1.0 / 3.0);
            let scaled = |scale: f32| {
                let mut level = LevelBuilder::new("shard");
                level.triangle(corners.map(|corner| centre + (corner - centre) * scale), Surface::Solid);
                level.build().unwrap()
            };
            let stopped = RayPacket::new(&Shaft { eye, body }, 0.3).stopped_by(&scaled(1.0).triangle(0));
            // A ray within the seam may go either way.
            let [smaller, larger] = [1.0 - 10.0 * SEAM, 1.0 + 10.0 * SEAM].map(scaled);
            for edge in 0..CORNERS {
                let is_stopped = stopped.0 >> edge & 1 == 1;
                let level = if is_stopped { &larger } else { &smaller };
                prop_assert_eq!(is_stopped, !level.in_sight(eye[edge], body[edge]));
            }
        }
    }
}
