//! A level: triangles with what they stop, spawn points, and rays against them.

mod builder;
mod facing;
mod fixtures;
mod history;
mod mover;
mod places;
mod slabs;
mod triangle;
mod vicinity;
mod view;
pub mod walk;
pub mod wire;

use std::sync::OnceLock;

use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::builder::LevelBuilder;
use self::fixtures::Fixtures;
pub use self::fixtures::{FixtureData, Ladder, MAX_LADDERS, MAX_PAD_THROW_M, MAX_PADS, Pad, boxes_meet};
pub use self::history::{Cloud, LevelChange, LevelHistory, MAX_CLOUD_RADIUS_M, MAX_CLOUDS, MoverCue, Progress};
pub use self::mover::{
    MAX_MOVER_TRIANGLES, MAX_MOVERS, Mover, MoverData, MoverFault, MoverId, MoverStart, MoverTransform, Travel,
};
pub use self::places::{MAX_MARKERS, MAX_PLACE_NAME_CHARS, MAX_ZONES, Marker, Zone};
use self::slabs::SlabRay;
pub use self::triangle::Triangle;
pub use self::vicinity::Vicinity;
pub use self::view::{KeptLevel, LevelView, SMOKE_DEPTH_M, ShownMover, ShownSmoke};
use crate::ids::Team;
use crate::math::Vec3;
use crate::protocol::stream;
use crate::text::TextError;

/// The most triangles in a level.
pub const MAX_TRIANGLES: usize = 2_000_000;
/// The farthest that a level may reach from its origin. `f32` still resolves a millimetre there.
pub const MAX_REACH_M: f32 = 8000.0;
/// A player who finds a spawn point taken is put beside it, at most this far away.
pub const MAX_SPAWN_OFFSET_M: f32 = 4.0;
/// The most spawn points in a level.
pub const MAX_SPAWNS: usize = 1024;
/// The most bytes that a level takes on the wire, compressed or not.
pub const MAX_LEVEL_BYTES: usize = stream::MAX_DECODED_BYTES;

/// What a triangle stops. Every one stops players.
// Replays store a surface as its place in this list, so new kinds go at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Surface {
    /// Stops everything.
    #[default]
    Solid,
    /// Stops only players, and is not drawn.
    Clip,
    /// Stops bullets but not sight.
    Glass,
    /// Stops sight; bullets that can pass thin cover do.
    Thin,
    /// Stops no sight, and is thin cover to bullets.
    ThinGlass,
}

impl Surface {
    /// Whether it hides what is behind it.
    pub fn stops_sight(self) -> bool {
        matches!(self, Self::Solid | Self::Thin)
    }

    /// Whether a bullet meets it.
    pub fn meets_bullets(self) -> bool {
        self != Self::Clip
    }

    /// Whether a bullet that can pass thin cover passes it.
    pub fn is_thin(self) -> bool {
        matches!(self, Self::Thin | Self::ThinGlass)
    }
}

/// A place where players enter the match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spawn {
    /// Where the feet go.
    pub feet: Vec3,
    /// The team that it is kept for, if any.
    pub team: Option<Team>,
    /// The yaw that the level gives it, if any.
    #[serde(skip)]
    pub yaw_deg: Option<f32>,
}

impl Spawn {
    #[doc(hidden)]
    pub fn new(feet: Vec3, team: Option<Team>) -> Self {
        Self { feet, team, yaw_deg: None }
    }
}

/// A level as it is stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LevelData {
    /// The name that is shown.
    pub name: String,
    /// The corners of all triangles.
    pub vertices: Vec<Vec3>,
    /// Each triangle's corners, as places in `vertices`, and what it stops.
    pub faces: Vec<([u32; 3], Surface)>,
    /// The spawn points.
    pub spawns: Vec<Spawn>,
}

/// The SHA-256 of a level's bytes, by which clients cache it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LevelHash(pub [u8; 32]);

/// Where a ray met the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The distance along the ray.
    pub distance_m: f32,
    /// The unit normal on the side that the ray came from.
    pub normal: Vec3,
    /// What was met.
    pub surface: Surface,
    /// Whether the triangle was met from behind, by the way that it is wound.
    #[doc(hidden)]
    pub is_back_face: bool,
    /// The mover that was met, if it was no still surface.
    pub mover: Option<MoverId>,
}

/// A level, ready for rays and movement. Its triangles and rays are those of its still part: see [`LevelView`].
pub struct Level {
    data: LevelData,
    zones: Vec<Zone>,
    markers: Vec<Marker>,
    fixtures: Fixtures,
    tree: Bvh,
    bounds: (Vec3, Vec3),
    hash: OnceLock<LevelHash>,
    wire: OnceLock<Vec<u8>>,
}

impl std::fmt::Debug for Level {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Level({:?}, {} triangles)", self.data.name, self.data.faces.len())
    }
}

