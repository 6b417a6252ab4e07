//! Builds each level's mesh once, for all the bots of a process.

use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};

use boresight_shared::content::Content;
use boresight_shared::level::{Level, LevelHash};
use boresight_shared::rules::MovementRules;

use super::NavMesh;

const KEPT: usize = 4;

/// The latest meshes, newest first.
static MESHES: Mutex<Vec<SharedMesh>> = Mutex::new(Vec::new());

/// The mesh of one level, which may not have been built yet.
#[derive(Clone, Debug)]
pub struct SharedMesh(Arc<Entry>);

#[derive(Debug)]
struct Entry {
    hash: LevelHash,
    level: Arc<Level>,
    rules: MovementRules,
    builder: Once,
    mesh: OnceLock<NavMesh>,
}

impl PartialEq for SharedMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl SharedMesh {
    /// The mesh for this level and these rules.
    pub fn of(content: &Content) -> Self {
        let level = content.level();
        let rules = content.rules().movement;
        let hash = level.hash();
        let mut meshes = MESHES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = meshes.iter().find(|known| known.0.hash == hash && known.0.rules == rules) {
            return known.clone();
        }
        let entry = Entry { hash, level: level.clone(), rules, builder: Once::new(), mesh: OnceLock::new() };
        meshes.truncate(KEPT - 1);
        meshes.insert(0, Self(Arc::new(entry)));
        meshes[0].clone()
    }

    /// The mesh, after building it if need be.
    pub fn wait(&self) -> &NavMesh {
        self.0.mesh.get_or_init(|| NavMesh::build(&self.0.level, &self.0.rules))
    }

    /// The mesh, if it is ready. Otherwise another thread builds it, so that no tick is held up.
    pub fn poll(&self) -> Option<&NavMesh> {
        if self.0.mesh.get().is_none() {
            self.0.builder.call_once(|| {
                let shared = self.clone();
                if std::thread::Builder::new().name("navigation".into()).spawn(move || _ = shared.wait()).is_err() {
                    self.wait();
                }
            });
        }
        self.0.mesh.get()
    }
}
