//! A player's body: all that the move step changes.

use serde::{Deserialize, Serialize};

use crate::level::{MAX_REACH_M, MoverId};
use crate::math::Vec3;
use crate::stature::Stature;

/// Pushes add up to this speed at most.
const MAX_PUSHED_MPS: f32 = 100.0;

/// Where a player is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// The point between the feet.
    pub feet: Vec3,
    /// In metres a second. On a mover, it is relative to that.
    pub velocity: Vec3,
    /// From 0, standing, to 1, crouched.
    pub crouch: f32,
    /// Whether it stands on something.
    pub grounded: bool,
    /// The mover that it stands on.
    pub mover: Option<MoverId>,
    /// Whether it sprints.
    pub is_sprinting: bool,
    /// How far its eye leans to the right.
    pub lean_m: f32,
    #[doc(hidden)]
    pub stature: Stature,
    pub(super) grip: Grip,
    pub(super) jump_held: bool,
    /// Where the lean has taken the eye.
    pub(super) lean_offset: Vec3,
    /// Where the eye is from there, so as to ride a mover as that is shown.
    pub(super) ride_lag: Vec3,
}

/// A body's hold on a ladder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Grip {
    #[default]
    None,
    Holding,
    /// It has jumped off, and is not caught again before it has got clear.
    LetGo,
}

impl Body {
    /// A body that stands still at `feet`.
    #[doc(hidden)]
    pub fn at(feet: Vec3) -> Self {
        Self { feet, grounded: true, ..Self::default() }
    }

    /// The same body with other heights.
    #[doc(hidden)]
    pub fn sized(self, stature: Stature) -> Self {
        Self { stature, ..self }
    }

    /// The height from the feet to the top of the head.
    pub fn height(&self) -> f32 {
        self.stature.height_m(self.crouch)
    }

    /// Where the player looks and shoots from.
    pub fn eye(&self) -> Vec3 {
        self.upright_eye() + self.lean_offset + self.ride_lag
    }

    /// Whether it is on a ladder.
    pub fn is_climbing(&self) -> bool {
        self.grip == Grip::Holding
    }

    /// Where its eye would be, straight above its feet.
    #[doc(hidden)]
    pub fn upright_eye(&self) -> Vec3 {
        self.feet + Vec3::UP * self.stature.eye_m(self.crouch)
    }

    /// Puts its feet at a point, at rest in the air.
    #[doc(hidden)]
    pub fn teleport(&mut self, feet: Vec3) {
        *self = Self { feet, crouch: self.crouch, stature: self.stature, jump_held: self.jump_held, ..Self::default() };
    }

    /// Adds to its velocity.
    #[doc(hidden)]
    pub fn push(&mut self, velocity: Vec3) {
        let sum = self.velocity + velocity;
        self.velocity = if sum.length() > MAX_PUSHED_MPS { sum.normalized() * MAX_PUSHED_MPS } else { sum };
        self.grounded &= velocity.y <= 0.0;
        if self.is_climbing() {
            self.grip = Grip::LetGo;
        }
    }

    /// Whether a step could have led to it.
    pub(crate) fn is_possible(&self) -> bool {
        // A body can fall for a while, or be thrown, beyond the farthest that a level reaches.
        let is_near = |point: Vec3| point.to_array().iter().all(|part| part.abs() <= 100.0 * MAX_REACH_M);
        [self.feet, self.velocity, self.lean_offset, self.ride_lag].into_iter().all(is_near)
            && (0.0..=1.0).contains(&self.crouch)
            && self.lean_m.abs() <= 1.0
    }
}
