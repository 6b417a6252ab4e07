//! The container: a magic word and a version, then chunks that are each compressed and checksummed.
//!
//! Every chunk begins with a marker, so a reader finds the next one after any damage.

use std::io::{self, Write};

/// What every replay begins with.
pub const MAGIC: [u8; 8] = *b"BSREPLAY";
pub const MARKER: [u8; 4] = [0xB5, b'C', b'K', 0x1A];
/// The marker, the kind, two lengths, the body's checksum and the checksum of all those.
pub const HEAD_BYTES: usize = 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Header = 1,
    Frames = 2,
    /// The match ended in good order.
    End = 3,
}

/// What stands before a chunk's body.
pub struct Head {
    pub kind: Kind,
    pub packed_bytes: usize,
    plain_bytes: usize,
    checksum: u32,
}

impl Head {
    pub fn read(bytes: &[u8; HEAD_BYTES]) -> Option<Self> {
        let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        if bytes[..4] != MARKER || crc32fast::hash(&bytes[..17]) != word(17) {
            return None;
        }
        let (kind, limit) = match bytes[4] {
            1 => (Kind::Header, 160 << 20),
            2 => (Kind::Frames, 64 << 20),
            3 => (Kind::End, 64),
            _ => return None,
        };
        let head = Self { kind, packed_bytes: word(5) as usize, plain_bytes: word(9) as usize, checksum: word(13) };
        (head.packed_bytes <= limit && head.plain_bytes <= limit).then_some(head)
    }

    pub fn unpack(&self, packed: &[u8]) -> Option<Vec<u8>> {
        (crc32fast::hash(packed) == self.checksum).then(|| zstd::bulk::decompress(packed, self.plain_bytes).ok())?
    }
}

/// Writes a chunk and flushes it, so that it outlives the process.
pub fn write(out: &mut impl Write, kind: Kind, plain: &[u8]) -> io::Result<()> {
    let packed = zstd::bulk::compress(plain, 1)?;
    let mut bytes = Vec::with_capacity(HEAD_BYTES + packed.len());
    bytes.extend(MARKER);
    bytes.push(kind as u8);
    bytes.extend(
        [packed.len() as u32, plain.len() as u32, crc32fast::hash(&packed)].into_iter().flat_map(u32::to_le_bytes),
    );
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes.extend(packed);
    out.write_all(&bytes)?;
    out.flush()
}
