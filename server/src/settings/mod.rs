//! The dedicated server's config file, and the environment that overrides it.

mod build;
mod check;
mod tables;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::path::Path;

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
const TABLES: [&str; 11] =
    ["server", "match", "bots", "tls", "join", "limits", "admin", "results", "replays", "log", "agones"];
/// Where relative paths of what the server writes start. An image sets it, since a mounted config is often read-only.
const DATA_DIR_VARIABLE: &str = "BORESIGHT_DATA_DIR";
/// The address for a config that names none. An image sets it, since loopback is of no use in a container.
const DEFAULT_LISTEN_VARIABLE: &str = "BORESIGHT_DEFAULT_LISTEN";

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
    pub results: tables::Results,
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
            results: Default::default(),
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
        let environment: BTreeMap<_, _> = environment.into_iter().collect();
        let has_listen = document.get("server").is_some_and(|server| server.get("listen").is_some());
        if !has_listen && let Some(address) = environment.get(DEFAULT_LISTEN_VARIABLE) {
            settings = override_key(&mut document, "server", "listen", address)
                .map_err(|error| ContentError::new(Path::new(DEFAULT_LISTEN_VARIABLE), error.message()))?;
        }
        for (name, value) in &environment {
            let Some((table, key)) = key_of(name) else { continue };
            settings = override_key(&mut document, table, &key, value)
                .map_err(|error| ContentError::new(Path::new(name), error.message()))?;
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
        let config_folder = path.parent().unwrap_or(path);
        let data_folder = environment.get(DATA_DIR_VARIABLE).filter(|folder| !folder.is_empty());
        settings.anchor_inputs(config_folder);
        settings.anchor_outputs(data_folder.map_or(config_folder, Path::new));
        Ok(settings)
    }

    /// Makes the relative paths of what the server reads start at `folder`.
    fn anchor_inputs(&mut self, folder: &Path) {
        let Self { game, tls, join, admin, results, .. } = self;
        let optional_paths = [
            &mut game.rules,
            &mut game.weapons,
            &mut tls.certificate,
            &mut tls.key,
            &mut join.password_file,
            &mut join.token_secret_file,
            &mut join.token_public_key,
            &mut admin.token_file,
            &mut results.token_file,
            &mut results.ca,
        ];
        let mut paths: Vec<_> = optional_paths.into_iter().flatten().collect();
        paths.extend(game.mode.as_mut().filter(|mode| boresight_content::is_script_path(mode)));
        paths.extend(game.character.as_mut().filter(|character| !boresight_content::is_builtin_character(character)));
        for map in &mut game.maps {
            if !map.is_built_in() {
                paths.push(&mut map.file);
            }
            paths.extend(&mut map.rules);
        }
        for path in paths {
            *path = folder.join(&*path);
        }
    }

    /// Makes the relative paths of what the server writes start at `folder`.
    fn anchor_outputs(&mut self, folder: &Path) {
        self.server.state = folder.join(&self.server.state);
        self.replays.folder = folder.join(&self.replays.folder);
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
