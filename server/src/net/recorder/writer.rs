//! The receiving end of the queue: turns its jobs into files.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use boresight_replay::{Batch, Header, MatchId, Writer};
use tokio::sync::OwnedSemaphorePermit;

use super::disk::Disk;
use super::queue::{Job, Loss};

/// The most paths that are kept to be reported at the end.
const MAX_REPORTED: usize = 1000;

/// Works until `jobs` ends, and returns the paths of the latest replays that it closed.
pub fn write_replays<D: Disk>(
    disk: &D,
    jobs: impl IntoIterator<Item = Job>,
    on_close: impl Fn(MatchId, &Path),
) -> Vec<PathBuf> {
    let mut open = BTreeMap::new();
    let mut closed = VecDeque::new();
    for job in jobs {
        match job {
            Job::Begin { header, loss, permit } => {
                let path = disk.path(&file_name(&header));
                let mut replay = OpenReplay { disk, path, header, writer: None, loss, _permit: permit };
                replay.create_file();
                open.insert(replay.header.match_id.0, replay);
            }
            Job::Write { id, batch, .. } => {
                if let Some(replay) = open.get_mut(&id) {
                    replay.write(&batch);
                }
            }
            Job::Close { id, has_ended } => {
                if let Some(path) = open.remove(&id).and_then(|replay| replay.close(has_ended)) {
                    on_close(MatchId(id), &path);
                    closed.push_back(path);
                }
                if closed.len() > MAX_REPORTED {
                    closed.pop_front();
                }
            }
        }
    }
    closed.into()
}

/// One replay on its way to the disk. A failure is not final: readers step over the gap once there is room again.
struct OpenReplay<'a, D: Disk> {
    disk: &'a D,
    path: PathBuf,
    header: Box<Header>,
    /// `None` for as long as the file cannot be made.
    writer: Option<Writer<D::File>>,
    loss: Arc<Loss>,
    _permit: OwnedSemaphorePermit,
}

impl<D: Disk> OpenReplay<'_, D> {
    fn create_file(&mut self) {
        let created = self.disk.create(&self.path).and_then(|file| {
            // Half a header is of no use, and would stand in the way of the next try.
            Writer::new(file, &self.header).inspect_err(|_| self.disk.remove(&self.path))
        });
        self.writer = created.inspect_err(|error| self.report(error)).ok();
    }

    fn write(&mut self, batch: &Batch) {
        if self.writer.is_none() {
            self.create_file();
        }
        if let Some(writer) = &mut self.writer
            && let Err(error) = writer.write(batch)
        {
            self.report(&error);
        }
    }

    /// Returns the path, if there is a file.
    fn close(mut self, has_ended: bool) -> Option<PathBuf> {
        let writer = self.writer.take()?;
        // The end mark is what makes a replay read as complete.
        if has_ended && !self.loss.has_happened() {
            match writer.finish().and_then(|file| self.disk.close(file)) {
                Ok(()) => tracing::info!(path = %self.path.display(), "replay finished"),
                Err(error) => self.report(&error),
            }
        }
        Some(self.path)
    }

    fn report(&self, error: &io::Error) {
        if self.loss.record() {
            let path = self.path.display();
            tracing::error!(%path, %error, "a replay cannot be written; recording resumes when it can");
        }
    }
}

/// Such as `20260301T201500Z-0123456789abcdef.replay`, so that names sort by time.
pub fn file_name(header: &Header) -> String {
    let started = SystemTime::UNIX_EPOCH + Duration::from_millis(header.started_unix_ms);
    let time = humantime::format_rfc3339_seconds(started).to_string().replace(['-', ':'], "");
    format!("{time}-{}.replay", header.match_id)
}
