//! What a level has beside its still triangles and its places: movers, ladders and jump pads.

use serde::{Deserialize, Serialize};

use super::MAX_REACH_M;
use super::mover::{MAX_MOVERS, Mover, MoverData};
use crate::math::{Limit, Vec3};
use crate::text::{TextError, printable};

/// The most ladders in a level.
pub const MAX_LADDERS: usize = 256;
/// The most jump pads in a level.
pub const MAX_PADS: usize = 256;
/// The farthest that a pad throws, and the highest.
pub const MAX_PAD_THROW_M: f32 = 100.0;

/// A box in which players climb.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ladder {
    /// Its least corner.
    pub min: Vec3,
    /// Its greatest corner.
    pub max: Vec3,
    /// The level unit direction in which a climber faces.
    pub facing: Vec3,
}

impl Ladder {
    #[doc(hidden)]
    pub fn new(min: Vec3, max: Vec3, facing: Vec3) -> Self {
        Self { min, max, facing }
    }
}

/// A box that throws those who step into it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pad {
    /// Its least corner.
    pub min: Vec3,
    /// Its greatest corner.
    pub max: Vec3,
    /// Where a player lands who does not steer.
    pub to: Vec3,
    /// How far the flight rises above its higher end.
    pub apex_m: f32,
}

impl Pad {
    #[doc(hidden)]
    pub fn new(min: Vec3, max: Vec3, to: Vec3, apex_m: f32) -> Self {
        Self { min, max, to, apex_m }
    }

    /// The velocity with which it throws a player from `feet`.
    #[doc(hidden)]
    pub fn launch_velocity(&self, feet: Vec3, gravity_mps2: f32) -> Vec3 {
        let top = feet.y.at_least(self.to.y) + self.apex_m;
        let fall_s = |height_m: f32| (2.0 * height_m / gravity_mps2).sqrt();
        let rise_s = fall_s(top - feet.y);
        (self.to - feet).flat() * (1.0 / (rise_s + fall_s(top - self.to.y))) + Vec3::UP * (gravity_mps2 * rise_s)
    }

    /// Whether its throw is within the limits.
    #[doc(hidden)]
    pub fn is_possible(&self) -> bool {
        let is_near = |corner: Vec3| corner.distance(self.to) <= MAX_PAD_THROW_M;
        is_near(self.min) && is_near(self.max) && (0.1..=MAX_PAD_THROW_M).contains(&self.apex_m)
    }
}

/// A level's fixtures, as they are stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FixtureData {
    /// The movers.
    pub movers: Vec<MoverData>,
    /// The ladders.
    pub ladders: Vec<Ladder>,
    /// The jump pads.
    pub pads: Vec<Pad>,
}

/// Fixtures that have been checked.
#[derive(Debug, Default)]
pub(super) struct Fixtures {
    pub movers: Vec<Mover>,
    pub ladders: Vec<Ladder>,
    pub pads: Vec<Pad>,
}

impl Fixtures {
    pub fn new(FixtureData { movers, ladders, pads }: FixtureData) -> Result<Self, TextError> {
        if movers.len() > MAX_MOVERS || ladders.len() > MAX_LADDERS || pads.len() > MAX_PADS {
            let limits = format!("a level has at most {MAX_MOVERS} movers, {MAX_LADDERS} ladders and {MAX_PADS} pads");
            return Err(TextError::whole(limits));
        }
        let is_box =
            |min: Vec3, max: Vec3| min.min(max) == min && min.length().at_least(max.length()) <= 2.0 * MAX_REACH_M;
        let is_ladder = |it: &Ladder| it.max.is_finite() && (it.facing.flat().length() - 1.0).abs() < 1e-3;
        if !ladders.iter().all(|ladder| is_box(ladder.min, ladder.max) && is_ladder(ladder) && ladder.facing.y == 0.0)
            || !pads.iter().all(|pad| is_box(pad.min, pad.max) && pad.is_possible())
        {
            return Err(TextError::whole("a ladder or a pad has an impossible shape"));
        }
        let movers = movers.into_iter().map(|data| {
            let name = printable(&data.name);
            Mover::new(MoverData { name: name.clone(), ..data })
                .map_err(|fault| TextError::whole(format!("the mover {name:?}: {fault}")))
        });
        Ok(Self { movers: movers.collect::<Result<_, _>>()?, ladders, pads })
    }

    pub fn data(&self) -> FixtureData {
        let movers = self.movers.iter().map(|mover| mover.data().clone()).collect();
        FixtureData { movers, ladders: self.ladders.clone(), pads: self.pads.clone() }
    }
}

/// Whether two boxes, each given by its least and its greatest corner, meet.
pub fn boxes_meet(one: (Vec3, Vec3), other: (Vec3, Vec3)) -> bool {
    let overlap = one.1.min(other.1) - one.0.max(other.0);
    overlap.x >= 0.0 && overlap.y >= 0.0 && overlap.z >= 0.0
}
