//! Deletes old replays. Only files with the names that the recorder gives are ever touched.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A running match writes every second, so a file this fresh may be open, here or in a server beside this one.
const MAY_BE_OPEN: Duration = Duration::from_secs(30);

/// Which replays are kept. By default, all are.
///
/// A replay is pinned, and never deleted or counted, while a file of its name with `.pin` added lies beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retention {
    /// The oldest go until the rest take no more than this.
    pub max_bytes: Option<u64>,
    /// Those that ended longer ago than this go.
    pub max_age: Option<Duration>,
}

/// The file that pins a replay.
fn pin_of(replay: &Path) -> PathBuf {
    replay.with_added_extension("pin")
}

/// Spares the replay of this name, and says whether it did. Any other name is left alone.
pub(crate) fn pin(folder: &Path, name: &str) -> bool {
    let replay = folder.join(name);
    if !is_recorders(name) || !replay.is_file() {
        return false;
    }
    let made = std::fs::File::options().create(true).append(true).open(pin_of(&replay));
    made.inspect_err(|error| tracing::error!(path = %replay.display(), %error, "a replay cannot be pinned")).is_ok()
}

impl Retention {
    /// Returns how many it deleted.
    pub(super) fn apply(&self, folder: &Path, now: SystemTime) -> io::Result<u64> {
        let mut replays = Vec::new();
        for entry in std::fs::read_dir(folder)?.flatten() {
            let is_ours = entry.file_name().to_str().is_some_and(is_recorders) && !pin_of(&entry.path()).exists();
            if is_ours
                && let Ok(file) = entry.metadata()
                && file.is_file()
            {
                let age = now.duration_since(file.modified()?).unwrap_or_default();
                replays.push((age, file.len(), entry.path()));
            }
        }
        replays.sort();
        let mut total_bytes = 0;
        let mut deleted = 0;
        for (age, bytes, path) in replays {
            total_bytes += bytes;
            let is_over =
                self.max_bytes.is_some_and(|most| total_bytes > most) || self.max_age.is_some_and(|most| age > most);
            if is_over && age > MAY_BE_OPEN {
                match std::fs::remove_file(&path) {
                    Ok(()) => deleted += 1,
                    Err(error) => tracing::warn!(path = %path.display(), %error, "an old replay cannot be deleted"),
                }
            }
        }
        Ok(deleted)
    }
}

fn is_recorders(name: &str) -> bool {
    let parts = name.strip_suffix(".replay").and_then(|stem| stem.split_once("Z-"));
    let is_time = |time: &str| time.len() == 15 && time.bytes().all(|byte| byte.is_ascii_alphanumeric());
    parts.is_some_and(|(time, id)| is_time(time) && id.len() == 16 && u64::from_str_radix(id, 16).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of four 100-byte replays, 0, 1, 2 and 3 hours old, are left. The last is pinned.
    fn survivors(max_bytes: Option<u64>, max_age_s: Option<u64>) -> Vec<u64> {
        let folder = tempfile::tempdir().unwrap();
        let now = SystemTime::now();
        let path = |hours: u64| folder.path().join(format!("20260101T000000Z-{hours:016x}.replay"));
        let own = folder.path().join("final.replay");
        for (path, hours) in (0..4).map(|hours| (path(hours), hours)).chain([(own.clone(), 9)]) {
            let file = std::fs::File::create(path).unwrap();
            file.set_len(100).and_then(|()| file.set_modified(now - Duration::from_secs(hours * 3600))).unwrap();
        }
        std::fs::write(pin_of(&path(3)), "").unwrap();
        Retention { max_bytes, max_age: max_age_s.map(Duration::from_secs) }.apply(folder.path(), now).unwrap();
        assert!(own.exists(), "a file that the user named was deleted");
        (0..4).filter(|&hours| path(hours).exists()).collect()
    }

    #[test]
    fn the_oldest_go_but_never_a_pinned_or_an_open_one() {
        assert_eq!(survivors(None, None), [0, 1, 2, 3]);
        assert_eq!(survivors(Some(250), None), [0, 1, 3]);
        assert_eq!(survivors(None, Some(5000)), [0, 1, 3]);
        assert_eq!(survivors(Some(1), Some(1)), [0, 3]);
    }
}
