//! Lag compensation: turns the tick's shots into rays and projectiles, judged against what each shooter was shown.
//!
//! Rewinding only reads the history. No live player is ever moved.

use boresight_shared::frame::{Event, Pellet, Shot};
use boresight_shared::game::EntityId;
use boresight_shared::hitscan::{Beam, Trace};
use boresight_shared::ids::{BodyPart, PlayerId};
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::shot::AimedShot;
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::{Moment, ViewTime};
use boresight_shared::weapon::Weapon;

use super::World;
use super::damage::{DamageRule, DamageSource, Wound, weapon_damage};

/// A swing is a backstab if it goes within 60 degrees of the way that its victim faces.
const BACKSTAB_COS: f32 = 0.5;

impl World {
    /// Shots count in the order of their moments. One that left in the tick of its shooter's death still counts.
    pub(super) fn fire_shots(&mut self, damage_rule: &mut DamageRule) {
        let mut shots = std::mem::take(&mut self.shots);
        shots.sort_by_key(|(_, shot)| shot.moment);
        for (shooter, shot) in shots.drain(..) {
            let view = self.rewind_time(shot.moment, shot.view);
            self.fire(shooter, &AimedShot { view, ..shot }, damage_rule);
        }
        // The memory is kept for the next tick.
        self.shots = shots;
    }

    /// The view that an act at `moment` is judged against. The host has checked `shown`; this enforces the cap anyway.
    pub(super) fn rewind_time(&self, moment: Moment, shown: ViewTime) -> ViewTime {
        let rules = self.content.rules();
        let latest = self.tick() - 1;
        let oldest = moment - rules.rewind_cap();
        if !rules.netcode.lag_compensation || shown.to > latest {
            ViewTime::at(latest)
        } else if shown.moment() < oldest || self.history.view(shown).is_none() {
            ViewTime::showing(shown.moment().max(oldest).min(latest.end()))
        } else {
            shown
        }
    }

    fn fire(&mut self, shooter: PlayerId, shot: &AimedShot, damage_rule: &mut DamageRule) {
        let Some(player) = self.player(shooter) else { return };
        let Some(weapon) = self.content.weapon(shot.weapon).cloned() else { return };
        let number = shot.fired.number;
        let spread = ShotSeed::draw(&player.spread_seed, shooter, number);
        let team = player.entrant.team;
        let source = DamageSource { shooter, team, shot: number, weapon: shot.weapon, origin: shot.origin };

        let mut event = shot_event(shooter, shot, &weapon, spread);
        // A shotgun's pellets add up to one wound for each victim.
        let mut wounds: Vec<Wound> = Vec::new();
        let mut entity_hits: Vec<(EntityId, f32)> = Vec::new();
        for index in 0..weapon.pellets() {
            let mut pellet = Pellet::default();
            pellet.direction = self.aim_pellet(shot, &weapon, spread, index, &source);
            let cast = shot.beam(&weapon, pellet.direction).map(|beam| self.cast_rewound(beam, shot.view, &source));
            let (trace, entity) = cast.unzip();
            if let Some(trace) = trace {
                pellet.distance_m = trace.distance_m;
                pellet.faces_passed = trace.faces_passed;
                pellet.victim = trace.victim;
            }
            if let Some((victim, part)) = pellet.victim {
                let damage = weapon_damage(&weapon, pellet.distance_m, part, pellet.faces_passed)
                    * self.backstab_factor(&weapon, shot, victim);
                match wounds.iter_mut().find(|wound| wound.victim == victim) {
                    Some(wound) => wound.damage += damage,
                    None => wounds.push(Wound { source, victim, part, damage }),
                }
            } else if let Some(entity) = entity.flatten() {
                let damage = weapon_damage(&weapon, pellet.distance_m, BodyPart::Torso, pellet.faces_passed);
                match entity_hits.iter_mut().find(|(hit, _)| *hit == entity) {
                    Some((_, sum)) => *sum += damage,
                    None => entity_hits.push((entity, damage)),
                }
            } else if trace.is_none_or(|trace| trace.wall.is_none()) {
                self.launch_projectile(source, &weapon, shot, &pellet);
            }
            event.pellets.push(pellet);
        }

        self.frame.events.push(Event::Shot(event));
        for (entity, damage) in entity_hits {
            self.hit_entity(&source, entity, damage);
        }
        for wound in &wounds {
            self.apply_wound(wound, damage_rule);
        }
    }

    /// Where one pellet goes. A swing takes the ray of its arc that meets a player, or else an entity.
    fn aim_pellet(
        &self,
        shot: &AimedShot,
        weapon: &Weapon,
        spread: ShotSeed,
        pellet: u8,
        source: &DamageSource,
    ) -> Vec3 {
        let straight = shot.direction(spread, pellet);
        if !weapon.is_melee() {
            return straight;
        }
        let cast = |direction| Some(self.cast_rewound(shot.beam(weapon, direction)?, shot.view, source));
        let sweep = || shot.sweep(weapon, spread, pellet);
        let on_player = sweep().find(|&direction| cast(direction).is_some_and(|(trace, _)| trace.victim.is_some()));
        let on_entity = || sweep().find(|&direction| cast(direction).is_some_and(|(_, entity)| entity.is_some()));
        on_player.or_else(on_entity).unwrap_or(straight)
    }

    fn backstab_factor(&self, weapon: &Weapon, shot: &AimedShot, victim: PlayerId) -> f32 {
        let is_from_behind = || {
            let pose = self.history.view(shot.view)?.get(victim)?;
            let facing = Angles::new(pose.look.yaw, 0.0).direction();
            Some((pose.feet - shot.origin).flat().normalized().dot(facing) >= BACKSTAB_COS)
        };
        weapon.spec().melee.filter(|_| is_from_behind() == Some(true)).map_or(1.0, |melee| melee.backstab)
    }

    /// Casts a ray through the level, into the poses and entities of `view`. If an entity stops it, that comes too.
    fn cast_rewound(&self, mut beam: Beam, view: ViewTime, source: &DamageSource) -> (Trace, Option<EntityId>) {
        let entity = self.nearest_shootable(&beam, view.moment());
        if let Some((distance_m, _)) = entity {
            beam.range_m = distance_m;
        }
        let shown = self.history.view(view).into_iter().flat_map(|view| view.iter());
        let targets =
            shown.filter(|&(target, _)| target != source.shooter && self.can_be_hit(target, view.from, source.team));
        let trace = beam.cast(self.level.at(view.moment()), self.content.skeleton(), targets);
        let is_unstopped = trace.victim.is_none() && trace.wall.is_none();
        (trace, entity.filter(|_| is_unstopped).map(|(_, id)| id))
    }
}

/// The event of a shot, without its pellets.
fn shot_event(shooter: PlayerId, shot: &AimedShot, weapon: &Weapon, spread: ShotSeed) -> Shot {
    let mut event = Shot::default();
    event.shooter = shooter;
    event.number = shot.fired.number;
    event.weapon = shot.weapon;
    event.moment = shot.moment;
    event.view = shot.view;
    event.origin = shot.origin;
    event.look = shot.look;
    event.assist = shot.assist;
    event.pattern = shot.fired.pattern;
    event.random = shot.fired.random;
    event.flinch = shot.fired.flinch;
    event.random_kick = shot.fired.random_kick;
    event.cone_deg = shot.fired.cone_deg;
    event.spread_seed = spread.0;
    event.ray_range_m = weapon.ray_range_m();
    event.thin_faces = weapon.cover().surfaces;
    event
}