impl Level {
    /// Checks and indexes a level.
    ///
    /// # Errors
    /// If it is empty, too large, or names a vertex that it lacks.
    #[doc(hidden)]
    pub fn new(data: LevelData) -> Result<Self, TextError> {
        check(&data).map_err(|fault| TextError::whole(fault.to_string()))?;
        // A ray that grazes an edge must not be lost to rounding in the tree.
        let padded = |(least, most): (Vec3, Vec3)| aabb(least - Vec3::splat(1e-3), most + Vec3::splat(1e-3));
        let boxes = data.faces.iter().map(|face| padded(triangle_of(&data, face).bounds()));
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        let first = (data.vertices[0], data.vertices[0]);
        let bounds = data.vertices.iter().fold(first, |(least, most), &point| (least.min(point), most.max(point)));
        Ok(Self {
            data,
            zones: Vec::new(),
            markers: Vec::new(),
            fixtures: Fixtures::default(),
            tree,
            bounds,
            hash: OnceLock::new(),
            wire: OnceLock::new(),
        })
    }

    /// The same level with other spawn points.
    #[doc(hidden)]
    pub fn with_spawns(mut self, mut spawns: Vec<Spawn>) -> Self {
        spawns.truncate(MAX_SPAWNS);
        self.data.spawns = spawns;
        Self { hash: OnceLock::new(), wire: OnceLock::new(), ..self }
    }

    /// The same level with other zones and markers.
    #[doc(hidden)]
    pub fn with_places(self, mut zones: Vec<Zone>, mut markers: Vec<Marker>) -> Self {
        zones.truncate(MAX_ZONES);
        markers.truncate(MAX_MARKERS);
        Self { zones, markers, hash: OnceLock::new(), wire: OnceLock::new(), ..self }
    }

    /// The same level with other movers, ladders and pads.
    ///
    /// # Errors
    /// If one is impossible, or there are too many.
    #[doc(hidden)]
    pub fn with_fixtures(self, fixtures: FixtureData) -> Result<Self, TextError> {
        Ok(Self { fixtures: Fixtures::new(fixtures)?, hash: OnceLock::new(), wire: OnceLock::new(), ..self })
    }

    /// Its movers, ladders and pads, as they are stored.
    #[doc(hidden)]
    pub fn fixture_data(&self) -> FixtureData {
        self.fixtures.data()
    }

    /// The level as it is stored.
    #[doc(hidden)]
    pub fn data(&self) -> &LevelData {
        &self.data
    }

    /// What tells this level from any other.
    #[doc(hidden)]
    pub fn hash(&self) -> LevelHash {
        *self.hash.get_or_init(|| LevelHash::of(&wire::pack(self)))
    }

    /// The level's bytes on the wire.
    #[doc(hidden)]
    pub fn wire(&self) -> &[u8] {
        self.wire.get_or_init(|| {
            let packed = wire::pack(self);
            self.hash.get_or_init(|| LevelHash::of(&packed));
            wire::compress(&packed)
        })
    }

    /// The name that is shown.
    pub fn name(&self) -> &str {
        &self.data.name
    }

    /// The least and the greatest corner of a box around the level.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.bounds
    }

    /// The spawn points.
    pub fn spawns(&self) -> &[Spawn] {
        &self.data.spawns
    }

    /// The named boxes.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// The named points.
    pub fn markers(&self) -> &[Marker] {
        &self.markers
    }

    /// The doors, lifts and turning platforms, by [`MoverId`].
    pub fn movers(&self) -> &[Mover] {
        &self.fixtures.movers
    }

    /// The ladders.
    pub fn ladders(&self) -> &[Ladder] {
        &self.fixtures.ladders
    }

    /// The jump pads.
    pub fn pads(&self) -> &[Pad] {
        &self.fixtures.pads
    }

    /// Every triangle.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> + '_ {
        self.data.faces.iter().map(|face| triangle_of(&self.data, face))
    }

    /// The nearest triangle along a unit `direction`, among those whose surface `counts`. Both faces count.
    pub fn ray(&self, origin: Vec3, direction: Vec3, range_m: f32, counts: impl Fn(Surface) -> bool) -> Option<RayHit> {
        let (index, distance_m) = SlabRay::new(origin, direction).cast(&self.tree, range_m, |index, nearest_m| {
            let triangle = self.triangle(index);
            counts(triangle.surface).then(|| triangle.ray(origin, direction))?.filter(|&at_m| at_m < nearest_m)
        })?;
        let triangle = self.triangle(index);
        let normal = triangle.normal();
        let is_back_face = normal.dot(direction) > 0.0;
        let normal = if is_back_face { -normal } else { normal };
        Some(RayHit { distance_m, normal, surface: triangle.surface, is_back_face, mover: None })
    }

    /// Whether nothing that stops sight lies between two points.
    pub fn in_sight(&self, from: Vec3, to: Vec3) -> bool {
        let direction = (to - from).normalized();
        let range_m = from.distance(to);
        let blocker = SlabRay::new(from, direction).cast(&self.tree, range_m, |index, _| {
            let triangle = self.triangle(index);
            let blocks =
                triangle.surface.stops_sight() && triangle.ray(from, direction).is_some_and(|at_m| at_m < range_m);
            // Any blocker will do, and nothing can be nearer than zero, so that ends the search.
            blocks.then_some(0.0)
        });
        blocker.is_none()
    }

    /// The triangle with an index that [`Self::within`] gave.
    #[doc(hidden)]
    #[inline]
    pub fn triangle(&self, index: u32) -> Triangle {
        triangle_of(&self.data, &self.data.faces[index as usize])
    }

    /// The indices of the triangles whose boxes meet the given one.
    #[doc(hidden)]
    pub fn within(&self, least: Vec3, most: Vec3) -> impl Iterator<Item = u32> + '_ {
        let [least, most] = [least, most].map(vector);
        // parry's own test cannot be inlined from here.
        self.tree.leaves(move |node| node.mins().cmple(most).all() && node.maxs().cmpge(least).all())
    }
}

