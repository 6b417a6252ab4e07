//! What a rocket or a grenade does as it goes off: a blast, smoke, or a flash.

use std::time::Duration;

use boresight_shared::adjustment::Adjustment;
use boresight_shared::ballistics::{Blast, Burst, Projectile};
use boresight_shared::frame::Event;
use boresight_shared::game::EntityId;
use boresight_shared::ids::BodyPart;
use boresight_shared::level::{Cloud, LevelChange, LevelView, MAX_CLOUDS, Surface};
use boresight_shared::math::{Limit, Vec3, lerp};
use boresight_shared::pose::{ShownPose, View, quantise};
use boresight_shared::time::Tick;

use super::World;
use super::damage::{DamageRule, DamageSource, Wound};

/// A blast looks for the legs this far above the feet.
const SHIN_HEIGHT_M: f32 = 0.3;
/// A flash has its full strength within 60 degrees of the look, and this share of it from behind.
const FLASH_IN_VIEW_COS: f32 = 0.5;
const FLASH_FROM_BEHIND: f32 = 0.2;

impl World {
    /// Sets a projectile off at `source.origin`. Its flight has come as far as `tick`.
    pub(super) fn burst(&mut self, kind: &Projectile, source: DamageSource, tick: Tick, damage_rule: &mut DamageRule) {
        if kind.blast.is_some() || kind.flash.is_some() {
            self.frame.events.push(Event::Blast(source.origin));
        }
        if let Some(blast) = &kind.blast {
            self.explode(blast, source, tick, damage_rule);
        }
        if let Some(flash) = kind.flash {
            self.flash(flash, source.origin);
        }
        if let Some(smoke) = kind.smoke {
            self.add_smoke(smoke, source.origin);
        }
    }

    /// Ends every cloud.
    pub(super) fn clear_smoke(&mut self) {
        let now = self.now();
        for cloud in self.live_clouds().collect::<Vec<_>>() {
            self.change_level(LevelChange::Smoke(Cloud::new(cloud.centre, cloud.radius_m, cloud.start, now)));
        }
    }

    fn live_clouds(&self) -> impl Iterator<Item = Cloud> {
        self.level.clouds().iter().copied().filter(|cloud| cloud.end > self.now())
    }

    fn add_smoke(&mut self, smoke: Burst, centre: Vec3) {
        let now = self.now();
        let end = now + self.content.rules().tick_rate.ticks_in(smoke.duration_s);
        if self.live_clouds().count() < MAX_CLOUDS {
            self.change_level(LevelChange::Smoke(Cloud::new(centre, smoke.radius_m, now, end)));
        }
    }

    /// Blinds everybody who can see `centre`, the thrower and its team too.
    fn flash(&mut self, flash: Burst, centre: Vec3) {
        let rate = self.content.rules().tick_rate;
        for player in self.frame.poses.players().iter() {
            let Some(pose) = self.frame.poses.shown(player).filter(|_| self.feet_of(player).is_some()) else {
                continue;
            };
            let offset = centre - pose.eye();
            let facing = (pose.look.direction().dot(offset.normalized()) / FLASH_IN_VIEW_COS).clamp(0.0, 1.0);
            let strength = (1.0 - offset.length() / flash.radius_m) * lerp(FLASH_FROM_BEHIND, 1.0, facing);
            if strength > 0.0 && self.level.at(self.tick().end()).in_sight(pose.eye(), centre) {
                let ticks = rate.ticks_in(flash.duration_s * strength);
                self.adjust(player, Adjustment::Flash(ticks as u16));
                self.emit(Event::Flashed(player, Duration::from_micros(rate.end_us(Tick(ticks)) as u64)));
            }
        }
    }

    fn explode(&mut self, blast: &Blast, source: DamageSource, tick: Tick, damage_rule: &mut DamageRule) {
        for (wound, push) in self.blast_wounds(blast, source, tick) {
            self.apply_wound(&wound, damage_rule);
            if push != Vec3::ZERO {
                self.adjust(wound.victim, Adjustment::Push(quantise(push).map(|part| part as i16)));
            }
        }
        for (entity, damage) in self.blast_entity_hits(blast, source.origin, tick) {
            self.hit_entity(&source, entity, damage);
        }
    }

    /// What a blast deals to each entity that can be shot, and has no cover.
    fn blast_entity_hits(&self, blast: &Blast, centre: Vec3, tick: Tick) -> Vec<(EntityId, f32)> {
        let targets = self.entities.shown(tick.end(), |_| None).filter_map(|shown| shown.target());
        let hits = targets.filter_map(|(entity, middle, radius_m)| {
            let distance_m = (middle.distance(centre) - radius_m).at_least(0.0);
            let is_reached = distance_m < blast.radius_m && !has_cover(self.level.at(tick.end()), centre, middle);
            is_reached.then(|| (entity, blast.damage_at(distance_m)))
        });
        hits.collect()
    }

    /// A blast's wound and push for each player as it stood at `tick`. The shooter is where it is now, as it saw itself.
    fn blast_wounds(&self, blast: &Blast, source: DamageSource, tick: Tick) -> Vec<(Wound, Vec3)> {
        let Some(poses) = self.history.at(tick) else { return Vec::new() };
        let others = View { from: poses, to: poses, share: 0.0 }
            .iter()
            .filter(|&(target, _)| target != source.shooter && self.can_be_hit(target, tick, source.team));
        let shooter = self.frame.poses.shown(source.shooter).map(|pose| (source.shooter, pose));
        let wounds = others.chain(shooter).filter_map(|(victim, pose)| {
            let distance_m = exposed_distance(self.level.at(tick.end()), source.origin, blast.radius_m, &pose)?;
            let push =
                (pose.chest() - source.origin).normalized() * (blast.push_mps * (1.0 - distance_m / blast.radius_m));
            Some((Wound { source, victim, part: BodyPart::Torso, damage: blast.damage_at(distance_m) }, push))
        });
        wounds.collect()
    }
}

/// How far the nearest point of a body is from a blast, among the points within its radius that have no cover.
fn exposed_distance(level: LevelView, centre: Vec3, radius_m: f32, pose: &ShownPose) -> Option<f32> {
    let points = [pose.feet + Vec3::UP * SHIN_HEIGHT_M, pose.chest(), pose.eye()];
    let exposed = points.into_iter().filter_map(|point| {
        let distance_m = point.distance(centre);
        (distance_m < radius_m && !has_cover(level, centre, point)).then_some(distance_m)
    });
    exposed.reduce(f32::at_most)
}

fn has_cover(level: LevelView, centre: Vec3, point: Vec3) -> bool {
    level.ray(centre, (point - centre).normalized(), point.distance(centre), Surface::meets_bullets).is_some()
}
