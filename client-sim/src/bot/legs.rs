//! Follows a route, notices when that is getting nowhere, and turns a direction into keys.

use std::time::Duration;

use boresight_client::{Angles, Device, Input, Vec3};
use boresight_shared::math::{Limit, sin_cos_deg};
use boresight_shared::movement::{CROUCHED_HEIGHT_M, RADIUS_M, STANDING_HEIGHT_M};
use boresight_shared::rng::Draws;

use super::BotContext;
use super::roam::Roam;
use crate::nav::{NavMesh, Place};

const ARRIVED_M: f32 = 0.45;
/// From this near to a corner, the bot cuts it if the way to the next is clear.
const CUTTING_M: f32 = 1.5;
/// A bot that tries to walk and covers less than this within the time is blocked.
const PROGRESS_M: f32 = 0.25;
const PROGRESS_WITHIN: Duration = Duration::from_millis(400);
const DUCK_FOR: Duration = Duration::from_millis(1200);
/// The eyes run this far ahead along the route.
const LOOK_AHEAD_M: f32 = 4.0;

/// Where the feet are to go.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    /// Nowhere, to stand still.
    pub yaw: Option<f32>,
    pub jump: bool,
    pub duck: bool,
}

impl Stride {
    pub fn along(direction: Vec3) -> Self {
        Self { yaw: Some(Angles::towards(direction).yaw), ..Self::default() }
    }

    /// Sets the movement for a player who faces `facing_yaw`. A keyboard has only eight directions.
    pub fn press(self, facing_yaw: f32, device: Device, input: &mut Input) {
        let Some(yaw) = self.yaw else { return };
        let (sin, cos) = sin_cos_deg(yaw - facing_yaw);
        let key = |share: f32| if share.abs() > 0.383 { share.signum() } else { 0.0 };
        (input.forward, input.right) = if device == Device::Mouse { (key(cos), key(-sin)) } else { (cos, -sin) };
    }
}

#[derive(Debug, Default)]
pub struct Legs {
    /// The corners still to pass, the next one last.
    corners: Vec<Vec3>,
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

    /// The next stride towards the goal, which is dropped once it is reached or proves out of reach.
    pub fn follow(&mut self, context: &BotContext, footing: Option<(&NavMesh, Place)>, draws: &mut Draws) -> Stride {
        let Some((mesh, place)) = footing else {
            self.stray();
            let (yaw, jump) = self.roam.heading(context.content.level(), &context.camera.body, context.now, draws);
            return Stride { yaw: Some(yaw), jump, duck: false };
        };
        if let Some((yaw, _)) = self.sidestep.filter(|sidestep| context.now < sidestep.1) {
            return Stride { yaw: Some(yaw), ..Stride::default() };
        }
        if std::mem::take(&mut self.has_strayed) {
            self.corners = self.goal.and_then(|goal| mesh.route(place, goal)).unwrap_or_default();
            self.corners.reverse();
        }
        self.pass_corners(mesh, place, context.camera.body.feet);
        let Some(&corner) = self.corners.last() else {
            self.goal = None;
            return Stride::default();
        };
        let stride =
            Stride { duck: context.now < self.ducks_until, ..Stride::along(corner - context.camera.body.feet) };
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
    let ahead = Angles::new(stride.yaw.unwrap_or_default(), 0.0).direction() * RADIUS_M;
    let head = context.camera.body.feet + Vec3::UP * CROUCHED_HEIGHT_M;
    let needed_m = STANDING_HEIGHT_M - CROUCHED_HEIGHT_M + context.content.rules().movement.step_m;
    let is_low = |from: Vec3| context.content.level().ray(from, Vec3::UP, needed_m, |_| true).is_some();
    [head - ahead, head, head + ahead * 1.5].into_iter().any(is_low)
}
