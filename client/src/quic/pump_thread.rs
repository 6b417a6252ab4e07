//! The thread that works between a game's frames, so that commands leave on time at any frame rate.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

/// Where the system stamps no packets, their time of arrival is known only this well.
pub const PUMP_PERIOD: Duration = Duration::from_millis(1);

/// A state that a thread of its own pumps, until this is dropped.
#[derive(Debug)]
pub struct PumpThread<T> {
    shared: Arc<Shared<T>>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug)]
struct Shared<T> {
    state: Mutex<T>,
    is_stopping: AtomicBool,
}

impl<T: Send + 'static> PumpThread<T> {
    /// Calls `pump` once in each [`PUMP_PERIOD`].
    ///
    /// # Errors
    /// If the system gives no thread.
    pub fn start(state: T, pump: fn(&mut T)) -> io::Result<Self> {
        let shared = Arc::new(Shared { state: Mutex::new(state), is_stopping: AtomicBool::new(false) });
        let pumped = shared.clone();
        let thread = std::thread::Builder::new().name("boresight-link".into()).spawn(move || {
            while !pumped.is_stopping.load(Ordering::Relaxed) {
                pump(&mut pumped.lock());
                std::thread::sleep(PUMP_PERIOD);
            }
        })?;
        Ok(Self { shared, thread: Some(thread) })
    }

    /// The state. The thread waits meanwhile.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.shared.lock()
    }
}

impl<T> Shared<T> {
    /// After a panic, there is still a goodbye to say or a replay to finish.
    fn lock(&self) -> MutexGuard<'_, T> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for PumpThread<T> {
    /// It waits for the thread, since an engine may unload this library next.
    fn drop(&mut self) {
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}
