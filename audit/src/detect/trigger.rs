//! Trigger timing: whether first shots follow the crosshair's arrival by the same short delay, time after time.
//!
//! A quick shot alone proves nothing, since people anticipate. But their presses scatter, before the arrival and after.

use boresight_shared::math::Angles;

use crate::check::Check;
use crate::evidence::Evidence;
use crate::sample::Sample;

/// A shot after this long a pause is a new decision to fire.
const PAUSE_S: f64 = 0.3;
/// Shots further than this from any enemy were not meant for one.
const NEAR_DEG: f32 = 10.0;
/// A delay up to this is quicker than a reaction.
const QUICK_S: f64 = 0.15;
/// After this long on the enemy, the arrival was not what the shot answered.
const SETTLED_S: f64 = 0.3;
/// Delays this close are the same: one frame at 60 a second.
const SAME_S: f64 = 0.017;
/// A look that stays within this angle for `PAUSE_S` holds a corner.
const RESTING_DEG: f32 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Trigger {
    /// The last shot, or else the start of the segment.
    quiet_since_s: Option<f64>,
    arrived_s: Option<f64>,
    /// The last two quick delays, latest first.
    delays_s: [Option<f64>; 2],
    /// Where the look has rested, and since when.
    rest: Option<(Angles, f64)>,
}

impl Trigger {
    pub fn push(&mut self, sample: &Sample, evidence: &mut Evidence) {
        let now_s = sample.time_s;
        let is_on = sample.target.is_some_and(|target| target.is_under(sample.look));
        self.arrived_s = is_on.then(|| self.arrived_s.unwrap_or(now_s));
        let quiet_s = now_s - *self.quiet_since_s.get_or_insert(now_s);
        let rest = self.rest.filter(|(look, _)| look.turn_to(sample.look).size() <= RESTING_DEG);
        let (_, rests_since_s) = *self.rest.insert(rest.unwrap_or((sample.look, now_s)));
        if sample.shot.is_none() {
            return;
        }
        self.quiet_since_s = Some(now_s);

        let is_near = is_on || sample.target.is_some_and(|target| target.error(sample.look).size() < NEAR_DEG);
        let delay_s = self.arrived_s.map(|arrived_s| now_s - arrived_s);
        if quiet_s < PAUSE_S || !is_near || delay_s.is_some_and(|delay_s| delay_s > SETTLED_S) {
            return;
        }
        let quick_s = delay_s.filter(|&delay_s| delay_s <= QUICK_S);
        // Whoever holds a corner sees the enemy coming and times the shot, so one repeat there is often chance.
        let needed = if now_s - rests_since_s >= PAUSE_S { 2 } else { 1 };
        let is_same =
            |earlier_s: &Option<f64>| quick_s.zip(*earlier_s).is_some_and(|(one, other)| (one - other).abs() <= SAME_S);
        let repeats = self.delays_s[..needed].iter().all(is_same);
        if quick_s.is_some() {
            self.delays_s = [quick_s, self.delays_s[0]];
        }
        evidence.mark(Check::Trigger, repeats, self.arrived_s.unwrap_or(now_s), now_s);
        if let Some(delay_s) = delay_s {
            evidence.pictures.dot(Check::Trigger, now_s, [now_s as f32, delay_s as f32 * 1000.0]);
        }
    }

    pub fn end_segment(&mut self) {
        *self = Self { delays_s: self.delays_s, ..Self::default() };
    }
}
