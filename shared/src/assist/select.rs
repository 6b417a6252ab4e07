//! The two selectors, which pick one target among the enemies in sight. Bots pick theirs with the same code.

use serde::{Deserialize, Serialize};

use crate::ids::PlayerId;
use crate::math::{Angles, Limit, lerp};

/// The order in which the lock button goes through the targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SwitchOrder {
    /// Across the screen.
    #[default]
    LeftToRight,
    /// From near to far.
    Nearest,
    /// From the least health to the most.
    Weakest,
}

/// How long a hit makes its victim more attractive.
pub const HIT_MEMORY_S: f32 = 3.0;
/// The distance that scores a half.
const HALF_SCORE_M: f32 = 20.0;
/// No criterion scores less, or it alone would rule a target out whatever its weight.
const LEAST_SCORE: f32 = 0.05;
/// The score of an enemy at full health, and of one that has not been hit.
const UNHURT_SCORE: f32 = 0.5;

/// How the target is picked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Selector {
    /// By five vertical bands about the crosshair.
    Zones,
    /// By the product of weighted criteria.
    #[default]
    Utility,
}

/// What the utility selector scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// Closeness to the crosshair.
    Crosshair,
    /// Closeness to the player.
    Distance,
    /// Low health.
    Health,
    /// Freedom from cover.
    Exposure,
    /// Having lately been hit by this player.
    RecentHit,
}

impl Criterion {
    /// Every criterion, in the order of scores and weights.
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Crosshair, Self::Distance, Self::Health, Self::Exposure, Self::RecentHit];

    /// The name in files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crosshair => "crosshair",
            Self::Distance => "distance",
            Self::Health => "health",
            Self::Exposure => "exposure",
            Self::RecentHit => "recent_hit",
        }
    }
}

/// The utility selector's weights. Each is an exponent: 1 leaves a score as it is, and 0 turns it off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Weights {
    /// For closeness to the crosshair.
    pub crosshair: f32,
    /// For closeness to the player.
    pub distance: f32,
    /// For low health.
    pub health: f32,
    /// For freedom from cover.
    pub exposure: f32,
    /// For having lately been hit by this player.
    pub recent_hit: f32,
    /// The factor that favours the current target.
    pub stickiness: f32,
    /// The same while the trigger is down.
    pub stickiness_firing: f32,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            crosshair: 1.0,
            distance: 1.0,
            health: 1.0,
            exposure: 1.0,
            recent_hit: 1.0,
            stickiness: 1.5,
            stickiness_firing: 3.0,
        }
    }
}

impl Weights {
    /// The exponents, in the order of [`Criterion::ALL`].
    #[doc(hidden)]
    pub fn exponents(&self) -> [f32; 5] {
        [self.crosshair, self.distance, self.health, self.exposure, self.recent_hit]
    }

    /// Each value's key, the value, and the least and the most that it may be. The exponents come first.
    #[doc(hidden)]
    pub fn ranges(&self) -> [(&'static str, f32, f32, f32); 7] {
        std::array::from_fn(|place| match place {
            5 => ("stickiness", self.stickiness, 1.0, 100.0),
            6 => ("stickiness_firing", self.stickiness_firing, 1.0, 100.0),
            _ => (Criterion::ALL[place].name(), self.exponents()[place], 0.0, 8.0),
        })
    }

    /// The values, in the order of [`Self::ranges`].
    #[doc(hidden)]
    pub fn values_mut(&mut self) -> [&mut f32; 7] {
        let Self { crosshair, distance, health, exposure, recent_hit, stickiness, stickiness_firing } = self;
        [crosshair, distance, health, exposure, recent_hit, stickiness, stickiness_firing]
    }
}

/// An enemy in sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Who.
    pub id: PlayerId,
    /// The turn from the crosshair to its body.
    pub off: Angles,
    /// How far away it is.
    pub distance_m: f32,
    /// The share of its health that is left.
    pub health: f32,
    /// The share of it that is out of cover.
    pub exposure: f32,
    /// How long ago this player hit it, if it has.
    pub since_hit_s: Option<f32>,
}

