//! The spiral model: a short list of directions, walked with strides that grow as in the spiral of Theodorus.

use serde::{Deserialize, Serialize};

use super::{NEGLIGIBLE_DEG, Offsets, RecoilContext};
use crate::math::Angles;
use crate::value_check::{Check, Checked};

const MAX_DIRECTIONS: usize = 256;

/// A weapon's `[spiral]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spiral {
    /// The way that each shot moves the aim, as `[yaw, pitch]`. The list repeats.
    #[serde(deserialize_with = "super::pair::list")]
    pub directions: Vec<[f32; 2]>,
    /// The amplitude before the first shot.
    pub start_deg: f32,
    /// Each shot makes the amplitude the hypotenuse of itself and this.
    pub growth_deg: f32,
    /// What each metre a second of movement adds to the growth.
    #[serde(default)]
    pub growth_deg_per_mps: f32,
    /// The share of each stride that the camera turns by as well.
    #[serde(default)]
    pub camera_share: f32,
    /// The most that is added at random to each turn of the camera, either way, as `[yaw, pitch]`.
    #[serde(default, deserialize_with = "super::pair::one")]
    pub jitter_deg: [f32; 2],
    /// How fast the camera eases back: its speed for each degree of offset.
    #[serde(default = "default_return_per_s")]
    pub return_per_s: f32,
}

fn default_return_per_s() -> f32 {
    10.0
}

impl Spiral {
    pub(crate) fn check(&self, check: &Check) -> Checked {
        let fits = (1..=MAX_DIRECTIONS).contains(&self.directions.len());
        check.require("directions", fits, format_args!("must have 1 to {MAX_DIRECTIONS} entries"))?;
        check.each_within("directions", self.directions.as_flattened(), 100.0)?;
        check.degrees("start_deg", self.start_deg)?;
        check.degrees("growth_deg", self.growth_deg)?;
        check.degrees("growth_deg_per_mps", self.growth_deg_per_mps)?;
        check.within("camera_share", self.camera_share, 0.0, 1.0)?;
        for jitter in self.jitter_deg {
            check.degrees("jitter_deg", jitter)?;
        }
        check.within("return_per_s", self.return_per_s, 0.1, 1000.0)
    }
}

/// How far a burst has walked the spiral.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SpiralState {
    amplitude_deg: f32,
    /// The aim ray's offset from the camera.
    ray: Angles,
    camera: Angles,
    /// How much of the camera's offset came from jitter.
    jitter: Angles,
}

impl SpiralState {
    pub fn is_at_rest(&self) -> bool {
        *self == Self::default()
    }

    pub fn fire(&mut self, spiral: &Spiral, shot: &RecoilContext, earlier_in_sequence: u32) {
        let before_deg = if earlier_in_sequence == 0 { spiral.start_deg } else { self.amplitude_deg };
        let growth_deg = spiral.growth_deg + spiral.growth_deg_per_mps * shot.speed_mps;
        self.amplitude_deg = (before_deg * before_deg + growth_deg * growth_deg).sqrt();
        let [yaw, pitch] = spiral.directions[earlier_in_sequence as usize % spiral.directions.len()];
        let stride = Angles::new(yaw, pitch) * self.amplitude_deg;
        let jitter = shot.jitter(spiral.jitter_deg);
        self.ray += stride;
        self.camera += stride * spiral.camera_share + jitter;
        self.jitter += jitter;
    }

    /// Lets `dt_s` pass after the firing has ended.
    pub fn ease_back(&mut self, spiral: &Spiral, dt_s: f32) {
        let share = if self.camera.size() > NEGLIGIBLE_DEG { libm::expf(-spiral.return_per_s * dt_s) } else { 0.0 };
        *self = Self { camera: self.camera * share, jitter: self.jitter * share, ..Self::default() };
    }

    pub fn offsets(&self) -> Offsets {
        Offsets { view: self.camera, roll_deg: 0.0, gun: self.ray, shot: self.camera + self.ray, random: self.jitter }
    }
}
