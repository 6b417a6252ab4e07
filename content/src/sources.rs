//! Rules, levels and weapons, read from files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use boresight_shared::content::{Content, MAX_WEAPONS};
use boresight_shared::rules::{Loadout, Mode, Rules};
use boresight_shared::weapon::Weapon;
use boresight_shared::{toml_file, weapon};

use crate::arena::arena;
use crate::assist_weights::read_weights;
use crate::cache::Cache;
use crate::character::read_character;
use crate::file::{ContentError, read_limited, resolve_reference};
use crate::level_files::{read_level, read_playable};
use crate::{text, weapon_files};

const MAX_RULES_BYTES: u64 = 1 << 20;
const MAX_SCRIPT_FILE_BYTES: u64 = 1 << 20;

/// The files that make a match. What is left out is built in.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {
    /// A rules file.
    pub rules: Option<PathBuf>,
    /// A level file in TOML, a mesh in glTF, GLB or OBJ, or the name of a built-in level: `arena` or `depot`.
    pub map: Option<PathBuf>,
    /// Metres in one unit of the mesh; as the level says, or else 1, if unset.
    pub map_scale: Option<f32>,
    /// A folder of weapon files. They join the built-in weapons, and replace those of the same name.
    pub weapons: Option<PathBuf>,
    /// The game mode, in place of that of the rules: a built-in one's name, or a `.luau` file.
    pub mode: Option<PathBuf>,
    /// A character file, or `human` for the built-in one. Without it, a player is six stiff capsules.
    pub character: Option<PathBuf>,
    /// Where a large level is kept, to be read sooner the next time.
    #[doc(hidden)]
    pub cache: Option<Cache>,
}

impl Sources {
    /// Reads the files. `adjust` may change the rules before they are used, as flags do.
    ///
    /// # Errors
    /// If a file is missing or broken, or the files do not fit together.
    pub fn load(&self, adjust: impl FnOnce(&mut Rules)) -> Result<Content, ContentError> {
        let rules_path = self.rules.as_deref().unwrap_or(Path::new("the rules"));
        let text = self.rules.as_deref().map(|path| read_limited(path, MAX_RULES_BYTES)).transpose()?;
        let text = text::decode(&text.unwrap_or_default());
        let mut rules = Rules::from_toml(&text).map_err(|error| ContentError::new(rules_path, error))?;
        if let Some(file) = rules.assist.weights_file.take() {
            let file = resolve_reference(rules_path, &file).map_err(|error| {
                let cause = format!("`assist.weights_file` cannot be used: {error}");
                ContentError::new(rules_path, toml_file::error_at_key(&text, &["assist", "weights_file"], cause))
            })?;
            rules.assist.weights = read_weights(&file.path, rules.assist.weights)?;
        }
        let script = self.choose_mode(&mut rules, rules_path, &text)?;
        adjust(&mut rules);
        let own = self.own_weapons()?;
        if rules.loadouts.is_empty() {
            rules.any_weapon.get_or_insert(true);
            rules.loadouts = default_loadouts(&own);
        }
        let mut weapons = weapon::builtin();
        weapons.retain(|builtin| !own.iter().any(|weapon| weapon.name().eq_ignore_ascii_case(builtin.name())));
        if weapons.len() + own.len() > MAX_WEAPONS {
            // A folder that fitted before the knife and the utility grenades were built in still does.
            weapons.retain(Weapon::is_main_weapon);
        }
        weapons.extend(own);
        let level = match (&self.map, &self.cache) {
            (Some(path), Some(cache)) => read_playable(path, self.map_scale, &rules, cache)?,
            (Some(path), None) => read_level(path, self.map_scale, &rules)?.playable(path)?,
            (None, _) => arena(),
        };
        let is_known = |name: &String| weapons.iter().any(|weapon| weapon.name().eq_ignore_ascii_case(name));
        let names_unknown_weapon = |loadout: &Loadout| !loadout.weapons.iter().all(is_known);
        // `Content::new` counts the weapons before it looks at the loadouts.
        let faulty_loadout =
            rules.loadouts.iter().position(names_unknown_weapon).filter(|_| weapons.len() <= MAX_WEAPONS);
        let content = Content::new(rules, weapons, Arc::new(level)).map_err(|error| {
            let error = match faulty_loadout {
                Some(index) => toml_file::error_at_key(&text, &["loadout", &index.to_string(), "weapons"], error.cause),
                None => error,
            };
            ContentError::new(rules_path, error)
        })?;
        let content = self.add_character(content)?;
        match script {
            Some(path) => Ok(content.with_script(&path.display().to_string(), &read_script(&path)?)),
            None => Ok(content),
        }
    }

