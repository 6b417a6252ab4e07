//! Triangles in the world, and the few shapes that everything is made of.

use std::f32::consts::{FRAC_PI_2, TAU};

use boresight_client::Vec3;

use super::{Colour, Lens};

const SIDES: usize = 14;
const CAP_RINGS: usize = 4;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Vertex {
    position: [f32; 3],
    /// Zero for what shines by itself.
    normal: [f32; 3],
    colour: Colour,
}

/// Three vertices a triangle.
#[derive(Debug, Default)]
pub struct Mesh(pub(super) Vec<Vertex>);

impl Mesh {
    /// A lit triangle.
    pub fn triangle(&mut self, corners: [Vec3; 3], colour: Colour) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
        for corner in corners {
            self.vertex(corner, normal, colour);
        }
    }

    /// An unlit triangle with a colour at each corner.
    pub fn glow(&mut self, corners: [(Vec3, Colour); 3]) {
        for (corner, colour) in corners {
            self.vertex(corner, Vec3::ZERO, colour);
        }
    }

    /// A lit box between two corners, in the frame that `place` maps into the world.
    pub fn block(&mut self, ends: [[f32; 3]; 2], place: impl Fn([f32; 3]) -> Vec3, colour: Colour) {
        for (axis, side) in [0, 1, 2].into_iter().flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[one, other]| {
                place([0, 1, 2].map(|along| ends[[side, one, other][(along + 3 - axis) % 3]][along]))
            });
            self.triangle([a, b, c], colour);
            self.triangle([a, c, d], colour);
        }
    }

    /// All points within a radius of a segment, lit.
    pub fn capsule(&mut self, ends: [Vec3; 2], radius_m: f32, colour: Colour) {
        let axis = if ends[0] == ends[1] { Vec3::UP } else { (ends[1] - ends[0]).normalized() };
        let round = circle(axis);
        let ring = |index: usize| {
            let end = usize::from(index > CAP_RINGS);
            let (sin, cos) = (((index - end) as f32 / CAP_RINGS as f32 - 1.0) * FRAC_PI_2).sin_cos();
            (ends[end], round.map(|outwards| outwards * cos + axis * sin))
        };
        for index in 0..=2 * CAP_RINGS {
            let rings = [ring(index), ring(index + 1)];
            for side in 0..SIDES {
                for (row, step) in [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)] {
                    let normal = rings[row].1[side + step];
                    self.vertex(rings[row].0 + normal * radius_m, normal, colour);
                }
            }
        }
    }

    /// An unlit disc, with one colour in the middle and another at the rim.
    pub fn disc(&mut self, centre: Vec3, normal: Vec3, radius_m: f32, [middle, rim]: [Colour; 2]) {
        for edge in circle(normal).windows(2) {
            self.glow([(centre, middle), (centre + edge[0] * radius_m, rim), (centre + edge[1] * radius_m, rim)]);
        }
    }

    /// An unlit line that is at least a pixel wide.
    pub fn line(&mut self, lens: &Lens, ends: [(Vec3, Colour); 2], width_m: f32) {
        let across = (ends[1].0 - ends[0].0).cross(ends[0].0 - lens.eye).normalized();
        let [[a, b], [c, d]] = ends.map(|(end, colour)| {
            [-0.5, 0.5].map(|side| (end + across * (side * width_m.max(1.2 * lens.pixel_m(end))), colour))
        });
        self.glow([a, b, d]);
        self.glow([a, d, c]);
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, colour: Colour) {
        self.0.push(Vertex { position: position.to_array(), normal: normal.to_array(), colour });
    }
}

/// Unit vectors around a unit axis. The last repeats the first.
fn circle(axis: Vec3) -> [Vec3; SIDES + 1] {
    let one = axis.cross(if axis.y.abs() < 0.9 { Vec3::UP } else { Vec3::new(1.0, 0.0, 0.0) }).normalized();
    std::array::from_fn(|side| {
        let (sin, cos) = (side as f32 / SIDES as f32 * TAU).sin_cos();
        one * cos + axis.cross(one) * sin
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capsule_is_drawn_on_the_surface_that_shots_meet() {
        let mut mesh = Mesh::default();
        mesh.capsule([Vec3::ZERO, Vec3::new(2.0, 0.0, 0.0)], 0.5, Colour::WHITE);
        for Vertex { position, .. } in &mesh.0 {
            let on_axis = Vec3::new(position[0].clamp(0.0, 2.0), 0.0, 0.0);
            assert!((on_axis.distance((*position).into()) - 0.5).abs() < 1e-5, "{position:?}");
        }
        assert!([-0.5, 2.5].iter().all(|tip| mesh.0.iter().any(|vertex| (vertex.position[0] - tip).abs() < 1e-5)));
    }
}
