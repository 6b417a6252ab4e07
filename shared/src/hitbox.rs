//! The capsules that shots meet. They follow a pose's stance and facing.

use parry3d::query::{Ray, RayCast};

use crate::ids::BodyPart;
use crate::level::vector;
use crate::math::{Limit, Vec3, sin_cos_deg};
use crate::pose::ShownPose;
use crate::rules::HitboxRules;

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
    bones: Vec<Bone>,
    /// The radius of a ball around [`CENTRE`] that holds every bone in every stance.
    bound_m: f32,
}

const CENTRE: Vec3 = Vec3::new(0.0, 0.9, 0.0);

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
        let reach = |bone: &Bone| {
            let ends = bone.standing.ends.iter().chain(&bone.crouched);
            ends.map(|end| end.distance(CENTRE)).fold(0.0, f32::at_least) + bone.standing.radius_m
        };
        Self { bound_m: bones.iter().map(reach).fold(0.0, f32::at_least) + 0.01, bones }
    }

    /// The hitboxes in both stances.
    #[doc(hidden)]
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The hitboxes of a pose, in the level.
    pub fn hitboxes(&self, pose: &ShownPose) -> impl Iterator<Item = Hitbox> + '_ {
        let ShownPose { feet, crouch, .. } = *pose;
        let (sin, cos) = sin_cos_deg(pose.look.yaw);
        self.bones.iter().map(move |bone| {
            let hitbox = bone.in_stance(crouch);
            Hitbox { ends: hitbox.ends.map(|end| feet + turned(end, sin, cos)), ..hitbox }
        })
    }

    /// The distance to the first hitbox of `pose` along a unit `direction`, and its part.
    pub fn ray(&self, pose: &ShownPose, origin: Vec3, direction: Vec3, range_m: f32) -> Option<(f32, BodyPart)> {
        let to_centre = pose.feet + CENTRE - origin;
        let along_m = to_centre.dot(direction);
        let beside = to_centre - direction * along_m;
        if beside.dot(beside) > self.bound_m * self.bound_m
            || along_m < -self.bound_m
            || along_m > range_m + self.bound_m
        {
            return None;
        }
        // Starting next to the player keeps far shots as precise as near ones.
        let skipped_m = (along_m - self.bound_m).at_least(0.0);
        let (sin, cos) = sin_cos_deg(-pose.look.yaw);
        let start = turned(origin - pose.feet + direction * skipped_m, sin, cos);
        let ray = Ray::new(vector(start), vector(turned(direction, sin, cos)));
        let hits = self.bones.iter().filter_map(|bone| {
            let Hitbox { part, ends: [from, to], radius_m } = bone.in_stance(pose.crouch);
            let capsule = parry3d::shape::Capsule::new(vector(from), vector(to), radius_m);
            Some((skipped_m + capsule.cast_local_ray(&ray, range_m - skipped_m, true)?, part))
        });
        hits.min_by(|one, other| one.0.total_cmp(&other.0))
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
        fn a_ray_hits_exactly_the_hitboxes_that_are_drawn(yaw in -180f32..180.0, crouch in 0f32..1.0, x in -0.5f32..0.5, y in 0f32..2.0) {
            let skeleton = Skeleton::new(&HitboxRules::default());
            let pose = ShownPose { look: Angles::new(yaw, 0.0), crouch, ..ShownPose::default() };
            let origin = Vec3::new(3.0, 4.0, -20.0);
            let direction = (Vec3::new(x, y, 0.0) - origin).normalized();
            let clearance = skeleton.hitboxes(&pose).map(|hitbox| hitbox.clearance_m(origin, direction)).fold(9.0, f32::at_most);
            prop_assume!(clearance.abs() > 1e-4);
            prop_assert_eq!(skeleton.ray(&pose, origin, direction, 100.0).is_some(), clearance < 0.0);
        }
    }
}
