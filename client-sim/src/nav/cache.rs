//! Builds each level's mesh once, for all the bots of a process.

use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError};

use boresight_shared::content::Content;
use boresight_shared::level::{Level, LevelHash};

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
    step_m: f32,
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
        let step_m = content.rules().movement.step_m;
        let hash = level.hash();
        let mut meshes = MESHES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = meshes.iter().find(|known| known.0.hash == hash && known.0.step_m == step_m) {
            return known.clone();
        }
        let entry = Entry { hash, level: level.clone(), step_m, builder: Once::new(), mesh: OnceLock::new() };
        meshes.truncate(KEPT - 1);
        meshes.insert(0, Self(Arc::new(entry)));
        meshes[0].clone()
    }

    /// The mesh, after building it if need be.
    pub fn wait(&self) -> &NavMesh {
        self.0.mesh.get_or_init(|| NavMesh::build(&self.0.level, self.0.step_m))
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
