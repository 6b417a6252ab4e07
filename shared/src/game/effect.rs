//! Effects: all that a mode can do to a match.

use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::entity::{Entity, EntityId};
use super::goal::{Goal, GoalId, MenuItem};
use super::limits::{
    EffectError, MAX_COLUMNS, MAX_RECORD_BYTES, check_count, check_point, check_range, check_text, check_tick,
};
use super::variable::{Owner, Value};
use crate::adjustment::Restraints;
use crate::content::WeaponId;
use crate::ids::{PlayerId, Team};
use crate::level::MoverId;
use crate::math::Vec3;
use crate::phase::{Phase, Side};
use crate::time::Tick;

/// A change that a mode makes. One that names a player who has left does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Effect {
    /// Gives a player a new life at once, also if it has one.
    Spawn(PlayerId, SpawnPlace),
    /// Spawns a dead player in this tick, or at the next step if that tick has passed.
    Respawn(PlayerId, Tick),
    /// Leaves a dead player dead.
    CancelRespawn(PlayerId),
    /// Removes a player's body. It does not count as killed.
    Despawn(PlayerId),
    /// Removes every body, projectile and cloud of smoke. Nobody counts as killed.
    ClearLevel,
    /// Puts a living player's feet here.
    Teleport(PlayerId, Vec3),
    /// Adds to a living player's velocity, in metres a second.
    Push(PlayerId, Vec3),
    /// Takes this much health from the first player. If that kills, the second gets the kill.
    Hurt(PlayerId, u16, Option<PlayerId>),
    /// Sets a living player's health, which can be above the rules' full health.
    SetHealth(PlayerId, u16),
    /// Moves a player to another team, or out of any.
    SetTeam(PlayerId, Option<Team>),
    /// Sets a player's weapons, for this life and later ones. Those that it keeps keep their ammunition.
    Equip(PlayerId, Vec<WeaponId>),
    /// Sets the rounds in the magazine of a carried weapon, and its reserve. `None` never runs out.
    SetAmmo(PlayerId, WeaponId, u16, Option<u32>),
    /// Slows, freezes or disarms a player, for this life and later ones.
    Restrain(PlayerId, Restraints),
    /// Ends a player's hold of USE without a result.
    CancelUse(PlayerId),
    /// Counts a kill for the player and its team.
    AddKill(PlayerId),
    /// Counts a death.
    AddDeath(PlayerId),
    /// Counts a won round for the side and its players.
    AddRound(Side),
    /// Sets kills, deaths and rounds to zero, and forgets those who have left.
    ResetScores,
    /// Begins a phase of deathmatch.
    #[doc(hidden)]
    SetPhase(Phase),
    /// Begins a phase of this name. To servers and clients, `warmup` is the warm-up, and any other is play.
    NamePhase(String),
    /// Sets the tick to which clients count down.
    SetClock(Option<Tick>),
    /// Ends the match, with its winner unless it is a draw.
    Finish(Option<Side>),
    /// Sets or removes the variable of this owner and name.
    SetVariable(Owner, String, Option<(Value, Audience)>),
    /// Adds, changes or removes an entity.
    SetEntity(EntityId, Option<Entity>),
    /// Adds, changes or removes a goal.
    SetGoal(GoalId, Option<Goal>),
    /// Sets a player's menu.
    SetMenu(PlayerId, Vec<MenuItem>),
    /// Names the players' variables that the scoreboard shows.
    SetColumns(Vec<String>),
    /// Shows a line of text.
    Announce(Audience, String),
    /// Notes an event for the replay, the event stream and the result: its name, and its data as JSON.
    Record(String, String),
    /// The mode changed the damage of the next hit to this.
    #[doc(hidden)]
    SetDamage(f32),
    /// Opens a mover and holds it open, or lets it close. A loop takes no notice.
    OpenMover(MoverId, bool),
}

/// Where a player spawns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SpawnPlace {
    /// At one of its own spawn points, away from enemies.
    Own,
    /// At one of this team's spawn points.
    OfTeam(Team),
    /// Here, or just beside a player who stands here.
    At(Vec3),
}

/// An effect, as a replay records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AppliedEffect {
    /// What the mode did.
    pub effect: Effect,
    /// In which of the tick's calls of the mode it did that.
    #[doc(hidden)]
    pub call: u32,
}

impl AppliedEffect {
    #[doc(hidden)]
    pub fn new(effect: Effect, call: u32) -> Self {
        Self { effect, call }
    }
}

impl Effect {
    /// Checks all that can be checked without the match.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), EffectError> {
        match self {
            Self::Spawn(_, SpawnPlace::At(point)) | Self::Teleport(_, point) => check_point(*point),
            Self::Push(_, velocity) => check_range("a push's speed", velocity.length(), 0.0..=100.0),
            Self::SetHealth(_, health) => check_range("health", f32::from(*health), 1.0..=60_000.0),
            Self::Restrain(_, restraints) => {
                check_range("speed", f32::from(restraints.speed_percent) / 100.0, 0.0..=1.0)
            }
            Self::Respawn(_, tick) | Self::SetClock(Some(tick)) => check_tick(*tick),
            Self::NamePhase(text) | Self::Announce(_, text) => check_text(text),
            Self::SetVariable(_, name, value) => {
                check_text(name).and(value.as_ref().map_or(Ok(()), |(value, _)| value.check()))
            }
            Self::SetEntity(_, Some(entity)) => entity.check(),
            Self::SetGoal(_, Some(goal)) => goal.check(),
            Self::SetMenu(_, items) => MenuItem::check_menu(items),
            Self::SetColumns(names) => {
                check_count("columns", names.len(), MAX_COLUMNS)?;
                names.iter().try_for_each(|name| check_text(name))
            }
            Self::Record(name, data) => {
                check_text(name).and(check_count("bytes in a record", data.len(), MAX_RECORD_BYTES))
            }
            Self::SetDamage(damage) => check_range("damage", *damage, 0.0..=f32::MAX),
            _ => Ok(()),
        }
    }
}
