//! Runs a swarm and shows how it goes: a panel on a terminal, and now and then a line in a log.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use boresight_client_sim::report::distribution::Measure;
use boresight_client_sim::report::swarm::SwarmReport;
use boresight_client_sim::report::{counted, share};
use boresight_client_sim::swarm::{self, Live, Plan, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use super::summary::figure;
use crate::terminal;

const POLL_PERIOD: Duration = Duration::from_millis(100);
const LOG_PERIOD_S: u64 = 10;
/// A second in which the swarm was behind for longer than this is marked.
const BEHIND_MARKED_S: f64 = 0.1;

/// Runs a swarm until its time is up, Ctrl-C is pressed or `is_done` says so.
pub fn watch(plan: &Plan, is_done: impl Fn() -> bool) -> anyhow::Result<SwarmReport> {
    let live = Live::default();
    let runtime = terminal::runtime()?;
    let mut interrupted = std::pin::pin!(runtime.block_on(async { terminal::stop_requested() })?);
    let style = ProgressStyle::with_template("{bar:40} {pos} of {len} s\n{msg}")?;
    let panel = ProgressBar::new(plan.duration().as_secs()).with_style(style);
    panel.set_message("joining");
    let report = std::thread::scope(|scope| {
        let swarm = scope.spawn(|| swarm::run(plan, &live));
        let mut shown_s = None;
        while !swarm.is_finished() {
            let waited = runtime.block_on(async { tokio::time::timeout(POLL_PERIOD, &mut interrupted).await });
            if waited.is_ok() || is_done() {
                live.stop();
                break;
            }
            if let Some(progress) =
                live.progress().filter(|now| shown_s.replace(now.latest.at_s) != Some(now.latest.at_s))
            {
                show(&panel, &progress);
            }
        }
        swarm.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    panel.finish_and_clear();
    Ok(report?)
}

fn show(panel: &ProgressBar, Progress { latest, kills, failed }: &Progress) {
    let counts = &latest.counts;
    let played_s = latest.at_s + 1;
    let on_time = share(counts.commands_on_time, counts.commands_sent);
    let spread = |measure: Measure| {
        let found = latest.percentiles.get(&measure).copied().unwrap_or_default();
        let unit = measure.unit().symbol();
        format!("{} {unit}, p99 {} {unit}", figure(found.p50), figure(found.p99))
    };
    let behind = if latest.behind_s > BEHIND_MARKED_S { "; the swarm itself is behind" } else { "" };
    let bots = counts.bots;
    let round_trip = spread(Measure::RoundTrip);
    if io::stderr().is_terminal() {
        let megabits = |bytes| figure(bytes as f64 * 8e-6);
        let down = megabits(counts.bytes_down);
        let up = megabits(counts.bytes_up);
        let lines = [
            format!("bots          {bots} playing, {failed} failed, {}", counted(*kills, "kill")),
            format!("commands      {on_time} on time, {} a second", counted(counts.corrections, "correction")),
            format!(
                "agreement     {} of {} shots",
                share(counts.shots_agreed, counts.shots_compared),
                counts.shots_compared
            ),
            format!("round trip    {round_trip}"),
            format!("snapshot age  {}", spread(Measure::SnapshotAge)),
            format!("bandwidth     {down} Mbit/s down, {up} Mbit/s up"),
            format!("swarm lag     {}{behind}", spread(Measure::SwarmLag)),
        ];
        panel.set_message(lines.join("\n"));
        panel.set_position(played_s);
    } else if played_s.is_multiple_of(LOG_PERIOD_S) {
        _ = writeln!(
            io::stderr(),
            "{played_s} s: {bots} bots, {failed} failed, {on_time} on time, round trip {round_trip}{behind}"
        );
    }
}
