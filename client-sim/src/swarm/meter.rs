//! Adds up what the workers measure, second by second.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::report::distribution::{Measure, Samples};
use crate::report::swarm::{Run, SwarmReport};
use crate::report::timeline::{Counts, Point, Timeline};

/// What one or more workers measured in one second.
#[derive(Debug, Default)]
pub struct Second {
    pub counts: Counts,
    /// How long the slowest worker was behind.
    pub behind: Duration,
    /// The bots that had a server at its end, playing or joining.
    pub present: usize,
    samples: Samples,
}

impl Second {
    pub fn record(&mut self, measure: Measure, value: f64) {
        self.samples.record(measure, value);
    }

    pub fn record_time(&mut self, measure: Measure, time: Duration) {
        self.record(measure, time.as_secs_f64() * 1000.0);
    }
}

/// How a run stands.
#[derive(Clone, Debug)]
pub struct Progress {
    /// Its last whole second.
    pub latest: Point,
    /// The kills so far.
    pub kills: u64,
    /// The bots that have been refused or lost so far.
    pub failed: u64,
}

#[derive(Debug, Default)]
pub struct Meter {
    threads: usize,
    /// Seconds that not every worker has handed in yet, each with the number of those that have.
    open: BTreeMap<u32, (usize, Second)>,
    timeline: Timeline,
    samples: Samples,
    progress: Option<Progress>,
    has_lost_everyone: bool,
}

impl Meter {
    pub fn new(threads: usize) -> Self {
        Self { threads, ..Self::default() }
    }

    pub fn add(&mut self, index: u32, second: Second) {
        let (handed_in, sum) = self.open.entry(index).or_default();
        *handed_in += 1;
        sum.counts.absorb(&second.counts);
        sum.samples.absorb(&second.samples);
        sum.behind = sum.behind.max(second.behind);
        sum.present += second.present;
        if *handed_in == self.threads {
            self.close_oldest();
        }
    }

    pub fn progress(&self) -> Option<Progress> {
        self.progress.clone()
    }

    /// Whether the last bots that were there were lost, and did not leave.
    pub fn has_lost_everyone(&self) -> bool {
        self.has_lost_everyone
    }

    pub fn into_report(mut self, run: Run) -> SwarmReport {
        while !self.open.is_empty() {
            self.close_oldest();
        }
        SwarmReport::new(run, self.samples.distributions(), self.timeline)
    }

    fn close_oldest(&mut self) {
        let Some((index, (_, second))) = self.open.pop_first() else { return };
        let Counts { bots, left, failed, kills, .. } = second.counts;
        // At the end of a run all leave, and those who were still playing then show in `bots`.
        self.has_lost_everyone |= second.present == 0 && bots == 0 && failed > 0 && left <= failed;
        let latest = Point::new(index.into(), second.counts, second.behind, &second.samples);
        self.timeline.push(latest.clone());
        self.samples.absorb(&second.samples);
        let before = self.progress.as_ref().map_or((0, 0), |progress| (progress.kills, progress.failed));
        self.progress = Some(Progress { latest, kills: before.0 + kills, failed: before.1 + failed });
    }
}
