//! What other players see of a player.
//!
//! Snapshots, the server's history and replays all hold the same quantised [`Pose`], and all blend it with
//! [`View`]. That is why a rewound pose equals the one that was drawn.

use crate::animation::{Animation, Playback};
use crate::command::Look;
use crate::ids::{PlayerId, PlayerSet, Team, WeaponId, are_enemies};
use crate::math::{Angles, Limit, Vec3, lerp, wrap_deg};
use crate::pose_detail::{Activity, PoseDetail, VELOCITY_UNITS};
use crate::stature::Stature;

pub(crate) const UNITS_PER_M: f32 = 128.0;
const FULL_SHARE: f32 = 15.0;

/// A living player at the end of a tick, quantised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pose {
    /// The feet, in 128ths of a metre.
    pub feet: [i32; 3],
    /// The yaw, in 1,024ths of a turn, from −512.
    pub yaw: i16,
    /// The pitch, in 256ths of a turn.
    pub pitch: i8,
    /// From 0, standing, to 15, crouched.
    pub crouch: u8,
    /// The share of full health, in 15ths, rounded up.
    pub health: u8,
    /// Counts spawns, modulo 8. Poses of different lives are never blended.
    pub life: u8,
    /// The team.
    pub team: Option<Team>,
}

impl Pose {
    /// The pose of a body with these feet and this crouch.
    #[doc(hidden)]
    pub fn of(feet: Vec3, crouch: f32, look: Look, health_share: f32, life: u32, team: Option<Team>) -> Self {
        Self {
            feet: quantise(feet),
            yaw: look.yaw.wrapping_add(32) >> 6,
            pitch: (look.pitch.saturating_add(128) >> 8) as i8,
            crouch: (crouch * FULL_SHARE + 0.5) as u8,
            health: libm::ceilf(health_share.at_most(1.0) * FULL_SHARE) as u8,
            life: (life % 8) as u8,
            team,
        }
    }

    /// The same pose at full health.
    #[doc(hidden)]
    pub fn unhurt(self) -> Self {
        Self { health: FULL_SHARE as u8, ..self }
    }

    /// The pose in metres and degrees, for a body of the usual size that stands stiff. [`Poses::shown`] gives all.
    pub fn shown(&self) -> ShownPose {
        self.shown_with(&PoseDetail::default())
    }

    /// The pose with its detail, in metres and degrees.
    #[doc(hidden)]
    pub fn shown_with(&self, detail: &PoseDetail) -> ShownPose {
        ShownPose {
            feet: dequantise(self.feet),
            look: Angles::new(f32::from(self.yaw) * (360.0 / 1024.0), f32::from(self.pitch) * (360.0 / 256.0)),
            crouch: f32::from(self.crouch) / FULL_SHARE,
            health: f32::from(self.health) / FULL_SHARE,
            life: self.life,
            team: self.team,
            velocity: detail.velocity.map(|part| f32::from(part) / VELOCITY_UNITS).into(),
            weapon: detail.weapon,
            is_aiming: detail.activity.has(Activity::AIMING),
            is_reloading: detail.activity.has(Activity::RELOADING),
            is_airborne: detail.activity.has(Activity::AIRBORNE),
            is_sprinting: detail.activity.has(Activity::SPRINTING),
            is_climbing: detail.activity.has(Activity::CLIMBING),
            lean_m: f32::from(detail.lean_cm) / 100.0,
            animation: detail.playback.map(Playback::shown),
            stature: detail.stature,
        }
    }
}

/// A point in 128ths of a metre.
pub fn quantise(point: Vec3) -> [i32; 3] {
    point.to_array().map(|part| (part * UNITS_PER_M + 0.5f32.copysign(part)) as i32)
}

/// A point in 128ths of a metre, in metres.
pub fn dequantise(point: [i32; 3]) -> Vec3 {
    point.map(|part| part as f32 / UNITS_PER_M).into()
}

/// A player as it is drawn, and as shots meet it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ShownPose {
    /// The point between the feet.
    pub feet: Vec3,
    /// Where it faces.
    pub look: Angles,
    /// From 0, standing, to 1, crouched.
    pub crouch: f32,
    /// Roughly the share of its health that is left.
    pub health: f32,
    /// Changes at each spawn.
    pub life: u8,
    /// The team.
    pub team: Option<Team>,
    /// In metres a second, to a quarter. On a mover, it is relative to that.
    pub velocity: Vec3,
    /// The weapon in hand.
    pub weapon: WeaponId,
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
    /// How far its eye leans to the right.
    pub lean_m: f32,
    /// Its clip and phase, if the match has a character.
    pub animation: Option<Animation>,
    #[doc(hidden)]
    pub stature: Stature,
}

impl ShownPose {
    /// The height from the feet to the top of the head.
    pub fn height(&self) -> f32 {
        self.stature.height_m(self.crouch)
    }

    /// Where it looks and shoots from.
    pub fn eye(&self) -> Vec3 {
        self.feet + Vec3::UP * self.stature.eye_m(self.crouch) + self.stature.lean_offset(self.lean_m, self.look.yaw)
    }

    /// How far its lean tilts its spine to the right.
    pub fn lean_deg(&self) -> f32 {
        self.stature.lean_deg(self.lean_m)
    }

    /// The middle of the chest.
    pub fn chest(&self) -> Vec3 {
        self.feet + Vec3::UP * (self.height() * 0.68)
    }

