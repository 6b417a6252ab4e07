//! The dedicated server's config file, and the environment that overrides it.

mod build;
mod tables;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};

use boresight_content::{ContentError, read_limited, text};
use boresight_shared::ids::MAX_PLAYERS;
use boresight_shared::toml_file;
use serde::Deserialize;
use toml::{Table, Value};

pub use self::tables::{Log, LogFormat};
pub use self::values::{Address, Map};
use crate::net::{Limits, MAX_MATCHES};

/// The default config, with every key explained.
pub const DEFAULT_TEXT: &str = include_str!("default.toml");
const FORMAT_VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_MAPS: usize = 256;
const TABLES: [&str; 10] = ["server", "match", "bots", "tls", "join", "limits", "admin", "replays", "log", "agones"];

/// A config file's contents.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: u32,
    pub server: tables::Server,
    #[serde(rename = "match")]
    pub game: tables::Match,
    pub bots: tables::Bots,
    pub tls: tables::Tls,
    pub join: tables::Join,
    pub limits: Limits,
    pub admin: tables::Admin,
    pub replays: tables::Replays,
    pub log: Log,
    pub agones: tables::Agones,
}

impl Default for Settings {
    fn default() -> Self {
        let (server, game, bots, tls, join, limits, admin, replays, log, agones) = Default::default();
        Self { version: FORMAT_VERSION, server, game, bots, tls, join, limits, admin, replays, log, agones }
    }
}

