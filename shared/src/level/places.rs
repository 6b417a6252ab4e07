//! The named places of a level, by which a game finds its objectives.

use crate::math::Vec3;

/// The most zones in a level.
pub const MAX_ZONES: usize = 256;
/// The most markers in a level.
pub const MAX_MARKERS: usize = 1024;
/// The longest name of a zone or a marker.
pub const MAX_PLACE_NAME_CHARS: usize = 64;

/// A named box along the axes, such as a hill or a bomb site.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// No other zone of the level has it.
    pub name: String,
    /// Its least corner.
    pub min: Vec3,
    /// Its greatest corner.
    pub max: Vec3,
}

impl Zone {
    /// A zone between two opposite corners.
    pub fn new(name: &str, one: Vec3, other: Vec3) -> Self {
        Self { name: name.to_owned(), min: one.min(other), max: one.max(other) }
    }
}

/// A named point, such as where a flag stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// No other marker of the level has it.
    pub name: String,
    /// Where it is.
    pub at: Vec3,
}

impl Marker {
    /// A marker at a point.
    pub fn new(name: &str, at: Vec3) -> Self {
        Self { name: name.to_owned(), at }
    }
}
