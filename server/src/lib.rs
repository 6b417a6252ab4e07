//! The Boresight match authority and dedicated server.
//!
//! Imports run one way: [`net`] drives a [`host::Host`] for each match, which drives the game. Only `net` and
//! [`content`] do I/O or read a clock.

#[cfg(feature = "net")]
#[doc(hidden)]
pub mod admin;
pub mod content;
#[doc(hidden)]
pub mod game;
pub mod host;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "net")]
#[doc(hidden)]
pub mod settings;
