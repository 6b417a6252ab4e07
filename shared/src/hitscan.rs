//! A straight shot through cover and into shown poses. The server, the client and `replay verify` all cast with this.

use crate::hitbox::Skeleton;
use crate::ids::{BodyPart, PlayerId};
use crate::level::{LevelView, RayHit, Surface};
use crate::math::Vec3;
use crate::pose::ShownPose;

/// How far past a thin face a ray goes on, so that it does not meet the same face again.
const PAST_FACE_M: f32 = 1e-3;

/// A straight stretch of a bullet's way.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    /// Where it starts.
    pub origin: Vec3,
    /// Its unit direction.
    pub direction: Vec3,
    /// Its length.
    pub range_m: f32,
    /// How many thin faces it can pass.
    pub thin_faces: u8,
}

/// Where a beam ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trace {
    /// How far it came.
    pub distance_m: f32,
    /// How many thin faces it passed on the way.
    pub faces_passed: u8,
    /// The player that it hit.
    pub victim: Option<(PlayerId, BodyPart)>,
    /// The surface that stopped it.
    pub wall: Option<RayHit>,
}

impl Beam {
    /// Casts into `targets`. Of two at the same distance, the first is hit.
    pub fn cast(
        &self,
        level: LevelView,
        skeleton: &Skeleton,
        targets: impl Iterator<Item = (PlayerId, ShownPose)>,
    ) -> Trace {
        self.towards(level, self.nearest_player(skeleton, targets))
    }

    /// The first of `targets` on the beam, and its distance, as if the level were not there.
    pub fn nearest_player(
        &self,
        skeleton: &Skeleton,
        targets: impl Iterator<Item = (PlayerId, ShownPose)>,
    ) -> Option<(f32, PlayerId, BodyPart)> {
        let hits = targets.filter_map(|(player, pose)| {
            let (distance_m, part) = skeleton.ray(&pose, self.origin, self.direction, self.range_m)?;
            Some((distance_m, player, part))
        });
        hits.min_by(|one, other| one.0.total_cmp(&other.0))
    }

    /// Follows the beam through the level, up to the nearest player on it, if there is one.
    pub fn towards(&self, level: LevelView, nearest: Option<(f32, PlayerId, BodyPart)>) -> Trace {
        let end_m = nearest.map_or(self.range_m, |(distance_m, ..)| distance_m);
        let mut done_m = 0.0;
        let mut faces_passed = 0;
        while done_m < end_m
            && let Some(hit) = level.ray(self.at(done_m), self.direction, end_m - done_m, Surface::meets_bullets)
        {
            done_m += hit.distance_m;
            if !hit.surface.is_thin() || faces_passed >= self.thin_faces {
                return Trace { distance_m: done_m, faces_passed, victim: None, wall: Some(hit) };
            }
            done_m += PAST_FACE_M;
            faces_passed += 1;
        }
        Trace { distance_m: end_m, faces_passed, victim: nearest.map(|(_, player, part)| (player, part)), wall: None }
    }

    /// The point `distance_m` along the beam.
    pub fn at(&self, distance_m: f32) -> Vec3 {
        self.origin + self.direction * distance_m
    }
}
