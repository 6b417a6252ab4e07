//! Watches weapon files by reading them again and again.
//!
//! That costs little, and misses nothing: not an editor that replaces the file, nor a table that the weapon names.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::ensure;
use boresight_client::Weapon;
use boresight_content::weapon_files;
use boresight_server::content::read_weapon;

const PERIOD: Duration = Duration::from_millis(150);

#[derive(Debug)]
pub enum WatchedPath {
    /// A file, and the name by which the match knows its weapon.
    File(PathBuf, String),
    Folder(PathBuf),
}

/// The weapons of one source. `None` if it could not be read.
type Reading = Option<Vec<Weapon>>;

#[derive(Debug, Default)]
struct Changes {
    weapons: Option<Vec<Weapon>>,
    error: Option<String>,
}

#[derive(Debug, Default)]
pub struct WeaponWatcher(Arc<Mutex<Changes>>);

impl WeaponWatcher {
    /// A later source's weapon takes the place of an earlier one's of the same name.
    pub fn start(sources: Vec<WatchedPath>) -> io::Result<Self> {
        let watch = Self::default();
        let shared = Arc::downgrade(&watch.0);
        std::thread::Builder::new().name("watch".into()).spawn(move || {
            let mut last = vec![Some(Vec::new()); sources.len()];
            while let Some(watch) = shared.upgrade().filter(|_| !sources.is_empty()).map(Self) {
                let started = Instant::now();
                watch.poll(&sources, &mut last);
                std::thread::sleep(PERIOD.max(started.elapsed()));
            }
        })?;
        Ok(watch)
    }

    /// The weapons of all sources that can be read, if any has changed since the last call.
    pub fn take_weapons(&self) -> Option<Vec<Weapon>> {
        self.changes().weapons.take()
    }

    /// Why a source cannot be read, for as long as that is so.
    pub fn error(&self) -> Option<String> {
        self.changes().error.clone()
    }

    fn poll(&self, sources: &[WatchedPath], last: &mut Vec<Reading>) {
        let results: Vec<_> = sources.iter().map(WatchedPath::read).collect();
        // A file that is being written is broken for a moment, so an error counts when it is seen twice.
        let mut failed_before = results.iter().zip(&*last).filter(|(_, before)| before.is_none());
        let error = failed_before.find_map(|(now, _)| now.as_ref().err());
        self.changes().error = error.map(ToString::to_string);

        let readings: Vec<Reading> = results.into_iter().map(Result::ok).collect();
        if readings != *last {
            let mut weapons: Vec<Weapon> = Vec::new();
            for (source, reading) in sources.iter().zip(&readings) {
                if let WatchedPath::File(_, name) = source {
                    weapons.retain(|earlier| !earlier.name().eq_ignore_ascii_case(name));
                }
                weapons.extend(reading.iter().flatten().cloned());
            }
            self.changes().weapons = Some(weapons);
            *last = readings;
        }
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WatchedPath {
    fn read(&self) -> anyhow::Result<Vec<Weapon>> {
        match self {
            Self::Folder(path) => {
                Ok(weapon_files::load_folder(path)?.into_iter().map(|loaded| loaded.weapon).collect())
            }
            Self::File(path, name) => {
                let weapon = read_weapon(path)?;
                ensure!(
                    weapon.name().eq_ignore_ascii_case(name),
                    "{}: the weapon is {name:?} in this match; a new name needs a restart",
                    path.display()
                );
                Ok(vec![weapon])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIFLE: &str = include_str!("../../../shared/weapons/rifle.toml");

    #[test]
    fn a_saved_file_is_reloaded_and_a_broken_one_is_an_error_until_it_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gun.toml");
        let watch = WeaponWatcher::default();
        let sources = [WatchedPath::File(path.clone(), "rifle".into())];
        let mut last = vec![Some(Vec::new())];
        let mut save = |text: &str| {
            std::fs::write(&path, text).unwrap();
            watch.poll(&sources, &mut last);
            (watch.take_weapons().iter().flatten().map(Weapon::magazine).collect::<Vec<_>>(), watch.error())
        };
        assert_eq!([save(RIFLE), save(RIFLE)], [(vec![30], None), (vec![], None)]);
        assert_eq!(save(""), (vec![], None), "an editor's empty moment is no error");
        let (weapons, error) = save(&RIFLE.replace("magazine = 30", "magazine = many"));
        assert!(weapons.is_empty() && error.as_ref().unwrap().contains("gun.toml: line 10"), "{error:?}");
        assert!(save(&RIFLE.replace("\"rifle\"", "\"other\"")).1.unwrap().contains("restart"));
        assert_eq!(save(&RIFLE.replace("magazine = 30", "magazine = 7")), (vec![7], None));
    }
}
