//! Finds the weapons that a player asks for among those that the rules offer.

use boresight_shared::content::{Content, WeaponId};
use boresight_shared::rules::Loadout;

/// The rules offer nothing of the name that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadoutError {
    /// Any one weapon may be asked for, and this is none of them.
    #[error("there is no weapon {requested:?}; the weapons are {offered}")]
    NoSuchWeapon {
        /// The name that was asked for.
        requested: String,
        /// The names on offer.
        offered: String,
    },
    /// Only loadouts may be asked for, and this is none of them.
    #[error("there is no loadout {requested:?}; the loadouts are {offered}")]
    NoSuchLoadout {
        /// The name that was asked for.
        requested: String,
        /// The names on offer.
        offered: String,
    },
}

/// The weapons of the loadout or weapon that is `requested`. Without a request, loadouts are dealt by `serial` in turn.
///
/// # Errors
/// If the rules offer nothing of that name.
pub fn deal_loadout(content: &Content, requested: Option<&str>, serial: u32) -> Result<Vec<WeaponId>, LoadoutError> {
    let loadouts = &content.rules().loadouts;
    let weapons_of = |loadout: &Loadout| loadout.weapons.iter().filter_map(|name| content.weapon_named(name)).collect();
    let Some(requested) = requested else { return Ok(weapons_of(&loadouts[serial as usize % loadouts.len()])) };
    if let Some(loadout) = loadouts.iter().find(|loadout| loadout.name.eq_ignore_ascii_case(requested)) {
        return Ok(weapons_of(loadout));
    }
    if content.rules().any_weapon == Some(true) {
        let unknown = || LoadoutError::NoSuchWeapon { requested: requested.into(), offered: content.weapon_names() };
        return content.weapon_named(requested).map(|weapon| vec![weapon]).ok_or_else(unknown);
    }
    // A weapon's name stands for the first loadout that starts with it in hand.
    let starting_with_it = loadouts.iter().find(|loadout| loadout.weapons[0].eq_ignore_ascii_case(requested));
    starting_with_it.map(weapons_of).ok_or_else(|| {
        let names: Vec<_> = loadouts.iter().map(|loadout| loadout.name.as_str()).collect();
        LoadoutError::NoSuchLoadout { requested: requested.into(), offered: names.join(", ") }
    })
}
