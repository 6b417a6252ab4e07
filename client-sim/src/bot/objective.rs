//! How a bot plays a game mode that it knows nothing of: it picks one of its goals, and does what that asks.

use std::time::Duration;

use boresight_client::{Angles, GoalAction, GoalId, ShownGoal, Vec3};
use boresight_shared::rng::Draws;

use super::BotContext;
use super::legs::Legs;
use super::stride::Stride;
use crate::nav::{NavMesh, Place};

/// From this priority on, a bot keeps going while it fights.
const URGENT: u8 = 2;
/// A bot goes to heal below this share of its health, and if the way is this short.
const HEAL_BELOW: f32 = 0.6;
const HEAL_WITHIN_M: f32 = 15.0;
/// A goal this far away is half as likely to be chosen as one at the feet.
const HALF_AS_LIKELY_M: f32 = 30.0;
/// The way is sought again once a goal has moved this far.
const MOVED_M: f32 = 1.0;
const TOUCH_M: f32 = 0.3;
const USE_M: f32 = 0.8;
const SHOOT_WITHIN_M: f32 = 25.0;
/// A target's middle is taken to be this far above its place.
const TARGET_HEIGHT_M: f32 = 0.4;
/// If the server has counted no hold by then, USE is let go and pressed again.
const USE_RETRY: Duration = Duration::from_millis(700);

#[derive(Debug, Default)]
pub struct Objective {
    /// Whether USE is to be down.
    pub is_using: bool,
    /// What to shoot, unless there is an enemy.
    pub aim_at: Option<Vec3>,
    chosen: Option<GoalId>,
    /// The goals and their weights when it chose, and when it will choose again anyway.
    choices: Vec<(GoalId, f32)>,
    rethink_at: Option<Duration>,
    /// Where the goal was when its place on the mesh was sought, and that place.
    destination: Option<(Vec3, Place)>,
    next_stroll: Duration,
    use_pressed_at: Duration,
}

impl Objective {
    /// Chooses a goal or keeps the one that it has, and says whether that comes before a fight.
    pub fn choose(&mut self, context: &BotContext, draws: &mut Draws) -> bool {
        let Some(state) = context.client.game_state() else { return false };
        let wanted = state.goals().filter(|(_, goal)| is_wanted(context, goal));
        let priority = wanted.clone().map(|(_, goal)| goal.priority).max();
        let best = wanted.filter(|(_, goal)| Some(goal.priority) == priority);
        let choices = best.clone().map(|(id, goal)| (id, goal.weight));
        if !choices.clone().eq(self.choices.iter().copied()) || self.rethink_at.is_some_and(|at| context.now >= at) {
            let feet = context.camera.body.feet;
            let chances = best.map(|(id, goal)| (id, goal.weight / (HALF_AS_LIKELY_M + goal.at.distance(feet))));
            self.chosen = draw_weighted(chances, draws);
            self.choices = choices.collect();
            self.rethink_at = None;
            self.destination = None;
        }
        priority >= Some(URGENT) || context.client.use_progress().is_some()
    }

    /// Notes that the bot does something else for now.
    pub fn pause(&mut self) {
        self.is_using = false;
        self.aim_at = None;
    }

