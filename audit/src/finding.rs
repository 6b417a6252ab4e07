//! Judges a player's evidence: each check's verdict, with its reason in plain words.

use boresight_shared::math::Limit;
use serde::Serialize;

use crate::check::{Check, Scale};
use crate::evidence::{Clip, Evidence};
use crate::score_sums::FEWEST_TO_FLAG;
use crate::tally::Tally;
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
    /// If it flags the player: how often an honest one would show evidence as strong on this check.
    pub false_alarm_rate: Option<f64>,
    /// If the figure is beyond all honest play, but on too little of it: how many more such encounters would flag it.
    pub encounters_to_decide: Option<u64>,
    /// The most suspect moments, most suspect first.
    pub moments: Vec<Clip>,
}

impl Evidence {
    /// The gravest advice of any check.
    pub fn verdict(&self) -> Verdict {
        // Only the checks that would notice an aimbot can clear anyone.
        let counts = |measure: &Finding| {
            measure.verdict.is_flagged()
                || !(measure.check.is_rule()
                    || matches!(measure.check, Check::Recoil | Check::RecoilPattern | Check::Walls))
        };
        let measures = self.measures();
        let is_in_doubt = measures.iter().any(|measure| self.casts_doubt(measure));
        let gravest = measures.into_iter().filter(counts).map(|measure| measure.verdict).max();
        gravest.filter(|verdict| verdict.is_flagged() || !is_in_doubt).unwrap_or(Verdict::TooLittleData)
    }

    /// Whether a figure keeps the player from being `clear`, even if it rests on too little to be called unusual.
    fn casts_doubt(&self, measure: &Finding) -> bool {
        let standard = measure.check.standard();
        let (tally, _) = self.judged(measure.check);
        let is_past_ceiling = tally.count() >= FEWEST_TO_FLAG && tally.level(&standard) > standard.review;
        measure.encounters_to_decide.is_some() || standard.from_people && is_past_ceiling
    }

    /// If the player is flagged: how often an honest one would look as bad, on any of the checks that ran.
    pub fn false_alarm_rate(&self) -> Option<f64> {
        let measures = self.measures();
        let least = measures.iter().filter_map(|measure| measure.false_alarm_rate).min_by(f64::total_cmp)?;
        Some((least * measures.len() as f64).at_most(1.0))
    }

    /// The checks that flag the player, gravest first.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.measures();
        findings.retain(|finding| finding.verdict.is_flagged());
        let rate = |finding: &Finding| finding.false_alarm_rate.unwrap_or(1.0);
        findings.sort_by(|one, other| other.verdict.cmp(&one.verdict).then(rate(one).total_cmp(&rate(other))));
        findings
    }

    /// Every check that had something to score.
    pub fn measures(&self) -> Vec<Finding> {
        Check::ALL.iter().filter(|&&check| self.sums(check).count > 0).map(|&check| self.measure(check)).collect()
    }

    /// Orders players of one verdict: higher is more suspect.
    pub fn suspicion(&self) -> f64 {
        Check::ALL.iter().map(|&check| self.judged(check).0.excess(&check.standard())).fold(f64::MIN, f64::at_least)
    }

    /// The tally that speaks for a check, and whether it is that of one source, which alone is graver than all.
    fn judged(&self, check: Check) -> (Tally, bool) {
        let standard = check.standard();
        match self.tallies(check) {
            (total, Some(worst)) if worst.accusation(&standard) > total.accusation(&standard) => (worst, true),
            (total, _) => (total, false),
        }
    }

    fn measure(&self, check: Check) -> Finding {
        let standard = check.standard();
        let scale = standard.scale;
        let (tally, is_of_one_source) = self.judged(check);
        let level = tally.level(&standard);
        let encounters_to_decide = tally.encounters_to_decide(&standard);
        let is_blind = self.sums(Check::Precision).count == 0 && matches!(check, Check::Snapping | Check::SilentAim);
        let fewest = if is_blind { FEWEST_TO_CLEAR_BLIND } else { FEWEST_TO_CLEAR };
        let is_enough = tally.count() >= fewest && encounters_to_decide.is_none();
        // The worst of many matches has had that many chances.
        let chances = if is_of_one_source { self.sources as f64 } else { 1.0 };
        let unaccused = if is_enough { Verdict::Clear } else { Verdict::TooLittleData };
        let verdict = tally.accusation(&standard).unwrap_or(unaccused);

        let mut honest = standard.honest;
        honest.sort_by(|one, other| scale.figure(*one).total_cmp(&scale.figure(*other)));
        let reason = format!(
            "{}{}{} {} {}{} ({}: {} to {})",
            if verdict.is_flagged() { format!("{}: ", standard.headline) } else { String::new() },
            standard.figure.replace("{}", &scale.show(level)),
            if matches!(scale, Scale::Share | Scale::ShareInRuns) { " of" } else { ", over" },
            tally.count(),
            standard.unit,
            if is_of_one_source { " in one match" } else { "" },
            if standard.from_people { "people" } else { "honest bots" },
            scale.show(honest[0]),
            scale.show(honest[1]),
        );
        Finding {
            check,
            verdict,
            reason,
            figure: scale.figure(level),
            honest_range: honest.map(|score| scale.figure(score)),
            encounters: tally.count(),
            false_alarm_rate: verdict.is_flagged().then(|| (chances * tally.false_alarm_rate(&standard)).at_most(1.0)),
            encounters_to_decide,
            moments: self.scores(check).moments.iter().map(|&(_, moment)| moment).collect(),
        }
    }
}
