//! Headless Boresight bots and the swarm that runs them.
//!
//! This crate is plumbing for the `boresight` command, and promises nothing to other programs.

#[doc(hidden)]
pub mod bot;
#[doc(hidden)]
pub mod cheat;
#[doc(hidden)]
pub mod human;
#[doc(hidden)]
pub mod nav;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod swarm;
