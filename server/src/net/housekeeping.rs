//! The thread for chores on disk: following the ban file, and deleting old replays.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use super::Shared;
use super::control::WorkerCommand;
use super::retention::Retention;

const RETENTION_PERIOD_S: u64 = 60;

/// Runs until the sender of `stopped` is dropped.
pub fn run(shared: &Shared, stopped: &Receiver<()>) {
    let config = &shared.config;
    let control = &shared.control;
    let folder = config.replays.as_ref().filter(|_| config.retention != Retention::default());
    for second in 0u64.. {
        if let Some(folder) = folder.filter(|_| second.is_multiple_of(RETENTION_PERIOD_S)) {
            match config.retention.apply(folder, SystemTime::now()) {
                Ok(deleted) => shared.stats.replays_deleted.add(deleted),
                Err(error) => tracing::warn!(folder = %folder.display(), %error, "the replays cannot be listed"),
            }
        }
        match control.bans.refresh() {
            Ok(false) => {}
            Ok(true) => {
                let reports = control.reports();
                let clients = reports.iter().flat_map(|report| &report.clients);
                for ban in clients.filter_map(|client| control.bans.find(&client.identity, client.address.ip())) {
                    _ = control.send(WorkerCommand::Expel(ban.clone(), ban.words()));
                }
            }
            Err(error) => tracing::error!(%error, "the bans stay as they were"),
        }
        if stopped.recv_timeout(Duration::from_secs(1)) != Err(RecvTimeoutError::Timeout) {
            break;
        }
    }
}
