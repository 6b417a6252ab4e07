//! The Boresight match authority and dedicated server.
//!
//! A game embeds a [`host::Host`], which takes bytes and time and does no I/O. The dedicated server, `net`, drives one
//! for each match. A [`mode::GameMode`] is a game's own rules. [`verify`] checks a replay.
//!
//! Imports run one way: `net`, `host`, `game`, `mode`, `world`.
//!
//! | Default feature | Gives |
//! |---|---|
//! | `files` | Reading rules, levels and weapons from files, and the built-in arena |
//! | `luau` | Game modes as Luau scripts, and the four that ship. It needs a C++ compiler |
//! | `net` | The dedicated server, with QUIC and the admin API |

#[cfg(feature = "net")]
#[doc(hidden)]
pub mod admin;
#[cfg(feature = "files")]
#[doc(hidden)]
pub mod bake;
pub mod content;
#[doc(hidden)]
pub mod game;
pub mod host;
pub mod mode;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "net")]
#[doc(hidden)]
pub mod settings;
mod verification;
#[doc(hidden)]
pub mod world;

pub use self::verification::{Mismatch, Verification, VerifyMethod, verify};