    fn add_character(&self, content: Content) -> Result<Content, ContentError> {
        let Some(path) = &self.character else { return Ok(content) };
        let character = read_character(path, content.rules().movement.stature())?;
        for warning in character.warnings() {
            tracing::warn!("{}: {warning}", path.display());
        }
        content.with_character(Some(character.rig().clone())).map_err(|error| ContentError::new(path, error))
    }

    /// Puts the mode's name into the rules. If the mode is a file, that is returned instead.
    fn choose_mode(&self, rules: &mut Rules, rules_path: &Path, text: &str) -> Result<Option<PathBuf>, ContentError> {
        let named_in_rules = rules.game.mode.take();
        let Some(mode) = self.mode.as_deref().or(named_in_rules.as_deref().map(Path::new)) else { return Ok(None) };
        let name = mode.to_string_lossy().trim().to_lowercase();
        match name.as_str() {
            "free-for-all" => rules.mode = Mode::FreeForAll,
            "team-deathmatch" => rules.mode = Mode::TeamDeathmatch,
            _ if !is_script_path(mode) => rules.game.mode = Some(name),
            _ if self.mode.is_some() => return Ok(Some(mode.to_owned())),
            _ => {
                let script = resolve_reference(rules_path, &mode.to_string_lossy()).map_err(|error| {
                    let cause = format!("`game.mode` cannot be used: {error}");
                    ContentError::new(rules_path, toml_file::error_at_key(text, &["game", "mode"], cause))
                })?;
                return Ok(Some(script.path));
            }
        }
        Ok(None)
    }

    fn own_weapons(&self) -> Result<Vec<Weapon>, ContentError> {
        let loaded = self.weapons.as_deref().map(weapon_files::load_folder).transpose()?.unwrap_or_default();
        for weapon_files::LoadedWeapon { weapon, notes } in &loaded {
            for note in notes {
                tracing::debug!(weapon = weapon.name(), "{note}");
            }
        }
        Ok(loaded.into_iter().map(|loaded| loaded.weapon).collect())
    }
}

/// Whether a mode is given as a file, and not by a built-in one's name.
#[doc(hidden)]
pub fn is_script_path(mode: &Path) -> bool {
    mode.extension().is_some() || mode.components().count() > 1
}

/// Reads a game mode's script.
///
/// # Errors
/// If it cannot be read, or is too large.
#[doc(hidden)]
pub fn read_script(path: &Path) -> Result<String, ContentError> {
    Ok(text::decode(&read_limited(path, MAX_SCRIPT_FILE_BYTES)?).to_string())
}

/// Reads a weapon from a native or a Call of Duty weapon file.
///
/// # Errors
/// Names the file, the line and the cause.
pub fn read_weapon(path: &Path) -> Result<Weapon, ContentError> {
    Ok(weapon_files::load_weapon(path)?.weapon)
}

/// Whoever brings weapons wants to see them used, so they are dealt in place of the built-in ones.
fn default_loadouts(own: &[Weapon]) -> Vec<Loadout> {
    if own.is_empty() {
        return vec![Loadout::new("assault", &["rifle", "marksman"]), Loadout::new("scout", &["marksman", "rifle"])];
    }
    own.iter().map(|weapon| Loadout::new(weapon.name(), &[weapon.name()])).collect()
}
