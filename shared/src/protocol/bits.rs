//! Bit-packing, least significant bit first.

use super::Malformed;

/// The most bits that fit a word beside those of a begun byte.
const LONG_BITS: u32 = 56;

/// A place in a [`BitWriter`].
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    length: usize,
    pending: u64,
    pending_bits: u32,
}

/// Packs values into bytes.
#[derive(Debug, Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    /// Starts again, and keeps the memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.pending = 0;
        self.pending_bits = 0;
    }

    /// How many bits have been written.
    pub fn bit_count(&self) -> usize {
        self.bytes.len() * 8 + self.pending_bits as usize
    }

    /// Writes the low `width` bits of `value`; at most 32.
    #[inline]
    pub fn put(&mut self, value: u32, width: u32) {
        self.put_long(value.into(), width);
    }

    /// Writes the low `width` bits of `value`; at most 128.
    #[inline]
    pub fn put_wide(&mut self, mut value: u128, mut width: u32) {
        while width > LONG_BITS {
            self.put_long(value as u64, LONG_BITS);
            value >>= LONG_BITS;
            width -= LONG_BITS;
        }
        self.put_long(value as u64, width);
    }

    /// Writing a whole word and taking some back is quicker than a branch that cannot be predicted.
    #[inline]
    fn put_long(&mut self, value: u64, width: u32) {
        let word = self.pending | (value & ((1 << width) - 1)) << self.pending_bits;
        let word_bits = self.pending_bits + width;
        let length = self.bytes.len() + word_bits as usize / 8;
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(length);
        self.pending_bits = word_bits % 8;
        self.pending = word >> (word_bits - self.pending_bits);
    }

    /// The place after the last bit.
    pub fn mark(&self) -> Mark {
        Mark { length: self.bytes.len(), pending: self.pending, pending_bits: self.pending_bits }
    }

    /// Takes back all that was written after `mark`.
    pub fn rewind(&mut self, mark: Mark) {
        self.bytes.truncate(mark.length);
        self.pending = mark.pending;
        self.pending_bits = mark.pending_bits;
    }

    /// Writes one bit, and returns it so that what it announces can follow in an `if`.
    #[inline]
    pub fn flag(&mut self, set: bool) -> bool {
        self.put(set.into(), 1);
        set
    }

    /// Writes a number in Elias gamma code: one bit for zero, and two more for each doubling.
    pub fn count(&mut self, value: u32) {
        let shifted = value.saturating_add(1);
        self.put(1 << shifted.ilog2(), shifted.ilog2() + 1);
        self.put(shifted, shifted.ilog2());
    }

    /// Writes a signed number that is mostly within about `low_bits` bits of zero.
    pub fn signed(&mut self, value: i32, low_bits: u32) {
        self.count(zigzag(value) >> low_bits);
        self.put(zigzag(value), low_bits);
    }

    /// The bytes, padded with zeros. Clear the writer before writing more.
    pub fn finish(&mut self) -> &[u8] {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.pending = 0;
        self.pending_bits = 0;
        &self.bytes
    }
}

/// Unpacks what a [`BitWriter`] packed. Past the end it reads zeros, and [`BitReader::finish`] then fails.
#[derive(Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    /// The last eight bytes, or all if there are fewer, and the position at which they begin.
    tail: u64,
    tail_position: usize,
    position: usize,
    spoilt: bool,
}

impl<'a> BitReader<'a> {
    /// Starts at the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        let tail_start = bytes.len().saturating_sub(8);
        let tail = bytes[tail_start..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Self { bytes, tail, tail_position: tail_start * 8, position: 0, spoilt: false }
    }

    #[inline]
    fn peek(&self) -> u64 {
        match self.bytes.get(self.position / 8..).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word) >> (self.position % 8),
            None => self.tail.unbounded_shr((self.position - self.tail_position).min(64) as u32),
        }
    }

    /// Reads `width` bits; at most 32.
    #[inline]
    pub fn take(&mut self, width: u32) -> u32 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value as u32
    }

    /// Reads `width` bits; at most 128.
    pub fn take_wide(&mut self, width: u32) -> u128 {
        (0..width).step_by(32).fold(0, |value, done| value | u128::from(self.take((width - done).min(32))) << done)
    }

    /// Reads one bit.
    #[inline]
    pub fn flag(&mut self) -> bool {
        self.take(1) == 1
    }

    /// Reads what [`BitWriter::count`] wrote. A value above `most` spoils the packet and reads as zero.
    #[inline]
    pub fn count(&mut self, most: u32) -> u32 {
        let width = self.peek().trailing_zeros();
        if width < 32 {
            self.position += width as usize + 1;
            let value = (1 << width | self.take(width)) - 1;
            if value <= most {
                return value;
            }
        }
        self.spoilt = true;
        0
    }

    /// Reads what [`BitWriter::signed`] wrote.
    #[inline]
    pub fn signed(&mut self, low_bits: u32) -> i32 {
        unzigzag(self.count(u32::MAX >> low_bits) << low_bits | self.take(low_bits))
    }

    /// Checks that the packet was whole, and that nothing follows it.
    ///
    /// # Errors
    /// If not.
    pub fn finish(self) -> Result<(), Malformed> {
        if self.spoilt || self.position.div_ceil(8) != self.bytes.len() { Err(Malformed) } else { Ok(()) }
    }
}

/// Folds signed numbers so that small ones stay small: 0, −1, 1, −2 become 0, 1, 2, 3.
#[inline]
pub fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

/// Undoes [`zigzag`].
#[inline]
pub fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}
