//! Watches weapon files by reading them again and again.
//!
//! That costs little, and misses nothing: not an editor that replaces the file, nor a table that the weapon names.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use boresight_client::Weapon;
use boresight_content::weapon_files;
use boresight_server::content::read_weapon;

const PERIOD: Duration = Duration::from_millis(150);

#[derive(Debug)]
pub enum Source {
    /// A file, and the name by which the match knows its weapon.
    File(PathBuf, String),
    Folder(PathBuf),
}

type Reading = Result<Vec<Weapon>, String>;

#[derive(Debug, Default)]
struct News {
    weapons: Option<Vec<Weapon>>,
    error: Option<String>,
}

#[derive(Debug, Default)]
pub struct Watch(Arc<Mutex<News>>);

impl Watch {
    /// A later source's weapon takes the place of an earlier one's of the same name.
    pub fn start(sources: Vec<Source>) -> io::Result<Self> {
        let watch = Self::default();
        let shared = Arc::downgrade(&watch.0);
        std::thread::Builder::new().name("watch".into()).spawn(move || {
            let mut last = vec![Ok(Vec::new()); sources.len()];
            while let Some(watch) = shared.upgrade().filter(|_| !sources.is_empty()).map(Self) {
                let started = Instant::now();
                watch.look(&sources, &mut last);
                std::thread::sleep(PERIOD.max(started.elapsed()));
            }
        })?;
        Ok(watch)
    }

    /// The weapons of all sources that can be read, if any has changed since the last call.
    pub fn take_weapons(&self) -> Option<Vec<Weapon>> {
        self.news().weapons.take()
    }

    /// Why a source cannot be read, for as long as that is so.
    pub fn error(&self) -> Option<String> {
        self.news().error.clone()
    }

    fn look(&self, sources: &[Source], last: &mut Vec<Reading>) {
        let readings: Vec<_> = sources.iter().map(Source::read).collect();
        // A file that is being written is broken for a moment, so an error counts when it is seen twice.
        let lasting = readings.iter().zip(&*last).filter(|(now, before)| now.is_err() && before.is_err());
        self.news().error = lasting.filter_map(|(now, _)| now.as_ref().err()).next().cloned();
        if readings != *last {
            let mut weapons: Vec<Weapon> = Vec::new();
            for (source, reading) in sources.iter().zip(&readings) {
                if let Source::File(_, name) = source {
                    weapons.retain(|earlier| !earlier.name().eq_ignore_ascii_case(name));
                }
                weapons.extend(reading.iter().flatten().cloned());
            }
            self.news().weapons = Some(weapons);
            *last = readings;
        }
    }

    fn news(&self) -> MutexGuard<'_, News> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source {
    fn read(&self) -> Reading {
        match self {
            Self::Folder(path) => {
                let loaded = weapon_files::load_folder(path).map_err(|error| error.to_string())?;
                Ok(loaded.into_iter().map(|loaded| loaded.weapon).collect())
            }
            Self::File(path, name) => match read_weapon(path).map_err(|error| error.to_string())? {
                weapon if weapon.name().eq_ignore_ascii_case(name) => Ok(vec![weapon]),
                _ => {
                    Err(format!("{}: the weapon is {name:?} in this match; a new name needs a restart", path.display()))
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RIFLE: &str = include_str!("../../../shared/weapons/rifle.toml");

    #[test]
    fn a_saved_file_is_news_and_a_broken_one_is_an_error_until_it_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gun.toml");
        let watch = Watch::default();
        let sources = [Source::File(path.clone(), "rifle".into())];
        let mut last = vec![Ok(Vec::new())];
        let mut save = |text: &str| {
            std::fs::write(&path, text).unwrap();
            watch.look(&sources, &mut last);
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
