//! One shot for the page, with the bodies that its shooter was shown.

use boresight_replay::{Angles, Header, Shot, ShownPose, Vec3};
use serde::Serialize;

use super::rows::rounded;
use crate::sample::Sample;
use crate::sampler::Sampler;

/// The players nearest the aim that each shot's view shows.
const MOST_BODIES: usize = 4;
/// A standing player's eye, for drawing a trace's enemy.
const EYE_HEIGHT_M: f32 = 1.65;

#[derive(Default, Serialize)]
pub(super) struct ShotView {
    /// As `replay explain` and `replay export` count them.
    pub number: u32,
    ms: i64,
    eye: [f32; 3],
    aim: [f32; 2],
    pellets: Vec<[f32; 2]>,
    reach_m: f32,
    distance_m: Option<f32>,
    bodies: Vec<Body>,
    pub hit: bool,
    weapon: String,
    pub outcome: String,
    /// Whom `error_deg` and `distance_m` are measured against.
    enemy: Option<String>,
    error_deg: Option<f32>,
}

#[derive(Default, Serialize)]
struct Body {
    /// Feet, yaw and crouch.
    stance: [f32; 5],
    /// 0 for none, or else counted from 1.
    team: u8,
    /// The ends of its hitboxes, from the feet. Only the nearest body has them, and only if the stance leaves them open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ends_cm: Vec<[i16; 3]>,
}

fn pair(angles: Angles) -> [f32; 2] {
    rounded([angles.yaw, angles.pitch])
}

/// A team as the page counts them.
pub(super) fn team_number(pose: &ShownPose) -> u8 {
    pose.team.map_or(0, |team| team as u8 + 1)
}

impl ShotView {
    pub fn of_trace(sample: &Sample, aim: Angles, number: u32) -> Self {
        let body = sample.target.map(|target| {
            let feet = target.angles.direction() * target.distance_m - Vec3::UP * EYE_HEIGHT_M;
            Body { stance: rounded([feet.x, feet.y, feet.z, target.angles.yaw + 180.0, 0.0]), ..Body::default() }
        });
        let outcome = "no hit is recorded".to_owned();
        Self { number, pellets: vec![pair(aim)], outcome, bodies: body.into_iter().collect(), ..Self::of(sample, aim) }
    }

    pub fn recorded(header: &Header, sampler: &Sampler, shot: &Shot, sample: &Sample) -> Self {
        let shown = sampler.history().view(shot.view).into_iter().flat_map(|view| view.iter());
        let ahead = shot.aim().direction();
        let others = shown.filter(|&(player, _)| player != shot.shooter);
        let mut poses: Vec<_> =
            others.map(|(_, pose)| ((pose.chest() - shot.origin).normalized().dot(ahead), pose)).collect();
        poses.sort_by(|one, other| other.0.total_cmp(&one.0));
        let in_view = poses.iter().take(MOST_BODIES).filter(|(closeness, _)| *closeness > 0.5);
        let ray_m = shot.pellets.first().map_or(0.0, |pellet| pellet.distance_m);
        Self {
            number: shot.number,
            eye: rounded(shot.origin.to_array()),
            pellets: shot.pellets.iter().map(|pellet| pair(Angles::towards(pellet.direction))).collect(),
            reach_m: if ray_m > 0.0 { ray_m.round() } else { 10.0 },
            bodies: in_view.enumerate().map(|(rank, (_, pose))| Body::of(header, pose, rank == 0)).collect(),
            weapon: header.weapon_name(shot.weapon).to_owned(),
            outcome: "missed".to_owned(),
            enemy: sample.target.and_then(|target| sampler.entrant_of(&target)).map(|entrant| entrant.name.clone()),
            ..Self::of(sample, shot.aim())
        }
    }

    /// About what it takes as text.
    pub fn bytes(&self) -> usize {
        let bodies = self.bodies.iter().map(|body| 55 + 13 * body.ends_cm.len());
        220 + 14 * self.pellets.len() + bodies.sum::<usize>()
    }

    fn of(sample: &Sample, aim: Angles) -> Self {
        Self {
            ms: (sample.time_s * 1000.0).round() as i64,
            aim: pair(aim),
            distance_m: sample.target.map(|target| rounded([target.distance_m])[0]),
            error_deg: sample.target.map(|target| pair(target.error(aim))[0]),
            ..Self::default()
        }
    }
}

impl Body {
    fn of(header: &Header, pose: &ShownPose, is_nearest: bool) -> Self {
        let is_posed = is_nearest && (header.skeleton.rig().is_some() || pose.lean_m != 0.0);
        let ends = header.skeleton.hitboxes(pose).filter(|_| is_posed).flat_map(|hitbox| hitbox.ends);
        Self {
            stance: rounded([pose.feet.x, pose.feet.y, pose.feet.z, pose.look.yaw, pose.crouch]),
            team: team_number(pose),
            ends_cm: ends.map(|end| ((end - pose.feet) * 100.0).to_array().map(|cm| cm.round() as i16)).collect(),
        }
    }
}
