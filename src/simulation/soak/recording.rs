//! The soak's replay, on a disk that can be slow or full, and the invariants on what ends up there.

use std::collections::BTreeMap;
use std::io::{self, Write};

use boresight_audit::{Audit, Check, examine};
use boresight_client_sim::bot::Spec;
use boresight_replay::{Batcher, Frame, Header, Reader, Writer};
use boresight_server::Mismatch;

use super::violation::Violation;

/// The checks that rest on what the server refused. The others judge aim, which light bots do not have as people do.
const RULE_CHECKS: [Check; 4] = [Check::ViewTime, Check::FastClock, Check::Hoarding, Check::ImpossibleFields];

/// How a match ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchEnd {
    Limit,
    /// The server is killed, so the replay breaks off.
    Crash,
}

/// A replay that is being written, as a dedicated server writes it.
#[derive(Debug)]
pub struct Recording {
    batcher: Batcher,
    writer: Writer<Disk>,
    /// While the disk is too slow, the server's queue is full and this many more batches are dropped.
    batches_to_drop: u32,
    has_lost_frames: bool,
}

#[derive(Debug, Default)]
struct Disk {
    bytes: Vec<u8>,
    /// Set once it is nearly full.
    free_bytes: Option<usize>,
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(self.free_bytes.unwrap_or(usize::MAX));
        self.free_bytes = self.free_bytes.map(|free_bytes| free_bytes - count);
        self.bytes.extend_from_slice(&bytes[..count]);
        if count == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(count) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Recording {
    pub fn new(header: &Header) -> Self {
        let writer = Writer::new(Disk::default(), header).expect("an empty disk has room");
        Self { batcher: Batcher::new(header.tick_rate), writer, batches_to_drop: 0, has_lost_frames: false }
    }

    pub fn slow_down(&mut self, batches: u32) {
        self.batches_to_drop = batches;
    }

    pub fn fill_up(&mut self, free_bytes: usize) {
        self.writer.get_mut().free_bytes.get_or_insert(free_bytes);
    }

    /// What has reached the disk.
    pub fn into_file(mut self) -> Vec<u8> {
        if let Some(batch) = self.batcher.flush() {
            // It holds the failure. A full disk loses it.
            _ = self.writer.write(&batch);
        }
        std::mem::take(&mut self.writer.get_mut().bytes)
    }

    pub fn push(&mut self, frame: &Frame) {
        let Some(batch) = self.batcher.push(frame) else { return };
        let is_dropped = self.batches_to_drop > 0;
        self.batches_to_drop = self.batches_to_drop.saturating_sub(1);
        self.has_lost_frames |= is_dropped || self.writer.write(&batch).is_err();
    }

    /// Ends the replay in good order or, after a crash, where it is. `honest` holds the honest players by identity.
    pub fn check(&mut self, end: MatchEnd, honest: &BTreeMap<String, Spec>) -> Result<(), Violation> {
        let mut is_whole = end == MatchEnd::Limit && !self.has_lost_frames;
        if is_whole {
            is_whole = self.batcher.flush().is_none_or(|batch| self.writer.write(&batch).is_ok())
                && self.writer.mark_complete().is_ok();
        }
        let file = &self.writer.get_mut().bytes[..];

        let mut reader = Reader::new(file).map_err(|_| Violation::ReplayUnreadable)?;
        match boresight_server::verify(&mut reader).map_err(|_| Violation::ReplayUnreadable)?.mismatch {
            Some((_, Mismatch::Damaged)) if self.has_lost_frames => {}
            Some((tick, mismatch)) => return Err(Violation::ReplayDiffers(tick, mismatch)),
            None => {}
        }
        if reader.is_complete() != is_whole {
            return Err(Violation::ReplayMislabelled);
        }

        let mut audit = Audit::default();
        audit.add("soak", examine(file));
        for player in audit.report().players {
            let Some(spec) = honest.get(&player.id) else { continue };
            let counts = |check: &Check| !spec.light || RULE_CHECKS.contains(check);
            if let Some(check) = player.findings.iter().map(|finding| finding.check).find(counts) {
                return Err(Violation::HonestPlayerFlagged { name: player.name, check: check.name() });
            }
        }
        Ok(())
    }
}
