//! The built-in character: a person with a gun, as joints and capsules without a mesh.

use boresight_shared::ids::BodyPart;
use boresight_shared::math::{Limit, sin_cos_deg};
use boresight_shared::stature::{STANDING_HEIGHT_M, Stature};
use glam::{Quat, Vec3, Vec4};

use super::model::{Animation, Channel, Joint, LocalPose, Model, Property};
use super::settings::{CapsuleSetting, CharacterSettings, USUAL_PITCH_SHARE};
use crate::level_files::Coordinates;

pub const NAME: &str = "human";
const KEYS: u8 = 24;

/// A joint: its name, its parent's, and where it is at rest. A name that ends in `r` is mirrored to one in `l`.
const JOINTS: [(&str, &str, [f32; 3]); 8] = [
    ("hips", "", [0.0, 0.95, 0.0]),
    ("spine", "hips", [0.0, 1.03, 0.0]),
    ("head", "spine", [0.0, 1.53, 0.0]),
    ("upper_arm.r", "spine", [0.235, 1.43, 0.0]),
    ("forearm.r", "upper_arm.r", [0.235, 1.15, 0.0]),
    ("thigh.r", "hips", [0.1, 0.92, 0.0]),
    ("calf.r", "thigh.r", [0.11, 0.5, 0.0]),
    ("foot.r", "calf.r", [0.12, 0.08, 0.0]),
];

/// A capsule: its part, its joint, its ends and its radius.
const CAPSULES: [(BodyPart, &str, [[f32; 3]; 2], f32); 8] = [
    (BodyPart::Head, "head", [[0.0, 1.62, -0.02], [0.0, 1.68, -0.02]], 0.12),
    (BodyPart::Torso, "spine", [[0.0, 1.14, 0.0], [0.0, 1.33, 0.0]], 0.185),
    (BodyPart::Torso, "hips", [[-0.05, 0.96, 0.0], [0.05, 0.96, 0.0]], 0.145),
    (BodyPart::Arm, "upper_arm.r", [[0.235, 1.42, 0.0], [0.235, 1.16, 0.0]], 0.06),
    (BodyPart::Arm, "forearm.r", [[0.235, 1.14, 0.0], [0.1, 0.87, 0.0]], 0.05),
    (BodyPart::Leg, "thigh.r", [[0.1, 0.86, 0.0], [0.11, 0.52, 0.0]], 0.095),
    (BodyPart::Leg, "calf.r", [[0.11, 0.48, 0.0], [0.12, 0.13, 0.0]], 0.07),
    (BodyPart::Leg, "foot.r", [[0.12, 0.05, 0.02], [0.12, 0.05, -0.13]], 0.05),
];

/// One cycle of the limbs. Angles swing a limb forward, and are given as their mean and their swing.
struct Cycle {
    name: &'static str,
    duration_s: f32,
    spine_deg: f32,
    thigh_deg: [f32; 2],
    knee_deg: [f32; 2],
    arm_deg: [f32; 2],
    /// How far the hips dip at each step.
    bob_m: f32,
}

const IDLE: Cycle = Cycle {
    name: "idle",
    duration_s: 3.0,
    spine_deg: 0.0,
    thigh_deg: [3.0, 0.0],
    knee_deg: [-6.0, 0.0],
    arm_deg: [20.0, 1.5],
    bob_m: 0.004,
};
const CYCLES: [Cycle; 7] = [
    IDLE,
    Cycle {
        name: "walk",
        duration_s: 0.85,
        thigh_deg: [8.0, 24.0],
        knee_deg: [-5.0, -40.0],
        arm_deg: [20.0, 4.0],
        bob_m: 0.03,
        ..IDLE
    },
    Cycle {
        name: "run",
        duration_s: 0.66,
        spine_deg: -6.0,
        thigh_deg: [14.0, 34.0],
        knee_deg: [-15.0, -65.0],
        arm_deg: [24.0, 8.0],
        bob_m: 0.05,
    },
    Cycle {
        name: "sprint",
        duration_s: 0.55,
        spine_deg: -14.0,
        thigh_deg: [18.0, 42.0],
        knee_deg: [-18.0, -80.0],
        arm_deg: [5.0, 35.0],
        bob_m: 0.06,
    },
    Cycle { name: "jump", duration_s: 0.4, thigh_deg: [30.0, 8.0], knee_deg: [-50.0, -10.0], bob_m: 0.0, ..IDLE },
    Cycle { name: "fall", duration_s: 1.0, thigh_deg: [14.0, 8.0], knee_deg: [-22.0, -10.0], bob_m: 0.0, ..IDLE },
    Cycle {
        name: "climb",
        duration_s: 0.6,
        thigh_deg: [30.0, 18.0],
        knee_deg: [-50.0, -25.0],
        arm_deg: [85.0, 22.0],
        ..IDLE
    },
];
const ELBOW_DEG: f32 = 70.0;

