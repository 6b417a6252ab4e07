//! A server's log. A thread of its own writes it, so that a slow reader of stderr never holds up a tick.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use boresight_server::settings::{Log, LogFormat};
use tracing_appender::non_blocking::{ErrorCounter, NonBlocking, NonBlockingBuilder, WorkerGuard};

/// Lines beyond these are dropped, and counted.
const MAX_WAITING_LINES: usize = 8192;

/// Dropping it waits a moment for the last lines to be written.
pub struct Logger {
    queue: NonBlocking,
    flush_on_drop: Option<WorkerGuard>,
}

pub fn start(Log { format, level }: Log) -> Logger {
    let logger = Logger::writing_to(io::stderr());
    let builder = tracing_subscriber::fmt()
        .with_max_level(crate::terminal::asked_log_level().unwrap_or(level))
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(logger.queue.clone());
    match format {
        LogFormat::Text => builder.init(),
        LogFormat::Json => builder.json().flatten_event(true).init(),
    }
    logger
}

impl Logger {
    fn writing_to(out: impl Write + Send + 'static) -> Self {
        let dropped = Arc::<OnceLock<ErrorCounter>>::default();
        let output = Output { out, dropped: dropped.clone(), lines_reported: 0 };
        let (queue, guard) =
            NonBlockingBuilder::default().buffered_lines_limit(MAX_WAITING_LINES).thread_name("log").finish(output);
        dropped.get_or_init(|| queue.error_counter());
        Self { queue, flush_on_drop: Some(guard) }
    }

    fn is_full(&mut self) -> bool {
        let dropped = self.queue.error_counter();
        let before = dropped.dropped_lines();
        _ = self.queue.write(&[]);
        dropped.dropped_lines() > before
    }
}

impl Drop for Logger {
    fn drop(&mut self) {
        // With a full queue the guard flushes nothing, and complains on stdout, which may be JSON.
        if self.is_full() {
            std::mem::forget(self.flush_on_drop.take());
        }
    }
}

/// Where the log's thread writes. It reports dropped lines once it has caught up, which is when it is flushed.
struct Output<W> {
    out: W,
    dropped: Arc<OnceLock<ErrorCounter>>,
    lines_reported: usize,
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let dropped = self.dropped.get().map_or(0, ErrorCounter::dropped_lines);
        let lines = dropped - std::mem::replace(&mut self.lines_reported, dropped);
        if lines > 0 {
            tracing::warn!(lines, "the log was not read fast enough, and lines were dropped");
        }
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_nobody_reads_drops_lines_instead_of_waiting() {
        let (_unread, pipe) = io::pipe().unwrap();
        let mut logger = Logger::writing_to(pipe);
        for _ in 0..2 * MAX_WAITING_LINES {
            logger.queue.write_all(&[b'x'; 1024]).unwrap();
        }
        assert!(logger.queue.error_counter().dropped_lines() > 0);
    }
}
