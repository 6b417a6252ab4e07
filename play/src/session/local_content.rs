//! Puts the content of a local match together, with the weapons that the player asked for.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use boresight_client::assist::{Grant, Technique};
use boresight_client::{Content, Weapon};
use boresight_server::content::{Loadout, read_weapon};

use super::range;
use super::watch::WatchedPath;
use crate::arguments::Arguments;

const SLOTS: usize = 4;
const LOADOUT: &str = "boresight-play";
const FOR_A_MATCH: [&str; SLOTS] = ["rifle", "marksman", "shotgun", "launcher"];
const FOR_THE_RANGE: [&str; SLOTS] = ["rifle", "carbine", "spiral", "marksman"];

pub struct LocalContent {
    pub content: Content,
    /// What the player asks the host for.
    pub loadout: Option<String>,
    /// Where the weapons that can change come from.
    pub sources: Vec<WatchedPath>,
}

impl LocalContent {
    pub fn load(arguments: &Arguments) -> anyhow::Result<Self> {
        let files = arguments.content.sources();
        let is_range = arguments.local.range;
        let given = files.load(|rules| arguments.content.adjust(rules))?;
        let mut weapons: Vec<_> = given.weapons().map(|(_, weapon)| weapon.clone()).collect();
        let mut sources: Vec<_> = files.weapons.iter().cloned().map(WatchedPath::Folder).collect();
        let mut carried = Vec::new();
        for wish in &arguments.weapon {
            carried.extend(find(wish, &given, &mut weapons, &mut sources)?);
        }
        ensure!(carried.len() <= SLOTS, "a player carries up to {SLOTS} weapons, not {}", carried.len());

        let mut rules = given.rules().clone();
        if is_range {
            range::adjust(&mut rules);
        }
        if arguments.local.assist {
            rules.assist.controller = Grant::of(Technique::ALL);
        }
        // With a rules file, the player is dealt a loadout as on a server.
        if carried.is_empty() && files.rules.is_none() {
            carried = match files.weapons {
                Some(_) => rules.loadouts.iter().flat_map(|loadout| loadout.weapons.clone()).take(SLOTS).collect(),
                None => if is_range { FOR_THE_RANGE } else { FOR_A_MATCH }.map(String::from).into(),
            };
        }
        let loadout = (!carried.is_empty()).then(|| {
            rules.loadouts.push(Loadout::new(LOADOUT, &carried.iter().map(String::as_str).collect::<Vec<_>>()));
            LOADOUT.to_owned()
        });
        let level = if is_range { Arc::new(range::level()) } else { given.level().clone() };
        let mut content = Content::new(rules, weapons, level)?.with_character(given.skeleton().rig().cloned())?;
        if let Some(script) = given.script() {
            content = content.with_script(&script.file, &script.source);
        }
        Ok(Self { content, loadout, sources })
    }
}

/// The names of the weapons that `wish` stands for. A file's weapon joins `weapons`, and the file joins `sources`.
fn find(
    wish: &str,
    given: &Content,
    weapons: &mut Vec<Weapon>,
    sources: &mut Vec<WatchedPath>,
) -> anyhow::Result<Vec<String>> {
    let path = Path::new(wish);
    if given.weapon_named(wish).is_some() {
        return Ok(vec![wish.to_owned()]);
    }
    if let Some(loadout) = given.rules().loadouts.iter().find(|loadout| loadout.name.eq_ignore_ascii_case(wish)) {
        return Ok(loadout.weapons.clone());
    }
    let is_file = path.exists() || path.extension().is_some() || path.components().count() > 1;
    let weapon = is_file.then(|| read_weapon(path)).transpose()?.with_context(|| {
        let names: Vec<_> = weapons.iter().map(Weapon::name).collect();
        format!("there is no weapon or file {wish:?}; the weapons are {}", names.join(", "))
    })?;
    let name = weapon.name().to_owned();
    let is_taken =
        |source: &WatchedPath| matches!(source, WatchedPath::File(_, taken) if taken.eq_ignore_ascii_case(&name));
    ensure!(!sources.iter().any(is_taken), "{wish}: another file is named {name:?} too; give one a new `name`");
    weapons.retain(|known| !known.name().eq_ignore_ascii_case(&name));
    weapons.push(weapon);
    sources.push(WatchedPath::File(path.to_owned(), name.clone()));
    Ok(vec![name])
}
