//! A shot as it leaves the gun, and the rays that it becomes.

use crate::hitscan::Beam;
use crate::ids::WeaponId;
use crate::math::{Angles, Vec3};
use crate::rotation::Rotation;
use crate::spread::ShotSeed;
use crate::time::{Moment, ViewTime};
use crate::weapon::Weapon;
use crate::weapon_state::ShotFired;

/// The rays of a swing are at most this far apart. No head fits between two of them at the usual reach.
const SWEEP_STEP_DEG: f32 = 5.0;

/// A shot as it leaves the gun, before spread.
#[derive(Clone, Copy, Debug)]
pub struct AimedShot {
    /// The weapon.
    pub weapon: WeaponId,
    /// When it left.
    pub moment: Moment,
    /// The eye at that moment.
    pub origin: Vec3,
    /// The raw look at that moment.
    pub look: Angles,
    /// What was shown at that moment.
    pub view: ViewTime,
    /// Its number, recoil and cone.
    pub fired: ShotFired,
    /// What aim assist added.
    pub assist: Angles,
}

impl AimedShot {
    /// Where the gun pointed.
    pub fn aim(&self) -> Angles {
        self.look + self.fired.offset() + self.assist
    }

    /// Where one pellet goes.
    pub fn direction(&self, spread: ShotSeed, pellet: u8) -> Vec3 {
        (self.aim() + spread.offset(pellet, self.fired.cone_deg)).direction()
    }

    /// The directions to try for one pellet, in order: its own, and then the rest of a melee weapon's arc.
    pub fn sweep(&self, weapon: &Weapon, spread: ShotSeed, pellet: u8) -> impl Iterator<Item = Vec3> + use<> {
        let aim = self.aim() + spread.offset(pellet, self.fired.cone_deg);
        let half_deg = weapon.spec().melee.map_or(0.0, |melee| melee.arc_deg / 2.0);
        let rays = libm::ceilf(half_deg / SWEEP_STEP_DEG) as u8;
        let asides =
            (1..=rays).flat_map(move |ray| [1.0, -1.0].map(|side| side * half_deg * f32::from(ray) / f32::from(rays)));
        let others = asides.map(move |aside_deg| Rotation::new((aim + Angles::new(0.0, 90.0)).direction(), aside_deg));
        std::iter::once(aim.direction()).chain(others.map(move |turn| turn.apply(aim.direction())))
    }

    /// One pellet's ray, if the weapon has one.
    pub fn beam(&self, weapon: &Weapon, direction: Vec3) -> Option<Beam> {
        Some(Beam {
            origin: self.origin,
            direction,
            range_m: weapon.ray_range_m()?,
            thin_faces: weapon.cover().surfaces,
        })
    }
}
