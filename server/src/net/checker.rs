//! The thread that runs the cheat checks on each finished replay. It pins and tells, and never bans.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use boresight_audit::{Audit, PlayerReport};
use boresight_shared::protocol::messages::MatchId;

use super::control::Control;
use super::journal::{FlaggedPlayer, JournalEvent, MatchCheck};
use super::retention;

const MAX_WAITING: usize = 1024;
/// How long a server that stops waits for the checks of its last matches.
const WAIT_AT_EXIT: Duration = Duration::from_secs(20);

/// The way to the thread. Dropping it waits for what is still to be checked.
#[derive(Debug)]
pub struct Checker {
    replays: Option<SyncSender<(MatchId, PathBuf)>>,
    /// Nothing is sent. It closes as the thread ends.
    ended: Receiver<()>,
}

impl Checker {
    pub fn start(control: Arc<Control>) -> io::Result<Self> {
        let (sender, replays) = sync_channel::<(MatchId, PathBuf)>(MAX_WAITING);
        let (running, ended) = sync_channel(0);
        std::thread::Builder::new().name("checker".to_owned()).spawn(move || {
            let _running = running;
            // Linux gives each thread a priority of its own. Elsewhere, this would slow the ticks too.
            #[cfg(target_os = "linux")]
            if let Err(error) = rustix::process::nice(19) {
                tracing::warn!(%error, "the cheat checks run at the ticks' priority");
            }
            for (match_id, path) in replays {
                match check(match_id, &path) {
                    Ok(checked) => control.journal.write(None, JournalEvent::MatchChecked(checked)),
                    Err(error) => tracing::error!(path = %path.display(), %error, "a replay cannot be checked"),
                }
            }
        })?;
        Ok(Self { replays: Some(sender), ended })
    }

    /// It never waits.
    pub fn submit(&self, match_id: MatchId, path: &Path) {
        if self.replays.as_ref().is_none_or(|replays| replays.try_send((match_id, path.to_owned())).is_err()) {
            tracing::error!(path = %path.display(), "the cheat checks are too far behind, and leave a replay out");
        }
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        self.replays = None;
        if self.ended.recv_timeout(WAIT_AT_EXIT) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
            tracing::warn!("the last replays were not checked in time; run `boresight check` on them");
        }
    }
}

fn check(match_id: MatchId, path: &Path) -> Result<MatchCheck, boresight_audit::SourceError> {
    let replay = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut audit = Audit::default();
    audit.add(&replay, Ok(boresight_audit::examine(File::open(path)?)?));
    let players = audit.report().players;
    let flagged: Vec<_> = players.iter().filter(|player| player.verdict.is_flagged()).map(flagged_player).collect();
    for player in &flagged {
        tracing::warn!(replay, identity = player.identity, verdict = player.verdict, "a player is flagged");
    }
    let pinned = !flagged.is_empty() && path.parent().is_some_and(|folder| retention::pin(folder, &replay));
    Ok(MatchCheck { match_id: match_id.to_string(), replay, players: players.len(), flagged, pinned })
}

fn flagged_player(player: &PlayerReport) -> FlaggedPlayer {
    FlaggedPlayer {
        identity: player.id.clone(),
        name: player.name.clone(),
        verdict: player.verdict.name(),
        checks: player.findings.iter().map(|finding| finding.check.name()).collect(),
        false_alarm_rate: player.false_alarm_rate,
    }
}
