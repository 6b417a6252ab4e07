//! One movement of the hand. Once begun it runs its course, with the bell-shaped speed of least jerk.

use boresight_shared::math::{Angles, Limit};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stroke {
    turn: Angles,
    duration_s: f32,
    /// The share of the time that has passed.
    progress: f32,
}

fn share_covered(progress: f32) -> f32 {
    progress * progress * progress * (10.0 - progress * (15.0 - 6.0 * progress))
}

impl Stroke {
    /// Longer strokes take longer, but far less than in proportion.
    pub fn new(turn: Angles, slowness: f32) -> Self {
        Self { turn, duration_s: slowness * (0.1 + 0.016 * turn.size().sqrt()), progress: 0.0 }
    }

    /// The turn made in the next `elapsed_s`.
    pub fn advance(&mut self, elapsed_s: f32) -> Angles {
        let before = self.progress;
        self.progress = (before + elapsed_s / self.duration_s.at_least(1e-6)).at_most(1.0);
        self.turn * (share_covered(self.progress) - share_covered(before))
    }

    /// The turn still to come.
    pub fn remaining(&self) -> Angles {
        self.turn * (1.0 - share_covered(self.progress))
    }

    pub fn duration_s(&self) -> f32 {
        self.duration_s
    }
}
