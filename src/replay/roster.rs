//! Who holds which slot as a replay goes on, and finding a player by what somebody calls it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::bail;
use boresight_replay::{Entrant, Event, Frame, PlayerId};
use boresight_shared::text::printable;

/// The most players that an error lists.
const LISTED: usize = 20;

/// The last player in each slot. One who has left stays until the slot is taken, since late events can name it.
#[derive(Clone, Default)]
pub struct Roster(BTreeMap<PlayerId, Entrant>);

impl Roster {
    /// Call it with each frame, before looking at that.
    pub fn follow(&mut self, frame: &Frame) {
        for event in &frame.events {
            if let Event::Joined(entrant) = event {
                self.seat(entrant);
            }
        }
    }

    pub fn seat(&mut self, entrant: &Entrant) {
        self.0.insert(entrant.player, entrant.clone());
    }

    pub fn name(&self, slot: PlayerId) -> String {
        self.0.get(&slot).map_or_else(|| format!("slot {}", slot.0), |entrant| printable(&entrant.name))
    }

    /// The slot in which a player last joined, unless another has taken that.
    pub fn slot_of(&self, identity: &str) -> Option<PlayerId> {
        let seats = self.0.values().filter(|entrant| entrant.identity == identity);
        seats.max_by_key(|entrant| entrant.serial).map(|entrant| entrant.player)
    }

    /// Empty if nobody has joined in the slot.
    pub fn identity(&self, slot: PlayerId) -> &str {
        self.0.get(&slot).map_or("", |entrant| &entrant.identity)
    }
}

/// The identity of the one player in the replay that has `wanted` as its id, or else as its name.
pub fn find_player(path: &Path, wanted: &str) -> anyhow::Result<String> {
    let mut everyone = Vec::new();
    for event in super::open(path)?.flat_map(|frame| frame.events) {
        if let Event::Joined(entrant) = event {
            everyone.push((entrant.identity, printable(&entrant.name)));
        }
    }
    everyone.sort();
    everyone.dedup();
    let is_named = |(id, name): &(String, String), rule: usize| match rule {
        0 => id == wanted,
        1 => name == wanted,
        _ => name.to_lowercase() == wanted.trim().to_lowercase(),
    };
    for rule in 0..3 {
        let mut found: Vec<_> = everyone.iter().filter(|one| is_named(one, rule)).map(|(id, _)| id.as_str()).collect();
        found.dedup();
        match found[..] {
            [] => {}
            [only] => return Ok(only.to_owned()),
            _ => bail!(
                "{}: several players are named {wanted:?}; give one of their ids: {}",
                path.display(),
                listed(found)
            ),
        }
    }
    let names = everyone.iter().map(|(_, name)| name.as_str()).collect();
    bail!("{}: no player has the name or id {wanted:?}; there are: {}", path.display(), listed(names))
}

fn listed(mut items: Vec<&str>) -> String {
    items.sort();
    let more = if items.len() > LISTED { ", …" } else { "" };
    items.truncate(LISTED);
    if items.is_empty() { "none".to_owned() } else { printable(&items.join(", ")) + more }
}
