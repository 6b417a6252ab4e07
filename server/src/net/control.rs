//! The way into a running server from other threads: commands go in, and reports come out.
//!
//! A worker holds no lock here for longer than it takes to swap a pointer, and neither does anyone else.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::bans::{Ban, Bans};
use super::config::Config;
use super::gate::Gate;
use super::journal::{Journal, JournalEvent};
use super::locked;
use super::report::MatchReport;
use super::stats::Stats;
use super::tls::CurrentCertificate;
use crate::host::Venue;

/// A worker that has not ticked for this long makes the server unhealthy.
const STALL: Duration = Duration::from_secs(2);

/// What every worker is told.
#[derive(Debug)]
pub enum WorkerCommand {
    /// Close the connections that the ban covers, with this message.
    Expel(Ban, String),
    ChangeMap {
        /// Unset, all match runners.
        runner: Option<usize>,
        venue: usize,
        at_once: bool,
    },
    /// Pass this on to the game mode: in one match runner, or else in all.
    TellMode {
        runner: Option<usize>,
        text: String,
    },
    /// Note a report in the replay of the match that has this player.
    RecordReport {
        accused: String,
        reason: String,
    },
    Inject(Fault),
}

/// Why a rotation cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum RotationError {
    #[error("a server needs at least one map")]
    Empty,
    #[error("a server keeps one tick rate, and this one runs at {running_hz} Hz, not {wanted_hz}")]
    TickRate { running_hz: u32, wanted_hz: u32 },
}

/// Why the map cannot be changed.
#[derive(Debug, thiserror::Error)]
pub enum MapError {
    #[error("there is no map {map:?} in the rotation; the maps are {}", known.join(", "))]
    NoSuchMap { map: String, known: Vec<String> },
    #[error("there is no match {0:?}")]
    NoSuchMatch(String),
}

/// A worker has stopped, or its queue of commands is full.
#[derive(Debug, thiserror::Error)]
#[error("a worker takes no commands")]
pub struct WorkerBusy;

/// Why a server cannot do its work.
#[derive(Debug, thiserror::Error)]
pub enum Unhealthy {
    #[error("a worker has stopped ticking")]
    WorkerStalled,
    #[error("the {0} thread has failed")]
    ThreadFailed(&'static str),
}

/// A fault for a test to bring about.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs)]
pub enum Fault {
    Panic { runner: usize },
    LobbyPanic,
    Stall { runner: usize, duration: Duration },
}

#[derive(Debug)]
pub struct Control {
    pub journal: Journal,
    pub bans: Bans,
    /// The folder for replays.
    pub replays: Option<PathBuf>,
    pub stats: Arc<Stats>,
    pub started: Instant,
    pub certificate: Arc<CurrentCertificate>,
    /// Wakes the lobby's thread for [`Fault::LobbyPanic`].
    pub lobby_fault: Notify,
    gate: Mutex<Arc<Gate>>,
    max_players: usize,
    rotation: Mutex<Arc<[Venue]>>,
    /// The name of the map that is played in place of the rotation.
    pinned_map: Mutex<Option<String>>,
    /// `max_players`, or less where teams are smaller.
    player_capacity: AtomicUsize,
    workers: Vec<SyncSender<Arc<WorkerCommand>>>,
    /// When each worker last ticked, in milliseconds from `started`.
    heartbeats: Vec<AtomicU64>,
    /// The name of the first thread that panicked.
    failed_thread: OnceLock<&'static str>,
    is_stopped: AtomicBool,
    reports: Vec<Mutex<Option<Arc<MatchReport>>>>,
    /// Each match holds a copy for as long as it exists.
    running: Arc<()>,
    is_draining: AtomicBool,
    drains_after_a_match: AtomicBool,
    /// When draining gives up waiting.
    deadline: Mutex<Option<Instant>>,
}

impl Control {
    pub fn new(
        config: &Config,
        bans: Bans,
        stats: Arc<Stats>,
        certificate: Arc<CurrentCertificate>,
        workers: Vec<SyncSender<Arc<WorkerCommand>>>,
    ) -> Self {
        Self {
            journal: Journal::default(),
            bans,
            replays: config.replays.clone(),
            stats,
            started: Instant::now(),
            max_players: config.max_players,
            certificate,
            lobby_fault: Notify::new(),
            gate: Mutex::new(Arc::new(config.gate.clone())),
            rotation: Mutex::new([config.venue.clone()].into()),
            pinned_map: Mutex::default(),
            failed_thread: OnceLock::new(),
            is_stopped: AtomicBool::new(false),
            player_capacity: AtomicUsize::new(0),
            heartbeats: workers.iter().map(|_| AtomicU64::new(0)).collect(),
            workers,
            reports: (0..config.matches).map(|_| Mutex::default()).collect(),
            running: Arc::default(),
            is_draining: AtomicBool::new(false),
            drains_after_a_match: AtomicBool::new(false),
            deadline: Mutex::default(),
        }
    }

