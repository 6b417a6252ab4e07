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
        let folder = folder.to_owned();
        let counted = stats.clone();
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
    let mut open = BTreeMap::<u64, ReplayFile>::new();
    let mut finished = Vec::new();
    for (id, job) in queue {
        match job {
            Job::Begin(header) => {
                let tape =
                    ReplayFile { path: folder.join(file_name(&header)), header, writer: None, has_failed: false };
                open.entry(id).or_insert(tape).write(stats, |_| Ok(()));
            }
            Job::Write(batch) => {
                if let Some(tape) = open.get_mut(&id) {
                    tape.write(stats, |it| it.write(&batch));
                }
            }
            Job::Finish => {
                finished.extend(open.remove(&id).and_then(|tape| tape.finish(stats)));
                finished.drain(..finished.len().saturating_sub(MAX_REPORTED));
            }
        }
    }
    finished
}

/// One replay on its way to the disk. A failure is not final: readers step over the gap once there is room again.
struct ReplayFile {
    path: PathBuf,
    header: Box<Header>,
    writer: Option<Writer<File>>,
    has_failed: bool,
}

impl ReplayFile {
    fn write(&mut self, stats: &Stats, write: impl FnOnce(&mut Writer<File>) -> io::Result<()>) {
        let writer = self.writer.take().map_or_else(|| self.create(), Ok);
        if let Err(error) = writer.and_then(|writer| write(self.writer.insert(writer))) {
            self.report(stats, &error);
        }
    }

    fn create(&self) -> io::Result<Writer<File>> {
        // Half a header is of no use, and would stand in the way of the next try.
        Writer::new(File::create_new(&self.path)?, &self.header).inspect_err(|_| _ = std::fs::remove_file(&self.path))
    }

    fn finish(mut self, stats: &Stats) -> Option<PathBuf> {
        let writer = self.writer.take()?;
        // Without its end, a replay that lost its last seconds still reads as incomplete.
        if !self.has_failed {
            match writer.finish().and_then(|file| file.sync_all()) {
                Ok(()) => tracing::info!(path = %self.path.display(), "a replay is finished"),
                Err(error) => self.report(stats, &error),
            }
        }
        Some(self.path)
    }

    fn report(&mut self, stats: &Stats, error: &io::Error) {
        if !std::mem::replace(&mut self.has_failed, true) {
            stats.replays_failed.add(1);
            let path = self.path.display();
            tracing::error!(%path, %error, "a replay cannot be written; the match goes on, and recording resumes when it can");
        }
    }
}

/// Such as `20260301T201500Z-0123456789abcdef.replay`, so that names sort by time.
pub fn file_name(header: &Header) -> String {
    let started = SystemTime::UNIX_EPOCH + Duration::from_millis(header.started_unix_ms);
    let time = humantime::format_rfc3339_seconds(started).to_string().replace(['-', ':'], "");
    format!("{time}-{}.replay", header.match_id)
}

#[cfg(test)]
mod tests {
    use boresight_replay::Reader;

    use super::*;
    use crate::content::Sources;
    use crate::host::{Host, Setup, Venue};

    #[test]
    fn recording_resumes_once_the_disk_takes_it() {
        let host = Host::new(&Venue::new(Sources::default().load(|_| ()).unwrap()), &Setup::new([1; 32], [2; 32]));
        let dir = tempfile::tempdir().unwrap();
        let stats = Stats::default();
        let header = Box::new(host.header().clone());
        let mut batcher = Batcher::new(header.tick_rate);
        let mut frame = Frame::default();
        frame.tick = header.start_tick;
        let mut next_batch = || loop {
            frame.tick = frame.tick + 1;
            if let Some(batch) = batcher.push(&frame) {
                return batch;
            }
        };
        let mut tape = ReplayFile { path: dir.path().join("later/m"), header, writer: None, has_failed: false };
        for second in 0..5 {
            if second == 2 {
                std::fs::create_dir(dir.path().join("later")).unwrap();
            }
            let batch = next_batch();
            tape.write(&stats, |writer| writer.write(&batch));
        }
        let mut reader = Reader::new(File::open(tape.finish(&stats).unwrap()).unwrap()).unwrap();
        assert_eq!((reader.by_ref().count(), reader.is_complete(), stats.replays_failed.get()), (3 * 128, false, 1));
    }
}
