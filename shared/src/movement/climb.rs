//! The ways up other than by jumping: ladders and jump pads.

use super::{Body, Grip, MoveContext};
use crate::level::{Ladder, boxes_meet};
use crate::math::{Limit, Vec3};

/// How far beyond its radius a body reaches for a ladder.
const GRIP_M: f32 = 0.15;
/// A body that stands grips a ladder only if this much of its wish is towards it, so that one can walk past.
const GRIP_SHARE: f32 = 0.5;
/// A climber presses towards the ladder at this speed, which takes it over the top.
const PRESS_MPS: f32 = 1.5;
const PUSH_OFF_MPS: f32 = 3.5;
/// A player who looks further down than this climbs down with the forward key.
const LOOKING_DOWN_DEG: f32 = -55.0;
/// The feet are this far below a ladder's top at least, and this far above a pad's top at most.
const TOLERANCE_M: f32 = 0.05;

impl MoveContext<'_> {
    /// Sets the velocity of a body that is on a ladder, and says whether it is. `wish` is where the keys point.
    ///
    /// Keys towards the ladder go up, and away from it down. A jump lets go.
    pub(super) fn climb(&self, body: &mut Body, wish: Vec3, pitch_deg: f32, wants_jump: bool) -> bool {
        let grip = std::mem::take(&mut body.grip);
        let Some(ladder) = self.ladder_at(body.feet) else { return false };
        let lets_go = grip == Grip::Holding && wants_jump && !body.jump_held;
        if lets_go {
            body.velocity = ladder.facing * -PUSH_OFF_MPS;
        }
        if lets_go || (grip == Grip::LetGo && !body.grounded) {
            body.grip = Grip::LetGo;
            return false;
        }
        let inward = wish.dot(ladder.facing);
        let upward = if pitch_deg < LOOKING_DOWN_DEG { -inward.abs() } else { inward };
        if body.grounded && upward < GRIP_SHARE {
            return false;
        }
        let sideways = wish - ladder.facing * inward;
        let press_mps = if upward > 0.0 { PRESS_MPS } else { 0.0 };
        body.velocity = (Vec3::UP * upward + sideways * 0.5) * self.rules.climb_mps + ladder.facing * press_mps;
        body.grounded = false;
        body.grip = Grip::Holding;
        body.jump_held = wants_jump;
        true
    }

    /// Throws a body that has come down onto a pad.
    pub(super) fn launch(&self, body: &mut Body) {
        let sole = (body.feet - Vec3::UP * TOLERANCE_M, body.feet + Vec3::UP * self.rules.step_m);
        let pad = self.level.pads().iter().find(|pad| body.velocity.y <= 0.0 && boxes_meet((pad.min, pad.max), sole));
        if let Some(pad) = pad {
            body.velocity = pad.launch_velocity(body.feet, self.rules.gravity_mps2);
            body.grounded = false;
            body.grip = Grip::LetGo;
        }
    }

    fn ladder_at(&self, feet: Vec3) -> Option<&Ladder> {
        self.level.ladders().iter().find(|ladder| {
            let gap = feet - feet.max(ladder.min).min(ladder.max);
            let below_m = (ladder.min.y - feet.y).at_least(0.0);
            gap.flat().length() <= self.rules.radius_m + GRIP_M
                && feet.y < ladder.max.y - TOLERANCE_M
                && below_m < self.rules.height_m / 2.0
        })
    }
}
