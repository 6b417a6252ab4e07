//! The flight of bullets, rockets and grenades through standard air. `projectile` handles what they meet.

mod drag_tables;

use serde::{Deserialize, Serialize};

use crate::level::MAX_CLOUD_RADIUS_M;
use crate::math::{Limit, Vec3, lerp};
use crate::toml_file::is_default;
use crate::value_check::{Check, Checked};

/// Standard gravity.
pub const GRAVITY_MPS2: f32 = 9.80665;
/// The longest that a projectile may fly.
pub const MAX_LIFETIME_S: f32 = 30.0;

const AIR_DENSITY_KG_M3: f32 = 1.225;
const SPEED_OF_SOUND_MPS: f32 = 340.294;
/// Ballistic coefficients are quoted in pounds a square inch.
const KG_M2_PER_LB_IN2: f32 = 703.07;
/// Short enough to follow the steep rise of drag at the speed of sound, and one substep a tick at 128 Hz.
const LONGEST_SUBSTEP_S: f32 = 0.01;
const MAX_SUBSTEPS: f32 = 64.0;
const ZEROING_TRIES: usize = 12;
/// A zero holds if the bullet passes this near to the line of sight, for each metre of range.
const ZERO_TOLERANCE: f32 = 2e-6;

/// What a weapon launches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Projectile {
    /// The speed at the muzzle.
    pub speed_mps: f32,
    /// How long it flies. For a bouncing one, this is the fuse.
    #[serde(default = "default_lifetime_s")]
    pub lifetime_s: f32,
    /// The downward acceleration: zero for a rocket that flies straight.
    #[serde(default = "default_gravity_mps2")]
    pub gravity_mps2: f32,
    /// If it bounces, the share of its speed that it keeps.
    pub bounce: Option<f32>,
    /// How far it has to fly before it can go off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arming_m: f32,
    /// How far the line of sight is above the bore.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sight_height_m: f32,
    /// The range at which it crosses the line of sight, when fired on the level in still air.
    pub zero_m: Option<f32>,
    /// Air resistance, if any. Wind acts through it.
    pub drag: Option<Drag>,
    /// Its explosion: on impact or, for a bouncing one, at the end of its lifetime.
    pub blast: Option<Blast>,
    /// The smoke that it leaves then.
    pub smoke: Option<Burst>,
    /// The flash that it gives then.
    pub flash: Option<Burst>,
}

/// A cloud of smoke, or a flash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Burst {
    /// How far it reaches.
    pub radius_m: f32,
    /// How long smoke lasts, or how long a flash blinds at its worst.
    pub duration_s: f32,
}

fn default_lifetime_s() -> f32 {
    3.0
}

fn default_gravity_mps2() -> f32 {
    GRAVITY_MPS2
}

/// Air resistance, as a standard projectile's scaled by a ballistic coefficient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drag {
    /// The standard projectile.
    pub model: DragModel,
    /// The ballistic coefficient, in lb/in².
    pub bc: f32,
}

/// A standard projectile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DragModel {
    /// Flat-based and blunt, like a pistol bullet.
    #[serde(alias = "G1")]
    G1,
    /// Long and boat-tailed, like a rifle bullet.
    #[serde(alias = "G7")]
    G7,
}

/// An explosion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blast {
    /// How far it reaches.
    pub radius_m: f32,
    /// The damage at its centre.
    pub inner_damage: f32,
    /// The damage at its edge.
    #[serde(default)]
    pub outer_damage: f32,
    /// The speed that it gives a body at its centre. That falls to nothing at its edge.
    #[serde(default, skip_serializing_if = "is_default")]
    pub push_mps: f32,
}

impl Blast {
    /// The damage at a distance from the centre, with nothing between.
    pub fn damage_at(&self, distance_m: f32) -> f32 {
        if distance_m <= self.radius_m {
            lerp(self.inner_damage, self.outer_damage, distance_m.at_least(0.0) / self.radius_m)
        } else {
            0.0
        }
    }
}

