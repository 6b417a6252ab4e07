//! The dedicated server: many matches behind one UDP port.
//!
//! One worker a core steps its matches and drives their QUIC connections in step with the tick. Handshakes run on
//! tokio and replays are written by a thread of their own, so neither holds up a tick.

mod lobby;
mod recorder;
mod router;
mod seating;
mod socket;
mod stats;
mod table;
mod tls;
mod worker;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use boresight_shared::ids::MAX_PLAYERS;
use tokio::sync::oneshot;

use self::lobby::Lobby;
use self::recorder::Recorder;
use self::router::Router;
use self::seating::Seating;
use self::socket::Socket;
pub use self::stats::{Counter, Stats};
use self::tls::Certificate;
use self::worker::Worker;
use crate::host::Venue;

/// The port that servers and clients use unless told otherwise.
pub const DEFAULT_PORT: u16 = 27_500;
/// The most matches in one server.
pub const MAX_MATCHES: usize = 4096;

/// What a server runs, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// What is played.
    pub venue: Venue,
    /// The UDP address. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// How many matches can run at once.
    pub matches: usize,
    /// The most players in each.
    pub max_players: usize,
    /// The folder for replays, or `None` to record none.
    pub replays: Option<PathBuf>,
}

impl Config {
    /// One match of up to 64 players on loopback, without replays.
    pub fn new(venue: Venue) -> Self {
        Self { venue, listen: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), matches: 1, max_players: 64, replays: None }
    }
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The address is in use, or not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The folder for replays cannot be made.
    #[error("{}: replays cannot be kept here: {}", .0.display(), .1)]
    Replays(PathBuf, io::Error),
    /// The certificate cannot be made or used.
    #[error("the certificate cannot be used: {0}")]
    Tls(String),
    /// A number in the config is out of range.
    #[error("a server has 1 to {MAX_MATCHES} matches of 1 to {MAX_PLAYERS} players")]
    Size,
    /// The system gave no thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

/// What every thread of a server has.
#[derive(Debug)]
struct Shared {
    config: Config,
    router: Arc<Router>,
    recorder: Option<Recorder>,
    stats: Arc<Stats>,
    is_stopping: AtomicBool,
}

impl Shared {
    fn send(&self, to: SocketAddr, packet: &[u8]) {
        self.stats.bytes_sent.add(packet.len() as u64);
        self.router.socket.send(to, packet);
    }
}

/// A running server. Dropping it stops it.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    fingerprint: String,
    stats: Arc<Stats>,
    running: Option<Running>,
}

#[derive(Debug)]
struct Running {
    shared: Arc<Shared>,
    stop_lobby: oneshot::Sender<()>,
    threads: Vec<JoinHandle<()>>,
    recorder: Option<JoinHandle<Vec<PathBuf>>>,
}

impl Server {
    /// Binds the address and starts the threads.
    ///
    /// # Errors
    /// If the address, the folder or the config cannot be used.
    pub fn start(config: Config) -> Result<Self, StartError> {
        if !(1..=MAX_MATCHES).contains(&config.matches) || !(1..=MAX_PLAYERS).contains(&config.max_players) {
            return Err(StartError::Size);
        }
        let unusable = |error| StartError::Listen(config.listen, error);
        let socket = Socket::bind(config.listen).map_err(unusable)?;
        let address = socket.address().map_err(unusable)?;
        let certificate = Certificate::self_signed()?;
        let (fingerprint, quic) = (certificate.fingerprint(), certificate.quic_config()?);
        let stats = Arc::new(Stats::default());
        let start_recorder = |folder: &PathBuf| {
            Recorder::start(folder, stats.clone()).map_err(|error| StartError::Replays(folder.clone(), error))
        };
        let (recorder, recorder_thread) = config.replays.as_ref().map(start_recorder).transpose()?.unzip();

        let workers = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(config.matches);
        let router = Arc::new(Router::new(socket, workers, stats.clone()));
        let shared =
            Arc::new(Shared { config, router, recorder, stats: stats.clone(), is_stopping: AtomicBool::new(false) });
        let (stop_lobby, lobby_stopped) = oneshot::channel();
        let mut server = Self { address, fingerprint, stats, running: None };
        let running =
            server.running.insert(Running { shared, stop_lobby, threads: Vec::new(), recorder: recorder_thread });
        let seating = running.start_workers(workers)?;
        let lobby = Lobby::new(running.shared.clone(), seating, quic);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(StartError::Thread)?;
        running.spawn("lobby", move || {
            runtime.spawn(lobby.run());
            _ = runtime.block_on(lobby_stopped);
        })?;
        Ok(server)
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The SHA-256 of its certificate, in hex. A client that is given this can be sure of the server.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Its totals, which can be read while it runs and after.
    pub fn stats(&self) -> &Arc<Stats> {
        &self.stats
    }

    /// Tells the clients, finishes the replays, and returns the paths of the latest thousand.
    pub fn stop(&mut self) -> Vec<PathBuf> {
        let Some(Running { shared, stop_lobby, threads, recorder }) = self.running.take() else { return Vec::new() };
        shared.is_stopping.store(true, Ordering::Relaxed);
        drop((stop_lobby, shared));
        // A thread that panicked has said so already.
        threads.into_iter().for_each(|thread| _ = thread.join());
        recorder.and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Running {
    fn start_workers(&mut self, workers: usize) -> Result<Seating, StartError> {
        let Config { matches, max_players, .. } = self.shared.config;
        let tick = Duration::from_secs_f32(self.shared.config.venue.content().rules().tick_rate.tick_s());
        let (started, tables) = (Instant::now(), matches.div_ceil(workers));
        let mut doors = Vec::new();
        for index in 0..workers {
            let (door, arrivals) = std::sync::mpsc::sync_channel(tables * max_players);
            // Workers take turns at the socket instead of all coming at once.
            let epoch = started + tick * index as u32 / workers as u32;
            let worker = Worker::new(index, self.shared.clone(), tables, arrivals, epoch);
            self.spawn("worker", move || worker.run())?;
            doors.push(door);
        }
        Ok(Seating::new(matches, max_players, doors))
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), StartError> {
        self.threads.push(std::thread::Builder::new().name(name.to_owned()).spawn(work).map_err(StartError::Thread)?);
        Ok(())
    }
}
