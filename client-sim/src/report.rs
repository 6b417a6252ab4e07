//! What a run of bots came to, as JSON and as a summary that fits one screen.

use std::fmt;

use boresight_client::Stats;
use serde::{Deserialize, Serialize};

use crate::bot::Bot;

const BOTS_SHOWN: usize = 10;

/// How one bot fared.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its line in the report.
    pub line: BotLine,
    /// Its client's totals.
    pub stats: Stats,
    /// The UDP payload that it received.
    pub bytes_received: u64,
    /// Why it stopped early, if it did.
    pub error: Option<String>,
}

impl Outcome {
    /// The outcome of `bot`, whose client has these totals.
    pub fn new(bot: &Bot, stats: &Stats, bytes_received: u64, error: Option<String>) -> Self {
        let line = BotLine {
            name: bot.spec().name.clone(),
            cheat: bot.spec().cheat.map(|cheat| cheat.kind.name().to_owned()),
            shots: stats.shots_fired,
            hits: stats.shots_hit,
            kills: stats.kills,
            deaths: stats.deaths,
            distance_m: (bot.distance_m() * 10.0).round() / 10.0,
        };
        Self { line, stats: *stats, bytes_received, error }
    }
}

/// A whole run. Shots, hits and kills are as the server judged them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Bots that got snapshots.
    pub connected: usize,
    /// Enemies killed.
    pub kills: u64,
    /// The bots' commands.
    pub commands: Commands,
    /// Their shots.
    pub shots: Shots,
    /// Their snapshots.
    pub snapshots: Snapshots,
    /// How often a prediction was corrected.
    pub corrections: u64,
    /// One line a bot.
    pub bots: Vec<BotLine>,
    /// Why bots stopped early, each cause once.
    pub errors: Vec<Failure>,
    /// The hash of a simulation's last state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_hash: Option<String>,
}

/// Commands for the ticks that the server has reported on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Commands {
    /// All of them.
    pub sent: u64,
    /// Those that it applied.
    pub on_time: u64,
}

/// Shots, and how well both ends agreed on them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shots {
    /// Shots that the server fired.
    pub fired: u64,
    /// Those that hurt somebody.
    pub hits: u64,
    /// Predicted hitscan shots that were compared with the server's verdict.
    pub compared: u64,
    /// Those on which both ends agreed.
    pub agreed: u64,
    /// Shots whose view the server moved.
    pub clamped: u64,
    /// The mean time from the view to the shot.
    pub mean_rewind_ms: f64,
    /// Predicted hitscan shots that were not compared.
    pub left_out: LeftOut,
}

/// Why shots were not compared.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeftOut {
    /// The shooter or a target died or respawned between the view and the shot.
    pub died: u64,
    /// It hit, through cover, a player whom culling withheld.
    pub withheld: u64,
    /// No verdict had come by the end.
    pub unanswered: u64,
}

/// Snapshots that were received.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshots {
    /// How many.
    pub received: u64,
    /// All UDP payload received, over their number.
    pub mean_bytes: f64,
    /// The other players in one.
    pub mean_players: f64,
}

/// One bot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BotLine {
    /// Its name.
    pub name: String,
    /// Its cheat.
    pub cheat: Option<String>,
    /// Its shots.
    pub shots: u64,
    /// Those that hurt somebody.
    pub hits: u64,
    /// Enemies that it killed.
    pub kills: u64,
    /// Its deaths.
    pub deaths: u64,
    /// How far it moved.
    pub distance_m: f64,
}

/// One cause for which bots stopped early.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// The cause.
    pub cause: String,
    /// How many bots.
    pub bots: usize,
}

