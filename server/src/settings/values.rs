//! Values that people write with units.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

/// A duration such as `"30s"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub Duration);

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer).unwrap_or_default();
        // Upper-case M alone means months, so only that keeps its case.
        let span = humantime::parse_duration(text.trim()).or_else(|_| humantime::parse_duration(&text.to_lowercase()));
        span.map(Self).map_err(|_| de::Error::custom(r#"write a duration in quotes with its unit, like "30s" or "7d""#))
    }
}

/// A number of bytes such as `"20GB"` or `"512 MiB"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer).unwrap_or_default().to_lowercase();
        let (number, unit) = text.trim().split_at(text.trim().find(char::is_alphabetic).unwrap_or(0));
        let unit = unit.strip_suffix('b').unwrap_or(unit);
        let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000u64), |prefix| (prefix, 1024));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
        let number = number.trim().parse::<f64>().ok().filter(|number| *number > 0.0);
        let bytes = number.zip(power).map(|(number, power)| Self((number * base.pow(power as u32) as f64) as u64));
        bytes.ok_or_else(|| de::Error::custom(r#"write a size in quotes with its unit, like "500MB" or "20GiB""#))
    }
}

/// An address with its port, or without one for the usual port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address<const USUAL_PORT: u16>(pub SocketAddr);

impl<'de, const USUAL_PORT: u16> Deserialize<'de> for Address<USUAL_PORT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let bare = text.trim().trim_matches(['[', ']']).parse::<IpAddr>().ok().map(|ip| (ip, USUAL_PORT).into());
        let address = bare.or_else(|| text.trim().to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6));
        address.map(Self).ok_or_else(|| de::Error::custom(format!("{text:?} is no address like 0.0.0.0:{USUAL_PORT}")))
    }
}

/// One entry of the rotation: a file's name, or a table.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Map {
    pub file: PathBuf,
    pub scale: Option<f32>,
    pub rules: Option<PathBuf>,
}

impl Map {
    pub fn named(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), scale: None, rules: None }
    }

    pub fn is_built_in(&self) -> bool {
        boresight_content::is_builtin_level(&self.file)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrTable;

        impl<'de> Visitor<'de> for NameOrTable {
            type Value = Map;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a file's name, or a table with `file`, `scale` and `rules`")
            }

            fn visit_str<E>(self, name: &str) -> Result<Map, E> {
                Ok(Map::named(name.trim()))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Map, A::Error> {
                Map::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(NameOrTable)
    }
}

/// Reads a word, in any letter case, with the type's own parser.
pub fn word<'de, D: Deserializer<'de>, T: std::str::FromStr<Err: std::fmt::Display>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.trim().to_lowercase().parse().map_err(de::Error::custom)
}
