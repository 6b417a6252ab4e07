//! The game: who fights whom, who spawns when, what scores, and who wins.
//!
//! A [`GameMode`] is told of events, reads the match, and returns [`Effect`]s. It changes nothing by itself.

mod deathmatch;
mod loadout;
mod scoreboard;

use std::fmt::Debug;

use boresight_shared::content::{Content, WeaponId};
use boresight_shared::frame::{Entrant, Event};
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::phase::{Phase, Side};
use boresight_shared::time::Tick;

pub use self::deathmatch::Deathmatch;
pub use self::loadout::{LoadoutError, deal_loadout};
pub use self::scoreboard::{PlayerScore, Scoreboard};
use crate::world::{StateHash, World, Wound};

/// The rules of a game. It runs on the server only.
pub trait GameMode: Debug + Send + Sync {
    /// The most players that it can take.
    fn player_capacity(&self) -> usize;

    /// Picks a newcomer's team and weapons.
    ///
    /// # Errors
    /// If its team is full, or there is no such loadout as it asks for.
    fn assign(&self, content: &Content, newcomer: &Newcomer) -> Result<Assignment, AssignError>;

    /// The health that a wound takes.
    fn damage(&mut self, _state: MatchState, wound: &Wound) -> f32 {
        wound.damage
    }

    /// Answers one event. It hears of a join just after it and of a leave just before it, so the player is in the
    /// world. It hears of the rest after the world's step.
    fn on_event(&mut self, state: MatchState, event: &Event) -> Vec<Effect>;

    /// Runs once a tick, after the events of the world's step.
    fn on_tick(&mut self, state: MatchState) -> Vec<Effect>;

    /// Mixes all that it keeps from tick to tick into `hash`.
    fn hash_state(&self, hash: &mut StateHash);
}

/// What a mode can read.
#[derive(Clone, Copy, Debug)]
pub struct MatchState<'a> {
    /// The bodies.
    pub world: &'a World,
    /// The scores and the phase.
    pub scoreboard: &'a Scoreboard,
}

/// A change that a mode asks for. Effects are applied in order, before the mode is called again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Spawns a dead player in this tick, or at the next step if that tick has passed.
    Respawn(PlayerId, Tick),
    /// Leaves a dead player dead.
    CancelRespawn(PlayerId),
    /// Removes every body and projectile. Nobody counts as killed.
    ClearLevel,
    /// Counts a kill for the player and its team.
    AddKill(PlayerId),
    /// Counts a death.
    AddDeath(PlayerId),
    /// Counts a won round for the side and its players.
    AddRound(Side),
    /// Sets all scores to zero, and forgets those who have left.
    ResetScores,
    /// Begins a phase. The mode is then told of it as an event.
    SetPhase(Phase),
    /// Sets the tick to which clients count down.
    SetClock(Option<Tick>),
    /// Ends the match, with its winner unless it is a draw.
    Finish(Option<Side>),
}

/// A player who is about to get a slot.
#[derive(Clone, Copy, Debug)]
pub struct Newcomer<'a> {
    /// Counts the match's entrants.
    pub serial: u32,
    /// The loadout or weapon that it asks for.
    pub loadout: Option<&'a str>,
    /// The team that the game's backend has put it in.
    pub granted_team: Option<Team>,
    /// Whether it only watches.
    pub is_spectator: bool,
    /// Everybody who has a slot already, connected or not.
    pub others: &'a [&'a Entrant],
}

/// What a mode gives a newcomer.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// Its team.
    pub team: Option<Team>,
    /// Its weapons.
    pub kit: Vec<WeaponId>,
}

/// Why a mode does not take a newcomer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AssignError {
    /// Its team has this many players already.
    #[error("the team is full ({0} players)")]
    TeamFull(u8),
    /// It asks for a loadout that is not on offer.
    #[error(transparent)]
    Loadout(#[from] LoadoutError),
}
