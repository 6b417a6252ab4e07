//! Groups shots into encounters, and scores each for precision, snapping, silent aim and cancelled recoil.

use boresight_shared::math::Limit;

use super::history::History;
use super::jumps;
use super::recoil::Recoil;
use crate::check::Check;
use crate::evidence::{Clip, Encounter, Evidence};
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
        }
        if let Some(opposition) = self.recoil.opposition(&self.history, index) {
            evidence.score(Check::Recoil, opposition, time_s, time_s);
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
            returns: Mean::default(),
        });
        burst.encounter.moment.end_s = time_s;
        burst.encounter.shots += 1;
        let speed_dps = self.history.target_speed_dps(index).filter(|&speed_dps| speed_dps >= SLOWEST_TARGET_DPS);
        burst.tightness.add(yaw_error_deg.zip(speed_dps).map(|(error_deg, speed_dps)| {
            -libm::logf((error_deg / usual_error_deg(speed_dps, shot.flight)).clamp(ERROR_RATIOS[0], ERROR_RATIOS[1]))
        }));
        burst.returns.add(jumps::went_out_and_back(&self.history, index).map(|marked| f32::from(u8::from(marked))));
    }

    fn close(&mut self, evidence: &mut Evidence) {
        let Some(burst) = self.open.take() else { return };
        let Clip { start_s, end_s, .. } = burst.encounter.moment;
        for (check, mean) in [(Check::Precision, burst.tightness), (Check::SilentAim, burst.returns)] {
            if let Some(score) = mean.get() {
                evidence.score(check, score, start_s, end_s);
            }
        }
        evidence.note_encounter(burst.encounter);
    }
}
