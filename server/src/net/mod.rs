//! The dedicated server: many matches behind one UDP port.
//!
//! One worker a core steps its matches and drives their QUIC connections in step with the tick. Handshakes run on
//! tokio and replays are written by a thread of their own, so neither holds up a tick.

pub(crate) mod bans;
mod checker;
mod config;
mod connection_id;
pub(crate) mod control;
mod gate;
mod housekeeping;
mod join_error;
pub(crate) mod journal;
mod limits;
mod lobby;
mod matchmaker;
mod recorder;
pub(crate) mod report;
mod reset;
pub(crate) mod retention;
mod route_table;
mod router;
mod runner;
mod running_match;
mod secret;
mod socket;
mod start_error;
pub(crate) mod state;
pub(crate) mod stats;
pub(crate) mod tls;
pub(crate) mod token;
mod worker;
pub(crate) mod writable;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use self::bans::Bans;
use self::checker::Checker;
pub use self::config::{Config, DEFAULT_PORT};
#[doc(hidden)]
pub use self::control::Fault;
use self::control::{Control, WorkerCommand};
pub use self::gate::Gate;
use self::housekeeping::Housekeeping;
use self::limits::Accounts;
pub use self::limits::{Limits, Network};
use self::lobby::Lobby;
#[doc(hidden)]
pub use self::recorder::file_name as replay_file_name;
use self::recorder::{Folder, Recorder, write_replays};
pub use self::retention::Retention;
use self::router::Router;
use self::runner::NewClient;
pub use self::secret::Secret;
use self::socket::Socket;
pub use self::start_error::{MAX_MATCHES, StartError};
use self::state::StateFolder;
pub use self::stats::{Counter, Stats};
use self::tls::{Certificate, CurrentCertificate};
pub use self::token::{Claims, TokenKey};
use self::worker::Worker;
use crate::host::Venue;

/// The most commands, and the most new clients, that wait for one worker's next tick.
const MAX_WAITING: usize = 4096;

/// What every thread of a server has.
#[derive(Debug)]
struct Shared {
    config: Config,
    control: Arc<Control>,
    router: Arc<Router>,
    accounts: Mutex<Accounts>,
    recorder: Option<Recorder>,
    stats: Arc<Stats>,
    is_stopping: AtomicBool,
}

impl Shared {
    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        locked(&self.accounts)
    }

    fn send(&self, path: socket::Path, packet: &[u8]) {
        self.stats.bytes_sent.add(packet.len() as u64);
        self.router.socket.send(path, packet);
    }
}

/// All that is kept behind these locks is whole between any two statements, so a panic elsewhere spoils nothing.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running server. Dropping it stops it.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    fingerprint: String,
    pub(crate) control: Arc<Control>,
    running: Option<Running>,
}

#[derive(Debug)]
struct Running {
    shared: Arc<Shared>,
    /// Dropping these stops the lobby and housekeeping.
    stoppers: (oneshot::Sender<()>, Sender<()>),
    threads: Vec<JoinHandle<()>>,
    recorder: Option<JoinHandle<Vec<PathBuf>>>,
}

