//! Where a full bot wants to be: at its goal, exploring, on an enemy's trail, dodging in a fight, or behind cover.

use std::collections::BTreeMap;
use std::time::Duration;

use boresight_client::{Angles, Vec3};
use boresight_shared::math::lerp;
use boresight_shared::rng::Draws;

use super::BotContext;
use super::gun::Gun;
use super::legs::Legs;
use super::objective::Objective;
use super::senses::{Senses, Target};
use super::stride::Stride;
use crate::human::Skill;
use crate::nav::{NavMesh, Place};

/// The side of the patches of floor for which a bot remembers when it was last there.
const PATCH_M: f32 = 2.0;
const MOST_PATCHES: usize = 8192;
const SPOTS_WEIGHED: usize = 12;
const COVER_TRIES: usize = 14;
const COVER_WITHIN_M: f32 = 7.0;
/// Cover has to hold when the enemy steps this far to either side.
const ENEMY_STEP_M: f32 = 1.0;
/// Under this share of its health a bot under fire thinks of hiding.
const LOW_HEALTH: f32 = 0.35;
/// How far ahead a dodge is checked for walls and drops.
const DODGE_ROOM_M: f32 = 1.1;

type Footing<'a> = Option<(&'a NavMesh, Place)>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Errand {
    #[default]
    Explore,
    Hunt,
    /// Until then at the latest, from a threat there.
    Hide(Duration, Vec3),
}

#[derive(Debug)]
pub struct Tactics {
    pub legs: Legs,
    pub objective: Objective,
    pub is_crouching: bool,
    skill: Skill,
    /// The chance that it follows a sound.
    curiosity: f32,
    errand: Errand,
    visited: BTreeMap<[i32; 3], Duration>,
    /// To the left if positive, and until when.
    dodge: (f32, Duration),
    /// Whether it stops for its shots in this stretch of the fight.
    is_careful: bool,
    next_hunt: Duration,
    next_hide: Duration,
    next_approach: Duration,
}

impl Tactics {
    pub fn new(skill: Skill, draws: &mut Draws) -> Self {
        Self {
            legs: Legs::default(),
            objective: Objective::default(),
            is_crouching: false,
            skill,
            curiosity: draws.between(0.3, 0.8),
            errand: Errand::Explore,
            visited: BTreeMap::new(),
            dodge: (0.0, Duration::ZERO),
            is_careful: false,
            next_hunt: Duration::ZERO,
            next_hide: Duration::ZERO,
            next_approach: Duration::ZERO,
        }
    }

    pub fn start_life(&mut self) {
        (self.legs, self.objective, self.errand) = Default::default();
    }

    /// Where the enemy is that it is hiding from.
    pub fn threat(&self) -> Option<Vec3> {
        if let Errand::Hide(_, threat) = self.errand { Some(threat) } else { None }
    }

    pub fn decide(&mut self, context: &BotContext, senses: &mut Senses, gun: &Gun, draws: &mut Draws) -> Stride {
        let footing = context.footing();
        self.remember_visit(context);
        self.is_crouching = false;
        if context.camera.restraints.is_frozen {
            self.legs.stray();
            return Stride::default();
        }
        if let Some(stride) = self.legs.pass_link(context) {
            return stride;
        }
        if !self.objective.choose(context, draws) {
            let hiding = self.hide(context, footing, senses, draws);
            let fighting = || senses.target.map(|target| self.fight(context, footing, &target, gun, draws));
            if let Some(stride) = hiding.or_else(fighting) {
                self.objective.pause();
                return stride;
            }
        }
        if let Some(stride) = self.objective.pursue(context, &mut self.legs, draws) {
            return stride;
        }
        if let Some((mesh, place)) = footing {
            self.hunt(context, mesh, place, senses, draws);
            if self.legs.goal().is_none() {
                self.errand = Errand::Explore;
                self.legs.go_to(self.least_known(context, mesh.spots_around(place), draws));
            }
        }
        self.legs.follow(context, footing, draws)
    }

