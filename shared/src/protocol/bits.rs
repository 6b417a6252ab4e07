//! Bit-packing, least significant bit first.

use super::Malformed;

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
        self.pending |= (u64::from(value) & ((1 << width) - 1)) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// Writes the low `width` bits of `value`; at most 128.
    #[inline]
    pub fn put_wide(&mut self, mut value: u128, mut width: u32) {
        while width > 32 {
            self.put(value as u32, 32);
            value >>= 32;
            width -= 32;
        }
        self.put(value as u32, width);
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
    position: usize,
    spoilt: bool,
}

impl<'a> BitReader<'a> {
    /// Starts at the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, spoilt: false }
    }

    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        // Copying the last few bytes would be a call, and most of a command packet is its last few bytes.
        let last_bytes = || rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        rest.first_chunk().copied().map_or_else(last_bytes, u64::from_le_bytes) >> (self.position % 8)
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
