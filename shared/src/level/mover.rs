//! Movers: doors, lifts and turning platforms. Each is a rigid mesh that travels between closed and open.

use serde::{Deserialize, Serialize};

use super::{Level, LevelData, MAX_REACH_M, Surface, Triangle};
use crate::math::{Limit, Vec3};
use crate::rotation::Rotation;

/// The most movers in a level.
pub const MAX_MOVERS: usize = 64;
/// The most triangles in one mover.
pub const MAX_MOVER_TRIANGLES: usize = 5000;
/// No point of a mover is faster. At the lowest tick rate, a lift then rises less than a step in a tick.
pub const MAX_MOVER_MPS: f32 = 10.0;
/// A mover that is at least this wide both ways can be stood on, so it is no door.
const PLATFORM_M: f32 = 1.0;

/// A mover's place in its level's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MoverId(pub u8);

/// How a mover gets from closed to open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Travel {
    /// By this offset.
    Slide(Vec3),
    /// About a line.
    Turn {
        /// A point on the line.
        hinge: Vec3,
        /// The line's unit direction.
        axis: Vec3,
        /// How far, anticlockwise as seen from the tip of `axis`.
        angle_deg: f32,
    },
}

/// What sets a mover going.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MoverStart {
    /// Nothing: it always runs.
    #[default]
    Loop,
    /// A player who comes near a door, or stands on a platform.
    Near,
    /// A press of USE.
    Use,
    /// The game mode alone.
    Mode,
}

impl MoverStart {
    /// The name in level files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Loop => "loop",
            Self::Near => "near",
            Self::Use => "use",
            Self::Mode => "mode",
        }
    }
}

/// A mover as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoverData {
    /// No other mover of the level has it.
    pub name: String,
    /// Its triangles when it is closed, and what each stops.
    pub triangles: Vec<([Vec3; 3], Surface)>,
    /// How it opens.
    pub travel: Travel,
    /// How long that takes.
    pub time_s: f32,
    /// How long it stays open. A loop also stays closed for this long.
    pub wait_s: f32,
    /// What sets it going.
    pub start: MoverStart,
    /// How near a player has to come, if that starts it.
    pub near_m: f32,
    /// What it deals to a player who cannot give way. With zero, it turns back in time.
    pub crush_damage: u16,
}

/// Why some data is no mover.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MoverFault {
    /// It is empty or too detailed.
    #[error("a mover has 1 to {MAX_MOVER_TRIANGLES} triangles, not {0}")]
    Triangles(usize),
    /// A number is out of its range.
    #[error("`{0}` is {2} to {3}, not {1}")]
    OutOfRange(&'static str, f32, f32, f32),
    /// It reaches too far.
    #[error("a mover has to stay within {MAX_REACH_M} m of the origin")]
    OutOfReach,
    /// Its time is too short for its way.
    #[error("it would move at {0:.1} m/s, and the limit is {MAX_MOVER_MPS} m/s: raise `time_s`")]
    TooFast(f32),
}

/// A door, a lift or a turning platform.
#[derive(Debug)]
pub struct Mover {
    data: MoverData,
    shape: Level,
    /// A box around all that it ever covers.
    swept: (Vec3, Vec3),
    top_mps: f32,
    is_platform: bool,
}

impl Mover {
    /// Checks and indexes a mover.
    #[doc(hidden)]
    pub fn new(data: MoverData) -> Result<Self, MoverFault> {
        check(&data)?;
        let faces = (0..).zip(&data.triangles).map(|(at, &(_, surface))| ([3 * at, 3 * at + 1, 3 * at + 2], surface));
        let vertices = data.triangles.iter().flat_map(|&(corners, _)| corners).collect();
        let shape = Level::new(LevelData { vertices, faces: faces.collect(), ..LevelData::default() });
        let shape = shape.map_err(|_| MoverFault::OutOfReach)?;

        let (swept, way_m) = sweep(&shape, data.travel);
        if ![swept.0, swept.1].iter().flat_map(|corner| corner.to_array()).all(|part| part.abs() <= MAX_REACH_M) {
            return Err(MoverFault::OutOfReach);
        }
        let top_mps = way_m / data.time_s;
        if top_mps > MAX_MOVER_MPS {
            return Err(MoverFault::TooFast(top_mps));
        }
        Ok(Self { is_platform: is_platform(&shape), data, shape, swept, top_mps })
    }

    /// What the level file and the game mode call it.
    pub fn name(&self) -> &str {
        &self.data.name
    }

    /// What sets it going.
    pub fn start(&self) -> MoverStart {
        self.data.start
    }

