//! A swarm's report in words and tables. The summary and the page both show these.

use std::io::{self, Write};

use boresight_client_sim::report::distribution::Percentiles;
use boresight_client_sim::report::swarm::{Ending, Part, Run, SwarmReport, ThresholdResult};
use boresight_client_sim::report::{Report, share};
use boresight_shared::math::Limit;
use boresight_shared::text::printable;

use crate::terminal;

/// The most groups or servers in the summary. The page and the JSON have all.
const PARTS_SHOWN: usize = 6;

/// Rows of cells. The first row is the heading, and the first column names the rows.
pub type Table = Vec<Vec<String>>;

/// Prints the summary, which fits one screen.
pub fn print(report: &SwarmReport) -> anyhow::Result<()> {
    let mut out = terminal::stdout();
    for (heading, line) in report.totals.lines().into_iter().chain([("swarm", own_state(report))]) {
        writeln!(out, "{heading:<10} {line}")?;
    }
    print_table(&mut out, &measures(report), usize::MAX)?;
    for table in parts(report) {
        print_table(&mut out, &table, PARTS_SHOWN)?;
    }
    if !report.thresholds.is_empty() {
        writeln!(out)?;
    }
    for check in &report.thresholds {
        writeln!(out, "{:<10} {}: {}", if check.ok { "ok" } else { "MISSED" }, check.threshold, found(check))?;
    }
    Ok(())
}

fn print_table(out: &mut impl Write, table: &Table, most_rows: usize) -> io::Result<()> {
    let shown = &table[..table.len().min(most_rows.saturating_add(1))];
    let width = |column: usize| shown.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    writeln!(out)?;
    for row in shown {
        write!(out, "{:<1$}", row[0], width(0))?;
        for (column, cell) in row.iter().enumerate().skip(1) {
            write!(out, "  {cell:>0$}", width(column).max(7))?;
        }
        writeln!(out)?;
    }
    if shown.len() < table.len() { writeln!(out, "and {} more", table.len() - shown.len()) } else { Ok(()) }
}

/// How long the swarm ran, and what that cost it.
pub fn own_state(report: &SwarmReport) -> String {
    let runs = if report.runs.len() > 1 { format!("{} runs, ", report.runs.len()) } else { String::new() };
    let cores = report.runs.iter().map(|run| run.cpu_cores).sum::<Option<f64>>();
    let cores = cores.map(|cores| format!(" on {cores:.2} cores")).unwrap_or_default();
    let behind_s = report.runs.iter().map(|run| run.behind_s).fold(0.0, f64::at_least);
    format!("{runs}{:.1} s{cores}, behind for {behind_s:.1} s", report.duration_s())
}

/// The percentiles of every measure that has samples.
pub fn measures(report: &SwarmReport) -> Table {
    let sampled = report.measures.iter().filter(|(_, distribution)| distribution.count > 0);
    let rows = sampled.map(|(measure, distribution)| {
        let Percentiles { p50, p95, p99, max } = distribution.percentiles;
        let name = format!("{} ({})", measure.name(), measure.unit().symbol());
        [name].into_iter().chain([distribution.mean, p50, p95, p99, max].map(figure)).collect()
    });
    [heading(&["for each bot", "mean", "p50", "p95", "p99", "max"])].into_iter().chain(rows).collect()
}

/// A table of the groups and one of the servers, where there are several.
pub fn parts(report: &SwarmReport) -> impl Iterator<Item = Table> {
    let row = |Part { name, connected, failed, commands, shots, .. }: &Part| {
        vec![
            printable(name).chars().take(48).collect(),
            connected.to_string(),
            failed.to_string(),
            share(commands.on_time, commands.sent),
            share(shots.agreed, shots.compared),
            share(shots.hits, shots.fired),
            format!("{:.0} ms", shots.mean_rewind_ms),
        ]
    };
    let kinds = [("group", &report.groups), ("server", &report.servers)].into_iter();
    kinds.filter(|(_, parts)| parts.len() > 1).map(move |(kind, parts)| {
        let heading = heading(&[kind, "bots", "failed", "on time", "agreed", "hit", "rewind"]);
        [heading].into_iter().chain(parts.iter().map(row)).collect()
    })
}

pub fn heading(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.to_owned()).collect()
}

/// What a reader must know before trusting the figures.
pub fn notices(report: &SwarmReport) -> Vec<String> {
    let mut notices = Vec::new();
    for run in &report.runs {
        let swarm = if report.runs.len() > 1 { format!("swarm {}", printable(&run.id)) } else { "the swarm".into() };
        match run.ended {
            Ending::Finished => {}
            Ending::Interrupted => notices.push(format!("{swarm} was interrupted after {:.1} s", run.duration_s)),
            Ending::ServerLost => {
                notices.push(format!("{swarm} ended after {:.1} s, with no server left", run.duration_s))
            }
        }
        notices.extend(run.is_bottleneck.then(|| bottleneck(&swarm, run)));
    }
    notices
}

fn bottleneck(swarm: &str, run: &Run) -> String {
    let Run { behind_s, duration_s, commands_delayed, .. } = run;
    let advice = match run.cpu_cores {
        Some(cores) if cores < 0.8 * run.threads as f64 => "Other programs held it up, so give it cores of its own",
        _ => "It is short of CPU, so use --light, fewer bots or more machines",
    };
    format!(
        "{swarm} was itself the bottleneck, so these figures do not judge the server. It was behind for {behind_s:.1} \
         of {duration_s:.1} s, and made about {commands_delayed} commands late. {advice}"
    )
}

/// Why bots stopped early, a line for each cause.
pub fn failures(report: &Report) -> impl Iterator<Item = String> {
    let all = report.attempted;
    report
        .errors
        .iter()
        .map(move |failure| format!("{} of {all} bots stopped: {}", failure.bots, printable(&failure.cause)))
}

/// The figure that a threshold was held against.
pub fn found(check: &ThresholdResult) -> String {
    match (check.value, check.unit.as_str()) {
        (None, _) => "nothing was measured".to_owned(),
        // Rounded down, so that only all is 100%.
        (Some(value), "%") => format!("{}%", (value * 1000.0).floor() / 1000.0),
        (Some(value), unit) => format!("{} {unit}", (value * 100.0).round() / 100.0).trim_end().to_owned(),
    }
}

/// A number with about three digits.
pub fn figure(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0 } else { usize::from(value < 100.0) + usize::from(value < 10.0) };
    format!("{value:.decimals$}")
}
