//! Projectiles. A new one starts at its shooter's view time, catches up against the history, and then flies on in
//! the present. Each step is a segment that begins where the last one ended, swept relative to each moving target.

use std::sync::Arc;

use boresight_replay::{Event, Pellet};
use boresight_shared::ballistics::{Blast, Flight, Projectile};
use boresight_shared::content::WeaponId;
use boresight_shared::hitscan::Beam;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::level::Surface;
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::pose::View;
use boresight_shared::time::{MOMENTS_PER_TICK, Tick, ViewTime};
use boresight_shared::weapon::Weapon;

use super::Match;
use super::damage::{Source, through_cover};

/// With this many in flight, further shots launch none.
const MAX_MISSILES: usize = 8192;
/// How far off a surface a bounce or a blast happens, so that the surface does not catch it again.
const STAND_OFF_M: f32 = 0.02;
/// A plain bullet this far outside the level has nothing left to hit.
const OUTSIDE_M: f32 = 15.0;

/// A projectile in flight.
#[derive(Debug)]
pub struct Missile {
    /// Where it is and how it moves.
    pub flight: Flight,
    /// What kind it is.
    pub kind: Projectile,
    pub(super) source: Source,
    weapon: Arc<Weapon>,
    /// The time that it has reached.
    time: ViewTime,
    seconds_left: f32,
    flown_m: f32,
    /// A hybrid's ray has decided the way up to here.
    counts_from_m: f32,
    faces_passed: u8,
}

impl Missile {
    /// Tells it from most others in flight.
    pub fn tag(&self) -> u8 {
        self.source.shooter.0.wrapping_mul(37).wrapping_add(self.source.shot as u8)
    }

    /// What fired it.
    pub fn weapon(&self) -> WeaponId {
        self.source.weapon
    }
}

impl Match {
    /// Launches a pellet whose ray, if it has one, met nothing.
    pub(super) fn launch(&mut self, source: Source, weapon: &Arc<Weapon>, time: ViewTime, pellet: &Pellet) {
        let Some(&kind) = weapon.projectile().filter(|_| self.missiles.len() < MAX_MISSILES) else { return };
        self.missiles.push(Missile {
            flight: Flight::launch(&kind, source.origin, pellet.direction),
            kind,
            source,
            weapon: weapon.clone(),
            time,
            seconds_left: kind.lifetime_s,
            flown_m: 0.0,
            counts_from_m: pellet.distance_m,
            faces_passed: pellet.faces_passed,
        });
    }

    pub(super) fn fly_missiles(&mut self) {
        if self.missiles.is_empty() {
            return;
        }
        // The last step of each flight sweeps against where players have just moved to.
        self.record_poses();
        let mut missiles = std::mem::take(&mut self.missiles);
        missiles.retain_mut(|missile| {
            let first = missile.time.moment().last_tick().0 + 1;
            (first..=self.tick().0).all(|tick| self.fly(missile, Tick(tick)))
        });
        self.missiles = missiles;
    }

    /// Flies to the end of `tick`, and returns whether the missile is still there.
    fn fly(&mut self, missile: &mut Missile, tick: Tick) -> bool {
        let rules = self.content.rules();
        let share = tick.end().since(missile.time.moment()) as f32 / MOMENTS_PER_TICK as f32;
        let dt_s = (rules.tick_rate.tick_s() * share).at_most(missile.seconds_left);
        let start = missile.flight.position;
        missile.flight.step(&missile.kind, rules.wind_mps.into(), dt_s);
        missile.seconds_left -= dt_s;

        let way = missile.flight.position - start;
        let flown_before_m = missile.flown_m;
        let decided_m = (missile.counts_from_m - flown_before_m).clamp(0.0, way.length());
        let beam = Beam {
            origin: start + way.normalized() * decided_m,
            direction: way.normalized(),
            range_m: way.length() - decided_m,
            thin_faces: missile.weapon.cover().surfaces.saturating_sub(missile.faces_passed),
        };
        let nearest = self.first_player_met(missile, start, tick, decided_m);
        let trace = beam.towards(self.content.level(), nearest);
        missile.time = ViewTime::at(tick);
        missile.flown_m += decided_m + trace.distance_m;
        missile.faces_passed += trace.faces_passed;

        let end = beam.at(trace.distance_m);
        match (trace.victim, trace.wall, missile.kind.bounce) {
            (Some((victim, part)), ..) => {
                let damage = through_cover(
                    &missile.weapon,
                    missile.weapon.damage_at(missile.flown_m, part),
                    missile.faces_passed,
                );
                self.wound(&missile.source, victim, part, damage);
                self.explode(missile, end, tick);
                return false;
            }
            (None, Some(wall), None) => {
                self.explode(missile, end + wall.normal * STAND_OFF_M, tick);
                return false;
            }
            (None, Some(wall), Some(kept)) => {
                missile.flight.position =
                    self.stand_off(end - beam.direction * trace.distance_m.at_most(1e-3), wall.normal);
                missile.flight.bounce(wall.normal, kept);
            }
            (None, None, _) => {}
        }
        if missile.seconds_left <= 0.0 && missile.kind.bounce.is_some() {
            self.explode(missile, missile.flight.position, tick);
        }
        missile.seconds_left > 0.0 && !self.is_gone(missile)
    }

