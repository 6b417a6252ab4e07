//! A swarm's report as one HTML file, without scripts and without anything to fetch.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use boresight_client_sim::report::swarm::{Ending, Run, SwarmReport};
use boresight_shared::text::printable;
use plotters::style::RGBColor;

use super::plots::{self, Plot};
use super::summary::{self, Table, heading};

/// `has_failed` says that the run did not come to a verdict on its thresholds.
pub fn save(path: &Path, report: &SwarmReport, has_failed: bool) -> anyhow::Result<()> {
    crate::output::ensure_fit_for_page(path)?;
    std::fs::write(path, page(report, has_failed)?).with_context(|| unwritable(path))
}

pub fn unwritable(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}

fn page(report: &SwarmReport, has_failed: bool) -> anyhow::Result<String> {
    let mut body = String::new();
    let servers: Vec<_> = report.servers.iter().take(4).map(|server| escaped(&server.name)).collect();
    let more = if report.servers.len() > servers.len() { " and more" } else { "" };
    let started = time_of_day(report.started_unix_ms());
    let own_state = summary::own_state(report);
    writeln!(body, "<p class=muted>{}{more} · from {started} · {own_state}</p>", servers.join(", "))?;
    for group in report.groups.iter().filter(|group| !group.link.is_empty()) {
        writeln!(body, "<p class=muted>Added to the link of {}: {}</p>", escaped(&group.name), escaped(&group.link))?;
    }
    for failure in summary::failures(&report.totals) {
        writeln!(body, "<p class='notice bad'>{}</p>", escaped(&failure))?;
    }
    for notice in summary::notices(report) {
        writeln!(body, "<p class=notice>{}.</p>", escaped(&notice))?;
    }
    write_thresholds(&mut body, report, has_failed)?;

    body.push_str("<h2>Totals</h2><dl>");
    for (name, line) in report.totals.lines() {
        writeln!(body, "<dt>{name}</dt><dd>{line}</dd>")?;
    }
    body.push_str("</dl><h2>Over time</h2>");
    let step_s = report.timeline.step_s;
    let runs = report.runs.len();
    let worst = if step_s > 1 || runs > 1 { " Its percentiles are those of its worst second and swarm." } else { "" };
    writeln!(
        body,
        "<p class=muted>Each point covers {step_s} s.{worst} Where it is shaded, the swarm itself was behind.</p>"
    )?;
    body.push_str("<div class=plots>");
    for plot in &plots::all(report) {
        write_plot(&mut body, plot, report)?;
    }
    body.push_str("</div><h2>Percentiles</h2>");
    write_table(&mut body, &summary::measures(report))?;
    for table in summary::parts(report) {
        writeln!(body, "<h2>By {}</h2>", table[0][0])?;
        write_table(&mut body, &table)?;
    }
    body.push_str("<h2>The swarm itself</h2>");
    write_table(&mut body, &runs_table(&report.runs))?;
    Ok(include_str!("page.html").replacen("@BODY@", &body, 1))
}

fn write_thresholds(body: &mut String, report: &SwarmReport, has_failed: bool) -> std::fmt::Result {
    match (report.thresholds.iter().filter(|check| !check.ok).count(), report.thresholds.len()) {
        _ if has_failed => writeln!(body, "<h2 class=bad>The run failed</h2>")?,
        (_, 0) => return Ok(()),
        (0, _) => writeln!(body, "<h2 class=good>Every threshold holds</h2>")?,
        (missed, all) => writeln!(body, "<h2 class=bad>Thresholds missed: {missed} of {all}</h2>")?,
    }
    body.push_str("<dl>");
    for check in &report.thresholds {
        let (class, word) = if check.ok { ("good", "ok") } else { ("bad", "missed") };
        let threshold = escaped(&check.threshold);
        let found = escaped(&summary::found(check));
        writeln!(body, "<dt class={class}>{word}</dt><dd><code>{threshold}</code>: {found}</dd>")?;
    }
    writeln!(body, "</dl>")
}

fn write_plot(body: &mut String, plot: &Plot, report: &SwarmReport) -> anyhow::Result<()> {
    write!(body, "<figure><figcaption><b>{}</b>", escaped(&plot.title))?;
    for ((name, _), RGBColor(red, green, blue)) in plot.lines.iter().zip(plots::COLOURS) {
        if !name.is_empty() {
            write!(body, "<span><i style='background:rgb({red},{green},{blue})'></i>{name}</span>")?;
        }
    }
    for (threshold, _) in &plot.thresholds {
        write!(body, "<span class=bad>╌ {}</span>", escaped(threshold))?;
    }
    Ok(writeln!(body, "</figcaption>{}</figure>", plot.svg(report)?)?)
}

fn write_table(body: &mut String, table: &Table) -> std::fmt::Result {
    body.push_str("<div class=table><table>");
    for (place, row) in table.iter().enumerate() {
        let tag = if place == 0 { "th" } else { "td" };
        body.push_str("<tr>");
        for cell in row {
            write!(body, "<{tag}>{}</{tag}>", escaped(cell))?;
        }
        body.push_str("</tr>\n");
    }
    writeln!(body, "</table></div>")
}

fn runs_table(runs: &[Run]) -> Table {
    let row = |run: &Run| {
        let ended = match run.ended {
            Ending::Finished => "finished",
            Ending::Interrupted => "interrupted",
            Ending::ServerLost => "lost its server",
        };
        vec![
            run.id.clone(),
            time_of_day(run.started_unix_ms),
            format!("{:.1} s", run.duration_s),
            ended.to_owned(),
            run.threads.to_string(),
            run.cpu_cores.map(|cores| format!("{cores:.2}")).unwrap_or_default(),
            format!("{:.1} s", run.behind_s),
            run.commands_delayed.to_string(),
        ]
    };
    let heading = heading(&["run", "from", "for", "end", "threads", "cores used", "behind", "commands it made late"]);
    [heading].into_iter().chain(runs.iter().map(row)).collect()
}

fn time_of_day(unix_ms: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(unix_ms)).to_string()
}

/// The text as the content of an element.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
