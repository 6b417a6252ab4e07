//! The server's running totals.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use boresight_replay::{Event, Frame, Reason};
use boresight_shared::ids::PlayerSet;
use boresight_shared::time::TickRate;
use hdrhistogram::Histogram;

use super::locked;

/// A number that only grows.
#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    /// Its value.
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// A number that goes up and down.
#[derive(Debug, Default)]
pub(crate) struct Gauge(AtomicU64);

impl Gauge {
    pub fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// The upper ends of the buckets of [`Durations`], in microseconds. 7,813 is a tick at 128 Hz.
pub(crate) const BUCKETS_US: [u64; 16] = [
    125, 250, 500, 1000, 2000, 4000, 7813, 15_625, 31_250, 50_000, 75_000, 100_000, 150_000, 250_000, 500_000,
    1_000_000,
];

/// Durations, counted in buckets without a lock.
#[derive(Debug, Default)]
pub(crate) struct Durations {
    /// The last holds what fits no bucket.
    pub counts: [Counter; BUCKETS_US.len() + 1],
    pub sum_us: Counter,
}

impl Durations {
    pub(super) fn record(&self, duration: Duration) {
        let micros = duration.as_micros() as u64;
        self.counts[BUCKETS_US.partition_point(|&end| end < micros)].add(1);
        self.sum_us.add(micros);
    }
}

/// From when each of one worker's ticks was due to when its snapshots had left, in microseconds.
///
/// Its lock is shared with readers only, and with no other worker.
#[derive(Clone, Debug)]
pub(super) struct TickTimes(Arc<Mutex<Histogram<u64>>>);

impl TickTimes {
    pub fn record(&self, took: Duration) {
        locked(&self.0).saturating_record(took.as_micros() as u64);
    }
}

fn tick_histogram() -> Histogram<u64> {
    Histogram::new_with_max(60_000_000, 2).expect("the range and the precision are within the library's limits")
}

/// Totals since the server started. Bots that fill empty slots do not count as players.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Steps of matches.
    pub ticks: Counter,
    /// Those whose snapshots left after the next tick was due.
    pub ticks_late: Counter,
    /// The players in each of those steps, added up.
    pub player_ticks: Counter,
    /// Those for which a command had come.
    pub commands_on_time: Counter,
    /// Matches that reached their score limit or time limit.
    pub matches_ended: Counter,
    /// Shots fired.
    pub shots: Counter,
    /// Players killed.
    pub kills: Counter,
    /// UDP payload sent.
    pub bytes_sent: Counter,
    /// UDP payload received.
    pub bytes_received: Counter,
    /// Packets that belonged to no connection, or found an inbox full.
    pub packets_dropped: Counter,
    /// Replays that could not be written whole.
    pub replays_failed: Counter,
    /// Replays that retention has deleted.
    pub replays_deleted: Counter,
    /// Matches that a failure ended.
    pub matches_failed: Counter,
    /// Clients that were let in.
    pub joins: Counter,
    /// Clients that were refused, with a reason.
    pub joins_refused: Counter,
    /// Handshakes over their address's limit.
    pub handshakes_limited: Counter,
    /// Packets over their address's limit.
    pub packets_limited: Counter,
    pub(crate) results_posted: Counter,
    /// Posts of a result that the backend did not take.
    pub(crate) results_retried: Counter,
    /// Results that were given up.
    pub(crate) results_lost: Counter,
    pub(crate) handshakes_pending: Gauge,
    pub(crate) ticks_took: Durations,
    /// Each connection's, once a second.
    pub(crate) round_trips: Durations,
    pub(crate) rewinds: Durations,
    refusals: [Counter; Reason::ALL.len()],
    tick_times: Mutex<Vec<TickTimes>>,
}

impl Stats {
    /// How often something was refused or clamped for this reason.
    pub fn refusals(&self, reason: Reason) -> u64 {
        self.refusals[reason as usize].get()
    }

    /// The time, from when a tick was due, within which this share of ticks had sent their snapshots.
    pub fn tick_time(&self, quantile: f64) -> Duration {
        let mut all = tick_histogram();
        for worker in locked(&self.tick_times).iter() {
            all += &*locked(&worker.0);
        }
        Duration::from_micros(all.value_at_quantile(quantile))
    }

    /// Has [`Self::tick_time`] count only the ticks from now on.
    #[doc(hidden)]
    pub fn restart_tick_times(&self) {
        for worker in locked(&self.tick_times).iter() {
            locked(&worker.0).reset();
        }
    }

    /// The rewinds of all [`Self::shots`], added up.
    #[doc(hidden)]
    pub fn rewound(&self) -> Duration {
        Duration::from_micros(self.rewinds.sum_us.get())
    }

    /// How many handshakes are under way.
    pub fn handshakes_pending(&self) -> u64 {
        self.handshakes_pending.get()
    }

    /// Fill bots are left out. Their commands are always on time, and would hide the clients' trouble.
    pub(super) fn count_frame(&self, frame: &Frame, rate: TickRate, bots: PlayerSet) {
        let commands = || frame.commands.iter().filter(|applied| !bots.contains(applied.player));
        self.player_ticks.add(commands().count() as u64);
        self.commands_on_time.add(commands().filter(|applied| !applied.guessed).count() as u64);
        for event in &frame.events {
            match event {
                Event::Shot(shot) if !bots.contains(shot.shooter) => {
                    let rewind_us = rate.us_in_moments(shot.moment.since(shot.view.moment()).max(0));
                    self.rewinds.record(Duration::from_micros(rewind_us as u64));
                    self.shots.add(1);
                }
                Event::Kill(kill) if !bots.contains(kill.victim) => self.kills.add(1),
                Event::Refusal(refusal) if !bots.contains(refusal.player) => {
                    self.refusals[refusal.reason as usize].add(refusal.count.into());
                }
                _ => {}
            }
        }
    }

    pub(super) fn count_tick(&self, took: Duration, is_late: bool) {
        self.ticks.add(1);
        self.ticks_took.record(took);
        self.ticks_late.add(is_late.into());
    }

    pub(super) fn add_worker(&self) -> TickTimes {
        let times = TickTimes(Arc::new(Mutex::new(tick_histogram())));
        locked(&self.tick_times).push(times.clone());
        times
    }
}
