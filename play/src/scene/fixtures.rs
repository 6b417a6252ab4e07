//! The level's movers, ladders and jump pads, and smoke.

use boresight_client::{Ladder, LevelView, Pad, Vec3};

use crate::gfx::{Colour, Lens, Mesh};

const DOOR: Colour = Colour::hex(0x4f8f8b);
const PLATFORM: Colour = Colour::hex(0xd9a441);
const RUNG: Colour = Colour::hex(0x39424c);
const PAD: Colour = Colour::hex(0xb45cf0);
const SMOKE: Colour = Colour::hex(0xc9cdd2);
const RUNG_STEP_M: f32 = 0.3;
const MOST_RUNGS: f32 = 200.0;
/// From within smoke, nothing further off than this is seen.
const SIGHT_IN_SMOKE_M: f32 = 1.5;

pub fn draw_movers(mesh: &mut Mesh, level: LevelView) {
    for shown in level.movers() {
        for triangle in shown.mover.triangles().filter(|triangle| triangle.surface.meets_bullets()) {
            let colour = DOOR.mixed(PLATFORM, triangle.normal().y.abs());
            mesh.triangle(triangle.corners.map(|corner| shown.transform.point(corner)), colour);
        }
    }
}

/// Smoke is drawn opaque, since the server withholds whoever is behind it.
pub fn draw_smoke(mesh: &mut Mesh, level: LevelView, lens: &Lens) {
    for smoke in level.smoke() {
        mesh.capsule([smoke.centre; 2], smoke.radius_m, SMOKE);
        if smoke.centre.distance(lens.eye) < smoke.radius_m {
            mesh.capsule([lens.eye; 2], SIGHT_IN_SMOKE_M, SMOKE);
        }
    }
}

pub fn draw_ladder(mesh: &mut Mesh, ladder: &Ladder) {
    let size = ladder.max - ladder.min;
    let across = ladder.facing.cross(Vec3::UP);
    let half = across * ((across.x * size.x).abs() + (across.z * size.z).abs()) * 0.4;
    let foot = Vec3 { y: ladder.min.y, ..ladder.min.lerp(ladder.max, 0.5) };
    for rail in [foot - half, foot + half] {
        mesh.capsule([rail, rail + Vec3::UP * size.y], 0.03, RUNG);
    }
    for rung in 1..=(size.y / RUNG_STEP_M).min(MOST_RUNGS) as u8 {
        let middle = foot + Vec3::UP * (f32::from(rung) * RUNG_STEP_M);
        mesh.capsule([middle - half, middle + half], 0.02, RUNG);
    }
}

pub fn draw_pad(mesh: &mut Mesh, pad: &Pad) {
    let top = Vec3 { y: pad.max.y.min(pad.min.y + 0.1), ..pad.max };
    mesh.block([pad.min.to_array(), top.to_array()], Vec3::from, PAD);
}
