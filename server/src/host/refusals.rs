//! Collects what was refused or clamped for one client between two ticks.

use boresight_shared::command::Press;
use boresight_shared::frame::{Reason, Refusal};
use boresight_shared::ids::PlayerId;
use boresight_shared::time::Tick;

/// Presses get an entry each, up to this many entries. All else shares one entry for each reason.
const MAX_ENTRIES: usize = 24;

#[derive(Debug)]
pub struct Refusals {
    player: PlayerId,
    entries: Vec<Refusal>,
}

impl Refusals {
    pub fn new(player: PlayerId) -> Self {
        Self { player, entries: Vec::new() }
    }

    pub fn add(&mut self, reason: Reason) {
        self.add_timed(reason, 0, None);
    }

    pub fn add_timed(&mut self, reason: Reason, off_by_us: i64, press: Option<(Tick, Press)>) {
        let off_by_us = off_by_us.unsigned_abs().min(u32::MAX.into()) as u32;
        let stands_alone = press.is_some() && self.entries.len() < MAX_ENTRIES;
        match self.entries.iter_mut().find(|entry| entry.reason == reason && !stands_alone) {
            Some(entry) => {
                entry.count = entry.count.saturating_add(1);
                entry.off_by_us = entry.off_by_us.max(off_by_us);
            }
            None => self.entries.push(Refusal::once(self.player, reason, off_by_us, press)),
        }
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Refusal> {
        self.entries.drain(..)
    }
}
