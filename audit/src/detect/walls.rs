//! Following through walls: whether the crosshair is on a hidden enemy, and turns as that enemy moves.
//!
//! Only moments with such an enemy ahead are counted, so a crowded match accuses no more than an empty one.

use std::ops::Range;

use boresight_shared::math::wrap_deg;

use crate::check::Check;
use crate::evidence::Evidence;
use crate::sample::{Sample, Target};

const MOMENT_S: f64 = 0.25;
/// An enemy who crosses the view more slowly can be covered by a resting crosshair.
const SLOWEST_DPS: f32 = 8.0;
/// The crosshair is on the enemy within this much yaw, on average.
const NEAR_DEG: f32 = 4.0;
/// The share of the enemy's own movement that the look must take up. A faster look only sweeps past it.
const FOLLOWED_SHARE: Range<f32> = 0.4..2.5;

#[derive(Debug, Default)]
pub(super) struct Walls {
    last: Option<(f64, f32, Target)>,
    open: Sums,
}

#[derive(Debug, Default)]
struct Sums {
    span_s: f64,
    error_deg_s: f32,
    /// How far the enemy's own movement has carried it round the view, and how far the look has fallen behind it.
    own_turn_deg: f32,
    slip_deg: f32,
}

impl Walls {
    pub fn push(&mut self, sample: &Sample, evidence: &mut Evidence) {
        let error_deg = sample.unseen.map_or(0.0, |enemy| enemy.angles.turn_to(sample.look).yaw);
        let last = std::mem::replace(&mut self.last, sample.unseen.map(|enemy| (sample.time_s, error_deg, enemy)));
        let Some(((then_s, error_then_deg, _), enemy)) =
            last.zip(sample.unseen).filter(|(then, now)| then.2.id == now.id)
        else {
            self.open = Sums::default();
            return;
        };
        let sums = &mut self.open;
        let step_s = sample.time_s - then_s;
        sums.span_s += step_s;
        sums.error_deg_s += error_deg.abs() * step_s as f32;
        sums.own_turn_deg += enemy.own_yaw_dps.unwrap_or(0.0) * step_s as f32;
        sums.slip_deg += wrap_deg(error_then_deg - error_deg);
        if sums.span_s >= MOMENT_S {
            let Sums { span_s, error_deg_s, own_turn_deg, slip_deg } = std::mem::take(sums);
            if own_turn_deg.abs() >= SLOWEST_DPS * span_s as f32 {
                let error_deg = error_deg_s / span_s as f32;
                let share = 1.0 - slip_deg / own_turn_deg;
                let followed = error_deg < NEAR_DEG && FOLLOWED_SHARE.contains(&share);
                evidence.pictures.dot(Check::Walls, sample.time_s, [error_deg, share]);
                evidence.mark(Check::Walls, followed, sample.time_s - span_s, sample.time_s);
            }
        }
    }

    pub fn end_segment(&mut self) {
        *self = Self::default();
    }
}
