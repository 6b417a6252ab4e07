//! Wanders off the mesh: straight on while the way is open, and then towards the most open of a few directions.

use std::time::Duration;

use boresight_client::{Angles, Body, Level, Vec3};
use boresight_shared::math::Limit;
use boresight_shared::rng::Draws;

const RECHECK: Duration = Duration::from_millis(250);
const LOOK_AHEAD_M: f32 = 20.0;
const TURN_WITHIN_M: f32 = 2.5;

#[derive(Debug, Default)]
pub struct Roam {
    yaw: f32,
    next_check: Duration,
    checked_at: Vec3,
}

impl Roam {
    /// The yaw to move along, and whether to jump.
    pub fn heading(&mut self, level: &Level, body: &Body, now: Duration, draws: &mut Draws) -> (f32, bool) {
        if now < self.next_check {
            return (self.yaw, false);
        }
        self.next_check = now + RECHECK;
        let is_stuck = std::mem::replace(&mut self.checked_at, body.feet).distance(body.feet) < 0.2;
        if is_stuck || open_m(level, body, self.yaw) < TURN_WITHIN_M || draws.chance(0.08) {
            let choices = [(); 4].map(|()| draws.between(-180.0, 180.0)).map(|yaw| (open_m(level, body, yaw), yaw));
            self.yaw =
                choices.into_iter().max_by(|one, other| one.0.total_cmp(&other.0)).map_or(self.yaw, |best| best.1);
        }
        (self.yaw, is_stuck && draws.chance(0.3))
    }
}

/// How far the way is open, or zero if it leads over a deep drop.
fn open_m(level: &Level, body: &Body, yaw: f32) -> f32 {
    let waist = body.feet + Vec3::UP * 1.2;
    let direction = Angles::new(yaw, 0.0).direction();
    let open_m = level.ray(waist, direction, LOOK_AHEAD_M, |_| true).map_or(LOOK_AHEAD_M, |hit| hit.distance_m);
    let has_floor = level.ray(waist + direction * open_m.at_most(2.0) * 0.95, -Vec3::UP, 5.0, |_| true).is_some();
    if has_floor { open_m } else { 0.0 }
}
