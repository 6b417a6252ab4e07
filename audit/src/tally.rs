//! What a check is judged by, and what follows from it: a verdict, its false-alarm rate, or the play that it lacks.

use boresight_shared::math::Limit;

use crate::aim_profile::{AimProfile, PEOPLE};
use crate::check::Standard;
use crate::score_sums::{FEWEST_TO_FLAG, ScoreSums};
use crate::verdict::Verdict;

/// The models are fitted to a few dozen people, and say nothing about rarer events than this.
const LEAST_FALSE_ALARM_RATE: f64 = 1e-6;
/// Play is unusual only on this many encounters, and if at most this many times as much of it would be flagged.
const FEWEST_TO_BE_UNUSUAL: u64 = 15;
const MOST_TIMES_AS_MUCH: u64 = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Tally {
    Scores(ScoreSums),
    Profile(AimProfile),
}

impl Tally {
    pub fn count(self) -> u64 {
        match self {
            Self::Scores(sums) | Self::Profile(AimProfile([sums, _])) => sums.count,
        }
    }

    /// The player's figure, before it is put into words.
    pub fn level(self, standard: &Standard) -> f64 {
        match self {
            Self::Scores(sums) => sums.level(standard.scale),
            Self::Profile(profile) => profile.deviations(&PEOPLE),
        }
    }

    /// The verdict of this one check, where it accuses.
    pub fn accusation(self, standard: &Standard) -> Option<Verdict> {
        if let Self::Scores(sums) = self {
            return sums.accusation(standard);
        }
        let passes = |ceiling: f64| self.count() >= FEWEST_TO_FLAG && self.level(standard) > ceiling;
        if standard.cheating.is_some_and(passes) {
            Some(Verdict::Cheating)
        } else {
            passes(standard.review).then_some(Verdict::Review)
        }
    }

    /// How far it is past `review`, in a unit that compares between checks. Negative when it is short of it.
    pub fn excess(self, standard: &Standard) -> f64 {
        match self {
            Self::Scores(sums) => sums.excess(standard),
            Self::Profile(_) if self.count() < FEWEST_TO_FLAG => f64::MIN,
            // People differ by about a quarter of what one person's encounters do.
            Self::Profile(_) => (self.level(standard) - standard.review) / 4.0,
        }
    }

    /// How often an honest player would show evidence as strong as this.
    pub fn false_alarm_rate(self, standard: &Standard) -> f64 {
        let deviations = match self {
            Self::Scores(sums) => sums.errors_past_ceiling(standard),
            Self::Profile(_) => self.level(standard),
        };
        (libm::erfc(deviations / std::f64::consts::SQRT_2) / 2.0).at_least(LEAST_FALSE_ALARM_RATE)
    }

    /// If it is not flagged but lies beyond all honest play: how many more such encounters would flag it.
    pub fn encounters_to_decide(self, standard: &Standard) -> Option<u64> {
        let is_beyond = match self {
            Self::Scores(sums) => sums.lower_bound(standard.scale, 1.0).is_some_and(|bound| bound > standard.honest[1]),
            Self::Profile(_) => self.level(standard) > standard.honest[1],
        };
        if !is_beyond || self.count() < FEWEST_TO_BE_UNUSUAL || self.accusation(standard).is_some() {
            return None;
        }
        let in_tenths = 11..=10 * MOST_TIMES_AS_MUCH;
        let mut longer = in_tenths.map(|tenths| self.scaled(tenths as f64 / 10.0));
        longer.find(|longer| longer.accusation(standard).is_some()).map(|longer| longer.count() - self.count())
    }

    fn scaled(self, times: f64) -> Self {
        match self {
            Self::Scores(sums) => Self::Scores(sums.scaled(times)),
            Self::Profile(AimProfile(both)) => Self::Profile(AimProfile(both.map(|sums| sums.scaled(times)))),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Check;

    fn sums(count: u64, mean: f64) -> ScoreSums {
        ScoreSums { count, sum: mean * count as f64, squares: count as f64 }
    }

    #[test]
    fn unusual_play_says_how_much_more_would_flag_it() {
        let standard = Check::Precision.standard();
        // 0.2 past the ceiling takes three errors of 0.8 / 12.
        let more = Tally::Scores(sums(50, 0.7)).encounters_to_decide(&standard).unwrap();
        assert!((94..100).contains(&more), "{more}");
        for (count, mean) in [(50, 0.45), (10, 0.9), (200, 0.7)] {
            assert_eq!(Tally::Scores(sums(count, mean)).encounters_to_decide(&standard), None);
        }
    }

    proptest! {
        #[test]
        fn what_is_flagged_is_rarer_than_one_in_700(count in 1..2000u64, aim in -0.7..2.3, tracking in -1.0..1.0) {
            let profile = Tally::Profile(AimProfile([sums(count, aim), sums(count / 2, tracking)]));
            for (check, tally) in [(Check::Precision, Tally::Scores(sums(count, aim))), (Check::Combined, profile)] {
                let standard = check.standard();
                let rate = tally.false_alarm_rate(&standard);
                prop_assert!(tally.accusation(&standard).is_none() || rate < 1.0 / 700.0, "{rate}");
            }
        }
    }
}
