//! The dedicated server's config file, and the environment that overrides it.

mod build;
mod check;
mod tables;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};

use boresight_content::{ContentError, read_limited, text};
use boresight_shared::toml_file;
use serde::Deserialize;
use toml::{Table, Value};

pub use self::tables::{Log, LogFormat};
pub use self::values::{Address, Map};
use crate::net::Limits;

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
        Self {
            version: FORMAT_VERSION,
            server: Default::default(),
            game: Default::default(),
            bots: Default::default(),
            tls: Default::default(),
            join: Default::default(),
            limits: Default::default(),
            admin: Default::default(),
            replays: Default::default(),
            log: Default::default(),
            agones: Default::default(),
        }
    }
}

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
            settings = override_key(&mut document, table, &key, &value)
                .map_err(|error| ContentError::new(Path::new(&name), error.message()))?;
            overridden.push((format!("{table}.{key}"), name));
        }
        if let Err(cause) = settings.check() {
            let key = cause.key();
            return Err(match overridden.iter().find(|(set, _)| set == key || !path.is_file()) {
                Some((set, name)) if set == key => ContentError::new(Path::new(name), cause),
                Some(_) => ContentError::new(Path::new("the environment"), cause),
                None => in_file(toml_file::error_at_key(&text, &key.split('.').collect::<Vec<_>>(), cause.to_string())),
            });
        }
        settings.anchor(path.parent().unwrap_or(path));
        Ok(settings)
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
fn override_key(document: &mut Table, table: &str, key: &str, value: &str) -> Result<Settings, toml::de::Error> {
    let mut set_to = |reading: Value| {
        if let Value::Table(table) = document.entry(table).or_insert_with(|| Table::new().into()) {
            table.insert(key.to_owned(), reading);
        }
        document.clone().try_into::<Settings>()
    };
    let items = value.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from);
    let other_readings = [value.trim().parse().ok(), Some(Value::Array(items.collect()))];
    set_to(value.into()).or_else(|error_as_text| {
        let fitting = other_readings.into_iter().flatten().find_map(|reading| set_to(reading).ok());
        fitting.ok_or(error_as_text)
    })
}
