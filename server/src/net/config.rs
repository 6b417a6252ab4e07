//! What a server is started with.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use boresight_shared::ids::MAX_PLAYERS;
use boresight_transport::quic::IDLE_TIMEOUT;

use super::bans::Bans;
use super::gate::Gate;
use super::limits::Limits;
use super::retention::Retention;
use super::start_error::{MAX_MATCHES, StartError};
use super::state::{SELF_SIGNED_FILE, StateFolder};
use super::tls::Certificate;
use super::writable::check_writable;
use crate::host::{Fill, Venue};

/// The port that servers and clients use unless told otherwise.
pub const DEFAULT_PORT: u16 = 27_500;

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
    /// Whether the cheat checks read each finished replay. One that flags a player is pinned.
    pub check_replays: bool,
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
            check_replays: false,
            fill: None,
        }
    }

    /// Checks all that can be checked without binding an address or leaving a file behind.
    ///
    /// # Errors
    /// If a number is out of range, the tick rates differ, or a folder, the ban file or the TLS files cannot be used.
    pub fn check(&self) -> Result<(), StartError> {
        let slots = self.max_players.saturating_add(self.max_spectators);
        if !(1..=MAX_MATCHES).contains(&self.matches) || self.max_players == 0 || slots > MAX_PLAYERS {
            return Err(StartError::Size);
        }
        let rate = |venue: &Venue| venue.content().rules().tick_rate;
        if self.rotation.iter().any(|venue| rate(venue) != rate(&self.venue)) {
            return Err(StartError::TickRates);
        }
        if let Some((chain, key)) = &self.tls {
            Certificate::read(chain, key)?;
        }
        self.check_folders()
    }

    fn check_folders(&self) -> Result<(), StartError> {
        if let Some(folder) = &self.replays {
            check_writable(folder).map_err(|error| StartError::Replays(folder.clone(), error))?;
        }
        if let Some(folder) = &self.state {
            // A read-only folder will do if nothing has to be made in it.
            if self.tls.is_none() && !folder.join(SELF_SIGNED_FILE).exists() {
                check_writable(folder).map_err(|error| StartError::State(folder.clone(), error))?;
            }
            Bans::open(Some(StateFolder::new(folder)))?;
        }
        Ok(())
    }
}
