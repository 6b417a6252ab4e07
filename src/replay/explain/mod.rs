//! `boresight replay explain`: why did I miss?
//!
//! Hits and misses are read from the replay, never judged anew. What is worked out here is only how near a shot came,
//! and which of look, recoil, spread and network took it off the target.

mod excerpt;
mod pass;
mod presses;
mod shots;
mod words;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use boresight_replay::{Header, Moment};
use boresight_shared::math::Limit;
use serde::Serialize;

use self::excerpt::Excerpt;
use self::presses::{ExplainedPress, Incident};
use super::roster;
use super::summary::time_of_day;
use crate::when::When;
use crate::{flags, terminal};

const WIDEST_WINDOW: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// A replay
    file: PathBuf,
    /// Who fired, by name or id
    #[arg(long, value_name = "PLAYER")]
    player: String,
    /// When: a time of day such as 21:04:13 (UTC) or 21:04+02:00, or a time into the match such as 90s or 1:30.0
    #[arg(long, value_name = "TIME", value_parser = When::of_flag)]
    at: When,
    /// How far before and after that to look, up to 1m
    #[arg(long, value_name = "D", default_value = "3s", value_parser = flags::duration)]
    window: Duration,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What one player's trigger did over a stretch of a match.
#[derive(Debug, Serialize)]
struct Explanation {
    player: String,
    id: String,
    from: Time,
    to: Time,
    presses: Vec<ExplainedPress>,
    incidents: Vec<Incident>,
    /// The presses just outside the stretch, for when the time was a little off.
    press_before: Option<Time>,
    press_after: Option<Time>,
}

/// A time, in both ways to name it.
#[derive(Clone, Debug, Serialize)]
struct Time {
    time_s: f64,
    utc: String,
}

impl Time {
    fn at(header: &Header, moment: Moment) -> Self {
        Self::after(header, header.seconds_at(moment))
    }

    fn after(header: &Header, time_s: f64) -> Self {
        Self { time_s: rounded(time_s), utc: time_of_day(header, time_s) }
    }
}

pub fn run(Arguments { file, player, at, window, json }: &Arguments) -> anyhow::Result<ExitCode> {
    ensure!(*window <= WIDEST_WINDOW, "--window is up to 1m");
    let id = roster::find_player(file, player)?;
    let mut reader = super::open(file)?;
    let header = reader.header().clone();
    let window_s = window.as_secs_f64();
    let at_s = at.seconds_into(&header);
    let excerpt = Excerpt::read(&mut reader, &id, at_s - window_s..=at_s + at.span_s + window_s);
    super::warn_of_damage(file, &reader)?;
    let from_s = excerpt.span_s.start().at_least(0.0);
    let to_s = excerpt.span_s.end().at_most(excerpt.match_end_s);
    ensure!(
        from_s <= to_s,
        "{}: that time is outside the match, which runs for {:.1} s from {} to {}. A time of day is in UTC unless it \
         has an offset, as in 21:04+02:00",
        file.display(),
        excerpt.match_end_s,
        time_of_day(&header, 0.0),
        time_of_day(&header, excerpt.match_end_s)
    );
    let [press_before, press_after] = excerpt.neighbours.map(|press| press.map(|moment| Time::at(&header, moment)));
    let explanation = Explanation {
        player: excerpt.name.clone(),
        id,
        from: Time::after(&header, from_s),
        to: Time::after(&header, to_s),
        presses: presses::explain(&excerpt),
        incidents: presses::incidents(&excerpt),
        press_before,
        press_after,
    };
    if *json {
        terminal::print_json(&explanation)?;
    } else {
        write!(io::stdout(), "{explanation}")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// To three decimals: millimetres, milliseconds and thousandths of a degree.
fn rounded(value: impl Into<f64>) -> f64 {
    (value.into() * 1000.0).round() / 1000.0 + 0.0
}