    /// The stride towards the chosen goal, or about it, if there is one that can be reached.
    pub fn pursue(&mut self, context: &BotContext, legs: &mut Legs, draws: &mut Draws) -> Option<Stride> {
        let was_using = self.is_using;
        self.pause();
        let (_, goal) = context.client.game_state()?.goals().find(|&(id, _)| Some(id) == self.chosen)?;
        let footing @ (mesh, place) = context.footing()?;
        if self.destination.is_none_or(|(at, known)| at.distance(goal.at) > MOVED_M || !mesh.connects(place, known)) {
            self.destination = Some((goal.at, nearest_place(mesh, place, goal.at)));
        }
        let (_, destination) = self.destination?;

        let offset = goal.at - context.camera.body.feet;
        // A goal on a platform is not reached from below it, and a wide one can lie on a slope.
        let is_within = |reach_m: f32| offset.flat().length() <= reach_m && offset.y.abs() <= 1.0 + reach_m / 4.0;
        let target = goal.at + Vec3::UP * TARGET_HEIGHT_M;
        let is_there = match goal.action {
            GoalAction::Hold => is_within(goal.radius_m),
            GoalAction::Use => is_within(USE_M) || context.client.use_progress().is_some(),
            GoalAction::Shoot => {
                offset.length() <= SHOOT_WITHIN_M && context.level.in_sight(context.camera.eye, target)
            }
            _ => is_within(TOUCH_M),
        };
        if !is_there {
            if destination.point.distance(place.point) < MOVED_M {
                // The mesh keeps away from walls, and a goal need not.
                legs.stray();
                return Some(Stride::along(offset));
            }
            if legs.goal() != Some(destination) {
                legs.go_to(destination);
            }
            return Some(legs.follow(context, Some(footing), draws));
        }

        self.rethink_at.get_or_insert_with(|| context.after(draws, 8.0, 16.0));
        match goal.action {
            GoalAction::Hold => return Some(self.stroll(context, footing, goal, legs, draws)),
            GoalAction::Use => self.press_use(context, was_using),
            GoalAction::Shoot => self.aim_at = Some(target),
            _ => {}
        }
        legs.stray();
        Some(Stride::default())
    }

    /// Walks about within a goal's radius, which also turns the bot's head.
    fn stroll(
        &mut self,
        context: &BotContext,
        footing: (&NavMesh, Place),
        goal: &ShownGoal,
        legs: &mut Legs,
        draws: &mut Draws,
    ) -> Stride {
        let (mesh, place) = footing;
        let is_leaving = legs.goal().is_some_and(|end| end.point.distance(goal.at) > goal.radius_m + MOVED_M);
        if is_leaving || (legs.goal().is_none() && context.now >= self.next_stroll) {
            self.next_stroll = context.after(draws, 1.0, 3.0);
            let aside = Angles::new(draws.between(-180.0, 180.0), 0.0).direction() * draws.between(0.0, 0.8);
            let spot = mesh.locate(goal.at + aside * goal.radius_m).filter(|&spot| mesh.connects(place, spot));
            legs.go_to(spot.unwrap_or(place));
        }
        legs.follow(context, Some(footing), draws)
    }

    fn press_use(&mut self, context: &BotContext, was_using: bool) {
        if !was_using {
            self.use_pressed_at = context.now;
        }
        self.is_using = context.client.use_progress().is_some() || context.now < self.use_pressed_at + USE_RETRY;
    }
}

fn is_wanted(context: &BotContext, goal: &ShownGoal) -> bool {
    let is_hurt = f32::from(context.camera.health) < HEAL_BELOW * f32::from(context.content.rules().health);
    let is_near = goal.at.distance(context.camera.body.feet) < HEAL_WITHIN_M;
    goal.weight > 0.0 && (goal.action != GoalAction::Heal || (is_hurt && is_near))
}

fn draw_weighted(chances: impl Iterator<Item = (GoalId, f32)> + Clone, draws: &mut Draws) -> Option<GoalId> {
    let (last, _) = chances.clone().last()?;
    let mut left = draws.unit() * chances.clone().map(|(_, chance)| chance).sum::<f32>();
    for (id, chance) in chances {
        left -= chance;
        if left < 0.0 {
            return Some(id);
        }
    }
    Some(last)
}

/// The place at `point` if that can be walked to, or else the nearest that can.
fn nearest_place(mesh: &NavMesh, from: Place, point: Vec3) -> Place {
    mesh.locate(point).filter(|&place| mesh.connects(from, place)).unwrap_or_else(|| {
        let spots = mesh.spots_around(from).iter().copied();
        spots.min_by(|one, other| one.point.distance(point).total_cmp(&other.point.distance(point))).unwrap_or(from)
    })
}
