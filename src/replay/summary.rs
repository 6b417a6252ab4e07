//! A replay, added up.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use boresight_audit::course::{Contender, Course};
use boresight_replay::{Event, Header, PlayerId, Team};
use boresight_shared::text::printable;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Summary {
    format_version: u32,
    simulation_revision: u32,
    match_id: String,
    started: String,
    level: String,
    ticks: u64,
    tick_rate: u32,
    players: Vec<Player>,
    shots: u64,
    kills: u64,
    kills_by_weapon: BTreeMap<String, u64>,
    refusals: BTreeMap<&'static str, u64>,
    rounds: Vec<Round>,
    /// Whether the match reached its end, and was not stopped.
    finished: bool,
    winner: Option<Winner>,
    complete: bool,
    damage: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Round {
    round: u32,
    start_s: f64,
    end_s: f64,
    winner: Option<Winner>,
}

/// As the admin API gives it, with a player's name.
#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Winner {
    Team { team: Team },
    Player { player: String, name: String },
}

impl Winner {
    fn of(contender: Contender) -> Self {
        match contender {
            Contender::Team(team) => Self::Team { team },
            Contender::Player { identity, name } => Self::Player { player: identity, name: printable(&name) },
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Team { team } => team.name(),
            Self::Player { name, .. } => name,
        }
    }
}

/// One player, from joining to leaving. A player who comes back gets another entry.
#[derive(Debug, Serialize)]
struct Player {
    id: String,
    name: String,
    slot: u8,
    team: Option<Team>,
    shots: u64,
    kills: u64,
    deaths: u64,
}

impl Summary {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut reader = super::open(path)?;
        let header = reader.header().clone();
        let mut summary = Self {
            format_version: header.format_version,
            simulation_revision: header.simulation_revision,
            match_id: header.match_id.to_string(),
            started: time_of_day(&header, 0.0),
            level: printable(header.level.name()),
            ticks: 0,
            tick_rate: header.tick_rate.hz(),
            players: Vec::new(),
            shots: 0,
            kills: 0,
            kills_by_weapon: BTreeMap::new(),
            refusals: BTreeMap::new(),
            rounds: Vec::new(),
            finished: false,
            winner: None,
            complete: false,
            damage: Vec::new(),
        };
        let mut course = Course::new(&header);
        for frame in reader.by_ref() {
            course.follow(&header, &frame);
            summary.ticks += 1;
            for event in &frame.events {
                summary.count(event, &header);
            }
        }
        for round in course.rounds {
            let winner = round.winner.map(Winner::of);
            summary.rounds.push(Round { round: round.number, start_s: round.start_s, end_s: round.end_s, winner });
        }
        summary.finished = course.result.is_some();
        summary.winner = course.result.flatten().map(Winner::of);
        summary.complete = reader.is_complete();
        summary.damage = reader.damage().iter().map(ToString::to_string).collect();
        Ok(summary)
    }

    /// Such as `marksman 3, rifle 12`.
    pub fn kills_by_weapon(&self) -> String {
        listed(&self.kills_by_weapon)
    }

    fn count(&mut self, event: &Event, header: &Header) {
        match event {
            Event::Joined(entrant) => {
                let id = entrant.identity.clone();
                let name = printable(&entrant.name);
                self.players.push(Player {
                    id,
                    name,
                    slot: entrant.player.0,
                    team: entrant.team,
                    shots: 0,
                    kills: 0,
                    deaths: 0,
                });
            }
            Event::Shot(shot) => {
                self.shots += 1;
                if let Some(player) = self.holder(shot.shooter) {
                    player.shots += 1;
                }
            }
            Event::Kill(kill) => {
                let victim_team = self.holder(kill.victim).and_then(|victim| {
                    victim.deaths += 1;
                    victim.team
                });
                let Some((killer, weapon)) = kill.by.filter(|by| by.0 != kill.victim) else { return };
                let Some(killer) =
                    self.holder(killer).filter(|killer| boresight_shared::ids::are_enemies(killer.team, victim_team))
                else {
                    return;
                };
                killer.kills += 1;
                self.kills += 1;
                *self.kills_by_weapon.entry(printable(header.weapon_name(weapon))).or_default() += 1;
            }
            Event::Refusal(refusal) => {
                *self.refusals.entry(refusal.reason.name()).or_default() += u64::from(refusal.count)
            }
            _ => {}
        }
    }

    fn holder(&mut self, slot: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().rfind(|player| player.slot == slot.0)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.ticks as f64 / f64::from(self.tick_rate);
        let state = if self.complete { "complete" } else { "incomplete" };
        writeln!(out, "match      {} on {}, from {}", self.match_id, self.level, self.started)?;
        writeln!(out, "length     {seconds:.1} s: {} ticks at {} Hz, {state}", self.ticks, self.tick_rate)?;
        writeln!(out, "shots      {}\nkills      {}: {}", self.shots, self.kills, self.kills_by_weapon())?;
        if !self.rounds.is_empty() {
            let mut won = BTreeMap::new();
            for round in &self.rounds {
                *won.entry(round.winner.as_ref().map_or("drawn", Winner::name)).or_default() += 1;
            }
            writeln!(out, "rounds     {}: {}", self.rounds.len(), listed(&won))?;
        }
        let no_winner = match self.finished {
            true => "none: a draw",
            false if self.complete && self.damage.is_empty() => "none: the match was not played to its end",
            false => "unknown: the replay is not whole",
        };
        writeln!(out, "winner     {}", self.winner.as_ref().map_or(no_winner, Winner::name))?;
        writeln!(out, "refusals   {}", listed(&self.refusals))?;
        for damage in &self.damage {
            writeln!(out, "           {damage}")?;
        }
        writeln!(out, "\n{:<32} {:<5} {:>6} {:>7} {:>7}  id", "player", "team", "kills", "deaths", "shots")?;
        let mut ranked: Vec<_> = self.players.iter().collect();
        ranked.sort_by_key(|player| std::cmp::Reverse(player.kills));
        for Player { id, name, team, shots, kills, deaths, .. } in ranked {
            let team = team.map(|team| format!("{team:?}").to_lowercase()).unwrap_or_default();
            writeln!(out, "{name:<32} {team:<5} {kills:>6} {deaths:>7} {shots:>7}  {}", printable(id))?;
        }
        Ok(())
    }
}

/// The time `seconds` into a match, in RFC 3339 and UTC.
pub fn time_of_day(header: &Header, seconds: f64) -> String {
    // Formatting fails past the year 9999, which a damaged file could claim.
    let unix_ms = (header.started_unix_ms as f64 + seconds * 1000.0).clamp(0.0, 2.5e14);
    humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + Duration::from_millis(unix_ms as u64)).to_string()
}

fn listed(counts: &BTreeMap<impl fmt::Display, u64>) -> String {
    let items: Vec<_> = counts.iter().map(|(name, count)| format!("{name} {count}")).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}
