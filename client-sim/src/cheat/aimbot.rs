//! What an aimbot adds to the player's own look.

use boresight_client::Angles;

/// The time constant with which a smooth aimbot closes in.
const EASE_S: f32 = 0.03;
/// The time constant with which the look returns to the hand.
const RELEASE_S: f32 = 0.15;

#[derive(Debug, Default)]
pub struct Aimbot {
    offset: Angles,
}

impl Aimbot {
    /// All of `correction` at once.
    pub fn snap(&mut self, correction: Option<Angles>, elapsed_s: f32) -> Angles {
        self.offset = correction.unwrap_or(self.offset);
        self.ease(correction, elapsed_s)
    }

    /// Moves towards `correction`, or without one lets go.
    pub fn ease(&mut self, correction: Option<Angles>, elapsed_s: f32) -> Angles {
        let (goal, time_s) = correction.map_or((Angles::ZERO, RELEASE_S), |goal| (goal, EASE_S));
        self.offset += (goal - self.offset) * (elapsed_s / (time_s + elapsed_s));
        self.offset
    }
}
