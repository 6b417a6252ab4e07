//! Follows a level shot tick by tick, as the server does, and reads it off at given distances.

use boresight_shared::ballistics::{Flight, Projectile};
use boresight_shared::math::Vec3;

use super::TickRate;

/// With yaw zero, ahead is −Z and right is +X.
const AHEAD: Vec3 = Vec3::new(0.0, 0.0, -1.0);

/// The projectile as it passes one distance.
#[derive(Clone, Copy, Debug)]
pub struct Passing {
    pub distance_m: f64,
    pub time_s: f64,
    pub speed_mps: f64,
    /// Below the line of sight.
    pub drop_m: f64,
    /// Positive is to the right.
    pub drift_m: f64,
}

/// A shot in flight.
pub struct FlightPath {
    projectile: Projectile,
    wind_mps: Vec3,
    tick_s: f32,
    ticks: u32,
    /// The flight after that many ticks.
    flight: Flight,
}

impl FlightPath {
    /// A positive crosswind blows to the right.
    pub fn new(projectile: Projectile, crosswind_mps: f32, tick_rate: TickRate) -> Self {
        Self {
            projectile,
            wind_mps: Vec3::new(crosswind_mps, 0.0, 0.0),
            tick_s: 1.0 / tick_rate.hz as f32,
            ticks: 0,
            flight: Flight::from_sights(&projectile, projectile.zero_slope().unwrap_or(0.0), Vec3::ZERO, AHEAD),
        }
    }

    fn after(&self, dt_s: f32) -> Flight {
        let mut flight = self.flight;
        flight.step(&self.projectile, self.wind_mps, dt_s);
        flight
    }

    fn time_s(&self) -> f64 {
        f64::from(self.ticks) * f64::from(self.tick_s)
    }

    /// Flies on to a distance, which is no less than the last, unless its lifetime ends first.
    pub fn fly_to(&mut self, distance_m: f64) -> Option<Passing> {
        let lifetime_s = f64::from(self.projectile.lifetime_s);
        let short_of = |flight: &Flight| f64::from(flight.position.dot(AHEAD)) < distance_m;
        while let Some(next) = Some(self.after(self.tick_s)).filter(short_of) {
            if self.time_s() > lifetime_s {
                return None;
            }
            self.flight = next;
            self.ticks += 1;
        }
        // The distance falls within the next tick. Halving finds when, down to the precision of the step.
        let mut early_s = 0.0;
        let mut late_s = if short_of(&self.flight) { self.tick_s } else { 0.0 };
        for _ in 0..24 {
            let middle_s = (early_s + late_s) / 2.0;
            *(if short_of(&self.after(middle_s)) { &mut early_s } else { &mut late_s }) = middle_s;
        }
        let flight = self.after(late_s);
        let time_s = self.time_s() + f64::from(late_s);
        (time_s <= lifetime_s + 1e-4).then(|| Passing {
            distance_m,
            time_s,
            speed_mps: flight.velocity.length().into(),
            drop_m: (-flight.position.y).into(),
            drift_m: flight.position.x.into(),
        })
    }

    /// About how far it gets in its lifetime.
    pub fn reach_m(mut self) -> f64 {
        while self.time_s() + f64::from(self.tick_s) <= f64::from(self.projectile.lifetime_s) {
            self.flight = self.after(self.tick_s);
            self.ticks += 1;
        }
        self.flight.position.dot(AHEAD).into()
    }
}
