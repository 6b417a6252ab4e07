//! One file's play, packed for the page in a bounded number of bytes. scene.js reads the form.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use boresight_replay::{Entrant, Event, Frame, Hit, Reader, Skeleton, Vec3};
use boresight_shared::math::Limit;
use boresight_shared::rules::HitboxRules;
use serde::Serialize;
use serde_json::{Value, json};

use super::budget::PageBudget;
use super::looks::Looks;
use super::rows::Rows;
use super::scenery::Scenery;
use super::shot_view::{ShotView, team_number};
use super::story::Story;
use crate::Report;
use crate::course::Course;
use crate::examine::InputFile;
use crate::sampler::Sampler;
use crate::trace::TraceReader;

const POSES_PER_S: u32 = 16;

/// Milliseconds, feet in centimetres, yaw and pitch in tenths of a degree, life, crouch in tenths, the eye's height in
/// centimetres, health in percent, and team.
type PoseRows = Rows<11>;

#[derive(Default, Serialize)]
pub(super) struct Playback {
    start_s: Option<f64>,
    end_s: f64,
    is_whole: bool,
    bones: Vec<Value>,
    #[serde(flatten)]
    scenery: Scenery,
    #[serde(flatten)]
    story: Story,
    tracks: Vec<PlayerTrack>,
    #[serde(skip)]
    track_by_identity: BTreeMap<String, usize>,
}

#[derive(Default, Serialize)]
struct PlayerTrack {
    id: String,
    name: String,
    poses: PoseRows,
    looks: Looks,
    shots: Vec<ShotView>,
    #[serde(skip)]
    sampled_until_s: Option<f64>,
}

impl Playback {
    pub fn record(source: &str, file: InputFile, report: &Report, mut budget: PageBudget) -> Self {
        let mut playback = Self::default();
        match file {
            InputFile::Replay(reader) => playback.record_replay(*reader, report, &mut budget),
            InputFile::Trace(samples) => playback.record_trace(*samples, source, report, &mut budget),
        }
        for track in &mut playback.tracks {
            track.looks.settle_until(f64::INFINITY);
        }
        Self { is_whole: budget.is_whole, ..playback }
    }

    fn reach(&mut self, time_s: f64) {
        self.start_s = Some(self.start_s.map_or(time_s, |start_s| start_s.at_most(time_s)));
        self.end_s = self.end_s.at_least(time_s);
    }

    fn record_trace(&mut self, mut reader: TraceReader, source: &str, report: &Report, budget: &mut PageBudget) {
        self.set_bones(&Skeleton::new(&HitboxRules::default()));
        let listed: BTreeSet<&str> = report.players.iter().map(|player| player.id.as_str()).collect();
        while let Some(Ok(sample)) = reader.next() {
            let (id, name) = reader.player().map_or((source, source), |player| (&player.identity, &player.name));
            if !listed.contains(id) || !budget.keeps(sample.time_s) {
                continue;
            }
            self.reach(sample.time_s);
            let track = self.track_of(id, name);
            // A track has one timeline, so a trace whose clock starts again shows only what is new.
            if track.sampled_until_s.is_some_and(|until_s| sample.time_s < until_s) {
                budget.is_whole = false;
                continue;
            }
            track.sampled_until_s = Some(sample.time_s);
            budget.used += track.looks.push(&sample);
            if let Some(shot) = sample.shot {
                let number = track.shots.last().map_or(0, |last| last.number + 1);
                let shot = ShotView::of_trace(&sample, sample.look + shot.offset, number);
                budget.used += shot.bytes();
                track.shots.push(shot);
            }
            if let Some(shot) = track.shots.last_mut().filter(|_| sample.hit) {
                shot.hit = true;
                shot.outcome = "hit".to_owned();
            }
        }
    }

    fn record_replay(&mut self, mut reader: Reader<impl Read>, report: &Report, budget: &mut PageBudget) {
        let header = reader.header().clone();
        let listed: BTreeSet<&str> = report.players.iter().map(|player| player.id.as_str()).collect();
        self.set_bones(&header.skeleton);
        self.scenery = Scenery::of(&header.level);
        let mut course = Course::new(&header);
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
            course.follow(&header, &frame);
            self.story.follow(&header, &frame, &course, &sampler);
            self.scenery.follow_smoke(&header, &frame);
            if !keeps {
                continue;
            }
            self.reach(now_s);
            for (shot, sample) in shots {
                if let Some(entrant) = sampler.entrant(shot.shooter) {
                    let shot = ShotView::recorded(&header, &sampler, &shot, &sample);
                    budget.used += shot.bytes();
                    self.track(entrant).shots.push(shot);
                }
            }
            for event in &frame.events {
                if let Event::Hit(hit) = event {
                    self.add_hit(&sampler, hit);
                }
            }
            if frame.tick.0.is_multiple_of((header.tick_rate.hz() / POSES_PER_S).into()) {
                budget.used += self.add_poses(&sampler, &frame, now_s);
                budget.used += self.scenery.sample_movers(sampler.level(), &frame, now_s);
            }
        }
        self.story.finish(course);
    }

    fn track(&mut self, entrant: &Entrant) -> &mut PlayerTrack {
        self.track_of(&entrant.identity, &entrant.name)
    }

    fn track_of(&mut self, identity: &str, name: &str) -> &mut PlayerTrack {
        let index = self.track_by_identity.get(identity).copied().unwrap_or(self.tracks.len());
        if index == self.tracks.len() {
            self.track_by_identity.insert(identity.to_owned(), index);
            self.tracks.push(PlayerTrack { id: identity.to_owned(), name: name.to_owned(), ..PlayerTrack::default() });
        }
        &mut self.tracks[index]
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
        for player in frame.poses.players().iter() {
            let Some((entrant, pose)) = sampler.entrant(player).zip(frame.poses.shown(player)) else { continue };
            let [x, y, z] = (pose.feet * 100.0).to_array().map(f64::from);
            let [yaw, pitch, crouch] = [pose.look.yaw, pose.look.pitch, pose.crouch].map(|it| f64::from(it) * 10.0);
            let [eye, health] = [pose.eye().y - pose.feet.y, pose.health].map(|it| f64::from(it) * 100.0);
            let team = team_number(&pose).into();
            let row = [now_s * 1000.0, x, y, z, yaw, pitch, pose.life.into(), crouch, eye, health, team];
            self.track(entrant).poses.push(row);
        }
        frame.poses.players().count() as usize * PoseRows::ROW_BYTES
    }

    fn set_bones(&mut self, skeleton: &Skeleton) {
        for bone in skeleton.bones() {
            self.bones.push(json!({
                "part": bone.standing.part,
                "radius_m": bone.standing.radius_m,
                "standing": bone.standing.ends.map(Vec3::to_array),
                "crouched": bone.crouched.map(Vec3::to_array),
            }));
        }
    }
}
