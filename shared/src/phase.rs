//! The course of a match: warm-up, play, and rounds with elimination.

use serde::{Deserialize, Serialize};

use crate::ids::{PlayerId, Team};
use crate::time::Tick;

/// The `[phases]` table of the rules.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PhaseRules {
    /// Warm-up goes on until this many players are in the match.
    pub min_players: u8,
    /// The seconds of warm-up from then on. Its kills do not count.
    pub warmup_s: f32,
    /// The rounds that win the match. In a round the dead stay dead. Zero means no rounds.
    pub rounds_to_win: u16,
    /// The seconds after which a round goes to the side with the most survivors.
    pub round_s: f32,
    /// The seconds between two rounds.
    pub round_pause_s: f32,
    /// The seconds for which a server shows the last scores before the next match.
    pub intermission_s: f32,
}

impl Default for PhaseRules {
    fn default() -> Self {
        Self {
            min_players: 0,
            warmup_s: 0.0,
            rounds_to_win: 0,
            round_s: 120.0,
            round_pause_s: 3.0,
            intermission_s: 3.0,
        }
    }
}

/// What a match is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Phase {
    /// Players gather. Nothing counts yet.
    Warmup,
    /// Play without rounds: the dead respawn.
    #[default]
    Play,
    /// The round of this number, counted from 1. The dead and newcomers wait for the next.
    Round(u16),
    /// The pause after the round of this number, with its winner unless it was drawn.
    RoundOver(u16, Option<Side>),
}

impl Phase {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warmup => "warmup",
            Self::Play => "play",
            Self::Round(_) => "round",
            Self::RoundOver(..) => "round_over",
        }
    }

    /// Whether all players are taken off the level when this begins, to spawn anew in the next tick.
    #[doc(hidden)]
    pub fn is_fresh_start(self) -> bool {
        matches!(self, Self::Play | Self::Round(_))
    }
}

/// Who can win: a team, or else one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Side {
    /// A player without a team.
    Player(PlayerId),
    /// A team.
    Team(Team),
}

impl Side {
    /// The side that a player is on.
    #[doc(hidden)]
    pub fn of(player: PlayerId, team: Option<Team>) -> Self {
        team.map_or(Self::Player(player), Self::Team)
    }
}

/// Where a match stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// What it is doing.
    pub phase: Phase,
    /// The rounds that red and blue have won.
    pub team_rounds: [u16; 2],
    /// When the phase ends at the latest, if that is known.
    #[doc(hidden)]
    pub ends_at: Option<Tick>,
}
