//! The server's running totals.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use boresight_replay::{Event, Frame, Reason};
use hdrhistogram::Histogram;

/// A number that only grows.
#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub(super) fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    /// Its value.
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Totals since the server started.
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
    refusals: [Counter; Reason::ALL.len()],
    /// From when a tick was due to when its snapshots had left, in microseconds.
    tick_times: Mutex<Option<Histogram<u64>>>,
}

impl Stats {
    /// How often something was refused or clamped for this reason.
    pub fn refusals(&self, reason: Reason) -> u64 {
        self.refusals[reason as usize].get()
    }

    /// The time, from when a tick was due, within which this share of ticks had sent their snapshots.
    pub fn tick_time(&self, quantile: f64) -> Duration {
        let times = self.tick_times.lock().ok();
        Duration::from_micros(times.and_then(|times| Some(times.as_ref()?.value_at_quantile(quantile))).unwrap_or(0))
    }

    pub(super) fn count_frame(&self, frame: &Frame) {
        self.player_ticks.add(frame.commands.len() as u64);
        self.commands_on_time.add(frame.commands.iter().filter(|applied| !applied.guessed).count() as u64);
        for event in &frame.events {
            match event {
                Event::Shot(_) => self.shots.add(1),
                Event::Kill(_) => self.kills.add(1),
                Event::Refusal(refusal) => self.refusals[refusal.reason as usize].add(refusal.count.into()),
                _ => {}
            }
        }
    }

    pub(super) fn count_tick(&self, took: Duration, is_late: bool) {
        self.ticks.add(1);
        self.ticks_late.add(is_late.into());
        if let Ok(mut times) = self.tick_times.lock() {
            *times = times.take().or_else(|| Histogram::new_with_max(60_000_000, 2).ok());
            times.iter_mut().for_each(|times| times.saturating_record(took.as_micros() as u64));
        }
    }
}
