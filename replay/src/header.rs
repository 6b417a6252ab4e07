//! What a replay holds about its match as a whole.

use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::protocol::{Malformed, SIMULATION_REVISION};
use boresight_shared::rng::Seed;
use boresight_shared::text::TextError;
use boresight_shared::time::BadTickRate;

use crate::{FORMAT_VERSION, Level, MatchId, Moment, Skeleton, Tick, TickRate, WeaponId};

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
        start_tick: Tick,
        started_unix_ms: u64,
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
}

/// Why a header cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HeaderError {
    #[error("the file ends within it")]
    Truncated,
    #[error("its checksum does not match")]
    Checksum,
    #[error("it cannot be decoded")]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    TickRate(#[from] BadTickRate),
    #[error("{}", .0.cause)]
    Content(#[from] TextError),
}