    /// The nearest player on the step from `start`, with its distance past `decided_m`. Grenades bounce off none.
    fn first_player_met(
        &self,
        missile: &Missile,
        start: Vec3,
        tick: Tick,
        decided_m: f32,
    ) -> Option<(f32, PlayerId, BodyPart)> {
        let way = missile.flight.position - start;
        if missile.kind.bounce.is_some() || decided_m >= way.length() {
            return None;
        }
        let before = self.history.view(missile.time)?;
        let after = self.history.at(tick)?;
        let Source { shooter, team, .. } = missile.source;
        let skipped = decided_m / way.length();
        let met = before.iter().filter_map(|(player, pose)| {
            let stride = after.get(player).filter(|later| later.life == pose.life)?.shown().feet - pose.feet;
            let relative = way - stride;
            let origin = start + relative * skipped;
            let (at_m, part) = self.content.skeleton().ray(
                &pose,
                origin,
                relative.normalized(),
                relative.length() * (1.0 - skipped),
            )?;
            let counts = player != shooter && self.can_be_hit(player, missile.time.from, team);
            counts.then(|| (at_m * way.length() / relative.length().at_least(1e-6), player, part))
        });
        met.min_by(|one, other| one.0.total_cmp(&other.0))
    }

    /// A little off a surface, unless another is in the way, as in a narrow corner.
    fn stand_off(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let blocked = self.content.level().ray(point, normal, STAND_OFF_M, Surface::meets_bullets);
        point + normal * blocked.map_or(STAND_OFF_M, |hit| hit.distance_m) * 0.25
    }

    fn is_gone(&self, missile: &Missile) -> bool {
        let (least, most) = self.content.level().bounds();
        let Flight { position, velocity } = missile.flight;
        let outside = position - position.max(least).min(most);
        let is_leaving = outside.flat().length() > OUTSIDE_M && outside.flat().dot(velocity) > 0.0;
        missile.kind.blast.is_none() && (is_leaving || outside.y < -OUTSIDE_M)
    }

    fn explode(&mut self, missile: &Missile, centre: Vec3, tick: Tick) {
        let Some(blast) = missile.kind.blast else { return };
        self.frame.events.push(Event::Blast(centre));
        let source = Source { origin: centre, ..missile.source };
        for (victim, damage) in self.caught_in(&blast, &source, tick) {
            self.wound(&source, victim, BodyPart::Torso, damage);
        }
    }

    /// Those whom a blast reaches, as they stood at `tick`. The shooter stands where it is now, as it saw itself.
    fn caught_in(&self, blast: &Blast, source: &Source, tick: Tick) -> Vec<(PlayerId, f32)> {
        let Some(poses) = self.history.at(tick) else { return Vec::new() };
        let others = View { from: poses, to: poses, share: 0.0 }.iter();
        let others =
            others.filter(|&(player, _)| player != source.shooter && self.can_be_hit(player, tick, source.team));
        let own = self.frame.poses.get(source.shooter).map(|pose| (source.shooter, pose.shown()));
        let level = self.content.level();
        let centre = source.origin;
        let reached = others.chain(own).filter_map(|(player, pose)| {
            let points =
                [pose.feet + Vec3::UP * 0.3, pose.chest(), pose.eye()].map(|point| (point, point.distance(centre)));
            let open = points.into_iter().filter(|&(point, distance_m)| {
                distance_m < blast.radius_m
                    && level.ray(centre, (point - centre).normalized(), distance_m, Surface::meets_bullets).is_none()
            });
            Some((player, blast.damage_at(open.map(|(_, distance_m)| distance_m).reduce(f32::at_most)?)))
        });
        reached.collect()
    }
}
