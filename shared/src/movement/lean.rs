//! Leaning round a corner, as far as walls leave room for the head.

use super::{Body, EYE_RADIUS_M, MoveContext};
use crate::command::{Buttons, Command};
use crate::math::{Limit, Vec3};

/// How long leaning out all the way takes.
const LEAN_S: f32 = 0.15;
/// The head's way is tested in steps of this, which no wall fits between.
const PROBE_M: f32 = 0.04;
/// How far above and below the eye a wall counts.
const BROW_M: f32 = 0.07;

impl MoveContext<'_> {
    pub(super) fn lean(&mut self, body: &mut Body, command: &Command, dt_s: f32) {
        let has = |button| f32::from(u8::from(command.buttons.has(button)));
        let side = has(Buttons::LEAN_RIGHT) - has(Buttons::LEAN_LEFT);
        let wanted_m = if body.is_sprinting || body.is_climbing() { 0.0 } else { side * self.rules.lean_m };
        if wanted_m == 0.0 && body.lean_m == 0.0 {
            return;
        }
        let most_m = self.rules.lean_m * dt_s / LEAN_S;
        let lean_m = wanted_m.clamp(body.lean_m - most_m, body.lean_m + most_m);

        body.lean_m = 0.0;
        body.lean_offset = Vec3::ZERO;
        let upright_eye = body.upright_eye();
        for probe in 1..=libm::ceilf(lean_m.abs() / PROBE_M) as u32 {
            let tried_m = (probe as f32 * PROBE_M).at_most(lean_m.abs()).copysign(lean_m);
            let offset = body.stature.lean_offset(tried_m, command.look.angles().yaw);
            let eye = upright_eye + offset;
            if self.nearby.wall(self.level, eye, EYE_RADIUS_M, eye.y - BROW_M, eye.y + BROW_M).is_some() {
                return;
            }
            body.lean_m = tried_m;
            body.lean_offset = offset;
        }
    }
}
