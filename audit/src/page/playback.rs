//! One file's play, packed for the page in a bounded number of bytes. scene.js reads the form.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use boresight_replay::{Angles, Entrant, Event, Frame, Header, Hit, Level, Reader, Shot, Skeleton, Vec3};
use boresight_shared::math::Limit;
use boresight_shared::rules::HitboxRules;
use serde::Serialize;
use serde_json::{Value, json};

use super::looks::{Looks, Rows};
use crate::examine::InputFile;
use crate::sample::Sample;
use crate::sampler::Sampler;
use crate::{Clip, Report};

/// Play kept on each side of a finding's moment.
const CLIP_MARGIN_S: f64 = 2.0;
const POSES_PER_S: u32 = 16;
/// A larger level keeps its largest triangles.
const MOST_TRIANGLES: usize = 60_000;
/// The players nearest the aim that each shot's view shows.
const MOST_BODIES: usize = 4;
const SHOT_BYTES: usize = 330;
/// A standing player's eye, for drawing a trace's enemy.
const EYE_HEIGHT_M: f32 = 1.65;

/// Decides which play fits on the page.
pub(super) struct PageBudget {
    bytes: usize,
    used: usize,
    from_s: f64,
    clips_s: Vec<[f64; 2]>,
    is_whole: bool,
}

impl PageBudget {
    pub fn new<'a>(bytes: usize, from_s: f64, moments: impl Iterator<Item = &'a Clip>) -> Self {
        let clips_s = moments.map(|moment| [moment.start_s - CLIP_MARGIN_S, moment.end_s + CLIP_MARGIN_S]).collect();
        Self { bytes, used: 0, from_s, clips_s, is_whole: true }
    }

    /// The clips of findings may take a second budget of the same size.
    fn keeps(&mut self, time_s: f64) -> bool {
        let is_in_clip = || self.clips_s.iter().any(|[from_s, to_s]| (from_s..=to_s).contains(&&time_s));
        let keeps = (time_s >= self.from_s && self.used < self.bytes) || (self.used < 2 * self.bytes && is_in_clip());
        self.is_whole &= keeps;
        keeps
    }
}

#[derive(Default, Serialize)]
pub(super) struct Playback {
    source: usize,
    start_s: Option<f64>,
    end_s: f64,
    is_whole: bool,
    bounds: [[f32; 3]; 2],
    corners_cm: Rows<3>,
    bones: Vec<Value>,
    seats: Vec<PlayerTrack>,
    #[serde(skip)]
    track_by_identity: BTreeMap<String, usize>,
}

#[derive(Default, Serialize)]
struct PlayerTrack {
    id: String,
    name: String,
    poses: Rows<6>,
    looks: Looks,
    shots: Vec<ShotView>,
}

#[derive(Default, Serialize)]
struct ShotView {
    #[serde(skip)]
    number: u32,
    ms: i64,
    eye: [f32; 3],
    aim: [f32; 2],
    pellets: Vec<[f32; 2]>,
    reach_m: f32,
    distance_m: Option<f32>,
    /// Feet, yaw and crouch.
    bodies: Vec<[f32; 5]>,
    hit: bool,
    weapon: String,
    outcome: String,
    error_deg: Option<f32>,
}

fn rounded<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|value| (value * 100.0).round() / 100.0)
}

fn pair(angles: Angles) -> [f32; 2] {
    rounded([angles.yaw, angles.pitch])
}

impl Playback {
    pub fn record(source: usize, file: InputFile, report: &Report, mut budget: PageBudget) -> Self {
        let mut playback = Self { source, ..Self::default() };
        match file {
            InputFile::Replay(reader) => playback.record_replay(*reader, report, &mut budget),
            InputFile::Trace(samples) => playback.record_trace(samples.flatten(), &report.sources[source], &mut budget),
        }
        for track in &mut playback.seats {
            track.looks.settle_until(f64::INFINITY);
        }
        Self { is_whole: budget.is_whole, ..playback }
    }

