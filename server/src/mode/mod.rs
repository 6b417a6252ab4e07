//! Game modes: who fights whom, who spawns when, what scores, and who wins.
//!
//! Most modes are Luau scripts; `docs/modes.md` shows how to write one. A [`GameMode`] in Rust has the same powers.
//! It is told of events, reads the match through a [`Game`], and changes it only by [`Effect`]s. The replay records
//! those, so it verifies without the mode.
//!
//! ```
//! use boresight_server::mode::{Effect, Game, GameEvent, GameMode, ModeError, Side, SpawnPlace};
//!
//! /// The first kill wins.
//! #[derive(Debug)]
//! struct SuddenDeath;
//!
//! impl GameMode for SuddenDeath {
//!     fn on_event(&mut self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError> {
//!         match *event {
//!             GameEvent::Joined(player) => game.apply(Effect::Spawn(player, SpawnPlace::Own))?,
//!             GameEvent::Killed(kill) => game.apply(Effect::Finish(kill.by.map(|by| Side::Player(by.0))))?,
//!             _ => {}
//!         }
//!         Ok(())
//!     }
//! }
//!
//! # let content = boresight_server::content::Sources::default().load(|_| ()).unwrap();
//! let venue = boresight_server::host::Venue::with_mode(content, "sudden-death", || Box::new(SuddenDeath));
//! ```

mod board;
mod deathmatch;
mod effects;
mod error;
mod game;
mod loadout;
#[cfg(feature = "luau")]
mod luau;
mod player_view;
mod referee;
mod scoreboard;
#[doc(hidden)]
pub mod shipped;

use std::fmt::Debug;

pub use boresight_shared::adjustment::Restraints;
use boresight_shared::content::Content;
pub use boresight_shared::frame::{Chat, EntityHit, Hit, Kill};
pub use boresight_shared::game::{
    Anchor, Audience, Effect, EffectError, Entity, EntityId, Goal, GoalAction, GoalId, MenuItem, Owner, Placement,
    ShownEntity, SpawnPlace, Value,
};
pub use boresight_shared::ids::BodyPart;
use boresight_shared::ids::Team;
pub use boresight_shared::phase::Side;
pub use boresight_shared::time::Tick;

#[doc(hidden)]
pub use self::board::{Board, DepartedPlayer, Record, Variable};
pub(crate) use self::deathmatch::Deathmatch;
pub use self::error::ModeError;
pub use self::game::{Game, RayEnd};
#[doc(hidden)]
pub use self::loadout::{LoadoutError, deal_loadout};
pub use self::player_view::PlayerView;
#[doc(hidden)]
pub use self::scoreboard::{PlayerScore, Scoreboard};
use crate::world::StateHash;
pub use crate::world::{DamageSource, GameEvent, Wound};

/// The rules of a game. It runs on the server only, and each match has its own.
///
/// An error from any method ends that match as a draw, and no other.
pub trait GameMode: Debug + Send + Sync {
    /// Runs once, before anybody joins.
    ///
    /// # Errors
    /// If the mode cannot be played, as on a level that lacks its zones.
    fn start(&mut self, _game: &mut Game) -> Result<(), ModeError> {
        Ok(())
    }

    /// The teams that newcomers are dealt to: each to its granted team, or else to the smallest.
    fn teams(&self) -> &[Team] {
        &[]
    }

    /// The health that a wound takes. It is asked in the middle of the tick, since later shots pass through the dead.
    ///
    /// # Errors
    /// If the mode has failed.
    fn damage(&mut self, _game: &mut Game, wound: &Wound) -> Result<f32, ModeError> {
        Ok(wound.damage)
    }

    /// Answers one event. Those that its own effects cause come next.
    ///
    /// # Errors
    /// If the mode has failed.
    fn on_event(&mut self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError>;

    /// Runs once a tick, after that tick's events.
    ///
    /// # Errors
    /// If the mode has failed.
    fn on_tick(&mut self, _game: &mut Game) -> Result<(), ModeError> {
        Ok(())
    }

    /// Deathmatch is played again to verify a replay, so its own state is hashed.
    #[doc(hidden)]
    fn hash_state(&self, _hash: &mut StateHash) {}
}

/// The mode of the user's script, or else the shipped one of this name.
#[cfg(feature = "luau")]
pub(crate) fn scripted(content: &Content, name: &str) -> Result<Box<dyn GameMode>, ModeError> {
    let script = content.script().cloned().map_or_else(|| shipped::script(name), Ok)?;
    Ok(Box::new(luau::Script::new(script)?))
}

#[cfg(not(feature = "luau"))]
pub(crate) fn scripted(_content: &Content, name: &str) -> Result<Box<dyn GameMode>, ModeError> {
    Err(ModeError::new(format_args!("the mode {name:?} is a script, which needs the `luau` feature")))
}