impl Server {
    /// Binds the address and starts the threads.
    ///
    /// # Errors
    /// If the address, a file, a folder or the config cannot be used.
    pub fn start(mut config: Config) -> Result<Self, StartError> {
        config.check()?;
        let unusable = |error| StartError::Listen(config.listen, error);
        let socket = Socket::bind(config.listen).map_err(unusable)?;
        let address = socket.address().map_err(unusable)?;
        let certificate = Certificate::open(config.tls.as_ref(), config.state.as_deref())?;
        let certificate = CurrentCertificate::new(certificate);
        let fingerprint = certificate.fingerprint();
        let quic = certificate.clone().quic_config(config.timeout)?;
        let stats = Arc::new(Stats::default());
        let state = config.state.as_deref().map(StateFolder::with_backup);
        let bans = Bans::open(state.clone())?;

        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers = if config.workers == 0 { cores } else { config.workers }.min(config.matches);
        let (command_senders, commands) = (0..workers).map(|_| sync_channel(MAX_WAITING)).unzip();
        let control = Arc::new(Control::new(&config, bans, stats.clone(), certificate, command_senders));
        let venues = std::iter::once(config.venue.clone()).chain(std::mem::take(&mut config.rotation));
        control.set_venues(venues.collect()).map_err(|_| StartError::TickRates)?;
        let start_recorder = |folder| start_recorder(folder, config.check_replays, &control);
        let (recorder, recorder_thread) = config.replays.as_deref().map(start_recorder).transpose()?.unzip();
        let router = Arc::new(Router::new(socket, workers, config.limits.clone(), stats.clone()));
        let accounts = Mutex::new(Accounts::new(config.limits.clone()));
        let is_stopping = AtomicBool::new(false);
        let shared =
            Arc::new(Shared { config, control: control.clone(), router, accounts, recorder, stats, is_stopping });

        let (stop_lobby, lobby_stopped) = oneshot::channel();
        let (stop_housekeeping, housekeeping_stopped) = std::sync::mpsc::channel();
        let mut server = Self { address, fingerprint, control, running: None };
        let stoppers = (stop_lobby, stop_housekeeping);
        let threads = Vec::new();
        let running =
            server.running.insert(Running { shared: shared.clone(), stoppers, threads, recorder: recorder_thread });
        // The recorder ends with the last owner of `shared`, so none may be left here if the server is dropped.
        running.spawn("housekeeping", move || {
            Housekeeping { config: &shared.config, control: &shared.control, state }.run(&housekeeping_stopped);
        })?;
        let worker_channels = running.start_workers(commands)?;
        let lobby = Lobby::new(running.shared.clone(), worker_channels, quic);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(StartError::Thread)?;
        let control = running.shared.control.clone();
        // The lobby is no spawned task, whose panic the runtime would swallow.
        let run_lobby = async move {
            tokio::select! {
                () = lobby.run() => {}
                _ = lobby_stopped => {}
                () = control.lobby_fault.notified() => panic!("a test asked for this"),
            }
        };
        running.spawn("lobby", move || runtime.block_on(run_lobby))?;
        Ok(server)
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The SHA-256 of the certificate that it started with, in hex. A client that is given this can be sure of the server.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Its totals, which can be read while it runs and after.
    pub fn stats(&self) -> &Arc<Stats> {
        &self.control.stats
    }

    /// Replaces the rotation, from the next match on.
    ///
    /// # Errors
    /// If it is empty, or of another tick rate.
    pub fn set_rotation(&self, venues: Vec<Venue>) -> Result<(), String> {
        self.control.set_venues(venues).map_err(|error| error.to_string())
    }

    /// Replaces who may join, for example to rotate token keys. Those who are connected stay.
    pub fn set_gate(&self, gate: Gate) {
        self.control.set_gate(gate);
    }

    /// Reads a certificate chain and its key from PEM files, for all handshakes from now on. Returns its fingerprint.
    ///
    /// # Errors
    /// If the files cannot be used. The old certificate then stays.
    pub fn set_certificate(&self, chain: &Path, key: &Path) -> Result<String, StartError> {
        self.control.certificate.replace(Certificate::read(chain, key)?);
        Ok(self.control.certificate.fingerprint())
    }

    /// Takes no new players and lets the running matches end. `within`, if given, limits the wait.
    pub fn drain(&self, within: Option<Duration>) {
        self.control.drain(within);
    }

    /// Whether it has been drained, so that it is time to stop it.
    pub fn is_drained(&self) -> bool {
        self.control.is_drained()
    }

    /// How many clients are connected and how many slots are kept for those who may reconnect.
    pub fn occupancy(&self) -> (usize, usize) {
        let reports = self.control.reports();
        let clients = reports.iter().map(|report| report.clients.len()).sum();
        let held = reports.iter().map(|report| report.held).sum();
        (clients, held)
    }

    #[doc(hidden)]
    pub fn inject(&self, fault: Fault) {
        match fault {
            Fault::LobbyPanic => self.control.lobby_fault.notify_one(),
            _ => _ = self.control.send(WorkerCommand::Inject(fault)),
        }
    }

    /// Tells the clients, finishes the replays, and returns the paths of the latest thousand.
    pub fn stop(&mut self) -> Vec<PathBuf> {
        let Some(Running { shared, stoppers, threads, recorder }) = self.running.take() else { return Vec::new() };
        self.control.mark_stopped();
        shared.is_stopping.store(true, Ordering::Relaxed);
        drop((stoppers, shared));
        for thread in threads {
            _ = thread.join();
        }
        recorder.and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Running {
    /// Returns each worker's channel for new clients.
    fn start_workers(
        &mut self,
        commands: Vec<Receiver<Arc<WorkerCommand>>>,
    ) -> Result<Vec<SyncSender<Box<NewClient>>>, StartError> {
        let tick = Duration::from_secs_f32(self.shared.config.venue.content().rules().tick_rate.tick_s());
        let started = Instant::now();
        let workers = commands.len();
        let mut worker_channels = Vec::new();
        for (index, commands) in commands.into_iter().enumerate() {
            let (channel, new_clients) = sync_channel(MAX_WAITING);
            // Workers take turns at the socket instead of all coming at once.
            let epoch = started + tick * index as u32 / workers as u32;
            let worker = Worker::new((index, workers), self.shared.clone(), (new_clients, commands), epoch);
            self.spawn("worker", move || worker.run())?;
            worker_channels.push(channel);
        }
        Ok(worker_channels)
    }

    fn spawn(&mut self, name: &'static str, work: impl FnOnce() + Send + 'static) -> Result<(), StartError> {
        self.threads.push(spawn_watched(name, self.shared.control.clone(), work)?);
        Ok(())
    }
}

fn start_recorder(
    folder: &Path,
    is_checked: bool,
    control: &Arc<Control>,
) -> Result<(Recorder, JoinHandle<Vec<PathBuf>>), StartError> {
    std::fs::create_dir_all(folder).map_err(|error| StartError::Replays(folder.to_owned(), error))?;
    let disk = Folder(folder.to_owned());
    let (recorder, queue) = Recorder::new(control.stats.clone());
    let checker = is_checked.then(|| Checker::start(control.clone())).transpose().map_err(StartError::Thread)?;
    let on_close = move |match_id, path: &Path| {
        if let Some(checker) = &checker {
            checker.submit(match_id, path);
        }
    };
    let thread = spawn_watched("recorder", control.clone(), move || write_replays(&disk, queue, on_close))?;
    Ok((recorder, thread))
}

/// Starts a thread that the server cannot do without. If it panics, the server is unhealthy from then on.
fn spawn_watched<T: Default + Send + 'static>(
    name: &'static str,
    control: Arc<Control>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>, StartError> {
    let watched = move || {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            tracing::error!(thread = name, "a thread has failed, and the server needs a restart");
            control.mark_failed(name);
            T::default()
        })
    };
    std::thread::Builder::new().name(name.to_owned()).spawn(watched).map_err(StartError::Thread)
}
