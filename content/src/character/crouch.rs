//! Derives a crouch from an upright pose: the hips sink, the legs fold, and the spine bows.

use boresight_shared::math::Limit;
use glam::{Affine3A, Quat, Vec3};

use super::model::{JointPoses, Model, origin, turn_about};

/// The hips sink by at most this share of a leg's length.
const MOST_SINK_SHARE: f32 = 0.58;
/// They move back by this share of how far they sink, which keeps the head over the feet.
const BACK_SHARE: f32 = 0.4;
/// A crouched stride is this share of the upright one.
const STRIDE_SHARE: f32 = 0.5;
/// A foot stays this share of its leg below the hip. Any nearer, the knee would swing round between two frames.
const LEAST_DROP_SHARE: f32 = 0.3;
const BOWS_DEG: [f32; 9] = [20.0, 25.0, 30.0, 35.0, 40.0, 45.0, 50.0, 55.0, 60.0];

/// The joints that a crouch moves.
#[derive(Clone, Debug)]
pub struct Limbs {
    pub hips: usize,
    pub spine: usize,
    /// Each leg's thigh, calf and foot.
    pub legs: Vec<[usize; 3]>,
}

/// How one character crouches.
#[derive(Clone, Debug, Default)]
pub struct Crouch {
    sink_m: f32,
    bow_deg: f32,
    /// Where each foot is when the character stands idle.
    idle_feet: Vec<Vec3>,
}

impl Crouch {
    /// The crouch with the least bow that brings the top of `idle` down to `height_m`, or else the deepest.
    pub fn down_to(
        height_m: f32,
        model: &Model,
        limbs: &Limbs,
        idle: &JointPoses,
        top_m: impl Fn(&JointPoses) -> f32,
    ) -> Self {
        let length_m = |&[thigh, calf, foot]: &[usize; 3]| {
            origin(idle, thigh).distance(origin(idle, calf)) + origin(idle, calf).distance(origin(idle, foot))
        };
        let most_m = MOST_SINK_SHARE * limbs.legs.iter().map(length_m).min_by(f32::total_cmp).unwrap_or(0.0);
        let mut crouch =
            Self { idle_feet: limbs.legs.iter().map(|leg| origin(idle, leg[2])).collect(), ..Self::default() };
        for bow_deg in BOWS_DEG {
            let bowed = Self { bow_deg, sink_m: 0.0, ..crouch };
            let needed_m = top_m(&bowed.apply(model, limbs, idle.clone())) - height_m;
            crouch = Self { sink_m: needed_m.clamp(0.0, most_m), ..bowed };
            if needed_m <= most_m {
                break;
            }
        }
        crouch
    }

    pub fn apply(&self, model: &Model, limbs: &Limbs, upright: JointPoses) -> JointPoses {
        let mut poses = upright.clone();
        model.move_limb(
            &mut poses,
            limbs.hips,
            Affine3A::from_translation(Vec3::new(0.0, -1.0, BACK_SHARE) * self.sink_m),
        );
        let bow = turn_about(origin(&poses, limbs.spine), Quat::from_rotation_x(-self.bow_deg.to_radians()));
        model.move_limb(&mut poses, limbs.spine, bow);
        for (&leg @ [_, _, foot], &idle_foot) in limbs.legs.iter().zip(&self.idle_feet) {
            reach(model, &mut poses, leg, idle_foot.lerp(origin(&upright, foot), STRIDE_SHARE));
            // The foot keeps the angle that it had.
            let level = Affine3A::from_translation(origin(&poses, foot) - origin(&upright, foot)) * upright[foot];
            let change = level * poses[foot].inverse();
            model.move_limb(&mut poses, foot, change);
        }
        poses
    }
}

/// Two-bone inverse kinematics: brings a foot to `target`, with the knee forward.
fn reach(model: &Model, poses: &mut JointPoses, [thigh, calf, foot]: [usize; 3], target: Vec3) {
    let hip = origin(poses, thigh);
    let upper_m = hip.distance(origin(poses, calf));
    let lower_m = origin(poses, calf).distance(origin(poses, foot));
    let target = target.with_y(target.y.at_most(hip.y - LEAST_DROP_SHARE * (upper_m + lower_m)));
    let (along, distance_m) = (target - hip).normalize_and_length();
    let cosine = ((upper_m * upper_m + distance_m * distance_m - lower_m * lower_m) / (2.0 * upper_m * distance_m))
        .clamp(-1.0, 1.0);
    let knee =
        hip + (along * cosine + Vec3::X.cross(along).normalize_or_zero() * (1.0 - cosine * cosine).sqrt()) * upper_m;
    for (joint, end, goal) in [(thigh, calf, knee), (calf, foot, target)] {
        let pivot = origin(poses, joint);
        if let Some((from, to)) = (origin(poses, end) - pivot).try_normalize().zip((goal - pivot).try_normalize()) {
            model.move_limb(poses, joint, turn_about(pivot, Quat::from_rotation_arc(from, to)));
        }
    }
}
