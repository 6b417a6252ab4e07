//! The header as records.

use std::sync::Arc;

use boresight_shared::hitbox::Bone;
use boresight_shared::level::{FixtureData, LevelData, MAX_MARKERS, MAX_ZONES, Marker, Zone};
use boresight_shared::protocol::Malformed;
use boresight_shared::rng::Seed;

use super::fields::{Field, RecordReader, RecordWriter, Records, write_record};
use crate::header::HeaderError;
use crate::limits::{MAX_BONES, MAX_SPAWNS, MAX_TICK, MAX_TRIANGLES, MAX_VERTICES, MAX_WEAPONS};
use crate::{Header, Hitbox, Level, MatchId, Skeleton, Spawn, Tick, TickRate};

const MATCH: u8 = 1;
const RULES: u8 = 2;
/// One record for each weapon, in the order of their IDs.
const WEAPON: u8 = 3;
const SKELETON: u8 = 4;
const LEVEL: u8 = 5;
/// The level's zones, its markers, and each spawn's yaw. It is left out if the level has none of them.
const LEVEL_PLACES: u8 = 6;
/// The level's movers, ladders and pads, if it has any.
const LEVEL_FIXTURES: u8 = 7;
/// The character, if there is one. `SKELETON` then holds only its first frame.
const CHARACTER: u8 = 8;
/// Far more than a header has, so that searching a forged one is quick.
const MAX_RECORDS: usize = 4096;

pub fn encode_header(header: &Header) -> Vec<u8> {
    let mut out = Vec::new();
    write_record(&mut out, MATCH, |record| {
        record.put(header.simulation_revision);
        record.put(header.match_id.0);
        record.put(header.started_unix_ms);
        record.put(header.start_tick);
        record.put(header.tick_rate.hz());
        record.put(header.friendly_fire);
        record.put(header.culling);
        record.put(header.seed.0);
        record.put(header.spread_key.0);
    });
    write_record(&mut out, RULES, |record| record.put_text(&header.rules));
    for (name, text) in header.weapon_names.iter().zip(&header.weapons) {
        write_record(&mut out, WEAPON, |record| {
            record.put_text(name);
            record.put_text(text);
        });
    }
    write_record(&mut out, SKELETON, |record| record.put_list(header.skeleton.bones()));
    write_record(&mut out, LEVEL, |record| {
        let level = header.level.data();
        record.put_text(&level.name);
        record.put_list(&level.vertices);
        record.put_list(&level.faces);
        record.put_list(&level.spawns);
    });
    write_level_places(&mut out, &header.level);
    let fixtures = header.level.fixture_data();
    if fixtures != FixtureData::default() {
        write_record(&mut out, LEVEL_FIXTURES, |record| record.put(fixtures));
    }
    if let Some(rig) = header.skeleton.rig() {
        write_record(&mut out, CHARACTER, |record| rig.write(record));
    }
    out
}

pub fn decode_header(bytes: &[u8]) -> Result<Header, HeaderError> {
    let mut weapon_names = Vec::new();
    let mut weapons = Vec::new();
    for mut record in records_tagged(bytes, WEAPON).take(MAX_WEAPONS) {
        weapon_names.push(record.take_text()?);
        weapons.push(record.take_text()?);
    }
    let first = |tag: u8| records_tagged(bytes, tag).next().ok_or(Malformed);
    let skeleton = match first(CHARACTER) {
        Ok(mut record) => Skeleton::of_character(Arc::new(record.take()?))?,
        Err(Malformed) => Skeleton::from_bones(first(SKELETON)?.take_list(MAX_BONES)?),
    };
    let fixtures = first(LEVEL_FIXTURES).map_or(Ok(FixtureData::default()), |mut record| record.take())?;
    let level = level_with_places(read_level(first(LEVEL)?)?, first(LEVEL_PLACES).ok())?.with_fixtures(fixtures)?;
    let mut record = first(MATCH)?;
    Ok(Header {
        format_version: 2,
        simulation_revision: record.take()?,
        match_id: MatchId(record.take()?),
        started_unix_ms: record.take()?,
        start_tick: Some(record.take::<Tick>()?).filter(|tick| tick.0 <= MAX_TICK).ok_or(Malformed)?,
        tick_rate: TickRate::try_from(record.take::<u32>()?)?,
        friendly_fire: record.take()?,
        culling: record.take()?,
        seed: Seed(record.take()?),
        spread_key: Seed(record.take()?),
        rules: first(RULES)?.take_text()?,
        weapon_names,
        weapons,
        skeleton,
        level: Arc::new(level),
    })
}

fn records_tagged(bytes: &[u8], wanted: u8) -> impl Iterator<Item = RecordReader<'_>> {
    Records(bytes).take(MAX_RECORDS).flatten().filter_map(move |(tag, record)| (tag == wanted).then_some(record))
}

fn read_level(mut record: RecordReader) -> Result<LevelData, Malformed> {
    Ok(LevelData {
        name: record.take_text()?,
        vertices: record.take_list(MAX_VERTICES)?,
        faces: record.take_list(MAX_TRIANGLES)?,
        spawns: record.take_list(MAX_SPAWNS)?,
    })
}

fn write_level_places(out: &mut Vec<u8>, level: &Level) {
    let yaws_deg: Vec<_> = level.spawns().iter().map(|spawn| spawn.yaw_deg).collect();
    if level.zones().is_empty() && level.markers().is_empty() && yaws_deg.iter().all(Option::is_none) {
        return;
    }
    write_record(out, LEVEL_PLACES, |record| {
        record.put_list(level.zones());
        record.put_list(level.markers());
        record.put_list(&yaws_deg);
    });
}

fn level_with_places(mut data: LevelData, places: Option<RecordReader>) -> Result<Level, HeaderError> {
    let Some(mut record) = places else { return Ok(Level::new(data)?) };
    let zones = record.take_list(MAX_ZONES)?;
    let markers = record.take_list(MAX_MARKERS)?;
    for (spawn, yaw_deg) in data.spawns.iter_mut().zip(record.take_list::<Option<f32>>(MAX_SPAWNS)?) {
        spawn.yaw_deg = yaw_deg.filter(|yaw_deg| yaw_deg.abs() <= 180.0);
    }
    Ok(Level::new(data)?.with_places(zones, markers))
}

impl Field for Zone {
    fn write(&self, record: &mut RecordWriter) {
        record.put_text(&self.name);
        record.put(self.min);
        record.put(self.max);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self::new(&record.take_text()?, record.take()?, record.take()?))
    }
}

impl Field for Marker {
    fn write(&self, record: &mut RecordWriter) {
        record.put_text(&self.name);
        record.put(self.at);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self::new(&record.take_text()?, record.take()?))
    }
}

/// A face's corners.
impl Field for [u32; 3] {
    fn write(&self, record: &mut RecordWriter) {
        for &corner in self {
            record.put(corner);
        }
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok([record.take()?, record.take()?, record.take()?])
    }
}

impl Field for Spawn {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.feet);
        record.put(self.team);
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        Ok(Self::new(record.take()?, record.take()?))
    }
}

impl Field for Bone {
    fn write(&self, record: &mut RecordWriter) {
        record.put(self.standing.part);
        record.put(self.standing.radius_m);
        for end in self.standing.ends.into_iter().chain(self.crouched) {
            record.put(end);
        }
    }

    fn read(record: &mut RecordReader) -> Result<Self, Malformed> {
        let standing =
            Hitbox { part: record.take()?, radius_m: record.take()?, ends: [record.take()?, record.take()?] };
        Ok(Self { standing, crouched: [record.take()?, record.take()?] })
    }
}
