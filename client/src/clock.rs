//! The client's two clocks. Each reads match time, as an offset from the local clock.
//!
//! The command clock runs just far enough ahead for commands to come in time. The view clock runs just far enough
//! behind for there to be a snapshot to blend towards. Both follow the worst of the last seconds, and both slew
//! gently: together more slowly than the server lets a view's delay grow.

use boresight_shared::extreme::{LatestMin, RecentMax};
use boresight_shared::protocol::commands::ClockEpoch;
use boresight_shared::protocol::snapshot::Timing;
use boresight_shared::time::{Tick, TickRate};

/// A clock gains or loses at most one part in this many.
const SLEW: i64 = 40;
/// No buffer waits longer than this for stragglers. A worse delay is an outage, which no buffer would bridge.
const MOST_BUFFER_US: i64 = 100_000;
/// A clock that is further than this on the safe side jumps instead of slewing.
const SAFE_JUMP_US: i64 = 120_000;
/// No link speeds up by this much at once. The server's clock has been set back, as after a stall.
const CLOCK_STEP_US: i64 = 400_000;
const COMMAND_MEMORY_US: i64 = 8_000_000;
const VIEW_MEMORY_US: i64 = 3_000_000;
const LEAST_MARGIN_US: i64 = 1_000;
/// Reports that are heard before the first command.
const REPORTS_TO_SETTLE: u32 = 4;
/// A new link has not shown its worst yet, so commands start out this much earlier, and give it up over the time.
const FIRST_MARGIN_US: i64 = 30_000;
const FIRST_MARGIN_LASTS_US: i64 = 3_000_000;
const REMEMBERED_TICKS: usize = 512;

/// An offset that slews towards a target. More is safer.
#[derive(Clone, Copy, Debug)]
struct Lead {
    at_us: i64,
    value_us: i64,
    target_us: i64,
}

impl Lead {
    fn at(&self, now_us: i64) -> i64 {
        let most_us = (now_us - self.at_us).max(0) / SLEW;
        self.value_us + (self.target_us - self.value_us).clamp(-most_us, most_us)
    }

    /// It jumps if it is `short_us` or more too little, or far too much.
    fn steer(&mut self, now_us: i64, target_us: i64, short_us: i64) {
        let value_us = self.at(now_us);
        let is_near = (-SAFE_JUMP_US..short_us).contains(&(target_us - value_us));
        *self = Self { at_us: now_us, value_us: if is_near { value_us } else { target_us }, target_us };
    }
}

#[derive(Debug)]
pub struct CommandClock {
    rate: TickRate,
    ticks_per_packet: u64,
    lead: Lead,
    /// By tick, the lead with which its command was made. With that, a report says what lead would have been
    /// just enough, whatever the clock has done since, so steering cannot oscillate.
    made_with: Vec<(Tick, i64)>,
    worst_need: RecentMax,
    latest_need: LatestMin<4>,
    least_need_us: i64,
    reports: u32,
    epoch: ClockEpoch,
    started_us: i64,
    /// Set for a cheating test bot: its speed, in place of all steering.
    runaway: Option<f64>,
}

impl CommandClock {
    /// A clock that reads the end of `tick` at `now_us`.
    pub fn new(rate: TickRate, ticks_per_packet: u64, tick: Tick, now_us: i64) -> Self {
        let lead_us = rate.end_us(tick) - now_us;
        Self {
            rate,
            ticks_per_packet,
            lead: Lead { at_us: now_us, value_us: lead_us, target_us: lead_us },
            made_with: vec![(Tick(0), 0); REMEMBERED_TICKS],
            worst_need: RecentMax::new(COMMAND_MEMORY_US),
            latest_need: LatestMin::default(),
            least_need_us: lead_us,
            reports: 0,
            epoch: ClockEpoch::default(),
            started_us: now_us,
            runaway: None,
        }
    }

    /// Whether commands would come in time.
    pub fn is_settled(&self) -> bool {
        self.reports >= REPORTS_TO_SETTLE
    }

    /// The match time at `now_us`.
    pub fn read(&self, now_us: i64) -> i64 {
        let gained_us = self.runaway.map_or(0, |speed| ((now_us - self.lead.at_us) as f64 * (speed - 1.0)) as i64);
        now_us + self.lead.at(now_us) + gained_us
    }

    /// About when the clock reaches the end of `tick`, seen from `now_us`; never too early.
    pub fn due_us(&self, tick: Tick, now_us: i64) -> i64 {
        let left_us = (self.rate.end_us(tick) - self.read(now_us)).max(0);
        let guess_us = now_us + self.runaway.map_or(left_us, |speed| (left_us as f64 / speed) as i64);
        guess_us + (self.rate.end_us(tick) - self.read(guess_us)).max(0) * (SLEW + 2) / SLEW + 1
    }

    /// Notes that the command for `tick` is being made.
    pub fn made(&mut self, tick: Tick, now_us: i64) {
        self.made_with[tick.0 as usize % REMEMBERED_TICKS] = (tick, self.read(now_us) - now_us);
    }

