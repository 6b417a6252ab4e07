//! A level as it travels to a client: packed so that it compresses well, then deflated.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use super::{FixtureData, Level, LevelData, LevelHash, MAX_LEVEL_BYTES, Marker, Spawn, Surface, Zone};
use crate::math::Vec3;
use crate::protocol::stream;
use crate::text::{TextError, printable};

/// Higher levels take twice the time, and save a few per cent.
const DEFLATE_LEVEL: u32 = 3;
const TRIPLE_BYTES: usize = 12;

#[derive(Serialize, Deserialize)]
struct PackedLevel {
    name: String,
    /// The bits of each vertex, as [`to_planes`] lays them out.
    vertices: Vec<u8>,
    /// The corners of each face, likewise.
    corners: Vec<u8>,
    surfaces: Vec<Surface>,
    /// Each with its yaw.
    spawns: Vec<(Spawn, Option<f32>)>,
    zones: Vec<(String, Vec3, Vec3)>,
    markers: Vec<(String, Vec3)>,
    fixtures: FixtureData,
}

/// The level's bytes before compression. Its hash is theirs, so it does not depend on the compressor's version.
pub fn pack(level: &Level) -> Vec<u8> {
    let LevelData { name, vertices, faces, spawns } = level.data();
    stream::encode(&PackedLevel {
        name: name.clone(),
        vertices: to_planes(vertices.iter().map(|vertex| vertex.to_array().map(f32::to_bits))),
        corners: to_planes(faces.iter().map(|(corners, _)| *corners)),
        surfaces: faces.iter().map(|(_, surface)| *surface).collect(),
        spawns: spawns.iter().map(|spawn| (*spawn, spawn.yaw_deg)).collect(),
        zones: level.zones().iter().map(|zone| (zone.name.clone(), zone.min, zone.max)).collect(),
        markers: level.markers().iter().map(|marker| (marker.name.clone(), marker.at)).collect(),
        fixtures: level.fixture_data(),
    })
}

/// The bytes that are sent for a packed level.
pub fn compress(packed: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(DEFLATE_LEVEL));
    encoder.write_all(packed).and_then(|()| encoder.finish()).expect("a vector takes every write")
}

/// The level that was sent as `bytes`.
///
/// # Errors
/// If the bytes are no level, or not the one with this hash.
pub fn decode(bytes: Vec<u8>, hash: LevelHash) -> Result<Level, TextError> {
    let packed = inflate(&bytes, hash).ok_or_else(|| TextError::whole("the level is damaged"))?;
    let with_yaw = |(spawn, yaw_deg): (Spawn, Option<f32>)| Spawn {
        yaw_deg: yaw_deg.filter(|yaw_deg| yaw_deg.abs() <= 180.0),
        ..spawn
    };
    let data = LevelData {
        name: packed.name,
        vertices: from_planes(packed.vertices).map(|bits| bits.map(f32::from_bits).into()).collect(),
        faces: from_planes(packed.corners).zip(packed.surfaces).collect(),
        spawns: packed.spawns.into_iter().map(with_yaw).collect(),
    };
    let zones = packed.zones.iter().map(|(name, min, max)| Zone::new(&printable(name), *min, *max));
    let markers = packed.markers.iter().map(|(name, at)| Marker::new(&printable(name), *at));
    let level = Level::new(data)?.with_places(zones.collect(), markers.collect()).with_fixtures(packed.fixtures)?;
    Ok(Level { hash: hash.into(), wire: bytes.into(), ..level })
}

fn inflate(bytes: &[u8], hash: LevelHash) -> Option<PackedLevel> {
    let mut packed = Vec::new();
    DeflateDecoder::new(bytes).take(MAX_LEVEL_BYTES as u64).read_to_end(&mut packed).ok()?;
    (LevelHash::of(&packed) == hash).then(|| stream::decode(&packed).ok())?
}

/// Takes each triple's difference from the one before it, and lays out all their first bytes, then all their second
/// bytes, and so on. Neighbours in a mesh are alike, so most of those planes are long runs.
fn to_planes(triples: impl ExactSizeIterator<Item = [u32; 3]>) -> Vec<u8> {
    let count = triples.len();
    let mut planes = vec![0; count * TRIPLE_BYTES];
    let mut previous = [0; 3];
    for (index, triple) in triples.enumerate() {
        let differences = [0, 1, 2].map(|part| triple[part].wrapping_sub(previous[part]).to_le_bytes());
        for (plane, &byte) in differences.as_flattened().iter().enumerate() {
            planes[plane * count + index] = byte;
        }
        previous = triple;
    }
    planes
}

fn from_planes(planes: Vec<u8>) -> impl Iterator<Item = [u32; 3]> {
    let count = planes.len() / TRIPLE_BYTES;
    let mut triple = [0u32; 3];
    (0..count).map(move |index| {
        for (part, value) in triple.iter_mut().enumerate() {
            let difference = [0, 1, 2, 3].map(|byte| planes[(4 * part + byte) * count + index]);
            *value = value.wrapping_add(u32::from_le_bytes(difference));
        }
        triple
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::ids::Team;
    use crate::level::LevelBuilder;

    proptest! {
        #[test]
        fn a_level_arrives_whole(triangles in prop::collection::vec(prop::array::uniform3(prop::array::uniform3(-8e3f32..8e3)), 1..40)) {
            let mut builder = LevelBuilder::new("shards");
            for (index, corners) in triangles.into_iter().enumerate() {
                builder.triangle(corners.map(Vec3::from), [Surface::Solid, Surface::Glass][index % 2]);
            }
            let spawn = Spawn { yaw_deg: Some(-90.0), ..Spawn::new(Vec3::UP, Some(Team::Blue)) };
            let zones = vec![Zone::new("hill", Vec3::ZERO, Vec3::splat(3.0))];
            let sent = builder.build().unwrap().with_spawns(vec![spawn]).with_places(zones, vec![Marker::new("flag", Vec3::UP)]);

            let received = decode(sent.wire().to_vec(), sent.hash()).unwrap();
            prop_assert_eq!(received.data(), sent.data());
            prop_assert_eq!(received.zones(), sent.zones());
            prop_assert_eq!(received.markers(), sent.markers());
            prop_assert!(decode(sent.wire().to_vec(), LevelHash([0; 32])).is_err());
            prop_assert!(decode(sent.wire()[1..].to_vec(), sent.hash()).is_err());
        }
    }

    #[test]
    fn a_terrain_takes_under_two_bytes_a_triangle() {
        let point = |x: u8, z: u8| Vec3::new(x.into(), libm::sinf(f32::from(x) / 9.0 + f32::from(z) / 7.3), z.into());
        let mut builder = LevelBuilder::new("hills");
        for (x, z) in (0..100).flat_map(|x| (0..100).map(move |z| (x, z))) {
            builder.triangle([point(x, z), point(x, z + 1), point(x + 1, z + 1)], Surface::Solid);
            builder.triangle([point(x, z), point(x + 1, z + 1), point(x + 1, z)], Surface::Solid);
        }
        let bytes = builder.build().unwrap().wire().len();
        assert!(bytes < 2 * 20_000, "{bytes}");
    }
}
