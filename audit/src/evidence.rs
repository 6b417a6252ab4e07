//! What is known against one player, from one source or many, in bounded space.

use serde::Serialize;

use crate::check::Check;
use crate::score_sums::ScoreSums;

/// Moments kept for each check: enough to judge a finding by, and few enough to watch in a minute.
const MOMENTS_KEPT: usize = 5;
/// Encounters kept for a reviewer who asks about one player.
const ENCOUNTERS_KEPT: usize = 200;

/// A stretch of play to look at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Clip {
    /// The file, as an index into the report's sources.
    pub source: usize,
    /// When it begins, in seconds since the file began.
    pub start_s: f64,
    /// When it ends.
    pub end_s: f64,
}

/// Shots fired without a pause.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Encounter {
    /// Where to find it.
    #[serde(flatten)]
    pub moment: Clip,
    /// Shots fired.
    pub shots: u32,
    /// Shots that hit.
    pub hits: u32,
    /// How far away the enemy nearest the crosshair was at the first shot.
    pub distance_m: Option<f32>,
    /// How far to the side of that enemy the first shot was aimed.
    pub yaw_error_deg: Option<f32>,
}

/// One check's part of the evidence.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scores {
    pub total: ScoreSums,
    /// The most suspect single source, so that honest matches cannot bury a dishonest one.
    pub worst: Option<(usize, ScoreSums)>,
    /// The highest scores, highest first.
    pub moments: Vec<(f32, Clip)>,
}

impl Scores {
    fn keep(&mut self, score: f32, moment: Clip) {
        let place = self.moments.partition_point(|&(kept, _)| kept >= score);
        if score > 0.0 && place < MOMENTS_KEPT {
            self.moments.insert(place, (score, moment));
            self.moments.truncate(MOMENTS_KEPT);
        }
    }
}

/// The scores and encounters of one player.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    scores: [Scores; Check::ALL.len()],
    pub(crate) encounters: Vec<Encounter>,
    pub(crate) shots: u64,
    pub(crate) hits: u64,
}

impl Evidence {
    /// The scores of one check so far.
    pub fn sums(&self, check: Check) -> ScoreSums {
        self.scores(check).total
    }

    pub(crate) fn scores(&self, check: Check) -> &Scores {
        &self.scores[check as usize]
    }

    pub(crate) fn score(&mut self, check: Check, score: f32, start_s: f64, end_s: f64) {
        if score.is_finite() {
            let scores = &mut self.scores[check as usize];
            scores.total.add(ScoreSums { count: 1, sum: score.into(), squares: (score * score).into() });
            scores.keep(score, Clip { source: 0, start_s, end_s });
        }
    }

    pub(crate) fn mark(&mut self, check: Check, marked: bool, start_s: f64, end_s: f64) {
        self.score(check, f32::from(u8::from(marked)), start_s, end_s);
    }

    pub(crate) fn note_encounter(&mut self, encounter: Encounter) {
        self.shots += u64::from(encounter.shots);
        self.hits += u64::from(encounter.hits);
        if self.encounters.len() < ENCOUNTERS_KEPT {
            self.encounters.push(encounter);
        }
    }

    /// Adds all that one file holds about the player. `source` is that file's index.
    pub fn add_source(&mut self, source: usize, other: &Self) {
        for ((check, scores), added) in Check::ALL.iter().zip(&mut self.scores).zip(&other.scores) {
            let standard = check.standard();
            scores.total.add(added.total);
            if scores.worst.is_none_or(|(_, worst)| added.total.excess(&standard) > worst.excess(&standard)) {
                scores.worst = Some((source, added.total));
            }
            for &(score, moment) in &added.moments {
                scores.keep(score, Clip { source, ..moment });
            }
        }
        self.shots += other.shots;
        self.hits += other.hits;
        let room = ENCOUNTERS_KEPT - self.encounters.len();
        let moved = |one: &Encounter| Encounter { moment: Clip { source, ..one.moment }, ..*one };
        self.encounters.extend(other.encounters.iter().take(room).map(moved));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;

    fn snaps(marked: u32, of: u32) -> Evidence {
        let mut evidence = Evidence::default();
        for index in 0..of {
            evidence.mark(Check::Snapping, index < marked, index.into(), index.into());
        }
        evidence
    }

    fn added(matches: impl IntoIterator<Item = Evidence>) -> Evidence {
        let mut total = Evidence::default();
        for (source, one) in matches.into_iter().enumerate() {
            total.add_source(source, &one);
        }
        total
    }

    #[test]
    fn matches_too_short_to_judge_add_up() {
        assert_eq!(snaps(4, 5).verdict(), Verdict::TooLittleData);
        let total = added(vec![snaps(4, 5); 1000]);
        assert_eq!(total.verdict(), Verdict::Cheating);
        assert_eq!(total.scores(Check::Snapping).moments.len(), MOMENTS_KEPT);
    }

    #[test]
    fn honest_matches_do_not_bury_a_dishonest_one() {
        let total = added((0..50).map(|index| snaps(if index == 31 { 40 } else { 0 }, 40)));
        assert_eq!(total.verdict(), Verdict::Cheating);
        assert!(total.findings()[0].moments.iter().all(|moment| moment.source == 31));
    }
}
