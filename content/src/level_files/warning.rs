//! What is doubtful about a level, and what to do about it.

use std::fmt;

use boresight_shared::level::MAX_SPAWNS;
use boresight_shared::math::Vec3;

/// Something that may not have been read as its author meant it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what it is for")]
pub enum LevelWarning {
    #[error(
        "the file requires the extension {0:?}, which is not known here. If it moves or adds geometry, export without it"
    )]
    UnknownExtension(String),
    #[error("the custom property `{key}` of {owner:?} is passed over: make it {expected}")]
    UnfitExtra { owner: String, key: String, expected: &'static str },
    #[error(
        "{0}: solid, though named like something that players pass through. \
         In a level file, list it under `ignore`, make it a [[zone]], or list it under `solid` to keep it"
    )]
    SolidHelper(NameList),
    #[error(
        "{0}: solid, and players cannot climb it. \
         In a level file, give it as the `node` of a [[ladder]], or list it under `ignore` or `solid`"
    )]
    SolidLadder(NameList),
    #[error(
        "{0}: named like a spawn point, but not used as one, and any shape is solid. Name it spawn, spawn_red or \
         spawn_blue; or in a level file give it as the `node` of a [[spawn]], or list it under `ignore` or `solid`"
    )]
    UnusedSpawnName(NameList),
    #[error(
        "{0}: too large for a spawn point, and kept as geometry. \
         Mark spawn points with an empty or a small shape; listing it under `solid` in a level file ends this warning"
    )]
    LargeSpawnShape(NameList),
    #[error(
        "{0}: not fully solid, since it names no material and so has that of the object before it. \
         Give it a material of its own, or list it under `solid` in a level file"
    )]
    LingeringMaterial(NameList),
    #[error("line {line}: the pattern {pattern:?} matches no node, mesh or material: mend it or remove it")]
    IdlePattern { line: usize, pattern: String },
    #[error("the spawn {name:?} at {} is sealed in, and is not used: move it into the open", Point(*at))]
    SealedSpawn { name: String, at: Vec3 },
    #[error("only the first {MAX_SPAWNS} of the {0} spawn points are used: remove the rest")]
    TooManySpawns(usize),
    #[error("the level seems to lie on its side, with Z up. Export it with Y up, or set `up = \"z\"` in a level file")]
    LooksZUp,
    #[error(
        "the level is {width_m:.0} m across and a typical wall is {wall_m:.0} m high, so it may not be in metres. \
         Give --map-scale, or `scale` in a level file: 0.01 for centimetres, 0.0254 for inches, 1 if it is right"
    )]
    LooksTooLarge { width_m: f32, wall_m: f32 },
    #[error("{}", NoRoom(*.0))]
    NoRoomToPlay(Vec3),
}

/// That a level of this size cannot be played, in words.
pub struct NoRoom(pub Vec3);

impl fmt::Display for NoRoom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Vec3 { x, y, z } = self.0;
        write!(
            formatter,
            "the level has no floor with room to play. It measures {x:.1} by {y:.1} by {z:.1} m: \
             if it is not in metres, give --map-scale, and see that Y is up"
        )
    }
}

/// A point as messages show it.
pub struct Point(pub Vec3);

impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({:.2}, {:.2}, {:.2})", self.0.x, self.0.y, self.0.z)
    }
}

/// Distinct names, of which a message shows the first few.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NameList(std::collections::BTreeSet<String>);

impl NameList {
    const SHOWN: usize = 5;

    pub(super) fn add(&mut self, name: &str) {
        self.0.insert(name.to_owned());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl<'a> FromIterator<&'a str> for NameList {
    fn from_iter<T: IntoIterator<Item = &'a str>>(names: T) -> Self {
        Self(names.into_iter().map(str::to_owned).collect())
    }
}

impl fmt::Display for NameList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.names().take(Self::SHOWN).map(|name| format!("{name:?}")).collect();
        formatter.write_str(&shown.join(", "))?;
        match self.0.len() - shown.len() {
            0 => Ok(()),
            more => write!(formatter, " and {more} more"),
        }
    }
}
