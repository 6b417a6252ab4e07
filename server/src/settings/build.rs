//! Reads the files that the settings name, and makes of them what a server is started with.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use boresight_content::{Cache, ContentError, is_script_path, read_limited, text};

use super::Settings;
use crate::admin::{Backend, BackendError};
use crate::content::{Rules, Sources};
use crate::host::Venue;
use crate::net::state::{ADMIN_TOKEN_FILE, StateFolder};
use crate::net::writable::check_writable;
use crate::net::{Config, Gate, Secret, TokenKey};

/// Without a rules file a deathmatch would never end, and its replay would grow without bound.
const DEFAULT_TIME_LIMIT_S: f32 = 600.0;
const MAX_KEY_FILE_BYTES: u64 = 64 << 10;
const MAX_CA_FILE_BYTES: u64 = 1 << 20;
const MIN_ADMIN_TOKEN_BYTES: usize = 16;

impl Settings {
    /// The rotation, read from its files. `adjust` has the last word on each map's rules.
    ///
    /// # Errors
    /// If a file is missing or broken.
    pub fn venues(&self, adjust: impl Fn(&mut Rules)) -> Result<Vec<Venue>, ContentError> {
        let venue = |map: &super::Map| {
            let mut sources = Sources::default();
            sources.rules = map.rules.clone().or_else(|| self.game.rules.clone());
            sources.map = Some(map.file.clone());
            sources.map_scale = map.scale;
            sources.cache = Some(Cache::usual());
            sources.character = self.game.character.clone();
            sources.weapons = self.game.weapons.clone();
            sources.mode = self.game.mode.clone();
            let content = sources.load(|rules| {
                let is_scripted = rules.mode_name().is_some() || sources.mode.as_deref().is_some_and(is_script_path);
                if sources.rules.is_none() && !is_scripted {
                    rules.time_limit_s = DEFAULT_TIME_LIMIT_S;
                }
                rules.tick_rate = self.game.tick_rate.unwrap_or(rules.tick_rate);
                adjust(rules);
            })?;
            let venue = Venue::new(content);
            venue.check_mode().map_err(ContentError::located)?;
            Ok(venue)
        };
        self.game.maps.iter().map(venue).collect()
    }

    /// All that the game's server needs.
    ///
    /// # Errors
    /// If a file is missing or broken, or a secret is too short.
    pub fn config(&self, adjust: impl Fn(&mut Rules)) -> Result<Config, ContentError> {
        let gate = self.gate()?;
        let mut rotation = self.venues(adjust)?;
        let server = &self.server;
        let mut config = Config::new(rotation.remove(0));
        config.rotation = rotation;
        config.gate = gate;
        config.limits = self.limits.clone();
        config.listen = server.listen.0;
        config.matches = server.matches;
        config.workers = server.workers;
        config.max_players = server.max_players;
        config.max_spectators = server.max_spectators;
        config.timeout = server.timeout.0;
        config.reconnect = server.reconnect.0;
        config.state = Some(server.state.clone());
        config.tls = self.tls_files();
        config.replays = self.replays.enabled.then(|| self.replays.folder.clone());
        config.retention.max_bytes = self.replays.max_size.map(|size| size.0);
        config.retention.max_age = self.replays.max_age.map(|age| age.0);
        config.check_replays = self.replays.check;
        Ok(config)
    }

    /// The PEM files of the certificate chain and of its key.
    pub fn tls_files(&self) -> Option<(PathBuf, PathBuf)> {
        self.tls.certificate.clone().zip(self.tls.key.clone())
    }

    /// Where results are posted, if anywhere.
    ///
    /// # Errors
    /// If the URL, the token or the certificate authorities cannot be used.
    pub fn backend(&self) -> Result<Option<Backend>, ContentError> {
        let results = &self.results;
        let Some(url) = &results.url else { return Ok(None) };
        let token = secret(results.token.as_ref(), results.token_file.as_deref())?;
        let authority = results.ca.as_deref().map(|path| read_limited(path, MAX_CA_FILE_BYTES)).transpose()?;
        let authority = authority.as_deref().map(text::decode);
        Backend::new(url, token, authority.as_deref()).map(Some).map_err(|cause| {
            let source = match cause {
                BackendError::Url | BackendError::NoSystemRoots => Path::new("results.url"),
                BackendError::Token => results.token_file.as_deref().unwrap_or(Path::new("results.token")),
                BackendError::Authority => results.ca.as_deref().unwrap_or(Path::new("results.ca")),
            };
            ContentError::new(source, cause)
        })
    }

