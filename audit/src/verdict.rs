//! Verdicts, and their reasons in plain words.

use boresight_shared::math::Limit;
use serde::Serialize;

use crate::check::{Check, Scale};
use crate::evidence::{Evidence, Moment};
use crate::tally::Tally;

/// A player is `clear` only once some check of aim has scored this many encounters.
const FEWEST_TO_CLEAR: u64 = 15;
/// The checks that need no enemy miss most aimbots, so they clear nobody on less play than this.
const FEWEST_TO_CLEAR_BLIND: u64 = 100;

/// The advice on one player, from least to most suspect. Nobody is ever banned by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Too little play to tell.
    TooLittleData,
    /// Nothing beyond what honest players do.
    Clear,
    /// Beyond the honest range: a person should look.
    Review,
    /// Far beyond the honest range.
    Cheating,
}

impl Verdict {
    /// Whether this is `review` or `cheating`.
    pub fn is_flagged(self) -> bool {
        self >= Self::Review
    }

    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::TooLittleData => "too_little_data",
            Self::Clear => "clear",
            Self::Review => "review",
            Self::Cheating => "cheating",
        }
    }
}

/// What one check measured of one player.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The check.
    pub check: Check,
    /// What this check alone advises.
    pub verdict: Verdict,
    /// The player's figure beside the honest range, as a sentence.
    pub reason: String,
    /// The player's figure.
    pub figure: f64,
    /// The least and the greatest figure of honest play.
    pub honest_range: [f64; 2],
    /// How many encounters the figure rests on.
    pub encounters: u64,
    /// The most suspect moments, most suspect first.
    pub moments: Vec<Moment>,
}

impl Evidence {
    /// The gravest advice of any check.
    pub fn verdict(&self) -> Verdict {
        // Only the checks that would notice an aimbot can clear anyone.
        let counts = |measure: &Finding| {
            measure.verdict.is_flagged()
                || !(measure.check.is_rule() || matches!(measure.check, Check::Recoil | Check::Walls))
        };
        self.measures()
            .into_iter()
            .filter(counts)
            .map(|measure| measure.verdict)
            .max()
            .unwrap_or(Verdict::TooLittleData)
    }

    /// The checks that flag the player, gravest first.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.measures();
        findings.retain(|finding| finding.verdict.is_flagged());
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.verdict));
        findings
    }

    /// Every check that had something to score.
    pub fn measures(&self) -> Vec<Finding> {
        Check::ALL.iter().filter(|&&check| self.tally(check).count > 0).map(|&check| self.measure(check)).collect()
    }

    /// Orders players of one verdict: higher is more suspect.
    pub fn suspicion(&self) -> f64 {
        Check::ALL.iter().map(|&check| self.judged(check).1.excess(&check.standard())).fold(f64::MIN, f64::at_least)
    }

    /// The scores that speak for a check: all of them, unless one source alone is graver.
    fn judged(&self, check: Check) -> (Option<usize>, Tally) {
        let scores = self.scores(check);
        let standard = check.standard();
        match scores.worst {
            Some((source, worst)) if worst.accusation(&standard) > scores.total.accusation(&standard) => {
                (Some(source), worst)
            }
            _ => (None, scores.total),
        }
    }

    fn measure(&self, check: Check) -> Finding {
        let standard = check.standard();
        let scale = standard.scale;
        let (only_source, tally) = self.judged(check);
        let is_blind = self.tally(Check::Precision).count == 0 && matches!(check, Check::Snapping | Check::SilentAim);
        let fewest = if is_blind { FEWEST_TO_CLEAR_BLIND } else { FEWEST_TO_CLEAR };
        let unaccused = if tally.count >= fewest { Verdict::Clear } else { Verdict::TooLittleData };
        let verdict = tally.accusation(&standard).unwrap_or(unaccused);

        let mut honest = standard.honest;
        honest.sort_by(|one, other| scale.figure(*one).total_cmp(&scale.figure(*other)));
        let reason = format!(
            "{}{}{} {} {}{} ({}: {} to {})",
            if verdict.is_flagged() { format!("{}: ", standard.headline) } else { String::new() },
            standard.figure.replace("{}", &scale.show(tally.level(scale))),
            if scale == Scale::Share { " of" } else { ", over" },
            tally.count,
            standard.unit,
            if only_source.is_some() { " in one match" } else { "" },
            if standard.from_people { "people" } else { "honest bots" },
            scale.show(honest[0]),
            scale.show(honest[1]),
        );
        Finding {
            check,
            verdict,
            reason,
            figure: scale.figure(tally.level(scale)),
            honest_range: honest.map(|score| scale.figure(score)),
            encounters: tally.count,
            moments: self.scores(check).moments.iter().map(|&(_, moment)| moment).collect(),
        }
    }
}