impl Drag {
    /// The least ballistic coefficient: that of fine bird shot.
    pub const LEAST_BC: f32 = 0.005;
    /// The greatest ballistic coefficient.
    pub const GREATEST_BC: f32 = 100.0;

    /// The share of its airspeed that a projectile loses in a second, at this instant.
    fn loss_per_s(self, airspeed_mps: f32) -> f32 {
        let table = match self.model {
            DragModel::G1 => drag_tables::G1,
            DragModel::G7 => drag_tables::G7,
        };
        let coefficient = drag_tables::coefficient(table, airspeed_mps / SPEED_OF_SOUND_MPS);
        AIR_DENSITY_KG_M3 * std::f32::consts::FRAC_PI_8 * coefficient * airspeed_mps / (KG_M2_PER_LB_IN2 * self.bc)
    }
}

impl Projectile {
    /// The least speed at the muzzle.
    pub const LEAST_SPEED_MPS: f32 = 0.1;
    /// The greatest speed at the muzzle.
    pub const GREATEST_SPEED_MPS: f32 = 5000.0;
    /// A bullet starts below the eye by its sight height, and the eye is further than this from any wall.
    pub const GREATEST_SIGHT_HEIGHT_M: f32 = 0.12;

    /// A bullet under standard gravity that flies as long as any may.
    pub fn bullet(speed_mps: f32, drag: Option<Drag>) -> Self {
        Self {
            speed_mps,
            lifetime_s: MAX_LIFETIME_S,
            gravity_mps2: GRAVITY_MPS2,
            bounce: None,
            arming_m: 0.0,
            sight_height_m: 0.0,
            zero_m: None,
            drag,
            blast: None,
            smoke: None,
            flash: None,
        }
    }

    /// Whether it has a blast, smoke or a flash.
    pub fn bursts(&self) -> bool {
        self.blast.is_some() || self.smoke.is_some() || self.flash.is_some()
    }

    /// How far the bore rises towards the line of sight in each metre, unless the zero is out of reach.
    pub fn zero_slope(&self) -> Option<f32> {
        let Some(zero_m) = self.zero_m else { return Some(0.0) };
        let mut slope = 0.0;
        for _ in 0..ZEROING_TRIES {
            let miss = self.height_at(slope, zero_m)? / zero_m;
            if miss.abs() <= ZERO_TOLERANCE {
                return Some(slope);
            }
            slope -= miss;
        }
        None
    }

    /// How far above a level line of sight it passes at a range, if it gets there.
    fn height_at(&self, slope: f32, range_m: f32) -> Option<f32> {
        const STEP_S: f32 = 1.0 / 128.0;
        let mut flight = Flight::from_sights(self, slope, Vec3::ZERO, Vec3::new(1.0, 0.0, 0.0));
        (0..=(self.lifetime_s / STEP_S) as u32).find_map(|_| {
            let before = flight.position;
            flight.step(self, Vec3::ZERO, STEP_S);
            let after = flight.position;
            (after.x >= range_m).then(|| lerp(before.y, after.y, (range_m - before.x) / (after.x - before.x)))
        })
    }

