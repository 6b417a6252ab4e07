//! All that both ends need to simulate a match: rules, weapons and level, checked against each other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::hitbox::Skeleton;
pub use crate::ids::WeaponId;
use crate::level::Level;
use crate::rig::Rig;
use crate::rules::{Loadout, Rules};
use crate::text::TextError;
use crate::weapon::{self, Weapon};

/// The most weapons in one match.
pub const MAX_WEAPONS: usize = 256;

/// A kit as plain data: the weapon in each slot, with the empty slots last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KitIds(pub [Option<WeaponId>; weapon::MAX_SLOTS]);

impl KitIds {
    /// The first of `ids` that fit.
    pub fn new(ids: &[WeaponId]) -> Self {
        Self(std::array::from_fn(|slot| ids.get(slot).copied()))
    }

    /// The weapons, by slot.
    pub fn to_vec(self) -> Vec<WeaponId> {
        self.0.into_iter().flatten().collect()
    }
}

/// The text of a game mode. It stays on the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModeScript {
    /// What its errors call it.
    pub file: String,
    /// Its Luau source.
    pub source: String,
}

/// The weapons that one player carries. There is at least one.
#[derive(Clone, Debug)]
pub struct Kit {
    ids: Vec<WeaponId>,
    weapons: Vec<Arc<Weapon>>,
}

impl Kit {
    /// The weapons' places in the match's list, by slot.
    pub fn ids(&self) -> &[WeaponId] {
        &self.ids
    }

    /// The weapons, by slot.
    pub fn weapons(&self) -> &[Arc<Weapon>] {
        &self.weapons
    }

    /// The first slot that holds this weapon.
    pub fn slot_of(&self, weapon: WeaponId) -> Option<usize> {
        self.ids.iter().position(|&id| id == weapon)
    }

    /// The weapon in `slot`, or the first if there is no such slot.
    pub fn in_slot(&self, slot: u8) -> (WeaponId, &Arc<Weapon>) {
        let slot = if usize::from(slot) < self.ids.len() { slot.into() } else { 0 };
        (self.ids[slot], &self.weapons[slot])
    }
}

/// The rules, weapons and level of a match.
#[derive(Clone, Debug)]
pub struct Content {
    rules: Rules,
    weapons: Vec<Arc<Weapon>>,
    level: Arc<Level>,
    skeleton: Skeleton,
    script: Option<Arc<ModeScript>>,
}

impl Content {
    /// Puts a match's content together. Without loadouts in the rules, each weapon is a loadout of its own.
    ///
    /// # Errors
    /// If a rule is out of range, a loadout names an unknown weapon, or the level has no spawn point.
    pub fn new(mut rules: Rules, weapons: Vec<Weapon>, level: Arc<Level>) -> Result<Self, TextError> {
        if !(1..=MAX_WEAPONS).contains(&weapons.len()) {
            return Err(TextError::whole(format!("a match has 1 to {MAX_WEAPONS} weapons, not {}", weapons.len())));
        }
        if level.spawns().is_empty() {
            return Err(TextError::whole("the level has no spawn point"));
        }
        if rules.assist.weights_file.is_some() {
            return Err(TextError::whole(
                "`assist.weights_file` can only be used in rules that are loaded from a file",
            ));
        }
        rules.any_weapon.get_or_insert(rules.loadouts.is_empty());
        if rules.loadouts.is_empty() {
            rules.loadouts = loadout_of_each(weapons.iter());
        }
        rules.check().map_err(TextError::whole)?;
        let skeleton = Skeleton::new(&rules.hitboxes).fitted(rules.movement.stature());
        let content =
            Self { rules, weapons: weapons.into_iter().map(Arc::new).collect(), level, skeleton, script: None };
        for loadout in &content.rules.loadouts {
            if let Some(unknown) = loadout.weapons.iter().find(|name| content.weapon_named(name).is_none()) {
                let name = &loadout.name;
                let known = content.weapon_names();
                return Err(TextError::whole(format!("loadout {name:?} names {unknown:?}; the weapons are {known}")));
            }
        }
        Ok(content)
    }

    /// Content with the built-in weapons.
    ///
    /// # Errors
    /// As for [`Content::new`].
    pub fn with_builtin_weapons(mut rules: Rules, level: Arc<Level>) -> Result<Self, TextError> {
        let weapons = weapon::builtin();
        if rules.loadouts.is_empty() {
            // Nobody is dealt a knife or a smoke alone, though a player can ask for one.
            rules.any_weapon.get_or_insert(true);
            rules.loadouts = loadout_of_each(weapons.iter().filter(|weapon| weapon.is_main_weapon()));
        }
        Self::new(rules, weapons, level)
    }

