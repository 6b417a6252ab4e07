//! A model with its character file: it strikes any pose of any clip, and is baked to a rig.

use boresight_shared::animation::Clip;
use boresight_shared::math::Limit;
use boresight_shared::rig::{
    ClipSource, MAX_CAPSULES, MAX_FRAMES, MAX_RIG_REACH_M, Rig, RigCapsule, Track, to_millimetres,
};
use boresight_shared::stature::Stature;
use glam::{Affine3A, Quat, Vec3};

use super::crouch::{Crouch, Limbs};
use super::model::{JointPoses, Model, origin, turn_about};
use super::settings::{CLIP_KEYS, CapsuleSetting, CharacterSettings};
use super::silhouette::Capsule;
use crate::level_files::NameList;

/// A clip is baked at this rate, as far as a track's frames allow.
const FRAMES_PER_S: f32 = 60.0;
/// A standing character moves so little that fewer frames will do.
const MAX_IDLE_FRAMES: usize = 17;

/// What is wrong with a character file: the path of the key, and the cause.
#[derive(Debug)]
pub struct KeyFault(pub Vec<String>, pub String);

fn fault(path: &[&str], cause: String) -> KeyFault {
    KeyFault(path.iter().map(|&key| key.to_owned()).collect(), cause)
}

/// Takes a model to the game's space, in which it stands at the origin and faces −Z.
pub fn root_of(scale: f32, turn_deg: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(scale),
        Quat::from_rotation_y(turn_deg.to_radians()),
        Vec3::ZERO,
    )
}

#[derive(Debug)]
pub struct Puppet {
    pub model: Model,
    root: Affine3A,
    limbs: Limbs,
    crouch: Crouch,
    pitch_share: f32,
    /// Each with its joint, and its ends in that joint's space.
    capsules: Vec<(RigCapsule, usize, [Vec3; 2])>,
    /// For each of [`CLIP_KEYS`], the place of its animation in the model.
    animations: [Option<usize>; CLIP_KEYS.len()],
}

impl Puppet {
    pub fn new(model: Model, settings: &CharacterSettings, stature: Stature) -> Result<Self, KeyFault> {
        check_range(&["scale"], settings.scale, 1e-6, 1e6)?;
        check_range(&["turn_deg"], settings.turn_deg, -360.0, 360.0)?;
        check_range(&["pitch_share"], settings.pitch_share, 0.0, 1.0)?;
        if !(1..=MAX_CAPSULES).contains(&settings.capsules.len()) {
            let cause = format!("a character has 1 to {MAX_CAPSULES} capsules, not {}", settings.capsules.len());
            return Err(fault(&["capsule", &MAX_CAPSULES.to_string()], cause));
        }
        let root = root_of(settings.scale, settings.turn_deg);
        let limbs = find_limbs(&model, settings)?;
        let rest = model.pose(root, None);
        let capsules = settings.capsules.iter().enumerate().map(|(at, it)| bind(&model, &rest, limbs.spine, at, it));
        let mut puppet = Self {
            capsules: capsules.collect::<Result<_, _>>()?,
            animations: find_animations(&model, settings)?,
            pitch_share: settings.pitch_share,
            crouch: Crouch::default(),
            model,
            root,
            limbs,
        };
        let idle = puppet.pose(&puppet.source(Clip::Idle, false), 0.0);
        puppet.crouch =
            Crouch::down_to(stature.height_m(1.0), &puppet.model, &puppet.limbs, &idle, |it| puppet.top_m(it));
        Ok(puppet)
    }

