//! Judges a player's evidence: each check's verdict, with its reason in plain words.

use boresight_shared::math::Limit;
use serde::Serialize;

use crate::check::{Check, Scale};
use crate::evidence::{Clip, Evidence};
use crate::score_sums::ScoreSums;
use crate::verdict::Verdict;

/// A player is `clear` only once some check of aim has scored this many encounters.
const FEWEST_TO_CLEAR: u64 = 15;
/// The checks that need no enemy miss most aimbots, so they clear nobody on less play than this.
const FEWEST_TO_CLEAR_BLIND: u64 = 100;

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
    pub moments: Vec<Clip>,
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
        Check::ALL.iter().filter(|&&check| self.sums(check).count > 0).map(|&check| self.measure(check)).collect()
    }

    /// Orders players of one verdict: higher is more suspect.
    pub fn suspicion(&self) -> f64 {
        Check::ALL.iter().map(|&check| self.judged(check).1.excess(&check.standard())).fold(f64::MIN, f64::at_least)
    }

    /// The scores that speak for a check: all of them, unless one source alone is graver.
    fn judged(&self, check: Check) -> (Option<usize>, ScoreSums) {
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
        let (only_source, sums) = self.judged(check);
        let is_blind = self.sums(Check::Precision).count == 0 && matches!(check, Check::Snapping | Check::SilentAim);
        let fewest = if is_blind { FEWEST_TO_CLEAR_BLIND } else { FEWEST_TO_CLEAR };
        let unaccused = if sums.count >= fewest { Verdict::Clear } else { Verdict::TooLittleData };
        let verdict = sums.accusation(&standard).unwrap_or(unaccused);

        let mut honest = standard.honest;
        honest.sort_by(|one, other| scale.figure(*one).total_cmp(&scale.figure(*other)));
        let reason = format!(
            "{}{}{} {} {}{} ({}: {} to {})",
            if verdict.is_flagged() { format!("{}: ", standard.headline) } else { String::new() },
            standard.figure.replace("{}", &scale.show(sums.level(scale))),
            if matches!(scale, Scale::Share | Scale::ShareInRuns) { " of" } else { ", over" },
            sums.count,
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
            figure: scale.figure(sums.level(scale)),
            honest_range: honest.map(|score| scale.figure(score)),
            encounters: sums.count,
            moments: self.scores(check).moments.iter().map(|&(_, moment)| moment).collect(),
        }
    }
}
