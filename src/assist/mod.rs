//! `boresight assist`: what an aim assist setting is worth, and how it picks its target.

mod interval;
mod scores;
mod trial;
mod worth;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use boresight_client::assist::{Grant, Selector, Technique};
use boresight_client_sim::human::Skill;
use boresight_content::read_weights;
use boresight_server::content::Rules;
use boresight_server::host::Venue;
use boresight_shared::rules::Mode;

use self::trial::Lineup;
use crate::flags::{self, MatchFlags};
use crate::terminal;

/// Tried where neither the rules nor the flags name any: what console shooters commonly have.
const USUAL: &[Technique] = &[Technique::Magnetism, Technique::StickyAim];

#[derive(clap::Args)]
pub struct Arguments {
    /// Grant controllers this, at its default values, in place of what the rules grant; repeatable, or `all`
    /// [default: what the rules grant, or else magnetism and sticky_aim]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = techniques)]
    technique: Vec<&'static [Technique]>,
    /// How the target is picked: zones or utility [default: as in the rules]
    #[arg(long, value_name = "NAME", value_parser = selector)]
    selector: Option<Selector>,
    /// A CSV file of utility weights, in place of those in the rules
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Bots in a match; half of them have a controller
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(2..=128))]
    bots: u32,
    /// Their skill: novice, average, professional, or 0 to 1 [default: a mix]
    #[arg(long, value_name = "SKILL")]
    skill: Option<Skill>,
    /// Their weapon or loadout [default: each loadout in turn]
    #[arg(long, value_name = "NAME")]
    weapon: Option<String>,
    /// How many matches are played with assist, and again without; more give narrower intervals
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(2..=1000))]
    matches: u32,
    /// The length of each
    #[arg(long, value_name = "D", default_value = "45s", value_parser = flags::duration)]
    duration: Duration,
    /// The same seed gives the same figures
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Show each criterion's score for each target this far into the first match, instead of the comparison
    #[arg(long, value_name = "D", value_parser = flags::duration)]
    at: Option<Duration>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    content: MatchFlags,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    ensure!(arguments.bots.is_multiple_of(2), "--bots makes two equal teams, so it cannot be {}", arguments.bots);
    let assisted = arguments.venue(true)?;
    boresight_server::mode::deal_loadout(assisted.content(), arguments.weapon.as_deref(), 0)?;
    let lineup =
        Lineup { bots: arguments.bots, skill: arguments.skill, weapon: arguments.weapon.clone(), seed: arguments.seed };
    if let Some(at) = arguments.at {
        let moment = scores::SelectorScores::of(&assisted, &lineup, at);
        if arguments.json { terminal::print_json(&moment)? } else { moment.print()? }
    } else {
        let worth =
            worth::Worth::of([&arguments.venue(false)?, &assisted], &lineup, arguments.matches, arguments.duration);
        if arguments.json { terminal::print_json(&worth)? } else { worth.print()? }
    }
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    /// Controllers against mice, for as long as they are told to play.
    fn venue(&self, is_assisted: bool) -> anyhow::Result<Venue> {
        let mut fault = None;
        let venue = self.content.venue(|rules| {
            let Rules { team_size, phases, .. } = Rules::default();
            rules.mode = Mode::TeamDeathmatch;
            rules.team_size = team_size;
            rules.phases = phases;
            rules.score_limit = 0;
            rules.time_limit_s = 0.0;
            let assist = &mut rules.assist;
            assist.selector = self.selector.unwrap_or(assist.selector);
            match self.weights.as_deref().map(|path| read_weights(path, assist.weights)).transpose() {
                Ok(weights) => assist.weights = weights.unwrap_or(assist.weights),
                Err(error) => fault = Some(error),
            }
            if !is_assisted {
                assist.controller = Grant::default();
            } else if !self.technique.is_empty() {
                assist.controller = Grant::of(&self.technique.concat());
            } else if assist.controller.is_empty() {
                assist.controller = Grant::of(USUAL);
            }
        })?;
        fault.map_or(Ok(venue), |fault| Err(fault.into()))
    }
}

fn techniques(text: &str) -> Result<&'static [Technique], String> {
    let name = text.trim().to_ascii_lowercase().replace(['-', ' '], "_");
    let one = Technique::ALL.chunks(1).find(|one| one[0].name() == name);
    one.or((name == "all").then_some(Technique::ALL)).ok_or_else(|| {
        let names: Vec<_> = Technique::ALL.iter().map(|technique| technique.name()).collect();
        format!("the techniques are {}, and all", names.join(", "))
    })
}

fn selector(text: &str) -> Result<Selector, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "zones" => Ok(Selector::Zones),
        "utility" => Ok(Selector::Utility),
        _ => Err("the selectors are zones and utility"),
    }
}