    /// The stretch of an animation that stands for a clip. One that has none borrows from the most alike.
    pub fn source(&self, clip: Clip, is_crouched: bool) -> ClipSource {
        let own = |key: &str| {
            let animation = &self.model.animations[self.animations[CLIP_KEYS.iter().position(|&it| it == key)?]?];
            let [from_s, to_s] = animation.span_s();
            Some(ClipSource::new(animation.name.clone(), from_s, to_s, false))
        };
        let held = |source: ClipSource, time_s: f32| ClipSource::new(source.animation, time_s, time_s, false);
        let first_frame = |key| own(key).map(|source| held(source.clone(), source.from_s));
        let last_frame = |key| own(key).map(|source| held(source.clone(), source.to_s));
        let first_of = |keys: &[&str]| keys.iter().find_map(|key| own(key));
        let is_gait = matches!(clip, Clip::Walk | Clip::Run | Clip::Sprint);
        if is_crouched {
            let crouched = if is_gait { own("crouch_walk") } else { own("crouch").filter(|_| clip == Clip::Idle) };
            let ClipSource { animation, from_s, to_s, .. } =
                self.source(if is_gait { Clip::Walk } else { clip }, false);
            return crouched.unwrap_or(ClipSource::new(animation, from_s, to_s, true));
        }
        let borrowed = match clip {
            Clip::Walk | Clip::Run | Clip::Sprint => first_of(&["run", "walk", "sprint"]),
            Clip::Jump | Clip::Fall | Clip::Climb => first_frame("fall").or_else(|| last_frame("jump")),
            _ => None,
        };
        let at_rest = || ClipSource::new(String::new(), 0.0, 0.0, false);
        own(clip.name()).or(borrowed).or_else(|| own("idle")).unwrap_or_else(at_rest)
    }

    /// The joints at a phase of a clip. The match moves the body, so a clip's own way over the ground is taken out.
    pub fn pose(&self, source: &ClipSource, phase: f32) -> JointPoses {
        let animation = self.model.animations.iter().find(|animation| animation.name == source.animation);
        let pose_at = |root, phase: f32| {
            self.model.pose(root, animation.map(|it| (it, source.from_s + (source.to_s - source.from_s) * phase)))
        };
        let [start, end] = [0.0, 1.0].map(|phase| origin(&pose_at(self.root, phase), self.limbs.hips));
        let poses = pose_at(Affine3A::from_translation((start - end).with_y(0.0) * phase) * self.root, phase);
        if source.is_derived_crouch { self.crouch.apply(&self.model, &self.limbs, poses) } else { poses }
    }

    /// Turns the spine about its base, with all that hangs from it.
    pub fn bend_spine(&self, poses: &mut JointPoses, turn: Quat) {
        let bend = turn_about(origin(poses, self.limbs.spine), turn);
        self.model.move_limb(poses, self.limbs.spine, bend);
    }

    /// How high its capsules reach.
    pub fn top_m(&self, poses: &JointPoses) -> f32 {
        let tops = self.capsules_in(poses).flat_map(|capsule| capsule.ends.map(|end| end.y + capsule.radius_m));
        tops.fold(0.0, f32::at_least)
    }

    pub fn bake(&self, name: String) -> Rig {
        let mut tracks = Vec::<Track>::new();
        let mut track_of = |clip: Clip, is_crouched: bool| {
            let source = self.source(clip, is_crouched);
            let known = tracks.iter().position(|track| track.source == source);
            known.unwrap_or_else(|| {
                tracks.push(self.bake_track(source, if clip == Clip::Idle { MAX_IDLE_FRAMES } else { MAX_FRAMES }));
                tracks.len() - 1
            }) as u8
        };
        let clips =
            Clip::ALL.iter().map(|&clip| [false, true].map(|is_crouched| track_of(clip, is_crouched))).collect();
        let capsules = self.capsules.iter().map(|&(capsule, ..)| capsule).collect();
        Rig { name, pitch_share: self.pitch_share, capsules, tracks, clips }
    }

    fn bake_track(&self, source: ClipSource, most_frames: usize) -> Track {
        let steps = (((source.to_s - source.from_s) * FRAMES_PER_S) as usize).clamp(1, most_frames - 1);
        let frame = |step: usize| {
            let poses = self.pose(&source, step as f32 / steps as f32);
            let ends = self.capsules_in(&poses).flat_map(|capsule| capsule.ends);
            let points = [origin(&poses, self.limbs.spine)].into_iter().chain(ends);
            points.map(|point| to_millimetres(point.to_array().into())).collect()
        };
        Track { frames: (0..=steps).map(frame).collect(), source }
    }

