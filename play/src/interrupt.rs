//! Turns Ctrl-C into an orderly end, which finishes the replay and tells the server.

use std::sync::atomic::{AtomicBool, Ordering};

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Call it before any thread is started, since threads inherit which signals are blocked.
pub fn listen() {
    #[cfg(unix)]
    {
        use nix::sys::signal::{SigSet, Signal};

        let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM]);
        if signals.thread_block().is_ok() {
            std::thread::spawn(move || {
                HAS_COME.store(signals.wait().is_ok(), Ordering::Relaxed);
                // Whoever asks twice does not want to wait.
                if signals.wait().is_ok() {
                    std::process::exit(2);
                }
            });
        }
    }
}

pub fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}
