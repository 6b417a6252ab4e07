//! The latest events of all matches, numbered, for the game's backend to follow.
//!
//! Writing never waits for a reader. A reader that falls behind sees a gap in the numbers.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use boresight_shared::ids::Team;
use serde::Serialize;

use super::locked;
pub use super::report::MatchLabel;
use super::report::{PlayerLine, Winner};
use super::token::unix_now;

const MAX_ENTRIES: usize = 8192;
const MAX_READ_AT_ONCE: usize = 256;

/// One line of the stream.
#[derive(Debug, Serialize)]
pub struct Entry {
    pub seq: u64,
    unix_ms: u64,
    #[serde(flatten)]
    label: Option<MatchLabel>,
    #[serde(flatten)]
    event: JournalEvent,
}

impl Entry {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an entry is plain data")
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum JournalEvent {
    MatchStarted { map: String, replay: Option<String> },
    PlayerJoined { identity: String, name: String, team: Option<Team> },
    PlayerLeft { identity: String },
    Kill { victim: String, killer: Option<String>, weapon: Option<String> },
    Phase { phase: &'static str, round: Option<u16>, winner: Option<Winner> },
    MatchEnded(Box<MatchResult>),
    Draining,
}

#[derive(Debug, Serialize)]
pub struct MatchResult {
    pub cause: Ending,
    pub map: String,
    pub seconds: f64,
    pub winner: Option<Winner>,
    pub players: Vec<PlayerLine>,
    pub replay: Option<String>,
}

/// Why a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Limit,
    Empty,
    MapChange,
    Shutdown,
    Failure,
}

#[derive(Debug, Default)]
pub struct Journal(Mutex<VecDeque<Arc<Entry>>>);

impl Journal {
    pub fn write(&self, label: Option<&MatchLabel>, event: JournalEvent) {
        let unix_ms = unix_now().as_millis() as u64;
        let mut entries = locked(&self.0);
        let seq = entries.back().map_or(1, |last| last.seq + 1);
        if entries.len() >= MAX_ENTRIES {
            entries.pop_front();
        }
        entries.push_back(Arc::new(Entry { seq, unix_ms, label: label.cloned(), event }));
    }

    pub fn last_seq(&self) -> u64 {
        locked(&self.0).back().map_or(0, |last| last.seq)
    }

    /// Some of the entries that follow number `seq`.
    pub fn after(&self, seq: u64) -> Vec<Arc<Entry>> {
        let entries = locked(&self.0);
        let first = entries.partition_point(|entry| entry.seq <= seq);
        entries.range(first..).take(MAX_READ_AT_ONCE).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_give_way() {
        let journal = Journal::default();
        for _ in 0..MAX_ENTRIES + 10 {
            journal.write(None, JournalEvent::Draining);
        }
        assert_eq!(journal.after(0)[0].seq, 11);
        assert_eq!(journal.after(journal.last_seq() - 1).len(), 1);
    }
}
