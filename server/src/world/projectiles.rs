//! Projectiles in flight.
//!
//! A new projectile starts at its shooter's view time, catches up against the history, and then flies on in the
//! present. Each step is swept relative to each moving target.

use std::sync::Arc;

use boresight_shared::content::WeaponId;
use boresight_shared::frame::Pellet;
use boresight_shared::game::EntityId;
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::math::Limit;
use boresight_shared::projectile::{FlightEnd, FlyingProjectile, Segment};
use boresight_shared::shot::AimedShot;
use boresight_shared::time::{MOMENTS_PER_TICK, Tick, ViewTime};
use boresight_shared::weapon::Weapon;

use super::damage::{DamageRule, DamageSource, Wound, weapon_damage};
use super::{GameEvent, World};

/// With this many in flight, further shots launch none.
const MAX_PROJECTILES: usize = 8192;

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
        shot: &AimedShot,
        pellet: &Pellet,
    ) {
        if self.projectiles.len() >= MAX_PROJECTILES {
            return;
        }
        if let Some(mut flying) = FlyingProjectile::launch(weapon, source.origin, pellet.direction) {
            flying.ray_covered_m = pellet.distance_m;
            flying.faces_passed = pellet.faces_passed;
            flying.seconds_left = (flying.seconds_left - shot.fired.cooked_us as f32 / 1e6).at_least(0.0);
            self.projectiles.push(LiveProjectile { flying, source, time: shot.view });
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
        let end = projectile.flying.step(&self.content, self.level.at(from.moment()), dt_s, |segment| {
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
        match ending {
            Ending::Entity(entity) => self.hit_entity(source, entity, damage_to(BodyPart::Torso)),
            Ending::Flight(FlightEnd::Player(victim, part)) => {
                self.apply_wound(&Wound { source: *source, victim, part, damage: damage_to(part) }, damage_rule);
            }
            Ending::Flight(_) => {}
        }
        if flying.is_armed() && !matches!(ending, Ending::Flight(FlightEnd::Expired)) {
            self.burst(&flying.kind, DamageSource { origin: position, ..*source }, tick, damage_rule);
        }
        self.tell(GameEvent::ProjectileEnded { shooter: source.shooter, weapon: source.weapon, position });
    }
}
