//! Looks at how a stream begins, and unpacks it if it is gzipped.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// The first `count` bytes of `input`, and a reader that still begins with them.
pub(crate) fn peek<'a>(mut input: Box<dyn Read + 'a>, count: u64) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    input.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

pub(super) fn unzipped<'a>(input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (magic, input) = peek(Box::new(input), GZIP_MAGIC.len() as u64)?;
    Ok(if magic == GZIP_MAGIC { Box::new(MultiGzDecoder::new(input)) } else { input })
}
