//! Boxes and placements in space.

use boresight_shared::math::Vec3;

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The box around some points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The middle of its bottom.
    pub fn foot(self) -> Vec3 {
        Vec3 { y: self.min.y, ..self.min.lerp(self.max, 0.5) }
    }
}

/// An affine map: the images of the three axes, and of the origin.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    axes: [Vec3; 3],
    pub origin: Vec3,
}

impl Placement {
    pub const IDENTITY: Self =
        Self { axes: [Vec3::new(1.0, 0.0, 0.0), Vec3::UP, Vec3::new(0.0, 0.0, 1.0)], origin: Vec3::ZERO };

    pub fn from_columns(columns: [[f32; 4]; 4]) -> Self {
        let [x, y, z, origin] = columns.map(|[x, y, z, _]| Vec3::new(x, y, z));
        Self { axes: [x, y, z], origin }
    }

    fn turn(&self, point: Vec3) -> Vec3 {
        self.axes[0] * point.x + self.axes[1] * point.y + self.axes[2] * point.z
    }

    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.turn(point) + self.origin
    }

    /// Where a child is, given its placement within this one.
    pub fn of_child(&self, local: &Self) -> Self {
        Self { axes: local.axes.map(|axis| self.turn(axis)), origin: self.apply(local.origin) }
    }

    pub fn mirrors(&self) -> bool {
        self.axes[0].cross(self.axes[1]).dot(self.axes[2]) < 0.0
    }

    /// The corners of the cube from -1 to 1, which is how Blender draws an empty.
    pub fn cube(&self) -> impl Iterator<Item = Vec3> {
        let side = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
        (0..8).map(move |corner| self.apply(Vec3::new(side(corner, 1), side(corner, 2), side(corner, 4))))
    }

    /// Follows it with a linear map.
    pub fn map(&mut self, linear: impl Fn(Vec3) -> Vec3) {
        self.axes = self.axes.map(&linear);
        self.origin = linear(self.origin);
    }
}
