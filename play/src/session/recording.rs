//! The replay of a local match.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use boresight_replay::{Frame, Header, Recorder};
use boresight_server::net::replay_file_name;

pub struct Recording {
    path: PathBuf,
    recorder: Recorder<File>,
}

impl Recording {
    pub fn begin(folder: &Path, header: &Header) -> anyhow::Result<Self> {
        let path = folder.join(replay_file_name(header));
        let file = std::fs::create_dir_all(folder).and_then(|()| File::create_new(&path));
        let recorder = file.and_then(|file| Recorder::new(file, header)).with_context(|| unwritable(&path))?;
        Ok(Self { path, recorder })
    }

    pub fn record(&mut self, frame: &Frame) -> anyhow::Result<()> {
        self.recorder.record(frame).with_context(|| unwritable(&self.path))
    }

    /// Completes the file, and prints its path.
    pub fn finish(self) -> anyhow::Result<()> {
        self.recorder.finish().with_context(|| unwritable(&self.path))?;
        _ = writeln!(io::stdout(), "replay {}", self.path.display());
        Ok(())
    }
}

fn unwritable(path: &Path) -> String {
    format!("{}: the replay cannot be written", path.display())
}
