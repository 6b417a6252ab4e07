//! From a game's settings to a session on a server.

use std::path::PathBuf;
use std::time::Duration;

use boresight_client::{Addresses, Connection, Options, Profile, Session};
use boresight_server::net::DEFAULT_PORT;

use crate::error::{SetupError, check_range};
use crate::random_key;

const MAX_TEST_DELAY_MS: f32 = 2000.0;

/// Where a player's identity comes from.
#[derive(Clone, Debug)]
pub enum Identity {
    /// A new one, which lasts as long as the client.
    Random,
    /// A secret key that the game keeps.
    Key([u8; 32]),
    /// A key file, which is made if it is not there.
    File(PathBuf),
}

impl Identity {
    /// A player of this identity.
    ///
    /// # Errors
    /// If there is no key to be had.
    pub fn profile(&self, name: &str) -> Result<Profile, SetupError> {
        match self {
            Self::Random => Ok(Profile::new(name, random_key()?)),
            Self::Key(key) => Ok(Profile::new(name, *key)),
            Self::File(path) => Profile::with_key_file(name, path).map_err(SetupError::KeyFile),
        }
    }
}

/// Which server to join, and how to know it.
#[derive(Clone, Debug, Default)]
pub struct ConnectSettings {
    /// An address or a host name, with or without a port.
    pub address: String,
    /// The SHA-256 of its certificate, in hex.
    pub fingerprint: Option<String>,
    /// The authorities that may vouch for it, in place of the system's.
    pub ca_pem: Option<String>,
    /// The name in its certificate, if that is not the one in `address`.
    pub server_name: Option<String>,
    /// A round trip to add, for tests.
    pub test_rtt_ms: f32,
    /// Jitter to add, for tests.
    pub test_jitter_ms: f32,
    /// The share of packets to lose, for tests.
    pub test_loss: f32,
}

impl ConnectSettings {
    /// Begins to connect. It blocks only while a host name is looked up.
    ///
    /// # Errors
    /// If a setting is wrong, or there is no socket to be had.
    pub fn connect(&self, profile: Profile) -> Result<Session, SetupError> {
        let delay = |name, ms| check_range(name, ms, MAX_TEST_DELAY_MS).map(|ms| Duration::from_secs_f32(ms / 1000.0));
        let mut options = Options::default();
        options.link.rtt = delay("test_rtt_ms", self.test_rtt_ms)?;
        options.link.jitter = delay("test_jitter_ms", self.test_jitter_ms)?;
        options.link.loss = check_range("test_loss", self.test_loss, 1.0)?;
        let addresses = resolve(&self.address)?;
        let ca_pem = self.ca_pem.as_deref().map(str::as_bytes);
        options.trust = addresses.trust(self.fingerprint.as_deref(), ca_pem, self.server_name.as_deref())?;
        options.fallbacks = addresses.others;
        Ok(Session::start(Connection::open(addresses.first, profile, &options)?)?)
    }
}

pub(crate) fn resolve(address: &str) -> Result<Addresses, SetupError> {
    Addresses::resolve(address.trim(), DEFAULT_PORT).map_err(|error| SetupError::Address(address.to_owned(), error))
}
