//! How a bot handles its weapons: which to hold, where to aim it, the sights, bursts and reloads.

use std::time::Duration;

use boresight_client::{Buttons, Input, Vec3, Weapon};
use boresight_shared::assist::lead::{Mark, lead_point};
use boresight_shared::math::{Limit, lerp};
use boresight_shared::rng::Draws;

use super::BotContext;
use super::senses::Target;
use crate::human::{Aim, Skill};

/// Beyond this distance the sights go up.
const ADS_FROM_M: f32 = 5.0;
/// A weapon that takes longer than this between shots is aimed shot by shot.
const DELIBERATE_S: f32 = 0.4;
/// No finger clicks faster.
const FASTEST_CLICK_S: f32 = 0.14;
/// After this long without an enemy, a magazine that is half empty is changed.
const LULL: Duration = Duration::from_millis(700);
/// Further off than this, each metre adds to the pause between bursts.
const SPRAY_WITHIN_M: f32 = 16.0;
const PAUSE_PER_M: f32 = 0.05;
const SWITCH_PAUSE: Duration = Duration::from_secs(3);
/// Smoke or a flash follows an enemy who has been out of sight for this long.
const THROW_AFTER: Duration = Duration::from_millis(400);
const THROW_TAKES: Duration = Duration::from_millis(900);
const THROW_PAUSE: Duration = Duration::from_secs(12);

/// The distances at which a weapon is at its best.
fn best_range_m(weapon: &Weapon) -> (f32, f32) {
    match weapon.projectile().map(|projectile| (projectile.blast, projectile.speed_mps)) {
        Some((Some(blast), speed_mps)) => {
            (blast.radius_m + 1.0, (0.6 * speed_mps).at_most(25.0).at_least(blast.radius_m + 5.0))
        }
        _ if weapon.is_melee() => (0.0, 0.6 * weapon.ray_range_m().unwrap_or(0.0)),
        _ if weapon.pellets() > 1 => (0.0, 7.0),
        _ if weapon.shot_interval_s() > DELIBERATE_S => (26.0, 35.0),
        _ => (2.5, 9.0),
    }
}

/// The offset from `point` at which to aim to hit a target there, unless it is out of reach.
pub fn lead(context: &BotContext, weapon: &Weapon, feet: Vec3, point: Vec3, velocity: Vec3) -> Option<Vec3> {
    let eye = context.camera.eye;
    let position = match weapon.projectile().filter(|projectile| projectile.blast.is_some()) {
        // A grenade rolls on, so it is thrown short. A rocket that misses the legs still bursts on the floor.
        Some(projectile) if projectile.bounce.is_some() => feet - (feet - eye).flat() * 0.25,
        Some(_) if eye.y > feet.y + 0.5 => feet + Vec3::UP * 0.3,
        _ => point,
    };
    Some(lead_point(weapon, context.content.rules().wind_mps.into(), eye, Mark { position, velocity })? - point)
}

/// The slot to hold against an enemy at `distance_m`: the one in hand, unless another is much better.
pub fn best_slot(context: &BotContext, in_hand: u8, is_spent: impl Fn(u8) -> bool, distance_m: f32) -> u8 {
    let unfitness = |(slot, &id): (u8, _)| {
        let outside_m = context.content.weapon(id).map_or(0.0, |weapon| {
            let (nearest_m, farthest_m) = best_range_m(weapon);
            match weapon {
                _ if weapon.is_utility() => 1e7,
                _ if weapon.is_melee() => 5.0 * distance_m,
                _ => (nearest_m - distance_m).at_least(0.2 * (distance_m - farthest_m)).at_least(0.0),
            }
        });
        (outside_m + if is_spent(slot) { 1e6 } else { 0.0 } + if slot == in_hand { 0.0 } else { 3.0 }, slot)
    };
    let slots = (0..).zip(context.client.weapons()).map(unfitness);
    slots.min_by(|one, other| one.0.total_cmp(&other.0)).map_or(0, |best| best.1)
}

#[derive(Debug)]
pub struct Gun {
    /// From the target to the point to aim at, if the weapon reaches it.
    pub lead: Option<Vec3>,
    pub liked_range_m: (f32, f32),
    /// Whether a shot is coming that movement would spoil.
    pub wants_steady_feet: bool,
    skill: Skill,
    slot: u8,
    /// A bit for each slot that has run dry in this life.
    spent: u8,
    next_switch: Duration,
    next_throw: Duration,
    /// The distance of the latest fights, by which it picks a weapon between them.
    usual_distance_m: f32,
    distance_m: Option<f32>,
    last_fight: Duration,
    /// The share of the true lead that it gives.
    lead_share: f32,
    /// The finger is down until the first, and then up until the second.
    pull: (Duration, Duration),
}

impl Gun {
    pub fn new(skill: Skill) -> Self {
        Self {
            lead: None,
            liked_range_m: (0.0, f32::MAX),
            wants_steady_feet: false,
            skill,
            slot: 0,
            spent: 0,
            next_switch: Duration::ZERO,
            next_throw: Duration::ZERO,
            usual_distance_m: 18.0,
            distance_m: None,
            last_fight: Duration::ZERO,
            lead_share: 1.0,
            pull: Default::default(),
        }
    }

    pub fn start_life(&mut self) {
        *self = Self { usual_distance_m: self.usual_distance_m, ..Self::new(self.skill) };
    }

    pub fn is_firing(&self, now: Duration) -> bool {
        now < self.pull.0
    }

