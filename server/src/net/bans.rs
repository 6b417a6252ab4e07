//! Who is kept out, and the file in which that lasts.

use std::io;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use boresight_content::{ContentError, read_limited, text};
use boresight_shared::toml_file;
use serde::{Deserialize, Serialize};

use super::limits::Network;
use super::locked;
use super::state::StateFolder;
use super::token::unix_now;

const FILE_NAME: &str = "bans.toml";
const FORMAT_VERSION: u32 = 2;
const MAX_BANS: usize = 20_000;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Why the list of bans cannot be changed.
#[derive(Debug, thiserror::Error)]
pub enum BanError {
    #[error(transparent)]
    Unreadable(#[from] ContentError),
    #[error("{FILE_NAME} cannot be written: {0}")]
    Unwritable(#[from] io::Error),
    #[error("there are {MAX_BANS} bans already")]
    TooMany,
}

/// A ban of a player, of a network, or of both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ban {
    pub identity: Option<String>,
    pub address: Option<Network>,
    pub reason: String,
    /// Unset, it is for ever.
    pub until_unix_s: Option<u64>,
    /// When it was made, by whom, and on what grounds. The player is told none of these.
    pub since_unix_s: Option<u64>,
    pub author: Option<String>,
    pub evidence: Option<String>,
}

impl Ban {
    pub fn covers(&self, identity: &str, address: IpAddr) -> bool {
        self.identity.as_deref() == Some(identity) || self.address.is_some_and(|network| network.holds(address))
    }

    /// What the player is told.
    pub fn words(&self) -> String {
        let left = |until: u64| std::time::Duration::from_secs(until.saturating_sub(unix_now().as_secs()));
        let term = self.until_unix_s.map(|until| format!(" for {}", humantime::format_duration(left(until))));
        let reason = if self.reason.is_empty() { String::new() } else { format!(": {}", self.reason) };
        format!("you are banned{}{reason}", term.unwrap_or_default())
    }

    fn is_in_force(&self) -> bool {
        self.until_unix_s.is_none_or(|until| unix_now().as_secs() < until)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ban: Vec<Ban>,
}

#[derive(Debug)]
pub struct Bans {
    folder: Option<StateFolder>,
    list: Mutex<Arc<[Ban]>>,
    /// The file's time and length when it was last read. Held for the whole of a change.
    seen: Mutex<Option<(SystemTime, u64)>>,
}

impl Bans {
    /// Without a folder, bans last only as long as the server.
    pub fn open(folder: Option<StateFolder>) -> Result<Self, ContentError> {
        let bans = Self { folder, list: Mutex::default(), seen: Mutex::default() };
        bans.refresh().map(|_| bans)
    }

    pub fn in_force(&self) -> Vec<Ban> {
        self.list().iter().filter(|ban| ban.is_in_force()).cloned().collect()
    }

    pub fn find(&self, identity: &str, address: IpAddr) -> Option<Ban> {
        self.list().iter().find(|ban| ban.covers(identity, address) && ban.is_in_force()).cloned()
    }

    /// Reads the file again if an editor or another server has changed it, and says whether it did.
    pub fn refresh(&self) -> Result<bool, ContentError> {
        let Some(path) = self.path() else { return Ok(false) };
        let mut seen = locked(&self.seen);
        let stamp = path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        if std::mem::replace(&mut *seen, stamp) == stamp {
            return Ok(false);
        }
        let list = self.read()?;
        *locked(&self.list) = list.into();
        Ok(true)
    }

    /// Writes the file again if it has been removed. Losing a file must not lift a ban.
    pub fn restore(&self) -> Result<(), BanError> {
        let Some(path) = self.path() else { return Ok(()) };
        if !path.exists() && !self.list().is_empty() {
            self.change(|_| ())?;
            tracing::warn!(path = %path.display(), "the ban file was removed, and is written again");
        }
        Ok(())
    }

    /// Changes the list, on disk first. A file that cannot be read is never overwritten.
    pub fn change<T>(&self, edit: impl FnOnce(&mut Vec<Ban>) -> T) -> Result<T, BanError> {
        let _turn = locked(&self.seen);
        let _lock = self.folder.as_ref().map(StateFolder::lock).transpose()?;
        let mut ban = self.read()?;
        ban.retain(Ban::is_in_force);
        let result = edit(&mut ban);
        if ban.len() > MAX_BANS {
            return Err(BanError::TooMany);
        }
        let stored = Stored { version: Some(FORMAT_VERSION), ban };
        if let Some(folder) = &self.folder {
            let text = toml::to_string(&stored).map_err(io::Error::other)?;
            folder.replace(FILE_NAME, &text)?;
        }
        *locked(&self.list) = stored.ban.into();
        Ok(result)
    }

