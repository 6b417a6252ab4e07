//! Writes a replay.

use std::io::{self, Write};

use crate::chunk::{self, Kind};
use crate::{Batch, FORMAT_VERSION, Header, format2};

/// Compresses batches of frames into a file. Whatever it has written can be read, finished or not.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
}

impl<W: Write> Writer<W> {
    /// Begins a replay.
    ///
    /// # Errors
    /// If writing fails, here and in the other methods.
    pub fn new(mut out: W, header: &Header) -> io::Result<Self> {
        out.write_all(&chunk::MAGIC)?;
        out.write_all(&FORMAT_VERSION.to_le_bytes())?;
        chunk::write(&mut out, Kind::Header, &format2::encode_header(header))?;
        Ok(Self { out })
    }

    /// Adds frames.
    pub fn write(&mut self, batch: &Batch) -> io::Result<()> {
        chunk::write(&mut self.out, Kind::Frames, &batch.0)
    }

    /// Marks the replay complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.mark_complete()?;
        Ok(self.out)
    }

    /// Like [`Writer::finish`], and keeps the file. Write nothing after this.
    pub fn mark_complete(&mut self) -> io::Result<()> {
        chunk::write(&mut self.out, Kind::End, &[])
    }

    /// The file.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.out
    }
}