    /// Weighs the fight up.
    pub fn consider(&mut self, context: &BotContext, weapon: &Weapon, target: Option<&Target>) {
        let camera = context.camera;
        self.distance_m = target.map(|target| target.pose.chest().distance(camera.eye));
        if let Some(distance_m) = self.distance_m {
            self.usual_distance_m = lerp(self.usual_distance_m, distance_m, 0.02);
            self.last_fight = context.now;
        }
        if usize::from(self.slot) >= context.client.weapons().len() {
            // The mode has taken that weapon.
            self.slot = 0;
        }
        let is_in_hand = context.client.weapons().get(usize::from(self.slot)) == Some(&camera.weapon);
        if is_in_hand && camera.rounds == 0 && camera.reserve == Some(0) {
            self.spent |= 1 << self.slot;
            self.next_switch = context.now;
        }
        self.consider_throw(context);
        if context.now >= self.next_switch && !self.is_firing(context.now) {
            let distance_m = self.distance_m.unwrap_or(self.usual_distance_m);
            let slot = best_slot(context, self.slot, |slot| self.spent & 1 << slot != 0, distance_m);
            if slot != self.slot {
                self.slot = slot;
                self.next_switch = context.now + SWITCH_PAUSE;
            }
        }
        self.liked_range_m = best_range_m(weapon);
        self.lead = target.and_then(|target| {
            lead(context, weapon, target.pose.feet, target.point(context), target.velocity * self.lead_share)
        });
    }

    /// Takes up smoke or a flash for a moment, once an enemy has got away.
    fn consider_throw(&mut self, context: &BotContext) {
        let has_got_away =
            self.last_fight > Duration::ZERO && (THROW_AFTER..LULL).contains(&(context.now - self.last_fight));
        if !has_got_away || context.now < self.next_throw {
            return;
        }
        let is_at_hand = |&(slot, &id): &(u8, _)| {
            self.spent & 1 << slot == 0 && context.content.weapon(id).is_some_and(|it| it.is_utility())
        };
        if let Some((slot, _)) = (0..).zip(context.client.weapons()).find(is_at_hand) {
            self.slot = slot;
            self.next_switch = context.now + THROW_TAKES;
            self.next_throw = context.now + THROW_PAUSE;
        }
    }

    /// Works the buttons for one frame.
    pub fn handle(&mut self, context: &BotContext, weapon: &Weapon, aim: &Aim, input: &mut Input, draws: &mut Draws) {
        let camera = context.camera;
        if weapon.is_utility() {
            input.slot = self.slot;
            input.buttons = Buttons::NONE.with(Buttons::FIRE, context.is_tap_down());
            return;
        }
        let is_deliberate = weapon.shot_interval_s() > DELIBERATE_S;
        let wants_sights = weapon.spec().handling.ads
            && self.distance_m.is_some_and(|distance_m| distance_m > ADS_FROM_M)
            && !camera.is_reloading;
        let blast_m = weapon.projectile().and_then(|projectile| projectile.blast).map_or(0.0, |blast| blast.radius_m);
        let is_safe = self.distance_m.is_none_or(|distance_m| distance_m > 0.6 * blast_m.at_most(10.0));
        let is_in_reach = self.distance_m.is_none() || self.lead.is_some();
        let wants_fire = aim.wants_fire && is_safe && is_in_reach && camera.rounds > 0;
        let is_settled = !is_deliberate || (aim.on_target && (!wants_sights || camera.ads_share > 0.7));
        if wants_fire && is_settled && context.now >= self.pull.1 {
            self.pull_trigger(context, weapon, draws);
        } else if !wants_fire && weapon.is_automatic() {
            self.pull.0 = self.pull.0.min(context.now);
        }
        let is_shot_near = context.now + Duration::from_millis(100) >= self.pull.1 || self.is_firing(context.now);
        self.wants_steady_feet = wants_fire && is_shot_near && wants_sights && weapon.spec().spread.moving.is_some();
        let wants_reload = context.now > self.last_fight + LULL && camera.rounds <= weapon.magazine() / 2;
        input.slot = self.slot;
        input.buttons = Buttons::NONE
            .with(Buttons::FIRE, self.is_firing(context.now))
            .with(Buttons::AIM, wants_sights)
            .with(Buttons::RELOAD, wants_reload && !camera.is_reloading);
    }

    /// Starts a click, or a burst, which is the shorter the further off the enemy is.
    fn pull_trigger(&mut self, context: &BotContext, weapon: &Weapon, draws: &mut Draws) {
        let (held_s, cycle_s) = if weapon.is_automatic() {
            let distance_m = self.distance_m.unwrap_or(self.usual_distance_m);
            let shots = (3000.0 / (distance_m * distance_m)).clamp(2.0, 20.0) * draws.between(0.7, 1.4);
            let held_s = (shots * weapon.shot_interval_s()).at_most(2.0);
            let beyond_m = (distance_m - SPRAY_WITHIN_M).clamp(0.0, 20.0);
            (held_s, held_s + draws.between(0.07, 0.16) + PAUSE_PER_M * beyond_m)
        } else {
            let burst_s = f32::from(weapon.spec().fire.burst_shots.unwrap_or(1) - 1) * weapon.shot_interval_s();
            let ready_s = (burst_s + weapon.wait_after_shot_us(true) as f32 / 1e6).at_least(FASTEST_CLICK_S);
            (draws.between(0.05, 0.09), ready_s + draws.between(0.0, lerp(0.16, 0.06, self.skill.level())))
        };
        self.pull = (context.now + Duration::from_secs_f32(held_s), context.now + Duration::from_secs_f32(cycle_s));
        self.lead_share = lerp(0.6, 0.95, self.skill.level()) + lerp(0.3, 0.1, self.skill.level()) * draws.normal();
    }
}
