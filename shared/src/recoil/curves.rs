//! The curves model: each shot of a sequence has its own kick, so a spray can be learnt.

use serde::{Deserialize, Serialize};

use super::{Curve, Offsets, RecoilContext};
use crate::math::{Angles, Limit, lerp};
use crate::toml_file::is_default;
use crate::value_check::{Check, Checked};

/// A weapon's `[curves]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Curves {
    /// A file that holds the curves. Loading a weapon file reads it in, so a valid weapon has none.
    pub csv: Option<String>,
    /// How far each shot turns the camera to the left.
    #[serde(skip_serializing_if = "is_default")]
    pub yaw_deg: Curve,
    /// How far each shot turns the camera up.
    #[serde(skip_serializing_if = "is_default")]
    pub pitch_deg: Curve,
    /// What is added to each shot's cone.
    #[serde(skip_serializing_if = "is_default")]
    pub spread_deg: Curve,
    /// The shot that follows the one at `loop_end`.
    pub loop_start: Option<u16>,
    /// The last shot of the loop.
    pub loop_end: Option<u16>,
    /// Where the first shot lands, as `[yaw, pitch]`. The whole spray is shifted by it.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "super::pair::one")]
    pub origin_deg: [f32; 2],
    /// How much further out than the crosshair the bullet leaves, as a share of the camera's offset.
    pub projectile_factor: f32,
    /// The factor on the kicks in ADS.
    pub ads_scale: f32,
    /// The most that is added at random to each kick, either way, as `[yaw, pitch]`.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "super::pair::one")]
    pub jitter_deg: [f32; 2],
    /// Makes the recoil dynamic. Without it, the recoil stays until the player pulls it down.
    pub recovery: Option<Recovery>,
}

impl Default for Curves {
    fn default() -> Self {
        Self {
            csv: None,
            yaw_deg: Curve::default(),
            pitch_deg: Curve::default(),
            spread_deg: Curve::default(),
            loop_start: None,
            loop_end: None,
            origin_deg: [0.0; 2],
            projectile_factor: 0.0,
            ads_scale: 1.0,
            jitter_deg: [0.0; 2],
            recovery: None,
        }
    }
}

/// How dynamic recoil returns: at `speed_dps` plus `per_s` times the offset, also while firing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recovery {
    /// The speed near the centre.
    pub speed_dps: f32,
    /// What each degree of offset adds to the speed.
    pub per_s: f32,
    /// Whether the player's own pull counts as recovery.
    pub counts_pull: bool,
}

impl Curves {
    /// The place on the curves, counted from 1, of the shot that follows `earlier` others.
    pub fn place(&self, earlier: u32) -> u32 {
        let shot = earlier.saturating_add(1);
        match self.loop_start.map(u32::from).zip(self.loop_end.map(u32::from)) {
            Some((start, end)) if start <= end && shot > end => start + (shot - start) % (end - start + 1),
            _ => shot,
        }
    }

