//! The capsules that shots meet. They are a pure function of a pose.

use std::sync::Arc;

use parry3d::query::{Ray, RayCast};

use crate::animation::{Animation, Clip};
use crate::ids::BodyPart;
use crate::level::vector;
use crate::math::{Limit, Vec3, sin_cos_deg};
use crate::pose::ShownPose;
use crate::rig::{ClipSource, Rig};
use crate::rotation::Rotation;
use crate::rules::HitboxRules;
use crate::stature::Stature;
use crate::text::TextError;

/// All points within a radius of a line segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hitbox {
    /// The part of the body.
    pub part: BodyPart,
    /// The ends of the segment.
    pub ends: [Vec3; 2],
    /// The radius.
    pub radius_m: f32,
}

impl Hitbox {
    /// How far a ray passes outside the hitbox; negative if it passes through.
    pub fn clearance_m(&self, origin: Vec3, direction: Vec3) -> f32 {
        self.offset_to_ray(origin, direction).length() - self.radius_m
    }

    /// The shortest way from the hitbox's segment to a ray.
    #[doc(hidden)]
    pub fn offset_to_ray(&self, origin: Vec3, direction: Vec3) -> Vec3 {
        let beside = |point: Vec3| (point - origin) - direction * (point - origin).dot(direction).at_least(0.0);
        let from = beside(self.ends[0]);
        let to = beside(self.ends[1]);
        let edge = to - from;
        let share = (-from.dot(edge) / edge.dot(edge).at_least(1e-12)).clamp(0.0, 1.0);
        -from.lerp(to, share)
    }
}

/// One hitbox in both stances, for a player who stands at the origin and faces −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bone {
    /// The hitbox when standing.
    pub standing: Hitbox,
    /// Its ends when crouched.
    pub crouched: [Vec3; 2],
}

impl Bone {
    fn in_stance(&self, crouch: f32) -> Hitbox {
        Hitbox { ends: [0, 1].map(|end| self.standing.ends[end].lerp(self.crouched[end], crouch)), ..self.standing }
    }
}

/// The hitboxes of a player.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    /// With a character, these are only its first idle frame.
    bones: Vec<Bone>,
    rig: Option<Arc<Rig>>,
    /// The radius of a ball around [`CENTRE`] that holds every hitbox of a body that does not lean.
    bound_m: f32,
    /// How far those reach from the body's axis, and how high.
    girth_m: f32,
    top_m: f32,
}

const CENTRE: Vec3 = Vec3::new(0.0, 0.9, 0.0);
const RIGHT: Vec3 = Vec3::new(1.0, 0.0, 0.0);

impl Skeleton {
    /// The human shape, with the given thicknesses.
    #[doc(hidden)]
    pub fn new(sizes: &HitboxRules) -> Self {
        let bone = |part, radius_m, standing: [[f32; 3]; 2], crouched: [[f32; 3]; 2]| Bone {
            standing: Hitbox { part, ends: standing.map(Vec3::from), radius_m },
            crouched: crouched.map(Vec3::from),
        };
        let mut bones = vec![
            bone(
                BodyPart::Head,
                sizes.head_radius_m,
                [[0.0, 1.62, -0.02], [0.0, 1.67, -0.02]],
                [[0.0, 1.07, -0.1], [0.0, 1.12, -0.1]],
            ),
            bone(
                BodyPart::Torso,
                sizes.torso_radius_m,
                [[0.0, 0.98, 0.0], [0.0, 1.3, 0.0]],
                [[0.0, 0.48, 0.1], [0.0, 0.76, -0.02]],
            ),
        ];
        for side in [-1.0, 1.0] {
            let shoulder = 0.26 * side;
            let hand = 0.19 * side;
            let hip = 0.11 * side;
            let foot = 0.14 * side;
            bones.extend([
                bone(
                    BodyPart::Arm,
                    sizes.arm_radius_m,
                    [[shoulder, 1.4, 0.0], [hand, 1.08, -0.2]],
                    [[shoulder, 0.86, -0.04], [hand, 0.58, -0.2]],
                ),
                bone(
                    BodyPart::Leg,
                    sizes.leg_radius_m,
                    [[hip, 0.85, 0.0], [foot, 0.1, 0.0]],
                    [[foot, 0.42, -0.19], [foot, 0.1, 0.08]],
                ),
            ]);
        }
        Self::from_bones(bones)
    }

    /// A skeleton of any shape, as a replay stores it.
    #[doc(hidden)]
    pub fn from_bones(bones: Vec<Bone>) -> Self {
        let mut skeleton = Self { bones, rig: None, bound_m: 0.0, girth_m: 0.0, top_m: 0.0 };
        for bone in skeleton.bones.clone() {
            for end in bone.standing.ends.into_iter().chain(bone.crouched) {
                skeleton.enclose(end, bone.standing.radius_m);
            }
        }
        skeleton
    }

