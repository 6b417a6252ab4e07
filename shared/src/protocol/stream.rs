//! bincode, which is used nowhere else, and the frames that carry it on a stream.

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Malformed;

/// The most bytes that any value decodes to.
pub const MAX_DECODED_BYTES: usize = 128 << 20;
/// The most bytes in a message from a client.
pub const MAX_CLIENT_FRAME_BYTES: usize = 8 << 10;
/// The most bytes in a message from a server.
pub const MAX_SERVER_FRAME_BYTES: usize = 8 << 20;

/// A value's bytes.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, config::standard()).expect("our types are plain data")
}

/// A message, or a player's state, from its bytes.
///
/// # Errors
/// If the bytes are anything else.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    // bincode reserves whatever length a string claims, unless a limit stops it. It counts decoded bytes.
    if bytes.len() <= MAX_CLIENT_FRAME_BYTES {
        decode_whole(bytes, config::standard().with_limit::<{ 16 * MAX_CLIENT_FRAME_BYTES }>())
    } else {
        decode_whole(bytes, config::standard().with_limit::<MAX_DECODED_BYTES>())
    }
}

fn decode_whole<T: DeserializeOwned>(bytes: &[u8], config: impl Config) -> Result<T, Malformed> {
    match bincode::serde::decode_from_slice(bytes, config) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        _ => Err(Malformed),
    }
}

/// A hash of a small value's bytes, made without allocating.
pub fn digest(value: &impl Serialize) -> u64 {
    let mut bytes = [0; 512];
    match bincode::serde::encode_into_slice(value, &mut bytes, config::legacy()) {
        Ok(length) => xxhash_rust::xxh3::xxh3_64(&bytes[..length]),
        Err(_) => xxhash_rust::xxh3::xxh3_64(&encode(value)),
    }
}

/// A message behind its length, ready for the stream.
pub fn frame(message: &impl Serialize) -> Vec<u8> {
    let body = encode(message);
    [&(body.len() as u32).to_le_bytes()[..], &body].concat()
}

/// Cuts the bytes of a stream back into messages.
#[derive(Debug)]
pub struct Frames {
    pending: Vec<u8>,
    taken: usize,
    limit: usize,
}

impl Frames {
    /// For messages of at most `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { pending: Vec::new(), taken: 0, limit }
    }

    /// Adds bytes. Take all whole messages after each call, or memory is not bounded.
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.drain(..std::mem::take(&mut self.taken));
        self.pending.extend_from_slice(bytes);
    }

    /// The bytes of the next message, once all have come.
    ///
    /// # Errors
    /// If it is longer than the limit. The stream is of no more use then.
    pub fn next_bytes(&mut self) -> Result<Option<&[u8]>, Malformed> {
        let Some((length, rest)) = self.pending[self.taken..].split_first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        if length > self.limit {
            return Err(Malformed);
        }
        let message = rest.get(..length);
        self.taken += message.map_or(0, |_| 4 + length);
        Ok(message)
    }

    /// The next message, once all of it has come.
    ///
    /// # Errors
    /// If it is too long, or no `T`.
    pub fn next_message<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Malformed> {
        self.next_bytes()?.map(decode).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_is_pinned() {
        let bytes = encode(&(300u32, -2i16, 1.5f32, Some("hi"), [7u8; 2]));
        assert_eq!(bytes, [251, 44, 1, 3, 0, 0, 192, 63, 1, 2, b'h', b'i', 7, 7]);
    }

    #[test]
    fn a_vast_claimed_length_is_refused() {
        assert_eq!(decode::<String>(&[253, 255, 255, 255, 255, 255, 255, 255, 127]), Err(Malformed));
        let mut frames = Frames::new(100);
        frames.push(&101u32.to_le_bytes());
        assert_eq!(frames.next_bytes(), Err(Malformed));
    }

    #[test]
    fn messages_survive_any_split() {
        let mut frames = Frames::new(100);
        let mut read = Vec::new();
        for byte in [frame(&"one"), frame(&""), frame(&"three")].concat() {
            frames.push(&[byte]);
            read.extend(frames.next_message::<String>().unwrap());
        }
        assert_eq!(read, ["one", "", "three"]);
    }
}
