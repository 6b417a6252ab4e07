//! The move step, which the server and the client's prediction both call.
//!
//! A body only ever moves to a place where it fits, in pieces much shorter than its radius. So it can neither pass
//! through a surface nor end up inside one.

mod nearby;
mod reach;
mod speeds;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::nearby::Nearby;
pub use self::reach::Reach;
use crate::command::{Buttons, Command};
use crate::level::Level;
use crate::math::{Limit, Vec3, lerp, sin_cos_deg};
use crate::rules::MovementRules;

/// The radius of a body against the level.
pub const RADIUS_M: f32 = 0.35;
/// The height of a standing body.
pub const STANDING_HEIGHT_M: f32 = 1.8;
/// The height of a crouched body.
pub const CROUCHED_HEIGHT_M: f32 = 1.25;
/// How far the eye is below the top of the head.
pub const EYE_DROP_M: f32 = 0.14;
/// How long crouching or standing up takes.
pub const CROUCH_S: f32 = 0.18;

const FALL_LIMIT_MPS: f32 = 50.0;
/// Friction acts as if a slower body had this speed, so that it stops instead of creeping.
const STOP_MPS: f32 = 1.5;
const PIECE_M: f32 = 0.12;
const MAX_PIECES: u32 = 32;
const MAX_PUSHES: usize = 5;
/// The gap left at a wall. It is larger than the rounding of a position at the edge of the largest level.
const SKIN_M: f32 = 0.002;
/// Lets a step of exactly the stated height pass, whatever the rounding.
const STEP_ALLOWANCE_M: f32 = 0.005;

/// Where a player is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// The point between the feet.
    pub feet: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// From 0, standing, to 1, crouched.
    pub crouch: f32,
    /// Whether it stands on something.
    pub grounded: bool,
    jump_held: bool,
}

impl Body {
    /// A body that stands still at `feet`.
    #[doc(hidden)]
    pub fn at(feet: Vec3) -> Self {
        Self { feet, grounded: true, ..Self::default() }
    }

    /// The height from the feet to the top of the head.
    pub fn height(&self) -> f32 {
        lerp(STANDING_HEIGHT_M, CROUCHED_HEIGHT_M, self.crouch)
    }

    /// Where the player looks and shoots from.
    pub fn eye(&self) -> Vec3 {
        self.feet + Vec3::UP * (self.height() - EYE_DROP_M)
    }
}

/// Moves bodies through a level.
pub struct MoveContext<'a> {
    /// The level.
    pub level: &'a Level,
    /// The speeds and the step height.
    pub rules: &'a MovementRules,
    /// The cache of the body that is moved.
    pub nearby: &'a mut Nearby,
}

