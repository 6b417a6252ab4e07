//! Reads a replay as a stream, so memory does not grow with its length, and steps over damage.

use std::fmt;
use std::io::{self, Read};

use crate::chunk::{self, HEAD_BYTES, Head, Kind};
use crate::format2::DecodedBatch;
use crate::header::HeaderError;
use crate::{FORMAT_VERSION, Frame, Header, PlayerId, Tick, format1, format2};

/// Further damage is stepped over like the rest, and not listed.
const MAX_DAMAGE_LISTED: usize = 100;

/// Why a replay cannot be opened at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Reading failed.
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    /// It is some other kind of file.
    #[error("is not a Boresight replay")]
    NotAReplay,
    /// A later release wrote it.
    #[error("has format version {0}, and this release reads up to version {FORMAT_VERSION}")]
    TooNew(u32),
    /// The part that describes the match is damaged.
    #[error("the header at byte 12 is damaged: {0}")]
    BadHeader(String),
}

/// A stretch of a replay that is lost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// Where in the file it begins.
    pub at_byte: u64,
    /// The last tick before it.
    pub after_tick: Tick,
    /// What is wrong.
    pub cause: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "damaged at byte {}, after tick {}: {}", self.at_byte, self.after_tick.0, self.cause)
    }
}

/// The frames of a replay, in order. Give it a buffered source.
#[derive(Debug)]
pub struct Reader<R> {
    source: ChunkReader<R>,
    header: Header,
    frames: std::vec::IntoIter<Frame>,
    /// Who was in each slot before the present batch of frames.
    serials_before: Vec<(PlayerId, u32)>,
    last_tick: Tick,
    damage: Vec<Damage>,
    /// Whether the bytes just read were damaged, so that more of the same stretch is not listed again.
    in_damage: bool,
    ended: bool,
    exhausted: bool,
}

impl<R: Read> Reader<R> {
    /// Reads the header.
    ///
    /// # Errors
    /// If `source` is no replay, is from a later release, or has lost its header.
    pub fn new(source: R) -> Result<Self, OpenError> {
        let mut source = ChunkReader { bytes: source, returned: Vec::new(), position: 0 };
        let start = source.take(12).map_err(OpenError::Unreadable)?;
        let version = start.strip_prefix(&chunk::MAGIC).and_then(|rest| rest.try_into().ok()).map(u32::from_le_bytes);
        let version = version.filter(|&version| version > 0).ok_or(OpenError::NotAReplay)?;
        if version > FORMAT_VERSION {
            return Err(OpenError::TooNew(version));
        }
        let header = match source.chunk().map_err(OpenError::Unreadable)? {
            Found::Chunk(Kind::Header, plain) if version == 1 => format1::decode_header(&plain),
            Found::Chunk(Kind::Header, plain) => format2::decode_header(&plain),
            Found::Nothing => Err(HeaderError::Truncated),
            _ => Err(HeaderError::Checksum),
        };
        let header = header.map_err(|error| OpenError::BadHeader(error.to_string()))?;
        let frames = Vec::new().into_iter();
        let last_tick = header.start_tick;
        Ok(Self {
            source,
            header,
            frames,
            last_tick,
            serials_before: Vec::new(),
            damage: Vec::new(),
            in_damage: false,
            ended: false,
            exhausted: false,
        })
    }

    /// The match as a whole.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The damage that has been stepped over so far. A file that merely ends early has none.
    pub fn damage(&self) -> &[Damage] {
        &self.damage
    }

    /// Whether the match was recorded whole and to its end. That is known once the last frame has been taken.
    pub fn is_complete(&self) -> bool {
        self.ended && self.damage.is_empty()
    }

    /// Whether the entrant with this serial is known to have kept its slot through the gap before the last frame.
    ///
    /// Format 1 does not tell.
    #[doc(hidden)]
    pub fn has_stayed_through_gap(&self, player: PlayerId, serial: u32) -> bool {
        self.serials_before.contains(&(player, serial))
    }

    fn read_chunk(&mut self) {
        let at_byte = self.source.position;
        match self.source.chunk() {
            Ok(Found::Chunk(Kind::Frames, plain)) => match self.decode_batch(&plain) {
                Some(DecodedBatch { frames, serials_before })
                    if frames.first().is_some_and(|first| first.tick > self.last_tick) =>
                {
                    if frames[0].tick != self.last_tick + 1 {
                        self.note(at_byte, "ticks are missing");
                    }
                    self.last_tick = frames[frames.len() - 1].tick;
                    self.frames = frames.into_iter();
                    self.serials_before = serials_before;
                    self.in_damage = false;
                }
                _ => self.note(at_byte, "a chunk cannot be decoded"),
            },
            Ok(Found::Chunk(Kind::End, _)) => {
                self.ended = true;
                self.exhausted = true;
            }
            Ok(Found::Chunk(Kind::Header, _) | Found::Garbage) => self.note(at_byte, "a checksum does not match"),
            Ok(Found::Nothing) => self.exhausted = true,
            Err(error) => {
                self.note(at_byte, &error.to_string());
                self.exhausted = true;
            }
        }
    }

    fn decode_batch(&self, batch: &[u8]) -> Option<DecodedBatch> {
        match self.header.format_version {
            1 => format1::decode_batch(batch).map(|frames| DecodedBatch { frames, ..DecodedBatch::default() }),
            _ => format2::decode_batch(batch).ok(),
        }
    }

    fn note(&mut self, at_byte: u64, cause: &str) {
        if !std::mem::replace(&mut self.in_damage, true) && self.damage.len() < MAX_DAMAGE_LISTED {
            self.damage.push(Damage { at_byte, after_tick: self.last_tick, cause: cause.to_owned() });
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        while self.frames.len() == 0 && !self.exhausted {
            self.read_chunk();
        }
        self.frames.next()
    }
}

enum Found {
    Chunk(Kind, Vec<u8>),
    Garbage,
    Nothing,
}

/// A byte source that can take bytes back, to search them for the next chunk.
#[derive(Debug)]
struct ChunkReader<R> {
    bytes: R,
    /// In reverse, so that the next byte is the last.
    returned: Vec<u8>,
    position: u64,
}

impl<R: Read> ChunkReader<R> {
    fn take(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut taken: Vec<u8> = self.returned.drain(self.returned.len().saturating_sub(count)..).rev().collect();
        (&mut self.bytes).take((count - taken.len()) as u64).read_to_end(&mut taken)?;
        self.position += taken.len() as u64;
        Ok(taken)
    }

    /// Takes back what follows the first possible start of a chunk in `bytes`.
    fn resume_within(&mut self, bytes: &[u8]) {
        let rest = &bytes[bytes.iter().position(|&byte| byte == chunk::MARKER[0]).unwrap_or(bytes.len())..];
        self.returned.extend(rest.iter().rev());
        self.position -= rest.len() as u64;
    }

    fn chunk(&mut self) -> io::Result<Found> {
        let Ok(head_bytes) = <[u8; HEAD_BYTES]>::try_from(self.take(HEAD_BYTES)?) else { return Ok(Found::Nothing) };
        let Some(head) = Head::read(&head_bytes) else {
            self.resume_within(&head_bytes[1..]);
            return Ok(Found::Garbage);
        };
        let packed = self.take(head.packed_bytes)?;
        if packed.len() < head.packed_bytes {
            return Ok(Found::Nothing);
        }
        Ok(head.unpack(&packed).map_or_else(
            || {
                // If bytes are missing here, the next chunk has begun within these.
                self.resume_within(&packed);
                Found::Garbage
            },
            |plain| Found::Chunk(head.kind, plain),
        ))
    }
}
