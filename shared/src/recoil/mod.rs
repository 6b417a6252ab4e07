//! Recoil: the three models, and what is common to them.
//!
//! Recoil is an offset from the player's look, and never writes to the look. An offset that will not return by itself
//! would pile up for ever, so once the firing has ended it is handed over: it drains out of the offset, and the client
//! adds the same amount to the look. The camera stays where it is.

mod axis;
mod curve;
mod curves;
mod gun_kick;
mod kick;
mod pair;
mod spiral;
mod view_kick;

use serde::{Deserialize, Serialize};

pub use self::curve::{Curve, Entry, MAX_CURVE_SHOTS};
pub(crate) use self::curves::CurvesState;
pub use self::curves::{Curves, Recovery};
pub use self::gun_kick::GunKick;
pub(crate) use self::kick::KickState;
pub use self::kick::{Kick, ReducedKick, StanceKick};
pub use self::spiral::Spiral;
pub(crate) use self::spiral::SpiralState;
pub use self::view_kick::ViewKick;
use crate::ids::PlayerId;
use crate::math::Angles;
use crate::rng::{Draws, Purpose, Seed};
use crate::value_check::{Check, Checked};

/// An offset that decays is dropped below this, so that it comes to rest.
pub(crate) const NEGLIGIBLE_DEG: f32 = 1e-4;

/// A weapon's `[visual_recoil]` table: a signal for the gun's animation, which moves no shot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VisualRecoil {
    /// Its value at a shot from the hip.
    pub hip: f32,
    /// Its value at a shot in ADS.
    pub ads: f32,
    /// The time in which it falls to zero.
    pub duration_s: f32,
}

impl Default for VisualRecoil {
    fn default() -> Self {
        Self { hip: 1.0, ads: 0.5, duration_s: 0.15 }
    }
}

impl VisualRecoil {
    pub(crate) fn check(&self, check: &Check) -> Checked {
        check.amount("hip", self.hip)?;
        check.amount("ads", self.ads)?;
        check.within("duration_s", self.duration_s, 0.001, 60.0)
    }
}

/// What recoil needs to know about a shot.
pub(crate) struct RecoilContext<'a> {
    pub seed: &'a Seed,
    pub player: PlayerId,
    pub number: u32,
    pub earlier_in_pull: u16,
    pub ads_share: f32,
    pub speed_mps: f32,
}

impl RecoilContext<'_> {
    fn draws(&self, purpose: Purpose) -> Draws {
        self.seed.draws(self.player, self.number, purpose)
    }

    fn jitter(&self, [yaw_deg, pitch_deg]: [f32; 2]) -> Angles {
        if yaw_deg == 0.0 && pitch_deg == 0.0 {
            return Angles::ZERO;
        }
        let mut draws = self.draws(Purpose::Jitter);
        Angles::new(draws.between(-yaw_deg, yaw_deg), draws.between(-pitch_deg, pitch_deg))
    }
}

/// Where recoil has put things at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Offsets {
    /// The camera, from the look.
    pub view: Angles,
    pub roll_deg: f32,
    /// The gun, from the camera.
    pub gun: Angles,
    /// A shot, from the look.
    pub shot: Angles,
    /// The part of `shot` that no practice could foresee.
    pub random: Angles,
}

impl Offsets {
    pub fn plus(self, other: Self) -> Self {
        Self {
            view: self.view + other.view,
            roll_deg: self.roll_deg + other.roll_deg,
            gun: self.gun + other.gun,
            shot: self.shot + other.shot,
            random: self.random + other.random,
        }
    }
}