impl Report {
    /// Adds outcomes up.
    pub fn new(outcomes: &[Outcome]) -> Self {
        let total = |of: fn(&Stats) -> u64| outcomes.iter().map(|outcome| of(&outcome.stats)).sum::<u64>();
        let mean = |sum: u64, count: u64| (sum as f64 / count.max(1) as f64 * 100.0).round() / 100.0;
        let (fired, received) = (total(|stats| stats.shots_fired), total(|stats| stats.snapshots));
        let mut errors: Vec<Failure> = Vec::new();
        for cause in outcomes.iter().filter_map(|outcome| outcome.error.as_ref()) {
            match errors.iter_mut().find(|failure| failure.cause == *cause) {
                Some(failure) => failure.bots += 1,
                None => errors.push(Failure { cause: cause.clone(), bots: 1 }),
            }
        }
        Self {
            connected: outcomes.iter().filter(|outcome| outcome.stats.snapshots > 0).count(),
            kills: total(|stats| stats.kills),
            commands: Commands {
                sent: total(|stats| stats.commands_sent),
                on_time: total(|stats| stats.commands_on_time),
            },
            shots: Shots {
                fired,
                hits: total(|stats| stats.shots_hit),
                compared: total(|stats| stats.shots_compared),
                agreed: total(|stats| stats.shots_agreed),
                clamped: total(|stats| stats.shots_clamped),
                mean_rewind_ms: mean(total(|stats| stats.rewound.as_micros() as u64), fired * 1000),
                left_out: LeftOut {
                    died: total(|stats| stats.left_out_died),
                    withheld: total(|stats| stats.left_out_withheld),
                    unanswered: total(|stats| stats.left_out_unanswered),
                },
            },
            snapshots: Snapshots {
                received,
                mean_bytes: mean(outcomes.iter().map(|outcome| outcome.bytes_received).sum(), received),
                mean_players: mean(total(|stats| stats.snapshot_players), received),
            },
            corrections: total(|stats| stats.corrections),
            bots: outcomes.iter().map(|outcome| outcome.line.clone()).collect(),
            errors,
            state_hash: None,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { commands, shots, snapshots, .. } = self;
        let mut ranked: Vec<_> = self.bots.iter().collect();
        ranked.sort_by_key(|bot| std::cmp::Reverse(bot.kills));
        writeln!(out, "{:<12} {:>6} {:>7} {:>7} {:>6} {:>9}", "player", "kills", "deaths", "shots", "hits", "moved")?;
        for BotLine { name, cheat, shots, hits, kills, deaths, distance_m } in ranked.iter().take(BOTS_SHOWN) {
            let cheat = cheat.as_ref().map(|cheat| format!("  ({cheat})")).unwrap_or_default();
            writeln!(out, "{name:<12} {kills:>6} {deaths:>7} {shots:>7} {hits:>6} {distance_m:>7.0} m{cheat}")?;
        }
        if ranked.len() > BOTS_SHOWN {
            writeln!(out, "and {} more", ranked.len() - BOTS_SHOWN)?;
        }
        writeln!(out, "\nbots       {} of {} connected, {} kills", self.connected, self.bots.len(), self.kills)?;
        writeln!(
            out,
            "commands   {} sent, {} on time, {} corrections",
            commands.sent,
            share(commands.on_time, commands.sent),
            self.corrections
        )?;
        writeln!(
            out,
            "shots      {} fired, {} hit, mean rewind {:.1} ms, {} clamped",
            shots.fired,
            share(shots.hits, shots.fired),
            shots.mean_rewind_ms,
            shots.clamped
        )?;
        let left_out = shots.left_out.died + shots.left_out.withheld + shots.left_out.unanswered;
        writeln!(
            out,
            "agreement  {} of {} compared, {left_out} left out",
            share(shots.agreed, shots.compared),
            shots.compared
        )?;
        writeln!(
            out,
            "snapshots  {} received, of {:.1} bytes and {:.1} players each",
            snapshots.received, snapshots.mean_bytes, snapshots.mean_players
        )?;
        self.state_hash.iter().try_for_each(|hash| writeln!(out, "state      {hash}"))
    }
}

/// Rounded down, so that only all is 100%.
fn share(part: u64, whole: u64) -> String {
    (part * 10_000)
        .checked_div(whole)
        .map_or_else(|| "none".to_owned(), |share| format!("{}.{:02}%", share / 100, share % 100))
}
