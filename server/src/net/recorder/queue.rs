//! The queue between the matches and the recording thread.
//!
//! Permits bound it. Frames that get none are lost, but closing a replay needs none, so no file is left open.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use boresight_replay::{Batch, Batcher, Frame, Header};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::net::start_error::MAX_MATCHES;
use crate::net::stats::Stats;

/// Seconds of matches that can wait for the disk.
const MAX_WAITING_BATCHES: usize = 4096;
/// Replays that have begun and are not closed yet: each running match's, and the one before it.
const MAX_OPEN_REPLAYS: usize = 2 * MAX_MATCHES;

pub enum Job {
    /// The permit is kept until the replay is closed.
    Begin {
        header: Box<Header>,
        loss: Arc<Loss>,
        permit: OwnedSemaphorePermit,
    },
    Write {
        id: u64,
        batch: Batch,
        _permit: OwnedSemaphorePermit,
    },
    /// `has_ended` is false for a match that broke off.
    Close {
        id: u64,
        has_ended: bool,
    },
}

/// Whether a replay lacks some of its match. Either end of the queue can lose frames, and the replay counts once.
pub struct Loss {
    has_happened: AtomicBool,
    stats: Arc<Stats>,
}

impl Loss {
    /// Returns whether this was the first.
    pub fn record(&self) -> bool {
        let is_first = !self.has_happened.swap(true, Ordering::Relaxed);
        self.stats.replays_failed.add(is_first.into());
        is_first
    }

    pub fn has_happened(&self) -> bool {
        self.has_happened.load(Ordering::Relaxed)
    }
}

/// The sending end. The queue ends when this and every recording have been dropped.
#[derive(Clone, Debug)]
pub struct Recorder {
    jobs: Sender<Job>,
    batches: Arc<Semaphore>,
    replays: Arc<Semaphore>,
    stats: Arc<Stats>,
}

/// The replay of one match. Dropping it closes the file.
pub struct Recording {
    /// `None` if the queue had no room for another replay.
    recorder: Option<Recorder>,
    id: u64,
    batcher: Batcher,
    loss: Arc<Loss>,
    has_broken_off: bool,
}

impl Recorder {
    pub fn new(stats: Arc<Stats>) -> (Self, Receiver<Job>) {
        Self::with_limits(stats, MAX_WAITING_BATCHES, MAX_OPEN_REPLAYS)
    }

    pub(super) fn with_limits(stats: Arc<Stats>, batches: usize, replays: usize) -> (Self, Receiver<Job>) {
        let (jobs, queue) = channel();
        let batches = Arc::new(Semaphore::new(batches));
        let replays = Arc::new(Semaphore::new(replays));
        (Self { jobs, batches, replays, stats }, queue)
    }

    pub fn begin(&self, header: &Header) -> Recording {
        let mut recording = Recording {
            recorder: None,
            id: header.match_id.0,
            batcher: Batcher::new(header.tick_rate),
            loss: Arc::new(Loss { has_happened: AtomicBool::new(false), stats: self.stats.clone() }),
            has_broken_off: false,
        };
        match self.replays.clone().try_acquire_owned() {
            Ok(permit) => {
                self.send(Job::Begin { header: Box::new(header.clone()), loss: recording.loss.clone(), permit });
                recording.recorder = Some(self.clone());
            }
            Err(_) => recording.report_full_queue(),
        }
        recording
    }

    /// This fails only if the recording thread has, and the server's health shows that.
    fn send(&self, job: Job) {
        _ = self.jobs.send(job);
    }
}

impl Recording {
    pub fn push(&mut self, frame: &Frame) {
        if let Some(batch) = self.batcher.push(frame) {
            self.enqueue(batch);
        }
    }

    /// Closes the replay of a match that failed. It keeps its frames, and reads as incomplete.
    pub fn break_off(mut self) {
        self.has_broken_off = true;
    }

    fn enqueue(&self, batch: Batch) {
        let Some(recorder) = &self.recorder else { return };
        match recorder.batches.clone().try_acquire_owned() {
            Ok(permit) => recorder.send(Job::Write { id: self.id, batch, _permit: permit }),
            Err(_) => self.report_full_queue(),
        }
    }

    fn report_full_queue(&self) {
        if self.loss.record() {
            tracing::error!("the disk is too slow: a replay will lack some of its match");
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(batch) = self.batcher.flush() {
            self.enqueue(batch);
        }
        if let Some(recorder) = &self.recorder {
            let has_ended = !self.has_broken_off && !std::thread::panicking();
            recorder.send(Job::Close { id: self.id, has_ended });
        }
    }
}
