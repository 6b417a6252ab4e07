//! A player as culling has to know it, and what both of its stages assume of players.

use boresight_shared::content::Content;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::{Body, Reach};
use boresight_shared::time::{MOMENTS_PER_TICK, Tick, TickRate};

/// A client that claims a slower link is shown no more than one with this delay.
const MAX_DELAY_S: f32 = 0.4;

/// A player in the match.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub player: PlayerId,
    pub team: Option<Team>,
    /// `None` while it is dead.
    pub body: Option<&'a Body>,
    /// The velocity that blasts are about to add.
    pub push: Vec3,
    pub has_just_spawned: bool,
    /// How far its predicted eye runs ahead of its view time, in 256ths of a tick.
    pub delay: i64,
}

impl Subject<'_> {
    /// How far ahead its eye can be while it is shown the snapshots of the next `period` ticks.
    pub fn lookahead_s(&self, rate: TickRate, period: u64) -> f32 {
        let delay_s = self.delay as f32 / MOMENTS_PER_TICK as f32 * rate.tick_s();
        (period - 1) as f32 * rate.tick_s() + delay_s.at_most(MAX_DELAY_S)
    }

    /// Where `body`, which is its own, can get within `seconds`.
    pub fn reach(&self, content: &Content, body: &Body, seconds: f32) -> Reach {
        let rules = content.rules();
        let mut reach = Reach::in_level(content.level(), body, &rules.movement, rules.tick_rate.tick_s(), seconds);
        reach.least += self.push.min(Vec3::ZERO) * seconds;
        reach.most += self.push.max(Vec3::ZERO) * seconds;
        reach.is_on_foot &= self.push == Vec3::ZERO;
        reach
    }

    /// Its next turn after `tick`, for work that is done once in `period` ticks. Slots take turns, to spread the cost.
    pub fn next_turn(&self, tick: Tick, period: u64) -> Tick {
        tick + (period - (tick.0 + u64::from(self.player.0)) % period)
    }
}

/// How far any hitbox reaches from a body's axis, unless it leans.
pub fn body_radius_m(content: &Content) -> f32 {
    content.rules().movement.radius_m.at_least(content.skeleton().girth_m())
}
