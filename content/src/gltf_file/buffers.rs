//! Fetches a glTF file's buffers: its binary chunk, embedded data, and files in its folder.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use base64::Engine;

use crate::file::{ContentError, ReferenceError, has_extension, read_limited, resolve_reference};

/// For all buffer files of a level together. One file may be named any number of times.
const MAX_TOTAL_BYTES: u64 = 512 << 20;
/// Those that glTF gives for buffers. Any other file in the folder, such as a key, must not become triangles.
const EXTENSIONS: [&str; 3] = ["bin", "glbin", "glbuf"];
const BASE64_MARK: &str = ";base64,";

#[derive(Debug, thiserror::Error)]
pub enum BufferError {
    #[error("its binary chunk is missing")]
    NoBinaryChunk,
    #[error("an embedded buffer is damaged: {0}")]
    Damaged(#[from] base64::DecodeError),
    #[error("its buffer {0}")]
    Reference(#[from] ReferenceError),
    #[error("its buffer {0}")]
    Unreadable(#[from] ContentError),
    #[error("its buffer {0:?} is not a .bin file, and no other kind is read as a buffer")]
    OtherKind(PathBuf),
    #[error("its buffers together are larger than the limit of {MAX_TOTAL_BYTES} bytes")]
    TooLarge,
}

enum BufferSource<'a> {
    Bytes(Cow<'a, [u8]>),
    File { path: PathBuf, length: u64 },
}

/// The bytes of each buffer. One without a URI is the `binary_chunk`.
pub fn load<'a, 'u>(
    uris: impl Iterator<Item = Option<&'u str>>,
    binary_chunk: Option<&'a [u8]>,
    gltf_path: &Path,
) -> Result<Vec<Cow<'a, [u8]>>, BufferError> {
    // Every file is measured before any is read.
    let mut sources = Vec::new();
    let mut total_bytes = 0u64;
    for uri in uris {
        let source = match uri {
            Some(uri) => locate(uri, gltf_path)?,
            None => BufferSource::Bytes(binary_chunk.ok_or(BufferError::NoBinaryChunk)?.into()),
        };
        if let BufferSource::File { length, .. } = source {
            total_bytes = total_bytes.saturating_add(length);
        }
        if total_bytes > MAX_TOTAL_BYTES {
            return Err(BufferError::TooLarge);
        }
        sources.push(source);
    }
    let read = |source| match source {
        BufferSource::Bytes(bytes) => Ok(bytes),
        BufferSource::File { path, length } => Ok(read_limited(&path, length)?.into()),
    };
    sources.into_iter().map(read).collect()
}

pub fn is_embedded(uri: &str) -> bool {
    uri.starts_with("data:") && uri.contains(BASE64_MARK)
}

fn locate(uri: &str, gltf_path: &Path) -> Result<BufferSource<'static>, BufferError> {
    if let Some((_, data)) = uri.split_once(BASE64_MARK).filter(|_| is_embedded(uri)) {
        return Ok(BufferSource::Bytes(base64::engine::general_purpose::STANDARD.decode(data)?.into()));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let file = resolve_reference(gltf_path, &name)?;
    if !EXTENSIONS.iter().any(|extension| has_extension(&file.target, extension)) {
        return Err(BufferError::OtherKind(file.path));
    }
    let metadata = file.target.metadata().map_err(|error| ReferenceError::Unreadable(name.into_owned(), error))?;
    Ok(BufferSource::File { path: file.target, length: metadata.len() })
}