impl MoveContext<'_> {
    /// Advances `body` by one command. `speed_scale` is how much its weapon slows it.
    pub fn step(&mut self, body: &mut Body, command: &Command, speed_scale: f32, dt_s: f32) {
        self.crouch(body, command.buttons.has(Buttons::CROUCH), dt_s);
        self.jump(body, command.buttons.has(Buttons::JUMP));
        self.brake(body, dt_s);
        self.accelerate(body, command, speed_scale, dt_s);
        self.travel(body, dt_s);
    }

    /// Where a standing body comes to rest if it is put at `near`, on ground up to a step higher or `drop_m` lower.
    pub fn settle(&mut self, near: Vec3, drop_m: f32) -> Option<Vec3> {
        let y = self.nearby.ground(self.level, near, near.y - drop_m, near.y + self.step_m())?;
        let feet = Vec3 { y, ..near };
        self.wall(feet, STANDING_HEIGHT_M).is_none().then_some(feet)
    }

    fn step_m(&self) -> f32 {
        self.rules.step_m + STEP_ALLOWANCE_M
    }

    fn wall(&mut self, feet: Vec3, height: f32) -> Option<Vec3> {
        self.nearby.wall(self.level, feet, feet.y + self.step_m(), feet.y + height)
    }

    fn crouch(&mut self, body: &mut Body, wanted: bool, dt_s: f32) {
        let change = if wanted { dt_s } else { -dt_s } / CROUCH_S;
        let changed = Body { crouch: (body.crouch + change).clamp(0.0, 1.0), ..*body };
        if changed.crouch >= body.crouch || self.wall(body.feet, changed.height()).is_none() {
            *body = changed;
        }
    }

    fn jump(&self, body: &mut Body, wanted: bool) {
        if wanted && !body.jump_held && body.grounded {
            body.velocity.y = speeds::jump_mps(self.rules);
            body.grounded = false;
        }
        body.jump_held = wanted;
    }

    fn brake(&self, body: &mut Body, dt_s: f32) {
        let speed = body.velocity.length();
        if body.grounded && speed > 0.0 {
            let loss = speeds::friction_mps2(self.rules, speed.at_least(STOP_MPS)) * dt_s;
            body.velocity = body.velocity * ((speed - loss).at_least(0.0) / speed);
        }
    }

    fn accelerate(&self, body: &mut Body, command: &Command, speed_scale: f32, dt_s: f32) {
        if command.forward == 0 && command.right == 0 {
            return;
        }
        let (sin, cos) = sin_cos_deg(command.look.angles().yaw);
        let forward = f32::from(command.forward) / 127.0;
        let right = f32::from(command.right) / 127.0;
        let wish = Vec3::new(right * cos - forward * sin, 0.0, -right * sin - forward * cos);
        let gait = speeds::gait_mps(self.rules, command.buttons.has(Buttons::WALK), body.crouch);
        let top = gait * speed_scale * wish.length().at_most(1.0);
        let rate = speeds::acceleration_mps2(self.rules, body.grounded);
        let direction = wish.normalized();
        let before = body.velocity.flat();
        let gain = (top - before.dot(direction)).clamp(0.0, rate * dt_s);
        let after = before + direction * gain;
        // Steering never adds speed beyond the top, or zigzags and hops would be faster than running.
        let speed = after.length();
        let limit = top.at_least(before.length());
        let after = if speed > limit { after * (limit / speed) } else { after };
        body.velocity = Vec3 { y: body.velocity.y, ..after };
    }

    fn travel(&mut self, body: &mut Body, dt_s: f32) {
        let reach_m = (body.velocity.length() + self.rules.gravity_mps2 * dt_s) * dt_s;
        let pieces = ((reach_m / PIECE_M) as u32).min(MAX_PIECES - 1) + 1;
        let dt_s = dt_s / pieces as f32;
        for _ in 0..pieces {
            let before = *body;
            self.slide(body, dt_s);
            if !self.follow_ground(body, dt_s) && before.grounded {
                // The step ahead leaves no room for the head.
                *body = Body { velocity: Vec3::ZERO, ..before };
            }
        }
    }

    fn slide(&mut self, body: &mut Body, dt_s: f32) {
        let shift = body.velocity.flat() * dt_s;
        if shift != Vec3::ZERO && !self.shift(body, shift) {
            body.velocity = Vec3::UP * body.velocity.y;
        }
    }

    /// Climbs, descends, falls or lands. It is false if ground lies higher than the body can rise.
    fn follow_ground(&mut self, body: &mut Body, dt_s: f32) -> bool {
        let speed_after = (body.velocity.y - self.rules.gravity_mps2 * dt_s).at_least(-FALL_LIMIT_MPS);
        let free_rise = (body.velocity.y + speed_after) * 0.5 * dt_s;
        let least_rise = if body.grounded { -self.step_m() } else { free_rise };
        let ground = self.nearby.ground(self.level, body.feet, body.feet.y + least_rise, body.feet.y + self.step_m());
        let Some(ground) = ground else {
            // A body that can fall no further is wedged between walls. It may jump from there.
            let moved = self.shift(body, Vec3::UP * free_rise);
            body.velocity.y = if moved { speed_after } else { 0.0 };
            body.grounded = !moved && free_rise < 0.0;
            return true;
        };
        let rise = ground - body.feet.y;
        let moved = rise == 0.0 || self.shift(body, Vec3::UP * rise);
        if body.grounded || speed_after <= 0.0 || !moved {
            body.grounded = true;
            body.velocity.y = 0.0;
        } else {
            body.velocity.y = speed_after;
        }
        moved || rise < 0.0
    }

    /// Moves by `offset` and out of any wall, or stays put and returns false if there is no room nearby.
    fn shift(&mut self, body: &mut Body, offset: Vec3) -> bool {
        let mut feet = body.feet + offset;
        let mut velocity = body.velocity;
        let mut allowance_m = (2.0 * offset.length() + 4.0 * SKIN_M).at_most(RADIUS_M - PIECE_M);
        for _ in 0..MAX_PUSHES {
            let Some(away) = self.wall(feet, body.height()) else {
                body.feet = feet;
                body.velocity = velocity;
                return true;
            };
            let normal = away.normalized();
            let depth_m = RADIUS_M + SKIN_M - away.length();
            allowance_m -= depth_m;
            if allowance_m < 0.0 {
                break;
            }
            feet += normal * depth_m;
            velocity -= normal * velocity.dot(normal).at_most(0.0);
        }
        false
    }
}
