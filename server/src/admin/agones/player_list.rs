//! Works out which calls bring Agones' list `players` in line with who is connected. It makes none itself.
//!
//! Values that others put on the list, as an allocation can, are left alone.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// How long the sidecar has to apply a change, and the wait before a refused one is asked for again.
const SETTLE_TIME: Duration = Duration::from_secs(3);

pub struct Change {
    pub identity: String,
    pub is_addition: bool,
}

#[derive(Default)]
struct Player {
    /// Whether it is on the list, as far as is known.
    is_listed: bool,
    last_call: Option<Call>,
}

struct Call {
    at: Instant,
    was_accepted: bool,
}

/// Those who are connected, and those who were and may still be listed.
#[derive(Default)]
pub struct PlayerList(BTreeMap<String, Player>);

impl PlayerList {
    /// `shown` is the list as Kubernetes has it. Removals come first, since they make room.
    pub fn due_changes(
        &mut self,
        connected: &BTreeSet<&str>,
        shown: Option<&BTreeSet<&str>>,
        now: Instant,
    ) -> Vec<Change> {
        for &identity in connected {
            self.0.entry(identity.to_owned()).or_default();
        }
        let mut changes = Vec::new();
        self.0.retain(|identity, player| {
            player.last_call.take_if(|call| now >= call.at + SETTLE_TIME);
            if let (None, Some(shown)) = (&player.last_call, shown) {
                player.is_listed = shown.contains(identity.as_str());
            }
            let is_connected = connected.contains(identity.as_str());
            let may_call = player.last_call.as_ref().is_none_or(|call| call.was_accepted);
            if is_connected != player.is_listed && may_call {
                changes.push(Change { identity: identity.clone(), is_addition: is_connected });
            }
            is_connected || player.is_listed || player.last_call.is_some()
        });
        changes.sort_by_key(|change| change.is_addition);
        changes
    }

    pub fn record(&mut self, change: &Change, was_accepted: bool, now: Instant) {
        let Some(player) = self.0.get_mut(&change.identity) else { return };
        player.last_call = Some(Call { at: now, was_accepted });
        if was_accepted {
            player.is_listed = change.is_addition;
        }
    }
}