/// A key, as `table.key`, and what is wrong with it.
type Fault = (&'static str, String);

impl Settings {
    /// Reads the file, if there is one, and then the environment's `BORESIGHT_<TABLE>_<KEY>`.
    ///
    /// # Errors
    /// On an unknown key or an impossible value, naming its line or its variable.
    pub fn load(
        path: Option<&Path>,
        environment: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, ContentError> {
        let bytes = path.map(|path| read_limited(path, MAX_FILE_BYTES)).transpose()?;
        let text = text::decode(&bytes.unwrap_or_default());
        let path = path.unwrap_or(Path::new(""));
        let in_file = |error| ContentError::new(path, error);
        let mut settings: Self = toml_file::parse(&text).map_err(in_file)?;
        let mut document = toml_file::parse::<Table>(&text).map_err(in_file)?;
        let mut overridden = Vec::new();
        for (name, value) in environment {
            let Some((table, key)) = key_of(&name) else { continue };
            settings = overriding(&mut document, (table, &key), &value)
                .map_err(|cause| ContentError::new(Path::new(&name), cause))?;
            overridden.push((format!("{table}.{key}"), name));
        }
        if let Err((key, cause)) = settings.check() {
            return Err(match overridden.iter().find(|(set, _)| set == key || !path.is_file()) {
                Some((set, name)) if set == key => ContentError::new(Path::new(name), cause),
                Some(_) => ContentError::new(Path::new("the environment"), cause),
                None => in_file(toml_file::error_at_key(&text, &key.split('.').collect::<Vec<_>>(), cause)),
            });
        }
        settings.anchor(path.parent().unwrap_or(path));
        Ok(settings)
    }

    fn check(&self) -> Result<(), Fault> {
        let Self { server, limits, join, tls, admin, .. } = self;
        if self.version != FORMAT_VERSION {
            return Err(("version", format!("this release reads version {FORMAT_VERSION}, not {}", self.version)));
        }
        let ranges = [
            ("server.matches", server.matches, 1, MAX_MATCHES),
            ("server.max_players", server.max_players, 1, MAX_PLAYERS),
            ("server.max_spectators", server.max_spectators, 0, MAX_PLAYERS.saturating_sub(server.max_players)),
            ("server.workers", server.workers, 0, 1024),
            ("server.timeout", server.timeout.0.as_secs() as usize, 2, 20),
            ("server.reconnect", server.reconnect.0.as_secs() as usize, 0, 3600),
            ("bots.fill", self.bots.fill, 0, MAX_PLAYERS),
            ("match.maps", self.game.maps.len(), 1, MAX_MAPS),
            ("limits.connections", limits.connections as usize, 1, 65_536),
            ("limits.handshakes_per_s", limits.handshakes_per_s as usize, 1, 1_000_000),
            ("limits.handshake_burst", limits.handshake_burst as usize, 1, 1_000_000),
            ("limits.packets_per_s", limits.packets_per_s as usize, 256, 1_000_000_000),
        ];
        if let Some((key, value, least, most)) =
            ranges.into_iter().find(|range| !(range.2..=range.3).contains(&range.1))
        {
            let unit = match key {
                "server.timeout" | "server.reconnect" => " seconds",
                "match.maps" => " maps",
                "server.max_spectators" => ", since a match holds 128 with its players",
                _ => "",
            };
            return Err((key, format!("`{key}` is {least} to {most}{unit}, not {value}")));
        }
        let tokens = [join.token_secret.is_some(), join.token_secret_file.is_some(), join.token_public_key.is_some()];
        let ways =
            tokens.iter().chain(&[join.password.is_some(), join.password_file.is_some()]).filter(|&&set| set).count();
        let faults = [
            (self.bots.skill.is_some_and(|skill| !(0.0..=1.0).contains(&skill)), "bots.skill", "a skill is 0 to 1"),
            (ways > 1, "join", "set only one password, token secret or public key"),
            (
                join.token_audience.is_some() && !tokens.contains(&true),
                "join.token_audience",
                "an audience needs a token key",
            ),
            (tls.certificate.is_some() != tls.key.is_some(), "tls", "set both `certificate` and `key`, or neither"),
            (
                admin.token.is_some() && admin.token_file.is_some(),
                "admin.token_file",
                "set `token` or `token_file`, not both",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |(_, key, cause)| Err((key, cause.to_owned())))
    }

    /// Makes relative paths start at `folder`.
    fn anchor(&mut self, folder: &Path) {
        let Self { server, game, tls, join, admin, replays, .. } = self;
        let mut paths: Vec<&mut PathBuf> = vec![&mut server.state, &mut replays.folder];
        for map in &mut game.maps {
            let is_file = !map.is_built_in();
            paths.extend(is_file.then_some(&mut map.file).into_iter().chain(&mut map.rules));
        }
        let files = [&mut game.rules, &mut game.weapons, &mut tls.certificate, &mut tls.key, &mut admin.token_file];
        let keys = [&mut join.password_file, &mut join.token_secret_file, &mut join.token_public_key];
        for path in paths.into_iter().chain(files.into_iter().chain(keys).flatten()) {
            *path = folder.join(&*path);
        }
    }
}

/// The table and key that an environment variable sets.
fn key_of(name: &str) -> Option<(&'static str, String)> {
    let name = name.strip_prefix("BORESIGHT_")?.to_lowercase();
    // Kubernetes makes such variables for a service named, say, boresight-admin.
    let is_a_services = name.split('_').any(|word| matches!(word, "port" | "service"));
    let within = |table: &'static str| Some((table, name.strip_prefix(table)?.strip_prefix('_')?.to_owned()));
    TABLES.into_iter().find_map(within).filter(|_| !is_a_services)
}

/// Sets a key to `value`, read as whichever fits: plain text, a TOML value, or a list with commas.
fn overriding(document: &mut Table, (table, key): (&str, &str), value: &str) -> Result<Settings, String> {
    let items = value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from);
    let readings = [Some(value.into()), value.trim().parse().ok(), Some(Value::Array(items.collect()))];
    let mut first_cause = None;
    for reading in readings.into_iter().flatten() {
        if let Value::Table(table) = document.entry(table).or_insert_with(|| Table::new().into()) {
            table.insert(key.to_owned(), reading);
        }
        match document.clone().try_into::<Settings>() {
            Ok(settings) => return Ok(settings),
            Err(error) => _ = first_cause.get_or_insert_with(|| error.message().to_owned()),
        }
    }
    Err(first_cause.unwrap_or_default())
}
