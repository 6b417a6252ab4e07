//! Levels that have been fetched, by hash.

use std::sync::{Arc, Mutex, PoisonError};

use boresight_shared::level::{Level, LevelHash};

const KEPT: usize = 4;

type Entry = (LevelHash, Arc<Level>);

/// The last few levels that were fetched. Clones share them, so many clients need only one copy.
#[derive(Clone, Debug, Default)]
pub struct LevelCache(Arc<Mutex<Vec<Entry>>>);

impl LevelCache {
    /// Adds a level that the game has already, so that no server need send it.
    pub fn add(&self, level: Arc<Level>) {
        self.insert(level.hash(), level);
    }

    pub(crate) fn get(&self, hash: LevelHash) -> Option<Arc<Level>> {
        let levels = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        levels.iter().find(|entry| entry.0 == hash).map(|entry| entry.1.clone())
    }

    pub(crate) fn insert(&self, hash: LevelHash, level: Arc<Level>) {
        let mut levels = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        levels.retain(|entry| entry.0 != hash);
        levels.insert(0, (hash, level));
        levels.truncate(KEPT);
    }
}
