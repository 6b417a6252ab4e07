//! A folder for what takes long to work out. Any number of processes can share it, and it can be deleted at any time.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::file::{has_extension, read_limited};

const FOLDER_VARIABLE: &str = "BORESIGHT_CACHE_DIR";
const LOCK_FILE: &str = "bake.lock";
const EXTENSION: &str = "bake";
/// Larger than any level or PVS.
const MAX_FILE_BYTES: u64 = 160 << 20;
/// Beyond this many entries, the oldest are deleted.
const MAX_FILES: usize = 64;

/// The cache folder. Each entry's key is a hash of all that it was made from.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The folder that `BORESIGHT_CACHE_DIR` names, or else one in the user's cache.
    pub fn usual() -> Self {
        let in_home = || dirs::cache_dir().unwrap_or_default().join("boresight");
        Self { folder: std::env::var_os(FOLDER_VARIABLE).map_or_else(in_home, PathBuf::from) }
    }

    /// The file of an entry.
    pub fn file(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}.{EXTENSION}"))
    }

    /// An entry, unless it is missing, damaged or half written.
    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let mut bytes = read_limited(&self.file(key), MAX_FILE_BYTES).ok()?;
        let (entry, _) = bytes.split_last_chunk().filter(|(entry, sum)| checksum(key, entry) == **sum)?;
        bytes.truncate(entry.len());
        Some(bytes)
    }

    /// Stores an entry.
    ///
    /// # Errors
    /// If the folder cannot be written.
    pub fn write(&self, key: u128, mut entry: Vec<u8>) -> io::Result<()> {
        entry.extend(checksum(key, &entry));
        fs::create_dir_all(&self.folder)?;
        fs::write(self.file(key), entry)?;
        self.delete_oldest()
    }

    /// Keeps other processes from baking, until the result is dropped.
    ///
    /// # Errors
    /// If the folder cannot be written.
    pub fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.folder.join(LOCK_FILE))?;
        lock.lock()?;
        Ok(lock)
    }

    fn delete_oldest(&self) -> io::Result<()> {
        let files = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let mut entries: Vec<_> = files.filter(|file| is_entry(file)).collect();
        entries.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().and_then(|about| about.modified()).ok()));
        for file in entries.into_iter().skip(MAX_FILES) {
            // Another process may have been quicker.
            _ = fs::remove_file(file);
        }
        Ok(())
    }
}

fn checksum(key: u128, entry: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(entry, key as u64).to_le_bytes()
}

/// The folder may hold other people's files too.
fn is_entry(file: &Path) -> bool {
    let key = file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    has_extension(file, EXTENSION) && key.len() == 32 && u128::from_str_radix(key, 16).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_entries_are_read_and_only_so_many_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().join("new") };
        cache.write(1, b"one".to_vec()).unwrap();
        assert_eq!(cache.read(1).as_deref(), Some(&b"one"[..]));
        fs::copy(cache.file(1), cache.file(2)).unwrap();
        fs::write(cache.file(1), &fs::read(cache.file(2)).unwrap()[1..]).unwrap();
        assert_eq!((cache.read(1), cache.read(2), cache.read(3)), (None, None, None));

        let stranger = cache.folder.join("cake.bake");
        fs::write(&stranger, "flour").unwrap();
        for key in 0..2 * MAX_FILES {
            cache.write(key as u128, Vec::new()).unwrap();
        }
        assert_eq!(fs::read_dir(&cache.folder).unwrap().count(), MAX_FILES + 1);
        assert!(stranger.exists());
    }
}
