//! Congestion control for snapshots: the share of ticks in which one client gets one.
//!
//! Random loss says nothing about a bottleneck, so it is ignored. A queue does: it shows as a round trip above the
//! usual. The share is reviewed once a round, when the effect of the last change has been acknowledged.

use boresight_shared::extreme::{LatestMin, RecentMax};
use boresight_shared::time::{Tick, TickRate};

use super::deliveries::Delivery;

const LEAST_SNAPSHOTS_PER_S: f32 = 8.0;
const LEAST_ROUND_S: f32 = 0.125;
const BASE_MEMORY_S: f32 = 30.0;
const QUEUE_LIMIT_US: i64 = 30_000;
/// A delay that moves less than this in a round, although less was sent, is no queue of our making.
const STEADY_US: i64 = 10_000;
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
    steady_rounds: u8,
}

#[derive(Debug)]
pub struct Throttle {
    rate: TickRate,
    share: f32,
    credit: f32,
    latest_rtt: LatestMin<6>,
    base_rtt_negated: RecentMax,
    round: Round,
    last_heard: Tick,
}

impl Throttle {
    pub fn new(rate: TickRate, now: Tick) -> Self {
        let base_rtt_negated = RecentMax::new(rate.ticks_in(BASE_MEMORY_S) as i64);
        let round = Round { began: now, ..Round::default() };
        Self {
            rate,
            share: 1.0,
            credit: 0.0,
            latest_rtt: LatestMin::default(),
            base_rtt_negated,
            round,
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

    /// Takes in a newly acknowledged snapshot. `acknowledged` counts all that have been so far.
    pub fn hear(&mut self, now: Tick, newest: &Delivery, acknowledged: u64, rtt_us: i64, jitter_us: i64) {
        self.last_heard = now;
        self.base_rtt_negated.add(now.0 as i64, -rtt_us);
        let (delay_us, last) = (self.latest_rtt.add(rtt_us), self.round);
        if newest.tick < last.began + self.rate.ticks_in(LEAST_ROUND_S) {
            return;
        }
        let arrived = (acknowledged - last.acknowledged_before) as f32;
        let has_heavy_loss = arrived < (newest.number - last.sent_before) as f32 * (1.0 - HEAVY_LOSS);
        let queue_us = delay_us + self.base_rtt_negated.get().unwrap_or(0);
        let is_queued = queue_us > QUEUE_LIMIT_US + jitter_us.min(QUEUE_LIMIT_US);
        let is_steady = is_queued && !has_heavy_loss && (delay_us - last.delay_us).abs() < STEADY_US;
        if is_steady && last.steady_rounds > 0 {
            // The route has become longer.
            self.base_rtt_negated = RecentMax::new(self.rate.ticks_in(BASE_MEMORY_S) as i64);
            self.share = 1.0;
        } else if is_queued && delay_us < last.delay_us - STEADY_US {
            // The queue is draining already.
        } else if is_queued || (has_heavy_loss && last.had_heavy_loss) {
            let carried = arrived / now.since(last.began).max(1) as f32;
            self.share = (self.share.min(carried) * 0.7).max(self.least_share());
        } else {
            self.share = (self.share * 1.15 + 0.04).min(1.0);
        }
        self.round = Round {
            began: now,
            sent_before: newest.number,
            acknowledged_before: acknowledged,
            delay_us,
            had_heavy_loss: has_heavy_loss,
            steady_rounds: if is_steady { last.steady_rounds.saturating_add(1) } else { 0 },
        };
    }

    fn least_share(&self) -> f32 {
        LEAST_SNAPSHOTS_PER_S / self.rate.hz() as f32
    }
}
