//! Turns a saved file into a stream of UTF-8 with plain line ends, whether or not it is gzipped or UTF-16.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;

/// Makes a UTF-16 code unit of two bytes.
type Unit = fn([u8; 2]) -> u16;

/// The first `count` bytes of `input`, and a reader that still begins with them.
pub(crate) fn peek<'a>(mut input: Box<dyn Read + 'a>, count: u64) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    input.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// The text of a file. Columns and numbers are ASCII, so every other UTF-16 character but the minus sign becomes `?`.
pub(super) fn open<'a>(input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (magic, mut input) = peek(Box::new(input), 2)?;
    if magic == [0x1F, 0x8B] {
        input = Box::new(MultiGzDecoder::new(input));
    }
    let (mark, mut input) = peek(input, 3)?;
    let (mark_bytes, unit): (usize, Option<Unit>) = match mark[..] {
        [0xEF, 0xBB, 0xBF] => (3, None),
        [0xFF, 0xFE, ..] => (2, Some(u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => (2, Some(u16::from_be_bytes)),
        _ => (0, None),
    };
    input.read_exact(&mut [0; 3][..mark_bytes])?;
    Ok(Box::new(Text { input: BufReader::new(input), unit, after_return: false }))
}

struct Text<R> {
    input: R,
    /// How two bytes make a character, if this is UTF-16.
    unit: Option<Unit>,
    after_return: bool,
}

impl<R: BufRead> Text<R> {
    fn next_byte(&mut self) -> io::Result<Option<u8>> {
        let byte = self.input.fill_buf()?.first().copied();
        self.input.consume(usize::from(byte.is_some()));
        Ok(byte)
    }

    fn next_character(&mut self) -> io::Result<Option<u8>> {
        let first = self.next_byte()?;
        let Some(unit) = self.unit else { return Ok(first) };
        Ok(first.zip(self.next_byte()?).map(|(first, second)| match unit([first, second]) {
            ascii @ 0..0x80 => ascii as u8,
            0xA0 => b' ',
            0x2212 => b'-',
            _ => b'?',
        }))
    }
}

impl<R: BufRead> Read for Text<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            let Some(character) = self.next_character()? else { break };
            let after_return = std::mem::replace(&mut self.after_return, character == b'\r');
            if !(after_return && character == b'\n') {
                buffer[filled] = if character == b'\r' { b'\n' } else { character };
                filled += 1;
            }
        }
        Ok(filled)
    }
}
