//! The same matches without assist and with it, side by side.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use boresight_client::assist::{Selector, Technique};
use boresight_server::host::Venue;
use serde::Serialize;

use super::interval::Interval;
use super::trial::{self, Lineup, SideStats};
use crate::terminal;

/// The statistics of one pair of matches: without assist and with it, each for the controllers and the mice.
type Pair = [[SideStats; 2]; 2];

#[derive(Serialize)]
pub struct Worth {
    techniques: Vec<&'static str>,
    selector: Selector,
    matches: u32,
    duration_s: f64,
    bots: u32,
    /// The controllers without assist and with it.
    without: Figures,
    with: Figures,
    /// With less without, match by match.
    difference: Figures,
    /// The mice, in the matches with assist.
    mouse: Figures,
}

/// A figure is missing if fewer than two matches had anything to make it from.
#[derive(Serialize)]
struct Figures {
    hit_rate: Option<Interval>,
    time_to_kill_s: Option<Interval>,
    /// The side's share of all kills. At a half, neither device has the edge.
    kill_share: Option<Interval>,
}

impl Figures {
    fn over(pairs: &[Pair], figures: impl Fn(&Pair) -> [f64; 3]) -> Self {
        Self::within(pairs, figures, 0.0)
    }

    fn differences(pairs: &[Pair]) -> Self {
        Self::within(pairs, |pair| [0, 1, 2].map(|at| figures_of(pair[1])[at] - figures_of(pair[0])[at]), -1.0)
    }

    /// A figure is at least `least_share` of the most that it can be.
    fn within(pairs: &[Pair], figures: impl Fn(&Pair) -> [f64; 3], least_share: f64) -> Self {
        let interval = |at: usize, most: f64| {
            Interval::of(pairs.iter().map(|pair| figures(pair)[at])).map(|it| it.within(least_share * most, most))
        };
        Self { hit_rate: interval(0, 1.0), time_to_kill_s: interval(1, f64::MAX), kill_share: interval(2, 1.0) }
    }
}

fn figures_of([own, other]: [SideStats; 2]) -> [f64; 3] {
    let over = |part: f64, whole: u32| part / f64::from(whole);
    [
        over(own.hits.into(), own.shots),
        over(own.killing_s, own.timed_kills),
        over(own.kills.into(), own.kills + other.kills),
    ]
}

impl Worth {
    /// `venues` are the one without assist and the one with it.
    pub fn of(venues: [&Venue; 2], lineup: &Lineup, matches: u32, duration: Duration) -> Self {
        let progress = terminal::play_progress(duration * matches);
        let play = |&number: &u32| {
            let pair = venues.map(|venue| trial::play(lineup.start_match(venue, number), duration));
            progress.inc(duration.as_millis() as u64);
            pair
        };
        let numbers = Vec::from_iter(0..matches);
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let mut pairs = vec![Pair::default(); numbers.len()];
        let share = numbers.len().div_ceil(cores);
        std::thread::scope(|scope| {
            for (pairs, numbers) in pairs.chunks_mut(share).zip(numbers.chunks(share)) {
                scope.spawn(|| {
                    for (pair, number) in pairs.iter_mut().zip(numbers.iter()) {
                        *pair = play(number);
                    }
                });
            }
        });
        progress.finish_and_clear();
        let assist = &venues[1].content().rules().assist;
        let granted = Technique::ALL.iter().filter(|&&technique| assist.controller.has(technique));
        Self {
            techniques: granted.map(|technique| technique.name()).collect(),
            selector: assist.selector,
            matches,
            duration_s: duration.as_secs_f64(),
            bots: lineup.bots,
            without: Figures::over(&pairs, |pair| figures_of(pair[0])),
            with: Figures::over(&pairs, |pair| figures_of(pair[1])),
            difference: Figures::differences(&pairs),
            mouse: Figures::over(&pairs, |[_, [controllers, mice]]| figures_of([*mice, *controllers])),
        }
    }

    pub fn print(&self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let side = self.bots / 2;
        let selector = format!("{:?}", self.selector).to_lowercase();
        writeln!(out, "{}, with the {selector} selector", self.techniques.join(", "))?;
        writeln!(
            out,
            "{side} controller bots against {side} mouse bots, in {} matches of {} s each way\n",
            self.matches, self.duration_s
        )?;
        writeln!(out, "{:<22}{:>24}{:>24}{:>24}", "", "hit rate, %", "time to kill, s", "share of kills, %")?;
        let rows = [
            ("controller, no assist", &self.without),
            ("controller, assisted", &self.with),
            ("difference", &self.difference),
            ("mouse", &self.mouse),
        ];
        for (name, figures) in rows {
            let cell = |interval: Option<Interval>, scale: f64, places: usize| match interval {
                Some(Interval { mean, low, high }) => {
                    format!("{:.places$} ({:.places$} to {:.places$})", mean * scale, low * scale, high * scale)
                }
                None => "too few".to_owned(),
            };
            let cells = [
                cell(figures.hit_rate, 100.0, 1),
                cell(figures.time_to_kill_s, 1.0, 2),
                cell(figures.kill_share, 100.0, 1),
            ];
            writeln!(out, "{name:<22}{:>24}{:>24}{:>24}", cells[0], cells[1], cells[2])?;
        }
        writeln!(out, "\nIn brackets: 95% confidence intervals. A difference whose interval spans zero may be chance.")
    }
}