    fn reach(&mut self, time_s: f64) {
        self.start_s.get_or_insert(time_s);
        self.end_s = self.end_s.at_least(time_s);
    }

    fn record_trace(&mut self, samples: impl Iterator<Item = Sample>, id: &str, budget: &mut PageBudget) {
        self.set_bones(&Skeleton::new(&HitboxRules::default()));
        let mut track = PlayerTrack { id: id.to_owned(), ..PlayerTrack::default() };
        for sample in samples {
            // The viewer has one timeline, so a trace whose clock starts again shows only what is new.
            if self.start_s.is_some() && sample.time_s < self.end_s || !budget.keeps(sample.time_s) {
                continue;
            }
            self.reach(sample.time_s);
            budget.used += track.looks.push(&sample);
            if let Some(shot) = sample.shot {
                let bodies = sample.target.map(|target| {
                    let feet = target.angles.direction() * target.distance_m - Vec3::UP * EYE_HEIGHT_M;
                    rounded([feet.x, feet.y, feet.z, target.angles.yaw + 180.0, 0.0])
                });
                let aim = sample.look + shot.offset;
                let pellets = vec![pair(aim)];
                let outcome = "no hit is recorded".to_owned();
                track.shots.push(ShotView {
                    pellets,
                    outcome,
                    bodies: bodies.into_iter().collect(),
                    ..ShotView::of(&sample, aim)
                });
                budget.used += SHOT_BYTES;
            }
            if let Some(shot) = track.shots.last_mut().filter(|_| sample.hit) {
                shot.hit = true;
                shot.outcome = "hit".to_owned();
            }
        }
        self.seats.push(track);
    }

    fn record_replay(&mut self, mut reader: Reader<impl Read>, report: &Report, budget: &mut PageBudget) {
        let header = reader.header().clone();
        let listed: BTreeSet<&str> = report.players.iter().map(|player| player.id.as_str()).collect();
        self.set_bones(&header.skeleton);
        self.set_level(&header.level);
        let mut sampler = Sampler::new(&header);
        for frame in crate::lost_joins::frames(&mut reader) {
            let now_s = header.seconds_at(frame.tick.end());
            let keeps = budget.keeps(now_s);
            let mut shots = Vec::new();
            sampler.push(&frame, |entrant, sample, shot| {
                if keeps && listed.contains(entrant.identity.as_str()) {
                    budget.used += self.track(entrant).looks.push(sample);
                    shots.extend(shot.map(|shot| (shot.clone(), *sample)));
                }
            });
            if !keeps {
                continue;
            }
            self.reach(now_s);
            budget.used += shots.len() * SHOT_BYTES;
            for (shot, sample) in shots {
                if let Some(entrant) = sampler.entrant(shot.shooter) {
                    self.track(entrant).shots.push(ShotView::recorded(&header, &sampler, &shot, &sample));
                }
            }
            for event in &frame.events {
                if let Event::Hit(hit) = event {
                    self.add_hit(&sampler, hit);
                }
            }
            if frame.tick.0.is_multiple_of((header.tick_rate.hz() / POSES_PER_S).into()) {
                budget.used += self.add_poses(&sampler, &frame, now_s);
            }
        }
    }

    fn track(&mut self, entrant: &Entrant) -> &mut PlayerTrack {
        let index = self.track_by_identity.get(&entrant.identity).copied().unwrap_or(self.seats.len());
        if index == self.seats.len() {
            self.track_by_identity.insert(entrant.identity.clone(), index);
            self.seats.push(PlayerTrack {
                id: entrant.identity.clone(),
                name: entrant.name.clone(),
                ..PlayerTrack::default()
            });
        }
        &mut self.seats[index]
    }

