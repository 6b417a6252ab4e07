//! Groups shots into encounters, and scores each for precision, the aim point, snapping, silent aim and cancelled recoil.

use boresight_shared::math::{Angles, Limit};

use super::history::History;
use super::jumps;
use super::pattern::SprayShot;
use super::recoil::Recoil;
use crate::check::Check;
use crate::evidence::{AIM_POINTS_M, Clip, Encounter, Evidence};
use crate::sample::{Flight, Sample, Shot};

/// A shot is judged once this much of what followed is known.
const LOOK_AHEAD_S: f64 = 0.14;
/// A pause in firing that ends an encounter.
const PAUSE_S: f64 = 0.6;
/// Longer firing counts as several encounters: errors this far apart are close to independent.
const LONGEST_S: f64 = 1.5;
/// Anyone can be exact on an enemy who crosses the view more slowly than this.
const SLOWEST_TARGET_DPS: f32 = 6.0;
/// Each shot's error counts within these multiples of the usual one, so that no lucky or wild shot rules the mean.
const ERROR_RATIOS: [f32; 2] = [0.1, 2.0];
/// People's error in yaw and pitch together is about this many times that in yaw.
const WITH_PITCH: f32 = 1.3;

/// People's median yaw error at a shot, fitted to the Quake traces.
///
/// Below 15°/s it is cut to less than those traces show, because in slower games people take time to aim.
fn usual_error_deg(target_speed_dps: f32, flight: Flight) -> f32 {
    let direct_deg = (0.9 * libm::cbrtf(target_speed_dps)).at_most(0.15 * target_speed_dps);
    match flight {
        Flight::Direct => direct_deg,
        Flight::Led => 1.3 * direct_deg,
        Flight::Lobbed => 3.0 * direct_deg,
    }
}

/// Higher for a smaller error.
fn tightness(error_deg: f32, usual_deg: f32) -> f32 {
    -libm::logf((error_deg / usual_deg).clamp(ERROR_RATIOS[0], ERROR_RATIOS[1]))
}

#[derive(Debug, Default)]
pub(super) struct Bursts {
    history: History,
    open: Option<Burst>,
    recoil: Recoil,
}

#[derive(Debug)]
struct Burst {
    encounter: Encounter,
    tightness: Mean,
    aim_points: [Mean; AIM_POINTS_M.len()],
    returns: Mean,
}

#[derive(Debug, Default)]
struct Mean {
    sum: f32,
    count: f32,
}

impl Mean {
    fn add(&mut self, value: Option<f32>) {
        if let Some(value) = value {
            self.sum += value;
            self.count += 1.0;
        }
    }

    fn get(&self) -> Option<f32> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

impl Bursts {
    pub fn push(&mut self, sample: &Sample, evidence: &mut Evidence) {
        self.history.push(sample);
        self.judge_until(sample.time_s - LOOK_AHEAD_S, evidence);
    }

    pub fn end_segment(&mut self, evidence: &mut Evidence) {
        self.judge_until(f64::INFINITY, evidence);
        self.close(evidence);
        self.history.clear();
    }

    fn judge_until(&mut self, until_s: f64, evidence: &mut Evidence) {
        while let Some(index) = self.history.next_until(until_s) {
            if let Some(shot) = self.history.samples[index].shot {
                self.judge(index, shot, evidence);
            }
            if let Some(burst) = &mut self.open {
                burst.encounter.hits += u32::from(self.history.samples[index].hit);
            }
        }
    }

    fn judge(&mut self, index: usize, shot: Shot, evidence: &mut Evidence) {
        let Sample { time_s, look, target, .. } = self.history.samples[index];
        let so_far = self.open.as_ref().map(|burst| burst.encounter.moment);
        let after_pause = so_far.is_none_or(|moment| time_s - moment.end_s > PAUSE_S);
        if after_pause || so_far.is_some_and(|moment| time_s - moment.start_s > LONGEST_S) {
            self.close(evidence);
        }
        if after_pause && let Some(snapped) = jumps::snapped(&self.history, index) {
            evidence.mark(Check::Snapping, snapped, time_s, time_s);
            evidence.pictures.line(Check::Snapping, time_s, jumps::approach(&self.history, index));
        }
        self.recoil.score(&self.history, index, evidence);
        if let Some(spray_shot) = SprayShot::at(&self.history, index) {
            evidence.mark(Check::RecoilPattern, spray_shot.has_lone_step(), time_s, time_s);
            evidence.pictures.line(Check::RecoilPattern, time_s, spray_shot.path());
        }

        let yaw_error_deg = target.map(|target| target.error(look + shot.offset).yaw.abs());
        let burst = self.open.get_or_insert_with(|| Burst {
            encounter: Encounter {
                moment: Clip { source: 0, start_s: time_s, end_s: time_s },
                shots: 0,
                hits: 0,
                distance_m: target.map(|target| target.distance_m),
                yaw_error_deg,
            },
            tightness: Mean::default(),
            aim_points: Default::default(),
            returns: Mean::default(),
        });
        burst.encounter.moment.end_s = time_s;
        burst.encounter.shots += 1;
        let speed_dps = self.history.target_speed_dps(index).filter(|&speed_dps| speed_dps >= SLOWEST_TARGET_DPS);
        if let Some((target, speed_dps)) = target.zip(speed_dps) {
            let error = target.error(look + shot.offset);
            let usual_deg = usual_error_deg(speed_dps, shot.flight);
            let miss_m = error * target.distance_m.to_radians();
            evidence.pictures.dot(Check::Precision, time_s, [-miss_m.yaw, miss_m.pitch]);
            burst.tightness.add(Some(tightness(error.yaw.abs(), usual_deg)));
            for (mean, below_m) in burst.aim_points.iter_mut().zip(AIM_POINTS_M) {
                let below_deg = (below_m / target.distance_m.at_least(0.5)).to_degrees();
                mean.add(Some(tightness((error + Angles::new(0.0, below_deg)).size(), WITH_PITCH * usual_deg)));
            }
        }
        if let Some(has_returned) = jumps::went_out_and_back(&self.history, index) {
            burst.returns.add(Some(f32::from(u8::from(has_returned))));
            evidence.pictures.line(Check::SilentAim, time_s, jumps::detour(&self.history, index));
        }
    }

    fn close(&mut self, evidence: &mut Evidence) {
        let Some(burst) = self.open.take() else { return };
        let Clip { start_s, end_s, .. } = burst.encounter.moment;
        for (check, mean) in [(Check::Precision, burst.tightness), (Check::SilentAim, burst.returns)] {
            if let Some(score) = mean.get() {
                evidence.score(check, score, start_s, end_s);
            }
        }
        for (point, mean) in burst.aim_points.iter().enumerate() {
            if let Some(score) = mean.get() {
                evidence.score_aim_point(point, score, start_s, end_s);
            }
        }
        evidence.note_encounter(burst.encounter);
    }
}