    /// Its triangles when it is closed.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> + '_ {
        self.shape.triangles()
    }

    /// The mover as it is stored.
    #[doc(hidden)]
    pub fn data(&self) -> &MoverData {
        &self.data
    }

    /// Its triangles when it is closed, ready for rays.
    #[doc(hidden)]
    pub fn shape(&self) -> &Level {
        &self.shape
    }

    /// A box around all that it ever covers.
    #[doc(hidden)]
    pub fn swept_bounds(&self) -> (Vec3, Vec3) {
        self.swept
    }

    /// The speed of its fastest point.
    #[doc(hidden)]
    pub fn top_mps(&self) -> f32 {
        self.top_mps
    }

    /// Whether it is something to stand on, and no door.
    #[doc(hidden)]
    pub fn is_platform(&self) -> bool {
        self.is_platform
    }

    /// Whether it goes round and round, instead of there and back.
    #[doc(hidden)]
    pub fn spins(&self) -> bool {
        let is_full_turn = matches!(self.data.travel, Travel::Turn { angle_deg, .. } if angle_deg.abs() == 360.0);
        is_full_turn && self.data.start == MoverStart::Loop
    }

    /// Where it is when it has come `open_share` of its way.
    #[doc(hidden)]
    pub fn transform(&self, open_share: f32) -> MoverTransform {
        match self.data.travel {
            Travel::Slide(offset) => {
                MoverTransform { hinge: Vec3::ZERO, rotation: Rotation::NONE, offset: offset * open_share }
            }
            Travel::Turn { hinge, axis, angle_deg } => {
                MoverTransform { hinge, rotation: Rotation::new(axis, angle_deg * open_share), offset: Vec3::ZERO }
            }
        }
    }
}

/// Takes a mover from its closed place to where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoverTransform {
    hinge: Vec3,
    rotation: Rotation,
    offset: Vec3,
}

impl MoverTransform {
    /// Where a point of the closed mover is.
    pub fn point(&self, closed: Vec3) -> Vec3 {
        self.rotation.about(self.hinge, closed) + self.offset
    }

    /// Where a direction on the closed mover points.
    pub fn direction(&self, closed: Vec3) -> Vec3 {
        self.rotation.about(Vec3::ZERO, closed)
    }

    /// The reverse of [`Self::point`].
    #[doc(hidden)]
    pub fn closed_point(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse().about(self.hinge, point - self.offset)
    }

    pub(super) fn closed_direction(&self, direction: Vec3) -> Vec3 {
        self.rotation.inverse().about(Vec3::ZERO, direction)
    }
}

fn check(data: &MoverData) -> Result<(), MoverFault> {
    if !(1..=MAX_MOVER_TRIANGLES).contains(&data.triangles.len()) {
        return Err(MoverFault::Triangles(data.triangles.len()));
    }
    let mut ranges = vec![
        ("time_s", data.time_s, 0.05, 600.0),
        ("wait_s", data.wait_s, 0.0, 600.0),
        ("near_m", data.near_m, 0.0, 50.0),
    ];
    match data.travel {
        Travel::Slide(offset) => ranges.push(("move", offset.length(), 0.01, 2.0 * MAX_REACH_M)),
        Travel::Turn { hinge, axis, angle_deg } => ranges.extend([
            ("hinge", hinge.length(), 0.0, 2.0 * MAX_REACH_M),
            ("axis", axis.length(), 0.999, 1.001),
            ("turn_deg", angle_deg, -360.0, 360.0),
        ]),
    }
    match ranges.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
        Some((key, value, least, most)) => Err(MoverFault::OutOfRange(key, value, least, most)),
        None => Ok(()),
    }
}

fn is_platform(shape: &Level) -> bool {
    let (least, most) = shape.bounds();
    let size = most - least;
    let area_from_above_m2 = |Triangle { corners: [a, b, c], .. }| (b - a).cross(c - a).y.abs() / 2.0;
    // A door that stands askew has a wide box, but covers little of it.
    size.x.at_most(size.z) >= PLATFORM_M
        && shape.triangles().map(area_from_above_m2).sum::<f32>() >= 0.7 * size.x * size.z
}

/// A box around the whole of a shape's way, and the length of the longest way that one of its points goes.
fn sweep(shape: &Level, travel: Travel) -> ((Vec3, Vec3), f32) {
    let (mut least, mut most) = shape.bounds();
    match travel {
        Travel::Slide(offset) => ((least.min(least + offset), most.max(most + offset)), offset.length()),
        Travel::Turn { hinge, axis, angle_deg } => {
            // How far a unit circle about the axis reaches along each of x, y and z.
            let circle = Vec3::from(axis.to_array().map(|part| (1.0 - part * part).at_least(0.0).sqrt()));
            let mut radius_m = 0.0;
            for &corner in &shape.data().vertices {
                let centre = hinge + axis * (corner - hinge).dot(axis);
                let own_radius_m = corner.distance(centre);
                least = least.min(centre - circle * own_radius_m);
                most = most.max(centre + circle * own_radius_m);
                radius_m = own_radius_m.at_least(radius_m);
            }
            ((least, most), radius_m * angle_deg.abs().to_radians())
        }
    }
}