    /// Whether a player of `team` fights it.
    pub fn is_enemy_of(&self, team: Option<Team>) -> bool {
        are_enemies(team, self.team)
    }
}

/// The poses of some players at one tick.
#[derive(Clone, Debug, Default)]
pub struct Poses {
    present: PlayerSet,
    by_slot: Vec<(Pose, PoseDetail)>,
}

impl Poses {
    /// Who has a pose.
    pub fn players(&self) -> PlayerSet {
        self.present
    }

    /// One player's pose.
    #[inline]
    pub fn get(&self, player: PlayerId) -> Option<&Pose> {
        self.whole(player).map(|(pose, _)| pose)
    }

    /// One player's pose in metres and degrees, with its size, lean and animation.
    pub fn shown(&self, player: PlayerId) -> Option<ShownPose> {
        self.whole(player).map(|(pose, detail)| pose.shown_with(detail))
    }

    /// One player's pose and its detail.
    #[doc(hidden)]
    #[inline]
    pub fn whole(&self, player: PlayerId) -> Option<&(Pose, PoseDetail)> {
        self.by_slot.get(player.index()).filter(|_| self.present.contains(player))
    }

    /// Every pose, in slot order.
    pub fn iter(&self) -> impl Iterator<Item = (PlayerId, &Pose)> {
        self.present.iter().map(|player| (player, &self.by_slot[player.index()].0))
    }

    /// Sets one player's pose, without any detail.
    #[doc(hidden)]
    pub fn set(&mut self, player: PlayerId, pose: Pose) {
        self.set_whole(player, (pose, PoseDetail::default()));
    }

    /// Sets one player's pose and its detail.
    #[doc(hidden)]
    pub fn set_whole(&mut self, player: PlayerId, whole: (Pose, PoseDetail)) {
        if self.by_slot.len() <= player.index() {
            self.by_slot.resize(player.index() + 1, Default::default());
        }
        self.by_slot[player.index()] = whole;
        self.present.insert(player);
    }

    /// Forgets every pose, and keeps the memory.
    #[doc(hidden)]
    pub fn clear(&mut self) {
        self.present = PlayerSet::EMPTY;
    }

    /// Becomes a copy of `other`, in the memory that it has.
    #[doc(hidden)]
    pub fn copy_from(&mut self, other: &Self) {
        self.present = other.present;
        self.by_slot.clone_from(&other.by_slot);
    }
}

impl PartialEq for Poses {
    fn eq(&self, other: &Self) -> bool {
        self.present == other.present && self.present.iter().all(|player| self.whole(player) == other.whole(player))
    }
}

/// The players at a time between two ticks.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The earlier poses.
    pub from: &'a Poses,
    /// The later poses.
    pub to: &'a Poses,
    /// How far the blend has come, from 0 to 1.
    pub share: f32,
}

impl<'a> View<'a> {
    /// One player, if both ticks have it. Across a respawn the earlier pose is held.
    pub fn get(&self, player: PlayerId) -> Option<ShownPose> {
        let from = self.from.shown(player)?;
        let to = self.to.shown(player)?;
        if from.life != to.life {
            return Some(from);
        }
        let look = from.look + from.look.turn_to(to.look) * self.share;
        Some(ShownPose {
            feet: from.feet.lerp(to.feet, self.share),
            look: Angles { yaw: wrap_deg(look.yaw), ..look },
            crouch: lerp(from.crouch, to.crouch, self.share),
            velocity: from.velocity.lerp(to.velocity, self.share),
            lean_m: lerp(from.lean_m, to.lean_m, self.share),
            animation: from.animation.zip(to.animation).map(|(from, to)| from.towards(to, self.share)),
            ..from
        })
    }

    /// Every player that both ticks have, in slot order.
    pub fn iter(self) -> impl Iterator<Item = (PlayerId, ShownPose)> + Clone + 'a {
        let both = PlayerSet(self.from.present.0 & self.to.present.0);
        both.iter().filter_map(move |player| Some((player, self.get(player)?)))
    }

    /// Those of them who may be within `radius_m` of a point, seen from above. The others are not blended.
    #[doc(hidden)]
    pub fn near(self, point: Vec3, radius_m: f32) -> impl Iterator<Item = (PlayerId, ShownPose)> + 'a {
        self.from.iter().filter_map(move |(player, from)| {
            let from_feet = dequantise(from.feet);
            let stride_m = from_feet.distance(dequantise(self.to.get(player)?.feet));
            ((from_feet - point).flat().length() <= radius_m + stride_m).then(|| Some((player, self.get(player)?)))?
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn halfway(from: Pose, to: Pose) -> ShownPose {
        let mut earlier = Poses::default();
        let mut later = Poses::default();
        earlier.set(PlayerId(3), from);
        later.set(PlayerId(3), to);
        View { from: &earlier, to: &later, share: 0.5 }.get(PlayerId(3)).unwrap()
    }

    #[test]
    fn a_long_stride_is_blended_and_a_near_respawn_is_not() {
        let there = Pose { feet: [128, 0, 0], ..Pose::default() };
        assert_eq!(halfway(Pose::default(), there).feet.x, 0.5);
        assert_eq!(halfway(Pose::default(), Pose { life: 1, ..there }).feet.x, 0.0);
    }

    #[test]
    fn yaw_turns_the_short_way() {
        let facing = |yaw| Pose { yaw, ..Pose::default() };
        assert_eq!(halfway(facing(500), facing(-500)).look.yaw.abs(), 180.0);
    }
}
