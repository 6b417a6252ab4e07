//! What a match is made from: its venue, which matches share, and its own setup.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::rng::Seed;
use boresight_shared::time::Tick;

use super::teams::player_capacity;
use super::visibility::{LevelVisibility, Pvs};
use crate::game::Match;
use crate::mode::{GameMode, ModeError, shipped};
use crate::world::MatchSeeds;

/// Content that is prepared for hosting. Making one takes a while; any number of matches can share it.
#[derive(Clone, Debug)]
pub struct Venue {
    pub(super) content: Arc<Content>,
    /// `None` unless the rules ask for culling.
    pub(super) visibility: Option<Arc<LevelVisibility>>,
    /// Each weapon as TOML, for welcomes and replays.
    pub(super) weapon_texts: Arc<[String]>,
    /// Set if the mode is the game's own, in Rust.
    mode: Option<ModeFactory>,
}

#[derive(Clone)]
struct ModeFactory(Arc<dyn Fn() -> Box<dyn GameMode> + Send + Sync + RefUnwindSafe>);

impl fmt::Debug for ModeFactory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ModeFactory")
    }
}

impl Venue {
    /// Prepares the content, except for baking visibility, which [`Venue::survey`] does.
    pub fn new(content: Content) -> Self {
        // This encodes the level for clients now, so that no tick has to.
        content.level().wire();
        let visibility = content.rules().netcode.culling.then(|| Arc::new(LevelVisibility::new(&content)));
        Self { weapon_texts: content.weapon_texts().into(), content: Arc::new(content), visibility, mode: None }
    }

    /// Like [`Venue::new`], for a mode in Rust. `create` makes one for each match, and clients are told `name`.
    pub fn with_mode(
        content: Content,
        name: &str,
        create: impl Fn() -> Box<dyn GameMode> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self { mode: Some(ModeFactory(Arc::new(create))), ..Self::new(content.with_mode_name(name)) }
    }

    /// The same venue, with a Luau script as its mode. Nothing has to be baked again.
    #[doc(hidden)]
    pub fn with_script(&self, file: &str, source: &str) -> Self {
        let content = Arc::new(Content::clone(&self.content).with_script(file, source));
        Self { content, mode: None, ..self.clone() }
    }

    /// Starts the mode in a match without players, to find out early whether it can be played here.
    ///
    /// # Errors
    /// If there is no such mode, its script has an error at the start, or the level lacks what it needs.
    pub fn check_mode(&self) -> Result<(), ModeError> {
        self.trial_match().mode_error().cloned().map_or(Ok(()), Err)?;
        if self.mode.is_none() {
            shipped::warn_of_unknown_settings(&self.content);
        }
        Ok(())
    }

    /// The most players that the mode's teams can take.
    #[doc(hidden)]
    pub fn player_capacity(&self) -> usize {
        player_capacity(&self.trial_match())
    }

    pub(super) fn new_match(&self, setup: &Setup) -> Match {
        let content = self.content.clone();
        match &self.mode {
            Some(ModeFactory(create)) => Match::with_mode(Ok(create()), content, setup.seeds, setup.start_tick),
            None => Match::new(content, setup.seeds, setup.start_tick),
        }
    }

    fn trial_match(&self) -> Match {
        self.new_match(&Setup::new([0; 32], [0; 32]))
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
