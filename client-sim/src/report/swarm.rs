//! The report of a swarm, or of several that ran on different machines.

use std::collections::BTreeMap;

use boresight_shared::math::Limit;
use serde::{Deserialize, Serialize};

use super::distribution::{Distribution, Measure};
use super::timeline::Timeline;
use super::{Commands, Report, Shots, rounded};

/// The version of the JSON that this release writes. Keys may be added within a version.
pub const FORMAT_VERSION: u32 = 1;
/// A swarm that was behind for this share of its time did not make the load that was asked for.
const BOTTLENECK_BEHIND_SHARE: f64 = 0.1;
/// Nor can it judge a server if it spoiled this share of the commands itself, and that is most of those spoiled.
const BOTTLENECK_COMMAND_SHARE: f64 = 0.001;

/// What one or more swarms came to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SwarmReport {
    /// The version of this format.
    pub format_version: u32,
    /// The totals.
    #[serde(flatten)]
    pub totals: Report,
    /// Whether a swarm was itself too slow, so that the figures are worse than the server deserves.
    pub swarm_is_bottleneck: bool,
    /// How the thresholds came out.
    pub thresholds: Vec<ThresholdResult>,
    /// One entry for each swarm.
    pub runs: Vec<Run>,
    /// The totals by group.
    pub groups: Vec<Part>,
    /// The totals by server.
    pub servers: Vec<Part>,
    /// The sampled measures.
    pub measures: BTreeMap<Measure, Distribution>,
    /// The run over time.
    pub timeline: Timeline,
}

/// One swarm, and how it fared itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// Tells it from other runs.
    pub id: String,
    /// When it began, in milliseconds since 1970, UTC.
    pub started_unix_ms: u64,
    /// How long it ran.
    #[serde(serialize_with = "rounded")]
    pub duration_s: f64,
    /// Why it ended.
    pub ended: Ending,
    /// The threads that ran its bots.
    pub threads: usize,
    /// The CPU time that it used, over its duration, where the system tells.
    pub cpu_cores: Option<f64>,
    /// How long a thread of it was over 10 ms behind.
    #[serde(serialize_with = "rounded")]
    pub behind_s: f64,
    /// About how many of the late and skipped commands were its own fault.
    pub commands_delayed: u64,
    /// Whether it was too slow to judge a server.
    pub is_bottleneck: bool,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Its time was up.
    #[default]
    Finished,
    /// It was told to stop.
    Interrupted,
    /// Every bot had lost its server.
    ServerLost,
}

/// How a threshold came out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ThresholdResult {
    /// The threshold.
    pub threshold: String,
    /// The figure, unless nothing was measured.
    pub value: Option<f64>,
    /// What the figure is counted in.
    pub unit: String,
    /// Whether the threshold holds. Without a figure it does not.
    pub ok: bool,
}

/// The totals of some of the bots.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// The group's name, or the server's address.
    pub name: String,
    /// What was done to a group's link, such as `rtt 80ms, loss 2%`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub link: String,
    /// Bots that got snapshots.
    pub connected: usize,
    /// Bots that were refused or lost.
    pub failed: usize,
    /// Enemies killed.
    pub kills: u64,
    /// Their commands.
    pub commands: Commands,
    /// Their shots.
    pub shots: Shots,
}

impl Part {
    /// A part without bots.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// All the bots of `report`.
    pub fn of(report: &Report) -> Self {
        let Report { connected, kills, commands, shots, .. } = *report;
        Self { connected, failed: report.failed(), kills, commands, shots, ..Self::default() }
    }

    /// Adds the bots of `other`.
    pub fn absorb(&mut self, other: &Self) {
        absorb!(self, other: connected, failed, kills);
        self.commands.absorb(&other.commands);
        self.shots.absorb(&other.shots);
    }
}

impl SwarmReport {
    /// The report of one run, before its bots' outcomes have been added.
    pub(crate) fn new(run: Run, measures: BTreeMap<Measure, Distribution>, timeline: Timeline) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            totals: Report::default(),
            swarm_is_bottleneck: false,
            thresholds: Vec::new(),
            runs: vec![run],
            groups: Vec::new(),
            servers: Vec::new(),
            measures,
            timeline,
        }
    }

    /// Judges the one run itself, once all outcomes have been added.
    pub(crate) fn finish(&mut self) {
        // Names are a word and a number, so this is the order of the numbers.
        self.totals.bots.sort_by(|one, other| (one.name.len(), &one.name).cmp(&(other.name.len(), &other.name)));
        let Commands { sent, on_time, .. } = self.totals.commands;
        let run = &mut self.runs[0];
        let spoiled = sent.saturating_sub(on_time);
        run.cpu_cores = run.cpu_cores.map(|cores| (cores * 1000.0).round() / 1000.0);
        run.behind_s = self.timeline.points.iter().fold(0.0, |sum, point| sum + point.behind_s).at_most(run.duration_s);
        run.commands_delayed = self.timeline.total().commands_delayed.min(spoiled);
        let is_to_blame =
            run.commands_delayed * 2 > spoiled && run.commands_delayed as f64 > sent as f64 * BOTTLENECK_COMMAND_SHARE;
        run.is_bottleneck = is_to_blame || run.behind_s > run.duration_s * BOTTLENECK_BEHIND_SHARE;
        self.swarm_is_bottleneck = run.is_bottleneck;
    }

    /// When the first run began, in milliseconds since 1970, UTC.
    pub fn started_unix_ms(&self) -> u64 {
        self.runs.iter().map(|run| run.started_unix_ms).min().unwrap_or(0)
    }

    /// From the start of the first run to the end of the last.
    pub fn duration_s(&self) -> f64 {
        let start_ms = self.started_unix_ms();
        self.runs
            .iter()
            .map(|run| (run.started_unix_ms - start_ms) as f64 / 1000.0 + run.duration_s)
            .fold(0.0, f64::at_least)
    }

    /// One report of all the runs, with their timelines laid over each other by the clock, and no thresholds checked.
    pub fn merged(reports: Vec<Self>) -> Self {
        let start_ms = reports.iter().map(Self::started_unix_ms).min().unwrap_or(0);
        let from_s = |report: &Self| (report.started_unix_ms() - start_ms).saturating_add(500) / 1000;
        let timeline = Timeline::merged(reports.iter().map(|report| (from_s(report), &report.timeline)));
        let mut merged = Self { runs: Vec::new(), ..Self::new(Run::default(), BTreeMap::new(), timeline) };
        for report in reports {
            merged.totals.absorb(report.totals);
            merged.swarm_is_bottleneck |= report.swarm_is_bottleneck;
            merged.runs.extend(report.runs);
            absorb_parts(&mut merged.groups, report.groups);
            absorb_parts(&mut merged.servers, report.servers);
            for (measure, distribution) in &report.measures {
                merged.measures.entry(*measure).or_default().absorb(distribution);
            }
        }
        merged
    }
}

fn absorb_parts(sums: &mut Vec<Part>, parts: Vec<Part>) {
    let mut places: BTreeMap<_, _> = sums.iter().enumerate().map(|(place, sum)| (sum.name.clone(), place)).collect();
    for part in parts {
        let place = *places.entry(part.name.clone()).or_insert(sums.len());
        match sums.get_mut(place) {
            Some(sum) => sum.absorb(&part),
            None => sums.push(part),
        }
    }
}
