//! Follows a pellet for the eye's sake: where its tracer goes, and where it leaves a hole.

use std::sync::Arc;
use std::time::Duration;

use boresight_shared::ballistics::Flight;
use boresight_shared::content::{Content, WeaponId};
use boresight_shared::hitscan::Beam;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::pose::ShownPose;
use boresight_shared::weapon::Weapon;

/// How far off a surface a grenade rebounds, so that the surface does not catch it again.
const STAND_OFF_M: f32 = 0.02;

/// A pellet, rocket or grenade to draw. It flies as the server's does, and decides nothing.
#[derive(Clone, Debug)]
pub struct Bullet {
    content: Arc<Content>,
    weapon: Arc<Weapon>,
    flight: Flight,
    /// Its ray, until that has been cast.
    ray: Option<Beam>,
    seconds_left: f32,
    thin_faces_left: u8,
}

/// Where a [`Bullet`] ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The place.
    pub position: Vec3,
    /// The unit normal of the surface, or the way back along the bullet's path if it met a player.
    pub normal: Vec3,
    /// The player that it met, if it was no surface.
    pub victim: Option<(PlayerId, BodyPart)>,
}

impl Bullet {
    /// A pellet that leaves `origin` along the unit `direction`, if the match has such a weapon.
    pub fn fired(content: &Arc<Content>, weapon: WeaponId, origin: Vec3, direction: Vec3) -> Option<Self> {
        let weapon = content.weapon(weapon)?.clone();
        let thin_faces = weapon.cover().surfaces;
        let (speed_mps, seconds_left) = weapon.projectile().map_or((0.0, 0.0), |it| (it.speed_mps, it.lifetime_s));
        Some(Self {
            content: content.clone(),
            flight: Flight { position: origin, velocity: direction * speed_mps },
            ray: weapon.ray_range_m().map(|range_m| Beam { origin, direction, range_m, thin_faces }),
            seconds_left,
            thin_faces_left: thin_faces,
            weapon,
        })
    }

    /// A projectile that is under way, as [`Event::Missile`](crate::Event::Missile) tells of one.
    pub fn under_way(content: &Arc<Content>, weapon: WeaponId, position: Vec3, velocity: Vec3) -> Option<Self> {
        let fired = Self::fired(content, weapon, position, Vec3::ZERO)?;
        Some(Self { flight: Flight { position, velocity }, ray: None, ..fired })
    }

    /// Flies on for `elapsed` among `players`, and returns what stopped it. A ray goes its whole way in the first call.
    pub fn advance(&mut self, elapsed: Duration, players: &[(PlayerId, ShownPose)]) -> Option<Impact> {
        if let Some(ray) = self.ray.take() {
            if let Some(impact) = self.cast(ray, players) {
                self.seconds_left = 0.0;
                return Some(impact);
            }
            // A hybrid weapon's projectile counts only past its ray.
            while self.seconds_left > 0.0 && self.flight.position.distance(ray.origin) < ray.range_m {
                self.fly(self.content.rules().tick_rate.tick_s());
            }
            if self.weapon.projectile().is_none() {
                self.flight.position = ray.at(ray.range_m);
            }
        }
        let bounce = self.weapon.projectile()?.bounce;
        let mut left_s = elapsed.as_secs_f32();
        while left_s > 0.0 && self.seconds_left > 0.0 {
            let origin = self.flight.position;
            let step_s = left_s.at_most(self.content.rules().tick_rate.tick_s());
            left_s -= step_s;
            self.fly(step_s);
            let way = self.flight.position - origin;
            let direction = way.normalized();
            let range_m = way.length();
            let thin_faces = self.thin_faces_left;
            let players = if bounce.is_some() { &[] } else { players };
            let Some(impact) = self.cast(Beam { origin, direction, range_m, thin_faces }, players) else { continue };
            let Some(kept) = bounce else {
                self.seconds_left = 0.0;
                return Some(impact);
            };
            self.flight.position += impact.normal * STAND_OFF_M;
            self.flight.bounce(impact.normal, kept);
        }
        None
    }

    /// Where it is, or where it ended.
    pub fn position(&self) -> Vec3 {
        self.flight.position
    }

    /// Whether it has still to end.
    pub fn is_flying(&self) -> bool {
        self.ray.is_some() || self.seconds_left > 0.0
    }

    fn fly(&mut self, step_s: f32) {
        if let Some(projectile) = self.weapon.projectile() {
            self.flight.step(projectile, self.content.rules().wind_mps.into(), step_s);
        }
        self.seconds_left -= step_s;
    }

    fn cast(&mut self, beam: Beam, players: &[(PlayerId, ShownPose)]) -> Option<Impact> {
        let trace = beam.cast(self.content.level(), self.content.skeleton(), players.iter().copied());
        self.thin_faces_left -= trace.faces_passed;
        let normal = trace.wall.map(|wall| wall.normal).or(trace.victim.map(|_| -beam.direction))?;
        self.flight.position = beam.at(trace.distance_m);
        Some(Impact { position: self.flight.position, normal, victim: trace.victim })
    }
}

#[cfg(test)]
mod tests {
    use boresight_shared::level::{LevelBuilder, Surface};
    use boresight_shared::rules::Rules;

    use super::*;

    const EYE: Vec3 = Vec3::new(0.0, 1.2, 0.0);

    /// A shot at a wall 100 m away, over a floor.
    fn shot(weapon: &str) -> Bullet {
        let mut level = LevelBuilder::new("wall");
        level.block(Vec3::new(-9.0, -1.0, -101.0), Vec3::new(9.0, 0.0, 9.0), Surface::Solid);
        level.block(Vec3::new(-9.0, 0.0, -101.0), Vec3::new(9.0, 9.0, -100.0), Surface::Solid).spawn(EYE, None);
        let content = Arc::new(Content::with_builtin_weapons(Rules::default(), level.build().unwrap().into()).unwrap());
        Bullet::fired(&content, content.weapon_named(weapon).unwrap(), EYE, Vec3::new(0.0, 0.0, -1.0)).unwrap()
    }

    #[test]
    fn a_ray_ends_at_once_in_the_wall_or_in_a_player_before_it() {
        let hole = shot("rifle").advance(Duration::ZERO, &[]).unwrap();
        assert!(hole.position.distance(Vec3::new(0.0, 1.2, -100.0)) < 1e-3 && hole.normal.z == 1.0, "{hole:?}");
        let mut pose = ShownPose::default();
        pose.feet.z = -30.0;
        let wound = shot("rifle").advance(Duration::ZERO, &[(PlayerId(3), pose)]).unwrap();
        assert_eq!(wound.victim, Some((PlayerId(3), BodyPart::Torso)));
    }

    #[test]
    fn a_projectile_takes_its_time_and_drops() {
        let mut bullet = shot("marksman");
        assert_eq!(bullet.advance(Duration::from_millis(50), &[]), None);
        let hole = bullet.advance(Duration::from_secs(1), &[]).unwrap();
        assert!((0.03..0.2).contains(&(EYE.y - hole.position.y)) && !bullet.is_flying(), "{hole:?}");
    }

    #[test]
    fn a_grenade_bounces_until_its_time_is_up() {
        let mut grenade = shot("grenade");
        assert_eq!(grenade.advance(Duration::from_secs(60), &[]), None);
        assert!(grenade.position().y >= 0.0 && !grenade.is_flying(), "{:?}", grenade.position());
    }
}
