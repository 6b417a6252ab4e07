//! Follows a route, and notices when that is getting nowhere.

use std::time::Duration;

use boresight_client::{Angles, Vec3};
use boresight_shared::level::{MoverStart, ShownMover};
use boresight_shared::math::Limit;
use boresight_shared::rng::Draws;

use super::BotContext;
use super::passage::Passage;
use super::roam::Roam;
use super::stride::Stride;
use crate::nav::{Link, NavMesh, Place};

const ARRIVED_M: f32 = 0.45;
/// From this near to a corner, the bot cuts it if the way to the next is clear.
const CUTTING_M: f32 = 1.5;
/// A bot that tries to walk and covers less than this within the time is blocked.
const PROGRESS_M: f32 = 0.25;
const PROGRESS_WITHIN: Duration = Duration::from_millis(400);
const DUCK_FOR: Duration = Duration::from_millis(1200);
/// The eyes run this far ahead along the route.
const LOOK_AHEAD_M: f32 = 4.0;

/// How near a shut door has to be for a bot to wait for it, and the longest that it waits.
const DOOR_M: f32 = 1.5;
const DOOR_WAIT: Duration = Duration::from_secs(6);

#[derive(Debug, Default)]
pub struct Legs {
    /// The corners still to pass, the next one last.
    corners: Vec<Vec3>,
    /// The link that follows them.
    link: Option<Link>,
    passage: Option<Passage>,
    at_door_since: Option<Duration>,
    goal: Option<Place>,
    /// Whether the bot has left the route, which has to be found anew.
    has_strayed: bool,
    progress: Option<(Vec3, Duration)>,
    times_blocked: u8,
    sidestep: Option<(f32, Duration)>,
    ducks_until: Duration,
    roam: Roam,
}

impl Legs {
    pub fn goal(&self) -> Option<Place> {
        self.goal
    }

    pub fn go_to(&mut self, goal: Place) {
        self.goal = Some(goal);
        self.has_strayed = true;
        self.times_blocked = 0;
    }

    /// Notes that something else moves the bot for now.
    pub fn stray(&mut self) {
        self.has_strayed = true;
        self.progress = None;
    }

    /// The next stride over the link that is being taken. That comes before all else, since it is off the mesh.
    pub fn pass_link(&mut self, context: &BotContext) -> Option<Stride> {
        let stride = self.passage.as_mut()?.stride(context);
        if stride.is_none() {
            self.passage = None;
            self.stray();
        }
        stride
    }

    /// The next stride towards the goal, which is dropped once it is reached or proves out of reach.
    pub fn follow(&mut self, context: &BotContext, footing: Option<(&NavMesh, Place)>, draws: &mut Draws) -> Stride {
        let Some((mesh, place)) = footing else {
            self.stray();
            let (yaw, jump) = self.roam.heading(context.content.level(), &context.camera.body, context.now, draws);
            return Stride { yaw: Some(yaw), jump, ..Stride::default() };
        };
        if let Some((yaw, _)) = self.sidestep.filter(|sidestep| context.now < sidestep.1) {
            return Stride { yaw: Some(yaw), ..Stride::default() };
        }
        if std::mem::take(&mut self.has_strayed) {
            let route = self.goal.and_then(|goal| mesh.route(place, goal)).unwrap_or_default();
            (self.corners, self.link) = (route.corners, route.link);
            self.corners.reverse();
        }
        self.pass_corners(mesh, place, context.camera.body.feet);
        let Some(&corner) = self.corners.last() else {
            self.passage = self.link.take().map(|link| Passage::begin(context, link));
            self.goal.take_if(|_| self.passage.is_none());
            return self.pass_link(context).unwrap_or_default();
        };
        let stride =
            Stride { duck: context.now < self.ducks_until, ..Stride::along(corner - context.camera.body.feet) };
        if let Some(door) = self.door_to_wait_for(context, corner) {
            self.progress = None;
            let is_shut = door.mover.start() == MoverStart::Use && !door.is_opening;
            return Stride { uses: is_shut && context.is_tap_down(), ..stride };
        }
        if self.is_blocked(context) { self.break_free(context, stride, draws) } else { stride }
    }

