//! What a match is made from: its venue, which matches share, and its own setup.

use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::rng::Seed;
use boresight_shared::time::Tick;

use super::visibility::{LevelVisibility, Pvs};
use crate::world::MatchSeeds;

/// Content that is prepared for hosting. Making one takes a while; any number of matches can share it.
#[derive(Clone, Debug)]
pub struct Venue {
    pub(super) content: Arc<Content>,
    /// `None` unless the rules ask for culling.
    pub(super) visibility: Option<Arc<LevelVisibility>>,
    /// Each weapon as TOML, for welcomes and replays.
    pub(super) weapon_texts: Arc<[String]>,
}

impl Venue {
    /// Prepares the content, except for baking visibility, which [`Venue::survey`] does.
    pub fn new(content: Content) -> Self {
        // This encodes the level for clients now, so that no tick has to.
        content.level().wire();
        let visibility = content.rules().netcode.culling.then(|| Arc::new(LevelVisibility::new(&content)));
        Self { weapon_texts: content.weapon_texts().into(), content: Arc::new(content), visibility }
    }

    /// Bakes the level's potentially visible set (PVS), if it is compact enough to have one. That takes seconds.
    /// Threads that call this share the work. Meanwhile, fewer enemies are withheld.
    ///
    /// If this is never called, each part is baked in the tick in which a player first comes near, which is then late.
    #[doc(alias = "bake")]
    pub fn survey(&self) {
        if let Some(pvs) = self.pvs() {
            pvs.bake();
        }
    }

    /// The level's PVS, if it has one.
    #[doc(hidden)]
    pub fn pvs(&self) -> Option<&Pvs> {
        self.visibility.as_ref()?.pvs.as_ref()
    }

    /// The rules, weapons and level.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }
}

/// What makes one match differ from the next in the same venue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The most clients, up to 128.
    pub max_players: usize,
    /// The most spectators. They share the 128 slots with the players.
    pub max_spectators: usize,
    /// The tick before the first.
    pub start_tick: Tick,
    /// The time of that tick, in milliseconds since 1970, UTC. It only goes into the replay.
    pub started_unix_ms: u64,
    pub(super) seeds: MatchSeeds,
}

impl Setup {
    /// A match from two keys, which are random in real play.
    ///
    /// Keep the spread key secret: a client that knows it can predict and cancel spread.
    pub fn new(seed: [u8; 32], spread_key: [u8; 32]) -> Self {
        Self {
            max_players: 64,
            max_spectators: 0,
            start_tick: Tick(0),
            started_unix_ms: 0,
            seeds: MatchSeeds { seed: Seed(seed), spread_key: Seed(spread_key) },
        }
    }
}
