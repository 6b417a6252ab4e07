//! What all commands do alike at the terminal: results on stdout; logs, progress and signals beside them.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Logs warnings to stderr, or what `BORESIGHT_LOG` asks for.
pub fn start_logging() {
    let level = asked_log_level().unwrap_or(Level::WARN);
    // What a game mode prints is always wanted.
    let filter = Targets::new().with_default(level).with_target("mode", Level::INFO);
    // Reporting that the log cannot be written would panic.
    let layer = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(layer).with(filter).init();
}

/// The level that `BORESIGHT_LOG` names.
pub fn asked_log_level() -> Option<Level> {
    std::env::var("BORESIGHT_LOG").ok()?.parse().ok()
}

/// A stream that drops what it is given once its reader has gone, so that `| head` cannot change a verdict's status.
pub struct Unfailing<W>(W);

impl<W: Write> Write for Unfailing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_unread(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_unread(self.0.flush(), ())
    }
}

fn unless_unread<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) })
}

/// Stdout, for a command whose exit status is a verdict.
pub fn stdout() -> Unfailing<io::Stdout> {
    Unfailing(io::stdout())
}

/// Stderr, for such a command.
pub fn stderr() -> Unfailing<io::Stderr> {
    Unfailing(io::stderr())
}

/// Prints one JSON value on one line.
pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(stdout(), "{}", serde_json::to_string(value)?)?)
}

/// A bar for `duration` of play, in milliseconds. It shows only on a terminal.
pub fn play_progress(duration: Duration) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:40} {percent:>3}%  {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(duration.as_millis() as u64).with_style(style)
}

/// A runtime for waiting on signals and timers.
pub fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

/// Listens for SIGINT and SIGTERM from now on. Call it within a runtime; the future ends when either has come.
#[cfg(unix)]
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// A future that ends on Ctrl-C.
#[cfg(not(unix))]
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
