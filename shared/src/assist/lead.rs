//! Where to aim so that a projectile meets a moving target, with flight time, drop, drag and wind.

use crate::ballistics::{Flight, Projectile};
use crate::math::{Limit, Vec3};
use crate::weapon::Weapon;

const MOST_TRIES: usize = 6;
const MOST_STEPS: usize = 24;
/// A try that passes this near is good enough.
const NEAR_M: f32 = 0.02;
/// After the last try, a wider miss means that the target is out of reach.
const IN_REACH_M: f32 = 0.5;

/// A point that moves in a straight line.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// Where it is.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
}

/// The point to aim at from `origin` to hit `mark`, unless the weapon cannot reach it. A ray needs no lead.
pub fn lead_point(weapon: &Weapon, wind_mps: Vec3, origin: Vec3, mark: Mark) -> Option<Vec3> {
    if weapon.ray_range_m().is_some_and(|range_m| origin.distance(mark.position) <= range_m) {
        return Some(mark.position);
    }
    let projectile = weapon.projectile()?;
    let mut aim = mark.position;
    let mut miss = Vec3::ZERO;
    for _ in 0..MOST_TRIES {
        miss = miss_of(
            projectile,
            Flight::from_sights(projectile, weapon.zero_slope(), origin, aim - origin),
            wind_mps,
            origin,
            mark,
        )?;
        aim += miss;
        if miss.length() < NEAR_M {
            break;
        }
    }
    (miss.length() < IN_REACH_M).then_some(aim)
}

/// From the projectile to the mark, at the moment when it has come as far as the mark is.
fn miss_of(projectile: &Projectile, mut flight: Flight, wind_mps: Vec3, origin: Vec3, mark: Mark) -> Option<Vec3> {
    let step_s = (origin.distance(mark.position) / projectile.speed_mps / 3.0).at_least(1e-4);
    let short_m = |target: Vec3, flight: &Flight| origin.distance(target) - origin.distance(flight.position);
    let mut target = mark.position;
    let mut flown_s = 0.0;
    for _ in 0..MOST_STEPS {
        let gap_before = target - flight.position;
        let short_before_m = short_m(target, &flight);
        flight.step(projectile, wind_mps, step_s);
        target += mark.velocity * step_s;
        let short_after_m = short_m(target, &flight);
        if short_after_m <= 0.0 {
            let share = short_before_m / (short_before_m - short_after_m).at_least(1e-9);
            let in_time = flown_s + step_s * share <= projectile.lifetime_s;
            return in_time.then(|| gap_before.lerp(target - flight.position, share));
        }
        flown_s += step_s;
    }
    None
}
