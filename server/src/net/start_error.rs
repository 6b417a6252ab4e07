//! Why a server may not start.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use boresight_shared::ids::MAX_PLAYERS;

use crate::content::ContentError;

/// The most matches in one server.
pub const MAX_MATCHES: usize = 4096;

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The address is in use, or not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The folder for replays cannot be made or written.
    #[error("{}: replays cannot be kept here: {}", .0.display(), .1)]
    Replays(PathBuf, io::Error),
    /// The state folder cannot be written.
    #[error("{}: the server's state cannot be kept here: {}", .0.display(), .1)]
    State(PathBuf, io::Error),
    /// A file is missing or broken.
    #[error(transparent)]
    File(#[from] ContentError),
    /// The certificate cannot be made or used.
    #[error("the certificate cannot be used: {0}")]
    Tls(String),
    /// A number in the config is out of range.
    #[error("a server has 1 to {MAX_MATCHES} matches, each with 1 to {MAX_PLAYERS} players and spectators together")]
    Size,
    /// The maps of the rotation are not all played at one tick rate.
    #[error("all maps of a server have the same tick rate")]
    TickRates,
    /// The system gave no thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}
