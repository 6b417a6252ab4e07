//! Follows a pellet in order to draw it: where its tracer goes, and where it leaves a hole.

use std::sync::Arc;
use std::time::Duration;

use boresight_shared::ballistics::Flight;
use boresight_shared::content::{Content, WeaponId};
use boresight_shared::hitscan::Beam;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::level::{LevelView, MoverId};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::pose::ShownPose;
use boresight_shared::projectile::{FlightEnd, FlyingProjectile};

/// A pellet, rocket or grenade to draw. It flies as the server's does, and decides nothing.
#[derive(Clone, Debug)]
pub struct Bullet {
    content: Arc<Content>,
    position: Vec3,
    /// Its ray, until that has been cast.
    ray: Option<Beam>,
    /// Its projectile, until that has ended.
    projectile: Option<FlyingProjectile>,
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
    /// The mover that the surface belongs to.
    pub mover: Option<MoverId>,
}

impl Bullet {
    /// A pellet that leaves `origin` along the unit `direction`, if the match has such a weapon.
    pub fn fired(content: &Arc<Content>, weapon: WeaponId, origin: Vec3, direction: Vec3) -> Option<Self> {
        let weapon = content.weapon(weapon)?;
        let thin_faces = weapon.cover().surfaces;
        Some(Self {
            content: content.clone(),
            position: origin,
            ray: weapon.ray_range_m().map(|range_m| Beam { origin, direction, range_m, thin_faces }),
            projectile: FlyingProjectile::launch(weapon, origin, direction),
        })
    }

    /// A projectile that is under way, as [`Event::Missile`](crate::Event::Missile) tells of one.
    pub fn under_way(content: &Arc<Content>, weapon: WeaponId, position: Vec3, velocity: Vec3) -> Option<Self> {
        let mut bullet = Self { ray: None, ..Self::fired(content, weapon, position, Vec3::ZERO)? };
        if let Some(projectile) = &mut bullet.projectile {
            projectile.flight = Flight { position, velocity };
        }
        Some(bullet)
    }

    /// Flies on for `elapsed` among `players`, and returns what stopped it. A ray goes its whole way in the first call.
    ///
    /// It passes through movers, which [`Bullet::advance_in`] does not.
    pub fn advance(&mut self, elapsed: Duration, players: &[(PlayerId, ShownPose)]) -> Option<Impact> {
        let level = self.content.level().clone();
        self.advance_in(level.as_ref().into(), elapsed, players)
    }

    /// The same, in the level as [`Client::level`](crate::Client::level) shows it.
    pub fn advance_in(
        &mut self,
        level: LevelView,
        elapsed: Duration,
        players: &[(PlayerId, ShownPose)],
    ) -> Option<Impact> {
        self.cast_ray(level, players).or_else(|| self.fly(level, elapsed.as_secs_f32(), players))
    }

    /// Where it is, or where it ended.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// Whether it has still to end.
    pub fn is_flying(&self) -> bool {
        self.ray.is_some() || self.projectile.is_some()
    }

    fn cast_ray(&mut self, level: LevelView, players: &[(PlayerId, ShownPose)]) -> Option<Impact> {
        let ray = self.ray.take()?;
        let trace = ray.cast(level, self.content.skeleton(), players.iter().copied());
        self.position = ray.at(trace.distance_m);
        if let Some(normal) = trace.wall.map(|wall| wall.normal).or(trace.victim.map(|_| -ray.direction)) {
            self.projectile = None;
            let mover = trace.wall.and_then(|wall| wall.mover);
            return Some(Impact { position: self.position, normal, victim: trace.victim, mover });
        }
        let projectile = self.projectile.as_mut()?;
        projectile.ray_covered_m = trace.distance_m;
        projectile.faces_passed = trace.faces_passed;
        None
    }

    fn fly(&mut self, level: LevelView, mut seconds_left: f32, players: &[(PlayerId, ShownPose)]) -> Option<Impact> {
        let content = &self.content;
        let projectile = self.projectile.as_mut()?;
        let tick_s = content.rules().tick_rate.tick_s();
        let mut end = None;
        while end.is_none() {
            // The part of the way that a hybrid weapon's ray has covered is drawn at once.
            let is_catching_up = projectile.flown_m < projectile.ray_covered_m;
            let dt_s = if is_catching_up { tick_s } else { seconds_left.at_most(tick_s) };
            if dt_s <= 0.0 {
                break;
            } else if !is_catching_up {
                seconds_left -= dt_s;
            }
            end = projectile.step(content, level, dt_s, |segment| {
                segment.beam.nearest_player(content.skeleton(), players.iter().copied())
            });
        }
        let Flight { position, velocity } = projectile.flight;
        self.position = position;
        let end = end?;
        self.projectile = None;
        match end {
            FlightEnd::Player(victim, part) => {
                Some(Impact { position, normal: -velocity.normalized(), victim: Some((victim, part)), mover: None })
            }
            FlightEnd::Wall(wall) => Some(Impact { position, normal: wall.normal, victim: None, mover: wall.mover }),
            FlightEnd::Fuse | FlightEnd::Expired => None,
        }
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
