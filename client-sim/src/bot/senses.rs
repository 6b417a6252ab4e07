//! What a bot sees and hears, and which enemy it fights.
//!
//! Snapshots also carry enemies who are about to come into sight, or are behind the bot. It takes no notice of those.

use std::time::Duration;

use boresight_client::{Angles, Event, PlayerId, ShownPose, Vec3};
use boresight_shared::assist::body;
use boresight_shared::assist::select::{Candidate, Choice, Selector, Weights};
use boresight_shared::math::Limit;
use boresight_shared::rng::Draws;

use super::BotContext;

/// Half of the screen's width.
const FIELD_DEG: f32 = 55.0;
/// That an enemy has died or hidden takes this long to sink in. People fire on meanwhile.
const AFTERIMAGE: Duration = Duration::from_millis(220);
/// How long a sound holds the attention.
const SOUND_LASTS: Duration = Duration::from_millis(700);
/// How well the ear tells a direction.
const EAR_DEG: f32 = 9.0;
/// How far off gunfire is taken to be.
const NEAR_SOUND_M: f32 = 12.0;
const FAR_SOUND_M: f32 = 28.0;
const NEAR_STEP_M: f32 = 5.0;

/// The enemy that a bot fights.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub id: PlayerId,
    /// As it was last seen.
    pub pose: ShownPose,
    /// How far above its feet the part in the open is.
    pub open_height_m: f32,
    pub velocity: Vec3,
    pub seen_at: Duration,
    pub is_in_sight: bool,
}

impl Target {
    /// Where to aim in this frame, before any lead.
    pub fn point(&self, context: &BotContext) -> Vec3 {
        let shown = context.client.pose_of(self.id).filter(|pose| self.is_in_sight && pose.life == self.pose.life);
        let guess = || self.pose.feet + self.velocity * (context.now - self.seen_at).as_secs_f32();
        shown.map_or_else(guess, |pose| pose.feet) + Vec3::UP * self.open_height_m
    }
}

/// Gunfire, a footstep, or a hit taken.
#[derive(Clone, Copy, Debug)]
pub struct Sound {
    pub yaw: f32,
    pub distance_m: f32,
    pub hurt: bool,
    at: Duration,
}

#[derive(Debug, Default)]
pub struct Senses {
    pub target: Option<Target>,
    pub sound: Option<Sound>,
    /// Where an enemy that got away was last seen.
    pub trail: Option<Vec3>,
    pub hurt_at: Option<Duration>,
    eye: Vec3,
    last_hit: Option<(PlayerId, Duration)>,
    last_killed: Option<PlayerId>,
    candidates: Vec<Candidate>,
}

impl Senses {
    pub fn hear(&mut self, event: &Event, is_enemy: impl Fn(PlayerId) -> bool, now: Duration, draws: &mut Draws) {
        let (yaw, distance_m, hurt) = match *event {
            Event::Hurt { from_yaw_deg, .. } => (from_yaw_deg, NEAR_SOUND_M, true),
            Event::ShotHeard { from_yaw_deg, near, .. } => {
                (from_yaw_deg, if near { NEAR_SOUND_M } else { FAR_SOUND_M }, false)
            }
            Event::Footstep { player, from_yaw_deg, near, .. } if player.is_none_or(&is_enemy) => {
                (from_yaw_deg, if near { NEAR_STEP_M } else { NEAR_SOUND_M }, false)
            }
            Event::ShotSeen { shooter, origin, .. } if is_enemy(shooter) => {
                (Angles::towards(origin - self.eye).yaw, origin.distance(self.eye), false)
            }
            Event::Dealt { victim, .. } => return self.last_hit = Some((victim, now)),
            Event::Killed { victim, .. } if self.target.is_some_and(|target| target.id == victim) => {
                return self.last_killed = Some(victim);
            }
            _ => return,
        };
        if hurt {
            self.hurt_at = Some(now);
        }
        if self.sound.is_none_or(|sound| !sound.hurt && (hurt || distance_m < sound.distance_m / 2.0)) {
            self.sound = Some(Sound { yaw: yaw + EAR_DEG * draws.normal(), distance_m, hurt, at: now });
        }
    }

    /// Picks the target among the enemies on the screen.
    pub fn look_around(&mut self, context: &BotContext, is_firing: bool) {
        self.eye = context.camera.eye;
        self.sound.take_if(|sound| context.now > sound.at + SOUND_LASTS);
        self.list_candidates(context);
        let current = self.target.map(|target| target.id);
        let mut weights = Weights::default();
        // Turning to another enemy costs a person a reaction time, which assist does not have to pay.
        weights.stickiness = 3.0;
        weights.stickiness_firing = 6.0;
        weights.distance = 2.0;
        let choice = Choice { selector: Selector::Utility, weights, field_deg: FIELD_DEG, current, is_firing };
        let is_lost = !self.candidates.iter().any(|candidate| Some(candidate.id) == current);
        if let Some(target) = self.target.as_mut().filter(|_| is_lost) {
            target.is_in_sight = false;
            if context.now < target.seen_at + AFTERIMAGE {
                return;
            }
            self.trail = (self.last_killed.take() != current).then_some(target.pose.feet + target.velocity * 0.3);
        }
        self.target = choice.pick(&self.candidates).and_then(|id| self.see(context, id));
    }

    fn list_candidates(&mut self, context: &BotContext) {
        let eye = context.camera.eye;
        let crosshair = context.camera.angles;
        let level = context.level;
        let ahead = crosshair.direction();
        let least_cos = boresight_shared::math::sin_cos_deg(FIELD_DEG).1;
        self.candidates.clear();
        if context.is_blinded() {
            return;
        }
        for (id, pose) in context.client.players().filter(|(_, pose)| pose.is_enemy_of(context.client.team())) {
            let offset = pose.chest() - eye;
            // An enemy who runs past is followed off the screen.
            let is_followed = self.target.is_some_and(|target| target.id == id && target.pose.life == pose.life);
            if !is_followed && offset.dot(ahead) < least_cos * offset.length() {
                continue;
            }
            let exposure = body::exposure(level, eye, &pose);
            if exposure > 0.0 {
                let since_hit_s =
                    self.last_hit.filter(|hit| hit.0 == id).map(|hit| (context.now - hit.1).as_secs_f32());
                let off = crosshair.turn_to(Angles::towards(offset));
                let distance_m = offset.length();
                self.candidates.push(Candidate { id, off, distance_m, health: pose.health, exposure, since_hit_s });
            }
        }
    }

    fn see(&self, context: &BotContext, id: PlayerId) -> Option<Target> {
        let pose = context.client.pose_of(id)?;
        let point = body::open_point(context.level, context.camera.eye, &pose).unwrap_or(pose.chest());
        let before = self.target.filter(|target| target.id == id && target.pose.life == pose.life);
        let velocity = before.map_or(Vec3::ZERO, |before| {
            let elapsed_s = (context.now - before.seen_at).as_secs_f32().at_least(1e-3);
            before.velocity.lerp((pose.feet - before.pose.feet).flat() * (1.0 / elapsed_s), 0.4)
        });
        Some(Target {
            id,
            pose,
            open_height_m: point.y - pose.feet.y,
            velocity,
            seen_at: context.now,
            is_in_sight: true,
        })
    }
}
