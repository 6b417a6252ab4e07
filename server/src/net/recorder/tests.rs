use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use boresight_replay::{Frame, Header, Reader};

use super::disk::Disk;
use super::*;
use crate::content::Sources;
use crate::host::{Host, Setup, Venue};
use crate::net::Stats;

const HZ: usize = 128;

#[derive(Default)]
struct MemoryDisk {
    files: RefCell<BTreeMap<PathBuf, Rc<RefCell<Vec<u8>>>>>,
    is_full: Rc<Cell<bool>>,
}

struct MemoryFile {
    bytes: Rc<RefCell<Vec<u8>>>,
    is_disk_full: Rc<Cell<bool>>,
}

impl Write for MemoryFile {
    /// On a full disk a write is torn: a few bytes still fit.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_disk_full.get() {
            self.bytes.borrow_mut().extend(bytes.iter().take(5));
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.bytes.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Disk for MemoryDisk {
    type File = MemoryFile;

    fn path(&self, name: &str) -> PathBuf {
        name.into()
    }

    fn create(&self, path: &Path) -> io::Result<MemoryFile> {
        let bytes = Rc::<RefCell<Vec<u8>>>::default();
        assert!(self.files.borrow_mut().insert(path.to_owned(), bytes.clone()).is_none(), "the file exists");
        Ok(MemoryFile { bytes, is_disk_full: self.is_full.clone() })
    }

    fn remove(&self, path: &Path) {
        self.files.borrow_mut().remove(path);
    }

    fn close(&self, _file: MemoryFile) -> io::Result<()> {
        Ok(())
    }
}

impl MemoryDisk {
    fn read(&self, path: &Path) -> Recorded {
        read(&self.files.borrow()[path].borrow())
    }
}

#[derive(Debug, PartialEq)]
struct Recorded {
    seconds: usize,
    is_complete: bool,
}

fn read(bytes: &[u8]) -> Recorded {
    let mut reader = Reader::new(bytes).unwrap();
    let seconds = reader.by_ref().count() / HZ;
    Recorded { seconds, is_complete: reader.is_complete() }
}

fn header(match_id: u64) -> Header {
    let venue = Venue::new(Sources::default().load(|_| ()).unwrap());
    let mut header = Host::new(&venue, &Setup::new([1; 32], [2; 32])).header().clone();
    header.match_id.0 = match_id;
    header
}

fn record(recorder: &Recorder, match_id: u64, seconds: usize) -> Recording {
    let header = header(match_id);
    let mut recording = recorder.begin(&header);
    let mut frame = Frame::default();
    frame.tick = header.start_tick;
    for _ in 0..seconds * HZ {
        frame.tick = frame.tick + 1;
        recording.push(&frame);
    }
    recording
}

#[test]
fn a_slow_disk_loses_frames_but_every_file_is_closed() {
    let stats = Arc::<Stats>::default();
    let (recorder, queue) = Recorder::with_limits(stats.clone(), 4, 2);
    // The disk takes nothing while three matches are played: one fits, one fits in part, and one not at all.
    for match_id in 1..=3 {
        drop(record(&recorder, match_id, 3));
    }
    let disk = MemoryDisk::default();
    let closed = write_replays(&disk, queue.try_iter(), |_, _| ());
    assert_eq!(closed.len(), 2);
    assert_eq!(disk.read(&closed[0]), Recorded { seconds: 3, is_complete: true });
    assert_eq!(disk.read(&closed[1]), Recorded { seconds: 1, is_complete: false });
    assert_eq!(stats.replays_failed.get(), 2);

    drop(record(&recorder, 4, 4));
    let closed = write_replays(&disk, queue.try_iter(), |_, _| ());
    assert_eq!(disk.read(&closed[0]), Recorded { seconds: 4, is_complete: true }, "the queue has all its room again");
}

#[test]
fn recording_resumes_once_a_full_disk_has_room() {
    // Job 0 makes the file, and jobs 1 to 5 each write a second.
    for (full_during, seconds) in [(0..3, 3), (2..4, 3), (5..6, 4), (6..7, 5)] {
        let stats = Arc::<Stats>::default();
        let (recorder, queue) = Recorder::new(stats.clone());
        drop(record(&recorder, 1, 5));
        let disk = MemoryDisk::default();
        let jobs = queue.try_iter().enumerate().map(|(index, job)| {
            disk.is_full.set(full_during.contains(&index));
            job
        });
        let closed = write_replays(&disk, jobs, |_, _| ());
        assert_eq!(disk.read(&closed[0]), Recorded { seconds, is_complete: false }, "{full_during:?}");
        assert_eq!(stats.replays_failed.get(), 1);
    }
}

#[test]
fn a_match_that_broke_off_keeps_its_frames_and_is_incomplete() {
    let (recorder, queue) = Recorder::new(Arc::default());
    record(&recorder, 1, 2).break_off();
    let disk = MemoryDisk::default();
    let closed = write_replays(&disk, queue.try_iter(), |_, _| ());
    assert_eq!(disk.read(&closed[0]), Recorded { seconds: 2, is_complete: false });
}

#[cfg(unix)]
#[test]
fn a_replay_is_whole_although_its_folder_was_removed_before_and_during_the_match() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("replays");
    let (recorder, queue) = Recorder::new(Arc::default());
    drop(record(&recorder, 1, 5));
    let jobs = queue.try_iter().enumerate().map(|(index, job)| {
        if index == 3 {
            std::fs::remove_dir_all(&folder).unwrap();
        }
        job
    });
    let closed = write_replays(&Folder(folder.clone()), jobs, |_, _| ());
    assert_eq!(read(&std::fs::read(&closed[0]).unwrap()), Recorded { seconds: 5, is_complete: true });
}