    /// Takes in a timing report. Returns whether it shows that the server's clock has been set back.
    pub fn hear(&mut self, timing: &Timing, now_us: i64) -> bool {
        let Some(margin) = timing.tightest.filter(|margin| margin.epoch == self.epoch) else { return false };
        let (tick, made_with_us) = self.made_with[margin.command.0 as usize % REMEMBERED_TICKS];
        if tick != margin.command || (self.is_settled() && self.runaway.is_some()) {
            return false;
        }
        let spare_us = self.rate.us_in_moments(i64::from(margin.spare) * 8);
        let need_us = made_with_us - spare_us;
        let change_us = need_us - self.least_need_us;
        if change_us < -CLOCK_STEP_US && self.is_settled() {
            // The link is as it was, so what is known of its jitter still holds.
            self.worst_need.shift(change_us);
        }
        self.least_need_us = self.latest_need.add(need_us);
        self.worst_need.add(now_us, need_us);
        let buffer_us = (self.worst_need.get().unwrap_or(need_us) - self.least_need_us).min(MOST_BUFFER_US);
        // On a lossy link the worst is yet to come: one more packet lost in a row costs the time to the next.
        let packet_us = i64::from(self.rate.length_us(tick)) * self.ticks_per_packet as i64;
        let loss_us = if timing.lossy { packet_us * 5 / 4 } else { 0 };
        let first_us = FIRST_MARGIN_US
            - FIRST_MARGIN_US * (now_us - self.started_us).min(FIRST_MARGIN_LASTS_US) / FIRST_MARGIN_LASTS_US;
        let target_us = self.least_need_us + buffer_us + LEAST_MARGIN_US + loss_us.max(first_us);
        // Slewing will do while most commands are in time; once all are late, only a jump helps.
        let are_all_late = self.least_need_us > self.lead.at(now_us);
        self.lead.steer(now_us, target_us, if are_all_late || !self.is_settled() { -SAFE_JUMP_US } else { i64::MAX });
        self.reports = self.reports.saturating_add(1);
        if self.runaway.is_some() {
            self.lead.target_us = self.lead.value_us;
        }
        // How far this clock jumps says less, since it may take up a larger buffer at the same time.
        spare_us > CLOCK_STEP_US
    }

    /// Begins the next epoch, and returns it: the commands from now on are for ticks that have had commands before.
    pub fn begin_epoch(&mut self) -> ClockEpoch {
        self.epoch = self.epoch.next();
        self.epoch
    }

    /// How long a prompt command waits at the server.
    pub fn buffer_us(&self, now_us: i64) -> i64 {
        (self.lead.at(now_us) - self.least_need_us).max(0)
    }

    pub fn run_away(&mut self, speed: f64) {
        self.runaway = Some(speed);
    }
}

#[derive(Debug)]
pub struct ViewClock {
    rate: TickRate,
    /// How far match time is behind the local clock.
    lag: Lead,
    worst_need: RecentMax,
    latest_need: LatestMin<8>,
    least_need_us: i64,
}

impl ViewClock {
    /// A clock for a first snapshot, of `tick`, that came at `now_us`.
    pub fn new(rate: TickRate, tick: Tick, now_us: i64) -> Self {
        let lag_us = now_us - rate.end_us(tick - 1) + LEAST_MARGIN_US;
        let lag = Lead { at_us: now_us, value_us: lag_us, target_us: lag_us };
        Self {
            rate,
            lag,
            worst_need: RecentMax::new(VIEW_MEMORY_US),
            latest_need: LatestMin::default(),
            least_need_us: lag_us,
        }
    }

    /// The match time to show at `now_us`.
    pub fn read(&self, now_us: i64) -> i64 {
        now_us - self.lag.at(now_us)
    }

    /// Notes that a snapshot came, which follows on `newest`. Until now, nothing past `newest` could be shown.
    pub fn hear(&mut self, newest: Tick, tick: Tick, now_us: i64) {
        self.least_need_us = self.latest_need.add(now_us - self.rate.end_us(tick - 1));
        if tick.since(newest) <= self.rate.widest_blend() {
            self.worst_need.add(now_us, now_us - self.rate.end_us(newest));
        }
        let buffer_us =
            self.worst_need.get().map_or(0, |worst_us| (worst_us - self.least_need_us).clamp(0, MOST_BUFFER_US));
        let is_always_starved = self.least_need_us > self.lag.at(now_us) + LEAST_MARGIN_US;
        let target_us = self.least_need_us + buffer_us + LEAST_MARGIN_US / 2;
        self.lag.steer(now_us, target_us, if is_always_starved { 0 } else { i64::MAX });
    }

    /// How long a prompt snapshot waits before it is shown in full.
    pub fn buffer_us(&self, now_us: i64) -> i64 {
        (self.lag.at(now_us) - self.least_need_us).max(0) + i64::from(self.rate.length_us(Tick(0)))
    }
}
