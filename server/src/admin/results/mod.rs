//! Posts each match's result to the game's backend, and tries again until it is taken.

mod backend;
mod outbox;

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use self::backend::{Backend, BackendError};
use self::outbox::Outbox;
use crate::net::journal::Entry;
use crate::net::{Server, Stats, locked};

const POLL_PERIOD: Duration = Duration::from_millis(100);
const POST_DEADLINE: Duration = Duration::from_secs(10);

/// The posting thread. Dropping it waits for the last results to be taken, so stop the server first.
pub struct ResultPoster {
    wait_at_exit: Duration,
    /// The sender takes the time at which to give up.
    running: Option<(Sender<Instant>, JoinHandle<()>)>,
}

struct Poster {
    backend: Backend,
    outbox: Arc<Mutex<Outbox<Arc<Entry>>>>,
    stats: Arc<Stats>,
}

impl ResultPoster {
    /// Posts the results of the matches that end from now on.
    ///
    /// # Errors
    /// If the system gives no thread.
    pub fn start(server: &Server, backend: Backend, wait_at_exit: Duration) -> io::Result<Self> {
        let outbox = Arc::new(Mutex::new(Outbox::new()));
        let stats = server.stats().clone();
        let poster = Poster { backend, outbox: outbox.clone(), stats: stats.clone() };
        server.control.journal.on_result(move |result| {
            let pushed_out = locked(&outbox).push(result, Instant::now());
            if let Some(result) = pushed_out {
                give_up(&result, &stats);
            }
        });
        let (stop, stopped) = channel();
        let thread = std::thread::Builder::new().name("results".into()).spawn(move || poster.run(&stopped))?;
        Ok(Self { wait_at_exit, running: Some((stop, thread)) })
    }
}

impl Drop for ResultPoster {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            _ = stop.send(Instant::now() + self.wait_at_exit);
            _ = thread.join();
        }
    }
}

impl Poster {
    fn run(&self, stopped: &Receiver<Instant>) {
        loop {
            let pause = if self.post_one(POST_DEADLINE) { Duration::ZERO } else { POLL_PERIOD };
            match stopped.recv_timeout(pause) {
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
                Ok(deadline) => return self.finish(deadline),
            }
        }
    }

    fn finish(&self, deadline: Instant) {
        locked(&self.outbox).hurry(Instant::now());
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if locked(&self.outbox).is_empty() {
                return;
            }
            if !self.post_one(left.min(POST_DEADLINE)) {
                std::thread::sleep(POLL_PERIOD);
            }
        }
        let never_taken = locked(&self.outbox).take_all();
        for result in never_taken {
            give_up(&result, &self.stats);
        }
    }

    /// Returns whether a result was due.
    fn post_one(&self, deadline: Duration) -> bool {
        let Some(waiting) = locked(&self.outbox).take_due(Instant::now()) else { return false };
        let match_id = waiting.result.match_id();
        match self.backend.post(match_id, &waiting.result.to_json(), deadline) {
            Ok(()) => self.stats.results_posted.add(1),
            Err(error) => {
                tracing::warn!(match_id, %error, "a result could not be posted");
                self.stats.results_retried.add(1);
                let given_up = locked(&self.outbox).retry(waiting, Instant::now());
                if let Some(result) = given_up {
                    give_up(&result, &self.stats);
                }
            }
        }
        true
    }
}

/// The log is the last place from which the result can be recovered.
fn give_up(result: &Entry, stats: &Stats) {
    stats.results_lost.add(1);
    tracing::error!(result = %result.to_json(), "the backend never took a result");
}
