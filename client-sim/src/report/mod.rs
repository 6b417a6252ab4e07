//! What a run of bots came to, as JSON and as a summary that fits one screen.

/// Adds the named counts of one value to those of another. Merged reports come from files, so sums saturate.
macro_rules! absorb {
    ($sum:expr, $part:ident: $($count:ident),+) => {
        $($sum.$count = $sum.$count.saturating_add($part.$count);)+
    };
}

pub mod distribution;
pub mod swarm;
pub mod threshold;
pub mod timeline;

use std::fmt;

use boresight_client::Stats;
use boresight_shared::math::Limit;
use serde::{Deserialize, Serialize, Serializer};

use crate::bot::Bot;

const BOTS_SHOWN: usize = 10;
/// Further bots, as a long run with churn has them, count in the totals and get no line.
const MAX_BOT_LINES: usize = 20_000;
/// A server words its reasons as it likes, so further ones are counted under the last.
const MAX_CAUSES: usize = 64;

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
    /// Bots that tried to join.
    pub attempted: usize,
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
    /// How a simulation's match ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<MatchResult>,
    /// The hash of a simulation's last state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_hash: Option<String>,
}

/// How a match ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchResult {
    /// Whether the mode ended it.
    pub finished: bool,
    /// The name of the player or the team that won.
    pub winner: Option<String>,
}

/// Commands for the ticks that the server has reported on.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Commands {
    /// The ticks for which the server needed one.
    pub sent: u64,
    /// Those for which it had one in time.
    pub on_time: u64,
    /// Ticks for which no command was made, because the bot had stalled or its clock jumped.
    pub skipped: u64,
}

/// Shots, and how well both ends agreed on them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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
    #[serde(serialize_with = "rounded")]
    pub mean_rewind_ms: f64,
    /// Predicted hitscan shots that were not compared.
    pub left_out: LeftOut,
}

/// Why shots were not compared.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LeftOut {
    /// The shooter or a target died or respawned between the view and the shot.
    pub died: u64,
    /// It hit, through cover, a player whom culling withheld.
    pub withheld: u64,
    /// No verdict had come by the end.
    pub unanswered: u64,
}

