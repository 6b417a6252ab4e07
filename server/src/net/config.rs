//! What a server is started with, and why it may not start.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use boresight_shared::ids::MAX_PLAYERS;
use boresight_transport::quic::IDLE_TIMEOUT;

use super::{Gate, Limits, Retention};
use crate::content::ContentError;
use crate::host::Venue;
use crate::host::stand_ins::Fill;

/// The port that servers and clients use unless told otherwise.
pub const DEFAULT_PORT: u16 = 27_500;
/// The most matches in one server.
pub const MAX_MATCHES: usize = 4096;

/// What a server runs, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// What is played first.
    pub venue: Venue,
    /// What is played after that, in turn, before it all begins again. All have one tick rate.
    pub rotation: Vec<Venue>,
    /// The UDP address. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// How many matches can run at once.
    pub matches: usize,
    /// The most players in each.
    pub max_players: usize,
    /// The most spectators in each. They see through walls, so there are none by default.
    pub max_spectators: usize,
    /// The threads that step matches. Zero means one a core.
    pub workers: usize,
    /// The silence that ends a connection: 2 to 20 seconds.
    pub timeout: Duration,
    /// How long a lost player's slot is kept.
    pub reconnect: Duration,
    /// Who may join.
    pub gate: Gate,
    /// What one address may take.
    pub limits: Limits,
    /// The PEM files of a certificate chain and of its key. Without them, the certificate is self-signed.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// The folder for bans and the self-signed certificate. Without one, they end with the server.
    pub state: Option<PathBuf>,
    /// The folder for replays, or `None` to record none.
    pub replays: Option<PathBuf>,
    /// Which replays are kept.
    pub retention: Retention,
    /// What fills the empty slots of a running match.
    #[doc(hidden)]
    pub fill: Option<Fill>,
}

impl Config {
    /// One open match of up to 64 players on loopback, which writes no files.
    pub fn new(venue: Venue) -> Self {
        Self {
            venue,
            rotation: Vec::new(),
            listen: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            matches: 1,
            max_players: 64,
            max_spectators: 0,
            workers: 0,
            timeout: IDLE_TIMEOUT,
            reconnect: Duration::from_secs(30),
            gate: Gate::Open,
            limits: Limits::default(),
            tls: None,
            state: None,
            replays: None,
            retention: Retention::default(),
            fill: None,
        }
    }

    /// Checks all that can be checked without binding an address or writing a file.
    ///
    /// # Errors
    /// If a number is out of range, the tick rates differ, or the TLS files cannot be used.
    pub fn check(&self) -> Result<(), StartError> {
        let slots = self.max_players.saturating_add(self.max_spectators);
        if !(1..=MAX_MATCHES).contains(&self.matches) || self.max_players == 0 || slots > MAX_PLAYERS {
            return Err(StartError::Size);
        }
        let rate = |venue: &Venue| venue.content().rules().tick_rate;
        if self.rotation.iter().any(|venue| rate(venue) != rate(&self.venue)) {
            return Err(StartError::TickRates);
        }
        if let Some(file) = self.replays.as_ref().filter(|folder| folder.is_file()) {
            return Err(StartError::Replays(file.clone(), io::ErrorKind::NotADirectory.into()));
        }
        if let Some((chain, key)) = &self.tls {
            super::tls::Certificate::read(chain, key)?.quic_config(self.timeout)?;
        }
        Ok(())
    }
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The address is in use, or not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The folder for replays cannot be made.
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
