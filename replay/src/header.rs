//! What a replay holds about its match as a whole.

use std::borrow::Cow;
use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::hitbox::Bone;
use boresight_shared::level::{LevelData, Spawn, Surface};
use boresight_shared::protocol::{SIMULATION_REVISION, stream};
use boresight_shared::rng::Seed;
use serde::{Deserialize, Serialize};

use crate::{BodyPart, FORMAT_VERSION, Hitbox, Level, MatchId, Moment, Skeleton, Team, Tick, TickRate, Vec3, WeaponId};

const MAX_BONES: usize = 64;

/// A match as a whole.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Header {
    /// The version of the file's format.
    pub format_version: u32,
    /// The revision of the simulation that played the match.
    pub simulation_revision: u32,
    /// The match.
    pub match_id: MatchId,
    /// When `start_tick` ended, in milliseconds since 1970, UTC.
    pub started_unix_ms: u64,
    /// The tick before the first frame.
    pub start_tick: Tick,
    /// Ticks a second.
    pub tick_rate: TickRate,
    /// Whether shots could hit team-mates.
    pub friendly_fire: bool,
    /// Whether enemies out of sight were kept from clients.
    pub culling: bool,
    /// The rules, as TOML.
    pub rules: String,
    /// The weapons' names, by [`WeaponId`].
    pub weapon_names: Vec<String>,
    /// The weapons, as TOML.
    pub weapons: Vec<String>,
    /// The level.
    pub level: Arc<Level>,
    /// The shapes of the hitboxes.
    pub skeleton: Skeleton,
    #[doc(hidden)]
    pub seed: Seed,
    #[doc(hidden)]
    pub spread_key: Seed,
}

impl Header {
    /// The header of a match that this release plays. `weapons` are the content's, as TOML.
    #[doc(hidden)]
    pub fn new(
        content: &Content,
        weapons: Vec<String>,
        match_id: MatchId,
        (start_tick, started_unix_ms): (Tick, u64),
        [seed, spread_key]: [Seed; 2],
    ) -> Self {
        let rules = content.rules();
        let names = (0..=u8::MAX).map_while(|id| content.weapon(WeaponId(id)));
        Self {
            format_version: FORMAT_VERSION,
            simulation_revision: SIMULATION_REVISION,
            match_id,
            started_unix_ms,
            start_tick,
            tick_rate: rules.tick_rate,
            friendly_fire: rules.friendly_fire,
            culling: rules.netcode.culling,
            rules: rules.to_toml(),
            weapon_names: names.map(|weapon| weapon.name().to_owned()).collect(),
            weapons,
            level: content.level().clone(),
            skeleton: content.skeleton().clone(),
            seed,
            spread_key,
        }
    }

    /// A weapon's name.
    pub fn weapon_name(&self, weapon: WeaponId) -> &str {
        self.weapon_names.get(usize::from(weapon.0)).map_or("unknown", String::as_str)
    }

    /// The seconds from the start of the match to `moment`.
    pub fn seconds_at(&self, moment: Moment) -> f64 {
        self.tick_rate.us_in_moments(moment.since(self.start_tick.end())) as f64 / 1e6
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let level = self.level.data();
        let bone = |bone: &Bone| (bone.standing.part, bone.standing.radius_m, bone.standing.ends, bone.crouched);
        stream::encode(&StoredV1 {
            simulation_revision: self.simulation_revision,
            match_id: self.match_id.0,
            started_unix_ms: self.started_unix_ms,
            start_tick: self.start_tick.0,
            tick_rate: self.tick_rate.hz(),
            friendly_fire: self.friendly_fire,
            culling: self.culling,
            seeds: [self.seed.0, self.spread_key.0],
            rules: self.rules.clone(),
            weapons: self.weapon_names.iter().cloned().zip(self.weapons.iter().cloned()).collect(),
            bones: self.skeleton.bones().iter().map(bone).collect(),
            level_name: level.name.clone(),
            vertices: Cow::Borrowed(&level.vertices),
            faces: Cow::Borrowed(&level.faces),
            spawns: level.spawns.iter().map(|spawn| (spawn.feet, spawn.team)).collect(),
        })
    }

    pub(crate) fn decode(format_version: u32, bytes: &[u8]) -> Result<Self, String> {
        let stored: StoredV1 = stream::decode(bytes).map_err(|_| "it cannot be decoded")?;
        if stored.bones.len() > MAX_BONES || stored.start_tick > crate::frame_code::MAX_TICK {
            return Err("it holds impossible values".into());
        }
        let spawns = stored.spawns.into_iter().map(|(feet, team)| Spawn::new(feet, team)).collect();
        let level =
            LevelData { name: stored.level_name, vertices: stored.vertices.into(), faces: stored.faces.into(), spawns };
        let bone = |(part, radius_m, ends, crouched)| Bone { standing: Hitbox { part, ends, radius_m }, crouched };
        let (weapon_names, weapons) = stored.weapons.into_iter().unzip();
        Ok(Self {
            format_version,
            simulation_revision: stored.simulation_revision,
            match_id: MatchId(stored.match_id),
            started_unix_ms: stored.started_unix_ms,
            start_tick: Tick(stored.start_tick),
            tick_rate: TickRate::try_from(stored.tick_rate).map_err(|error| error.to_string())?,
            friendly_fire: stored.friendly_fire,
            culling: stored.culling,
            rules: stored.rules,
            weapon_names,
            weapons,
            level: Arc::new(Level::new(level).map_err(|error| error.cause)?),
            skeleton: Skeleton::from_bones(stored.bones.into_iter().map(bone).collect()),
            seed: Seed(stored.seeds[0]),
            spread_key: Seed(stored.seeds[1]),
        })
    }
}

/// The header as format version 1 stores it.
#[derive(Serialize, Deserialize)]
struct StoredV1<'a> {
    simulation_revision: u32,
    match_id: u64,
    started_unix_ms: u64,
    start_tick: u64,
    tick_rate: u32,
    friendly_fire: bool,
    culling: bool,
    seeds: [[u8; 32]; 2],
    rules: String,
    weapons: Vec<(String, String)>,
    bones: Vec<(BodyPart, f32, [Vec3; 2], [Vec3; 2])>,
    level_name: String,
    vertices: Cow<'a, [Vec3]>,
    faces: Cow<'a, [([u32; 3], Surface)]>,
    spawns: Vec<(Vec3, Option<Team>)>,
}
