//! What a match shows of itself to the admin API. Its worker hands this over once a second.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use boresight_shared::game::{Plain, Value};
use boresight_shared::ids::Team;
use boresight_shared::phase::{Phase, Side};
use serde::Serialize;

use crate::game::Match;
use crate::host::Entrant;
use crate::mode::{PlayerScore, Variable};

/// The match that a report or an event is about.
#[derive(Clone, Debug, Serialize)]
pub struct MatchLabel {
    /// Its number, or its name if it is private. This lasts from one match to the next.
    #[serde(rename = "match")]
    pub room: Arc<str>,
    pub match_id: Arc<str>,
}

#[derive(Debug, Serialize)]
pub struct MatchReport {
    #[serde(flatten)]
    pub label: MatchLabel,
    pub map: String,
    /// The name of the file that it is recorded in.
    pub replay: Option<String>,
    /// The game mode and its name for the phase, unless it is deathmatch.
    pub mode: Option<String>,
    pub mode_phase: Option<String>,
    pub phase: &'static str,
    pub round: Option<u16>,
    pub seconds: f64,
    pub players: usize,
    pub spectators: usize,
    /// The bots that fill empty slots. They are not among the players.
    pub bots: usize,
    /// Slots that are kept for players who may reconnect.
    pub held: usize,
    #[serde(skip)]
    pub clients: Vec<ClientReport>,
}

#[derive(Debug, Serialize)]
pub struct ClientReport {
    #[serde(rename = "match")]
    pub room: Arc<str>,
    pub slot: u8,
    pub identity: String,
    pub claimed_legacy_identity: Option<String>,
    pub name: String,
    pub address: SocketAddr,
    pub spectator: bool,
    pub team: Option<Team>,
    pub kills: u32,
    pub deaths: u32,
    pub rtt_ms: u32,
    /// The identities and addresses to look up among the bans.
    #[serde(skip)]
    pub ban_keys: Vec<(String, IpAddr)>,
}

/// One player's result.
#[derive(Debug, Serialize)]
pub struct PlayerLine {
    identity: String,
    claimed_legacy_identity: Option<String>,
    name: String,
    team: Option<Team>,
    kills: u32,
    deaths: u32,
    rounds: u16,
    /// Whether it went before the end.
    left: bool,
    variables: Variables,
}

/// A mode's variables of one owner, by name.
pub type Variables = BTreeMap<String, Plain<Value>>;

pub fn variables<'a>(named: impl Iterator<Item = (&'a str, &'a Variable)>) -> Variables {
    named.map(|(name, (value, _))| (name.to_owned(), Plain(value.clone()))).collect()
}

/// One `game:record`.
#[derive(Debug, Serialize)]
pub struct RecordLine {
    name: String,
    seconds: f64,
    data: serde_json::Value,
}

impl RecordLine {
    /// A mode in Rust can record what is no JSON. That is passed on as a string.
    pub fn new(name: &str, seconds: f64, data: &str) -> Self {
        Self { name: name.to_owned(), seconds, data: serde_json::from_str(data).unwrap_or_else(|_| data.into()) }
    }
}

impl PlayerLine {
    pub fn new(
        entrant: &Entrant,
        claimed_legacy_identity: Option<String>,
        PlayerScore { kills, deaths, rounds }: PlayerScore,
        variables: Variables,
        left: bool,
    ) -> Self {
        let identity = entrant.identity.clone();
        let name = entrant.name.clone();
        Self { identity, claimed_legacy_identity, name, team: entrant.team, kills, deaths, rounds, left, variables }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Winner {
    Team(Team),
    /// By identity.
    Player(String),
}

impl Winner {
    pub fn of(side: Side, game: &Match) -> Option<Self> {
        match side {
            Side::Team(team) => Some(Self::Team(team)),
            Side::Player(player) => Some(Self::Player(game.world().player(player)?.entrant.identity.clone())),
        }
    }
}

pub fn round_of(phase: Phase) -> Option<u16> {
    match phase {
        Phase::Round(number) | Phase::RoundOver(number, _) => Some(number),
        _ => None,
    }
}