/// Snapshots that were received.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Snapshots {
    /// How many.
    pub received: u64,
    /// All UDP payload received, over their number.
    #[serde(serialize_with = "rounded")]
    pub mean_bytes: f64,
    /// The other players in one.
    #[serde(serialize_with = "rounded")]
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
        let mut report = Self::default();
        for outcome in outcomes {
            report.absorb(Self::of(outcome));
        }
        report
    }

    /// The report of one bot.
    pub fn of(Outcome { line, stats, bytes_received, error }: &Outcome) -> Self {
        let mean = |sum: f64, count: u64| if count == 0 { 0.0 } else { sum / count as f64 };
        Self {
            attempted: 1,
            connected: usize::from(stats.snapshots > 0),
            kills: stats.kills,
            commands: Commands {
                sent: stats.commands_sent,
                on_time: stats.commands_on_time,
                skipped: stats.ticks_skipped,
            },
            shots: Shots {
                fired: stats.shots_fired,
                hits: stats.shots_hit,
                compared: stats.shots_compared,
                agreed: stats.shots_agreed,
                clamped: stats.shots_clamped,
                mean_rewind_ms: mean(stats.rewound.as_secs_f64() * 1000.0, stats.shots_fired),
                left_out: LeftOut {
                    died: stats.left_out_died,
                    withheld: stats.left_out_withheld,
                    unanswered: stats.left_out_unanswered,
                },
            },
            snapshots: Snapshots {
                received: stats.snapshots,
                mean_bytes: mean(*bytes_received as f64, stats.snapshots),
                mean_players: mean(stats.snapshot_players as f64, stats.snapshots),
            },
            corrections: stats.corrections,
            bots: vec![line.clone()],
            errors: error.iter().map(|cause| Failure { cause: cause.clone(), bots: 1 }).collect(),
            result: None,
            state_hash: None,
        }
    }

    /// Adds the bots of `other`.
    pub fn absorb(&mut self, other: Self) {
        absorb!(self, other: attempted, connected, kills, corrections);
        self.commands.absorb(&other.commands);
        self.shots.absorb(&other.shots);
        self.snapshots.absorb(&other.snapshots);
        self.bots.extend(other.bots.into_iter().take(MAX_BOT_LINES.saturating_sub(self.bots.len())));
        for mut failure in other.errors {
            if self.errors.len() >= MAX_CAUSES && self.errors.iter().all(|known| known.cause != failure.cause) {
                failure.cause = "other causes".to_owned();
            }
            match self.errors.iter_mut().find(|known| known.cause == failure.cause) {
                Some(known) => known.bots = known.bots.saturating_add(failure.bots),
                None => self.errors.push(failure),
            }
        }
    }

    /// How many bots were refused or lost.
    pub fn failed(&self) -> usize {
        self.errors.iter().map(|failure| failure.bots).fold(0, usize::saturating_add)
    }

    /// The totals as lines of a summary, each with its heading.
    pub fn lines(&self) -> [(&'static str, String); 5] {
        let Self { attempted, connected, kills, commands, shots, snapshots, corrections, .. } = self;
        let Shots { fired, compared, clamped, mean_rewind_ms, left_out, .. } = shots;
        let Snapshots { received, mean_bytes, mean_players } = snapshots;
        let on_time = share(commands.on_time, commands.sent);
        let hit = share(shots.hits, *fired);
        let agreed = share(shots.agreed, *compared);
        let payload = format!("{mean_bytes:.1} bytes each, with downloads");
        let kills = counted(*kills, "kill");
        let corrections = counted(*corrections, "correction");
        let skipped = if commands.skipped > 0 { format!(", {} skipped", commands.skipped) } else { String::new() };
        let left_out = left_out.died.saturating_add(left_out.withheld).saturating_add(left_out.unanswered);
        [
            ("bots", format!("{connected} of {attempted} connected, {kills}")),
            ("commands", format!("{} sent, {on_time} on time{skipped}, {corrections}", commands.sent)),
            ("shots", format!("{fired} fired, {hit} hit, mean rewind {mean_rewind_ms:.1} ms, {clamped} clamped")),
            ("agreement", format!("{agreed} of {compared} predicted hitscan shots, and {left_out} more left out")),
            ("snapshots", format!("{received} received, of {mean_players:.1} players; {payload}")),
        ]
    }
}

impl Commands {
    fn absorb(&mut self, other: &Self) {
        absorb!(self, other: sent, on_time, skipped);
    }
}

impl Shots {
    fn absorb(&mut self, other: &Self) {
        self.mean_rewind_ms = mean_of_both(self.mean_rewind_ms, self.fired, other.mean_rewind_ms, other.fired);
        absorb!(self, other: fired, hits, compared, agreed, clamped);
        let left_out = other.left_out;
        absorb!(self.left_out, left_out: died, withheld, unanswered);
    }
}

impl Snapshots {
    fn absorb(&mut self, other: &Self) {
        self.mean_bytes = mean_of_both(self.mean_bytes, self.received, other.mean_bytes, other.received);
        self.mean_players = mean_of_both(self.mean_players, self.received, other.mean_players, other.received);
        absorb!(self, other: received);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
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
        writeln!(out)?;
        for (heading, line) in self.lines() {
            writeln!(out, "{heading:<10} {line}")?;
        }
        if let Some(result) = self.result.as_ref().filter(|result| result.finished) {
            writeln!(out, "winner     {}", result.winner.as_deref().unwrap_or("nobody: it is a draw"))?;
        }
        if let Some(hash) = &self.state_hash {
            writeln!(out, "state      {hash}")?;
        }
        Ok(())
    }
}

/// Such as `1 kill` or `2 kills`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A percentage, rounded down, so that only all is 100%.
pub fn share(part: u64, whole: u64) -> String {
    (u128::from(part) * 10_000)
        .checked_div(whole.into())
        .map_or_else(|| "none".to_owned(), |share| format!("{}.{:02}%", share / 100, share % 100))
}

/// The mean of two sets, from the mean and the size of each.
fn mean_of_both(mean: f64, count: u64, other_mean: f64, other_count: u64) -> f64 {
    let other_share = other_count as f64 / (count as f64 + other_count as f64).at_least(1.0);
    mean + (other_mean - mean) * other_share
}

fn rounded<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((value * 100.0).round() / 100.0)
}
