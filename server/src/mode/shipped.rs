//! The modes that ship as scripts, and the type definitions of their API.

use std::collections::BTreeSet;

use boresight_shared::content::{Content, ModeScript};

use super::ModeError;

macro_rules! embed {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../modes/", $name, ".luau")))),+] };
}

/// Each mode's name and source. The first line of a source is a comment that says what the mode is.
pub const MODES: [(&str, &str); 4] = embed!("bomb", "capture-the-flag", "domination", "gun-game");

/// The API as a definitions file for editors.
pub const DEFINITIONS: &str = include_str!("../../modes/boresight.d.luau");

/// The shipped mode of this name, in any letter case.
///
/// # Errors
/// If there is none.
pub fn script(name: &str) -> Result<ModeScript, ModeError> {
    let Some((name, source)) = MODES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
        let names = MODES.map(|(name, _)| name).join(", ");
        return Err(ModeError::new(format_args!(
            "there is no mode {name:?}; give a .luau file, or one of free-for-all, team-deathmatch, {names}"
        )));
    };
    Ok(ModeScript { file: format!("{name}.luau"), source: source.to_owned() })
}

/// Logs each key under `[game.settings]` that the script never mentions, since it is most likely misspelt.
pub(crate) fn warn_of_unknown_settings(content: &Content) {
    let game = &content.rules().game;
    let script = content.script().cloned().or_else(|| script(game.mode.as_deref()?).ok());
    let source = script.map(|script| script.source).unwrap_or_default();
    let words: BTreeSet<_> = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    for key in game.settings.keys().filter(|key| !words.contains(key.as_str())) {
        tracing::warn!("the mode does not seem to read the setting {key:?}");
    }
}
