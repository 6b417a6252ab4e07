//! A level file: the TOML that gives a mesh its scale, its up axis and its places.

use std::ops::RangeInclusive;

use boresight_shared::ids::Team;
use boresight_shared::math::Vec3;
use boresight_shared::text::TextError;
use boresight_shared::toml_file;
use serde::{Deserialize, Deserializer, de};
use toml::Spanned;
use wildmatch::WildMatch;

pub const VERSION: u32 = 1;
pub const SCALES: RangeInclusive<f32> = 1e-6..=1e6;
/// For each list in the file.
const MAX_ENTRIES: usize = 1024;

/// What a level file says. A bare mesh is read with the defaults.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LevelSettings {
    #[serde(default, rename = "version")]
    _version: de::IgnoredAny,
    pub mesh: String,
    pub scale: Option<f32>,
    pub up: Option<UpAxis>,
    #[serde(default)]
    pub ignore: Vec<Spanned<NamePattern>>,
    #[serde(default)]
    pub solid: Vec<Spanned<NamePattern>>,
    #[serde(default)]
    pub spawn: Vec<Spanned<SpawnSetting>>,
    #[serde(default)]
    pub zone: Vec<Spanned<ZoneSetting>>,
    #[serde(default)]
    pub marker: Vec<Spanned<MarkerSetting>>,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpawnSetting {
    pub at: Option<Coordinates>,
    pub node: Option<Spanned<NamePattern>>,
    #[serde(default, deserialize_with = "team")]
    pub team: Option<Team>,
    pub yaw_deg: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZoneSetting {
    pub name: String,
    pub min: Option<Coordinates>,
    pub max: Option<Coordinates>,
    pub node: Option<Spanned<NamePattern>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarkerSetting {
    pub name: String,
    pub at: Option<Coordinates>,
    pub node: Option<Spanned<NamePattern>>,
}

impl LevelSettings {
    pub fn parse(text: String) -> Result<Self, TextError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        // A later version is named as such, and not by the first of its keys that is unknown here.
        if let Some(version) = toml_file::parse::<Versioned>(&text)?.version.filter(|&version| version != VERSION) {
            let cause = format!("this level file is of version {version}, and only version {VERSION} can be read");
            return Err(toml_file::error_at_key(&text, &["version"], cause));
        }
        let settings: Self = toml_file::parse(&text)?;
        if let Some(scale) = settings.scale.filter(|scale| !SCALES.contains(scale)) {
            return Err(toml_file::error_at_key(
                &text,
                &["scale"],
                format!("`scale` has to be above zero, not {scale}"),
            ));
        }
        for (key, count) in [
            ("ignore", settings.ignore.len()),
            ("solid", settings.solid.len()),
            ("spawn", settings.spawn.len()),
            ("zone", settings.zone.len()),
            ("marker", settings.marker.len()),
        ] {
            if count > MAX_ENTRIES {
                let cause = format!("`{key}` has {count} entries, and the limit is {MAX_ENTRIES}");
                return Err(toml_file::error_at_key(&text, &[key], cause));
            }
        }
        Ok(Self { text, ..settings })
    }

    /// The line on which a value begins.
    pub fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        self.text.bytes().take(value.span().start).filter(|&byte| byte == b'\n').count() + 1
    }

    pub fn error_at_key(&self, key: &str, cause: String) -> TextError {
        toml_file::error_at_key(&self.text, &[key], cause)
    }
}

/// The axis of a mesh that points up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UpAxis {
    Y,
    Z,
}

impl UpAxis {
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().trim_start_matches('+') {
            "y" | "Y" => Some(Self::Y),
            "z" | "Z" => Some(Self::Z),
            _ => None,
        }
    }

    /// Turns a point so that Y is up, as Blender's exporters do.
    pub fn upright(self, point: Vec3) -> Vec3 {
        match self {
            Self::Y => point,
            Self::Z => Vec3::new(point.x, point.z, 0.0 - point.y),
        }
    }
}

impl<'de> Deserialize<'de> for UpAxis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| de::Error::unknown_variant(&name, &["y", "z"]))
    }
}

fn team<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Team>, D::Error> {
    let name = String::deserialize(deserializer)?;
    Team::named(&name).map(Some).ok_or_else(|| de::Error::unknown_variant(&name, &["red", "blue", "green", "yellow"]))
}

/// A point in metres, with Y up.
#[derive(Clone, Copy)]
pub struct Coordinates(pub Vec3);

impl<'de> Deserialize<'de> for Coordinates {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // An array of three would pass over a fourth number, which is what a decimal comma makes.
        match Vec::<f32>::deserialize(deserializer)?[..] {
            [x, y, z] if Vec3::new(x, y, z).is_finite() => Ok(Self(Vec3::new(x, y, z))),
            _ => Err(de::Error::custom("a point is three numbers, such as [-20, 0, 4.5]")),
        }
    }
}

/// A name in any letter case, in which `*` stands for any text and `?` for one character.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct NamePattern {
    pub text: String,
    matcher: WildMatch,
}

impl From<String> for NamePattern {
    fn from(text: String) -> Self {
        Self { matcher: WildMatch::new_case_insensitive(&text), text }
    }
}

impl NamePattern {
    pub fn matches(&self, name: &str) -> bool {
        !name.is_empty() && self.matcher.matches(name)
    }
}
