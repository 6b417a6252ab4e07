//! From the client's types to Godot's, and back.

use boresight_client::{Angles, BodyPart, PlayerId, Team, Vec3};
use godot::prelude::*;

/// A dictionary from keys and anything that Godot can hold.
macro_rules! dictionary {
    ($($key:literal => $value:expr),* $(,)?) => {{
        let mut dictionary = VarDictionary::new();
        $(dictionary.set($key, &$value.to_variant());)*
        dictionary
    }};
}

pub(crate) use dictionary;

pub fn vector(Vec3 { x, y, z }: Vec3) -> Vector3 {
    Vector3::new(x, y, z)
}

pub fn point(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

/// Yaw and pitch, in degrees.
pub fn yaw_and_pitch(angles: Angles) -> Vector2 {
    Vector2::new(angles.yaw, angles.pitch)
}

pub fn angles(yaw_and_pitch: Vector2) -> Angles {
    Angles::new(yaw_and_pitch.x, yaw_and_pitch.y)
}

/// The basis of a node that looks along `angles`.
pub fn basis(angles: Angles, roll_deg: f32) -> Basis {
    let radians = Vector3::new(angles.pitch.to_radians(), angles.yaw.to_radians(), roll_deg.to_radians());
    Basis::from_euler(EulerOrder::YXZ, radians)
}

pub fn team_name(team: Option<Team>) -> GString {
    team.map_or("", Team::name).into()
}

pub fn part_name(part: Option<BodyPart>) -> GString {
    part.map_or("", BodyPart::name).into()
}

/// A player's slot, or -1.
pub fn slot(player: Option<PlayerId>) -> i32 {
    player.map_or(-1, |player| player.0.into())
}
