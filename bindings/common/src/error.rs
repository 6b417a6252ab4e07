//! Why a game cannot join or host.

use std::io;

use boresight_server::content::ContentError;
use boresight_server::mode::ModeError;
use boresight_server::net::StartError;

/// Why a game cannot join or host.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// A number is out of range: its name, its value and its most.
    #[error("`{0}` is 0 to {2}, not {1}")]
    OutOfRange(&'static str, f32, f32),
    /// An address cannot be read or looked up.
    #[error("{0:?} is no address: {1}")]
    Address(String, io::Error),
    /// The identity's key file cannot be used.
    #[error(transparent)]
    KeyFile(io::Error),
    /// The system has no source of secrets.
    #[error("the system gives no randomness: {0}")]
    Randomness(getrandom::Error),
    /// There is no socket, or no way to trust the server.
    #[error(transparent)]
    Connection(#[from] boresight_client::Error),
    /// A file of the match is missing or broken.
    #[error(transparent)]
    Content(#[from] ContentError),
    /// The game mode cannot start.
    #[error(transparent)]
    Mode(#[from] ModeError),
    /// The listen server cannot start.
    #[error(transparent)]
    Server(#[from] StartError),
}

pub(crate) fn check_range(name: &'static str, value: f32, most: f32) -> Result<f32, SetupError> {
    if (0.0..=most).contains(&value) { Ok(value) } else { Err(SetupError::OutOfRange(name, value, most)) }
}
