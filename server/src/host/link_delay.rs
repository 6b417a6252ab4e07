//! How old a view one client's link explains, going by when its packets come and what they acknowledge.
//!
//! A view's delay has two parts: from the view until the command arrives, and the command's wait for its tick.

use boresight_shared::extreme::RecentMax;
use boresight_shared::protocol::commands::CommandPacket;
use boresight_shared::time::{MOMENTS_PER_TICK, Tick, TickRate};

/// A client holds its view back for 3 s after a gap in its snapshots, and then gains 25 ms a second. The bound
/// follows more slowly: 20 ms a second is 5/256 of a tick each tick.
const STALENESS_MEMORY_S: f32 = 4.0;
const STALENESS_FALL_PER_TICK: i64 = 5;
const WAIT_MEMORY_S: f32 = 0.5;
/// A packet may leave up to a tick after its newest command was due, which the server cannot see.
const UNSEEN_LATENESS: i64 = MOMENTS_PER_TICK;
const MARGIN_US: i64 = 1_000;

const JITTER_MEMORY_S: f32 = 2.0;
const MOST_JITTER_US: i64 = 46_000;
/// Jitter counts at once up to this much more than has been usual: enough for two snapshots lost in a row.
const SUDDEN_JITTER_US: i64 = 16_000;
/// 16 ms a second.
const JITTER_RISE_PER_TICK: i64 = 4;

/// All spans are in 256ths of a tick.
#[derive(Debug)]
pub struct LinkDelay {
    rate: TickRate,
    most_staleness: i64,
    newest_ack: Option<Tick>,
    /// How old the client's newest snapshot was, by the time that word of a newer one could come.
    recent_staleness: RecentMax,
    staleness: i64,
    longest_wait: RecentMax,
    /// The two ends of how far acknowledgements trail commands.
    trail_high: RecentMax,
    trail_low_negated: RecentMax,
    usual_jitter: i64,
    measured_at: Tick,
}

impl LinkDelay {
    pub fn new(rate: TickRate, cap: i64) -> Self {
        let memory = |seconds| RecentMax::new(rate.ticks_in(seconds) as i64);
        Self {
            rate,
            most_staleness: cap,
            newest_ack: None,
            recent_staleness: memory(STALENESS_MEMORY_S),
            staleness: 0,
            longest_wait: memory(WAIT_MEMORY_S),
            trail_high: memory(JITTER_MEMORY_S),
            trail_low_negated: memory(JITTER_MEMORY_S),
            usual_jitter: 0,
            measured_at: Tick(0),
        }
    }

    /// Takes in a packet that came at `arrival_us`, when `now` was the last tick. Its acknowledgement is valid.
    pub fn measure(&mut self, now: Tick, arrival_us: i64, packet: &CommandPacket) {
        let at = now.0 as i64;
        let arrival = self.rate.moments_in_us(arrival_us);
        let ack = packet.ack.newest;
        let passed = now.since(std::mem::replace(&mut self.measured_at, now)).clamp(0, self.rate.hz().into());
        let held = self.newest_ack.unwrap_or(ack - 1);
        self.newest_ack = Some(held.max(ack));
        self.recent_staleness.add(at, arrival.saturating_sub(held.end().0).clamp(0, self.most_staleness));
        let falling = self.staleness - STALENESS_FALL_PER_TICK * passed;
        self.staleness = self.recent_staleness.get().unwrap_or(0).max(falling);
        self.longest_wait.add(at, packet.newest.end().0.saturating_sub(arrival).clamp(0, self.most_staleness));

        let trail = packet.newest.since(ack) * MOMENTS_PER_TICK;
        self.trail_high.add(at, trail);
        self.trail_low_negated.add(at, -trail);
        self.usual_jitter = self.spread().min(self.usual_jitter + JITTER_RISE_PER_TICK * passed);
    }

    /// The longest delay that the link explains.
    pub fn plausible_delay(&self) -> i64 {
        self.staleness + self.longest_wait.get().unwrap_or(0) + UNSEEN_LATENESS + self.rate.moments_in_us(MARGIN_US)
    }

    /// How far the link explains one view's being older than the last.
    pub fn jitter(&self) -> i64 {
        self.spread().min(self.usual_jitter + self.rate.moments_in_us(SUDDEN_JITTER_US))
    }

    fn spread(&self) -> i64 {
        let spread = self.trail_high.get().zip(self.trail_low_negated.get()).map_or(0, |(high, low)| high + low);
        spread.min(self.rate.moments_in_us(MOST_JITTER_US))
    }
}
