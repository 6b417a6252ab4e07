//! Records a match frame by frame, for a program that steps it itself.

use std::io::{self, Write};

use crate::{Batcher, Frame, Header, Writer};

/// Writes a replay. About once a second of the match, [`Recorder::record`] compresses and writes, so a game that
/// cannot wait for its disk gives it a thread.
#[derive(Debug)]
pub struct Recorder<W> {
    batcher: Batcher,
    writer: Writer<W>,
}

impl<W: Write> Recorder<W> {
    /// Begins the replay of a match that has not been stepped yet.
    ///
    /// # Errors
    /// If writing fails, here and in the other methods. What was written before can still be read.
    pub fn new(out: W, header: &Header) -> io::Result<Self> {
        Ok(Self { batcher: Batcher::new(header.tick_rate), writer: Writer::new(out, header)? })
    }

    /// Adds the next frame.
    pub fn record(&mut self, frame: &Frame) -> io::Result<()> {
        self.batcher.push(frame).map_or(Ok(()), |batch| self.writer.write(&batch))
    }

    /// Writes the last frames, and marks the replay complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.batcher.flush().map_or(Ok(()), |batch| self.writer.write(&batch))?;
        self.writer.finish()
    }
}
