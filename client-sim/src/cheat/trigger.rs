//! A trigger that goes down when the crosshair meets an enemy.

use boresight_client::{Angles, Camera, Client};
use boresight_shared::rng::Seed;

/// The delay at no strength.
const SLOWEST_S: f64 = 0.2;
/// The trigger stays down this long after the crosshair has slipped off.
const LINGER_S: f64 = 0.15;
const RANGE_M: f32 = 200.0;

#[derive(Debug, Default)]
pub struct Trigger {
    arrived_s: Option<f64>,
    fires_until_s: f64,
    was_down: bool,
    /// How often the crosshair has left an enemy.
    departures: u32,
}

impl Trigger {
    /// A number from 0 to 1, which is new for each arrival on an enemy.
    pub fn draw(&self) -> f32 {
        Seed::from_number(self.departures.into()).stream().between(0.0, 1.0)
    }

    pub fn fires(&mut self, client: &Client, camera: &Camera, aim: Angles, now_s: f64, strength: f32) -> bool {
        let is_on = is_on_enemy(client, camera, aim);
        self.departures += u32::from(!is_on && self.arrived_s.is_some());
        self.arrived_s = is_on.then(|| self.arrived_s.unwrap_or(now_s));
        let is_due = self.arrived_s.is_some_and(|arrived_s| now_s - arrived_s >= SLOWEST_S * f64::from(1.0 - strength));
        if is_due || (is_on && now_s < self.fires_until_s) {
            self.fires_until_s = now_s + LINGER_S;
        }
        let weapon = client.content().and_then(|content| content.weapon(camera.weapon));
        let may_pull = weapon.is_some_and(|weapon| weapon.is_automatic()) || (is_on && !self.was_down);
        self.was_down = may_pull && now_s < self.fires_until_s;
        self.was_down
    }
}

fn is_on_enemy(client: &Client, camera: &Camera, aim: Angles) -> bool {
    let Some(content) = client.content() else { return false };
    let ahead = aim.direction();
    client
        .players()
        .filter(|(_, pose)| pose.is_enemy_of(client.team()))
        .filter_map(|(_, pose)| content.skeleton().ray(&pose, camera.eye, ahead, RANGE_M))
        .any(|(along_m, _)| content.level().in_sight(camera.eye, camera.eye + ahead * along_m))
}
