//! A run over time, in a bounded number of points.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::distribution::{Measure, Percentiles, Samples};
use super::rounded;

/// With more points than this, each comes to cover twice the time.
const MAX_POINTS: usize = 600;
const PLOTTED: [Measure; 6] =
    [Measure::RoundTrip, Measure::SnapshotAge, Measure::Rewind, Measure::Down, Measure::Up, Measure::SwarmLag];

/// What is counted over a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// The bots that were playing at the end of each second, added up.
    #[serde(rename = "bot_seconds")]
    pub bots: u64,
    /// Bots that got their first snapshot.
    pub joined: u64,
    /// Bots that left as planned, before the end.
    pub left: u64,
    /// Bots that were refused or lost.
    pub failed: u64,
    /// Commands that the server reported on.
    pub commands_sent: u64,
    /// Those that it applied.
    pub commands_on_time: u64,
    /// About how many commands the swarm itself made too late, or not at all.
    pub commands_delayed: u64,
    /// Predictions that were corrected.
    pub corrections: u64,
    /// Shots that were compared with the server's verdict.
    pub shots_compared: u64,
    /// Those on which both ends agreed.
    pub shots_agreed: u64,
    /// Enemies killed.
    pub kills: u64,
    /// UDP payload received.
    pub bytes_down: u64,
    /// UDP payload sent.
    pub bytes_up: u64,
}

impl Counts {
    /// Adds `other`.
    pub fn absorb(&mut self, other: &Self) {
        absorb!(self, other: bots, joined, left, failed, commands_sent, commands_on_time, commands_delayed);
        absorb!(self, other: corrections, shots_compared, shots_agreed, kills, bytes_down, bytes_up);
    }
}

/// One step of a timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// When it begins, from the start of the run.
    pub at_s: u64,
    /// What was counted in it.
    #[serde(flatten)]
    pub counts: Counts,
    /// How long the swarm was behind in it.
    #[serde(serialize_with = "rounded")]
    pub behind_s: f64,
    /// Percentiles of its worst second, on its worst machine.
    pub percentiles: BTreeMap<Measure, Percentiles>,
}

impl Point {
    /// One second.
    pub fn new(at_s: u64, counts: Counts, behind: Duration, samples: &Samples) -> Self {
        let sampled = PLOTTED.map(|measure| (measure, samples.distribution(measure)));
        let sampled = sampled.into_iter().filter(|(_, distribution)| distribution.count > 0);
        let percentiles = sampled.map(|(measure, distribution)| (measure, distribution.percentiles)).collect();
        Self { at_s, counts, behind_s: behind.as_secs_f64(), percentiles }
    }

    fn absorb(&mut self, other: &Self) {
        self.counts.absorb(&other.counts);
        self.behind_s += other.behind_s;
        for (&measure, &theirs) in &other.percentiles {
            self.percentiles.entry(measure).and_modify(|ours| *ours = ours.worse(theirs)).or_insert(theirs);
        }
    }
}

/// A run over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The time that one point covers.
    pub step_s: u64,
    /// The points, in order.
    pub points: Vec<Point>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { step_s: 1, points: Vec::new() }
    }
}

impl Timeline {
    /// Adds a point that is no earlier than the last.
    pub fn push(&mut self, mut point: Point) {
        point.at_s -= point.at_s % self.step_s;
        match self.points.last_mut().filter(|last| last.at_s == point.at_s) {
            Some(last) => last.absorb(&point),
            None => self.points.push(point),
        }
        if self.points.len() > MAX_POINTS {
            self.step_s = self.step_s.saturating_mul(2);
            for point in std::mem::take(&mut self.points) {
                self.push(point);
            }
        }
    }

    /// Lays timelines over each other, each from so many seconds after the first began.
    pub fn merged<'a>(timelines: impl Iterator<Item = (u64, &'a Self)>) -> Self {
        let mut merged = Self::default();
        let mut points = Vec::new();
        for (from_s, timeline) in timelines {
            merged.step_s = merged.step_s.max(timeline.step_s);
            let shifted = |point: &Point| Point { at_s: point.at_s.saturating_add(from_s), ..point.clone() };
            points.extend(timeline.points.iter().map(shifted));
        }
        points.sort_by_key(|point| point.at_s);
        for point in points {
            merged.push(point);
        }
        merged
    }

    /// All that was counted.
    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        for point in &self.points {
            total.absorb(&point.counts);
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steady(seconds: u64, round_trip_ms: impl Fn(u64) -> f64) -> Timeline {
        let mut timeline = Timeline::default();
        for at_s in 0..seconds {
            let percentiles = Percentiles { max: round_trip_ms(at_s), ..Percentiles::default() };
            let counts = Counts { bots: 3, ..Counts::default() };
            timeline.push(Point {
                at_s,
                counts,
                behind_s: 0.0,
                percentiles: [(Measure::RoundTrip, percentiles)].into(),
            });
        }
        timeline
    }

    #[test]
    fn a_day_fits_and_keeps_its_counts_and_its_one_bad_second() {
        let day = steady(86_400, |at_s| if at_s == 50_001 { 900.0 } else { 20.0 });
        assert!(day.points.len() <= MAX_POINTS && day.total().bots == 3 * 86_400);
        let bad: Vec<_> = day.points.iter().filter(|point| point.percentiles[&Measure::RoundTrip].max > 20.0).collect();
        assert!(bad.len() == 1 && (bad[0].at_s..bad[0].at_s + day.step_s).contains(&50_001));
    }

    #[test]
    fn runs_are_laid_over_each_other_by_their_starts() {
        let run = steady(3, |_| 1.0);
        let merged = Timeline::merged([(0, &run), (2, &run)].into_iter());
        assert_eq!(merged.points.iter().map(|point| point.counts.bots).collect::<Vec<_>>(), [3, 3, 6, 3, 3]);
    }
}