impl LevelHash {
    /// The hash of a level's bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

/// Why some data is no level.
#[derive(Debug, thiserror::Error)]
enum LevelDataFault {
    #[error("the level has no triangles")]
    Empty,
    #[error("a level has at most {MAX_TRIANGLES} triangles and {MAX_SPAWNS} spawn points")]
    TooLarge,
    #[error("a triangle names a vertex that the level lacks")]
    MissingVertex,
    #[error("the point ({}, {}, {}) is not within {MAX_REACH_M} m of the origin", .0.x, .0.y, .0.z)]
    OutOfReach(Vec3),
}

fn check(data: &LevelData) -> Result<(), LevelDataFault> {
    if data.faces.is_empty() {
        return Err(LevelDataFault::Empty);
    }
    if data.faces.len() > MAX_TRIANGLES || data.spawns.len() > MAX_SPAWNS {
        return Err(LevelDataFault::TooLarge);
    }
    if data.faces.iter().flat_map(|(corners, _)| corners).any(|&corner| corner as usize >= data.vertices.len()) {
        return Err(LevelDataFault::MissingVertex);
    }
    let mut points = data.vertices.iter().chain(data.spawns.iter().map(|spawn| &spawn.feet));
    match points.find(|point| !point.to_array().iter().all(|part| part.abs() <= MAX_REACH_M)) {
        Some(&point) => Err(LevelDataFault::OutOfReach(point)),
        None => Ok(()),
    }
}

#[inline]
fn triangle_of(data: &LevelData, (corners, surface): &([u32; 3], Surface)) -> Triangle {
    Triangle { corners: corners.map(|corner| data.vertices[corner as usize]), surface: *surface }
}

pub(crate) fn vector(point: Vec3) -> Vector {
    Vector::new(point.x, point.y, point.z)
}

fn aabb(least: Vec3, most: Vec3) -> Aabb {
    Aabb::new(vector(least), vector(most))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_ray_leaves_a_closed_room(size in 2.0f32..2000.0, target in [-1i8..=1, -1i8..=1, -1i8..=1], nudge in -1.0f32..1.0) {
            let mut room = LevelBuilder::new("room");
            room.block(Vec3::splat(-size), Vec3::splat(size), Surface::Solid);
            // Corners, edges and the diagonals between triangles are where a ray could slip through.
            let target = Vec3::from(target.map(f32::from)) * size;
            let origin = Vec3::new(nudge, 0.3, -nudge);
            let direction = (target - origin).normalized();
            prop_assert!(room.build().unwrap().ray(origin, direction, 1e5, |_| true).is_some());
        }
    }

    #[test]
    fn surfaces_stop_what_they_say() {
        for (surface, seen) in
            [(Surface::Solid, false), (Surface::Thin, false), (Surface::Glass, true), (Surface::Clip, true)]
        {
            let mut level = LevelBuilder::new("wall");
            level.block(Vec3::new(-1.0, -1.0, 2.0), Vec3::new(1.0, 1.0, 2.1), surface);
            assert_eq!(level.build().unwrap().in_sight(Vec3::ZERO, Vec3::new(0.0, 0.1, 5.0)), seen, "{surface:?}");
        }
    }

    #[test]
    fn broken_data_is_refused() {
        let face = vec![([0, 1, 2], Surface::Solid)];
        let with = |vertices| Level::new(LevelData { vertices, faces: face.clone(), ..LevelData::default() });
        assert!(with(vec![Vec3::ZERO; 2]).unwrap_err().cause.contains("lacks"));
        assert!(with(vec![Vec3::splat(f32::NAN); 3]).unwrap_err().cause.contains("origin"));
    }
}
