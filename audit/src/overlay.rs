//! Lays assistance over a person's samples, to measure what the checks catch on real play.

use boresight_shared::math::Limit;

use crate::sample::Sample;

/// A kind of help, with its strength from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assistance {
    /// Pulls the look this share of the way to the enemy, easing in over `ease_s` before each shot and out after it.
    Pull {
        /// The share of the error that is gone at the shot.
        share: f32,
        /// Zero moves the shot's own sample alone, as silent aim does.
        ease_s: f64,
    },
    /// Takes this share off the error whenever an enemy is near the crosshair, firing or not.
    Follow(f32),
    /// Replaces the player's shots with one that comes this many seconds after the crosshair meets an enemy.
    Trigger(f64),
}

/// Following fades out between half of this angle and all of it.
const FOLLOW_CONE_DEG: f32 = 30.0;
/// The automatic trigger's rest between shots.
const TRIGGER_REST_S: f64 = 0.4;

impl Assistance {
    /// The samples as they would be with this help. The person does not adapt to it.
    pub fn lay_over(self, samples: &[Sample]) -> Vec<Sample> {
        let mut helped = samples.to_vec();
        match self {
            Self::Pull { share, ease_s } => {
                let shots_s: Vec<f64> = samples.iter().filter(|one| one.shot.is_some()).map(|one| one.time_s).collect();
                for sample in &mut helped {
                    let next = shots_s.partition_point(|&shot_s| shot_s < sample.time_s);
                    let around = shots_s.iter().skip(next.saturating_sub(1)).take(2);
                    let apart_s = around.map(|shot_s| (shot_s - sample.time_s).abs()).fold(f64::INFINITY, f64::at_most);
                    pull(sample, share * ease(1.0 - (apart_s / ease_s.at_least(1e-9)) as f32));
                }
            }
            Self::Follow(share) => {
                for sample in &mut helped {
                    let off_deg = sample.target.map_or(180.0, |target| target.error(sample.look).size());
                    pull(sample, share * ease(2.0 - 2.0 * off_deg / FOLLOW_CONE_DEG));
                }
            }
            Self::Trigger(delay_s) => {
                let mut arrived_s = None;
                let mut ready_s = f64::MIN;
                for sample in &mut helped {
                    let is_on = sample.target.is_some_and(|target| target.is_under(sample.look));
                    arrived_s = is_on.then(|| arrived_s.unwrap_or(sample.time_s));
                    let fires = arrived_s.is_some_and(|at_s| at_s >= ready_s && sample.time_s >= at_s + delay_s);
                    sample.shot = fires.then(Default::default);
                    if fires {
                        ready_s = sample.time_s + TRIGGER_REST_S;
                    }
                }
            }
        }
        helped
    }
}

fn pull(sample: &mut Sample, share: f32) {
    if let Some(target) = sample.target {
        sample.look += sample.look.turn_to(target.angles) * share;
    }
}

/// A smooth step from 0 to 1.
fn ease(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}
