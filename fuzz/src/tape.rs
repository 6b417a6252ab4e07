//! Reads an input as a series of choices. Past its end, all are zero.

pub struct Tape<'a>(pub &'a [u8]);

impl<'a> Tape<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn word(&mut self) -> u16 {
        u16::from_le_bytes([self.byte(), self.byte()])
    }

    pub fn long(&mut self) -> u32 {
        u32::from(self.word()) | u32::from(self.word()) << 16
    }

    /// An index below `count`, or zero if that is zero.
    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.word()) % count.max(1)
    }

    /// Up to `most` bytes.
    pub fn bytes(&mut self, most: usize) -> &'a [u8] {
        let count = (usize::from(self.byte()) % (most + 1)).min(self.0.len());
        self.0.split_off(..count).unwrap_or_default()
    }

    /// Makes one to four changes to `bytes`.
    pub fn mangle(&mut self, bytes: &mut Vec<u8>) {
        for _ in 0..=self.byte() % 4 {
            let kind = self.byte();
            let at = self.below(bytes.len());
            let new = self.bytes(16);
            let end = (at + new.len()).min(bytes.len());
            match kind % 8 {
                0..=2 => {
                    for (byte, flip) in bytes[at..end].iter_mut().zip(new) {
                        *byte ^= flip;
                    }
                }
                3 | 4 => {
                    for (byte, new) in bytes[at..end].iter_mut().zip(new) {
                        *byte = *new;
                    }
                }
                5 => _ = bytes.splice(at..at, new.iter().copied()),
                6 => _ = bytes.drain(at..end),
                _ => bytes.truncate(at),
            }
        }
    }
}
