//! The measures whose percentiles are reported. A report keeps their histograms, so that merged percentiles are exact.

use std::collections::BTreeMap;

use boresight_shared::math::Limit;
use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use super::rounded;

/// Values are kept to within 1%.
const SIGNIFICANT_DIGITS: u8 = 2;
/// An hour in microseconds, and more than any rate.
const GREATEST_STEPS: f64 = 3.6e9;

/// Something that is sampled for each bot, all through a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Measure {
    /// QUIC's smoothed round trip.
    #[serde(rename = "round_trip_ms")]
    RoundTrip,
    /// Half the round trip, plus the time since the newest snapshot was read.
    #[serde(rename = "snapshot_age_ms")]
    SnapshotAge,
    /// How far the server would rewind for a shot.
    #[serde(rename = "rewind_ms")]
    Rewind,
    /// From the first packet to the first snapshot.
    #[serde(rename = "join_ms")]
    Join,
    /// One bot's commands that were not applied, in one second.
    #[serde(rename = "late_commands_per_s")]
    LateCommands,
    /// One bot's corrections in one second.
    #[serde(rename = "corrections_per_s")]
    Corrections,
    /// The UDP payload that one bot received in one second.
    #[serde(rename = "down_kbps")]
    Down,
    /// The UDP payload that it sent.
    #[serde(rename = "up_kbps")]
    Up,
    /// How late the swarm attended to a bot.
    #[serde(rename = "swarm_lag_ms")]
    SwarmLag,
}

/// What a measure is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Milliseconds.
    Ms,
    /// Times a second.
    PerS,
    /// Kilobits a second.
    Kbps,
}

impl Unit {
    /// As it is written after a number.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Ms => "ms",
            Self::PerS => "/s",
            Self::Kbps => "kbit/s",
        }
    }

    /// The finest steps that a histogram tells apart, in one unit.
    fn steps(self) -> f64 {
        match self {
            Self::Ms => 100.0,
            Self::PerS => 1.0,
            Self::Kbps => 10.0,
        }
    }
}

impl Measure {
    /// Every measure, in order.
    pub const ALL: [Self; 9] = [
        Self::RoundTrip,
        Self::SnapshotAge,
        Self::Rewind,
        Self::Join,
        Self::LateCommands,
        Self::Corrections,
        Self::Down,
        Self::Up,
        Self::SwarmLag,
    ];

    /// Its name in thresholds.
    pub fn name(self) -> &'static str {
        match self {
            Self::RoundTrip => "round_trip",
            Self::SnapshotAge => "snapshot_age",
            Self::Rewind => "rewind",
            Self::Join => "join",
            Self::LateCommands => "late_commands",
            Self::Corrections => "corrections",
            Self::Down => "down",
            Self::Up => "up",
            Self::SwarmLag => "swarm_lag",
        }
    }

    /// What it is counted in.
    pub fn unit(self) -> Unit {
        match self {
            Self::RoundTrip | Self::SnapshotAge | Self::Rewind | Self::Join | Self::SwarmLag => Unit::Ms,
            Self::LateCommands | Self::Corrections => Unit::PerS,
            Self::Down | Self::Up => Unit::Kbps,
        }
    }
}

/// Samples of every measure, as they are being taken.
#[derive(Debug)]
pub struct Samples([Histogram<u64>; Measure::ALL.len()]);

impl Default for Samples {
    fn default() -> Self {
        Self(Measure::ALL.map(|_| Histogram::new(SIGNIFICANT_DIGITS).expect("histograms allow up to five digits")))
    }
}

impl Samples {
    /// Adds a sample, in the measure's unit.
    pub fn record(&mut self, measure: Measure, value: f64) {
        // The histogram grows to hold any value up to the greatest, so this cannot fail.
        _ = self.0[measure as usize].record((value * measure.unit().steps() + 0.5).at_most(GREATEST_STEPS) as u64);
    }

    /// Adds all of `other`.
    pub fn absorb(&mut self, other: &Self) {
        for (sum, part) in self.0.iter_mut().zip(&other.0) {
            _ = sum.add(part);
        }
    }

