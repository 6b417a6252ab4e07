//! `boresight mode check`: bots play a mode, and its author reads what happened.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::Conditions;
use boresight_client_sim::bot::Spec;
use boresight_client_sim::report::counted;
use boresight_replay::{Effect, Event, TickRate};
use boresight_shared::rng::Seed;
use serde_json::Value;

use super::doubts::Doubts;
use crate::flags::{self, MatchFlags};

/// A mode's rules do not depend on the tick rate, and a low one makes the check quick.
const TICK_RATE_HZ: u32 = 32;
/// The most lines of the match's course that are printed.
const MAX_LINES: usize = 40;

#[derive(clap::Args)]
#[command(mut_arg("mode", |mode| mode.hide(true)))]
pub struct Arguments {
    /// A .luau file, or a built-in mode's name
    #[arg(conflicts_with = "mode")]
    file: PathBuf,
    /// How many bots play
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(0..=128))]
    bots: u32,
    /// For how long at most
    #[arg(long, value_name = "D", default_value = "10m", value_parser = flags::duration)]
    duration: Duration,
    /// The same seed gives the same match
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    content: MatchFlags,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let mut content = arguments.content.clone();
    content.mode = Some(arguments.file.clone());
    let tick_rate = TickRate::try_from(TICK_RATE_HZ)?;
    let venue = content.venue(|rules| {
        rules.tick_rate = tick_rate;
        // Baking a level's visibility would take longer than the match.
        rules.netcode.culling = false;
    })?;
    let mut simulation = Simulation::new(&venue, arguments.seed);
    for number in 1..=arguments.bots {
        simulation.add_bot(Spec::numbered(number, &Seed::from_number(arguments.seed)), Conditions::default());
    }

    let header = simulation.host.header().clone();
    let mut lines = Vec::new();
    let mut record_counts = BTreeMap::<String, u32>::new();
    // The bots never hear of the kill that ends the match, so these are counted here.
    let mut kills = 0;
    let mut doubts = Doubts::new(&header.level);
    simulation.run(arguments.duration, |frame| {
        for event in &frame.events {
            doubts.follow(event);
            if let Event::Kill(kill) = event {
                kills += u64::from(kill.by.is_some_and(|(killer, _)| killer != kill.victim));
            }
            let Event::Effect(applied) = event else { continue };
            if let Effect::Record(name, _) = &applied.effect {
                *record_counts.entry(name.clone()).or_default() += 1;
            }
            if let Some(line) = describe(&applied.effect).filter(|_| lines.len() <= MAX_LINES) {
                lines.push(format!("{:>6}  {line}", clock(header.seconds_at(frame.tick.end()))));
            }
        }
    });
    for (index, line) in lines.iter().enumerate() {
        writeln!(out, "{}", if index < MAX_LINES { line } else { "and so on" })?;
    }

    let played = clock(header.seconds_at(simulation.host.tick().end()));
    if let Some(error) = simulation.host.mode_error() {
        anyhow::bail!("{error}\nThat was {played} into a match of {}.", counted(arguments.bots.into(), "bot"));
    }
    let report = simulation.report();
    let counts: Vec<_> = record_counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
    let ending = match report.result.filter(|result| result.finished) {
        Some(result) => result.winner.map_or("it was a draw".into(), |winner| format!("{winner} won")),
        None => "the mode had not finished the match".into(),
    };
    writeln!(out, "records  {}", if counts.is_empty() { "none".into() } else { counts.join(", ") })?;
    let [bots, kills] = [counted(arguments.bots.into(), "bot"), counted(kills, "kill")];
    writeln!(out, "played   {played} with {bots} and {kills}, and {ending}")?;
    for warning in doubts.warnings() {
        writeln!(out, "warning  {warning}")?;
    }
    Ok(writeln!(out, "there was no error in the code that this match ran")?)
}

fn describe(effect: &Effect) -> Option<String> {
    match effect {
        Effect::NamePhase(name) => Some(format!("phase     {name}")),
        Effect::Announce(_, text) => Some(format!("announce  {text}")),
        Effect::Record(name, data) => {
            Some(format!("record    {name} {}", with_names(serde_json::from_str(data).ok()?)))
        }
        _ => None,
    }
}

/// A record's data with each player as its name, since bots' identities say nothing.
fn with_names(data: Value) -> Value {
    match data {
        Value::Object(fields) if fields.contains_key("identity") && fields.contains_key("name") => {
            fields["name"].clone()
        }
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, with_names(value))).collect(),
        Value::Array(items) => items.into_iter().map(with_names).collect(),
        other => other,
    }
}

fn clock(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
