//! Picks the enemy that a bot fights, among those that it can see.

use std::time::Duration;

use boresight_client::{Angles, Camera, Client, PlayerId};

/// Lines of sight are checked this often.
const GLANCE: Duration = Duration::from_millis(100);
const MOST_CHECKED: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub id: PlayerId,
    pub angles: Angles,
    pub distance_m: f32,
}

#[derive(Debug, Default)]
pub struct Senses {
    chosen: Option<PlayerId>,
    next_glance: Duration,
}

impl Senses {
    /// The enemy that it was fighting while that stays in sight, or else the nearest in sight.
    pub fn target(&mut self, client: &Client, camera: &Camera, now: Duration) -> Option<Target> {
        if now >= self.next_glance {
            self.next_glance = now + GLANCE;
            let enemies = client.players().filter(|(_, pose)| pose.is_enemy_of(client.team()));
            let mut enemies: Vec<_> = enemies.map(|(id, pose)| (id, pose.chest())).collect();
            enemies.sort_by_key(|&(id, chest)| (Some(id) != self.chosen, chest.distance(camera.eye).to_bits()));
            let level = client.content()?.level();
            self.chosen = enemies
                .into_iter()
                .take(MOST_CHECKED)
                .find(|&(_, chest)| level.in_sight(camera.eye, chest))
                .map(|(id, _)| id);
        }
        let id = self.chosen?;
        let offset = client.pose_of(id)?.chest() - camera.eye;
        Some(Target { id, angles: Angles::towards(offset), distance_m: offset.length().max(0.3) })
    }
}
