//! Guesses a character file from a rigged humanoid, by the names and the shape of its joints and clips.

use std::collections::BTreeMap;

use boresight_shared::ids::BodyPart;
use boresight_shared::stature::STANDING_HEIGHT_M;
use glam::{Affine3A, Vec3};

use super::fit;
use super::model::{Model, origin};
use super::puppet::root_of;
use super::settings::{CLIP_KEYS, CapsuleSetting, CharacterSettings, USUAL_PITCH_SHARE};
use crate::level_files::{Coordinates, NameList};

/// A model whose height is within this share of a body's keeps its scale.
const HEIGHT_TOLERANCE: f32 = 0.05;
const PART_WORDS: [(BodyPart, &[&str]); 3] = [
    (BodyPart::Head, &["head", "skull"]),
    (BodyPart::Arm, &["arm", "upperarm", "uparm", "forearm", "lowerarm", "elbow", "hand", "wrist"]),
    (BodyPart::Leg, &["leg", "upleg", "upperleg", "lowerleg", "thigh", "calf", "shin", "knee", "foot", "ankle"]),
];
/// For each of [`CLIP_KEYS`], how a word of its animation's name begins, the likeliest first.
const CLIP_WORDS: [&[&str]; 9] = [
    &["idle", "stand"],
    &["walk"],
    &["run", "jog"],
    &["sprint"],
    &["jump"],
    &["fall"],
    &["ladder", "climb"],
    &["idle", "crouch", "duck"],
    &["walk", "fwd", "forward", "move", "run", "sneak"],
];
const CROUCH_WORDS: [&str; 3] = ["crouch", "duck", "sneak"];

#[derive(Debug, thiserror::Error)]
pub enum GuessError {
    #[error("has no joint that moves the mesh and is named like a {0}. Its joints are: {1}")]
    NoJoint(&'static str, NameList),
    #[error("has no height")]
    Flat,
}

/// The settings for a model, and each guess in words.
pub fn settings(model: &Model, model_path: String) -> Result<(CharacterSettings, Vec<String>), GuessError> {
    let as_given = model.pose(Affine3A::IDENTITY, None);
    let vertices = model.mesh.skin(&as_given);
    let height = vertices.iter().map(|vertex| vertex.y).max_by(f32::total_cmp).filter(|&height| height > 1e-4);
    let height = height.ok_or(GuessError::Flat)?;
    let is_body_high = (height / STANDING_HEIGHT_M - 1.0).abs() <= HEIGHT_TOLERANCE;
    let scale = if is_body_high { 1.0 } else { format!("{:.3e}", STANDING_HEIGHT_M / height).parse().unwrap_or(1.0) };

    let body = Anatomy::new(model);
    let Landmarks { head, hips, spine, legs } = body.landmarks()?;
    let turn_deg = turn_deg(model, &as_given, &vertices, &legs);
    let rest = model.pose(root_of(scale, turn_deg), None);
    let name = |joint: usize| model.joints[joint].name.clone();
    let capsules = fit::capsules(model, &rest, height * scale).into_iter().map(|(joint, capsule)| {
        let [from, to] = capsule.ends.map(|end| Coordinates(end.to_array().into()));
        CapsuleSetting { part: body.parts[joint], joint: name(joint), from, to, radius_m: capsule.radius_m }
    });
    let settings = CharacterSettings {
        _version: serde::de::IgnoredAny,
        model: model_path,
        scale,
        turn_deg,
        hips: name(hips),
        spine: name(spine),
        legs: legs.iter().map(|leg| leg.map(name).to_vec()).collect(),
        pitch_share: USUAL_PITCH_SHARE,
        clips: clips(model),
        capsules: capsules.collect(),
    };

    let size = match is_body_high {
        true => format!("it is {height:.2} m tall"),
        false => format!("it is {height:.2} units tall, and is scaled by {scale} to a body's {STANDING_HEIGHT_M} m"),
    };
    let guesses = vec![
        size,
        format!("its toes show that it has to be turned by {turn_deg} degrees to face -Z"),
        format!(
            "the hips are {:?}, the spine bends at {:?}, and the head is {:?}",
            name(hips),
            name(spine),
            name(head)
        ),
        format!("the legs are {:?}", settings.legs),
        format!("{} capsules fit it, and their body parts follow the joints' names", settings.capsules.len()),
        describe_clips(&settings.clips),
    ];
    Ok((settings, guesses))
}

fn describe_clips(clips: &BTreeMap<String, String>) -> String {
    let found = CLIP_KEYS.into_iter().filter_map(|key| Some(format!("{key} is {:?}", clips.get(key)?)));
    let missing: Vec<_> = CLIP_KEYS.into_iter().filter(|&key| !clips.contains_key(key)).collect();
    let rest = (!missing.is_empty()).then(|| format!("these are borrowed or derived: {}", missing.join(", ")));
    format!("of its clips, {}", found.chain(rest).collect::<Vec<_>>().join("; "))
}

/// The lower-case words of a name such as `mixamorig:LeftUpLeg`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

struct Landmarks {
    head: usize,
    hips: usize,
    spine: usize,
    legs: Vec<[usize; 3]>,
}

/// What each joint of a model is.
struct Anatomy<'a> {
    model: &'a Model,
    parts: Vec<BodyPart>,
    /// How much of the mesh it moves, with all that hangs from it. A rig's handles move none.
    weights: Vec<f32>,
}

