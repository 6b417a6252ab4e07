//! Whom a player has lately hit. Like a flinch, a hit counts once the player's view has reached it, when both ends know it.

use std::collections::VecDeque;

use crate::ids::PlayerId;
use crate::time::Tick;

/// More than any weapon lands in the time for which hits are remembered.
const KEPT: usize = 64;

/// One player's latest hits, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Hits(VecDeque<(Tick, PlayerId)>);

impl Hits {
    /// Notes that `victim` was hurt in `tick`.
    pub fn note(&mut self, tick: Tick, victim: PlayerId) {
        if self.0.len() >= KEPT {
            self.0.pop_front();
        }
        self.0.push_back((tick, victim));
    }

    /// The latest hit: its tick and its victim.
    pub fn latest(&self) -> Option<(Tick, PlayerId)> {
        self.0.back().copied()
    }

    /// How many ticks before `seen` the last hit on `victim` was.
    pub(super) fn ticks_since(&self, victim: PlayerId, seen: Tick) -> Option<i64> {
        self.0.iter().rev().find(|hit| hit.1 == victim && hit.0 <= seen).map(|hit| seen.since(hit.0))
    }
}
