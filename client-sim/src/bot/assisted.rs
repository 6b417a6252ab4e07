//! How a bot makes use of the aim assist that it is granted, beyond what works by itself.

use std::time::Duration;

use boresight_client::assist::Aids;
use boresight_client::{Angles, Vec3};

use super::BotContext;
use super::senses::Target;

/// The lock button is pressed once the crosshair is this near to the enemy, and not again for a while.
const LOCK_WITHIN_DEG: f32 = 12.0;
const PRESS_PAUSE: Duration = Duration::from_millis(400);

#[derive(Debug, Default)]
pub struct Assisted {
    pub aids: Aids,
    pub presses_lock: bool,
    next_press: Duration,
}

impl Assisted {
    pub fn consider(&mut self, context: &BotContext, target: Option<&Target>) {
        self.aids = context.client.assist_aids();
        let is_wanted = |target: &Target| {
            let off = context.camera.angles.turn_to(Angles::towards(target.point(context) - context.camera.eye));
            target.is_in_sight && self.aids.locked != Some(target.id) && off.size() < LOCK_WITHIN_DEG
        };
        self.presses_lock = context.now >= self.next_press
            && context.client.assist_grant().target_lock.is_some()
            && target.is_some_and(is_wanted);
        if self.presses_lock {
            self.next_press = context.now + PRESS_PAUSE;
        }
    }

    /// From `point` to the lead marker, if one is drawn near enough to be that enemy's.
    pub fn lead(&self, context: &BotContext, point: Vec3) -> Option<Vec3> {
        self.aids
            .lead_point
            .map(|marker| marker - point)
            .filter(|lead| lead.length() < 0.2 * point.distance(context.camera.eye))
    }
}
