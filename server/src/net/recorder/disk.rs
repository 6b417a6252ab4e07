//! Where replays are stored.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

/// What the writer needs of a disk. Tests give it one that fills up.
pub trait Disk {
    type File: Write;

    fn path(&self, name: &str) -> PathBuf;

    /// Fails if the file exists.
    fn create(&self, path: &Path) -> io::Result<Self::File>;

    fn remove(&self, path: &Path);

    /// Closes the file once its bytes would outlast a power cut.
    fn close(&self, file: Self::File) -> io::Result<()>;
}

/// A real folder, which is made again whenever it is missing.
pub struct Folder(pub PathBuf);

impl Disk for Folder {
    type File = RestoringFile;

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn create(&self, path: &Path) -> io::Result<RestoringFile> {
        Ok(RestoringFile { file: create_with_folder(path)?, path: path.to_owned() })
    }

    fn remove(&self, path: &Path) {
        _ = fs::remove_file(path);
    }

    fn close(&self, file: RestoringFile) -> io::Result<()> {
        file.file.sync_all()
    }
}

/// A file that puts itself back if it is deleted while open. Writing on would succeed, and be lost.
pub struct RestoringFile {
    file: File,
    path: PathBuf,
}

impl RestoringFile {
    fn restore(&mut self) -> io::Result<()> {
        let mut copy = create_with_folder(&self.path)?;
        self.file.rewind()?;
        // Half a copy would stand in the way of the next try.
        io::copy(&mut self.file, &mut copy).inspect_err(|_| _ = fs::remove_file(&self.path))?;
        self.file = copy;
        tracing::warn!(path = %self.path.display(), "a running match's replay was deleted, and is written again");
        Ok(())
    }
}

impl Write for RestoringFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_deleted(&self.file) {
            self.restore()?;
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn create_with_folder(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)
}

/// A file that was only moved or renamed still has a link.
#[cfg(unix)]
fn is_deleted(file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;

    file.metadata().is_ok_and(|metadata| metadata.nlink() == 0)
}

#[cfg(not(unix))]
fn is_deleted(_file: &File) -> bool {
    false
}