    fn remember_visit(&mut self, context: &BotContext) {
        if self.visited.len() >= MOST_PATCHES {
            self.visited.clear();
        }
        self.visited.insert(patch_of(context.camera.body.feet), context.now);
    }

    /// Of a few spots, the one that it has not seen for longest, with a liking for near ones.
    fn least_known(&self, context: &BotContext, spots: &[Place], draws: &mut Draws) -> Place {
        let appeal = |spot: &Place| {
            let away_s = self.visited.get(&patch_of(spot.point)).map_or(1e3, |&at| (context.now - at).as_secs_f32());
            away_s / (10.0 + spot.point.distance(context.camera.body.feet))
        };
        let drawn = [(); SPOTS_WEIGHED].map(|()| spots[draws.below(spots.len())]);
        drawn.into_iter().max_by(|one, other| appeal(one).total_cmp(&appeal(other))).unwrap_or(spots[0])
    }

    fn hunt(&mut self, context: &BotContext, mesh: &NavMesh, place: Place, senses: &mut Senses, draws: &mut Draws) {
        let mut quarry = senses.trail.take();
        if let Some(sound) = senses.sound.filter(|_| quarry.is_none() && context.now >= self.next_hunt) {
            self.next_hunt = context.after(draws, 2.0, 5.0);
            let source = place.point + Angles::new(sound.yaw, 0.0).direction() * sound.distance_m;
            quarry = (sound.hurt || draws.chance(self.curiosity)).then_some(source);
        }
        if let Some(quarry) = quarry {
            self.errand = Errand::Hunt;
            self.legs.go_to(reachable_near(mesh, place, quarry, draws));
        }
    }

    /// Makes for cover to reload, or when badly hurt.
    fn hide(&mut self, context: &BotContext, footing: Footing, senses: &Senses, draws: &mut Draws) -> Option<Stride> {
        let camera = context.camera;
        let is_hurt = f32::from(camera.health) < LOW_HEALTH * f32::from(context.content.rules().health)
            && senses.hurt_at.is_some_and(|at| context.now < at + Duration::from_millis(300));
        let wants_cover = (camera.is_reloading || is_hurt) && self.threat().is_none() && context.now >= self.next_hide;
        if let Some(((mesh, place), target)) = footing.zip(senses.target).filter(|_| wants_cover) {
            self.next_hide = context.after(draws, 0.5, 1.0);
            let chance = lerp(0.5, 1.0, self.skill.level()) * if camera.is_reloading { 1.0 } else { 0.3 };
            if let Some(cover) =
                draws.chance(chance).then(|| cover_from(context, mesh, place, &target, draws)).flatten()
            {
                self.errand = Errand::Hide(context.after(draws, 1.2, 1.8), target.pose.eye());
                self.legs.go_to(cover);
            }
        }
        let Errand::Hide(until, _) = self.errand else { return None };
        let is_found = self.legs.goal().is_none() && senses.target.is_some();
        if is_found && camera.is_reloading {
            self.next_hide = context.now;
        }
        if is_found || (context.now >= until && !camera.is_reloading) || context.now >= until + Duration::from_secs(1) {
            self.errand = Errand::Hunt;
            return None;
        }
        self.is_crouching = self.legs.goal().is_none();
        Some(self.legs.follow(context, footing, draws))
    }

