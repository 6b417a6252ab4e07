//! The player's own camera, and the other players with their hitboxes and animation.

use boresight_bindings::Frame;
use boresight_client::{Clip, Hitbox, PlayerId, ShownPose, Skeleton};

use crate::client::{BoresightClient, on_client};
use crate::convert::{BORESIGHT_NONE, choice, mover_number, player_id, player_number, weapon_number};
use crate::enums::{BoresightBodyPart, BoresightClip, BoresightResult, BoresightTeam};
use crate::math::{BoresightAngles, BoresightVec3};
use crate::memory::{self, Growable};
use crate::result::Failure;
use crate::text::{BoresightText, c_text};

/// The living player.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightCamera {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Where to draw from. A shot leaves from here.
    pub eye: BoresightVec3,
    /// Where the camera points: the look with recoil and aim assist.
    pub angles: BoresightAngles,
    /// The camera's roll. Positive is anticlockwise.
    pub roll_deg: f32,
    /// The look without them.
    pub look: BoresightAngles,
    /// The gun's offset from the camera.
    pub gun: BoresightAngles,
    /// A signal to animate the gun with: it jumps at each shot, and falls to 0.
    pub visual_recoil: f32,
    /// The angle from the middle of the spread to its edge.
    pub cone_deg: f32,
    /// From 0, at the hip, to 1, down the sights.
    pub ads_share: f32,
    /// The point between the feet.
    pub feet: BoresightVec3,
    /// In metres a second.
    pub velocity: BoresightVec3,
    /// From 0, standing, to 1, crouched.
    pub crouch: f32,
    /// The health.
    pub health: u32,
    /// The weapon in hand.
    pub weapon: i32,
    /// The rounds in its magazine.
    pub rounds: u32,
    /// Its rounds in reserve, or -1 if they are not limited.
    pub reserve: i32,
    /// How far a reload has come, from 0 to 1, or -1 without one.
    pub reload_progress: f32,
    /// How much of the fuse of a cooked grenade has burnt, or -1.
    pub fuse_progress: f32,
    /// How much of the picture a flash has taken, from 0 to 1.
    pub blindness: f32,
    /// How far a hold of USE has come, or -1.
    pub use_progress: f32,
    /// The mover that USE would act on, or `BORESIGHT_NONE`.
    pub use_mover: i32,
    /// The entity that USE would act on, or `BORESIGHT_NONE`.
    pub use_entity: i64,
    /// The share of the usual speed that the game mode allows.
    pub speed_percent: u32,
    /// Whether the game mode keeps the player from moving.
    pub is_frozen: bool,
    /// Whether it keeps the player from firing.
    pub is_disarmed: bool,
    /// Whether the player stands on something.
    pub is_grounded: bool,
    /// Whether it sprints.
    pub is_sprinting: bool,
}

/// Another player, as it is to be drawn and as shots meet it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightPose {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Its slot.
    pub player: i32,
    /// Its team.
    pub team: BoresightTeam,
    /// Changes at each spawn.
    pub life: u32,
    /// The point between its feet.
    pub feet: BoresightVec3,
    /// Where it looks and shoots from.
    pub eye: BoresightVec3,
    /// The middle of its chest.
    pub chest: BoresightVec3,
    /// In metres a second. On a mover, it is relative to that.
    pub velocity: BoresightVec3,
    /// Where it faces.
    pub look: BoresightAngles,
    /// From 0, standing, to 1, crouched.
    pub crouch: f32,
    /// Roughly the share of its health that is left.
    pub health: f32,
    /// The weapon in hand.
    pub weapon: i32,
    /// The clip that it plays.
    pub clip: BoresightClip,
    /// How far that has come, from 0 to 1.
    pub phase: f32,
    /// The clip that it takes over from.
    pub previous_clip: BoresightClip,
    /// Where that one stands.
    pub previous_phase: f32,
    /// The weight of `clip`. The rest is that of `previous_clip`.
    pub blend: f32,
    /// How far its aim tilts its spine back.
    pub spine_pitch_deg: f32,
    /// How far its lean then tilts its spine to the right.
    pub lean_deg: f32,
    /// Whether its sights are at least half way up.
    pub is_aiming: bool,
    /// Whether it reloads.
    pub is_reloading: bool,
    /// Whether it neither stands on something nor climbs.
    pub is_airborne: bool,
    /// Whether it sprints.
    pub is_sprinting: bool,
    /// Whether it is on a ladder.
    pub is_climbing: bool,
}

/// A capsule that shots meet: all points within a radius of a line segment.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightHitbox {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The part of the body.
    pub part: BoresightBodyPart,
    /// One end of the segment.
    pub start: BoresightVec3,
    /// The other.
    pub end: BoresightVec3,
    /// The radius.
    pub radius_m: f32,
}

/// The stretch of a model's animation that a clip plays.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightClipSource {
    /// The `sizeof` this struct.
    pub size: u32,
    /// Its time at phase 0.
    pub from_s: f32,
    /// Its time at phase 1.
    pub to_s: f32,
    /// Whether the animation is an upright one, from which a crouch was derived.
    pub is_derived_crouch: bool,
    /// The animation's name in the model.
    pub animation: BoresightText,
}