    pub fn gate(&self) -> Arc<Gate> {
        locked(&self.gate).clone()
    }

    pub fn set_gate(&self, gate: Gate) {
        *locked(&self.gate) = Arc::new(gate);
    }

    /// What new matches are played on: the pinned map, or else the rotation. It is never empty.
    pub fn venues(&self) -> Arc<[Venue]> {
        let rotation = self.rotation();
        match locked(&self.pinned_map).as_deref().map(|map| find_map(&rotation, map)) {
            Some(Ok(index)) => rotation[index..=index].into(),
            _ => rotation,
        }
    }

    /// Has every new match played on this map of the rotation.
    pub fn pin_map(&self, map: &str) -> Result<(), MapError> {
        find_map(&self.rotation(), map)?;
        *locked(&self.pinned_map) = Some(map.to_owned());
        Ok(())
    }

    pub fn unpin_map(&self) {
        *locked(&self.pinned_map) = None;
    }

    /// The maps of the rotation.
    pub fn map_names(&self) -> Vec<String> {
        names_of(&self.rotation())
    }

    /// Replaces the rotation, from the next match on.
    pub fn set_venues(&self, venues: Vec<Venue>) -> Result<(), RotationError> {
        let running_hz = self.rotation()[0].content().rules().tick_rate.hz();
        let rules = || venues.iter().map(|venue| venue.content().rules());
        if let Some(wanted_hz) = rules().map(|rules| rules.tick_rate.hz()).find(|&hz| hz != running_hz) {
            return Err(RotationError::TickRate { running_hz, wanted_hz });
        }
        let capacities = venues.iter().map(|venue| venue.player_capacity().min(self.max_players));
        self.player_capacity.store(capacities.min().ok_or(RotationError::Empty)?, Ordering::Relaxed);
        let venues = venues.into();
        // The old ones are freed after the lock is.
        let _old = std::mem::replace(&mut *locked(&self.rotation), venues);
        Ok(())
    }

    pub fn player_capacity(&self) -> usize {
        self.player_capacity.load(Ordering::Relaxed)
    }

    pub fn send(&self, command: WorkerCommand) -> Result<(), WorkerBusy> {
        let command = Arc::new(command);
        let missed = self.workers.iter().filter(|worker| worker.try_send(command.clone()).is_err()).count();
        if missed == 0 { Ok(()) } else { Err(WorkerBusy) }
    }

    /// The command to play `map` in the match of this number or name, or else in all.
    pub fn map_command(&self, map: &str, room: Option<&str>, at_once: bool) -> Result<WorkerCommand, MapError> {
        let venue = find_map(&self.rotation(), map)?;
        let runner = room.map(|room| self.find_runner(room)).transpose()?;
        Ok(WorkerCommand::ChangeMap { runner, venue, at_once })
    }