    fn fight(
        &mut self,
        context: &BotContext,
        footing: Footing,
        target: &Target,
        gun: &Gun,
        draws: &mut Draws,
    ) -> Stride {
        let body = context.camera.body;
        let towards = target.pose.feet - context.camera.body.feet;
        let (nearest_m, farthest_m) = gun.liked_range_m;
        if context.now >= self.dodge.1 {
            let side = if self.dodge.0 == 0.0 { [-1.0, 1.0][draws.below(2)] } else { -self.dodge.0 };
            self.dodge = (if draws.chance(0.2) { 0.0 } else { side }, context.after(draws, 0.4, 1.1));
            self.is_careful = draws.chance(lerp(0.2, 0.8, self.skill.level()));
        }
        if self.is_careful && gun.wants_steady_feet {
            self.legs.stray();
            // A tap on the opposite key stops sooner than letting go.
            return if body.velocity.flat().length() > 2.5 { Stride::along(-body.velocity) } else { Stride::default() };
        }
        if let Some((mesh, place)) = footing.filter(|_| towards.length() > farthest_m) {
            if context.now >= self.next_approach {
                self.next_approach = context.after(draws, 0.8, 1.4);
                self.legs.go_to(reachable_near(mesh, place, target.pose.feet, draws));
            }
            if self.legs.goal().is_some() {
                return self.legs.follow(context, footing, draws);
            }
        }
        self.legs.stray();
        self.is_crouching = self.dodge.0 == 0.0 && self.is_careful;
        let ahead = towards.flat().normalized();
        let retreat = if towards.length() < nearest_m { 1.0 } else { 0.0 };
        for side in [self.dodge.0, -self.dodge.0] {
            let direction = (Vec3::UP.cross(ahead) * side - ahead * retreat).normalized();
            let has_room = footing.is_none_or(|(mesh, place)| mesh.walk(place, direction * DODGE_ROOM_M).is_some());
            if direction != Vec3::ZERO && has_room {
                self.dodge.0 = side;
                let leans = self.is_careful && context.content.rules().movement.lean_m > 0.0;
                return Stride { lean: if leans { side } else { 0.0 }, ..Stride::along(direction) };
            }
        }
        Stride::default()
    }
}

fn patch_of(point: Vec3) -> [i32; 3] {
    (point + Vec3::UP * 0.7).to_array().map(|part| libm::floorf(part / PATCH_M) as i32)
}

/// The place at `point` if that can be walked to, or else one that can and is near it.
pub fn reachable_near(mesh: &NavMesh, from: Place, point: Vec3, draws: &mut Draws) -> Place {
    mesh.locate(point).filter(|&place| mesh.connects(from, place)).unwrap_or_else(|| {
        let spots = mesh.spots_around(from);
        let gap_m = |spot: &Place| spot.point.distance(point);
        let drawn = [(); 48].map(|()| spots[draws.below(spots.len())]);
        drawn.into_iter().min_by(|one, other| gap_m(one).total_cmp(&gap_m(other))).unwrap_or(from)
    })
}

/// The nearest of a few places that `enemy` cannot see, and that a short walk reaches.
fn cover_from(context: &BotContext, mesh: &NavMesh, from: Place, enemy: &Target, draws: &mut Draws) -> Option<Place> {
    let is_near = |place: Place| {
        mesh.route(from, place).filter(|route| route.link.is_none()).is_some_and(|route| {
            let legs =
                route.corners.into_iter().scan(from.point, |at, next| Some(std::mem::replace(at, next).distance(next)));
            legs.sum::<f32>() < 1.5 * COVER_WITHIN_M
        })
    };
    (1..=COVER_TRIES).find_map(|attempt| {
        let reach_m = lerp(1.0, COVER_WITHIN_M, attempt as f32 / COVER_TRIES as f32);
        let place = mesh.locate(from.point + Angles::new(draws.between(-180.0, 180.0), 0.0).direction() * reach_m)?;
        let eye = enemy.pose.eye();
        let head = place.point + Vec3::UP * 1.2;
        let step = Vec3::UP.cross((head - eye).flat().normalized()) * ENEMY_STEP_M;
        let is_hidden = [eye, eye + step, eye - step].iter().all(|&eye| !context.level.in_sight(eye, head));
        (is_hidden && is_near(place)).then_some(place)
    })
}