    /// Checks that the state folder can be written. A server that has its certificate and token can run without.
    ///
    /// # Errors
    /// If it cannot.
    pub fn check_state_folder(&self) -> Result<(), ContentError> {
        let folder = &self.server.state;
        check_writable(folder).map_err(|error| {
            ContentError::new(folder, format_args!("cannot be written, so banning will fail: {error}"))
        })
    }

    /// Where the admin API listens.
    pub fn admin_address(&self) -> SocketAddr {
        let game_port = self.server.listen.0.port();
        let port = if game_port == 0 { 0 } else { game_port.wrapping_add(1) };
        self.admin.listen.map_or(([127, 0, 0, 1], port).into(), |address| address.0)
    }

    /// The admin token, if the settings give one.
    ///
    /// # Errors
    /// If it cannot be read, or is too short.
    pub fn given_admin_token(&self) -> Result<Option<Secret>, ContentError> {
        let token = secret(self.admin.token.as_ref(), self.admin.token_file.as_deref())?;
        let is_fit = |token: &str| token.len() >= MIN_ADMIN_TOKEN_BYTES && token.bytes().all(|b| b.is_ascii_graphic());
        if token.as_ref().is_some_and(|token| !is_fit(token.expose())) {
            let cause = format!("a token is {MIN_ADMIN_TOKEN_BYTES} or more ASCII characters, without spaces");
            return Err(ContentError::new(self.admin.token_file.as_deref().unwrap_or(Path::new("admin.token")), cause));
        }
        Ok(token)
    }

    /// The given admin token, or else the one in the state folder, which a server makes if `may_make`.
    ///
    /// # Errors
    /// If it cannot be read or made.
    pub fn admin_token(&self, may_make: bool) -> Result<Secret, ContentError> {
        if let Some(token) = self.given_admin_token()? {
            return Ok(token);
        }
        let folder = StateFolder::new(&self.server.state);
        let path = folder.path(ADMIN_TOKEN_FILE);
        if may_make {
            let made = folder.ensure(ADMIN_TOKEN_FILE, || {
                let mut bytes = [0; 24];
                getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
                Ok(hex::encode(bytes) + "\n")
            });
            made.map_err(|error| ContentError::new(&path, format_args!("cannot be written: {error}")))?;
        }
        read_secret(&path)
    }

    /// The secret that HS256 tokens are signed with, if the settings give one.
    ///
    /// # Errors
    /// If its file cannot be read.
    pub fn token_secret(&self) -> Result<Option<Secret>, ContentError> {
        secret(self.join.token_secret.as_ref(), self.join.token_secret_file.as_deref())
    }

    /// Who may join.
    ///
    /// # Errors
    /// If a password, a secret or a key cannot be read or used.
    pub fn gate(&self) -> Result<Gate, ContentError> {
        let join = &self.join;
        let key = if let Some(secret) = self.token_secret()? {
            let source = join.token_secret_file.as_deref().unwrap_or(Path::new("join.token_secret"));
            TokenKey::from_secret(secret.expose().as_bytes()).map_err(|cause| ContentError::new(source, cause))?
        } else if let Some(path) = &join.token_public_key {
            TokenKey::from_public_pem(&read_limited(path, MAX_KEY_FILE_BYTES)?)
                .map_err(|why| ContentError::new(path, why))?
        } else {
            return match secret(join.password.as_ref(), join.password_file.as_deref())? {
                // Most likely a variable that was meant to hold one, so the server does not open.
                Some(password) if password.expose().is_empty() => {
                    Err(ContentError::new(Path::new("join.password"), "is empty; leave it out for an open server"))
                }
                password => Ok(password.map_or(Gate::Open, Gate::Password)),
            };
        };
        let mut key = key.with_max_lifetime(join.token_max_lifetime.0);
        if let Some(audience) = &join.token_audience {
            key = key.for_audience(audience);
        }
        Ok(Gate::Token(key))
    }
}

fn secret(text: Option<&Secret>, file: Option<&Path>) -> Result<Option<Secret>, ContentError> {
    file.map_or(Ok(text.cloned()), |path| read_secret(path).map(Some))
}

fn read_secret(path: &Path) -> Result<Secret, ContentError> {
    match text::decode_secret(&read_limited(path, MAX_KEY_FILE_BYTES)?).trim() {
        "" => Err(ContentError::new(path, "is empty")),
        text => Ok(Secret::new(text)),
    }
}
