//! Cancelled recoil: whether the look opposes the random part of a kick before anyone could have seen it.
//!
//! The pattern is left out, since practice learns it. What is left is a fresh draw for each shot, and all else that
//! goes into a score is older than the draw or blind to it. So an honest score is zero on average, whoever plays, and
//! each shot is a trial of its own.

use boresight_shared::math::{Angles, Limit};

use super::history::History;
use crate::check::Check;
use crate::evidence::Evidence;
use crate::sample::Shot;

/// The first frame that can answer a kick is recorded this long after the shot, or later.
const ANSWER_S: f64 = 0.01;
/// The look's bend is taken over single frames, or over pairs of frames that are shorter than this.
const SHORT_FRAME_S: f64 = 0.0094;
/// The bend that a resting hand makes by itself, and what each degree of its last step adds.
const NOISE_DEG: f32 = 0.06;
const NOISE_PER_STEP: f32 = 0.2;
/// Less than a mouse count cannot be cancelled, and more than `FULL_KICK_DEG` counts no further.
const LEAST_KICK_DEG: f32 = 0.02;
const FULL_KICK_DEG: f32 = 0.3;
/// How much each shot moves the usual bend.
const LEARNING_SHARE: f32 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Recoil {
    /// The pull against the pattern, which would otherwise drown the rest.
    usual_bend: Angles,
}

impl Recoil {
    /// Scores how far the look's bend at the shot at `index` opposes its kick, from −1 to 1.
    pub fn score(&mut self, history: &History, index: usize, evidence: &mut Evidence) {
        let Some(kick) = history.samples[index].shot.as_ref().and_then(random_kick) else { return };
        let Some((before, after)) = steps_around(history, index) else { return };
        let bend = after - before - self.usual_bend;
        self.usual_bend += bend * (LEARNING_SHARE / bend.size().at_least(1.0));
        let axis = |bend_deg: f32, kick_deg: f32, step_deg: f32| {
            let noise_deg = NOISE_DEG + NOISE_PER_STEP * step_deg.abs();
            let bend = bend_deg / (1.5 * noise_deg);
            let kick = kick_deg / FULL_KICK_DEG;
            -bend.clamp(-1.0, 1.0) * kick.clamp(-1.0, 1.0) * NOISE_DEG / noise_deg
        };
        let opposition = (axis(bend.yaw, kick.yaw, before.yaw) + axis(bend.pitch, kick.pitch, before.pitch)) / 2.0;
        let time_s = history.samples[index].time_s;
        evidence.score(Check::Recoil, opposition, time_s, time_s);
        let point = if kick.yaw.abs() > kick.pitch.abs() { [kick.yaw, bend.yaw] } else { [kick.pitch, bend.pitch] };
        evidence.pictures.dot(Check::Recoil, time_s, point);
    }
}

/// The random part of a shot's kick, if it is large enough to cancel.
pub(super) fn random_kick(shot: &Shot) -> Option<Angles> {
    shot.random_kick.filter(|kick| kick.size() >= LEAST_KICK_DEG)
}

/// The look's last step that cannot answer the shot at `index`, and its first that can. A kick starts more sharply
/// than any hand does. Steps are counted in the player's frames, since ticks would cut those into uneven stairs.
fn steps_around(history: &History, index: usize) -> Option<(Angles, Angles)> {
    let answer_s = history.samples[index].time_s + ANSWER_S;
    let mut last_look = None;
    let ticks = history.samples.iter().filter(|sample| sample.shot.is_none());
    let frames: Vec<_> = ticks.filter(|tick| last_look.replace(tick.look) != Some(tick.look)).collect();
    let answer = frames.partition_point(|frame| frame.time_s < answer_s);
    let frame_s = (frames.get(answer)?.time_s - frames[answer.checked_sub(4)?].time_s) / 4.0;
    let stride = if frame_s < SHORT_FRAME_S { 2 } else { 1 };
    let middle = frames[answer - 1].look;
    Some((frames[answer - 1 - stride].look.turn_to(middle), middle.turn_to(frames.get(answer - 1 + stride)?.look)))
}
