//! The kick model: view kick with roll, gun kick and reduced kick, each from the hip and in ADS.
//!
//! Its rules have thresholds, where a rounding error could grow into a visible one. So the state is rounded only at
//! shots and at fixed times after them, never at a tick, and every tick rate gets the same bits.

use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::{GunKick, Offsets, RecoilContext, ViewKick};
use crate::math::{Angles, lerp};
use crate::rng::Purpose;
use crate::toml_file::is_default;
use crate::value_check::{Check, Checked};

/// How often the state is brought up to date. It bounds the work of looking at the sights.
const CHECKPOINT_US: u32 = 50_000;

/// A weapon's `[kick]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kick {
    /// From the hip.
    #[serde(skip_serializing_if = "is_default")]
    pub hip: StanceKick,
    /// With the sights at least half way up.
    #[serde(skip_serializing_if = "is_default")]
    pub ads: StanceKick,
}

/// The kick from the hip, or in ADS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StanceKick {
    /// What moves the camera.
    pub view: Option<ViewKick>,
    /// What moves the sights against the camera.
    pub gun: Option<GunKick>,
    /// What softens the first shots of a trigger pull.
    pub reduced: Option<ReducedKick>,
}

/// Softer first shots.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReducedKick {
    /// How many shots of each trigger pull.
    pub shots: u16,
    /// The factor on their drawn velocities.
    pub scale: f32,
}

impl StanceKick {
    /// The factor on the kick of the shot that follows `earlier_in_pull` others.
    pub fn scale(&self, earlier_in_pull: u16) -> f32 {
        self.reduced.filter(|reduced| earlier_in_pull < reduced.shots).map_or(1.0, |reduced| reduced.scale)
    }
}

impl Kick {
    /// The values in ADS, or from the hip.
    pub fn stance(&self, aimed: bool) -> &StanceKick {
        if aimed { &self.ads } else { &self.hip }
    }

    pub(crate) fn check(&self, check: &Check) -> Checked {
        for (key, stance) in [("hip", &self.hip), ("ads", &self.ads)] {
            let check = check.table(key);
            if let Some(view) = &stance.view {
                view.check(&check.table("view"))?;
            }
            if let Some(gun) = &stance.gun {
                gun.check(&check.table("gun"))?;
            }
            check.table("reduced").within_if_given("scale", stance.reduced.map(|reduced| reduced.scale), 0.0, 10.0)?;
        }
        Ok(())
    }

    /// The values that govern recovery. A stance without a kick borrows the other's, so that an offset still returns.
    fn recovery(&self, aimed: bool) -> (Option<&ViewKick>, Option<&GunKick>) {
        let own = self.stance(aimed);
        let other = self.stance(!aimed);
        (own.view.as_ref().or(other.view.as_ref()), own.gun.as_ref().or(other.gun.as_ref()))
    }
}

/// The axes that move a shot, each as `[yaw, pitch]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Axes {
    view: [Axis; 2],
    gun: [Axis; 2],
}

impl Axes {
    fn after(mut self, view: Option<&ViewKick>, gun: Option<&GunKick>, dt_s: f64) -> Self {
        if let Some(view) = view {
            self.view = self.view.map(|axis| view.after(axis, dt_s));
        }
        if let Some(gun) = gun {
            let [yaw, pitch] = self.gun;
            self.gun = [gun.after(yaw, gun.yaw_max_deg, dt_s), gun.after(pitch, gun.pitch_max_deg, dt_s)];
        }
        self
    }

    fn kick_view(&mut self, velocities_dps: [f32; 2]) {
        self.view = [0, 1].map(|axis| ViewKick::kicked(self.view[axis], velocities_dps[axis]));
    }

    fn kick_gun(&mut self, gun: &GunKick, velocities_dps: [f32; 2]) {
        self.gun = [0, 1].map(|axis| gun.kicked(self.gun[axis], velocities_dps[axis]));
    }

    /// How far a shot is moved. From the hip, gun kick is only for show.
    fn shot_offset(&self, ads_share: f32) -> Angles {
        angles(self.view) + angles(self.gun) * ads_share
    }
}

fn angles([yaw, pitch]: [Axis; 2]) -> Angles {
    Angles::new(yaw.angle_deg, pitch.angle_deg)
}

/// The kicks of one player, as of the last shot or checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct KickState {
    actual: Axes,
    /// What mean draws would have given: the part that a player can learn.
    expected: Axes,
    roll: Axis,
    /// Whether the last shot was aimed.
    aimed: bool,
    /// The time that has passed since the axes were as they stand here.
    behind_us: u32,
}

impl KickState {
    fn after(mut self, kick: &Kick, dt_us: u32) -> Self {
        let (view, gun) = kick.recovery(self.aimed);
        let dt_s = f64::from(dt_us) / 1e6;
        self.actual = self.actual.after(view, gun, dt_s);
        self.expected = self.expected.after(view, gun, dt_s);
        self.roll = view.map_or(self.roll, |view| view.after(self.roll, dt_s));
        self.behind_us -= dt_us;
        self
    }

    pub fn is_at_rest(&self) -> bool {
        self.actual == Axes::default() && self.expected == Axes::default() && self.roll == Axis::REST
    }

    pub fn advance(&mut self, kick: &Kick, dt_us: u32) {
        self.behind_us = self.behind_us.min(CHECKPOINT_US).saturating_add(dt_us);
        while self.behind_us >= CHECKPOINT_US && !self.is_at_rest() {
            *self = self.after(kick, CHECKPOINT_US);
        }
    }

    pub fn fire(&mut self, kick: &Kick, shot: &RecoilContext) {
        *self = self.after(kick, self.behind_us);
        self.aimed = shot.ads_share >= 0.5;
        let stance = kick.stance(self.aimed);
        let scale = stance.scale(shot.earlier_in_pull);
        let drawn_and_mean = |purpose, ranges: [[f32; 2]; 2]| {
            let mut draws = shot.draws(purpose);
            let drawn = ranges.map(|[one, other]| draws.between(one, other) * scale);
            (drawn, ranges.map(|[one, other]| lerp(one, other, 0.5) * scale))
        };
        if let Some(view) = &stance.view {
            let (drawn, mean) = drawn_and_mean(Purpose::ViewKick, [view.yaw_dps, view.pitch_dps]);
            self.actual.kick_view(drawn);
            self.expected.kick_view(mean);
            self.roll = ViewKick::kicked(self.roll, drawn[0] / 2.0);
        }
        if let Some(gun) = &stance.gun {
            let (drawn, mean) = drawn_and_mean(Purpose::GunKick, [gun.yaw_dps, gun.pitch_dps]);
            self.actual.kick_gun(gun, drawn);
            self.expected.kick_gun(gun, mean);
        }
    }

    pub fn offsets(&self, kick: &Kick, ads_share: f32) -> Offsets {
        let Self { actual, expected, roll, .. } = self.after(kick, self.behind_us);
        let shot = actual.shot_offset(ads_share);
        Offsets {
            view: angles(actual.view),
            roll_deg: roll.angle_deg,
            gun: angles(actual.gun),
            shot,
            random: shot - expected.shot_offset(ads_share),
        }
    }
}
