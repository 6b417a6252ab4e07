//! Recoil: the three models, and what is common to them.
//!
//! Recoil is an offset from the player's look, and never writes to the look. An offset that will not return by itself
//! would pile up for ever, so once the firing has ended it is handed over: it drains out of the offset, and the client
//! adds the same amount to the look. The camera stays where it is.

mod curve;
mod curves;
mod gun_kick;
mod kick;
mod pair;
mod spiral;
mod view_kick;

use serde::{Deserialize, Serialize};

pub use self::curve::{Curve, Entry, MAX_CURVE_SHOTS};
use self::curves::CurvesState;
pub use self::curves::{Curves, Recovery};
pub use self::gun_kick::GunKick;
use self::kick::KickState;
pub use self::kick::{Kick, ReducedKick, StanceKick};
pub use self::spiral::Spiral;
use self::spiral::SpiralState;
pub use self::view_kick::ViewKick;
use crate::ids::PlayerId;
use crate::math::{Angles, Limit, lerp};
use crate::rng::{Draws, Purpose, Seed};
use crate::weapon::Weapon;
use crate::weapon::check::{Check, Checked};

/// An offset that decays is dropped below this, so that it comes to rest.
pub(crate) const NEGLIGIBLE_DEG: f32 = 1e-4;
/// Handing over is gradual, so that the look never jumps, and a client that ignores it sees a soft recovery.
const HANDOVER_PER_S: f32 = 6.0;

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
pub(crate) struct Shot<'a> {
    pub seed: &'a Seed,
    pub player: PlayerId,
    pub number: u32,
    pub earlier_in_pull: u16,
    pub ads_share: f32,
    pub speed_mps: f32,
}

impl Shot<'_> {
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Model {
    #[default]
    Rest,
    Kick(KickState),
    Curves(CurvesState),
    Spiral(SpiralState),
}

/// One player's recoil. Every method takes the weapon that fired last, which may since have been put away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recoil {
    model: Model,
    /// The shots since the last reset.
    sequence: u32,
    since_shot_us: u32,
    /// The offset that is waiting to be handed over.
    settled: Angles,
    handed_over: Angles,
}

impl Recoil {
    pub const REST: Self = Self {
        model: Model::Rest,
        sequence: 0,
        since_shot_us: u32::MAX,
        settled: Angles::ZERO,
        handed_over: Angles::ZERO,
    };

    /// The shots since the last reset.
    pub fn sequence(&self) -> u32 {
        self.sequence
    }

    pub fn handed_over(&self) -> Angles {
        self.handed_over
    }

    pub fn pass(&mut self, weapon: &Weapon, dt_us: u32) {
        self.since_shot_us = self.since_shot_us.saturating_add(dt_us);
        let since_reset_us = self.since_shot_us.checked_sub(weapon.reset_us());
        if since_reset_us.is_some() {
            self.sequence = 0;
        }
        let spec = weapon.spec();
        let at_rest = match (&mut self.model, &spec.kick, &spec.curves, &spec.spiral) {
            (Model::Kick(state), Some(kick), ..) => {
                state.pass(kick, dt_us);
                state.is_at_rest()
            }
            (Model::Curves(state), _, Some(curves), _) => {
                state.pass(curves, dt_us as f32 / 1e6);
                if since_reset_us.is_some() {
                    self.settled += state.end_sequence();
                }
                state.is_at_rest()
            }
            (Model::Spiral(state), .., Some(spiral)) => {
                if let Some(since_reset_us) = since_reset_us {
                    state.ease_back(spiral, since_reset_us.min(dt_us) as f32 / 1e6);
                }
                state.is_at_rest()
            }
            _ => true,
        };
        if at_rest {
            self.model = Model::Rest;
        }
    }

    /// Takes in the player's turn over a step, and hands over. Both wait for the step's end, as the look does.
    pub fn end_step(&mut self, weapon: &Weapon, turn: Angles, dt_s: f32) {
        if let (Model::Curves(state), Some(curves)) = (&mut self.model, &weapon.spec().curves) {
            state.pull(curves, turn);
        }
        if self.sequence == 0 && self.settled != Angles::ZERO {
            let share = if self.settled.size() > 0.01 { (HANDOVER_PER_S * dt_s).at_most(1.0) } else { 1.0 };
            self.handed_over += self.settled * share;
            self.settled -= self.settled * share;
        }
    }

    /// Makes way for another weapon's recoil, without moving the camera.
    pub fn leave(&mut self, weapon: &Weapon) {
        self.settled = self.offsets(weapon, 0.0).view;
        self.model = Model::Rest;
        self.sequence = 0;
    }

    pub fn fire(&mut self, weapon: &Weapon, shot: &Shot) {
        let spec = weapon.spec();
        self.model = if let Some(kick) = &spec.kick {
            let mut state = if let Model::Kick(state) = self.model { state } else { KickState::default() };
            state.fire(kick, shot);
            Model::Kick(state)
        } else if let Some(curves) = &spec.curves {
            let mut state = if let Model::Curves(state) = self.model { state } else { CurvesState::default() };
            state.fire(curves, shot, self.sequence);
            Model::Curves(state)
        } else if let Some(spiral) = &spec.spiral {
            let mut state = if let Model::Spiral(state) = self.model { state } else { SpiralState::default() };
            state.fire(spiral, shot, self.sequence);
            Model::Spiral(state)
        } else {
            Model::Rest
        };
        self.sequence = self.sequence.saturating_add(1);
        self.since_shot_us = 0;
    }

    /// How far the kick of `shot` will go beyond those of a few other draws. Its mean is zero whatever came before.
    pub fn surprise(&self, weapon: &Weapon, shot: &Shot) -> Angles {
        const HEIGHT_AT_US: u32 = 30_000;
        const OTHER_DRAWS: u32 = 3;
        let height = |draw: u32| {
            let mut recoil = *self;
            recoil.fire(weapon, &Shot { number: shot.number ^ (draw << 30), ..*shot });
            recoil.pass(weapon, HEIGHT_AT_US);
            recoil.offsets(weapon, shot.ads_share).random
        };
        (1..=OTHER_DRAWS).map(height).fold(height(0), |surprise, other| surprise - other * (1.0 / OTHER_DRAWS as f32))
    }

    pub fn offsets(&self, weapon: &Weapon, ads_share: f32) -> Offsets {
        let spec = weapon.spec();
        let own = match (&self.model, &spec.kick, &spec.curves, &spec.spiral) {
            (Model::Kick(state), Some(kick), ..) => state.offsets(kick, ads_share),
            (Model::Curves(state), _, Some(curves), _) => state.offsets(curves),
            (Model::Spiral(state), .., Some(_)) => state.offsets(),
            _ => Offsets::default(),
        };
        Offsets { view: own.view + self.settled, shot: own.shot + self.settled, ..own }
    }

    pub fn visual(&self, weapon: &Weapon, ads_share: f32) -> f32 {
        let visual = &weapon.spec().visual_recoil;
        let left = (1.0 - self.since_shot_us as f32 / 1e6 / visual.duration_s).at_least(0.0);
        lerp(visual.hip, visual.ads, ads_share) * left * left
    }
}
