//! Another player, as Godot draws it.

use std::sync::Arc;

use boresight_client::{Angles, Content, PlayerId, ShownPose, WeaponId};
use godot::prelude::*;

use crate::convert::{basis, dictionary, part_name, slot, team_name, vector, yaw_and_pitch};

/// Another player in one frame, as it is to be drawn and as shots meet it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct BoresightPose {
    /// Its slot in the match.
    #[var(no_set)]
    player: i32,
    /// `"red"`, `"blue"`, `"green"` or `"yellow"`, or empty in a match without teams.
    #[var(no_set)]
    team: GString,
    /// Changes at each spawn.
    #[var(no_set)]
    life: i32,
    /// At its feet, and turned by its yaw.
    #[var(no_set)]
    transform: Transform3D,
    /// Where it looks and shoots from.
    #[var(no_set)]
    eye: Vector3,
    /// The middle of its chest.
    #[var(no_set)]
    chest: Vector3,
    /// Its yaw and pitch, in degrees.
    #[var(no_set)]
    look: Vector2,
    /// In metres a second. On a mover, it is relative to that.
    #[var(no_set)]
    velocity: Vector3,
    /// From 0, standing, to 1, crouched.
    #[var(no_set)]
    crouch: f32,
    /// How far its lean tilts it to the right.
    #[var(no_set)]
    lean_degrees: f32,
    /// Roughly the share of its health that is left.
    #[var(no_set)]
    health: f32,
    /// The name of the weapon in hand.
    #[var(no_set)]
    weapon: GString,
    /// What it plays, such as `"run"`, or empty in a match without a character.
    #[var(no_set)]
    clip: GString,
    /// How far that has come, from 0 to 1.
    #[var(no_set)]
    phase: f32,
    /// How far that has taken over from the clip before it, from 0 to 1.
    #[var(no_set)]
    blend: f32,
    /// Whether its sights are at least half way up.
    #[var(no_set)]
    is_aiming: bool,
    /// Whether it reloads.
    #[var(no_set)]
    is_reloading: bool,
    /// Whether it neither stands on something nor climbs.
    #[var(no_set)]
    is_airborne: bool,
    /// Whether it sprints.
    #[var(no_set)]
    is_sprinting: bool,
    /// Whether it is on a ladder.
    #[var(no_set)]
    is_climbing: bool,
    pub shown: ShownPose,
    pub content: Arc<Content>,
}

pub fn weapon_name(content: &Content, weapon: WeaponId) -> GString {
    content.weapon(weapon).map_or("", |weapon| weapon.name()).into()
}

impl BoresightPose {
    pub fn new(player: PlayerId, shown: ShownPose, content: &Arc<Content>) -> Gd<Self> {
        Gd::from_object(Self {
            player: slot(Some(player)),
            team: team_name(shown.team),
            life: shown.life.into(),
            transform: Transform3D::new(basis(Angles::new(shown.look.yaw, 0.0), 0.0), vector(shown.feet)),
            eye: vector(shown.eye()),
            chest: vector(shown.chest()),
            look: yaw_and_pitch(shown.look),
            velocity: vector(shown.velocity),
            crouch: shown.crouch,
            lean_degrees: shown.lean_deg(),
            health: shown.health,
            weapon: weapon_name(content, shown.weapon),
            clip: shown.animation.map_or("", |animation| animation.clip.name()).into(),
            phase: shown.animation.map_or(0.0, |animation| animation.phase),
            blend: shown.animation.map_or(1.0, |animation| animation.blend),
            is_aiming: shown.is_aiming,
            is_reloading: shown.is_reloading,
            is_airborne: shown.is_airborne,
            is_sprinting: shown.is_sprinting,
            is_climbing: shown.is_climbing,
            shown,
            content: content.clone(),
        })
    }
}

#[godot_api]
impl BoresightPose {
    /// Its capsules in global space. Each has `part`, `start`, `end` and `radius`.
    #[func]
    fn get_hitboxes(&self) -> Array<VarDictionary> {
        let hitboxes = self.content.skeleton().hitboxes(&self.shown).map(|hitbox| {
            dictionary! {
                "part" => part_name(Some(hitbox.part)),
                "start" => vector(hitbox.ends[0]),
                "end" => vector(hitbox.ends[1]),
                "radius" => hitbox.radius_m,
            }
        });
        hitboxes.collect()
    }
}
