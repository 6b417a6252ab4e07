//! A game mode's entities. A few kinds have a shape of their own, and any other is drawn as its sphere.

use boresight_client::{Entity, Vec3};

use super::players;
use crate::frame::Frame;
use crate::gfx::{Colour, Mesh};

const NEUTRAL: Colour = Colour::hex(0xe9edf2);
const METAL: Colour = Colour::hex(0x2c3138);
const HEALTH: Colour = Colour::hex(0x3fd06b);
const ALARM: Colour = Colour::hex(0xff3b2f);
/// A carried entity is drawn this far above its carrier's feet, clear of its hitboxes.
const CARRIED_HEIGHT_M: f32 = 1.9;

pub fn draw(mesh: &mut Mesh, frame: &Frame) {
    for (_, entity, position) in &frame.entities {
        match entity.carrier() {
            Some(carrier) if carrier == frame.player => {}
            Some(_) => draw_one(mesh, entity, *position + Vec3::UP * CARRIED_HEIGHT_M),
            None => draw_one(mesh, entity, *position),
        }
    }
}

fn draw_one(mesh: &mut Mesh, entity: &Entity, base: Vec3) {
    let colour = entity.team.map_or(NEUTRAL, |team| players::colour(Some(team)));
    let mut block = |ends, colour| mesh.block(ends, |offset| base + Vec3::from(offset), colour);
    // What can be shot is drawn as exactly what is hit.
    match if entity.is_shootable { "" } else { entity.kind.as_str() } {
        "flag" | "banner" => {
            block([[-0.03, 0.0, -0.03], [0.03, 2.2, 0.03]], METAL);
            block([[0.0, 1.5, -0.02], [0.9, 2.15, 0.02]], colour);
            block([[-0.02, 1.5, 0.0], [0.02, 2.15, 0.9]], colour);
        }
        "health" => {
            block([[-0.3, 0.3, -0.1], [0.3, 0.5, 0.1]], HEALTH);
            block([[-0.1, 0.3, -0.3], [0.1, 0.5, 0.3]], HEALTH);
            block([[-0.1, 0.1, -0.1], [0.1, 0.7, 0.1]], HEALTH);
        }
        "bomb" => {
            block([[-0.25, 0.0, -0.17], [0.25, 0.18, 0.17]], METAL);
            block([[-0.1, 0.18, -0.07], [0.1, 0.24, 0.07]], ALARM);
        }
        "weapon" => {
            block([[-0.4, 0.02, -0.04], [0.4, 0.1, 0.04]], METAL);
            block([[-0.25, 0.02, 0.0], [-0.15, 0.1, 0.22]], METAL);
        }
        _ => mesh.capsule([base + Vec3::UP * entity.radius_m; 2], entity.radius_m, colour),
    }
}
