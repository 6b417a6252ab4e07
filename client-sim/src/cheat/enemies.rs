//! Picks the enemy that a cheat works on.

use boresight_client::{Angles, Camera, Client, PlayerId, Vec3};
use boresight_shared::math::Limit;

/// An aimbot takes enemies within 20° of the aim: this is the cosine.
const REACH_COS: f32 = 0.94;
/// Lines of sight are checked this often.
const RECHECK_S: f64 = 0.05;
/// A wallhack moves on to another enemy who is this much nearer.
const SWITCH_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct Enemy {
    pub id: PlayerId,
    pub angles: Angles,
    distance_m: f32,
}

impl Enemy {
    /// The direction of a point that drifts about the chest, by up to 0.25 m to each side and 0.35 m up and down.
    pub fn wandering_point(&self, now_s: f64) -> Angles {
        let drift = |slow: f64, fast: f64| ((libm::sin(slow * now_s) + libm::sin(fast * now_s)) / 2.0) as f32;
        self.angles + Angles::new(drift(2.3, 5.9), 1.4 * drift(1.7, 4.3)) * self.radius_deg()
    }

    pub fn radius_deg(&self) -> f32 {
        (0.25 / self.distance_m.at_least(0.3)).to_degrees()
    }
}

#[derive(Debug, Default)]
pub struct Enemies {
    chosen: Option<PlayerId>,
    next_check_s: f64,
}

/// Each enemy that the client has been sent, with the way to its chest.
fn known<'a>(client: &'a Client, camera: &'a Camera) -> impl Iterator<Item = (PlayerId, Vec3)> + 'a {
    let enemies = client.players().filter(|(_, pose)| pose.is_enemy_of(client.team()));
    enemies.map(|(id, pose)| (id, pose.chest() - camera.eye))
}

impl Enemies {
    /// The visible enemy nearest to `aim`. One who has been taken is kept while in reach.
    pub fn aimed_at(&mut self, client: &Client, camera: &Camera, aim: Angles, now_s: f64) -> Option<Enemy> {
        if now_s >= self.next_check_s {
            self.next_check_s = now_s + RECHECK_S;
            let level = client.content()?.level();
            let ahead = aim.direction();
            let closeness = |way: Vec3| way.normalized().dot(ahead);
            let rank =
                |&(id, way): &(PlayerId, Vec3)| closeness(way) + if Some(id) == self.chosen { 0.01 } else { 0.0 };
            self.chosen = known(client, camera)
                .filter(|&(_, way)| closeness(way) > REACH_COS && level.in_sight(camera.eye, camera.eye + way))
                .max_by(|one, other| rank(one).total_cmp(&rank(other)))
                .map(|(id, _)| id);
        }
        self.chosen(client, camera)
    }

    /// The nearest enemy within `reach_m`, seen or not.
    pub fn nearest(&mut self, client: &Client, camera: &Camera, reach_m: f32) -> Option<Enemy> {
        let rank =
            |&(id, way): &(PlayerId, Vec3)| way.length() * if Some(id) == self.chosen { SWITCH_SHARE } else { 1.0 };
        self.chosen = known(client, camera)
            .filter(|(_, way)| way.length() < reach_m)
            .min_by(|one, other| rank(one).total_cmp(&rank(other)))
            .map(|(id, _)| id);
        self.chosen(client, camera)
    }

    fn chosen(&self, client: &Client, camera: &Camera) -> Option<Enemy> {
        let id = self.chosen?;
        let way = client.pose_of(id)?.chest() - camera.eye;
        Some(Enemy { id, angles: Angles::towards(way), distance_m: way.length() })
    }
}
