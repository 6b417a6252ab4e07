//! The tables of the config file. `default.toml` explains each key.

use std::path::PathBuf;
use std::time::Duration;

use boresight_shared::time::TickRate;
use boresight_transport::quic::IDLE_TIMEOUT;
use serde::Deserialize;

use super::values::{Address, Map, Size, Span, word};
use crate::net::token::DEFAULT_MAX_LIFETIME;
use crate::net::{DEFAULT_PORT, Secret};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    pub listen: Address<DEFAULT_PORT>,
    pub matches: usize,
    pub max_players: usize,
    pub max_spectators: usize,
    pub workers: usize,
    pub timeout: Span,
    pub reconnect: Span,
    pub state: PathBuf,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            listen: Address(([127, 0, 0, 1], DEFAULT_PORT).into()),
            matches: 1,
            max_players: 64,
            max_spectators: 0,
            workers: 0,
            timeout: Span(IDLE_TIMEOUT),
            reconnect: Span(Duration::from_secs(30)),
            state: "boresight-state".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Match {
    pub rules: Option<PathBuf>,
    pub mode: Option<PathBuf>,
    pub weapons: Option<PathBuf>,
    pub character: Option<PathBuf>,
    pub maps: Vec<Map>,
    pub tick_rate: Option<TickRate>,
}

impl Default for Match {
    fn default() -> Self {
        Self {
            rules: None,
            mode: None,
            weapons: None,
            character: None,
            maps: vec![Map::named("arena")],
            tick_rate: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bots {
    pub fill: usize,
    pub skill: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tls {
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Join {
    pub password: Option<Secret>,
    pub password_file: Option<PathBuf>,
    pub token_secret: Option<Secret>,
    pub token_secret_file: Option<PathBuf>,
    pub token_public_key: Option<PathBuf>,
    pub token_audience: Option<String>,
    pub token_max_lifetime: Span,
}

impl Default for Join {
    fn default() -> Self {
        Self {
            password: None,
            password_file: None,
            token_secret: None,
            token_secret_file: None,
            token_public_key: None,
            token_audience: None,
            token_max_lifetime: Span(DEFAULT_MAX_LIFETIME),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Results {
    /// A secret, since many backends put one in the path.
    pub url: Option<Secret>,
    pub token: Option<Secret>,
    pub token_file: Option<PathBuf>,
    pub ca: Option<PathBuf>,
    pub wait_at_exit: Span,
}

impl Default for Results {
    fn default() -> Self {
        Self { url: None, token: None, token_file: None, ca: None, wait_at_exit: Span(Duration::from_secs(20)) }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Admin {
    pub enabled: bool,
    pub listen: Option<Address<{ DEFAULT_PORT + 1 }>>,
    pub token: Option<Secret>,
    pub token_file: Option<PathBuf>,
}

impl Default for Admin {
    fn default() -> Self {
        Self { enabled: true, listen: None, token: None, token_file: None }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Replays {
    pub enabled: bool,
    pub folder: PathBuf,
    pub max_size: Option<Size>,
    pub max_age: Option<Span>,
    pub check: bool,
}

impl Default for Replays {
    fn default() -> Self {
        Self { enabled: true, folder: "replays".into(), max_size: None, max_age: None, check: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    #[serde(deserialize_with = "word")]
    pub format: LogFormat,
    #[serde(deserialize_with = "word")]
    pub level: tracing::Level,
}

impl Default for Log {
    fn default() -> Self {
        Self { format: LogFormat::Text, level: tracing::Level::INFO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    Text,
    Json,
}

impl std::str::FromStr for LogFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("the format is `text` or `json`"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agones {
    pub enabled: bool,
    pub idle: Span,
    pub single_match: bool,
}

impl Default for Agones {
    fn default() -> Self {
        Self { enabled: false, idle: Span(Duration::from_secs(60)), single_match: false }
    }
}
