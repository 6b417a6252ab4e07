//! The move step among things that move: movers carry and push a body, and other players give way only so far.

use super::{Body, MAX_PIECES, MoveContext, PIECE_M, speeds};
use crate::command::{Buttons, Command};
use crate::ids::PlayerId;
use crate::level::{LevelHistory, LevelView, Mover, MoverId, boxes_meet};
use crate::math::{Angles, Limit, Vec3, lerp};
use crate::pose::View;
use crate::time::{MOMENTS_PER_TICK, Moment};

/// Bodies that overlap by this share of their width, or more, part at [`PARTING_MPS`].
const FIRM_OVERLAP: f32 = 0.4;
const PARTING_MPS: f32 = 2.0;
/// A rider's eye catches up with its place at this speed, plus this share of the gap a second.
const CATCH_UP_MPS: f32 = 2.0;
const CATCH_UP_PER_S: f32 = 8.0;

/// What moves around a body during one step.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    /// The movers.
    pub level: &'a LevelHistory,
    /// When the step begins and ends.
    pub span: [Moment; 2],
    /// Whose body it is.
    pub player: PlayerId,
    /// The poses that its command was shown.
    pub others: Option<View<'a>>,
}

impl MoveContext<'_> {
    /// Advances `body` by one command. If a mover leaves it no room, it stays where it is, and that mover is returned.
    pub fn step_among(
        &mut self,
        body: &mut Body,
        command: &Command,
        speed_scale: f32,
        around: &Surroundings,
    ) -> Option<MoverId> {
        let [from, to] = around.span;
        let dt_s = to.since(from) as f32 / MOMENTS_PER_TICK as f32 * around.level.rate().tick_s();
        let ridden = body.mover;
        let crusher = self.meet_movers(body, around, dt_s);
        if crusher.is_some() {
            body.velocity = Vec3::ZERO;
            self.crouch(body, command.buttons.has(Buttons::CROUCH), dt_s);
        } else {
            self.steer(body, command, speed_scale, dt_s);
            if let Some(others) = around.others.filter(|_| self.rules.collision) {
                self.give_way(body, around.player, others);
            }
            self.advance(body, command, dt_s);
        }
        if body.mover != ridden {
            change_footing(body, ridden, around, dt_s);
        }
        self.lag_eye(body, around.level.at(command.view.moment()), around.level.at(to), dt_s);
        crusher
    }

    /// Moves the movers through the step in short pieces. They carry a rider, and push a body that is in their way.
    fn meet_movers(&mut self, body: &mut Body, around: &Surroundings, dt_s: f32) -> Option<MoverId> {
        self.nearby.clear_movers();
        if self.level.movers().is_empty() {
            return None;
        }
        let [from, to] = around.span;
        let margin_m = self.rules.radius_m + self.rules.step_m + self.rules.lean_m + 0.2;
        let margin = Vec3::splat(margin_m + (body.velocity.length() + speeds::top_mps(self.rules)) * dt_s);
        let space = |feet: Vec3| (feet - margin, feet + margin + Vec3::UP * self.rules.height_m);
        let start = space(body.feet);
        let is_near = |mover: &Mover| boxes_meet(mover.swept_bounds(), start);
        let is_moving = |id| around.level.progress(id, from).moments != around.level.progress(id, to).moments;
        let moving = around.level.at(to).movers_where(is_near).filter(|shown| is_moving(shown.id));
        let top_mps = moving.map(|shown| shown.mover.top_mps()).fold(0.0, f32::at_least);
        let pieces = i64::from(((top_mps * dt_s / PIECE_M) as u32).min(MAX_PIECES - 1) + 1);

        for piece in 0..pieces {
            let [before, after] = [piece, piece + 1].map(|part| around.level.at(from + to.since(from) * part / pieces));
            self.nearby.place_movers(after, space(body.feet));
            if top_mps == 0.0 {
                break;
            }
            let carried = body.mover.map_or(Vec3::ZERO, |id| carried_by(id, before, after, body.feet));
            let crusher = self.give_way_to_movers(body, carried, top_mps * dt_s / pieces as f32);
            if let Some(crusher) = crusher.filter(|&id| is_moving(id)) {
                self.nearby.place_movers(around.level.at(to), space(body.feet));
                return Some(crusher);
            }
        }
        None
    }

    /// Carries the body by `carried`, and pushes it out of movers that have come up to `moved_m` into it.
    fn give_way_to_movers(&mut self, body: &mut Body, carried: Vec3, moved_m: f32) -> Option<MoverId> {
        // A wall can hold a rider back while its platform slides on, but a ceiling leaves it nowhere to go.
        let has_moved = carried != Vec3::ZERO
            && (self.shift_within(body, carried, moved_m) || self.shift_within(body, Vec3::UP * carried.y, moved_m));
        if has_moved {
            return None;
        }
        if carried.y > 0.0 {
            return body.mover;
        }
        let pusher = self.wall(body.feet, body.height())?.mover;
        if self.shift_within(body, Vec3::ZERO, moved_m) {
            return None;
        }
        if !body.grounded && self.shift_within(body, Vec3::UP * -moved_m, moved_m) {
            body.velocity.y = body.velocity.y.at_most(0.0);
            return None;
        }
        pusher
    }

    /// Slows a body that presses into another, and parts the two if they overlap far.
    fn give_way(&self, body: &mut Body, player: PlayerId, others: View) {
        let width_m = 2.0 * self.rules.radius_m;
        let top_mps = speeds::top_mps(self.rules);
        for (other, pose) in others.near(body.feet, width_m).filter(|&(other, _)| other != player) {
            let away = (body.feet - pose.feet).flat();
            let is_level = body.feet.y < pose.feet.y + pose.height() && pose.feet.y < body.feet.y + body.height();
            let overlap = 1.0 - away.length() / width_m;
            if overlap <= 0.0 || !is_level {
                continue;
            }
            let aside = || Angles::new(if player < other { 0.0 } else { 180.0 }, 0.0).direction();
            let outward = Some(away.normalized()).filter(|&outward| outward != Vec3::ZERO).unwrap_or_else(aside);
            let least_mps = lerp(-top_mps, PARTING_MPS, (overlap / FIRM_OVERLAP).at_most(1.0));
            body.velocity += outward * (least_mps - body.velocity.dot(outward)).at_least(0.0);
        }
    }

    /// Keeps a rider's eye on its mover as that is shown, which is earlier than where the body rides it.
    fn lag_eye(&mut self, body: &mut Body, shown: LevelView, now: LevelView, dt_s: f32) {
        let wanted = body.mover.map_or(Vec3::ZERO, |id| carried_by(id, now, shown, body.feet));
        if wanted == Vec3::ZERO && body.ride_lag == Vec3::ZERO {
            return;
        }
        let gap = wanted - body.ride_lag;
        let mover_mps = body.mover.and_then(|id| now.mover(id)).map_or(0.0, |it| it.mover.top_mps());
        let most_m = (mover_mps + CATCH_UP_MPS + CATCH_UP_PER_S * gap.length()) * dt_s;
        let lag = if gap.length() <= most_m { wanted } else { body.ride_lag + gap.normalized() * most_m };

        body.ride_lag = Vec3::ZERO;
        let clear_m = lag.length() + super::EYE_RADIUS_M;
        let wall = self.level.ray(body.eye(), lag.normalized(), clear_m, |_| true);
        body.ride_lag = wall.map_or(lag, |hit| lag.normalized() * (hit.distance_m - super::EYE_RADIUS_M).at_least(0.0));
    }
}

/// How far a mover takes a point on it between two views.
fn carried_by(id: MoverId, from: LevelView, to: LevelView, point: Vec3) -> Vec3 {
    match from.mover(id).zip(to.mover(id)) {
        Some((from, to)) if from.transform != to.transform => {
            to.transform.point(from.transform.closed_point(point)) - point
        }
        _ => Vec3::ZERO,
    }
}

/// A rider's velocity is relative to its mover, so it gains the mover's as it leaves, and loses it as it lands.
fn change_footing(body: &mut Body, left: Option<MoverId>, around: &Surroundings, dt_s: f32) {
    let [from, to] = around.span.map(|moment| around.level.at(moment));
    let stride = |mover: Option<MoverId>| mover.map_or(Vec3::ZERO, |id| carried_by(id, from, to, body.feet).flat());
    body.velocity += (stride(left) - stride(body.mover)) * (1.0 / dt_s);
}
