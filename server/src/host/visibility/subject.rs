//! A player as culling has to know it, and what both of its stages assume of players.

use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::math::Limit;
use boresight_shared::movement::{Body, RADIUS_M};
use boresight_shared::rules::Rules;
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

    /// Its next turn after `tick`, for work that is done once in `period` ticks. Slots take turns, to spread the cost.
    pub fn next_turn(&self, tick: Tick, period: u64) -> Tick {
        tick + (period - (tick.0 + u64::from(self.player.0)) % period)
    }
}

/// How far any hitbox reaches from a body's axis.
pub fn body_radius_m(rules: &Rules) -> f32 {
    let sizes = &rules.hitboxes;
    let limbs_m = 0.24 + sizes.arm_radius_m.at_least(sizes.leg_radius_m);
    let trunk_m = 0.1 + sizes.torso_radius_m.at_least(sizes.head_radius_m);
    RADIUS_M.at_least(limbs_m).at_least(trunk_m)
}
