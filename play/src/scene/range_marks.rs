//! The paint on the practice range.

use boresight_client::{Angles, Vec3};

use crate::gfx::{Colour, Lens, Mesh};
use crate::session::range::{MARKS, WALL_HALF_WIDTH_M, WALL_HEIGHT_M, WALL_M};

/// The height of a standing player's eye.
const EYE_M: f32 = 1.66;
const PAPER: Colour = Colour::hex(0xf1eee6);
const MARK: Colour = Colour::hex(0xf5c431);

pub fn draw(mesh: &mut Mesh, lens: &Lens) {
    for feet in MARKS.iter().map(|mark| mark.feet()).chain([Vec3::ZERO]) {
        mesh.disc(feet + Vec3::UP * 0.01, Vec3::UP, 0.6, [MARK; 2]);
    }
    let left = -WALL_HALF_WIDTH_M;
    let right = WALL_HALF_WIDTH_M;
    let [a, b, c, d] = [[left, 0.0], [right, 0.0], [right, WALL_HEIGHT_M], [left, WALL_HEIGHT_M]]
        .map(|[x, y]| (Vec3::new(x, y, 0.004 - WALL_M), PAPER));
    mesh.glow([a, b, c]);
    mesh.glow([a, c, d]);
    // A line for each degree as seen from the firing mark, so that the wall reads like a plot of the pattern.
    let mut line = |degrees: i8, ends: [Angles; 2]| {
        let strength = if degrees == 0 {
            0.9
        } else if degrees % 5 == 0 {
            0.5
        } else {
            0.18
        };
        mesh.line(lens, ends.map(|end| (on_wall(end), PAPER.mixed(Colour::hex(0x3a86c8), strength))), 0.006);
    };
    for across in -15..=15 {
        line(across, [-8.0, 25.0].map(|pitch| Angles::new(across.into(), pitch)));
    }
    for (up, step) in (-8..=25).flat_map(|up| (-3..3i8).map(move |step| (up, step))) {
        line(up, [step, step + 1].map(|step| Angles::new(f32::from(step) * 5.0, up.into())));
    }
}

fn on_wall(angles: Angles) -> Vec3 {
    let direction = angles.direction();
    Vec3::UP * EYE_M + direction * ((0.008 - WALL_M) / direction.z)
}