    fn path(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.path(FILE_NAME))
    }

    fn list(&self) -> Arc<[Ban]> {
        locked(&self.list).clone()
    }

    fn read(&self) -> Result<Vec<Ban>, ContentError> {
        let Some(path) = self.path().filter(|path| path.exists()) else { return Ok(self.in_force()) };
        let text = text::decode(&read_limited(&path, MAX_FILE_BYTES)?);
        let stored: Stored = toml_file::parse(&text).map_err(|error| ContentError::new(&path, error))?;
        match stored.version {
            None | Some(1..=FORMAT_VERSION) if stored.ban.len() <= MAX_BANS => Ok(stored.ban),
            None | Some(1..=FORMAT_VERSION) => {
                Err(ContentError::new(&path, format!("holds more than {MAX_BANS} bans")))
            }
            Some(other) => Err(ContentError::new(&path, format!("is of version {other}, not 1 to {FORMAT_VERSION}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = "version = 1\n\n[[ban]]\nidentity = 'mallory'\nreason = 'aimbot'\n\n\
        [[ban]]\naddress = '192.0.2.0/24'\n\n[[ban]]\nidentity = 'forgiven'\nuntil_unix_s = 1\n";

    fn bans_from(text: &str) -> (tempfile::TempDir, Result<Bans, ContentError>) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
        let bans = Bans::open(Some(StateFolder::new(folder.path())));
        (folder, bans)
    }

    #[test]
    fn the_first_format_bans_by_identity_and_range_until_its_time() {
        let (_folder, bans) = bans_from(FORMAT_1);
        let words = |who, from: &str| bans.as_ref().unwrap().find(who, from.parse().unwrap()).map(|ban| ban.words());
        assert_eq!(words("mallory", "::1").unwrap(), "you are banned: aimbot");
        assert_eq!(words("anyone", "::ffff:192.0.2.9").unwrap(), "you are banned");
        assert_eq!(words("forgiven", "192.0.3.1"), None);
    }

    #[test]
    fn the_second_format_keeps_date_author_and_evidence_through_a_change() {
        let text =
            "version = 2\n[[ban]]\nidentity = 'mallory'\nsince_unix_s = 7\nauthor = 'ops'\nevidence = 'a.replay'";
        let (folder, bans) = bans_from(text);
        bans.unwrap().change(|_| ()).unwrap();
        let [ban] = &Bans::open(Some(StateFolder::new(folder.path()))).unwrap().in_force()[..] else { panic!() };
        assert_eq!((ban.since_unix_s, ban.author.as_deref()), (Some(7), Some("ops")));
        assert_eq!(ban.evidence.as_deref(), Some("a.replay"));
    }

    #[test]
    fn two_servers_lose_none_of_each_others_bans() {
        let (folder, one) = bans_from("");
        let one = one.unwrap();
        let other = Bans::open(Some(StateFolder::new(folder.path()))).unwrap();
        one.change(|list| list.push(Ban { identity: Some("a".into()), ..Ban::default() })).unwrap();
        other.change(|list| list.push(Ban { identity: Some("b".into()), ..Ban::default() })).unwrap();
        assert!(one.refresh().unwrap());
        assert_eq!(one.in_force().len(), 2);
    }

    #[test]
    fn a_broken_file_is_reported_and_left_alone() {
        let (folder, bans) = bans_from(FORMAT_1);
        let bans = bans.unwrap();
        let path = folder.path().join(FILE_NAME);
        std::fs::write(&path, "\n[[bann]]").unwrap();
        assert!(bans.refresh().unwrap_err().to_string().contains("line 2"));
        assert!(bans.change(Vec::clear).is_err());
        assert_eq!((bans.in_force().len(), std::fs::read_to_string(path).unwrap().as_str()), (2, "\n[[bann]]"));
    }

    #[test]
    fn bans_outlast_their_folder_but_not_an_emptied_file() {
        let (folder, bans) = bans_from(FORMAT_1);
        let bans = bans.unwrap();
        std::fs::remove_dir_all(folder.path()).unwrap();
        bans.refresh().unwrap();
        bans.change(|list| list.push(Ban { identity: Some("new".into()), ..Ban::default() })).unwrap();
        assert_eq!(Bans::open(Some(StateFolder::new(folder.path()))).unwrap().in_force().len(), 3);
        std::fs::write(folder.path().join(FILE_NAME), "").unwrap();
        bans.refresh().unwrap();
        assert_eq!(bans.in_force(), []);
    }

    #[test]
    fn the_list_has_a_limit() {
        let bans = Bans::open(None).unwrap();
        bans.change(|list| list.resize(MAX_BANS, Ban::default())).unwrap();
        assert!(matches!(bans.change(|list| list.push(Ban::default())), Err(BanError::TooMany)));
    }
}