    pub(crate) fn check(&self, check: &Check) -> Checked {
        check.require("csv", self.csv.is_none(), "names a file, but this weapon must be self-contained")?;
        self.yaw_deg.check(check, "yaw_deg", -90.0, 90.0)?;
        self.pitch_deg.check(check, "pitch_deg", -90.0, 90.0)?;
        self.spread_deg.check(check, "spread_deg", 0.0, 90.0)?;
        check.each_within("origin_deg", &self.origin_deg, 90.0)?;
        check.within("projectile_factor", self.projectile_factor, 0.0, 10.0)?;
        check.within("ads_scale", self.ads_scale, 0.0, 10.0)?;
        for jitter in self.jitter_deg {
            check.degrees("jitter_deg", jitter)?;
        }
        if let Some(recovery) = self.recovery {
            check.table("recovery").amount("speed_dps", recovery.speed_dps)?;
            check.table("recovery").amount("per_s", recovery.per_s)?;
            let recovers = recovery.speed_dps > 0.0 || recovery.per_s > 0.0;
            check.require("recovery", recovers, "needs `speed_dps` or `per_s`; leave it out for static recoil")?;
        }
        match (self.loop_start, self.loop_end) {
            (Some(start), Some(end)) => {
                let last = self.yaw_deg.last_shot().max(self.pitch_deg.last_shot()).max(self.spread_deg.last_shot());
                for (key, shot) in [("loop_start", start), ("loop_end", end)] {
                    let past = format_args!("is {shot}, past the end of the curves at shot {last}");
                    check.require(key, u32::from(shot) <= last, past)?;
                }
                check.within("loop_start", start, 1, end.max(1))?;
                check.within("loop_end", end, start, u16::MAX)
            }
            (Some(_), None) => Err(check.fault("loop_start", "needs `loop_end`")),
            (None, Some(_)) => Err(check.fault("loop_end", "needs `loop_start`")),
            (None, None) => Ok(()),
        }
    }
}

impl Recovery {
    /// The share of an offset of `size_deg` that is left after `dt_s`.
    fn share_left(&self, size_deg: f32, dt_s: f32) -> f32 {
        let effective_s = if self.per_s > 1e-6 { -libm::expm1f(-self.per_s * dt_s) / self.per_s } else { dt_s };
        let left_deg = size_deg - (self.speed_dps + self.per_s * size_deg) * effective_s;
        if left_deg > super::NEGLIGIBLE_DEG { left_deg / size_deg } else { 0.0 }
    }
}

/// The camera's offset under curves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CurvesState {
    /// The part that recovers by itself.
    returning: Angles,
    /// The part that does not: static recoil, and dynamic recoil that the player has pulled against.
    staying: Angles,
    /// How much of the two came from jitter.
    jitter: Angles,
}

impl CurvesState {
    pub fn is_at_rest(&self) -> bool {
        *self == Self::default()
    }

    pub fn fire(&mut self, curves: &Curves, shot: &RecoilContext, earlier_in_sequence: u32) {
        let place = curves.place(earlier_in_sequence);
        let scale = lerp(1.0, curves.ads_scale, shot.ads_share);
        let jitter = shot.jitter(curves.jitter_deg) * scale;
        let kick = Angles::new(curves.yaw_deg.at(place), curves.pitch_deg.at(place)) * scale + jitter;
        *(if curves.recovery.is_some() { &mut self.returning } else { &mut self.staying }) += kick;
        self.jitter += jitter;
    }

    pub fn advance(&mut self, curves: &Curves, dt_s: f32) {
        if let Some(recovery) = &curves.recovery {
            let share = recovery.share_left(self.returning.size(), dt_s);
            self.returning = self.returning * share;
            self.jitter = self.jitter * share;
        }
    }

    /// Counts a turn against the recoil as recovery, if the weapon allows it.
    pub fn pull(&mut self, curves: &Curves, turn: Angles) {
        if curves.recovery.is_some_and(|recovery| recovery.counts_pull) {
            let against = |offset: f32, turn: f32| (-turn).at_least(offset.at_most(0.0)).at_most(offset.at_least(0.0));
            let pulled = Angles::new(against(self.returning.yaw, turn.yaw), against(self.returning.pitch, turn.pitch));
            self.returning -= pulled;
            self.staying += pulled;
        }
    }

    /// Ends the sequence, and gives up the offset that will never return.
    pub fn end_sequence(&mut self) -> Angles {
        if self.returning == Angles::ZERO {
            self.jitter = Angles::ZERO;
        }
        std::mem::take(&mut self.staying)
    }

    pub fn offsets(&self, curves: &Curves) -> Offsets {
        let view = self.returning + self.staying;
        let gun = view * curves.projectile_factor;
        Offsets { view, roll_deg: 0.0, gun, shot: view + gun, random: self.jitter * (1.0 + curves.projectile_factor) }
    }
}
