//! Headless Boresight bots and the swarm that runs them.
//!
//! Games use [`bots`] to fill a listen server. The rest is plumbing for the `boresight` command.

#[doc(hidden)]
pub mod bot;
#[doc(hidden)]
pub mod cheat;
#[doc(hidden)]
pub mod human;
mod local;
#[doc(hidden)]
pub mod nav;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod swarm;

pub use self::local::bots;
