//! Scores added up, and the confidence bounds that turn them into a verdict.

use boresight_shared::math::Limit;

use crate::check::{Scale, Standard};
use crate::verdict::Verdict;

/// Standard errors by which the mean must pass a ceiling. A player right at the ceiling passes 3 once in 740 times.
const REVIEW_ERRORS: f64 = 3.0;
const CHEATING_ERRORS: f64 = 4.0;
/// Honest play lies only `CHANCE_MARGIN` below the ceiling of `Scale::Chance`. Where that is less than this many
/// standard errors, the rest is added, so that it passes at most once in 290,000.
const EXTRA_CHANCE_ERRORS: f64 = 1.5;
const CHANCE_MARGIN: f64 = 0.04;
/// Fewer encounters than this accuse nobody, however they look.
pub(crate) const FEWEST_TO_FLAG: u64 = 6;
/// Nor do fewer marks than this, where they come in runs.
const FEWEST_MARKS_IN_RUNS: f64 = 8.0;

/// The scores of one check, in constant space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScoreSums {
    /// How many encounters were scored.
    pub count: u64,
    /// The sum of their scores.
    pub sum: f64,
    /// The sum of their squares.
    pub squares: f64,
}

impl ScoreSums {
    pub(crate) fn add(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// The mean score, or 0 of nothing.
    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    /// The mean as `scale` counts it.
    pub(crate) fn level(self, scale: Scale) -> f64 {
        match scale {
            Scale::Chance => self.sum / (self.count as f64 * self.squares).sqrt().at_least(1e-9),
            _ => self.mean(),
        }
    }

    /// The bound that is held against the ceiling for `review`, if there is enough to flag anyone.
    pub fn review_bound(self, standard: &Standard) -> Option<f64> {
        self.lower_bound(standard.scale, REVIEW_ERRORS)
    }

    /// As they would be after so many times as much of the same play.
    pub(crate) fn scaled(self, times: f64) -> Self {
        let count = (self.count as f64 * times) as u64;
        let times = count as f64 / self.count.max(1) as f64;
        Self { count, sum: self.sum * times, squares: self.squares * times }
    }

    /// By how many standard errors the mean passes the ceiling for `review`, in whole tenths up to 6.
    pub(crate) fn errors_past_ceiling(self, standard: &Standard) -> f64 {
        let passes = |&errors: &f64| self.lower_bound(standard.scale, errors).is_some_and(|it| it > standard.review);
        let extra = if standard.scale == Scale::Chance { EXTRA_CHANCE_ERRORS } else { 0.0 };
        (1..=60).map(|tenths| f64::from(tenths) / 10.0).rfind(passes).map_or(0.0, |errors| errors + extra)
    }

    pub(crate) fn lower_bound(self, scale: Scale, errors: f64) -> Option<f64> {
        let count = self.count as f64;
        let mean = self.level(scale);
        let has_enough_marks = scale != Scale::ShareInRuns || self.sum >= FEWEST_MARKS_IN_RUNS;
        (self.count >= FEWEST_TO_FLAG && has_enough_marks).then(|| match scale {
            // Wilson's bound, which holds near 0 and 1.
            Scale::Share | Scale::ShareInRuns => {
                let prior = errors * errors / count;
                let spread = (prior * mean * (1.0 - mean) + prior * prior / 4.0).sqrt();
                (mean + prior / 2.0 - spread) / (1.0 + prior)
            }
            Scale::Chance => {
                let lacking_margin = (EXTRA_CHANCE_ERRORS / count.sqrt() - CHANCE_MARGIN).at_least(0.0);
                mean - errors / count.sqrt() - lacking_margin
            }
            Scale::Deviations => mean - errors,
            // People's deviation stands in for the player's own, which a lucky run would shrink.
            Scale::Correlation(deviation) | Scale::LogRatio(deviation) => mean - errors * deviation / count.sqrt(),
        })
    }

    /// The verdict of this one check, where it accuses.
    pub(crate) fn accusation(self, standard: &Standard) -> Option<Verdict> {
        let passes = |errors, ceiling| self.lower_bound(standard.scale, errors).is_some_and(|bound| bound > ceiling);
        if standard.cheating.is_some_and(|ceiling| passes(CHEATING_ERRORS, ceiling)) {
            Some(Verdict::Cheating)
        } else {
            passes(REVIEW_ERRORS, standard.review).then_some(Verdict::Review)
        }
    }

    /// How far the bound is past the ceiling, in a unit that compares between checks. Negative when it is short of it.
    pub(crate) fn excess(self, standard: &Standard) -> f64 {
        let deviation = match standard.scale {
            Scale::Share | Scale::ShareInRuns => 0.5,
            Scale::Chance | Scale::Deviations => 1.0,
            Scale::Correlation(deviation) | Scale::LogRatio(deviation) => deviation,
        };
        self.review_bound(standard).map_or(f64::MIN, |bound| (bound - standard.review) / deviation)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Check;

    #[test]
    fn a_few_perfect_encounters_accuse_nobody() {
        for check in Check::ALL {
            assert_eq!(ScoreSums { count: 5, sum: 5.0, squares: 5.0 }.accusation(&check.standard()), None);
        }
    }

    #[test]
    fn one_glance_along_a_hidden_enemy_accuses_nobody() {
        let followed = |marks: u8, count| {
            ScoreSums { count, sum: marks.into(), squares: marks.into() }.accusation(&Check::Walls.standard())
        };
        assert_eq!(followed(4, 7), None);
        assert_eq!(followed(9, 34), Some(Verdict::Review));
    }

    #[test]
    fn a_lucky_magazine_is_no_recoil_script() {
        let opposed = |correlation: f64, count: u64| {
            let sums = ScoreSums { count, sum: correlation * count as f64, squares: count as f64 };
            sums.accusation(&Check::Recoil.standard())
        };
        assert_eq!(opposed(0.63, 28), None);
        assert_eq!(opposed(0.63, 280), Some(Verdict::Cheating));
    }

    #[test]
    fn the_share_bound_is_wilsons() {
        let bound = ScoreSums { count: 100, sum: 50.0, squares: 50.0 }.lower_bound(Scale::Share, 1.96).unwrap();
        assert!((bound - 0.4038).abs() < 1e-4, "{bound}");
    }

    proptest! {
        #[test]
        fn recoil_flags_nobody_within_four_and_a_half_standard_errors_of_chance(count in 1..100_000u64) {
            let sums = ScoreSums { count, sum: 4.49 * (count as f64).sqrt(), squares: count as f64 };
            prop_assert_eq!(sums.accusation(&Check::Recoil.standard()), None);
        }

        #[test]
        fn no_amount_of_the_best_persons_play_is_flagged(count in 0..10_000_000u64) {
            for check in Check::ALL.iter().filter(|check| check.standard().from_people) {
                let standard = check.standard();
                prop_assert_eq!(ScoreSums { count, sum: standard.honest[1] * count as f64, squares: 0.0 }.accusation(&standard), None);
            }
        }
    }
}
