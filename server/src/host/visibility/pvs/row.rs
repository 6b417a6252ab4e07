//! One row of the PVS: a set of cells, stored without its empty words.
//!
//! Neighbouring cells share a word, so most words of a row are empty.

#[derive(Clone, Debug)]
pub struct Row {
    /// A bit for each word of the whole set, which tells whether it is in `words`.
    kept: [u64; Self::MAX_CELLS / (64 * 64)],
    words: Box<[u64]>,
}

impl Row {
    pub const MAX_CELLS: usize = 3 * 64 * 64;

    /// From a bit for each cell.
    pub fn new(bits: &[u64]) -> Self {
        let mut kept = [0; Self::MAX_CELLS / (64 * 64)];
        for (index, &word) in bits.iter().enumerate() {
            kept[index / 64] |= u64::from(word != 0) << (index % 64);
        }
        let mut words = Vec::with_capacity(kept.iter().map(|kept| kept.count_ones() as usize).sum());
        words.extend(bits.iter().filter(|&&word| word != 0));
        Self { kept, words: words.into() }
    }

    /// The row as it is saved.
    pub fn words(&self) -> impl Iterator<Item = u64> {
        self.kept.into_iter().chain(self.words.iter().copied())
    }

    /// Reads what [`Self::words`] gave, for a level of so many `cells`.
    pub fn from_words(saved: &mut impl Iterator<Item = u64>, cells: usize) -> Option<Self> {
        let kept = [saved.next()?, saved.next()?, saved.next()?];
        let is_kept = |index: usize| kept[index / 64] >> (index % 64) & 1 != 0;
        let bits = (0..cells.div_ceil(64)).map(|index| if is_kept(index) { saved.next() } else { Some(0) });
        Some(Self::new(&bits.collect::<Option<Vec<_>>>()?))
    }

    /// How many cells it holds.
    pub fn count(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// Sets the bits of its cells.
    pub fn add_to(&self, bits: &mut [u64]) {
        let mut words = self.words.iter();
        for (mut kept, bits) in self.kept.into_iter().zip(bits.chunks_mut(64)) {
            for word in words.by_ref().take(kept.count_ones() as usize) {
                bits[kept.trailing_zeros() as usize] |= word;
                kept &= kept - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_row_adds_just_its_own_bits(bits in prop::collection::vec(prop_oneof![Just(0), any::<u64>()], 0..=192)) {
            let mut sum = vec![1; bits.len()];
            Row::new(&bits).add_to(&mut sum);
            prop_assert_eq!(sum, bits.iter().map(|word| word | 1).collect::<Vec<_>>());
        }
    }
}
