//! The last moments of a segment, so that a shot can be judged by what came before and after it.

use std::collections::VecDeque;

use boresight_shared::math::wrap_deg;

use crate::sample::Sample;

/// The furthest that any detector looks back from the newest sample.
const KEPT_S: f64 = 0.6;
/// Holds `KEPT_S` at 1,000 samples a second, and bounds the work for a source whose clock stands still.
const MOST_SAMPLES: usize = 640;
/// An enemy's speed is taken over this long before a shot: about one reaction time.
const SPEED_WINDOW_S: f64 = 0.2;

#[derive(Debug, Default)]
pub(super) struct History {
    pub samples: VecDeque<Sample>,
    /// How many of the newest samples have not been handed out.
    waiting: usize,
}

impl History {
    pub fn push(&mut self, sample: &Sample) {
        while self.samples.len() > self.waiting
            && (self.samples.len() >= MOST_SAMPLES || sample.time_s - self.samples[0].time_s > KEPT_S)
        {
            self.samples.pop_front();
        }
        self.samples.push_back(*sample);
        self.waiting += 1;
    }

    /// The index of the next sample that is no later than `until_s`. Each is handed out once.
    pub fn next_until(&mut self, until_s: f64) -> Option<usize> {
        let index = self.samples.len() - self.waiting;
        let is_due = self.samples.get(index)?.time_s <= until_s || self.waiting > MOST_SAMPLES / 2;
        is_due.then(|| {
            self.waiting -= 1;
            index
        })
    }

    pub fn clear(&mut self) {
        self.samples.clear();
        self.waiting = 0;
    }

    /// The latest sample that is at least `span_s` before the one at `index`.
    pub fn before(&self, index: usize, span_s: f64) -> Option<usize> {
        let time_s = self.samples[index].time_s - span_s;
        self.samples.partition_point(|sample| sample.time_s <= time_s).checked_sub(1)
    }

    /// The earliest sample that is at least `span_s` after the one at `index`.
    pub fn after(&self, index: usize, span_s: f64) -> Option<usize> {
        let time_s = self.samples[index].time_s + span_s;
        Some(self.samples.partition_point(|sample| sample.time_s < time_s)).filter(|&found| found < self.samples.len())
    }

    pub fn ms_between(&self, from: usize, to: usize) -> f32 {
        (self.samples[to].time_s - self.samples[from].time_s) as f32 * 1000.0
    }

    /// How fast the target at `index` had been crossing the view, if it was the target all the while.
    pub fn target_speed_dps(&self, index: usize) -> Option<f32> {
        let first = self.before(index, SPEED_WINDOW_S)?;
        let target = self.samples[index].target?;
        let yaw_at =
            |at: usize| self.samples[at].target.filter(|then| then.id == target.id).map(|then| then.angles.yaw);
        let path_deg: f32 =
            (first..index).map(|at| Some(wrap_deg(yaw_at(at + 1)? - yaw_at(at)?).abs())).sum::<Option<_>>()?;
        Some(path_deg * target.yaw_scale() / (self.samples[index].time_s - self.samples[first].time_s) as f32)
    }
}