/// One of the five vertical bands, which mirror each other about the crosshair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    /// Targets are picked here.
    Centre,
    /// Targets are kept here.
    Middle,
    /// Targets are dropped here.
    Outer,
}

/// All that a choice depends on, beside the candidates.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// How to pick.
    pub selector: Selector,
    /// The utility weights.
    pub weights: Weights,
    /// How far to each side of the crosshair enemies count. The five bands share twice this width equally.
    pub field_deg: f32,
    /// The target so far.
    pub current: Option<PlayerId>,
    /// Whether the trigger is down.
    pub is_firing: bool,
}

impl Choice {
    /// The target. Of two that are as good, it is the first.
    pub fn pick(&self, candidates: &[Candidate]) -> Option<PlayerId> {
        let least = |one: &(f32, PlayerId), other: &(f32, PlayerId)| one.0.total_cmp(&other.0);
        let ranked = candidates.iter().filter_map(|candidate| {
            let rank = match (self.selector, self.zone(candidate)) {
                (Selector::Utility, _) => -self.utility(candidate),
                (Selector::Zones, Zone::Centre) => candidate.distance_m,
                (Selector::Zones, Zone::Middle) if self.current == Some(candidate.id) => candidate.distance_m,
                (Selector::Zones, _) => return None,
            };
            Some((rank, candidate.id))
        });
        ranked.min_by(least).map(|(_, id)| id)
    }

    /// Whether the player may switch to a candidate by hand, and keep it.
    pub fn can_hold(&self, candidate: &Candidate) -> bool {
        self.selector != Selector::Zones || self.zone(candidate) != Zone::Outer
    }

    /// The target after the current one in `order`, and after the last the first again.
    pub fn next(&self, candidates: &[Candidate], order: SwitchOrder) -> Option<PlayerId> {
        let rank = |candidate: &Candidate| match order {
            SwitchOrder::LeftToRight => -candidate.off.yaw,
            SwitchOrder::Nearest => candidate.distance_m,
            SwitchOrder::Weakest => candidate.health,
        };
        let mut ring: Vec<_> = candidates.iter().filter(|candidate| self.can_hold(candidate)).collect();
        ring.sort_by(|one, other| rank(one).total_cmp(&rank(other)));
        let after = ring.iter().position(|candidate| Some(candidate.id) == self.current).map_or(0, |at| at + 1);
        ring.get(after).or(ring.first()).map(|candidate| candidate.id)
    }

    /// The band that a candidate is in.
    pub fn zone(&self, candidate: &Candidate) -> Zone {
        match candidate.off.yaw.abs() / self.field_deg {
            ..=0.2 => Zone::Centre,
            ..=0.6 => Zone::Middle,
            _ => Zone::Outer,
        }
    }

    /// Each criterion's score, from 0 to 1, in the order of [`Criterion::ALL`].
    pub fn scores(&self, candidate: &Candidate) -> [f32; 5] {
        let staleness = candidate.since_hit_s.map_or(1.0, |since_s| (since_s / HIT_MEMORY_S).at_most(1.0));
        let scores = [
            1.0 - candidate.off.size() / self.field_deg,
            HALF_SCORE_M / (HALF_SCORE_M + candidate.distance_m),
            lerp(1.0, UNHURT_SCORE, candidate.health),
            candidate.exposure,
            lerp(1.0, UNHURT_SCORE, staleness),
        ];
        scores.map(|score| score.clamp(LEAST_SCORE, 1.0))
    }

    /// The factor by which a candidate is favoured for being the target already.
    pub fn stickiness(&self, candidate: &Candidate) -> f32 {
        match (self.current == Some(candidate.id), self.is_firing) {
            (false, _) => 1.0,
            (true, false) => self.weights.stickiness,
            (true, true) => self.weights.stickiness_firing,
        }
    }

    /// The product of the weighted scores and the stickiness.
    pub fn utility(&self, candidate: &Candidate) -> f32 {
        let weighted = self.scores(candidate).into_iter().zip(self.weights.exponents());
        weighted.map(|(score, weight)| libm::powf(score, weight)).product::<f32>() * self.stickiness(candidate)
    }
}
