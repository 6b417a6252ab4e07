//! What the player has seen of one enemy, handed on only once it is old enough to act on.

use std::collections::VecDeque;

use boresight_shared::math::{Angles, Limit};

/// Frames closer together than this add nothing. With the longest delay it bounds the queue at about 50.
const SPACING_S: f64 = 0.004;
/// How long the eye takes to judge a new speed.
const SPEED_SMOOTHING_S: f32 = 0.05;
/// Nobody follows anything faster, and a teleport must not fling the hand.
const FASTEST_DPS: f32 = 300.0;

/// One look at an enemy.
#[derive(Clone, Copy, Debug)]
pub(super) struct Observation {
    pub time_s: f64,
    pub angles: Angles,
    /// Degrees a second.
    pub velocity: Angles,
    /// How far recoil had the sights off the hand's aim.
    pub drift: Angles,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Eye {
    observations: VecDeque<Observation>,
}

impl Eye {
    pub fn forget(&mut self) {
        self.observations.clear();
    }

    /// Takes in this frame, and gives the latest sight that is `delay_s` old, if there is one yet.
    pub fn see(&mut self, time_s: f64, angles: Angles, drift: Angles, delay_s: f32) -> Option<Observation> {
        match self.observations.back() {
            None => self.observations.push_back(Observation { time_s, angles, velocity: Angles::ZERO, drift }),
            Some(last) if time_s - last.time_s >= SPACING_S => {
                let elapsed_s = (time_s - last.time_s) as f32;
                let mut now = last.angles.turn_to(angles) * (1.0 / elapsed_s);
                now = now * (FASTEST_DPS / now.size().at_least(FASTEST_DPS));
                let velocity = last.velocity + (now - last.velocity) * (elapsed_s / (SPEED_SMOOTHING_S + elapsed_s));
                self.observations.push_back(Observation { time_s, angles, velocity, drift });
            }
            Some(_) => {}
        }
        let is_old = |observation: &Observation| time_s - observation.time_s >= f64::from(delay_s);
        while self.observations.get(1).is_some_and(is_old) {
            self.observations.pop_front();
        }
        self.observations.front().copied().filter(is_old)
    }
}
