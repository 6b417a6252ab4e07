//! The folder for what outlives a run: the self-signed certificate, the admin token and the bans.
//!
//! Servers that run side by side may share it, so every change is made under a lock and replaces a whole file.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::secret::Secret;

pub const SELF_SIGNED_FILE: &str = "self-signed.pem";
pub const ADMIN_TOKEN_FILE: &str = "admin-token";
const LOCK_FILE: &str = "lock";

#[derive(Clone, Debug)]
pub struct StateFolder {
    folder: PathBuf,
    /// The names and contents of the files that are put back if the folder is removed.
    backup: Vec<(&'static str, Secret)>,
}

impl StateFolder {
    pub fn new(path: &Path) -> Self {
        Self { folder: path.to_owned(), backup: Vec::new() }
    }

    /// The same, remembering the certificate and the admin token that are in the folder now.
    pub fn with_backup(path: &Path) -> Self {
        let read = |name| Some((name, Secret::new(&fs::read_to_string(path.join(name)).ok()?)));
        let backup = [SELF_SIGNED_FILE, ADMIN_TOKEN_FILE].into_iter().filter_map(read).collect();
        Self { folder: path.to_owned(), backup }
    }

    /// Puts the remembered files back if the folder has been removed or emptied.
    pub fn restore(&self) -> io::Result<()> {
        if self.was_removed() { self.lock().map(drop) } else { Ok(()) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Keeps other servers from changing the folder, until the result is dropped.
    pub fn lock(&self) -> io::Result<File> {
        // Taking the lock makes the folder again, so this is the last chance to notice.
        let was_removed = self.was_removed();
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.path(LOCK_FILE))?;
        lock.lock()?;
        if was_removed {
            tracing::warn!(folder = %self.folder.display(), "the state folder was removed, and is made again");
            for (name, text) in self.missing_files() {
                self.replace(name, text.expose())?;
            }
        }
        Ok(lock)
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

    /// One file that is gone while the lock file stays was deleted on purpose, to get a new one at the next start.
    fn was_removed(&self) -> bool {
        !self.path(LOCK_FILE).exists() && self.missing_files().next().is_some()
    }

    fn missing_files(&self) -> impl Iterator<Item = &(&'static str, Secret)> {
        self.backup.iter().filter(|(name, _)| !self.path(name).exists())
    }
}
