//! Congestion control for snapshots: the share of them that one client gets.
//!
//! Random loss says nothing about a bottleneck, so it is ignored. A queue does: it shows as a round trip above the
//! usual. Then the share drops below the rate at which snapshots get through. It rises only once a round trip, when
//! the effect of the last change has been acknowledged.

use boresight_shared::extreme::{LatestMin, RecentMax};
use boresight_shared::math::Limit;
use boresight_shared::rules::Rules;
use boresight_shared::time::{Tick, TickRate};

use super::deliveries::Delivery;

const LEAST_SNAPSHOTS_PER_S: f32 = 8.0;
const ROUND_S: f32 = 0.125;
const BASE_MEMORY_S: f32 = 30.0;
const QUEUE_LIMIT_US: i64 = 22_000;
const DRAIN_WITHIN_US: f32 = 300_000.0;
/// A delay that moves less than this in a round, although less was sent, is no queue of our making.
const STEADY_US: i64 = 10_000;
const STEADY_ROUNDS: u8 = 3;
/// A bottleneck without a queue shows only as loss, and far more of it than a bad radio link has.
const HEAVY_LOSS: f32 = 0.35;
/// With nothing acknowledged for this long, the client gets the least rate until it answers.
const SILENCE_S: f32 = 1.0;

#[derive(Clone, Copy, Debug, Default)]
struct Round {
    began: Tick,
    sent_before: u64,
    acknowledged_before: u64,
    delay_us: i64,
    had_heavy_loss: bool,
}

#[derive(Debug)]
pub struct Throttle {
    rate: TickRate,
    ticks_per_packet: u64,
    share: f32,
    credit: f32,
    latest_rtt: LatestMin<6>,
    base_rtt_negated: RecentMax,
    round: Round,
    /// When the share last rose, or began to fall.
    changed_at: Tick,
    is_falling: bool,
    steady_rounds: u8,
    last_heard: Tick,
}

impl Throttle {
    pub fn new(rules: &Rules, now: Tick) -> Self {
        let rate = rules.tick_rate;
        let base_rtt_negated = RecentMax::new(rate.ticks_in(BASE_MEMORY_S) as i64);
        let round = Round { began: now, ..Round::default() };
        Self {
            rate,
            ticks_per_packet: rules.ticks_per_packet(),
            share: 1.0,
            credit: 0.0,
            latest_rtt: LatestMin::default(),
            base_rtt_negated,
            round,
            changed_at: now,
            is_falling: false,
            steady_rounds: 0,
            last_heard: now,
        }
    }

    /// Whether this tick's snapshot is sent.
    pub fn allows(&mut self, now: Tick) -> bool {
        let is_silent = now > self.last_heard + self.rate.ticks_in(SILENCE_S);
        self.credit += if is_silent { self.least_share() } else { self.share };
        let allowed = self.credit >= 1.0;
        self.credit -= f32::from(allowed);
        allowed
    }

    pub fn is_holding_back(&self) -> bool {
        self.share < 1.0
    }

    /// Takes in a newly acknowledged snapshot. `acknowledged` counts all that have been so far.
    pub fn hear(&mut self, now: Tick, newest: &Delivery, acknowledged: u64, rtt_us: i64, jitter_us: i64) {
        self.last_heard = now;
        self.base_rtt_negated.add(now.0 as i64, -rtt_us);
        let delay_us = self.latest_rtt.add(rtt_us);
        let last = self.round;
        // An acknowledgement waits for the client's next packet.
        let packet_us = i64::from(self.rate.length_us(now)) * self.ticks_per_packet as i64;
        let queue_us = delay_us + self.base_rtt_negated.get().unwrap_or(0) - packet_us;
        let is_queued = queue_us > QUEUE_LIMIT_US + jitter_us.min(QUEUE_LIMIT_US);
        let round_s = if is_queued && !self.is_falling { ROUND_S / 4.0 } else { ROUND_S };
        if now < last.began + self.rate.ticks_in(round_s).max(2) {
            return;
        }
        let arrived = (acknowledged - last.acknowledged_before) as f32;
        let has_heavy_loss = arrived + 1.0 < (newest.number - last.sent_before) as f32 * (1.0 - HEAVY_LOSS);
        let has_taken_effect = newest.tick > self.changed_at;
        let is_steady = is_queued && !has_heavy_loss && (delay_us - last.delay_us).abs() < STEADY_US;
        self.steady_rounds = if is_steady && self.is_falling && has_taken_effect { self.steady_rounds + 1 } else { 0 };
        if self.steady_rounds > STEADY_ROUNDS {
            // The route has become longer.
            self.base_rtt_negated = RecentMax::new(self.rate.ticks_in(BASE_MEMORY_S) as i64);
            self.share = 1.0;
            self.is_falling = false;
            self.steady_rounds = 0;
        } else if is_queued && delay_us < last.delay_us - STEADY_US {
            // The queue is draining already.
        } else if is_queued || (has_heavy_loss && last.had_heavy_loss) {
            let carried = arrived * self.ticks_per_packet as f32 / now.since(last.began).max(1) as f32;
            // The longer the queue, the more room is left for it to drain.
            let kept = (0.8 - queue_us as f32 / DRAIN_WITHIN_US).at_least(0.25);
            self.share = self.share.at_most(carried * kept).at_least(self.least_share());
            if !std::mem::replace(&mut self.is_falling, true) {
                self.changed_at = now;
            }
        } else if has_taken_effect {
            self.share = (self.share * 1.1 + 0.04).at_most(1.0);
            self.changed_at = now;
            self.is_falling = false;
        }
        self.round = Round {
            began: now,
            sent_before: newest.number,
            acknowledged_before: acknowledged,
            delay_us,
            had_heavy_loss: has_heavy_loss,
        };
    }

    fn least_share(&self) -> f32 {
        LEAST_SNAPSHOTS_PER_S * self.ticks_per_packet as f32 / self.rate.hz() as f32
    }
}
