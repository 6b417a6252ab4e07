//! A scripted spray: whether the look answers each kick of a fixed pattern in one lone step.
//!
//! Practice can learn where a spray goes, so how well it is held proves nothing. But a hand pulls evenly from one shot
//! to the next, and cannot start and stop ten times a second.

use std::ops::Range;

use boresight_shared::math::{Angles, Limit};

use super::history::History;
use super::recoil;

/// A smaller kick drowns in the movement of the hand.
const LEAST_KICK_DEG: f32 = 0.4;
/// The answer is sought in the frames that end this soon after the shot.
const ANSWER_S: f64 = 0.05;
/// An even pull looks like lone steps at a low frame rate. So the look must have moved this often in frames this short.
const FEWEST_SHORT_FRAMES: usize = 3;
const SHORT_FRAME_S: f64 = 0.035;
/// How much further against the kick a step must go than both of its neighbours, as a share of the kick.
const LONE_SHARE: Range<f32> = 0.45..1.5;

/// A shot of a spray, and the kick that carried the aim on to the next.
pub(super) struct SprayShot<'a> {
    history: &'a History,
    index: usize,
    next: usize,
    kick: Angles,
}

impl<'a> SprayShot<'a> {
    /// `None` unless another shot follows at once. A kick with a random part is left to `Recoil`, which is surer.
    pub fn at(history: &'a History, index: usize) -> Option<Self> {
        let shot = history.samples[index].shot.filter(|shot| recoil::random_kick(shot).is_none())?;
        let next = (index + 1..history.samples.len()).find(|&at| history.samples[at].shot.is_some())?;
        let kick = history.samples[next].shot?.offset - shot.offset;
        let is_measurable = kick.size() >= LEAST_KICK_DEG && has_short_frames(history);
        is_measurable.then_some(Self { history, index, next, kick })
    }

    /// Whether one frame has undone much of the kick, and the frames on both sides have not.
    pub fn has_lone_step(&self) -> bool {
        let samples = &self.history.samples;
        let shot_s = samples[self.index].time_s;
        let step = |at: usize| self.pulled(samples[at - 1].look, samples[at].look);
        let has_moved = |&at: &usize| samples[at].look != samples[at - 1].look;
        let is_near = |at: usize, other: usize| (samples[other].time_s - samples[at].time_s).abs() <= ANSWER_S;
        let mut answers = (self.index + 1..self.next).take_while(|&at| samples[at].time_s <= shot_s + ANSWER_S);
        answers.any(|at| {
            let neighbours = [(1..at).rfind(has_moved), (at + 1..samples.len()).find(has_moved)];
            let near = neighbours.into_iter().flatten().filter(|&other| is_near(at, other));
            LONE_SHARE.contains(&(step(at) - near.map(step).fold(0.0, f32::at_least)))
        })
    }

    /// The share of the kick that has been pulled back, by the milliseconds since the shot.
    pub fn path(&self) -> impl Iterator<Item = [f32; 2]> {
        let shot = self.history.samples[self.index];
        let samples = self.history.samples.range(self.index..=self.next);
        samples.map(move |sample| [(sample.time_s - shot.time_s) as f32 * 1000.0, self.pulled(shot.look, sample.look)])
    }

    fn pulled(&self, from: Angles, to: Angles) -> f32 {
        let turn = from.turn_to(to);
        -(turn.yaw * self.kick.yaw + turn.pitch * self.kick.pitch) / (self.kick.size() * self.kick.size())
    }
}

fn has_short_frames(history: &History) -> bool {
    let pairs = history.samples.iter().zip(history.samples.iter().skip(1));
    let moves_s = pairs.filter(|(from, to)| from.look != to.look).map(|(_, to)| to.time_s);
    let frames_s = moves_s.clone().zip(moves_s.skip(1)).map(|(from_s, to_s)| to_s - from_s);
    frames_s.filter(|&frame_s| frame_s <= SHORT_FRAME_S).count() >= FEWEST_SHORT_FRAMES
}
