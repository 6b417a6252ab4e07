//! A projectile's flight through the level. The server flies it to judge hits, and a client to draw it.

use std::sync::Arc;

use crate::ballistics::{Flight, Projectile};
use crate::content::Content;
use crate::hitscan::Beam;
use crate::ids::{BodyPart, PlayerId};
use crate::level::{Level, LevelView, RayHit, Surface};
use crate::math::{Limit, Vec3};
use crate::weapon::Weapon;

/// A bounce or a blast happens a quarter of this far off its surface, so that the surface does not catch it again.
const STAND_OFF_M: f32 = 0.02;
/// A plain bullet this far outside the level has nothing left to hit.
const OUTSIDE_M: f32 = 15.0;

/// A bullet, rocket or grenade in the air.
#[derive(Clone, Debug)]
pub struct FlyingProjectile {
    /// Where it is and how it moves.
    pub flight: Flight,
    /// What kind it is.
    pub kind: Projectile,
    /// What fired it.
    pub weapon: Arc<Weapon>,
    /// The rest of its lifetime.
    pub seconds_left: f32,
    /// How far it has come.
    pub flown_m: f32,
    /// A hybrid weapon's ray has covered this much of the way, so nothing is hit before here.
    pub ray_covered_m: f32,
    /// How many thin faces it has passed.
    pub faces_passed: u8,
}

/// The straight line that one step of a flight follows.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// Where the step begins.
    pub start: Vec3,
    /// From there to where it ends.
    pub offset: Vec3,
    /// How much of it a hybrid weapon's ray has covered.
    pub skipped_m: f32,
    /// The rest of it, which can hit something.
    pub beam: Beam,
}

/// How a flight ended. The projectile's position is where.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlightEnd {
    /// It hit a player.
    Player(PlayerId, BodyPart),
    /// It hit the level.
    Wall(RayHit),
    /// A grenade's fuse ran out.
    Fuse,
    /// Its lifetime ran out, or it left the level.
    Expired,
}

impl FlyingProjectile {
    /// The projectile of `weapon` as it leaves `origin`, if the weapon has one.
    pub fn launch(weapon: &Arc<Weapon>, origin: Vec3, direction: Vec3) -> Option<Self> {
        let kind = *weapon.projectile()?;
        Some(Self {
            flight: Flight::from_sights(&kind, weapon.zero_slope(), origin, direction),
            kind,
            weapon: weapon.clone(),
            seconds_left: kind.lifetime_s,
            flown_m: 0.0,
            ray_covered_m: 0.0,
            faces_passed: 0,
        })
    }

    /// Flies on for `dt_s`, which is at most a tick, and says if the flight ended.
    ///
    /// `nearest_player` finds the first player on the segment, with its distance along the segment's beam.
    pub fn step(
        &mut self,
        content: &Content,
        level: LevelView,
        dt_s: f32,
        nearest_player: impl FnOnce(&Segment) -> Option<(f32, PlayerId, BodyPart)>,
    ) -> Option<FlightEnd> {
        let segment = self.advance(content.rules().wind_mps.into(), dt_s.at_most(self.seconds_left));
        // Grenades pass through players.
        let can_hit_players = self.kind.bounce.is_none() && segment.beam.range_m > 0.0;
        let trace = segment.beam.towards(level, if can_hit_players { nearest_player(&segment) } else { None });
        self.flown_m += segment.skipped_m + trace.distance_m;
        self.faces_passed += trace.faces_passed;

        let contact = segment.beam.at(trace.distance_m);
        if let Some((victim, part)) = trace.victim {
            self.flight.position = contact;
            return Some(FlightEnd::Player(victim, part));
        }
        if let Some(wall) = trace.wall {
            let before_contact = contact - segment.beam.direction * trace.distance_m.at_most(1e-3);
            let needs_clearance = self.kind.bounce.is_some() || self.kind.bursts();
            self.flight.position =
                if needs_clearance { stand_off(level, before_contact, wall.normal) } else { contact };
            let Some(speed_kept) = self.kind.bounce else { return Some(FlightEnd::Wall(wall)) };
            self.flight.bounce(wall.normal, speed_kept);
        }
        if self.seconds_left <= 0.0 && self.kind.bounce.is_some() {
            return Some(FlightEnd::Fuse);
        }
        (self.seconds_left <= 0.0 || self.has_left(level.level())).then_some(FlightEnd::Expired)
    }

    /// Whether it goes off, with its blast, smoke or flash, if its flight ends here in any way but by expiring.
    pub fn is_armed(&self) -> bool {
        self.kind.bursts() && self.flown_m >= self.kind.arming_m
    }

    /// Moves on as if nothing were in the way.
    fn advance(&mut self, wind_mps: Vec3, dt_s: f32) -> Segment {
        let start = self.flight.position;
        self.flight.step(&self.kind, wind_mps, dt_s);
        self.seconds_left -= dt_s;
        let offset = self.flight.position - start;
        let skipped_m = (self.ray_covered_m - self.flown_m).clamp(0.0, offset.length());
        let beam = Beam {
            origin: start + offset.normalized() * skipped_m,
            direction: offset.normalized(),
            range_m: offset.length() - skipped_m,
            thin_faces: self.weapon.cover().surfaces.saturating_sub(self.faces_passed),
        };
        Segment { start, offset, skipped_m, beam }
    }

    fn has_left(&self, level: &Level) -> bool {
        let (least, most) = level.bounds();
        let Flight { position, velocity } = self.flight;
        let outside = position - position.max(least).min(most);
        let is_leaving = outside.flat().length() > OUTSIDE_M && outside.flat().dot(velocity) > 0.0;
        !self.kind.bursts() && (is_leaving || outside.y < -OUTSIDE_M)
    }
}

/// A point a little off a surface. In a narrow corner it stops short of the surface opposite.
fn stand_off(level: LevelView, point: Vec3, normal: Vec3) -> Vec3 {
    let blocked = level.ray(point, normal, STAND_OFF_M, Surface::meets_bullets);
    point + normal * blocked.map_or(STAND_OFF_M, |hit| hit.distance_m) * 0.25
}
