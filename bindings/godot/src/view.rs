//! The player's own view, as Godot draws it.

use boresight_bindings::Frame;
use godot::prelude::*;

use crate::convert::{basis, vector, yaw_and_pitch};
use crate::pose::weapon_name;

/// The living player in one frame.
#[derive(GodotClass)]
#[class(no_init)]
pub struct BoresightView {
    /// For the camera, with recoil and aim assist. A shot leaves from its origin.
    #[var(no_set)]
    transform: Transform3D,
    /// The yaw and pitch of that, in degrees.
    #[var(no_set)]
    angles: Vector2,
    /// The gun's turn within the camera.
    #[var(no_set)]
    gun_basis: Basis,
    /// A signal to animate the gun with: it jumps at each shot, and falls to 0.
    #[var(no_set)]
    visual_recoil: f32,
    /// The angle from the middle of the spread to its edge.
    #[var(no_set)]
    cone_degrees: f32,
    /// From 0, at the hip, to 1, down the sights.
    #[var(no_set)]
    ads_share: f32,
    /// The point between the feet.
    #[var(no_set)]
    feet: Vector3,
    /// In metres a second.
    #[var(no_set)]
    velocity: Vector3,
    /// From 0, standing, to 1, crouched.
    #[var(no_set)]
    crouch: f32,
    /// Whether the player stands on something.
    #[var(no_set)]
    is_on_floor: bool,
    /// The health.
    #[var(no_set)]
    health: i32,
    /// The name of the weapon in hand.
    #[var(no_set)]
    weapon: GString,
    /// The rounds in its magazine.
    #[var(no_set)]
    rounds: i32,
    /// Its rounds in reserve, or -1 if they are not limited.
    #[var(no_set)]
    reserve: i64,
    /// How far a reload has come, from 0 to 1, or -1 without one.
    #[var(no_set)]
    reload_progress: f32,
    /// How much of the fuse of a cooked grenade has burnt, or -1.
    #[var(no_set)]
    fuse_progress: f32,
    /// How much of the picture a flash has taken, from 0 to 1.
    #[var(no_set)]
    blindness: f32,
    /// The entity that the use action would act on, or -1.
    #[var(no_set)]
    use_entity: i64,
    /// The name of the mover that it would act on, or empty.
    #[var(no_set)]
    use_mover: GString,
    /// How far a hold of it has come, or -1.
    #[var(no_set)]
    use_progress: f32,
    /// Whether the game mode keeps the player from moving.
    #[var(no_set)]
    is_frozen: bool,
    /// Whether it keeps the player from firing.
    #[var(no_set)]
    is_disarmed: bool,
}

impl BoresightView {
    pub fn of(frame: &Frame) -> Option<Gd<Self>> {
        let camera = frame.camera.as_ref()?;
        let content = frame.content.as_ref()?;
        let use_mover = frame.use_mover.and_then(|id| content.level().movers().get(usize::from(id.0)));
        Some(Gd::from_object(Self {
            transform: Transform3D::new(basis(camera.angles, camera.sights.roll_deg), vector(camera.eye)),
            angles: yaw_and_pitch(camera.angles),
            gun_basis: basis(camera.sights.gun, 0.0),
            visual_recoil: camera.sights.visual_recoil,
            cone_degrees: camera.sights.cone_deg,
            ads_share: camera.ads_share,
            feet: vector(camera.body.feet),
            velocity: vector(camera.body.velocity),
            crouch: camera.body.crouch,
            is_on_floor: camera.body.grounded,
            health: camera.health.into(),
            weapon: weapon_name(content, camera.weapon),
            rounds: camera.rounds.into(),
            reserve: camera.reserve.map_or(-1, i64::from),
            reload_progress: camera.reload_progress.unwrap_or(-1.0),
            fuse_progress: camera.fuse_progress.unwrap_or(-1.0),
            blindness: camera.blindness,
            use_entity: frame.use_entity.map_or(-1, |entity| entity.0.into()),
            use_mover: use_mover.map_or("", |mover| mover.name()).into(),
            use_progress: frame.use_progress.unwrap_or(-1.0),
            is_frozen: camera.restraints.is_frozen,
            is_disarmed: camera.restraints.is_disarmed,
        }))
    }
}

// Without this block, the editor would show no comments on the properties.
#[godot_api]
impl BoresightView {}
