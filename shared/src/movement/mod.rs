//! The move step, which the server and the client's prediction both call.
//!
//! A body only ever moves to a place where it fits, in pieces much shorter than its radius. So it can neither pass
//! through a surface nor end up inside one.

mod body;
mod climb;
mod lean;
mod nearby;
mod reach;
mod speeds;
mod surroundings;
#[cfg(test)]
mod tests;

pub use self::body::Body;
use self::body::Grip;
pub use self::nearby::Nearby;
use self::nearby::Wall;
pub use self::reach::Reach;
pub use self::speeds::top_mps;
pub use self::surroundings::Surroundings;
use crate::command::{Buttons, Command};
use crate::level::{Level, MoverId};
use crate::math::{Limit, Vec3, sin_cos_deg};
use crate::rules::MovementRules;

/// How long crouching or standing up takes.
pub const CROUCH_S: f32 = 0.18;

/// A leaning or a riding eye stays this far from walls.
const EYE_RADIUS_M: f32 = 0.15;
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
    /// Advances `body` by one command in the still part of the level. `speed_scale` is how much its weapon slows it.
    pub fn step(&mut self, body: &mut Body, command: &Command, speed_scale: f32, dt_s: f32) {
        self.steer(body, command, speed_scale, dt_s);
        self.advance(body, command, dt_s);
    }

    /// Where a standing body comes to rest if it is put at `near`, on ground up to a step higher or `drop_m` lower.
    pub fn settle(&mut self, near: Vec3, drop_m: f32) -> Option<Vec3> {
        let (y, _) = self.ground(near, near.y - drop_m)?;
        let feet = Vec3 { y, ..near };
        self.wall(feet, self.rules.height_m).is_none().then_some(feet)
    }

    /// Applies the keys to the stance and the velocity.
    fn steer(&mut self, body: &mut Body, command: &Command, speed_scale: f32, dt_s: f32) {
        let buttons = command.buttons;
        self.crouch(body, buttons.has(Buttons::CROUCH), dt_s);
        let is_busy = [Buttons::AIM, Buttons::FIRE, Buttons::WALK].into_iter().any(|button| buttons.has(button));
        let can_sprint = self.rules.sprint_mps > 0.0 && command.forward > 0 && body.crouch == 0.0 && !is_busy;
        body.is_sprinting = can_sprint && buttons.has(Buttons::SPRINT);

        let wish = wish_of(command);
        let climbing_wish = wish * (speed_scale / wish.length().at_least(1.0));
        if !self.climb(body, climbing_wish, command.look.angles().pitch, buttons.has(Buttons::JUMP)) {
            self.jump(body, buttons.has(Buttons::JUMP));
            self.brake(body, dt_s);
            let gait_mps = speeds::gait_mps(self.rules, body, buttons.has(Buttons::WALK));
            self.accelerate(body, wish, gait_mps * speed_scale, dt_s);
        }
    }

    /// Moves the body by its velocity.
    fn advance(&mut self, body: &mut Body, command: &Command, dt_s: f32) {
        self.travel(body, dt_s);
        self.launch(body);
        self.lean(body, command, dt_s);
    }

    fn step_m(&self) -> f32 {
        self.rules.step_m + STEP_ALLOWANCE_M
    }

    fn wall(&mut self, feet: Vec3, height: f32) -> Option<Wall> {
        self.nearby.wall(self.level, feet, self.rules.radius_m, feet.y + self.step_m(), feet.y + height)
    }

    fn ground(&mut self, feet: Vec3, lowest: f32) -> Option<(f32, Option<MoverId>)> {
        self.nearby.ground(self.level, feet, self.rules.radius_m, lowest, feet.y + self.step_m())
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

    fn accelerate(&self, body: &mut Body, wish: Vec3, gait_mps: f32, dt_s: f32) {
        if wish == Vec3::ZERO {
            return;
        }
        let top = gait_mps * wish.length().at_most(1.0);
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
        let gravity_mps2 = if body.is_climbing() { 0.0 } else { self.rules.gravity_mps2 };
        let speed_after = (body.velocity.y - gravity_mps2 * dt_s).at_least(-FALL_LIMIT_MPS);
        let free_rise = (body.velocity.y + speed_after) * 0.5 * dt_s;
        let least_rise = if body.grounded { -self.step_m() } else { free_rise };
        body.mover = None;
        let Some((ground, mover)) = self.ground(body.feet, body.feet.y + least_rise) else {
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
            body.mover = mover;
            body.velocity.y = 0.0;
        } else {
            body.velocity.y = speed_after;
        }
        moved || rise < 0.0
    }

    /// Moves by `offset` and out of any wall, or stays put and returns false if there is no room nearby.
    fn shift(&mut self, body: &mut Body, offset: Vec3) -> bool {
        self.shift_within(body, offset, offset.length())
    }

    /// As [`Self::shift`], where the body and the walls have come up to `closed_m` nearer to each other.
    fn shift_within(&mut self, body: &mut Body, offset: Vec3, closed_m: f32) -> bool {
        let radius_m = self.rules.radius_m;
        let mut feet = body.feet + offset;
        let mut velocity = body.velocity;
        let mut allowance_m = (2.0 * closed_m + 4.0 * SKIN_M).at_most(radius_m - PIECE_M);
        for _ in 0..MAX_PUSHES {
            let Some(Wall { away, .. }) = self.wall(feet, body.height()) else {
                body.feet = feet;
                body.velocity = velocity;
                return true;
            };
            let normal = away.normalized();
            let depth_m = radius_m + SKIN_M - away.length();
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

/// Where the movement keys point. A diagonal is longer than one.
fn wish_of(command: &Command) -> Vec3 {
    if command.forward == 0 && command.right == 0 {
        return Vec3::ZERO;
    }
    let (sin, cos) = sin_cos_deg(command.look.angles().yaw);
    let forward = f32::from(command.forward) / 127.0;
    let right = f32::from(command.right) / 127.0;
    Vec3::new(right * cos - forward * sin, 0.0, -right * sin - forward * cos)
}
