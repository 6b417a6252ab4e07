//! The latest events of all matches, numbered, for the game's backend to follow.
//!
//! Writing never waits for a reader. A reader that falls behind sees a gap in the numbers.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use boresight_shared::ids::Team;
use crossbeam_queue::SegQueue;
use serde::Serialize;

use super::bans::Ban;
use super::limits::Network;
use super::locked;
pub use super::report::MatchLabel;
use super::report::{PlayerLine, RecordLine, Variables, Winner};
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
    /// A line for a stream that has been silent. It repeats the number of the last event, and is not kept.
    pub fn heartbeat(seq: u64) -> Self {
        Self { seq, unix_ms: unix_now().as_millis() as u64, label: None, event: JournalEvent::Heartbeat }
    }

    pub fn match_id(&self) -> &str {
        self.label.as_ref().map_or("", |label| &label.match_id)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an entry is plain data")
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum JournalEvent {
    MatchStarted {
        map: String,
        replay: Option<String>,
    },
    PlayerJoined {
        identity: String,
        claimed_legacy_identity: Option<String>,
        name: String,
        team: Option<Team>,
    },
    PlayerLeft {
        identity: String,
    },
    Kill {
        victim: String,
        killer: Option<String>,
        weapon: Option<String>,
        part: Option<&'static str>,
    },
    Phase {
        phase: &'static str,
        round: Option<u16>,
        winner: Option<Winner>,
    },
    ModePhase {
        phase: String,
    },
    Record(RecordLine),
    Chat {
        identity: String,
        team_only: bool,
        text: String,
    },
    MatchEnded(Box<MatchResult>),
    MatchChecked(MatchCheck),
    PlayerReported {
        identity: String,
        reporter: Option<String>,
        by_player: bool,
        reason: String,
        replay: Option<String>,
    },
    PlayerKicked {
        identity: String,
        reason: String,
        author: Option<String>,
    },
    Banned(Ban),
    Unbanned {
        identity: Option<String>,
        address: Option<Network>,
        author: Option<String>,
    },
    Draining,
    Heartbeat,
}

/// What the cheat checks have made of a match.
#[derive(Debug, Serialize)]
pub struct MatchCheck {
    pub match_id: String,
    pub replay: String,
    pub players: usize,
    pub flagged: Vec<FlaggedPlayer>,
    pub pinned: bool,
}

#[derive(Debug, Serialize)]
pub struct FlaggedPlayer {
    pub identity: String,
    pub name: String,
    pub verdict: &'static str,
    pub checks: Vec<&'static str>,
    pub false_alarm_rate: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct MatchResult {
    pub cause: Ending,
    pub map: String,
    pub seconds: f64,
    pub winner: Option<Winner>,
    pub players: Vec<PlayerLine>,
    pub replay: Option<String>,
    pub mode: Option<String>,
    /// Why the mode failed.
    pub error: Option<String>,
    /// The mode's variables: those of the match, and those of each team.
    pub variables: Variables,
    pub teams: BTreeMap<Team, Variables>,
    pub records: Vec<RecordLine>,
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
    ModeError,
}

type ResultListener = Box<dyn Fn(Arc<Entry>) + Send + Sync>;

#[derive(Default)]
pub struct Journal {
    entries: Mutex<VecDeque<Arc<Entry>>>,
    /// Entries that have no number yet, since another thread had the lock. A tick does not wait for that.
    waiting: SegQueue<Entry>,
    result_listener: OnceLock<ResultListener>,
}

impl fmt::Debug for Journal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Journal").field("last_seq", &self.last_seq()).finish_non_exhaustive()
    }
}

impl Journal {
    pub fn write(&self, label: Option<&MatchLabel>, event: JournalEvent) {
        let entry = Entry { seq: 0, unix_ms: unix_now().as_millis() as u64, label: label.cloned(), event };
        let is_result = matches!(entry.event, JournalEvent::MatchEnded(_));
        if !is_result && self.waiting.len() < MAX_ENTRIES {
            self.waiting.push(entry);
            if let Ok(mut entries) = self.entries.try_lock() {
                self.append_waiting(&mut entries);
            }
            return;
        }
        let entry = append(&mut self.entries(), entry);
        if is_result && let Some(listener) = self.result_listener.get() {
            listener(entry);
        }
    }

    /// Has each match's result handed to `listener`, on the match's worker, so it must not wait.
    /// Only the first listener counts.
    pub fn on_result(&self, listener: impl Fn(Arc<Entry>) + Send + Sync + 'static) {
        self.result_listener.get_or_init(|| Box::new(listener));
    }

    pub fn last_seq(&self) -> u64 {
        self.entries().back().map_or(0, |last| last.seq)
    }

    /// Some of the entries that follow number `seq`.
    pub fn after(&self, seq: u64) -> Vec<Arc<Entry>> {
        let entries = self.entries();
        let first = entries.partition_point(|entry| entry.seq <= seq);
        entries.range(first..).take(MAX_READ_AT_ONCE).cloned().collect()
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Arc<Entry>>> {
        let mut entries = locked(&self.entries);
        self.append_waiting(&mut entries);
        entries
    }

    fn append_waiting(&self, entries: &mut VecDeque<Arc<Entry>>) {
        while let Some(entry) = self.waiting.pop() {
            append(entries, entry);
        }
    }
}

/// Numbers an entry, and adds it.
fn append(entries: &mut VecDeque<Arc<Entry>>, entry: Entry) -> Arc<Entry> {
    let seq = entries.back().map_or(1, |last| last.seq + 1);
    if entries.len() >= MAX_ENTRIES {
        entries.pop_front();
    }
    let entry = Arc::new(Entry { seq, ..entry });
    entries.push_back(entry.clone());
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_does_not_wait_for_the_lock_and_its_entry_is_not_lost() {
        let journal = Journal::default();
        let held = journal.entries();
        journal.write(None, JournalEvent::Draining);
        drop(held);
        assert_eq!(journal.after(0).iter().map(|entry| entry.seq).collect::<Vec<_>>(), [1]);
    }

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
