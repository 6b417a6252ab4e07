//! The header as format 1 stores it.

use std::sync::Arc;

use boresight_shared::hitbox::Bone;
use boresight_shared::level::LevelData;
use boresight_shared::protocol::{Malformed, stream};
use boresight_shared::rng::Seed;
use serde::Deserialize;

use super::values::{Code, List};
use crate::header::HeaderError;
use crate::limits::{MAX_BONES, MAX_SPAWNS, MAX_TICK, MAX_TRIANGLES, MAX_VERTICES, MAX_WEAPONS};
use crate::{BodyPart, Header, Hitbox, Level, MatchId, Skeleton, Spawn, Surface, Team, Tick, TickRate, Vec3};

#[derive(Deserialize)]
struct StoredHeader {
    simulation_revision: u32,
    match_id: u64,
    started_unix_ms: u64,
    start_tick: u64,
    tick_rate: u32,
    friendly_fire: bool,
    culling: bool,
    seed: [u8; 32],
    spread_key: [u8; 32],
    rules: String,
    /// Each one's name and TOML.
    weapons: List<(String, String), MAX_WEAPONS>,
    bones: List<StoredBone, MAX_BONES>,
    level_name: String,
    vertices: List<[f32; 3], MAX_VERTICES>,
    faces: List<([u32; 3], Code<Surface>), MAX_TRIANGLES>,
    spawns: List<StoredSpawn, MAX_SPAWNS>,
}

#[derive(Deserialize)]
struct StoredBone {
    part: Code<BodyPart>,
    radius_m: f32,
    standing: [[f32; 3]; 2],
    crouched: [[f32; 3]; 2],
}

#[derive(Deserialize)]
struct StoredSpawn {
    feet: [f32; 3],
    team: Option<Code<Team>>,
}

pub fn decode_header(bytes: &[u8]) -> Result<Header, HeaderError> {
    let stored: StoredHeader = stream::decode(bytes)?;
    if stored.start_tick > MAX_TICK {
        return Err(Malformed.into());
    }
    let level = LevelData {
        name: stored.level_name,
        vertices: stored.vertices.0.into_iter().map(Vec3::from).collect(),
        faces: stored.faces.0.into_iter().map(|(corners, surface)| (corners, surface.0)).collect(),
        spawns: stored.spawns.0.into_iter().map(Spawn::from).collect(),
    };
    let (weapon_names, weapons) = stored.weapons.0.into_iter().unzip();
    Ok(Header {
        format_version: 1,
        simulation_revision: stored.simulation_revision,
        match_id: MatchId(stored.match_id),
        started_unix_ms: stored.started_unix_ms,
        start_tick: Tick(stored.start_tick),
        tick_rate: TickRate::try_from(stored.tick_rate)?,
        friendly_fire: stored.friendly_fire,
        culling: stored.culling,
        rules: stored.rules,
        weapon_names,
        weapons,
        level: Arc::new(Level::new(level)?),
        skeleton: Skeleton::from_bones(stored.bones.0.into_iter().map(Bone::from).collect()),
        seed: Seed(stored.seed),
        spread_key: Seed(stored.spread_key),
    })
}

impl From<StoredBone> for Bone {
    fn from(stored: StoredBone) -> Self {
        let standing = Hitbox { part: stored.part.0, ends: stored.standing.map(Vec3::from), radius_m: stored.radius_m };
        Self { standing, crouched: stored.crouched.map(Vec3::from) }
    }
}

impl From<StoredSpawn> for Spawn {
    fn from(stored: StoredSpawn) -> Self {
        Self::new(stored.feet.into(), stored.team.map(|team| team.0))
    }
}
