//! One triangle of a level.

use super::Surface;
use crate::math::Vec3;

/// How far outside a triangle a ray still meets it, as a share of its size. This closes the seams between triangles.
const SEAM: f64 = 1e-7;

/// One triangle of a level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// Its corners.
    pub corners: [Vec3; 3],
    /// What it stops.
    pub surface: Surface,
}

impl Triangle {
    /// The unit normal by the right-hand rule, or zero if the triangle has no area.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalized()
    }

    /// The least and the greatest corner of a box around it.
    #[doc(hidden)]
    #[inline]
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let [a, b, c] = self.corners;
        (a.min(b).min(c), a.max(b).max(c))
    }

    /// The distance to either face. It is worked out in `f64`, since long thin triangles lose too much in `f32`.
    #[inline]
    pub(super) fn ray(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let wide = |point: Vec3| point.to_array().map(f64::from);
        let [a, b, c] = self.corners.map(wide);
        let direction = wide(direction);
        let first = minus(b, a);
        let second = minus(c, a);
        let across = cross(direction, second);
        let determinant = dot(first, across);
        if determinant.abs() < 1e-14 {
            return None;
        }
        let scale = 1.0 / determinant;
        let offset = minus(wide(origin), a);
        let along_first = dot(offset, across) * scale;
        if !(-SEAM..=1.0 + SEAM).contains(&along_first) {
            return None;
        }
        let lift = cross(offset, first);
        let along_second = dot(direction, lift) * scale;
        let distance = dot(second, lift) * scale;
        (along_second >= -SEAM && along_first + along_second <= 1.0 + SEAM && distance >= 0.0)
            .then_some(distance as f32)
    }
}

fn minus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
