//! `boresight swarm merge`: one report of several, or the page of one that was saved as JSON.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use boresight_client_sim::report::swarm::{FORMAT_VERSION, Run, SwarmReport};
use boresight_client_sim::report::threshold::Threshold;
use boresight_content::{read_limited, text};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Output;

/// Ten times a report of the most bots over the longest time.
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_THRESHOLDS: usize = 1000;
/// How the one line that `swarm --json` prints begins.
const REPORT_START: &str = r#"{"format_version":"#;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `swarm --json` printed, or a log that holds such reports. Their thresholds are checked again, against the whole
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Deserialize)]
struct Version {
    format_version: Option<u32>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let mut found = Vec::new();
    for path in &arguments.files {
        found.extend(read(path)?.into_iter().map(|report| (path, report)));
    }
    let are_several = found.len() > 1;
    let mut reports = Vec::new();
    let mut thresholds = Vec::new();
    let mut sources = BTreeMap::new();
    for (path, mut report) in found {
        for run in &report.runs {
            if let Some(first) = sources.insert((run.id.clone(), run.started_unix_ms), path) {
                bail!("{}: holds the same run as {}, which would count twice", path.display(), first.display());
            }
        }
        for check in &report.thresholds {
            let threshold = check.threshold.parse::<Threshold>().map_err(anyhow::Error::msg);
            let threshold = threshold.with_context(|| format!("{}: a threshold cannot be read", path.display()))?;
            if !thresholds.contains(&threshold) {
                thresholds.push(threshold);
            }
        }
        // Every swarm has a bot-1.
        if are_several && let [run] = &report.runs[..] {
            for bot in &mut report.totals.bots {
                bot.name = format!("{}/{}", run.id, bot.name);
            }
        }
        reports.push(report);
    }
    arguments.output.conclude(SwarmReport::merged(reports), &arguments.output.added_to(thresholds))
}

/// The file's one report, or those among the lines of a log.
///
/// A container's log mixes stdout with stderr, and `kubectl logs` can put a pod's name or a time before each line.
fn read(path: &Path) -> anyhow::Result<Vec<SwarmReport>> {
    let text = text::decode(&read_limited(path, MAX_FILE_BYTES)?);
    let name = path.display().to_string();
    let mut reports = Vec::new();
    if serde_json::from_str::<IgnoredAny>(&text).is_err() {
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(start) = line.find(REPORT_START) {
                reports.push(parse(&line[start..], &format!("{name}: line {number}"))?);
            }
        }
    }
    if reports.is_empty() {
        reports.push(parse(&text, &name)?);
    }
    Ok(reports)
}

/// `name` says where the text is from.
fn parse(text: &str, name: &str) -> anyhow::Result<SwarmReport> {
    let not_a_report = || format!("{name}: is not what `swarm --json` prints");
    let version = serde_json::from_str::<Version>(text).with_context(not_a_report)?.format_version;
    let version = version.with_context(not_a_report)?;
    ensure!(version <= FORMAT_VERSION, "{name}: has version {version}, and this release reads up to {FORMAT_VERSION}");
    let report: SwarmReport = serde_json::from_str(text).with_context(not_a_report)?;
    let is_plausible =
        |run: &Run| run.id.len() <= 64 && run.started_unix_ms < 1 << 46 && (0.0..1e11).contains(&run.duration_s);
    let is_sound = !report.runs.is_empty() && report.runs.iter().all(is_plausible) && report.timeline.step_s > 0;
    ensure!(is_sound, "{name}: its runs or timeline are damaged");
    ensure!(report.thresholds.len() <= MAX_THRESHOLDS, "{name}: has more than {MAX_THRESHOLDS} thresholds");
    Ok(report)
}
