//! Drawing. Only the renderer touches OpenGL; the rest fills plain lists of triangles.

mod canvas;
mod font;
mod lens;
mod mesh;
mod renderer;

pub use self::canvas::{Align, Area, Canvas};
pub use self::lens::Lens;
pub use self::mesh::Mesh;
pub use self::renderer::{Renderer, View};

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Colour([u8; 4]);

impl Colour {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const BLACK: Self = Self::hex(0);

    pub const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xff).to_be_bytes())
    }

    /// With `share` of its opacity.
    pub const fn faded(self, share: f32) -> Self {
        let [red, green, blue, opacity] = self.0;
        Self([red, green, blue, (opacity as f32 * share.clamp(0.0, 1.0)) as u8])
    }

    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self([0, 1, 2, 3].map(|at| (f32::from(self.0[at]) * (1.0 - share) + f32::from(other.0[at]) * share) as u8))
    }

    fn shares(self) -> [f32; 4] {
        self.0.map(|part| f32::from(part) / 255.0)
    }
}