    /// The direction in which a walking player looks.
    pub fn gaze(&self, feet: Vec3) -> Option<Angles> {
        let mut point = feet;
        let mut left_m = LOOK_AHEAD_M;
        for &corner in self.corners.iter().rev() {
            let length_m = point.distance(corner).at_least(1e-3);
            point = point.lerp(corner, (left_m / length_m).at_most(1.0));
            left_m -= length_m;
            if left_m <= 0.0 {
                break;
            }
        }
        let gaze =
            (!self.has_strayed && (point - feet).flat().length() > 1.0).then(|| Angles::towards(point - feet))?;
        Some(Angles::new(gaze.yaw, gaze.pitch * 0.5))
    }

    fn pass_corners(&mut self, mesh: &NavMesh, place: Place, feet: Vec3) {
        while let [.., corner] = self.corners[..] {
            let gap_m = (corner - feet).flat().length();
            let after = self.corners.iter().rev().nth(1);
            let can_cut = || after.is_some_and(|&after| mesh.walk(place, after - place.point).is_some());
            if gap_m > ARRIVED_M && (gap_m > CUTTING_M || !can_cut()) {
                // After a fall, the corner is overhead.
                self.has_strayed |= gap_m < CUTTING_M && (corner.y - feet.y).abs() > 2.5;
                break;
            }
            self.corners.pop();
        }
    }

    fn door_to_wait_for<'a>(&mut self, context: &BotContext<'a>, corner: Vec3) -> Option<ShownMover<'a>> {
        let body = context.camera.body;
        let chest = body.feet + Vec3::UP * (0.7 * body.height());
        let hit = context.level.mover_ray(chest, (corner - body.feet).flat().normalized(), DOOR_M, |_| true);
        let will_open =
            |door: &ShownMover| door.open_share < 1.0 && !door.mover.spins() && door.mover.start() != MoverStart::Mode;
        let door = hit.and_then(|hit| context.level.mover(hit.mover?)).filter(will_open);
        self.at_door_since = door.map(|_| self.at_door_since.unwrap_or(context.now));
        door.filter(|_| self.at_door_since.is_some_and(|since| context.now < since + DOOR_WAIT))
    }

    fn is_blocked(&mut self, context: &BotContext) -> bool {
        let feet = context.camera.body.feet;
        let (from, since) = *self.progress.get_or_insert((feet, context.now));
        if context.now < since + PROGRESS_WITHIN {
            return false;
        }
        self.progress = Some((feet, context.now));
        (feet - from).flat().length() < PROGRESS_M
    }

    /// Ducks or jumps first, then steps aside, and in the end gives the goal up.
    fn break_free(&mut self, context: &BotContext, stride: Stride, draws: &mut Draws) -> Stride {
        self.times_blocked = self.times_blocked.saturating_add(1);
        self.has_strayed = true;
        if !stride.duck && is_ceiling_low(context, stride) {
            self.ducks_until = context.now + DUCK_FOR;
            return Stride { duck: true, ..stride };
        }
        if self.times_blocked > 1 {
            let turn = draws.between(70.0, 150.0) * if draws.chance(0.5) { 1.0 } else { -1.0 };
            self.sidestep = stride.yaw.map(|yaw| (yaw + turn, context.after(draws, 0.2, 0.4)));
            self.goal.take_if(|_| self.times_blocked > 2);
        }
        Stride { jump: true, ..stride }
    }
}

/// Whether a standing body would lack headroom on a step just ahead.
fn is_ceiling_low(context: &BotContext, stride: Stride) -> bool {
    let rules = &context.content.rules().movement;
    let ahead = Angles::new(stride.yaw.unwrap_or_default(), 0.0).direction() * rules.radius_m;
    let head = context.camera.body.feet + Vec3::UP * rules.crouched_height_m;
    let needed_m = rules.height_m - rules.crouched_height_m + rules.step_m;
    let is_low = |from: Vec3| context.content.level().ray(from, Vec3::UP, needed_m, |_| true).is_some();
    [head - ahead, head, head + ahead * 1.5].into_iter().any(is_low)
}
