//! Which way a player faces when it spawns.

use super::{Level, MAX_SPAWN_OFFSET_M, Surface};
use crate::math::{Angles, Limit, Vec3, wrap_deg};
use crate::stature::{EYE_DROP_M, STANDING_HEIGHT_M};

/// A view that is open this far is as good as any.
const OPEN_M: f32 = 25.0;
const DIRECTIONS: u8 = 24;
/// A direction is judged together with those this far to either side, so that a slit does not win.
const ASIDE_DEG: f32 = 10.0;

impl Level {
    /// The look for a player who spawns at `feet`: along its spawn point's yaw, or else the most open view into the
    /// level. The look is the game's own, so the game sets it when its player spawns.
    pub fn spawn_look(&self, feet: Vec3) -> Angles {
        let near = self.spawns().iter().filter(|spawn| spawn.feet.distance(feet) <= MAX_SPAWN_OFFSET_M);
        let nearest = near.min_by(|one, other| one.feet.distance(feet).total_cmp(&other.feet.distance(feet)));
        Angles::new(nearest.and_then(|spawn| spawn.yaw_deg).unwrap_or_else(|| self.most_open_yaw_deg(feet)), 0.0)
    }

    /// Of equally open views, it is the one nearest to the middle of the level.
    fn most_open_yaw_deg(&self, feet: Vec3) -> f32 {
        let eye = feet + Vec3::UP * (STANDING_HEIGHT_M - EYE_DROP_M);
        let (least, most) = self.bounds();
        let inward_deg = Angles::towards((least.lerp(most, 0.5) - feet).flat()).yaw;
        let mut best_deg = inward_deg;
        let mut most_room_m = 0.0;
        for step in 0..DIRECTIONS {
            let side = if step % 2 == 0 { 1.0 } else { -1.0 };
            let yaw_deg = inward_deg + side * f32::from(step.div_ceil(2)) * 360.0 / f32::from(DIRECTIONS);
            let room_m = [-ASIDE_DEG, 0.0, ASIDE_DEG].map(|aside| self.open_m(eye, yaw_deg + aside)).iter().sum();
            if room_m > most_room_m {
                best_deg = yaw_deg;
                most_room_m = room_m;
            }
        }
        wrap_deg(best_deg)
    }

    /// How far a level view goes before it meets a wall or leaves the level.
    fn open_m(&self, eye: Vec3, yaw_deg: f32) -> f32 {
        let direction = Angles::new(yaw_deg, 0.0).direction();
        let (least, most) = self.bounds();
        let to_edge_m = |at: f32, along: f32, least: f32, most: f32| {
            (if along > 0.0 { most - at } else { at - least }) / along.abs().at_least(1e-6)
        };
        let along_x_m = to_edge_m(eye.x, direction.x, least.x, most.x);
        let along_z_m = to_edge_m(eye.z, direction.z, least.z, most.z);
        let range_m = along_x_m.at_most(along_z_m).clamp(0.0, OPEN_M);
        self.ray(eye, direction, range_m, Surface::meets_bullets).map_or(range_m, |hit| hit.distance_m)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{LevelBuilder, Spawn};

    fn floor(build: impl FnOnce(&mut LevelBuilder)) -> Level {
        let mut level = LevelBuilder::new("floor");
        level.block(Vec3::new(-40.0, -1.0, -40.0), Vec3::new(40.0, 0.0, 40.0), Surface::Solid);
        build(&mut level);
        level.build().unwrap()
    }

    #[test]
    fn a_player_faces_the_middle_unless_a_wall_is_in_the_way() {
        let feet = Vec3::new(-35.0, 0.0, 0.0);
        assert!((floor(|_| ()).spawn_look(feet).yaw + 90.0).abs() < 0.01);
        let walled =
            floor(|level| _ = level.block(Vec3::new(-34.0, 0.0, -2.0), Vec3::new(-33.0, 3.0, 40.0), Surface::Solid));
        assert!(walled.open_m(feet + Vec3::UP, walled.spawn_look(feet).yaw) == OPEN_M);
    }

    #[test]
    fn a_spawn_points_own_yaw_holds_beside_it_too() {
        let spawn = Spawn { yaw_deg: Some(135.0), ..Spawn::new(Vec3::ZERO, None) };
        let level = floor(|_| ()).with_spawns(vec![spawn]);
        assert_eq!(level.spawn_look(Vec3::new(1.5, 0.0, 0.0)).yaw, 135.0);
        assert_ne!(level.spawn_look(Vec3::new(20.0, 0.0, 0.0)).yaw, 135.0);
    }
}
