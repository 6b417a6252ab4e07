//! One player's recoil, whichever models its weapon has.

use serde::{Deserialize, Serialize};

use crate::math::{Angles, Limit, lerp};
use crate::recoil::{CurvesState, KickState, Offsets, RecoilContext, SpiralState};
use crate::weapon::Weapon;

/// Recoil that never returns is *handed over*: it moves out of the view offset and into the player's own look.
/// That is gradual, so that the look never jumps, and a client that ignores it sees a soft recovery.
const HANDOVER_PER_S: f32 = 6.0;

/// The state of the model that gives a pattern, which kick can come on top of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum ModelState {
    #[default]
    Rest,
    Curves(CurvesState),
    Spiral(SpiralState),
}

/// One player's recoil. Every method takes the weapon that fired last, which may since have been put away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecoilState {
    model: ModelState,
    kick: Option<KickState>,
    /// The shots since the last reset.
    sequence: u32,
    since_shot_us: u32,
    /// The offset that is waiting to be handed over.
    settled: Angles,
    handed_over: Angles,
}

impl RecoilState {
    pub const REST: Self = Self {
        model: ModelState::Rest,
        kick: None,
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

    pub fn advance(&mut self, weapon: &Weapon, dt_us: u32) {
        self.since_shot_us = self.since_shot_us.saturating_add(dt_us);
        let since_reset_us = self.since_shot_us.checked_sub(weapon.reset_us());
        if since_reset_us.is_some() {
            self.sequence = 0;
        }
        let spec = weapon.spec();
        self.kick = self.kick.zip(spec.kick.as_ref()).and_then(|(mut state, kick)| {
            state.advance(kick, dt_us);
            (!state.is_at_rest()).then_some(state)
        });
        let at_rest = match (&mut self.model, &spec.curves, &spec.spiral) {
            (ModelState::Curves(state), Some(curves), _) => {
                state.advance(curves, dt_us as f32 / 1e6);
                if since_reset_us.is_some() {
                    self.settled += state.end_sequence();
                }
                state.is_at_rest()
            }
            (ModelState::Spiral(state), .., Some(spiral)) => {
                if let Some(since_reset_us) = since_reset_us {
                    state.ease_back(spiral, since_reset_us.min(dt_us) as f32 / 1e6);
                }
                state.is_at_rest()
            }
            _ => true,
        };
        if at_rest {
            self.model = ModelState::Rest;
        }
    }

    /// Counts the player's turn against the recoil, and hands some over. Like the look, both change once a step.
    pub fn end_step(&mut self, weapon: &Weapon, turn: Angles, dt_s: f32) {
        if let (ModelState::Curves(state), Some(curves)) = (&mut self.model, &weapon.spec().curves) {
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
        self.model = ModelState::Rest;
        self.kick = None;
        self.sequence = 0;
    }

    pub fn fire(&mut self, weapon: &Weapon, shot: &RecoilContext) {
        let spec = weapon.spec();
        self.kick = spec.kick.as_ref().map(|kick| {
            let mut state = self.kick.unwrap_or_default();
            state.fire(kick, shot);
            state
        });
        self.model = if let Some(curves) = &spec.curves {
            let mut state = if let ModelState::Curves(state) = self.model { state } else { CurvesState::default() };
            state.fire(curves, shot, self.sequence);
            ModelState::Curves(state)
        } else if let Some(spiral) = &spec.spiral {
            let mut state = if let ModelState::Spiral(state) = self.model { state } else { SpiralState::default() };
            state.fire(spiral, shot, self.sequence);
            ModelState::Spiral(state)
        } else {
            ModelState::Rest
        };
        self.sequence = self.sequence.saturating_add(1);
        self.since_shot_us = 0;
    }

    /// How far the kick of `shot` will go beyond those of a few other draws. Its mean is zero whatever came before.
    pub fn random_kick(&self, weapon: &Weapon, shot: &RecoilContext) -> Angles {
        const HEIGHT_AT_US: u32 = 30_000;
        const OTHER_DRAWS: u32 = 3;
        let height = |draw: u32| {
            let mut recoil = *self;
            recoil.fire(weapon, &RecoilContext { number: shot.number ^ (draw << 30), ..*shot });
            recoil.advance(weapon, HEIGHT_AT_US);
            recoil.offsets(weapon, shot.ads_share).random
        };
        (1..=OTHER_DRAWS).map(height).fold(height(0), |kick, other| kick - other * (1.0 / OTHER_DRAWS as f32))
    }

    pub fn offsets(&self, weapon: &Weapon, ads_share: f32) -> Offsets {
        let spec = weapon.spec();
        let pattern = match (&self.model, &spec.curves, &spec.spiral) {
            (ModelState::Curves(state), Some(curves), _) => Some(state.offsets(curves)),
            (ModelState::Spiral(state), _, Some(_)) => Some(state.offsets()),
            _ => None,
        };
        let kick = self.kick.zip(spec.kick.as_ref()).map(|(state, kick)| state.offsets(kick, ads_share));
        let own = pattern.into_iter().chain(kick).reduce(Offsets::plus).unwrap_or_default();
        Offsets { view: own.view + self.settled, shot: own.shot + self.settled, ..own }
    }

    pub fn visual(&self, weapon: &Weapon, ads_share: f32) -> f32 {
        let visual = &weapon.spec().visual_recoil;
        let left = (1.0 - self.since_shot_us as f32 / 1e6 / visual.duration_s).at_least(0.0);
        lerp(visual.hip, visual.ads, ads_share) * left * left
    }
}
