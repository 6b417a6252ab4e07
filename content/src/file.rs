//! Reading a user's file within a size limit, and the error that names it.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A file could not be used. The message names the file, the place in it and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ContentError {
    path: PathBuf,
    cause: String,
}

impl ContentError {
    #[doc(hidden)]
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Reads a whole file.
///
/// # Errors
/// If it cannot be read, or is larger than `limit_bytes`.
#[doc(hidden)]
pub fn read_limited(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, ContentError> {
    let unreadable = |error| ContentError::new(path, format_args!("cannot be read: {error}"));
    let too_large = || ContentError::new(path, format_args!("is larger than the limit of {limit_bytes} bytes"));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit_bytes {
        return Err(too_large());
    }
    // Pipes and devices report no length.
    let mut bytes = Vec::new();
    file.take(limit_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit_bytes { Err(too_large()) } else { Ok(bytes) }
}
