//! Tells the Agones sidecar how the server is doing, and follows what it says.
//!
//! Each round compares what the sidecar knows with what is so. A call that fails is simply due again in the next.

mod sidecar;

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use self::sidecar::{CallError, GameServer, Sidecar, State};
use crate::net::Server;
use crate::net::control::Control;

const PERIOD: Duration = Duration::from_millis(500);
/// A crowd that joins at once is listed over several rounds, so that health is never late.
const LISTING_TIME: Duration = Duration::from_secs(1);
/// An allocation may name the map in this annotation.
const MAP_ANNOTATION: &str = "boresight/map";

/// How a server behaves in a fleet.
#[derive(Clone, Copy, Debug)]
pub struct AgonesOptions {
    /// The sidecar's HTTP port on loopback.
    pub port: u16,
    /// An allocated server that is empty for this long shuts down.
    pub idle: Duration,
    /// Whether it shuts down after the first match that reaches its limit.
    pub single_match: bool,
}

/// The link to the sidecar. Dropping it tells Agones that the server has shut down.
pub struct Agones(Option<(Sender<()>, JoinHandle<()>)>);

struct Reconciler {
    sidecar: Sidecar,
    control: Arc<Control>,
    options: AgonesOptions,
    fingerprint: String,
    is_ready: bool,
    /// Set once it is allocated: when it last had anybody in it.
    busy_at: Option<Instant>,
    listed: BTreeSet<String>,
}

impl Agones {
    /// Begins to report. The sidecar need not be there yet.
    ///
    /// # Errors
    /// If the system gives no thread.
    pub fn start(server: &Server, options: AgonesOptions) -> io::Result<Self> {
        let control = server.control.clone();
        let fingerprint = server.fingerprint().to_owned();
        if options.single_match {
            control.drain_after_a_match();
        }
        let mut reconciler = Reconciler {
            sidecar: Sidecar::new(options.port),
            control,
            options,
            fingerprint,
            is_ready: false,
            busy_at: None,
            listed: BTreeSet::new(),
        };
        let (stop, stopped) = channel();
        let thread = std::thread::Builder::new().name("agones".into()).spawn(move || {
            let mut was_failing = false;
            loop {
                let failure = reconciler.round().err();
                if let Some(cause) = failure.as_ref().filter(|_| !was_failing) {
                    tracing::warn!(%cause, "a call to the Agones sidecar failed, and will be tried again");
                }
                was_failing = failure.is_some();
                if stopped.recv_timeout(PERIOD) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            if let Err(cause) = reconciler.sidecar.shutdown().or_else(|_| reconciler.sidecar.shutdown()) {
                tracing::warn!(%cause, "Agones could not be told of the shutdown");
            }
        })?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for Agones {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

impl Reconciler {
    fn round(&mut self) -> Result<(), CallError> {
        // Silence is how Agones learns that a server hangs.
        if !self.control.is_healthy() {
            return Ok(());
        }
        self.sidecar.health()?;
        let game_server = self.sidecar.game_server()?;
        if !self.is_ready {
            self.sidecar.set_annotation("fingerprint", &self.fingerprint)?;
            // Ready would undo an allocation.
            if game_server.state() != State::Allocated {
                self.sidecar.ready()?;
            }
            self.is_ready = true;
        }
        let reports = self.control.reports();
        match (game_server.state(), self.busy_at) {
            (State::Shutdown, _) => self.control.drain(None),
            (State::Allocated, None) => self.begin_allocation(&game_server),
            // Somebody came without an allocation, and must not be scaled away.
            (State::Ready, None) if !reports.is_empty() => self.sidecar.allocate()?,
            (_, Some(_)) if !reports.is_empty() => self.busy_at = Some(Instant::now()),
            (_, Some(busy_at)) if busy_at.elapsed() >= self.options.idle => self.control.drain(None),
            _ => {}
        }
        let players = reports.iter().flat_map(|report| &report.clients).filter(|client| !client.spectator);
        self.list(&players.map(|client| client.identity.clone()).collect())
    }

    fn begin_allocation(&mut self, game_server: &GameServer) {
        tracing::info!("Agones has allocated this server");
        self.busy_at = Some(Instant::now());
        let Some(map) = game_server.annotation(MAP_ANNOTATION) else { return };
        let is_on_another = self.control.reports().iter().any(|report| !report.map.eq_ignore_ascii_case(map));
        match self.control.map_command(map, None, is_on_another) {
            Ok(command) => _ = self.control.send(command),
            Err(cause) => tracing::warn!(%cause, "the allocation's map cannot be played"),
        }
    }

    fn list(&mut self, players: &BTreeSet<String>) -> Result<(), CallError> {
        let began = Instant::now();
        let changed: Vec<_> = self.listed.symmetric_difference(players).cloned().collect();
        for identity in changed.into_iter().take_while(|_| began.elapsed() < LISTING_TIME) {
            let is_here = players.contains(&identity);
            let called =
                if is_here { self.sidecar.add_player(&identity) } else { self.sidecar.remove_player(&identity) };
            match called {
                Err(cause) if cause.status().is_some() => {
                    tracing::warn!(%cause, "Agones did not change the player list")
                }
                other => other?,
            }
            if !self.listed.remove(&identity) {
                self.listed.insert(identity);
            }
        }
        Ok(())
    }
}