    /// The same content, with this character's hitboxes.
    ///
    /// # Errors
    /// If the character is past a limit, or damaged.
    #[doc(hidden)]
    pub fn with_character(self, rig: Option<Arc<Rig>>) -> Result<Self, TextError> {
        match rig {
            Some(rig) => Ok(Self { skeleton: Skeleton::of_character(rig)?, ..self }),
            None => Ok(self),
        }
    }

    /// Content from the texts that a welcome or a replay carries.
    ///
    /// # Errors
    /// If a text cannot be read, and as for [`Content::new`].
    #[doc(hidden)]
    pub fn from_texts(rules: &str, weapons: &[String], level: Arc<Level>) -> Result<Self, TextError> {
        let weapons = weapons.iter().map(|text| Weapon::from_toml(text)).collect::<Result<_, _>>()?;
        Self::new(Rules::from_toml(rules)?, weapons, level)
    }

    /// The same content, with a Luau script as its game mode. `file` names the script in errors.
    pub fn with_script(self, file: &str, source: &str) -> Self {
        // Clients and replays learn the mode's name, and not where it lies on the server.
        let name = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let script = ModeScript { file: file.to_owned(), source: source.to_owned() };
        Self { script: Some(Arc::new(script)), ..self.with_mode_name(&name) }
    }

    /// The same content, for a mode of this name that has no script of the user's.
    #[doc(hidden)]
    pub fn with_mode_name(mut self, name: &str) -> Self {
        self.rules.game.mode = Some(name.to_owned());
        Self { script: None, ..self }
    }

    /// The game mode's script, unless the mode is built in.
    #[doc(hidden)]
    pub fn script(&self) -> Option<&ModeScript> {
        self.script.as_deref()
    }

    /// Each weapon as TOML.
    #[doc(hidden)]
    pub fn weapon_texts(&self) -> Vec<String> {
        self.weapons.iter().map(|weapon| weapon.to_toml()).collect()
    }

    /// The same content, with `weapon` in place of the one of its name, and that one's place.
    ///
    /// # Errors
    /// If no weapon has that name.
    #[doc(hidden)]
    pub fn with_weapon(&self, weapon: Weapon) -> Result<(Self, WeaponId), TextError> {
        let unknown = || format!("there is no weapon {:?}; the weapons are {}", weapon.name(), self.weapon_names());
        let id = self.weapon_named(weapon.name()).ok_or_else(|| TextError::whole(unknown()))?;
        let mut changed = self.clone();
        changed.weapons[usize::from(id.0)] = Arc::new(weapon);
        Ok((changed, id))
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The level.
    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    /// The shapes of players' hitboxes.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The weapon with this place in the list.
    pub fn weapon(&self, id: WeaponId) -> Option<&Arc<Weapon>> {
        self.weapons.get(usize::from(id.0))
    }

    /// Every weapon, with its place in the list.
    pub fn weapons(&self) -> impl Iterator<Item = (WeaponId, &Weapon)> {
        (0..=u8::MAX).map(WeaponId).zip(self.weapons.iter().map(Arc::as_ref))
    }

    /// The weapon of this name, in any letter case.
    pub fn weapon_named(&self, name: &str) -> Option<WeaponId> {
        self.weapons.iter().position(|weapon| weapon.name().eq_ignore_ascii_case(name)).map(|at| WeaponId(at as u8))
    }

    /// The kit of these weapons, if there are one to four and all exist.
    #[doc(hidden)]
    pub fn kit(&self, ids: &[WeaponId]) -> Option<Kit> {
        let weapons = ids.iter().map(|&id| self.weapon(id).cloned()).collect::<Option<_>>()?;
        (1..=weapon::MAX_SLOTS).contains(&ids.len()).then(|| Kit { ids: ids.to_vec(), weapons })
    }

    /// The names of the weapons, as a list for a message.
    #[doc(hidden)]
    pub fn weapon_names(&self) -> String {
        self.weapons.iter().map(|weapon| weapon.name()).collect::<Vec<_>>().join(", ")
    }
}

fn loadout_of_each<'a>(weapons: impl Iterator<Item = &'a Weapon>) -> Vec<Loadout> {
    weapons.map(|weapon| Loadout::new(weapon.name(), &[weapon.name()])).collect()
}