impl<'a> Anatomy<'a> {
    fn new(model: &'a Model) -> Self {
        let mut parts = Vec::new();
        for joint in &model.joints {
            let words = words(&joint.name);
            let named = PART_WORDS.iter().find(|(_, known)| words.iter().any(|word| known.contains(&word.as_str())));
            parts.push(
                named.map(|&(part, _)| part).or(joint.parent.map(|parent| parts[parent])).unwrap_or(BodyPart::Torso),
            );
        }
        let mut weights = vec![0.0; parts.len()];
        for influence in model.mesh.vertices.iter().flatten() {
            weights[influence.joint] += influence.weight;
        }
        for (joint, parent) in model.joints.iter().enumerate().rev().filter_map(|(at, joint)| Some((at, joint.parent?)))
        {
            weights[parent] += weights[joint];
        }
        Self { model, parts, weights }
    }

    fn landmarks(&self) -> Result<Landmarks, GuessError> {
        let missing = |what| GuessError::NoJoint(what, self.model.joints.iter().map(|it| it.name.as_str()).collect());
        let head = *self.roots_of(BodyPart::Head).first().ok_or_else(|| missing("head"))?;
        let thighs = self.roots_of(BodyPart::Leg);
        let thigh = *thighs.first().ok_or_else(|| missing("thigh or a leg"))?;
        let hips = self
            .model
            .lineage(head)
            .find(|&joint| self.model.is_within(thigh, joint))
            .ok_or_else(|| missing("pelvis"))?;
        let spine = self.model.lineage(head).take_while(|&joint| joint != hips).last().unwrap_or(head);
        let leg_of = |&thigh: &usize| {
            let calf = self.main_child(thigh)?;
            Some([thigh, calf, self.main_child(calf)?])
        };
        Ok(Landmarks { head, hips, spine, legs: thighs.iter().filter_map(leg_of).take(2).collect() })
    }

    /// The joints at which limbs of this kind begin, heaviest first.
    fn roots_of(&self, part: BodyPart) -> Vec<usize> {
        let begins = |joint: usize| self.model.joints[joint].parent.is_none_or(|parent| self.parts[parent] != part);
        let is_root = |&joint: &usize| self.parts[joint] == part && self.weights[joint] > 0.0 && begins(joint);
        let mut roots: Vec<_> = (0..self.parts.len()).filter(is_root).collect();
        roots.sort_by(|&one, &other| self.weights[other].total_cmp(&self.weights[one]));
        roots
    }

    /// The child through which a limb goes on. A twist joint beside it has nothing below.
    fn main_child(&self, parent: usize) -> Option<usize> {
        let children = (0..self.parts.len()).filter(|&joint| self.model.joints[joint].parent == Some(parent));
        children.max_by_key(|&child| (0..self.parts.len()).filter(|&joint| self.model.is_within(joint, child)).count())
    }
}

/// The quarter turn that brings the toes, which lie ahead of the ankles, to −Z.
fn turn_deg(model: &Model, poses: &[Affine3A], vertices: &[Vec3], legs: &[[usize; 3]]) -> f32 {
    let mut ahead = Vec3::ZERO;
    for (influences, &vertex) in model.mesh.vertices.iter().zip(vertices) {
        for &[_, _, foot] in legs {
            let weight: f32 = influences.iter().filter(|it| model.is_within(it.joint, foot)).map(|it| it.weight).sum();
            ahead += (vertex - origin(poses, foot)) * weight;
        }
    }
    match ahead.x.abs() > ahead.z.abs() {
        true => 90f32.copysign(ahead.x),
        false if ahead.z < 0.0 => 0.0,
        false => 180.0,
    }
}

/// For each clip, the animation that is named like it, and like least else.
fn clips(model: &Model) -> BTreeMap<String, String> {
    let pick = |key: &str, wanted: &[&str]| {
        let ranked = model.animations.iter().filter_map(|animation| {
            let words = words(&animation.name);
            let has = |start: &&str| words.iter().any(|word| word.starts_with(start));
            let is_own_stance = CROUCH_WORDS.iter().any(has) == key.starts_with("crouch");
            Some(((wanted.iter().position(has).filter(|_| is_own_stance)?, words.len()), &animation.name))
        });
        Some((key.to_owned(), ranked.min_by_key(|&(rank, _)| rank)?.1.clone()))
    };
    CLIP_KEYS.into_iter().zip(CLIP_WORDS).filter_map(|(key, wanted)| pick(key, wanted)).collect()
}
