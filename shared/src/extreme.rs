//! The greatest value of the recent past, in constant memory.

const BUCKETS: usize = 8;

/// The greatest sample within a sliding span of time. Samples leave in eighths of the span.
#[derive(Clone, Debug)]
pub struct RecentMax {
    bucket_length: i64,
    current: i64,
    buckets: [Option<i64>; BUCKETS],
    max: Option<i64>,
}

impl RecentMax {
    /// Remembers for about `span`, in whatever unit the times have.
    pub fn new(span: i64) -> Self {
        Self { bucket_length: (span / BUCKETS as i64).max(1), current: i64::MIN, buckets: [None; BUCKETS], max: None }
    }

    /// Adds a sample, and forgets those that are too old by `now`.
    pub fn add(&mut self, now: i64, sample: i64) {
        let bucket = now.div_euclid(self.bucket_length);
        if bucket > self.current {
            let passed = bucket.saturating_sub(self.current).min(BUCKETS as i64) as usize;
            self.buckets.rotate_right(passed);
            self.buckets[..passed].fill(None);
            self.current = bucket;
            self.max = self.buckets.into_iter().max().flatten();
        }
        self.buckets[0] = self.buckets[0].max(Some(sample));
        self.max = self.max.max(Some(sample));
    }

    /// Adds `change` to every sample that is remembered.
    pub fn shift(&mut self, change: i64) {
        for sample in self.buckets.iter_mut().chain([&mut self.max]).flatten() {
            *sample += change;
        }
    }

    /// The greatest sample, if there has been one.
    pub fn get(&self) -> Option<i64> {
        self.max
    }
}

/// The least of the last few samples: a value with its jitter taken out, which still follows a change quickly.
#[derive(Clone, Debug)]
pub struct LatestMin<const COUNT: usize> {
    samples: [i64; COUNT],
    added: usize,
}

impl<const COUNT: usize> Default for LatestMin<COUNT> {
    fn default() -> Self {
        Self { samples: [i64::MAX; COUNT], added: 0 }
    }
}

impl<const COUNT: usize> LatestMin<COUNT> {
    /// Adds a sample, and returns the least.
    pub fn add(&mut self, sample: i64) -> i64 {
        self.samples[self.added % COUNT] = sample;
        self.added = self.added.wrapping_add(1);
        self.samples.into_iter().fold(sample, i64::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_is_kept_for_its_span_and_then_forgotten() {
        let mut max = RecentMax::new(80);
        for (now, sample, expected) in [(0, 9, 9), (40, 5, 9), (79, 1, 9), (80, 1, 5), (9999, -3, -3)] {
            max.add(now, sample);
            assert_eq!(max.get(), Some(expected));
        }
    }
}