    /// The human shape, stretched to these heights.
    pub(crate) fn fitted(self, stature: Stature) -> Self {
        let stretched = |ends: [Vec3; 2], crouch: f32| {
            ends.map(|end| end * (stature.height_m(crouch) / Stature::default().height_m(crouch)))
        };
        let fit = |bone: &Bone| Bone {
            standing: Hitbox { ends: stretched(bone.standing.ends, 0.0), ..bone.standing },
            crouched: stretched(bone.crouched, 1.0),
        };
        Self::from_bones(self.bones.iter().map(fit).collect())
    }

    /// The hitboxes of an animated character.
    ///
    /// # Errors
    /// If it is past a limit, or damaged.
    #[doc(hidden)]
    pub fn of_character(rig: Arc<Rig>) -> Result<Self, TextError> {
        rig.check()?;
        let [standing, crouched] = [0.0, 1.0].map(|crouch| rig.points(&Animation::at(Clip::Idle, 0.0), crouch));
        let bones = rig.capsules.iter().zip((1..).step_by(2)).map(|(capsule, at)| Bone {
            standing: Hitbox { part: capsule.part, ends: [standing[at], standing[at + 1]], radius_m: capsule.radius_m },
            crouched: [crouched[at], crouched[at + 1]],
        });
        let mut skeleton = Self::from_bones(bones.collect());
        for mut points in rig.frames() {
            let pivot = points.next().unwrap_or_default();
            for (end, capsule) in points.zip(rig.capsules.iter().flat_map(|capsule| [capsule; 2])) {
                let most_deg = if capsule.bends { 90.0 * rig.pitch_share } else { 0.0 };
                for share in [-1.0, -0.5, 0.0, 0.5, 1.0] {
                    skeleton.enclose(Rotation::new(RIGHT, most_deg * share).about(pivot, end), capsule.radius_m);
                }
                // No bend, and no blend of frames, takes it further from the pivot than this.
                let bent_m = pivot.distance(CENTRE) + end.distance(pivot) + capsule.radius_m + 0.01;
                skeleton.bound_m = skeleton.bound_m.at_least(if capsule.bends { bent_m } else { 0.0 });
            }
        }
        Ok(Self { rig: Some(rig), ..skeleton })
    }

    /// How far a hitbox reaches from the axis of a body that does not lean.
    #[doc(hidden)]
    pub fn girth_m(&self) -> f32 {
        self.girth_m
    }

    /// How high a hitbox reaches above the feet.
    #[doc(hidden)]
    pub fn top_m(&self) -> f32 {
        self.top_m
    }

    /// The character, if there is one.
    #[doc(hidden)]
    pub fn rig(&self) -> Option<&Arc<Rig>> {
        self.rig.as_ref()
    }

    /// Which of the model's animations a clip plays, upright or crouched, if the match has a character.
    pub fn clip_source(&self, clip: Clip, is_crouched: bool) -> Option<&ClipSource> {
        Some(&self.rig.as_ref()?.track(clip, is_crouched).source)
    }

    /// How far the aim of `pose` tilts the spine back. Its lean then tilts it by [`ShownPose::lean_deg`].
    pub fn spine_pitch_deg(&self, pose: &ShownPose) -> f32 {
        self.rig.as_ref().map_or(0.0, |rig| pose.look.pitch * rig.pitch_share)
    }

