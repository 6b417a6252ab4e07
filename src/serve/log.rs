//! A server's log. A thread of its own writes it, so that a slow reader of stderr never holds up a tick.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use boresight_server::settings::{Log, LogFormat};

/// Lines beyond these are dropped, and counted.
const MAX_WAITING_LINES: usize = 8192;
const FLUSH_DEADLINE: Duration = Duration::from_secs(1);

enum Job {
    Line(Vec<u8>),
    Flush(SyncSender<()>),
}

#[derive(Clone)]
struct Queue {
    jobs: SyncSender<Job>,
    dropped: Arc<AtomicU64>,
}

/// Dropping it waits a moment for the last lines to be written.
pub struct Logger(Queue);

pub fn start(Log { format, level }: Log) -> io::Result<Logger> {
    let queue = Queue::writing_to(io::stderr())?;
    let level = crate::terminal::asked_log_level().unwrap_or(level);
    let logger = Logger(queue.clone());
    let builder = tracing_subscriber::fmt().with_max_level(level).with_target(false).log_internal_errors(false);
    let builder = builder.with_writer(move || queue.clone());
    match format {
        LogFormat::Text => builder.init(),
        LogFormat::Json => builder.json().flatten_event(true).init(),
    }
    Ok(logger)
}

impl Queue {
    fn writing_to(mut out: impl Write + Send + 'static) -> io::Result<Self> {
        let (jobs, waiting) = sync_channel(MAX_WAITING_LINES);
        let dropped = Arc::<AtomicU64>::default();
        let lost = dropped.clone();
        std::thread::Builder::new().name("log".into()).spawn(move || {
            for job in waiting {
                match job {
                    Job::Line(line) => _ = out.write_all(&line),
                    Job::Flush(done) => _ = done.send(()),
                }
                if let lines @ 1.. = lost.swap(0, Ordering::Relaxed) {
                    tracing::warn!(lines, "the log was not read fast enough, and lines were dropped");
                }
            }
        })?;
        Ok(Self { jobs, dropped })
    }
}

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.jobs.try_send(Job::Line(line.to_vec())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Logger {
    fn drop(&mut self) {
        let (done, flushed) = sync_channel(1);
        if self.0.jobs.try_send(Job::Flush(done)).is_ok() {
            _ = flushed.recv_timeout(FLUSH_DEADLINE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_nobody_reads_drops_lines_instead_of_waiting() {
        let (_unread, pipe) = io::pipe().unwrap();
        let mut queue = Queue::writing_to(pipe).unwrap();
        for _ in 0..2 * MAX_WAITING_LINES {
            queue.write_all(&[b'x'; 1024]).unwrap();
        }
        assert!(queue.dropped.load(Ordering::Relaxed) > 0);
    }
}
