//! Projectiles and blasts.
//!
//! A new projectile starts at its shooter's view time, catches up against the history, and then flies on in the
//! present. Each step is swept relative to each moving target.

use std::sync::Arc;

use boresight_shared::ballistics::Blast;
use boresight_shared::content::WeaponId;
use boresight_shared::frame::{Event, Pellet};
use boresight_shared::game::EntityId;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::level::{Level, Surface};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::pose::{ShownPose, View};
use boresight_shared::projectile::{FlightEnd, FlyingProjectile, Segment};
use boresight_shared::time::{MOMENTS_PER_TICK, Tick, ViewTime};
use boresight_shared::weapon::Weapon;

use super::damage::{DamageRule, DamageSource, Wound, weapon_damage};
use super::{GameEvent, World};

/// With this many in flight, further shots launch none.
const MAX_PROJECTILES: usize = 8192;
/// A blast looks for the legs this far above the feet.
const SHIN_HEIGHT_M: f32 = 0.3;

/// A projectile that can still hurt somebody.
#[derive(Debug)]
pub struct LiveProjectile {
    /// Its flight.
    pub flying: FlyingProjectile,
    pub(super) source: DamageSource,
    /// The time that it has reached.
    pub(super) time: ViewTime,
}

/// How a flight ended.
#[derive(Clone, Copy)]
enum Ending {
    Flight(FlightEnd),
    Entity(EntityId),
}

impl LiveProjectile {
    /// Tells it from most others in flight.
    pub fn tag(&self) -> u8 {
        self.source.shooter.0.wrapping_mul(37).wrapping_add(self.source.shot as u8)
    }

    /// What fired it.
    pub fn weapon(&self) -> WeaponId {
        self.source.weapon
    }
}

impl World {
    /// Launches a pellet whose ray, if it has one, met nothing.
    pub(super) fn launch_projectile(
        &mut self,
        source: DamageSource,
        weapon: &Arc<Weapon>,
        time: ViewTime,
        pellet: &Pellet,
    ) {
        if self.projectiles.len() >= MAX_PROJECTILES {
            return;
        }
        if let Some(mut flying) = FlyingProjectile::launch(weapon, source.origin, pellet.direction) {
            flying.ray_covered_m = pellet.distance_m;
            flying.faces_passed = pellet.faces_passed;
            self.projectiles.push(LiveProjectile { flying, source, time });
        }
    }

    pub(super) fn fly_projectiles(&mut self, damage_rule: &mut DamageRule) {
        if self.projectiles.is_empty() {
            return;
        }
        // The last step of each flight sweeps against where players have just moved to.
        self.record_poses();
        let mut projectiles = std::mem::take(&mut self.projectiles);
        projectiles.retain_mut(|projectile| {
            let first_tick = projectile.time.moment().last_tick() + 1;
            for tick in (first_tick.0..=self.tick().0).map(Tick) {
                if let Some(ending) = self.fly_through(projectile, tick) {
                    self.end_flight(projectile, ending, tick, damage_rule);
                    return false;
                }
            }
            true
        });
        self.projectiles = projectiles;
    }

    /// Flies to the end of `tick`.
    fn fly_through(&self, projectile: &mut LiveProjectile, tick: Tick) -> Option<Ending> {
        let from = std::mem::replace(&mut projectile.time, ViewTime::at(tick));
        let share = tick.end().since(from.moment()) as f32 / MOMENTS_PER_TICK as f32;
        let dt_s = self.content.rules().tick_rate.tick_s() * share;
        let source = &projectile.source;
        let mut entity_ahead = None;
        let end = projectile.flying.step(&self.content, dt_s, |segment| {
            entity_ahead = self.nearest_shootable(&segment.beam, from.moment()).map(|hit| (hit, segment.beam));
            self.sweep_players(segment, source, from, tick)
        });
        // The step has ended at the first wall or player, so an entity counts only if it lies before that point.
        let position = &mut projectile.flying.flight.position;
        match entity_ahead {
            Some(((distance_m, entity), beam)) if distance_m <= position.distance(beam.origin) => {
                *position = beam.at(distance_m);
                Some(Ending::Entity(entity))
            }
            _ => end.map(Ending::Flight),
        }
    }