    pub(crate) fn check(&self, check: &Check) -> Checked {
        check.within("speed_mps", self.speed_mps, Self::LEAST_SPEED_MPS, Self::GREATEST_SPEED_MPS)?;
        check.within("lifetime_s", self.lifetime_s, 0.01, MAX_LIFETIME_S)?;
        check.within("gravity_mps2", self.gravity_mps2, 0.0, 200.0)?;
        check.within_if_given("bounce", self.bounce, 0.0, 1.0)?;
        if let Some(drag) = self.drag {
            check.table("drag").within("bc", drag.bc, Drag::LEAST_BC, Drag::GREATEST_BC)?;
        }
        if let Some(blast) = self.blast {
            let check = check.table("blast");
            check.within("radius_m", blast.radius_m, 0.01, 200.0)?;
            check.damage("inner_damage", blast.inner_damage)?;
            check.damage("outer_damage", blast.outer_damage)?;
            check.within("push_mps", blast.push_mps, 0.0, 50.0)?;
        }
        for (key, burst, most_m) in [("smoke", self.smoke, MAX_CLOUD_RADIUS_M), ("flash", self.flash, 200.0)] {
            if let Some(burst) = burst {
                check.table(key).within("radius_m", burst.radius_m, 1.0, most_m)?;
                check.table(key).within("duration_s", burst.duration_s, 0.1, 60.0)?;
            }
        }
        check.within("arming_m", self.arming_m, 0.0, 1000.0)?;
        check.require("arming_m", self.arming_m == 0.0 || self.bursts(), "needs a `blast`, `smoke` or `flash`")?;
        check.within("sight_height_m", self.sight_height_m, 0.0, Self::GREATEST_SIGHT_HEIGHT_M)?;
        check.within_if_given("zero_m", self.zero_m, 1.0, 5000.0)?;
        check.require("zero_m", self.zero_slope().is_some(), "is further than the projectile carries")?;
        Ok(())
    }
}

/// A projectile in the air.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flight {
    /// Where it is.
    pub position: Vec3,
    /// In metres a second, over the ground.
    pub velocity: Vec3,
}

impl Flight {
    /// The flight at the muzzle.
    pub fn launch(projectile: &Projectile, origin: Vec3, direction: Vec3) -> Self {
        Self { position: origin, velocity: direction.normalized() * projectile.speed_mps }
    }

    /// The flight at the muzzle, for a line of sight from `eye`. `zero_slope` is [`Projectile::zero_slope`].
    pub fn from_sights(projectile: &Projectile, zero_slope: f32, eye: Vec3, direction: Vec3) -> Self {
        if zero_slope == 0.0 && projectile.sight_height_m == 0.0 {
            return Self::launch(projectile, eye, direction);
        }
        let ahead = direction.normalized();
        let up = (Vec3::UP - ahead * ahead.y).normalized();
        Self::launch(projectile, eye - up * projectile.sight_height_m, ahead + up * zero_slope)
    }

    /// Flies on for `dt_s`, which is at most a tick, as if nothing were in the way.
    pub fn step(&mut self, projectile: &Projectile, wind_mps: Vec3, dt_s: f32) {
        let gravity = Vec3::UP * -projectile.gravity_mps2;
        let Some(drag) = projectile.drag else {
            self.position += (self.velocity + gravity * (dt_s / 2.0)) * dt_s;
            self.velocity += gravity * dt_s;
            return;
        };
        // A light, fast pellet gets shorter substeps, so that none takes more than a fifth of its speed.
        let substeps_per_s =
            (5.0 * drag.loss_per_s((self.velocity - wind_mps).length())).at_least(1.0 / LONGEST_SUBSTEP_S);
        let substeps = libm::ceilf(dt_s * substeps_per_s).clamp(1.0, MAX_SUBSTEPS);
        for _ in 0..substeps as u32 {
            self.runge_kutta(dt_s / substeps, |velocity| {
                let airflow = velocity - wind_mps;
                gravity - airflow * drag.loss_per_s(airflow.length())
            });
        }
    }

    fn runge_kutta(&mut self, dt_s: f32, acceleration: impl Fn(Vec3) -> Vec3) {
        let first = acceleration(self.velocity);
        let second = acceleration(self.velocity + first * (dt_s / 2.0));
        let third = acceleration(self.velocity + second * (dt_s / 2.0));
        let fourth = acceleration(self.velocity + third * dt_s);
        self.position += (self.velocity + (first + second + third) * (dt_s / 6.0)) * dt_s;
        self.velocity += (first + (second + third) * 2.0 + fourth) * (dt_s / 6.0);
    }

    /// Rebounds from a surface whose unit normal points either way, keeping the share `kept` of the speed.
    pub fn bounce(&mut self, normal: Vec3, kept: f32) {
        self.velocity = (self.velocity - normal * (2.0 * self.velocity.dot(normal))) * kept;
    }
}
