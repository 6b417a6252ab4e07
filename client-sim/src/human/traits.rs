//! What differs from one player to the next.

use boresight_shared::math::{Limit, lerp};
use boresight_shared::rng::Draws;

/// How well a bot aims, from 0 for a novice to 1 for a professional.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Skill(f32);

impl Skill {
    /// Someone new to shooters.
    pub const NOVICE: Self = Self(0.0);
    /// A regular player.
    pub const AVERAGE: Self = Self(0.5);
    /// As good as the best person in the real traces.
    pub const PROFESSIONAL: Self = Self(1.0);

    /// The skill nearest to `level`. NaN is a novice.
    pub fn new(level: f32) -> Self {
        Self(if level > 0.0 { level.at_most(1.0) } else { 0.0 })
    }

    /// From 0 to 1.
    pub fn level(self) -> f32 {
        self.0
    }
}

impl std::str::FromStr for Skill {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "novice" => Ok(Self::NOVICE),
            "average" => Ok(Self::AVERAGE),
            "professional" => Ok(Self::PROFESSIONAL),
            number => {
                let level = number.parse().ok().filter(|level| (0.0..=1.0).contains(level));
                level.map(Self).ok_or("write novice, average or professional, or a number from 0 to 1")
            }
        }
    }
}

/// One player's eye and hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traits {
    /// The usual time from an enemy's appearing to the hand's first move.
    pub reaction_s: f32,
    /// How old the picture is that the hand acts on.
    pub sight_delay_s: f32,
    /// The share of that delay which the player makes up for by leading.
    pub anticipation: f32,
    /// The share of an enemy's speed that the hand takes up.
    pub pursuit_gain: f32,
    /// Scales the time that a stroke takes.
    pub slowness: f32,
    /// The mean length of a stroke over the length that was needed, and its standard deviation.
    pub stroke_gain: f32,
    pub stroke_scatter: f32,
    /// The standard deviation of where the player takes a still enemy to be.
    pub misjudgement_deg: f32,
    /// The share of a known recoil pattern that the player pulls against.
    pub recoil_pull: f32,
    /// The share of the turn from the player's own steps that the hand makes up for before it shows.
    pub step_allowance: f32,
    /// The mean time between glances to the side while on the move.
    pub glance_interval_s: f32,
}

impl Traits {
    pub fn draw(skill: Skill, draws: &mut Draws) -> Self {
        let mut vary = |novice: f32, professional: f32, spread: f32| {
            lerp(novice, professional, skill.0) * draws.between(1.0 - spread, 1.0 + spread)
        };
        Self {
            reaction_s: vary(0.33, 0.19, 0.1),
            sight_delay_s: vary(0.19, 0.14, 0.07),
            anticipation: vary(0.68, 0.6, 0.1),
            pursuit_gain: vary(0.8, 0.9, 0.08),
            slowness: vary(1.08, 0.92, 0.1),
            stroke_gain: vary(1.07, 1.02, 0.03),
            stroke_scatter: vary(0.2, 0.09, 0.2),
            misjudgement_deg: vary(2.5, 2.0, 0.05),
            recoil_pull: vary(0.35, 0.9, 0.1),
            step_allowance: vary(0.7, 0.9, 0.08),
            glance_interval_s: vary(1.6, 1.1, 0.35),
        }
    }
}