    /// The hitboxes in both stances.
    #[doc(hidden)]
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The hitboxes of a pose, in the level.
    pub fn hitboxes(&self, pose: &ShownPose) -> impl Iterator<Item = Hitbox> + '_ {
        let feet = pose.feet;
        let (sin, cos) = sin_cos_deg(pose.look.yaw);
        self.posed(pose)
            .map(move |hitbox| Hitbox { ends: hitbox.ends.map(|end| feet + turned(end, sin, cos)), ..hitbox })
    }

    /// The distance to the first hitbox of `pose` along a unit `direction`, and its part.
    pub fn ray(&self, pose: &ShownPose, origin: Vec3, direction: Vec3, range_m: f32) -> Option<(f32, BodyPart)> {
        let bound_m = self.bound_m + 1.5 * pose.lean_m.abs();
        let to_centre = pose.feet + CENTRE - origin;
        let along_m = to_centre.dot(direction);
        let beside = to_centre - direction * along_m;
        if beside.dot(beside) > bound_m * bound_m || along_m < -bound_m || along_m > range_m + bound_m {
            return None;
        }
        // Starting next to the player keeps far shots as precise as near ones.
        let skipped_m = (along_m - bound_m).at_least(0.0);
        let (sin, cos) = sin_cos_deg(-pose.look.yaw);
        let start = turned(origin - pose.feet + direction * skipped_m, sin, cos);
        let ray = Ray::new(vector(start), vector(turned(direction, sin, cos)));
        let hits = self.posed(pose).filter_map(|Hitbox { part, ends: [from, to], radius_m }| {
            let capsule = parry3d::shape::Capsule::new(vector(from), vector(to), radius_m);
            Some((skipped_m + capsule.cast_local_ray(&ray, range_m - skipped_m, true)?, part))
        });
        hits.min_by(|one, other| one.0.total_cmp(&other.0))
    }

    /// Widens the bounds to hold a ball.
    fn enclose(&mut self, centre: Vec3, radius_m: f32) {
        self.bound_m = self.bound_m.at_least(centre.distance(CENTRE) + radius_m + 0.01);
        self.girth_m = self.girth_m.at_least(centre.flat().length() + radius_m);
        self.top_m = self.top_m.at_least(centre.y + radius_m);
    }

    /// The hitboxes of a pose, for a player who stands at the origin and faces −Z.
    fn posed<'a>(&'a self, pose: &ShownPose) -> impl Iterator<Item = Hitbox> + use<'a> {
        let crouch = pose.crouch;
        let animation = pose.animation.unwrap_or(Animation::at(Clip::Idle, 0.0));
        let animated = self.rig.as_ref().map(|rig| (rig, rig.points(&animation, crouch)));
        let torso = || self.bones.iter().find(|bone| bone.standing.part == BodyPart::Torso);
        let pivot = match &animated {
            Some((_, points)) => points[0],
            None => torso().map_or(CENTRE, |bone| bone.in_stance(crouch).ends[0]),
        };
        let pitch = Rotation::new(RIGHT, self.spine_pitch_deg(pose));
        let lean = Rotation::new(Vec3::new(0.0, 0.0, -1.0), pose.lean_deg());
        self.bones.iter().enumerate().map(move |(index, bone)| {
            let (ends, bends) = match &animated {
                Some((rig, points)) => ([points[2 * index + 1], points[2 * index + 2]], rig.capsules[index].bends),
                None => (bone.in_stance(crouch).ends, bone.standing.part != BodyPart::Leg),
            };
            let bent = |end| if bends { lean.about(pivot, pitch.about(pivot, end)) } else { end };
            Hitbox { ends: ends.map(bent), ..bone.standing }
        })
    }
}

/// A point turned to the left about the vertical, by the angle with this sine and cosine.
fn turned(point: Vec3, sin: f32, cos: f32) -> Vec3 {
    Vec3::new(point.x * cos + point.z * sin, point.y, point.z * cos - point.x * sin)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::math::Angles;

    fn part_at(pose: ShownPose, x: f32, y: f32) -> Option<BodyPart> {
        let skeleton = Skeleton::new(&HitboxRules::default());
        skeleton.ray(&pose, Vec3::new(x, y, -900.0), Vec3::new(0.0, 0.0, 1.0), 1000.0).map(|(_, part)| part)
    }

    #[test]
    fn parts_follow_stance_and_facing() {
        let standing = ShownPose::default();
        assert_eq!(part_at(standing, 0.0, 1.7), Some(BodyPart::Head));
        assert_eq!(part_at(standing, 0.0, 1.15), Some(BodyPart::Torso));
        assert_eq!(part_at(standing, 0.28, 1.38), Some(BodyPart::Arm));
        assert_eq!(part_at(standing, 0.13, 0.4), Some(BodyPart::Leg));
        let crouched = ShownPose { crouch: 1.0, ..standing };
        assert_eq!((part_at(crouched, 0.0, 1.7), part_at(crouched, 0.0, 1.15)), (None, Some(BodyPart::Head)));
        assert_eq!(part_at(ShownPose { look: Angles::new(90.0, 0.0), ..standing }, 0.28, 1.38), None);
    }

    proptest! {
        #[test]
        fn a_ray_hits_exactly_the_hitboxes_that_are_drawn(yaw in -180f32..180.0, crouch in 0f32..1.0, lean_m in -0.5f32..0.5, x in -0.9f32..0.9, y in 0f32..2.0) {
            let skeleton = Skeleton::new(&HitboxRules::default());
            let pose = ShownPose { look: Angles::new(yaw, 0.0), crouch, lean_m, ..ShownPose::default() };
            let origin = Vec3::new(3.0, 4.0, -20.0);
            let direction = (Vec3::new(x, y, 0.0) - origin).normalized();
            let clearance = skeleton.hitboxes(&pose).map(|hitbox| hitbox.clearance_m(origin, direction)).fold(9.0, f32::at_most);
            prop_assume!(clearance.abs() > 1e-4);
            prop_assert_eq!(skeleton.ray(&pose, origin, direction, 100.0).is_some(), clearance < 0.0);
        }
    }
}