    /// The match runner of the match with this name or number.
    pub fn find_runner(&self, room: &str) -> Result<usize, MapError> {
        let is_named = |&runner: &usize| self.report(runner).is_some_and(|report| *report.label.room == *room);
        let named = (0..self.runners()).find(is_named);
        let number = room.parse::<usize>().ok().filter(|number| (1..=self.runners()).contains(number));
        named.or(number.map(|number| number - 1)).ok_or_else(|| MapError::NoSuchMatch(room.to_owned()))
    }

    pub fn runners(&self) -> usize {
        self.reports.len()
    }

    pub fn publish(&self, runner: usize, report: Option<MatchReport>) {
        let report = report.map(Arc::new);
        let _old = std::mem::replace(&mut *locked(&self.reports[runner]), report);
    }

    /// The running matches, as they were at most a second ago.
    pub fn reports(&self) -> Vec<Arc<MatchReport>> {
        (0..self.runners()).filter_map(|runner| self.report(runner)).collect()
    }

    /// Draining waits for the result to be dropped.
    pub fn count_running(&self) -> Arc<()> {
        self.running.clone()
    }

    pub fn beat(&self, worker: usize, now: Instant) {
        self.heartbeats[worker].store((now - self.started).as_millis() as u64, Ordering::Relaxed);
    }

    pub fn mark_failed(&self, thread: &'static str) {
        self.failed_thread.get_or_init(|| thread);
    }

    /// A server is healthy while none of its threads has failed, and every worker has ticked of late.
    pub fn health(&self) -> Result<(), Unhealthy> {
        if let Some(thread) = self.failed_thread.get() {
            return Err(Unhealthy::ThreadFailed(thread));
        }
        let since_ms = self.started.elapsed().saturating_sub(STALL).as_millis() as u64;
        if self.heartbeats.iter().any(|beat| beat.load(Ordering::Relaxed) < since_ms) {
            return Err(Unhealthy::WorkerStalled);
        }
        Ok(())
    }

    pub fn is_healthy(&self) -> bool {
        self.health().is_ok()
    }

    pub fn mark_stopped(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// Whether the server has been stopped on purpose. The process may still be posting its last results.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// Takes no new players, and begins no new match for those who are here.
    pub fn drain(&self, within: Option<Duration>) {
        if let Some(deadline) = within.and_then(|within| Instant::now().checked_add(within)) {
            *locked(&self.deadline) = Some(deadline);
        }
        if !self.is_draining.swap(true, Ordering::Relaxed) {
            tracing::info!("draining");
            self.journal.write(None, JournalEvent::Draining);
        }
    }

    pub fn drain_after_a_match(&self) {
        self.drains_after_a_match.store(true, Ordering::Relaxed);
    }

    /// Notes that a match has reached its limit.
    pub fn count_ended(&self) {
        self.stats.matches_ended.add(1);
        if self.drains_after_a_match.load(Ordering::Relaxed) {
            self.drain(None);
        }
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }

    pub fn is_drained(&self) -> bool {
        let is_overdue = locked(&self.deadline).is_some_and(|deadline| Instant::now() >= deadline);
        self.is_draining() && (is_overdue || Arc::strong_count(&self.running) == 1)
    }

    fn rotation(&self) -> Arc<[Venue]> {
        locked(&self.rotation).clone()
    }

    fn report(&self, runner: usize) -> Option<Arc<MatchReport>> {
        locked(&self.reports[runner]).clone()
    }
}

fn names_of(venues: &[Venue]) -> Vec<String> {
    venues.iter().map(|venue| venue.content().level().name().to_owned()).collect()
}

fn find_map(venues: &[Venue], map: &str) -> Result<usize, MapError> {
    let found = venues.iter().position(|venue| venue.content().level().name().eq_ignore_ascii_case(map));
    found.ok_or_else(|| MapError::NoSuchMap { map: map.to_owned(), known: names_of(venues) })
}