    /// The first player that `segment` meets while the players move from their poses at `from` to those at `to`.
    fn sweep_players(
        &self,
        segment: &Segment,
        source: &DamageSource,
        from: ViewTime,
        to: Tick,
    ) -> Option<(f32, PlayerId, BodyPart)> {
        let before = self.history.view(from)?;
        let after = self.history.at(to)?;
        let length_m = segment.offset.length();
        let skipped_share = segment.skipped_m / length_m;
        let hits = before.iter().filter_map(|(target, pose)| {
            let stride = after.get(target).filter(|later| later.life == pose.life)?.shown().feet - pose.feet;
            // In the target's frame of reference, the target stands still.
            let relative = segment.offset - stride;
            let origin = segment.start + relative * skipped_share;
            let range_m = relative.length() * (1.0 - skipped_share);
            let (relative_m, part) = self.content.skeleton().ray(&pose, origin, relative.normalized(), range_m)?;
            let distance_m = relative_m * length_m / relative.length().at_least(1e-6);
            let counts = target != source.shooter && self.can_be_hit(target, from.from, source.team);
            counts.then_some((distance_m, target, part))
        });
        hits.min_by(|one, other| one.0.total_cmp(&other.0))
    }

    fn end_flight(&mut self, projectile: &LiveProjectile, ending: Ending, tick: Tick, damage_rule: &mut DamageRule) {
        let LiveProjectile { flying, source, .. } = projectile;
        let position = flying.flight.position;
        let damage_to = |part| weapon_damage(&flying.weapon, flying.flown_m, part, flying.faces_passed);
        let blast_centre = match ending {
            Ending::Entity(entity) => {
                self.hit_entity(source, entity, damage_to(BodyPart::Torso));
                Some(position)
            }
            Ending::Flight(end) => {
                if let FlightEnd::Player(victim, part) = end {
                    self.apply_wound(&Wound { source: *source, victim, part, damage: damage_to(part) }, damage_rule);
                }
                flying.blast_centre(end)
            }
        };
        if let Some((blast, centre)) = flying.kind.blast.zip(blast_centre) {
            self.frame.events.push(Event::Blast(centre));
            for wound in self.blast_wounds(&blast, DamageSource { origin: centre, ..*source }, tick) {
                self.apply_wound(&wound, damage_rule);
            }
            for (entity, damage) in self.blast_entity_hits(&blast, centre, tick) {
                self.hit_entity(source, entity, damage);
            }
        }
        self.tell(GameEvent::ProjectileEnded { shooter: source.shooter, weapon: source.weapon, position });
    }

    /// What a blast deals to each entity that can be shot, and has no cover.
    fn blast_entity_hits(&self, blast: &Blast, centre: Vec3, tick: Tick) -> Vec<(EntityId, f32)> {
        let targets = self.entities.shown(tick.end(), |_| None).filter_map(|shown| shown.target());
        let hits = targets.filter_map(|(entity, middle, radius_m)| {
            let distance_m = (middle.distance(centre) - radius_m).at_least(0.0);
            let is_reached = distance_m < blast.radius_m && !has_cover(self.content.level(), centre, middle);
            is_reached.then(|| (entity, blast.damage_at(distance_m)))
        });
        hits.collect()
    }

    /// What a blast does to the players as they stood at `tick`. The shooter stands where it is now, as it saw itself.
    fn blast_wounds(&self, blast: &Blast, source: DamageSource, tick: Tick) -> Vec<Wound> {
        let Some(poses) = self.history.at(tick) else { return Vec::new() };
        let others = View { from: poses, to: poses, share: 0.0 }
            .iter()
            .filter(|&(target, _)| target != source.shooter && self.can_be_hit(target, tick, source.team));
        let shooter = self.frame.poses.get(source.shooter).map(|pose| (source.shooter, pose.shown()));
        let wounds = others.chain(shooter).filter_map(|(victim, pose)| {
            let distance_m = exposed_distance(self.content.level(), source.origin, blast.radius_m, &pose)?;
            Some(Wound { source, victim, part: BodyPart::Torso, damage: blast.damage_at(distance_m) })
        });
        wounds.collect()
    }
}

/// How far the nearest point of a body is from a blast, among the points within its radius that have no cover.
fn exposed_distance(level: &Level, centre: Vec3, radius_m: f32, pose: &ShownPose) -> Option<f32> {
    let points = [pose.feet + Vec3::UP * SHIN_HEIGHT_M, pose.chest(), pose.eye()];
    let exposed = points.into_iter().filter_map(|point| {
        let distance_m = point.distance(centre);
        (distance_m < radius_m && !has_cover(level, centre, point)).then_some(distance_m)
    });
    exposed.reduce(f32::at_most)
}

fn has_cover(level: &Level, centre: Vec3, point: Vec3) -> bool {
    level.ray(centre, (point - centre).normalized(), point.distance(centre), Surface::meets_bullets).is_some()
}
