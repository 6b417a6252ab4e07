//! Packs one player's look for the page: finely around shots, coarsely elsewhere.

use std::collections::VecDeque;

use boresight_shared::math::Limit;
use serde::Serialize;

use super::rows::Rows;
use crate::sample::Sample;

/// The page draws the look from this long before a shot to this long after it.
const BEFORE_SHOT_S: f64 = 0.6;
const AFTER_SHOT_S: f64 = 0.25;
/// Every sample this close to a shot is kept, since a spike may be one tick wide.
const AT_SHOT_S: f64 = 0.025;
const FINE_STEP_S: f64 = 0.015;
const COARSE_STEP_S: f64 = 0.06;
/// Bounds the wait for a source whose clock stands still.
const MOST_WAITING: usize = 1024;

#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub(super) struct Looks {
    rows: Rows<6>,
    /// Samples that a coming shot may yet make worth keeping.
    #[serde(skip)]
    waiting: VecDeque<Sample>,
    #[serde(skip)]
    shots_s: VecDeque<f64>,
    #[serde(skip)]
    kept_s: Option<f64>,
}

impl Looks {
    /// Gives the bytes that this added.
    pub fn push(&mut self, sample: &Sample) -> usize {
        self.shots_s.extend(sample.shot.map(|_| sample.time_s));
        self.waiting.push_back(*sample);
        self.settle_until(sample.time_s - BEFORE_SHOT_S)
    }

    pub fn settle_until(&mut self, until_s: f64) -> usize {
        let mut bytes = 0;
        while self.waiting.front().is_some_and(|sample| sample.time_s <= until_s || self.waiting.len() > MOST_WAITING) {
            let Some(Sample { time_s, look, target, unseen, .. }) = self.waiting.pop_front() else { break };
            while self.shots_s.front().is_some_and(|&shot_s| shot_s < time_s - AFTER_SHOT_S) {
                self.shots_s.pop_front();
            }
            let to_shot_s =
                self.shots_s.iter().take(16).map(|shot_s| (shot_s - time_s).abs()).fold(f64::MAX, f64::at_most);
            let step_s = if to_shot_s <= BEFORE_SHOT_S { FINE_STEP_S } else { COARSE_STEP_S };
            if to_shot_s <= AT_SHOT_S || self.kept_s.is_none_or(|kept_s| time_s - kept_s >= step_s) {
                let enemy = target.or(unseen);
                let id = enemy.map_or(0.0, |one| f64::from(one.id) + 1.0);
                let angles = enemy.unwrap_or_default().angles;
                let [yaw, pitch, enemy_yaw, enemy_pitch] =
                    [look.yaw, look.pitch, angles.yaw, angles.pitch].map(|degrees| f64::from(degrees) * 100.0);
                self.rows.push([time_s * 1000.0, yaw, pitch, id, enemy_yaw, enemy_pitch]);
                self.kept_s = Some(time_s);
                bytes += Rows::<6>::ROW_BYTES;
            }
        }
        bytes
    }
}
