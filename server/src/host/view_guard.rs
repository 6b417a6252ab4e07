//! Checks the view times that one client claims. A view that breaks a rule is moved, and the command still counts.
//! The move is logged as a `Refusal`.
//!
//! The delay of a view is the time from it to the shot. It may be no more than:
//! - the cap;
//! - what the link explains;
//! - the client's own usual delay, plus a window the size of its jitter.
//!
//! The usual delay drops at once and rises slowly. So a client cannot pick an old view for one shot, and one that
//! fakes a slow link has to play on it all the time, like someone whose link really is slow.

use boresight_shared::command::{Command, Press};
use boresight_shared::frame::Reason;
use boresight_shared::rules::Rules;
use boresight_shared::time::{Moment, Tick, TickRate, ViewTime};

use super::deliveries::Deliveries;
use super::link_delay::LinkDelay;
use super::refusals::Refusals;

const LEAST_WINDOW_US: i64 = 4_000;
/// How fast the usual delay may rise, in 256ths of a tick each tick: 62 ms a second. Honest clocks slew more slowly.
const RISE_PER_TICK: i64 = 16;
/// After a claim that its link cannot explain, a client gets no window and no rise for this long. Otherwise asking
/// for too much would be a sure way to get the most.
const DISTRUST_S: f32 = 2.0;

#[derive(Debug)]
pub struct ViewGuard {
    pub link_delay: LinkDelay,
    rate: TickRate,
    cap: i64,
    /// The usual delay, and when it was last set.
    usual: Option<(i64, Tick)>,
    distrusted_until: Tick,
    last_view: Moment,
}

impl ViewGuard {
    pub fn new(rules: &Rules) -> Self {
        let rate = rules.tick_rate;
        let cap = rules.rewind_cap();
        Self {
            link_delay: LinkDelay::new(rate, cap),
            rate,
            cap,
            usual: None,
            distrusted_until: Tick(0),
            last_view: Moment(0),
        }
    }

    /// Lets the client settle on a new usual delay, since a stall of the server has upset its clocks.
    pub fn forget_delays(&mut self) {
        self.usual = None;
        self.distrusted_until = Tick(0);
    }

    /// Moves the views of the command for `tick` within the rules, and returns whether any had to move.
    pub fn check(
        &mut self,
        tick: Tick,
        command: &mut Command,
        deliveries: &Deliveries,
        refusals: &mut Refusals,
    ) -> bool {
        let plausible_delay = self.link_delay.plausible_delay();
        let least_window = self.rate.moments_in_us(LEAST_WINDOW_US);
        if tick.end().since(command.view.moment()).min(self.cap) > plausible_delay + least_window {
            self.distrusted_until = tick + self.rate.ticks_in(DISTRUST_S);
        }
        let (rise, window) = if tick < self.distrusted_until {
            (0, 0)
        } else {
            (RISE_PER_TICK, least_window + self.link_delay.jitter())
        };
        let usual = self.usual.map(|(delay, since)| delay + rise * tick.since(since));
        let allowed = plausible_delay.min(usual.map_or(i64::MAX, |delay| delay + window));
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
