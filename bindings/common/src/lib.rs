//! What the C and Godot bindings share: joining, hosting, and a frame's copy of all that is drawn.
//!
//! This crate is plumbing. A game in Rust uses `boresight-client` and `boresight-server`.

mod error;
mod frame;
mod hosting;
mod joining;

pub use self::error::SetupError;
pub use self::frame::{Controls, Frame, KeptEntity, TraceHit};
pub use self::hosting::{ListenSettings, MatchSettings, local_address};
pub use self::joining::{ConnectSettings, Identity};

/// 32 bytes from the system's source of secrets.
///
/// # Errors
/// If it has none.
pub fn random_key() -> Result<[u8; 32], SetupError> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(SetupError::Randomness)?;
    Ok(key)
}
