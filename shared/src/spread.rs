//! Spread: how wide the cone is, and where in it a pellet goes.
//!
//! A cone is measured from its axis to its edge. Its width is public, while the draw is the server's secret until
//! the shot has left.

use serde::{Deserialize, Serialize};

use crate::ids::PlayerId;
use crate::math::{Angles, Limit, lerp};
use crate::rng::{Purpose, Seed};
use crate::toml_file::is_default;
use crate::value_check::{Check, Checked};

const WIDEST_CONE_DEG: f32 = 90.0;

/// What decides the spread of all the pellets of one shot. It gives away nothing about any other shot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShotSeed(pub u32);

impl ShotSeed {
    /// The seed of one shot.
    pub fn draw(key: &Seed, player: PlayerId, shot_number: u32) -> Self {
        Self(key.draws(player, shot_number, Purpose::Spread).bits())
    }

    /// What one pellet adds to the aim. Pellets fall evenly over the cone's disc.
    pub fn offset(self, pellet: u8, cone_deg: f32) -> Angles {
        let bits = xxhash_rust::xxh3::xxh3_64_with_seed(&self.0.to_le_bytes(), pellet.into());
        let unit = |bits: u64| (bits & 0xFF_FFFF) as f32 / (1 << 24) as f32;
        let (sin, cos) = libm::sincosf(std::f32::consts::TAU * unit(bits));
        Angles::new(cos, sin) * (cone_deg * unit(bits >> 32).sqrt())
    }
}

/// A weapon's `[spread]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spread {
    /// What being in the air adds.
    #[serde(skip_serializing_if = "is_default")]
    pub air_deg: f32,
    /// The cone from the hip.
    pub hip: Cone,
    /// The cone in ADS.
    pub ads: Cone,
    /// What widens the cone from its least to its greatest.
    #[serde(skip_serializing_if = "is_default")]
    pub bloom: Bloom,
    /// What speed adds.
    pub moving: Option<MovingSpread>,
}

/// The cone from the hip, or in ADS.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cone {
    /// Takes the place of `least_deg` for a first shot.
    pub first_shot_deg: Option<f32>,
    /// With no bloom.
    pub least_deg: f32,
    /// At full bloom. Without it, bloom does nothing.
    pub greatest_deg: Option<f32>,
    /// The factor while crouched.
    pub crouched_scale: f32,
}

impl Default for Cone {
    fn default() -> Self {
        Self { first_shot_deg: None, least_deg: 0.0, greatest_deg: None, crouched_scale: 1.0 }
    }
}

/// The rates of bloom, a state from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bloom {
    /// What a shot adds.
    pub per_shot: f32,
    /// What a metre of movement adds.
    pub per_m: f32,
    /// What a degree of turning adds.
    pub per_deg: f32,
    /// What a second takes away.
    pub decay_per_s: f32,
}

/// Spread from moving faster than a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MovingSpread {
    /// Up to this speed, nothing is added.
    pub threshold_mps: f32,
    /// What each metre a second above it adds.
    pub deg_per_mps: f32,
}

/// All that the width of the cone depends on, beside the weapon.
pub(crate) struct Steadiness {
    pub ads_share: f32,
    pub bloom: f32,
    pub first_shot: bool,
    /// What the weapon's spread curve adds to this shot.
    pub curve_deg: f32,
    pub speed_mps: f32,
    pub crouched: bool,
    pub airborne: bool,
}

impl Spread {
    pub(crate) fn cone_deg(&self, now: &Steadiness) -> f32 {
        let standing = lerp(self.hip.width_deg(now), self.ads.width_deg(now), now.ads_share);
        let moving =
            self.moving.map_or(0.0, |moving| (now.speed_mps - moving.threshold_mps).at_least(0.0) * moving.deg_per_mps);
        (standing + moving + if now.airborne { self.air_deg } else { 0.0 }).at_most(WIDEST_CONE_DEG)
    }

    pub(crate) fn check(&self, check: &Check) -> Checked {
        check.degrees("air_deg", self.air_deg)?;
        self.hip.check(&check.table("hip"))?;
        self.ads.check(&check.table("ads"))?;
        let Bloom { per_shot, per_m, per_deg, decay_per_s } = self.bloom;
        for (key, rate) in
            [("per_shot", per_shot), ("per_m", per_m), ("per_deg", per_deg), ("decay_per_s", decay_per_s)]
        {
            check.table("bloom").amount(key, rate)?;
        }
        let Some(moving) = self.moving else { return Ok(()) };
        check.table("moving").amount("threshold_mps", moving.threshold_mps)?;
        check.table("moving").degrees("deg_per_mps", moving.deg_per_mps)
    }
}

impl Cone {
    fn width_deg(&self, now: &Steadiness) -> f32 {
        let least = self.first_shot_deg.filter(|_| now.first_shot).unwrap_or(self.least_deg);
        let width = lerp(least, self.greatest_deg.unwrap_or(least), now.bloom) + now.curve_deg;
        if now.crouched { width * self.crouched_scale } else { width }
    }

    fn check(&self, check: &Check) -> Checked {
        check.degrees("least_deg", self.least_deg)?;
        check.within_if_given("first_shot_deg", self.first_shot_deg, 0.0, WIDEST_CONE_DEG)?;
        check.within_if_given("greatest_deg", self.greatest_deg, self.least_deg, WIDEST_CONE_DEG)?;
        check.within("crouched_scale", self.crouched_scale, 0.0, 10.0)
    }
}

impl Bloom {
    /// The bloom after `dt_s` of steady moving and turning.
    pub(crate) fn after(&self, bloom: f32, dt_s: f32, speed_mps: f32, turn_dps: f32) -> f32 {
        (bloom + (self.per_m * speed_mps + self.per_deg * turn_dps - self.decay_per_s) * dt_s).clamp(0.0, 1.0)
    }
}
