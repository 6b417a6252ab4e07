//! Keeps large levels in the cache as clients get them, which spares parsing and the search for spawn points.

use std::path::Path;

use boresight_shared::level::{Level, LevelHash, wire};
use boresight_shared::protocol::stream;
use boresight_shared::rules::Rules;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{MAX_LEVEL_FILE_BYTES, MAX_MESH_BYTES, log_warning, read_level, read_settings};
use crate::cache::Cache;
use crate::file::{ContentError, has_extension, read_limited};

/// Raise this with any change to what a level's files mean, so that levels which were read before are read again.
const READER_VERSION: u32 = 2;
/// A smaller level is read in about a second anyway.
const MIN_TRIANGLES: usize = 100_000;

#[derive(Serialize, Deserialize)]
struct CachedLevel {
    warnings: Vec<String>,
    hash: LevelHash,
    wire: Vec<u8>,
}

/// A level that a match can be played on, from the cache if it is there. Its warnings are logged either way.
pub fn read_playable(path: &Path, scale: Option<f32>, rules: &Rules, cache: &Cache) -> Result<Level, ContentError> {
    let key = key_of(path, scale, rules);
    if let Some(level) = key.and_then(|key| decode(&cache.read(key)?, path)) {
        return Ok(level);
    }
    let loaded = read_level(path, scale, rules)?;
    let is_worth_keeping = loaded.triangles >= MIN_TRIANGLES && !loaded.has_buffer_files;
    let warnings = loaded.warnings.iter().map(ToString::to_string).collect();
    let level = loaded.playable(path)?;
    // An editor may have saved the files while they were read.
    if let Some(key) = key.filter(|_| is_worth_keeping && key == key_of(path, scale, rules)) {
        let wire = level.wire().to_vec();
        if let Err(error) = cache.write(key, stream::encode(&CachedLevel { warnings, hash: level.hash(), wire })) {
            tracing::warn!(file = %cache.file(key).display(), %error, "the level cannot be cached");
        }
    }
    Ok(level)
}

/// A hash of all that the level is made from. `None` if a file cannot be read twice, or at all.
fn key_of(path: &Path, scale: Option<f32>, rules: &Rules) -> Option<u128> {
    let hash_of = |file: &Path, limit_bytes| Some(xxh3_128(&read_limited(file, limit_bytes).ok()?));
    let files = match path.is_file().then(|| has_extension(path, "toml"))? {
        true => [hash_of(path, MAX_LEVEL_FILE_BYTES)?, hash_of(&read_settings(path).ok()?.1, MAX_MESH_BYTES)?],
        false => [0, hash_of(path, MAX_MESH_BYTES)?],
    };
    let name = path.file_name()?.to_string_lossy();
    Some(xxh3_128(&stream::encode(&(env!("CARGO_PKG_VERSION"), READER_VERSION, name, files, scale, rules.movement))))
}

fn decode(entry: &[u8], path: &Path) -> Option<Level> {
    let cached: CachedLevel = stream::decode(entry).ok()?;
    let level = wire::decode(cached.wire, cached.hash).ok()?;
    tracing::info!(level = level.name(), "level read from the cache");
    for warning in &cached.warnings {
        log_warning(path, warning);
    }
    Some(level)
}
