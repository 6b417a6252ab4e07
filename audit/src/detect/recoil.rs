//! Cancelled recoil: whether the look opposes the random part of a kick before anyone could have seen it.
//!
//! The pattern is left out, since practice learns it. Only bends from shot to shot count, since a person does pull
//! against a drift once it shows.

use boresight_shared::math::Angles;

use super::correlation::Correlation;
use crate::check::Check;
use crate::evidence::Evidence;
use crate::sample::Sample;

/// Shots further apart than this leave time to react.
const LONGEST_INTERVAL_S: f64 = 0.13;
/// Bends in one scored burst, counting yaw and pitch.
const FEWEST_BENDS: u32 = 4;
const MOST_BENDS: u32 = 12;
/// Less randomness than one mouse count cannot be cancelled.
const LEAST_BEND_DEG: f32 = 0.02;

#[derive(Clone, Copy, Debug)]
struct Fired {
    time_s: f64,
    look: Angles,
    random: Angles,
}

#[derive(Debug, Default)]
pub(super) struct Recoil {
    /// The last two shots of the burst, older first.
    shots: [Option<Fired>; 2],
    start_s: f64,
    bends: Correlation,
}

impl Recoil {
    pub fn push(&mut self, sample: &Sample, evidence: &mut Evidence) {
        let Some(random) = sample.shot.and_then(|shot| shot.random_recoil) else { return };
        let now = Fired { time_s: sample.time_s, look: sample.look, random };
        if self.shots[1].is_some_and(|last| now.time_s - last.time_s > LONGEST_INTERVAL_S) {
            self.end_burst(evidence);
        }
        if let [Some(first), Some(middle)] = self.shots {
            if self.bends.count == 0 {
                self.start_s = first.time_s;
            }
            let kick = (now.random - middle.random) - (middle.random - first.random);
            let hand = middle.look.turn_to(now.look) - first.look.turn_to(middle.look);
            self.bends.add(kick.yaw, -hand.yaw);
            self.bends.add(kick.pitch, -hand.pitch);
        }
        self.shots = [self.shots[1], Some(now)];
        if self.bends.count >= MOST_BENDS {
            self.score(evidence);
        }
    }

    fn score(&mut self, evidence: &mut Evidence) {
        let bends = std::mem::take(&mut self.bends);
        if let Some(last) = self.shots[1]
            && bends.count >= FEWEST_BENDS
            && bends.cause_size() >= LEAST_BEND_DEG
        {
            evidence.score(Check::Recoil, bends.get(), self.start_s, last.time_s);
        }
    }

    pub fn end_burst(&mut self, evidence: &mut Evidence) {
        self.score(evidence);
        self.shots = [None; 2];
    }
}
