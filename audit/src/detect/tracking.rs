//! Lag-free tracking: whether the look changes speed in the same instant as the enemy.
//!
//! A person matches a steady crossing with no lag at all, so only changes of speed count: those take a reaction time.

use boresight_shared::math::{Limit, lerp, wrap_deg};

use super::correlation::Correlation;
use crate::check::Check;
use crate::evidence::Evidence;
use crate::sample::{Sample, Target};

/// Both paths are resampled at this step, which the slowest common traces just resolve.
const GRID_S: f64 = 1.0 / 32.0;
/// The enemy is being tracked while the look is this near it.
const NEAR_YAW_DEG: f32 = 10.0;
const NEAR_PITCH_DEG: f32 = 20.0;
/// An encounter's length in grid steps.
const FEWEST_STEPS: u32 = 10;
const MOST_STEPS: u32 = 32;
/// The least root mean square of the enemy's bends: below it they drown in the rounding of poses.
const LEAST_BEND_DEG: f32 = 0.15;

/// Yaws, unwrapped, since the encounter began.
#[derive(Clone, Copy, Debug, Default)]
struct Point {
    look_deg: f32,
    target_deg: f32,
}

#[derive(Debug, Default)]
pub(super) struct Tracking {
    last: Option<(f64, f32, Target)>,
    at: Point,
    next_grid_s: f64,
    /// The newest grid points, oldest first, and how many of them are real.
    grid: [Point; 5],
    filled: usize,
    bends: Correlation,
}

impl Tracking {
    pub fn push(&mut self, sample: &Sample, evidence: &mut Evidence) {
        let near = sample.target.filter(|target| {
            let error = target.angles.turn_to(sample.look);
            error.yaw.abs() < NEAR_YAW_DEG && error.pitch.abs() < NEAR_PITCH_DEG
        });
        match (self.last, near) {
            (Some((then_s, look_deg, then)), Some(target)) if then.id == target.id => {
                let span_s = sample.time_s - then_s;
                let whole_turn_deg = wrap_deg(target.angles.yaw - then.angles.yaw);
                let turn_deg = target.own_yaw_dps.map_or(whole_turn_deg, |speed_dps| speed_dps * span_s as f32);
                let to = Point {
                    look_deg: self.at.look_deg + wrap_deg(sample.look.yaw - look_deg),
                    target_deg: self.at.target_deg + turn_deg,
                };
                self.advance(then_s, span_s, to, evidence);
            }
            (None, None) => return,
            _ => {
                self.end_encounter(evidence);
                self.next_grid_s = sample.time_s;
            }
        }
        self.last = near.map(|target| (sample.time_s, sample.look.yaw, target));
    }

    fn advance(&mut self, from_s: f64, span_s: f64, to: Point, evidence: &mut Evidence) {
        while self.next_grid_s < from_s + span_s {
            let share = ((self.next_grid_s - from_s) / span_s) as f32;
            self.grid.rotate_left(1);
            self.grid[4] = Point {
                look_deg: lerp(self.at.look_deg, to.look_deg, share),
                target_deg: lerp(self.at.target_deg, to.target_deg, share),
            };
            self.filled += 1;
            self.next_grid_s += GRID_S;
            if self.filled >= self.grid.len() {
                let [first, _, middle, _, last] = self.grid;
                let target_bend_deg = first.target_deg - 2.0 * middle.target_deg + last.target_deg;
                let look_bend_deg = first.look_deg - 2.0 * middle.look_deg + last.look_deg;
                self.bends.add(target_bend_deg, look_bend_deg);
                if target_bend_deg.abs() >= LEAST_BEND_DEG {
                    evidence.pictures.dot(Check::Tracking, self.next_grid_s, [target_bend_deg, look_bend_deg]);
                }
            }
            if self.bends.count == MOST_STEPS {
                self.score(evidence);
            }
        }
        self.at = to;
    }

    fn score(&mut self, evidence: &mut Evidence) {
        let bends = std::mem::take(&mut self.bends);
        if bends.count >= FEWEST_STEPS && bends.cause_size() >= LEAST_BEND_DEG {
            let start_s = self.next_grid_s - f64::from(bends.count + 4) * GRID_S;
            evidence.score(Check::Tracking, bends.get(), start_s.at_least(0.0), self.next_grid_s);
        }
    }

    pub fn end_encounter(&mut self, evidence: &mut Evidence) {
        self.score(evidence);
        *self = Self::default();
    }
}