    fn add_hit(&mut self, sampler: &Sampler, hit: &Hit) {
        let Some((shooter, victim)) = sampler.entrant(hit.shooter).zip(sampler.entrant(hit.victim)) else { return };
        let mut recent = self.track(shooter).shots.iter_mut().rev().take(256);
        if let Some(shot) = recent.find(|shot| shot.number == hit.shot && !shot.hit) {
            shot.hit = true;
            shot.outcome = format!("hit {} in the {} for {}", victim.name, hit.part.name(), hit.damage);
        }
    }

    fn add_poses(&mut self, sampler: &Sampler, frame: &Frame, now_s: f64) -> usize {
        for (player, pose) in frame.poses.iter() {
            if let Some(entrant) = sampler.entrant(player) {
                let pose = pose.shown();
                let [x, y, z] = (pose.feet * 100.0).to_array().map(f64::from);
                self.track(entrant).poses.push([now_s * 1000.0, x, y, z, pose.look.yaw.into(), pose.life.into()]);
            }
        }
        frame.poses.players().count() as usize * Rows::<6>::ROW_BYTES
    }

    fn set_bones(&mut self, skeleton: &Skeleton) {
        let bones = skeleton.bones().iter().map(|bone| {
            let standing = bone.standing.ends.map(Vec3::to_array);
let crouched = bone.crouched.map(Vec3::to_array);
            json!({"part": bone.standing.part, "radius_m": bone.standing.radius_m, "standing": standing, "crouched": crouched})
        });
        self.bones = bones.collect();
    }

    fn set_level(&mut self, level: &Level) {
        let data = level.data();
        let (least, greatest) = level.bounds();
        self.bounds = [least, greatest].map(Vec3::to_array);
        let opaque = data.faces.iter().filter(|(_, surface)| surface.stops_sight());
        let mut triangles: Vec<_> = opaque.map(|(corners, _)| corners.map(|at| data.vertices[at as usize])).collect();
        if triangles.len() > MOST_TRIANGLES {
            let size = |[a, b, c]: &[Vec3; 3]| (*b - *a).cross(*c - *a).length();
            triangles.select_nth_unstable_by(MOST_TRIANGLES, |one, other| size(other).total_cmp(&size(one)));
        }
        for corner in triangles.into_iter().take(MOST_TRIANGLES).flatten() {
            self.corners_cm.push((corner * 100.0).to_array().map(f64::from));
        }
    }
}

impl ShotView {
    fn of(sample: &Sample, aim: Angles) -> Self {
        Self {
            ms: (sample.time_s * 1000.0).round() as i64,
            aim: pair(aim),
            distance_m: sample.target.map(|target| rounded([target.distance_m])[0]),
            error_deg: sample.target.map(|target| pair(target.error(aim))[0]),
            ..Self::default()
        }
    }

    fn recorded(header: &Header, sampler: &Sampler, shot: &Shot, sample: &Sample) -> Self {
        let shown = sampler.history().view(shot.view).into_iter().flat_map(|view| view.iter());
        let ahead = shot.aim().direction();
        let others = shown.filter(|&(player, _)| player != shot.shooter);
        let mut bodies: Vec<_> =
            others.map(|(_, pose)| ((pose.chest() - shot.origin).normalized().dot(ahead), pose)).collect();
        bodies.sort_by(|one, other| other.0.total_cmp(&one.0));
        let in_view = bodies.iter().take(MOST_BODIES).filter(|(closeness, _)| *closeness > 0.5);
        let ray_m = shot.pellets.first().map_or(0.0, |pellet| pellet.distance_m);
        Self {
            number: shot.number,
            eye: rounded(shot.origin.to_array()),
            pellets: shot.pellets.iter().map(|pellet| pair(Angles::towards(pellet.direction))).collect(),
            reach_m: if ray_m > 0.0 { ray_m.round() } else { 10.0 },
            bodies: in_view.map(|(_, at)| rounded([at.feet.x, at.feet.y, at.feet.z, at.look.yaw, at.crouch])).collect(),
            weapon: header.weapon_name(shot.weapon).to_owned(),
            outcome: "missed".to_owned(),
            ..Self::of(sample, shot.aim())
        }
    }
}
