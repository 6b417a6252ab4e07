//! The thread for chores on disk: keeping the state folder, following the ban file, and deleting old replays.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use super::config::Config;
use super::control::{Control, WorkerCommand};
use super::journal::JournalEvent;
use super::retention::Retention;
use super::state::StateFolder;

const RETENTION_PERIOD_S: u64 = 60;

pub struct Housekeeping<'a> {
    pub config: &'a Config,
    pub control: &'a Control,
    pub state: Option<StateFolder>,
}

impl Housekeeping<'_> {
    /// Runs until the sender of `stopped` is dropped.
    pub fn run(&self, stopped: &Receiver<()>) {
        let mut was_failing = false;
        for second in 0u64.. {
            if second.is_multiple_of(RETENTION_PERIOD_S) {
                self.delete_old_replays();
            }
            self.follow_bans();
            let is_last_round = stopped.recv_timeout(Duration::from_secs(1)) != Err(RecvTimeoutError::Timeout);
            // This comes after the wait, so that a server that stops leaves its state whole.
            let restored = self.restore_state();
            if !was_failing && let Err(error) = &restored {
                tracing::error!(%error, "the state folder cannot be made again; the bans hold until the server stops");
            }
            was_failing = restored.is_err();
            if is_last_round {
                break;
            }
        }
    }

    fn restore_state(&self) -> io::Result<()> {
        if let Some(state) = &self.state {
            state.restore()?;
        }
        self.control.bans.restore().map_err(io::Error::other)
    }

    fn follow_bans(&self) {
        match self.control.bans.refresh() {
            Ok(false) => {}
            Ok(true) => self.disconnect_the_banned(),
            Err(error) => tracing::error!(%error, "the bans stay as they were"),
        }
    }

    fn disconnect_the_banned(&self) {
        let reports = self.control.reports();
        let clients = reports.iter().flat_map(|report| &report.clients);
        for (identity, address) in clients.flat_map(|client| &client.ban_keys) {
            if let Some(ban) = self.control.bans.find(identity, *address) {
                let message = ban.words();
                let kicked = JournalEvent::PlayerKicked {
                    identity: identity.clone(),
                    reason: ban.reason.clone(),
                    author: ban.author.clone(),
                };
                self.control.journal.write(None, kicked);
                _ = self.control.send(WorkerCommand::Expel(ban, message));
            }
        }
    }

    fn delete_old_replays(&self) {
        let Some(folder) = &self.config.replays else { return };
        if self.config.retention == Retention::default() {
            return;
        }
        match self.config.retention.apply(folder, SystemTime::now()) {
            Ok(deleted) => self.control.stats.replays_deleted.add(deleted),
            // The next replay makes the folder again.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => tracing::warn!(folder = %folder.display(), %error, "the replays cannot be listed"),
        }
    }
}
