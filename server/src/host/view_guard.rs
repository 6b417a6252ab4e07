//! Checks the view times that one client claims. A view that breaks a rule is moved, never refused.
//!
//! The delay of a view is the time from it to the shot. It may be no more than:
//! - the cap;
//! - what the link explains: the most that the client's acknowledgements have lately trailed its commands;
//! - the client's own usual delay, plus a window the size of its jitter.
//!
//! The usual delay drops at once and rises slowly. So a client cannot pick an old view for one shot, and one that
//! fakes a slow link has to play on it all the time, like someone whose link really is slow.

use boresight_replay::Reason;
use boresight_shared::command::{Command, Press};
use boresight_shared::extreme::RecentMax;
use boresight_shared::rules::Rules;
use boresight_shared::time::{MOMENTS_PER_TICK, Moment, Tick, TickRate, ViewTime};

use super::deliveries::Deliveries;
use super::refusals::Refusals;

/// Longer than a client remembers its own worst delay.
const LINK_MEMORY_S: f32 = 8.0;
const JITTER_MEMORY_S: f32 = 2.0;
/// An acknowledgement names whole ticks, and a client keeps one snapshot in hand to blend towards.
const LINK_ALLOWANCE: i64 = 2 * MOMENTS_PER_TICK;
const LEAST_WINDOW_US: i64 = 4_000;
const MOST_WINDOW_US: i64 = 50_000;
/// How fast the usual delay may rise, in 256ths of a tick each tick: 62 ms a second. Honest clocks slew more slowly.
const RISE_PER_TICK: i64 = 16;

#[derive(Debug)]
pub struct ViewGuard {
    rate: TickRate,
    cap: i64,
    /// How far acknowledgements trail commands, in ticks: the most of late, and the two ends of the last moments.
    worst_trail: RecentMax,
    trail_high: RecentMax,
    trail_low_negated: RecentMax,
    /// The usual delay, and when it was last set.
    usual: Option<(i64, Tick)>,
    last_view: Moment,
}

impl ViewGuard {
    pub fn new(rules: &Rules) -> Self {
        let memory = |seconds| RecentMax::new(rules.tick_rate.ticks_in(seconds) as i64);
        Self {
            rate: rules.tick_rate,
            cap: rules.rewind_cap(),
            worst_trail: memory(LINK_MEMORY_S),
            trail_high: memory(JITTER_MEMORY_S),
            trail_low_negated: memory(JITTER_MEMORY_S),
            usual: None,
            last_view: Moment(0),
        }
    }

    /// Notes that a packet's acknowledgement trailed its newest command by `ticks`.
    pub fn measure(&mut self, now: Tick, ticks: i64) {
        self.worst_trail.add(now.0 as i64, ticks);
        self.trail_high.add(now.0 as i64, ticks);
        self.trail_low_negated.add(now.0 as i64, -ticks);
    }

    /// The longest delay that the link explains, in 256ths of a tick.
    pub fn link_delay(&self) -> i64 {
        self.worst_trail.get().unwrap_or(0).max(0) * MOMENTS_PER_TICK + LINK_ALLOWANCE
    }

    /// Moves the views of the command for `tick` within the rules, and returns whether any had to move.
    pub fn check(
        &mut self,
        tick: Tick,
        command: &mut Command,
        deliveries: &Deliveries,
        refusals: &mut Refusals,
    ) -> bool {
        let usual = self.usual.map(|(delay, since)| delay + RISE_PER_TICK * tick.since(since));
        let allowed = self.link_delay().min(usual.map_or(i64::MAX, |delay| delay + self.window()));
        let claimed = *command;
        let mut check = |view: ViewTime, at: Moment, press: Option<Press>| {
            let (kept, broken) = self.nearest_allowed(view, at, allowed, deliveries);
            if let Some(reason) = broken {
                let off_by_us = self.rate.us_in_moments(kept.moment().since(view.moment()));
                refusals.add_timed(reason, off_by_us, press.map(|press| (tick, press)));
            }
            self.last_view = kept.moment();
            kept
        };
        if let Some(press) = &mut command.press {
            press.view = check(press.view, tick.moment(press.fraction), Some(*press));
        }
        command.view = check(command.view, tick.end(), None);
        let delay = tick.end().since(command.view.moment());
        self.usual = Some((usual.map_or(delay, |usual| usual.min(delay)), tick));
        *command != claimed
    }

    fn window(&self) -> i64 {
        let spread = self.trail_high.get().zip(self.trail_low_negated.get()).map_or(0, |(high, low)| high + low);
        (self.rate.moments_in_us(LEAST_WINDOW_US) + spread * MOMENTS_PER_TICK)
            .min(self.rate.moments_in_us(MOST_WINDOW_US))
    }

    fn nearest_allowed(
        &self,
        view: ViewTime,
        at: Moment,
        allowed: i64,
        deliveries: &Deliveries,
    ) -> (ViewTime, Option<Reason>) {
        let newest = deliveries.newest_acknowledged().map_or(Tick(0), |delivery| delivery.tick);
        let (oldest, reason) = [
            (self.last_view, Reason::ViewBackwards),
            (at - allowed, Reason::ViewTooOld),
            (at - self.cap, Reason::ViewOverCap),
        ]
        .into_iter()
        .fold((Moment(0), Reason::ViewBackwards), |latest, bound| if bound.0 >= latest.0 { bound } else { latest });
        let was_shown =
            view.to.since(view.from) <= self.rate.widest_blend() && deliveries.are_neighbours(view.from, view.to);
        if view.moment() < oldest {
            let reason = if view.moment() < self.last_view && view.moment() >= at - self.cap {
                Reason::ViewBackwards
            } else {
                reason
            };
            (ViewTime::showing(oldest), Some(reason))
        } else if was_shown {
            (view, None)
        } else {
            (ViewTime::showing(view.moment().min(newest.end()).max(oldest)), Some(Reason::ViewUnseen))
        }
    }
}
