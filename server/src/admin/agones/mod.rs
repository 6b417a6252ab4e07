//! Tells the Agones sidecar how the server is doing, and follows what it says.

mod player_list;
mod reconciler;
mod sidecar;

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use self::reconciler::Reconciler;
use self::sidecar::Sidecar;
use crate::net::Server;

const PERIOD: Duration = Duration::from_millis(500);
/// The least time between two warnings of failed calls.
const WARNING_PERIOD: Duration = Duration::from_secs(60);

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

impl Agones {
    /// Begins to report. The sidecar need not be there yet.
    ///
    /// # Errors
    /// If the system gives no thread.
    pub fn start(server: &Server, options: AgonesOptions) -> io::Result<Self> {
        if options.single_match {
            server.control.drain_after_a_match();
        }
        let reconciler = Reconciler::new(server.control.clone(), Sidecar::new(options.port), options.idle);
        let (stop, stopped) = channel();
        let thread = std::thread::Builder::new().name("agones".into()).spawn(move || run(reconciler, &stopped))?;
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

fn run(mut reconciler: Reconciler, stopped: &Receiver<()>) {
    let mut warned_at: Option<Instant> = None;
    loop {
        if let Err(cause) = reconciler.round()
            && warned_at.is_none_or(|at| at.elapsed() >= WARNING_PERIOD)
        {
            tracing::warn!(%cause, "a call to the Agones sidecar failed, and will be tried again");
            warned_at = Some(Instant::now());
        }
        if stopped.recv_timeout(PERIOD) != Err(RecvTimeoutError::Timeout) {
            break;
        }
    }
    if let Err(cause) = reconciler.shut_down() {
        tracing::warn!(%cause, "Agones could not be told of the shutdown");
    }
}