unsafe impl Growable for BoresightCamera {}
unsafe impl Growable for BoresightPose {}
unsafe impl Growable for BoresightHitbox {}
unsafe impl Growable for BoresightClipSource {}

fn camera_of(frame: &Frame) -> Result<BoresightCamera, Failure> {
    let camera = frame.camera.as_ref().ok_or(Failure::EMPTY)?;
    Ok(BoresightCamera {
        size: 0,
        eye: camera.eye.into(),
        angles: camera.angles.into(),
        roll_deg: camera.sights.roll_deg,
        look: frame.look.into(),
        gun: camera.sights.gun.into(),
        visual_recoil: camera.sights.visual_recoil,
        cone_deg: camera.sights.cone_deg,
        ads_share: camera.ads_share,
        feet: camera.body.feet.into(),
        velocity: camera.body.velocity.into(),
        crouch: camera.body.crouch,
        health: camera.health.into(),
        weapon: weapon_number(Some(camera.weapon)),
        rounds: camera.rounds.into(),
        reserve: camera.reserve.map_or(-1, |rounds| rounds.try_into().unwrap_or(i32::MAX)),
        reload_progress: camera.reload_progress.unwrap_or(-1.0),
        fuse_progress: camera.fuse_progress.unwrap_or(-1.0),
        blindness: camera.blindness,
        use_progress: frame.use_progress.unwrap_or(-1.0),
        use_mover: mover_number(frame.use_mover),
        use_entity: frame.use_entity.map_or(BORESIGHT_NONE.into(), |entity| entity.0.into()),
        speed_percent: camera.restraints.speed_percent.into(),
        is_frozen: camera.restraints.is_frozen,
        is_disarmed: camera.restraints.is_disarmed,
        is_grounded: camera.body.grounded,
        is_sprinting: camera.body.is_sprinting,
    })
}

fn pose_of(player: PlayerId, pose: &ShownPose, skeleton: &Skeleton) -> BoresightPose {
    let animation = pose.animation;
    BoresightPose {
        size: 0,
        player: player_number(Some(player)),
        team: pose.team.into(),
        life: pose.life.into(),
        feet: pose.feet.into(),
        eye: pose.eye().into(),
        chest: pose.chest().into(),
        velocity: pose.velocity.into(),
        look: pose.look.into(),
        crouch: pose.crouch,
        health: pose.health,
        weapon: weapon_number(Some(pose.weapon)),
        clip: animation.map(|animation| animation.clip).into(),
        phase: animation.map_or(0.0, |animation| animation.phase),
        previous_clip: animation.map(|animation| animation.previous).into(),
        previous_phase: animation.map_or(0.0, |animation| animation.previous_phase),
        blend: animation.map_or(1.0, |animation| animation.blend),
        spine_pitch_deg: skeleton.spine_pitch_deg(pose),
        lean_deg: pose.lean_deg(),
        is_aiming: pose.is_aiming,
        is_reloading: pose.is_reloading,
        is_airborne: pose.is_airborne,
        is_sprinting: pose.is_sprinting,
        is_climbing: pose.is_climbing,
    }
}

/// The camera of the last update. It is empty while the player is dead, or watches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_camera(
    client: *mut BoresightClient,
    camera: *mut BoresightCamera,
) -> BoresightResult {
    unsafe { on_client(client, |client| memory::write("camera", camera, || camera_of(&client.frame))) }
}

/// Lists the other players of the last update, up to 128. Enemies out of sight are not there.
///
/// Draw them as they are, without smoothing of your own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_players(
    client: *mut BoresightClient,
    items: *mut BoresightPose,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    unsafe {
        on_client(client, |client| {
            let frame = &client.frame;
            let poses = frame.content.iter().flat_map(|content| {
                frame.players.iter().map(|(player, pose)| pose_of(*player, pose, content.skeleton()))
            });
            memory::write_list(items, capacity, count, poses)
        })
    }
}

/// Lists the hitboxes of a player in the last update, up to 32. One who is not shown has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_hitboxes(
    client: *mut BoresightClient,
    player: i32,
    items: *mut BoresightHitbox,
    capacity: u32,
    count: *mut u32,
) -> BoresightResult {
    let item = |Hitbox { part, ends: [start, end], radius_m }| BoresightHitbox {
        size: 0,
        part: Some(part).into(),
        start: start.into(),
        end: end.into(),
        radius_m,
    };
    unsafe {
        on_client(client, |client| {
            memory::write_list(items, capacity, count, client.frame.hitboxes(player_id(player.into())?).map(item))
        })
    }
}

/// Which animation a `BoresightClip` plays, upright or crouched. It is empty if the match has no character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn boresight_client_clip_source(
    client: *mut BoresightClient,
    clip: u32,
    is_crouched: bool,
    source: *mut BoresightClipSource,
) -> BoresightResult {
    let read = |client: &BoresightClient| {
        let clip = choice("clip", clip, BoresightClip::Idle as u32, Clip::ALL)?;
        let source = client.content()?.skeleton().clip_source(clip, is_crouched).ok_or(Failure::EMPTY)?;
        Ok(BoresightClipSource {
            size: 0,
            from_s: source.from_s,
            to_s: source.to_s,
            is_derived_crouch: source.is_derived_crouch,
            animation: c_text(&source.animation),
        })
    };
    unsafe { on_client(client, |client| memory::write("source", source, || read(client))) }
}
