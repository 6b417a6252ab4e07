//! The Boresight match authority and dedicated server.
//!
//! Imports run one way: [`net`] drives a [`host::Host`] for each match, which drives the game. Only `net` and
//! [`content`] do I/O or read a clock.

pub mod content;
#[doc(hidden)]
pub mod game;
pub mod host;
pub mod net;
