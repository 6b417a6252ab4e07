//! Adds two checks up: how tightly a player holds an aim point, and how promptly it tracks.
//!
//! An aimbot raises both, and either may stay within reach of the best people. People's true means are taken to be
//! normal, and each measured mean adds the noise of its encounters. The test is then the likelihood ratio against an
//! aimbot, which is a weighted sum. It weighs each check by how well that is known, so more play only sharpens it.

use crate::score_sums::ScoreSums;

/// The standard deviations between one person's encounters, of the aim point and of tracking.
pub const ENCOUNTER_DEVIATIONS: [f64; 2] = [0.62, 0.32];
/// What an aimbot adds to each. Only their ratio counts.
const AIMBOT: [f64; 2] = [0.6, 0.12];

/// How people differ from each other.
#[derive(Clone, Copy, Debug)]
pub struct Population {
    /// Of the aim point and of tracking.
    pub means: [f64; 2],
    /// The variances of people's true means.
    pub variances: [f64; 2],
    /// Their covariance.
    pub covariance: f64,
}

/// The people of the real traces. A test fits it to them again.
pub const PEOPLE: Population = Population { means: [-0.123, 0.107], variances: [0.025, 0.0011], covariance: 0.0024 };

/// One player's scores on the aim point and on tracking.
#[derive(Clone, Copy, Debug, Default)]
pub struct AimProfile(pub [ScoreSums; 2]);

impl AimProfile {
    /// How many standard deviations it lies from the average person, towards an aimbot.
    pub fn deviations(self, people: &Population) -> f64 {
        // A check without scores has so much noise that it gets no weight.
        let noise = |at: usize| ENCOUNTER_DEVIATIONS[at] * ENCOUNTER_DEVIATIONS[at] / (self.0[at].count as f64 + 1e-9);
        let [aim_variance, tracking_variance] = [0, 1].map(|at| people.variances[at] + noise(at));
        let [aim_weight, tracking_weight] = [
            tracking_variance * AIMBOT[0] - people.covariance * AIMBOT[1],
            aim_variance * AIMBOT[1] - people.covariance * AIMBOT[0],
        ];
        let [aim_excess, tracking_excess] = [0, 1].map(|at| self.0[at].mean() - people.means[at]);
        let variance = aim_weight * aim_weight * aim_variance
            + tracking_weight * tracking_weight * tracking_variance
            + 2.0 * aim_weight * tracking_weight * people.covariance;
        (aim_weight * aim_excess + tracking_weight * tracking_excess) / variance.sqrt()
    }
}
