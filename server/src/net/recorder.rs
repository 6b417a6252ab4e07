//! Compresses and writes replays on a thread of its own, so that no disk can hold up a tick.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use boresight_replay::{Batch, Batcher, Frame, Header, Writer};

use super::stats::Stats;

/// Seconds of matches that can wait for the disk.
const QUEUE_LENGTH: usize = 4096;
/// The most paths that are kept to be reported at the end.
const MAX_REPORTED: usize = 1000;

enum Job {
    Begin(Box<Header>),
    Write(Batch),
    Finish,
}

/// The way to the recording thread, which ends when this and every recording have been dropped.
#[derive(Clone, Debug)]
pub struct Recorder {
    jobs: SyncSender<(u64, Job)>,
    stats: Arc<Stats>,
}

/// The replay of one match. Dropping it finishes the file.
pub struct Recording {
    recorder: Recorder,
    id: u64,
    batcher: Batcher,
    has_gap: AtomicBool,
}

impl Recorder {
    /// Starts the thread, which returns the paths of the latest replays that it finished.
    pub fn start(folder: &Path, stats: Arc<Stats>) -> io::Result<(Self, JoinHandle<Vec<PathBuf>>)> {
        std::fs::create_dir_all(folder)?;
        let (jobs, queue) = sync_channel(QUEUE_LENGTH);
        let (folder, counted) = (folder.to_owned(), stats.clone());
        let thread = std::thread::Builder::new()
            .name("recorder".into())
            .spawn(move || write_replays(&folder, &queue, &counted))?;
        Ok((Self { jobs, stats }, thread))
    }

    pub fn begin(&self, header: &Header) -> Recording {
        let batcher = Batcher::new(header.tick_rate);
        let recording =
            Recording { recorder: self.clone(), id: header.match_id.0, batcher, has_gap: AtomicBool::new(false) };
        recording.send(Job::Begin(Box::new(header.clone())));
        recording
    }
}

impl Recording {
    pub fn push(&mut self, frame: &Frame) {
        if let Some(batch) = self.batcher.push(frame) {
            self.send(Job::Write(batch));
        }
    }

    fn send(&self, job: Job) {
        if self.recorder.jobs.try_send((self.id, job)).is_err() && !self.has_gap.swap(true, Ordering::Relaxed) {
            self.recorder.stats.replays_failed.add(1);
            tracing::error!("the disk is too slow: a replay will lack some of its match");
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(batch) = self.batcher.flush() {
            self.send(Job::Write(batch));
        }
        // A match that broke off with a panic did not end in good order.
        if !std::thread::panicking() {
            self.send(Job::Finish);
        }
    }
}

fn write_replays(folder: &Path, queue: &Receiver<(u64, Job)>, stats: &Stats) -> Vec<PathBuf> {
    let (mut open, mut finished) = (BTreeMap::<u64, (PathBuf, Writer<File>)>::new(), Vec::new());
    for (id, job) in queue {
        let (path, written) = match (job, open.remove(&id)) {
            (Job::Begin(header), _) => {
                let path = folder.join(file_name(&header));
                let writer = File::create_new(&path).and_then(|file| Writer::new(file, &header));
                (path, writer.map(Some))
            }
            (Job::Write(batch), Some((path, mut writer))) => (path, writer.write(&batch).map(|()| Some(writer))),
            (Job::Finish, Some((path, writer))) => {
                (path, writer.finish().and_then(|file| file.sync_all()).map(|()| None))
            }
            (_, None) => continue,
        };
        match written {
            Ok(Some(writer)) => _ = open.insert(id, (path, writer)),
            Ok(None) => {
                tracing::info!(path = %path.display(), "a replay is finished");
                finished.drain(..(finished.len() + 1).saturating_sub(MAX_REPORTED));
                finished.push(path);
            }
            Err(error) => {
                stats.replays_failed.add(1);
                tracing::error!(path = %path.display(), %error, "a replay cannot be written; the match goes on without it");
            }
        }
    }
    finished
}

/// Such as `20260301T201500Z-0123456789abcdef.replay`, so that names sort by time.
pub fn file_name(header: &Header) -> String {
    let started = SystemTime::UNIX_EPOCH + Duration::from_millis(header.started_unix_ms);
    let time = humantime::format_rfc3339_seconds(started).to_string().replace(['-', ':'], "");
    format!("{time}-{}.replay", header.match_id)
}
