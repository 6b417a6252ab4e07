//! Why a mesh and its level file make no level.

use std::fmt;

use boresight_shared::level::{
    MAX_LADDERS, MAX_MARKERS, MAX_MOVERS, MAX_PAD_THROW_M, MAX_PADS, MAX_PLACE_NAME_CHARS, MAX_REACH_M, MAX_ZONES,
    MoverFault,
};
use boresight_shared::math::Vec3;
use boresight_shared::text::TextError;

use super::model::Name;
use super::warning::{NameList, Point};

/// Where a place or a fixture is declared.
#[derive(Clone, Debug)]
pub enum Declaration {
    /// A line of the level file.
    Line(usize),
    /// An object or a material of the mesh, by its name or its `extras`.
    Mesh(Name),
}

impl fmt::Display for Declaration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Mesh(name) => write!(formatter, "{name:?} in the mesh"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LevelError {
    #[error("{0}: {1}")]
    Place(Declaration, PlaceFault),
    #[error(
        "the point {} is not within {MAX_REACH_M} m of the origin. \
         If the level is not in metres, give --map-scale, or `scale` in a level file",
        Point(*.0)
    )]
    OutOfReach(Vec3),
    #[error(transparent)]
    Geometry(#[from] TextError),
}

/// What is wrong with a place or a fixture.
#[derive(Debug, thiserror::Error)]
pub enum PlaceFault {
    #[error("give either `at` or `node`")]
    AtOrNode,
    #[error("give either `min` and `max`, or `node`")]
    CornersOrNode,
    #[error("the mesh has no node {pattern:?}. Its nodes are: {known}")]
    NoSuchNode { pattern: String, known: NameList },
    #[error("{pattern:?} matches {count} nodes, and a marker is one point")]
    SeveralNodes { pattern: String, count: usize },
    #[error("`yaw_deg` has to be a finite number")]
    Yaw,
    #[error("a name has 1 to {MAX_PLACE_NAME_CHARS} printable characters")]
    BadName,
    #[error("the name {0:?} is already taken")]
    NameTaken(String),
    #[error("a level has at most {MAX_ZONES} zones and {MAX_MARKERS} markers")]
    TooMany,
    #[error("{} is not within {MAX_REACH_M} m of the origin", Point(*.0))]
    OutOfReach(Vec3),
    #[error("the zone's `min` has to be less than its `max` on every axis")]
    EmptyZone,
    #[error("the zone {0:?} has no floor in it")]
    ZoneWithoutFloor(String),
    #[error("the spawn at {} has no floor within 3 m below it", Point(*.0))]
    SpawnWithoutFloor(Vec3),
    #[error("the spawn at {} is in or against a wall, or has no room to stand", Point(*.0))]
    SpawnInWall(Vec3),
    #[error("the spawn at {} is sealed in a wall or a closed shape", Point(*.0))]
    SpawnSealed(Vec3),
    #[error("a level has at most {MAX_MOVERS} movers, {MAX_LADDERS} ladders and {MAX_PADS} pads")]
    TooManyFixtures,
    #[error("a mover needs a `node`")]
    NoMoverNode,
    #[error("the node {0:?} is already a place or a mover")]
    NodeTaken(String),
    #[error("give either `move`, or `turn_deg` with its `hinge`")]
    MoveOrTurn,
    #[error("this node has no origin to turn about: give `hinge`")]
    NoHinge,
    #[error("the mover {0:?}: {1}")]
    Mover(String, MoverFault),
    #[error("no wall is behind the ladder: give `yaw_deg`, the way that a climber faces")]
    LadderWithoutWall,
    #[error("a pad's `to` is at most {MAX_PAD_THROW_M} m away, and its `apex_m` is 0.1 to {MAX_PAD_THROW_M}")]
    PadTooStrong,
}

impl PlaceFault {
    pub fn at(self, declaration: &Declaration) -> LevelError {
        LevelError::Place(declaration.clone(), self)
    }
}
