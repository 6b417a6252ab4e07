//! A level file: the TOML that gives a mesh its scale, its up axis, its places and its fixtures.

use std::ops::RangeInclusive;

use boresight_shared::ids::Team;
use boresight_shared::level::MoverStart;
use boresight_shared::math::Vec3;
use boresight_shared::text::TextError;
use boresight_shared::toml_file;
use serde::de::IntoDeserializer;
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
    #[serde(default)]
    pub mover: Vec<Spanned<MoverSetting>>,
    #[serde(default)]
    pub ladder: Vec<Spanned<LadderSetting>>,
    #[serde(default)]
    pub pad: Vec<Spanned<PadSetting>>,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpawnSetting {
    pub at: Option<Coordinates>,
    pub node: Option<NodeName>,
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
    pub node: Option<NodeName>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MarkerSetting {
    pub name: String,
    pub at: Option<Coordinates>,
    pub node: Option<NodeName>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MoverSetting {
    pub name: Option<String>,
    pub node: Option<NodeName>,
    #[serde(rename = "move")]
    pub offset: Option<Coordinates>,
    pub turn_deg: Option<f32>,
    pub hinge: Option<Coordinates>,
    #[serde(deserialize_with = "axis")]
    pub axis: Coordinates,
    pub time_s: f32,
    pub wait_s: f32,
    #[serde(deserialize_with = "start")]
    pub start: MoverStart,
    pub near_m: f32,
    pub crush_damage: u16,
}

impl MoverSetting {
    /// The keys that `extras` can have beside `mover`.
    pub const EXTRAS: [&str; 9] =
        ["move", "turn_deg", "hinge", "axis", "time_s", "wait_s", "start", "near_m", "crush_damage"];
}

impl Default for MoverSetting {
    fn default() -> Self {
        Self {
            name: None,
            node: None,
            offset: None,
            turn_deg: None,
            hinge: None,
            axis: Coordinates(Vec3::UP),
            time_s: 1.0,
            wait_s: 2.0,
            start: MoverStart::Loop,
            near_m: 3.5,
            crush_damage: 0,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LadderSetting {
    pub min: Option<Coordinates>,
    pub max: Option<Coordinates>,
    pub node: Option<NodeName>,
    pub yaw_deg: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PadSetting {
    pub min: Option<Coordinates>,
    pub max: Option<Coordinates>,
    pub node: Option<NodeName>,
    pub to: Coordinates,
    pub apex_m: Option<f32>,
}

/// A pattern for the names of nodes, with its place in the file.
pub type NodeName = Spanned<NamePattern>;

impl LevelSettings {
    pub fn parse(text: String) -> Result<Self, TextError> {
        toml_file::check_version(&text, "level file", VERSION)?;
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
            ("mover", settings.mover.len()),
            ("ladder", settings.ladder.len()),
            ("pad", settings.pad.len()),
        ] {
            if count > MAX_ENTRIES {
                let cause = format!("`{key}` has {count} entries, and the limit is {MAX_ENTRIES}");
                return Err(toml_file::error_at_key(&text, &[key], cause));
            }
        }
        Ok(Self { text, ..settings })
    }

    /// Whether `ignore` names an object.
    pub fn ignores(&self, name: &str) -> bool {
        self.ignore.iter().any(|pattern| pattern.get_ref().matches(name))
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

fn start<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MoverStart, D::Error> {
    MoverStart::deserialize(String::deserialize(deserializer)?.trim().to_lowercase().into_deserializer())
}

fn axis<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Coordinates, D::Error> {
    let name = String::deserialize(deserializer)?;
    let axis = ["x", "y", "z"].map(|axis| f32::from(u8::from(name.trim().eq_ignore_ascii_case(axis))));
    if axis.contains(&1.0) {
        Ok(Coordinates(axis.into()))
    } else {
        Err(de::Error::unknown_variant(&name, &["x", "y", "z"]))
    }
}

/// A point in metres, with Y up.
#[derive(Clone, Copy, Debug)]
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
#[derive(Clone, Debug, Deserialize)]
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
