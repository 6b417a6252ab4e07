//! The report as text.

use std::io::{self, Write};

use boresight_audit::{Clip, PlayerReport, Report, Verdict};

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
    let tenths = (time_s * 10.0) as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths % 600 / 10, tenths % 10)
}

pub fn print(out: &mut impl Write, report: &Report, in_full: bool) -> io::Result<()> {
    let place = |moment: &Clip| match report.sources.len() {
        1 => clock(moment.start_s),
        _ => format!("{} in {}", clock(moment.start_s), printable(&report.sources[moment.source])),
    };
    let is_listed = |player: &&PlayerReport| player.verdict.is_flagged() || report.players.len() <= MOST_LISTED;
    for player in report.players.iter().filter(is_listed) {
        let verdict = player.verdict.name();
        let name = printable(&player.name);
        let id = printable(&player.id);
        writeln!(out, "{verdict:<15}  {name}  ({} hits of {} shots, id {id})", player.hits, player.shots)?;
        for finding in if in_full { &player.measures } else { &player.findings } {
            writeln!(out, "    {}: {}", finding.check.name(), finding.reason)?;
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
            writeln!(
                out,
                "    {}  {} hits of {} shots, {aim}",
                place(&encounter.moment),
                encounter.hits,
                encounter.shots
            )?;
        }
    }
    let counts = [Verdict::Cheating, Verdict::Review, Verdict::Clear, Verdict::TooLittleData].map(|verdict| {
        format!("{} {}", report.players.iter().filter(|player| player.verdict == verdict).count(), verdict.name())
    });
    writeln!(out, "{}", counts.join(", "))
}
