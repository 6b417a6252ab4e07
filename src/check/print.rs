//! The report as text.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use boresight_audit::{Clip, MatchRecord, PlayerReport, Report, Verdict};
use boresight_client_sim::report::counted;

/// Beyond this many, players who are not flagged are counted and not listed.
pub const MOST_LISTED: usize = 20;

/// A name must not move the terminal's cursor or start a line of its own.
pub fn printable(text: &str) -> String {
    let is_control = |character: char| {
        character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_control, "\u{FFFD}")
}

fn clock(time_s: f64) -> String {
    let tenths = (time_s.abs() * 10.0) as u64;
    let sign = if time_s < 0.0 { "-" } else { "" };
    format!("{sign}{}:{:02}.{}", tenths / 600, tenths % 600 / 10, tenths % 10)
}

/// A number, cut to its first two digits.
fn two_digits(number: f64) -> u64 {
    let number = number as u64;
    let unit = 10u64.pow(number.checked_ilog10().unwrap_or(0).saturating_sub(1));
    number / unit * unit
}

pub fn print(out: &mut impl Write, report: &Report, in_full: bool) -> io::Result<()> {
    let place = |moment: &Clip| match report.sources.len() {
        1 => clock(moment.start_s),
        _ => format!("{} in {}", clock(moment.start_s), printable(&report.sources[moment.source])),
    };
    let is_listed = |player: &&PlayerReport| {
        player.verdict.is_flagged() || player.unusual || player.reported > 0 || report.players.len() <= MOST_LISTED
    };
    for player in report.players.iter().filter(is_listed) {
        let verdict = player.standing();
        let name = printable(&player.name);
        let id = printable(&player.id);
        writeln!(out, "{verdict:<15}  {name}  ({}, id {id})", hits_of_shots(player.hits, player.shots))?;
        if let Some(rate) = player.false_alarm_rate {
            writeln!(out, "    about one honest player in {} would look like this", two_digits(1.0 / rate))?;
        }
        if player.reported > 0 {
            writeln!(out, "    reports against it: {}", player.reported)?;
        }
        for record in &player.matches {
            print_record(out, record, &report.sources[record.source])?;
        }
        let unusual = player.measures.iter().filter(|measure| player.unusual && measure.encounters_to_decide.is_some());
        let shown: Vec<_> =
            if in_full { player.measures.iter().collect() } else { player.findings.iter().chain(unusual).collect() };
        for finding in shown {
            writeln!(out, "    {}: {}", finding.check.name(), finding.reason)?;
            if let Some(more) = finding.encounters_to_decide {
                writeln!(out, "        {more} more of the same would flag it")?;
            }
            if finding.verdict.is_flagged() {
                writeln!(
                    out,
                    "        see {}",
                    finding.moments.iter().take(3).map(place).collect::<Vec<_>>().join(", ")
                )?;
            }
        }
        let is_blind = player.not_checked.contains(&boresight_audit::Check::Precision);
        if in_full && !player.not_checked.is_empty() || is_blind && player.verdict == Verdict::Clear {
            let names: Vec<_> = player.not_checked.iter().map(|check| check.name()).collect();
            writeln!(out, "    nothing to measure for: {}", names.join(", "))?;
        }
        for encounter in &player.encounters {
            let aim = encounter.yaw_error_deg.zip(encounter.distance_m);
            let aim = aim.map_or("no enemy in view".into(), |(off_deg, away_m)| {
                format!("first shot {off_deg:.1}° off at {away_m:.0} m")
            });
            let hits = hits_of_shots(encounter.hits, encounter.shots);
            writeln!(out, "    {}  {hits}, {aim}", place(&encounter.moment))?;
        }
    }
    let count = |standing: &str| report.players.iter().filter(|player| player.standing() == standing).count();
    let standings = ["cheating", "review", "unusual", "clear", "too_little_data"].into_iter();
    let named = standings.filter(|&standing| standing != "unusual" || count(standing) > 0);
    let counts: Vec<_> = named.map(|standing| format!("{} {standing}", count(standing))).collect();
    writeln!(out, "{}", counts.join(", "))
}

fn hits_of_shots(hits: impl Into<u64>, shots: impl Into<u64>) -> String {
    format!("{} of {}", counted(hits.into(), "hit"), counted(shots.into(), "shot"))
}

fn print_record(out: &mut impl Write, record: &MatchRecord, source: &str) -> io::Result<()> {
    let MatchRecord { kills, deaths, hits, shots, .. } = record;
    write!(out, "    {:<15}  {}: as {}", record.verdict.name(), printable(source), printable(&record.name))?;
    if let Some(unix_ms) = record.started_unix_ms {
        // Formatting fails past the year 9999, which a damaged file could claim.
        let started = SystemTime::UNIX_EPOCH + Duration::from_millis(unix_ms.min(250_000_000_000_000));
        let [kills, deaths] = [counted(u64::from(*kills), "kill"), counted(u64::from(*deaths), "death")];
        write!(out, ", {}, {kills}, {deaths}", humantime::format_rfc3339_seconds(started))?;
    }
    writeln!(out, ", {}", hits_of_shots(*hits, *shots))?;
    for report in &record.reports {
        let reporter = printable(report.reporter.as_deref().unwrap_or("the admin API"));
        writeln!(out, "        reported at {} by {reporter}: {}", clock(report.time_s), printable(&report.reason))?;
    }
    Ok(())
}