/// The model and its character file, for a body of these heights.
pub fn human(stature: Stature) -> (Model, CharacterSettings) {
    let mut joints = Vec::<Joint>::new();
    let mut places = Vec::<Vec3>::new();
    for (name, parent, place) in JOINTS {
        for side in sides(name) {
            let parent = joints.iter().position(|joint| joint.name == side.name(parent));
            let translation = side.point(place) - parent.map_or(Vec3::ZERO, |parent| places[parent]);
            let rest = LocalPose { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE };
            joints.push(Joint { name: side.name(name), parent, rest });
            places.push(side.point(place));
        }
    }
    let scale = stature.height_m(0.0) / STANDING_HEIGHT_M;
    let capsules = CAPSULES.into_iter().flat_map(|(part, joint, ends, radius_m)| {
        sides(joint).map(move |side| {
            let [from, to] = ends.map(|end| Coordinates((side.point(end) * scale).to_array().into()));
            CapsuleSetting { part, joint: side.name(joint), from, to, radius_m: radius_m * scale }
        })
    });
    let settings = CharacterSettings {
        _version: serde::de::IgnoredAny,
        model: NAME.to_owned(),
        scale,
        turn_deg: 0.0,
        hips: "hips".to_owned(),
        spine: "spine".to_owned(),
        legs: sides(".r").map(|side| ["thigh.r", "calf.r", "foot.r"].map(|name| side.name(name)).to_vec()).collect(),
        pitch_share: USUAL_PITCH_SHARE,
        clips: CYCLES.iter().map(|cycle| (cycle.name.to_owned(), cycle.name.to_owned())).collect(),
        capsules: capsules.collect(),
    };
    let animations = CYCLES.iter().map(|cycle| cycle.animate(&joints)).collect();
    (Model { joints, animations, ..Model::default() }, settings)
}

/// 1 for the right, and −1 for the left.
#[derive(Clone, Copy)]
struct Side(f32);

impl Side {
    fn name(self, right: &str) -> String {
        if self.0 < 0.0 { right.replace(".r", ".l") } else { right.to_owned() }
    }

    fn point(self, [x, y, z]: [f32; 3]) -> Vec3 {
        Vec3::new(x * self.0, y, z)
    }
}

fn sides(name: &str) -> impl Iterator<Item = Side> + use<> {
    [Side(1.0), Side(-1.0)].into_iter().take(if name.ends_with(".r") { 2 } else { 1 })
}

impl Cycle {
    fn animate(&self, joints: &[Joint]) -> Animation {
        let channels = joints.iter().enumerate().map(|(index, joint)| {
            let property = if joint.parent.is_none() { Property::Translation } else { Property::Rotation };
            let phases = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
            let keys = phases.map(|phase| (phase * self.duration_s, self.value(joint, phase))).collect();
            Channel { joint: index, property, is_stepped: false, keys }
        });
        Animation { name: self.name.to_owned(), channels: channels.collect() }
    }

    fn value(&self, joint: &Joint, phase: f32) -> Vec4 {
        let (limb, side) = joint.name.split_once('.').unwrap_or((&joint.name, ""));
        let (sin, cos) = sin_cos_deg(360.0 * phase + if side == "l" { 180.0 } else { 0.0 });
        let swung = |[mean, swing]: [f32; 2], share: f32| mean + swing * share;
        let pitch_deg = match limb {
            "hips" => return (joint.rest.translation - Vec3::Y * (self.bob_m * sin * sin)).extend(0.0),
            "spine" => self.spine_deg,
            "thigh" => swung(self.thigh_deg, sin),
            // The knee folds while its leg swings forward.
            "calf" => swung(self.knee_deg, cos.at_least(0.0)),
            "upper_arm" => swung(self.arm_deg, -sin),
            "forearm" => ELBOW_DEG,
            _ => 0.0,
        };
        Quat::from_rotation_x(pitch_deg.to_radians()).into()
    }
}
