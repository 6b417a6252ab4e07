//! Takes an off-mesh link: a jump, a drop, a ladder, a pad or a lift.

use std::time::Duration;

use boresight_client::Vec3;
use boresight_shared::level::{MoverId, MoverStart};

use super::BotContext;
use super::stride::Stride;
use crate::nav::{Crossing, Link};

/// A jump begins this far before its link's start, since the next chance may come too late.
const TAKE_OFF_M: f32 = 0.3;
const ARRIVED_M: f32 = 0.7;
/// Beyond the time that its ladder or its lift takes, a link is given up after this long.
const PATIENCE_S: f32 = 3.0;
/// A lift is boarded or left within this share of its way from the end.
const AT_END: f32 = 0.03;

/// A link that is being taken.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    link: Link,
    gives_up_at: Duration,
    /// Whether the bot has been in the air, or on the lift.
    is_under_way: bool,
}

impl Passage {
    pub fn begin(context: &BotContext, link: Link) -> Self {
        let own_s = match link.crossing {
            Crossing::Ladder => (link.to.point.y - link.from.point.y) / context.content.rules().movement.climb_mps,
            Crossing::Lift { mover, .. } => context
                .level
                .mover(mover)
                .map_or(0.0, |shown| 3.0 * (shown.mover.data().time_s + shown.mover.data().wait_s)),
            _ => 0.0,
        };
        let gives_up_at = context.now + Duration::from_secs_f32(PATIENCE_S + own_s.clamp(0.0, 120.0));
        Self { link, gives_up_at, is_under_way: false }
    }

    /// The next stride, until the link has been taken or has failed.
    pub fn stride(&mut self, context: &BotContext) -> Option<Stride> {
        let body = context.camera.body;
        let Link { from, to, crossing } = self.link;
        let onwards = to.point - body.feet;
        if context.now >= self.gives_up_at || (body.grounded && onwards.length() < ARRIVED_M) {
            return None;
        }
        if let Crossing::Lift { mover, seat, is_opening } = crossing {
            return self.ride(context, mover, seat, is_opening);
        }
        if self.is_under_way && body.grounded {
            return None;
        }
        self.is_under_way |= !body.grounded;
        Some(match crossing {
            Crossing::Pad(_) if self.is_under_way => Stride::default(),
            Crossing::Pad(middle) => Stride::along(middle - body.feet),
            _ => {
                let past_start_m = (body.feet - from.point).dot((to.point - from.point).flat().normalized());
                Stride { jump: crossing == Crossing::Jump && past_start_m > -TAKE_OFF_M, ..Stride::along(onwards) }
            }
        })
    }

    fn ride(&mut self, context: &BotContext, mover: MoverId, seat: Vec3, is_opening: bool) -> Option<Stride> {
        let body = context.camera.body;
        let lift = context.level.mover(mover)?;
        let gone = if is_opening { lift.open_share } else { 1.0 - lift.open_share };
        let towards = |point: Vec3| {
            let offset = (point - body.feet).flat();
            if offset.length() < ARRIVED_M { Stride::default() } else { Stride::along(offset) }
        };
        let is_aboard = body.mover == Some(mover);
        self.is_under_way |= is_aboard;
        if self.is_under_way && gone > 1.0 - AT_END {
            return Some(Stride::along(self.link.to.point - body.feet));
        }
        if !is_aboard && self.is_under_way && gone > AT_END && body.grounded {
            return None;
        }
        let is_here = gone < AT_END;
        // USE opens a lift, and closes only one that does not close by itself.
        let would_move = lift.open_share == 0.0 || (lift.open_share == 1.0 && lift.mover.data().wait_s == 0.0);
        let uses = lift.mover.start() == MoverStart::Use && would_move && is_aboard == is_here;
        let goal = if is_aboard || is_here { lift.transform.point(seat) } else { self.link.from.point };
        Some(Stride { uses: uses && context.is_tap_down(), ..towards(goal) })
    }
}
