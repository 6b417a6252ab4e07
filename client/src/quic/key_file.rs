//! The file in which a player's identity key lasts from one run to the next.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Profile;

impl Profile {
    /// A player whose identity is kept in the file at `path`, which is made if it is not there.
    ///
    /// # Errors
    /// If the file cannot be read or made, or holds something other than a key.
    pub fn with_key_file(name: &str, path: &Path) -> io::Result<Self> {
        let key = match read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => create(path),
            read => read,
        };
        key.map(|key| Self::new(name, key))
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}

fn read(path: &Path) -> io::Result<[u8; 32]> {
    let mut bytes = Vec::new();
    let mut key = [0; 32];
    fs::File::open(path)?.take(1024).read_to_end(&mut bytes)?;
    hex::decode_to_slice(encoding_rs::UTF_8.decode(&bytes).0.trim(), &mut key)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "an identity key is 64 hex digits"))?;
    Ok(key)
}

fn create(path: &Path) -> io::Result<[u8; 32]> {
    let mut key = [0; 32];
    let mut options = OpenOptions::new();
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    path.parent().map(fs::create_dir_all).transpose()?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)?.write_all(format!("{}\n", hex::encode(key)).as_bytes())?;
    Ok(key)
}
