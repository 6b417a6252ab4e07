//! A turn about an axis through the origin.

use crate::math::{Vec3, sin_cos_deg};

/// A turn about an axis through the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    axis: Vec3,
    sin: f32,
    cos: f32,
}

impl Rotation {
    /// No turn.
    pub const NONE: Self = Self { axis: Vec3::UP, sin: 0.0, cos: 1.0 };

    /// A turn about a unit `axis`, anticlockwise as seen from its tip.
    pub fn new(axis: Vec3, angle_deg: f32) -> Self {
        if angle_deg == 0.0 {
            return Self::NONE;
        }
        let (sin, cos) = sin_cos_deg(angle_deg);
        Self { axis, sin, cos }
    }

    /// The turn back.
    pub fn inverse(self) -> Self {
        Self { sin: -self.sin, ..self }
    }

    /// A turned vector.
    pub fn apply(self, vector: Vec3) -> Vec3 {
        let Self { axis, sin, cos } = self;
        vector * cos + axis.cross(vector) * sin + axis * (axis.dot(vector) * (1.0 - cos))
    }

    /// A point turned about `pivot`. No turn leaves it exactly as it is.
    pub fn about(self, pivot: Vec3, point: Vec3) -> Vec3 {
        if self.sin == 0.0 && self.cos == 1.0 { point } else { pivot + self.apply(point - pivot) }
    }
}
