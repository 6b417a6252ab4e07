//! What a match in the game's own process plays.

use std::ffi::c_char;

use boresight_bindings::MatchSettings;

use crate::memory::{self, Growable, optional_path};
use crate::result::Failure;

/// What is played, and by how many. What is left at 0 or null is built in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BoresightMatchSettings {
    /// The `sizeof` this struct.
    pub size: u32,
    /// The most players, up to 128. 0 stands for 64.
    pub max_players: u32,
    /// A rules file.
    pub rules: *const c_char,
    /// A level file or a mesh, or `arena` or `depot`.
    pub map: *const c_char,
    /// A folder of weapon files.
    pub weapons: *const c_char,
    /// A built-in game mode's name, or a `.luau` file.
    pub mode: *const c_char,
    /// A character file, or `human`.
    pub character: *const c_char,
    /// A folder for replays. Without one, none is recorded.
    pub replays: *const c_char,
    /// Bots fill the match up to this many players, and give way to people.
    pub fill: u32,
    /// From 0, a novice, to 1, a professional.
    pub bot_skill: f32,
    /// Whether `bot_skill` is set. If not, each bot draws its own.
    pub has_bot_skill: bool,
}

unsafe impl Growable for BoresightMatchSettings {}

pub unsafe fn read_match_settings(pointer: *const BoresightMatchSettings) -> Result<MatchSettings, Failure> {
    unsafe {
        let given = memory::read_optional("settings", pointer)?;
        let mut settings = MatchSettings {
            max_players: given.max_players,
            fill: given.fill,
            bot_skill: given.has_bot_skill.then_some(given.bot_skill),
            replays: optional_path("replays", given.replays)?,
            ..MatchSettings::default()
        };
        settings.sources.rules = optional_path("rules", given.rules)?;
        settings.sources.map = optional_path("map", given.map)?;
        settings.sources.weapons = optional_path("weapons", given.weapons)?;
        settings.sources.mode = optional_path("mode", given.mode)?;
        settings.sources.character = optional_path("character", given.character)?;
        Ok(settings)
    }
}
