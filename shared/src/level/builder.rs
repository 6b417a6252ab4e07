//! Puts a level together from triangles, blocks and ramps.

use std::collections::BTreeMap;

use super::{Level, LevelData, Spawn, Surface};
use crate::ids::Team;
use crate::math::Vec3;
use crate::text::TextError;

/// Puts a level together. Corners at the same place are stored once.
#[derive(Debug)]
pub struct LevelBuilder {
    data: LevelData,
    places: BTreeMap<[u32; 3], u32>,
}

impl LevelBuilder {
    /// An empty level.
    pub fn new(name: &str) -> Self {
        Self { data: LevelData { name: name.to_owned(), ..LevelData::default() }, places: BTreeMap::new() }
    }

    /// Adds a triangle. Both of its faces count.
    pub fn triangle(&mut self, corners: [Vec3; 3], surface: Surface) -> &mut Self {
        let corners = corners.map(|corner| {
            *self.places.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                self.data.vertices.push(corner);
                self.data.vertices.len() as u32 - 1
            })
        });
        self.data.faces.push((corners, surface));
        self
    }

    /// Adds a box between two opposite corners.
    pub fn block(&mut self, one: Vec3, other: Vec3, surface: Surface) -> &mut Self {
        let least = one.min(other);
        let most = one.max(other);
        self.prism(least, most, |_| most.y, surface)
    }

    /// Adds a wedge between two opposite corners, whose top rises towards `uphill`, a direction along X or Z.
    pub fn ramp(&mut self, one: Vec3, other: Vec3, uphill: Vec3) -> &mut Self {
        let least = one.min(other);
        let most = one.max(other);
        let middle = least.lerp(most, 0.5);
        self.prism(least, most, |foot| if (foot - middle).dot(uphill) > 0.0 { most.y } else { least.y }, Surface::Solid)
    }

    /// Adds a spawn point, for one team or for all.
    pub fn spawn(&mut self, feet: Vec3, team: Option<Team>) -> &mut Self {
        self.data.spawns.push(Spawn::new(feet, team));
        self
    }

    /// The level.
    ///
    /// # Errors
    /// If it is empty or past a limit.
    pub fn build(self) -> Result<Level, TextError> {
        // On a large level the index needs the room.
        drop(self.places);
        Level::new(self.data)
    }

    fn prism(&mut self, least: Vec3, most: Vec3, top: impl Fn(Vec3) -> f32, surface: Surface) -> &mut Self {
        let low = [(least.x, least.z), (least.x, most.z), (most.x, most.z), (most.x, least.z)]
            .map(|(x, z)| Vec3::new(x, least.y, z));
        let high = low.map(|foot| Vec3 { y: top(foot), ..foot });
        let sides = (0..4).map(|side| [low[side], low[(side + 1) % 4], high[(side + 1) % 4], high[side]]);
        for [a, b, c, d] in sides.chain([high, [low[3], low[2], low[1], low[0]]]) {
            for [a, b, c] in [[a, b, c], [a, c, d]] {
                if a != b && b != c && a != c {
                    self.triangle([a, b, c], surface);
                }
            }
        }
        self
    }
}
