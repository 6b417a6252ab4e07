//! A trigger that goes down when the crosshair meets an enemy.

use boresight_client::{Angles, Camera, Client};

/// The longest delay, at no strength. Each is drawn from half of it to all of it.
const SLOWEST_S: f64 = 0.25;
/// The trigger stays down this long after the crosshair has slipped off.
const LINGER_S: f64 = 0.15;
const RANGE_M: f32 = 200.0;

#[derive(Debug, Default)]
pub struct Trigger {
    fires_at_s: Option<f64>,
    last_on_s: f64,
    was_down: bool,
}

impl Trigger {
    pub fn fires(&mut self, client: &Client, camera: &Camera, aim: Angles, now_s: f64, strength: f32) -> bool {
        let is_on = is_on_enemy(client, camera, aim);
        if is_on {
            // The time of the meeting is as good as a random draw.
            let unevenness = 0.5 + 0.5 * (now_s * 997.0).fract();
            self.fires_at_s.get_or_insert(now_s + SLOWEST_S * f64::from(1.0 - strength) * unevenness);
            self.last_on_s = now_s;
        } else if now_s - self.last_on_s > LINGER_S {
            self.fires_at_s = None;
        }
        let weapon = client.content().and_then(|content| content.weapon(camera.weapon));
        let may_pull = weapon.is_some_and(|weapon| weapon.is_automatic()) || (is_on && !self.was_down);
        self.was_down = may_pull && self.fires_at_s.is_some_and(|at_s| now_s >= at_s);
        self.was_down
    }
}

fn is_on_enemy(client: &Client, camera: &Camera, aim: Angles) -> bool {
    let (Some(content), ahead) = (client.content(), aim.direction()) else { return false };
    client
        .players()
        .filter(|(_, pose)| pose.is_enemy_of(client.team()))
        .filter_map(|(_, pose)| content.skeleton().ray(&pose, camera.eye, ahead, RANGE_M))
        .any(|(along_m, _)| content.level().in_sight(camera.eye, camera.eye + ahead * along_m))
}
