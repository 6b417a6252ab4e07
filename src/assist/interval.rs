//! A mean over matches with its 95% confidence interval. Shots within a match are not independent; matches are.

use serde::Serialize;

/// Student's t at 97.5%, for one to ten degrees of freedom.
const T: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Of the values that are numbers, if there are two or more.
    pub fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.filter(|value| value.is_finite()).collect();
        let count = values.len() as f64;
        let freedom = values.len().checked_sub(1)?;
        // Beyond the table, the first terms of t's series are right to within 0.002.
        let series = || 1.96 + 2.372 / freedom as f64 + 2.823 / (freedom * freedom) as f64;
        let t = T.get(freedom.checked_sub(1)?).copied().unwrap_or_else(series);
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0);
        let margin = t * (variance / count).sqrt();
        Some(Self { mean, low: mean - margin, high: mean + margin })
    }

    /// The same, cut to the values that the figure can have at all.
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { low: self.low.clamp(least, most), high: self.high.clamp(least, most), ..self }
    }
}

#[cfg(test)]
mod tests {
    use boresight_shared::rng::Seed;

    use super::*;

    #[test]
    fn the_true_mean_is_inside_nineteen_times_in_twenty() {
        let mut draws = Seed::from_number(1).stream();
        for matches in [2, 8, 30] {
            let mut holds = || {
                let interval = Interval::of((0..matches).map(|_| f64::from(draws.normal()))).unwrap();
                (interval.low..interval.high).contains(&0.0)
            };
            let held = (0..4000).filter(|_| holds()).count();
            assert!((3750..3850).contains(&held), "{matches}: {held}");
        }
        assert_eq!(Interval::of([1.0, f64::NAN].into_iter()), None);
    }
}