    /// One measure's samples.
    pub fn distribution(&self, measure: Measure) -> Distribution {
        let histogram = &self.0[measure as usize];
        let value = |steps| histogram.median_equivalent(steps) as f64 / measure.unit().steps();
        Distribution::new(
            histogram.iter_recorded().map(|bucket| (value(bucket.value_iterated_to()), bucket.count_at_value())),
        )
    }

    /// Every measure's samples.
    pub fn distributions(&self) -> BTreeMap<Measure, Distribution> {
        Measure::ALL.into_iter().map(|measure| (measure, self.distribution(measure))).collect()
    }
}

/// Percentiles. All are zero where there are no samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Percentiles {
    /// The median.
    pub p50: f64,
    /// The 95th.
    pub p95: f64,
    /// The 99th.
    pub p99: f64,
    /// The greatest value.
    pub max: f64,
}

impl Percentiles {
    /// The greater of each.
    pub fn worse(self, other: Self) -> Self {
        Self {
            p50: self.p50.at_least(other.p50),
            p95: self.p95.at_least(other.p95),
            p99: self.p99.at_least(other.p99),
            max: self.max.at_least(other.max),
        }
    }
}

/// The samples of one measure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// How many.
    pub count: u64,
    /// Their mean.
    #[serde(serialize_with = "rounded")]
    pub mean: f64,
    /// Their percentiles.
    #[serde(flatten)]
    pub percentiles: Percentiles,
    /// Each value with its number of samples, from the least.
    histogram: Vec<(f64, u64)>,
}

impl Distribution {
    fn new(buckets: impl Iterator<Item = (f64, u64)>) -> Self {
        let mut buckets: Vec<_> = buckets.filter(|&(_, count)| count > 0).collect();
        buckets.sort_by(|one, other| one.0.total_cmp(&other.0));
        let add_up = |same: &[(f64, u64)]| (same[0].0, same.iter().map(|bucket| bucket.1).fold(0, u64::saturating_add));
        let histogram: Vec<_> = buckets.chunk_by(|one, other| one.0 == other.0).map(add_up).collect();
        let count = histogram.iter().map(|bucket| bucket.1).fold(0, u64::saturating_add);
        let mean = histogram.iter().fold(0.0, |mean, &(value, times)| mean + value * (times as f64 / count as f64));
        let unranked = Self { count, mean, percentiles: Percentiles::default(), histogram };
        let [p50, p95, p99, max] = [50.0, 95.0, 99.0, 100.0].map(|rank| unranked.percentile(rank).unwrap_or(0.0));
        Self { percentiles: Percentiles { p50, p95, p99, max }, ..unranked }
    }

    /// The least value that `percent` of the samples do not exceed, if there are any.
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        let wanted = self.count as f64 * percent / 100.0;
        let mut seen = 0.0;
        let is_reached = |(_, count): &&(f64, u64)| {
            seen += *count as f64;
            seen >= wanted
        };
        self.histogram.iter().find(is_reached).or(self.histogram.last()).map(|bucket| bucket.0)
    }

    /// Adds all of `other`.
    pub fn absorb(&mut self, other: &Self) {
        *self = Self::new(self.histogram.iter().chain(&other.histogram).copied());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(values: &[f64]) -> Distribution {
        let mut samples = Samples::default();
        for &value in values {
            samples.record(Measure::RoundTrip, value);
        }
        samples.distribution(Measure::RoundTrip)
    }

    proptest! {
        #[test]
        fn percentiles_are_within_a_hundredth(mut values in prop::collection::vec(1f64..9000.0, 1..300), percent in 1f64..100.0) {
            let found = of(&values).percentile(percent).unwrap();
            values.sort_by(f64::total_cmp);
            let exact = values[(values.len() as f64 * percent / 100.0).ceil() as usize - 1];
            prop_assert!((found / exact - 1.0).abs() < 0.01);
        }

        #[test]
        fn merging_equals_measuring_together(values in prop::collection::vec(0f64..500.0, 0..200), cut: prop::sample::Index) {
            let (one, other) = values.split_at(cut.index(values.len() + 1));
            let mut merged = of(one);
            merged.absorb(&of(other));
            prop_assert_eq!(merged, of(&values));
        }
    }
}