    fn capsules_in<'a>(&'a self, poses: &'a JointPoses) -> impl Iterator<Item = Capsule> + 'a {
        self.capsules.iter().map(|&(RigCapsule { radius_m, .. }, joint, ends)| Capsule {
            ends: ends.map(|end| poses[joint].transform_point3(end)),
            radius_m,
        })
    }
}

fn check_range(path: &[&str], value: f32, least: f32, most: f32) -> Result<(), KeyFault> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(fault(path, format!("`{}` is {least} to {most}, not {value}", path.last().unwrap_or(&""))))
}

/// The place of a name among others, exactly or else in any letter case.
fn find<'a>(
    what: &str,
    path: &[&str],
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, KeyFault> {
    let exact = names.clone().position(|known| known == name);
    exact.or_else(|| names.clone().position(|known| known.eq_ignore_ascii_case(name.trim()))).ok_or_else(|| {
        let known: NameList = names.collect();
        let known = if known.is_empty() { "It has none".to_owned() } else { format!("It has: {known}") };
        fault(path, format!("the model has no {what} {name:?}. {known}"))
    })
}

fn find_joint(model: &Model, path: &[&str], name: &str) -> Result<usize, KeyFault> {
    find("joint", path, name, model.joints.iter().map(|joint| joint.name.as_str()))
}

fn find_limbs(model: &Model, settings: &CharacterSettings) -> Result<Limbs, KeyFault> {
    let leg_of = |names: &Vec<String>| {
        let joints = names.iter().map(|name| find_joint(model, &["legs"], name)).collect::<Result<Vec<_>, _>>()?;
        match joints[..] {
            [thigh, calf, foot] if model.is_within(calf, thigh) && model.is_within(foot, calf) => {
                Ok([thigh, calf, foot])
            }
            _ => Err(fault(&["legs"], "a leg is three joints that hang from each other: thigh, calf and foot".into())),
        }
    };
    if settings.legs.len() > 8 {
        return Err(fault(&["legs"], "a character has at most 8 legs".into()));
    }
    Ok(Limbs {
        hips: find_joint(model, &["hips"], &settings.hips)?,
        spine: find_joint(model, &["spine"], &settings.spine)?,
        legs: settings.legs.iter().map(leg_of).collect::<Result<_, _>>()?,
    })
}

fn find_animations(model: &Model, settings: &CharacterSettings) -> Result<[Option<usize>; CLIP_KEYS.len()], KeyFault> {
    let mut animations = [None; _];
    for (key, name) in settings.clips.iter().filter(|(_, name)| !name.is_empty()) {
        let path = ["clips", key];
        let unknown = || fault(&path, format!("there is no clip {key:?}; the clips are {}", CLIP_KEYS.join(", ")));
        let place = CLIP_KEYS.iter().position(|known| known == key).ok_or_else(unknown)?;
        animations[place] = Some(find("animation", &path, name, model.animations.iter().map(|it| it.name.as_str()))?);
    }
    Ok(animations)
}

/// The capsule with this place in the file, in the space of its joint.
fn bind(
    model: &Model,
    rest: &JointPoses,
    spine: usize,
    index: usize,
    setting: &CapsuleSetting,
) -> Result<(RigCapsule, usize, [Vec3; 2]), KeyFault> {
    let index = index.to_string();
    let joint = find_joint(model, &["capsule", &index, "joint"], &setting.joint)?;
    check_range(&["capsule", &index, "radius_m"], setting.radius_m, 0.001, 1.0)?;
    for (key, end) in [("from", setting.from), ("to", setting.to)] {
        check_range(&["capsule", &index, key], end.0.length(), 0.0, MAX_RIG_REACH_M)?;
    }
    let ends = [setting.from, setting.to].map(|end| rest[joint].inverse().transform_point3(end.0.to_array().into()));
    let capsule = RigCapsule { part: setting.part, radius_m: setting.radius_m, bends: model.is_within(joint, spine) };
    Ok((capsule, joint, ends))
}
