//! What is known against one player, from one source or many, in bounded space.

use serde::Serialize;

use crate::aim_profile::AimProfile;
use crate::check::Check;
use crate::picture::Pictures;
use crate::score_sums::ScoreSums;
use crate::tally::Tally;

/// How far below the eye the points lie that a player may be aiming at.
pub(crate) const AIM_POINTS_M: [f32; 4] = [0.0, 0.2, 0.4, 0.6];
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
    pub worst: Option<ScoreSums>,
    /// The highest scores, highest first.
    pub moments: Vec<(f32, Clip)>,
}

impl Scores {
    fn score(&mut self, score: f32, start_s: f64, end_s: f64) {
        if score.is_finite() {
            self.total.add(ScoreSums { count: 1, sum: score.into(), squares: (score * score).into() });
            self.keep(score, Clip { source: 0, start_s, end_s });
        }
    }

    fn add_source(&mut self, check: Check, source: usize, added: &Self) {
        let standard = check.standard();
        self.total.add(added.total);
        if self.worst.is_none_or(|worst| added.total.excess(&standard) > worst.excess(&standard)) {
            self.worst = Some(added.total);
        }
        for &(score, moment) in &added.moments {
            self.keep(score, Clip { source, ..moment });
        }
    }

    fn keep(&mut self, score: f32, moment: Clip) {
        let place = self.moments.partition_point(|&(kept, _)| kept >= score);
        if place < MOMENTS_KEPT {
            self.moments.insert(place, (score, moment));
            self.moments.truncate(MOMENTS_KEPT);
        }
    }
}

/// The scores and encounters of one player.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    scores: [Scores; Check::ALL.len()],
    /// Each point is scored through all sources, and the best counts. Choosing in each would add up their luck.
    aim_points: [Scores; AIM_POINTS_M.len()],
    /// The source that is most suspect by `Check::Combined`.
    worst_profile: Option<AimProfile>,
    pub(crate) encounters: Vec<Encounter>,
    /// Those of one file. They are not added up over sources.
    pub(crate) pictures: Pictures,
    pub(crate) sources: u64,
    pub(crate) shots: u64,
    pub(crate) hits: u64,
}

impl Evidence {
    /// The scores of one check so far.
    pub fn sums(&self, check: Check) -> ScoreSums {
        self.scores(check).total
    }

    /// What `Check::Combined` is judged by.
    pub fn aim_profile(&self) -> AimProfile {
        AimProfile([Check::AimPoint, Check::Tracking].map(|check| self.sums(check)))
    }

    pub(crate) fn scores(&self, check: Check) -> &Scores {
        let points = self.aim_points.iter().filter(|_| matches!(check, Check::AimPoint | Check::Combined));
        points.max_by(|one, other| one.total.sum.total_cmp(&other.total.sum)).unwrap_or(&self.scores[check as usize])
    }

    /// A check's tally over all sources, and that of the most suspect one.
    pub(crate) fn tallies(&self, check: Check) -> (Tally, Option<Tally>) {
        if check == Check::Combined {
            return (Tally::Profile(self.aim_profile()), self.worst_profile.map(Tally::Profile));
        }
        let scores = self.scores(check);
        (Tally::Scores(scores.total), scores.worst.map(Tally::Scores))
    }

    pub(crate) fn score(&mut self, check: Check, score: f32, start_s: f64, end_s: f64) {
        self.scores[check as usize].score(score, start_s, end_s);
    }

    /// `point` is a place in [`AIM_POINTS_M`].
    pub(crate) fn score_aim_point(&mut self, point: usize, score: f32, start_s: f64, end_s: f64) {
        self.aim_points[point].score(score, start_s, end_s);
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
        for ((&check, scores), added) in Check::ALL.iter().zip(&mut self.scores).zip(&other.scores) {
            scores.add_source(check, source, added);
        }
        for (scores, added) in self.aim_points.iter_mut().zip(&other.aim_points) {
            scores.add_source(Check::AimPoint, source, added);
        }
        let excess = |profile: &AimProfile| Tally::Profile(*profile).excess(&Check::Combined.standard());
        let profiles = self.worst_profile.into_iter().chain([other.aim_profile()]);
        self.worst_profile = profiles.max_by(|one, other| excess(one).total_cmp(&excess(other)));
        self.sources += 1;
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
    fn one_clear_check_clears_nobody_beside_a_figure_past_its_ceiling() {
        let mut evidence = snaps(0, 200);
        assert_eq!(evidence.verdict(), Verdict::Clear);
        for _ in 0..8 {
            evidence.score(Check::Precision, 0.9, 0.0, 0.0);
        }
        assert_eq!(evidence.verdict(), Verdict::TooLittleData);
    }

    #[test]
    fn honest_matches_do_not_bury_a_dishonest_one() {
        let total = added((0..50).map(|index| snaps(if index == 31 { 40 } else { 0 }, 40)));
        assert_eq!(total.verdict(), Verdict::Cheating);
        assert!(total.findings()[0].moments.iter().all(|moment| moment.source == 31));
    }
}
