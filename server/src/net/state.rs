//! The folder for what outlives a run: the self-signed certificate, the admin token and the bans.
//!
//! Servers that run side by side may share it, so every change is made under a lock and replaces a whole file.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct StateFolder(PathBuf);

impl StateFolder {
    pub fn new(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Keeps other servers from changing the folder, until the result is dropped.
    pub fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.0)?;
        let lock = File::create(self.path("lock"))?;
        lock.lock().map(|()| lock)
    }

    /// Writes a file that only its owner can read. A crash leaves the old one or the new one. Hold the lock.
    pub fn replace(&self, name: &str, text: &str) -> io::Result<()> {
        let draft = self.path("draft");
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(draft, self.path(name))
    }

    /// The path of a file, which is made first if it is not there.
    pub fn ensure(&self, name: &str, make: impl FnOnce() -> io::Result<String>) -> io::Result<PathBuf> {
        let path = self.path(name);
        if !path.exists() {
            let _lock = self.lock()?;
            if !path.exists() {
                self.replace(name, &make()?)?;
            }
        }
        Ok(path)
    }
}
