//! Reading a user's file within a size limit, finding the files that it names, and the error that names it.

use std::fmt::Display;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

/// A file could not be used. The message names the file, the place in it and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ContentError {
    message: String,
}

impl ContentError {
    #[doc(hidden)]
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self::located(format_args!("{}: {cause}", path.display()))
    }

    /// An error that names its place itself.
    #[doc(hidden)]
    pub fn located(error: impl Display) -> Self {
        Self { message: error.to_string() }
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

/// Why a file may not use another that it names.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReferenceError {
    #[error("{0:?} is an absolute path: name it from the folder of this file")]
    Absolute(String),
    #[error("{0:?} leads out of the folder of this file: copy it into that folder")]
    Outside(String),
    #[error("{0:?} is not a plain file")]
    NoFile(String),
    #[error("{0:?} cannot be read: {1}")]
    Unreadable(String, std::io::Error),
}

/// A file that another one names.
pub(crate) struct Reference {
    /// The path as the user would write it.
    pub path: PathBuf,
    /// The path with every link followed.
    pub target: PathBuf,
}

/// Finds the file that `referrer` names. It must lie within the folder of `referrer`, also after links are followed:
/// content comes from strangers, and what it names can end up with every client.
pub(crate) fn resolve_reference(referrer: &Path, name: &str) -> Result<Reference, ReferenceError> {
    let relative = PathBuf::from(name.replace('\\', "/"));
    let name = || name.chars().take(200).collect();
    // This is judged before the disk is asked, so that the answer tells nothing of what is outside.
    let mut depth = 0usize;
    for component in relative.components() {
        depth = match component {
            Component::Normal(_) => depth + 1,
            Component::CurDir => depth,
            Component::ParentDir => depth.checked_sub(1).ok_or_else(|| ReferenceError::Outside(name()))?,
            Component::RootDir | Component::Prefix(_) => return Err(ReferenceError::Absolute(name())),
        };
    }
    let unreadable = |error| ReferenceError::Unreadable(name(), error);
    let folder = referrer.parent().unwrap_or(Path::new(""));
    let path = folder.join(relative);
    let target = path.canonicalize().map_err(unreadable)?;
    if !target.starts_with(Path::new(".").join(folder).canonicalize().map_err(unreadable)?) {
        return Err(ReferenceError::Outside(name()));
    }
    // Opening a pipe would wait for good.
    if !target.is_file() {
        return Err(ReferenceError::NoFile(name()));
    }
    Ok(Reference { path, target })
}

pub(crate) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
