//! Players are drawn as their hitboxes and nothing else, so all that is seen can be hit.

use boresight_client::{BodyPart, Content, LevelView, ShownPose, Surface, Team, Vec3};

use crate::gfx::{Colour, Mesh};

pub fn colour(team: Option<Team>) -> Colour {
    match team {
        Some(Team::Red) => Colour::hex(0xe5483c),
        Some(Team::Blue) => Colour::hex(0x3f8cf0),
        Some(Team::Green) => Colour::hex(0x3fb85c),
        Some(Team::Yellow) => Colour::hex(0xe8cf2e),
        _ => Colour::hex(0xf2701d),
    }
}

pub fn draw(mesh: &mut Mesh, content: &Content, pose: &ShownPose, colour: Colour) {
    for hitbox in content.skeleton().hitboxes(pose) {
        let colour = match hitbox.part {
            BodyPart::Head => colour.mixed(Colour::hex(0xfff2b0), 0.65),
            BodyPart::Torso => colour,
            _ => colour.mixed(Colour::BLACK, 0.25),
        };
        mesh.capsule(hitbox.ends, hitbox.radius_m, colour);
    }
}

/// A blot on the ground, which shows where a jumping player will land.
pub fn draw_shadow(mesh: &mut Mesh, level: LevelView, pose: &ShownPose) {
    let from = pose.chest();
    if let Some(ground) = level.ray(from, -Vec3::UP, 10.0, Surface::meets_bullets) {
        let centre = from - Vec3::UP * (ground.distance_m - 0.02);
        mesh.disc(centre, ground.normal, 0.55, [Colour::BLACK.faded(0.55), Colour::BLACK.faded(0.0)]);
    }
}
