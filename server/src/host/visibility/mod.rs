//! Visibility culling: a client is sent only the enemies that it could come to see before newer news reaches it.
//!
//! Many times a second, each player gets the cells that its body could reach until the next time, and the cells
//! that can be seen from wherever its eye could get to. An enemy is sent if the two meet.

mod cells;
mod pvs;
mod ray_bundle;
mod reach_volume;
mod row;
#[cfg(test)]
mod tests;
mod voxel_grid;

use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::ids::{PlayerId, PlayerSet, Team};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::{Body, RADIUS_M};
use boresight_shared::rules::Rules;
use boresight_shared::time::{MOMENTS_PER_TICK, Tick};

pub use self::pvs::Pvs;
use self::reach_volume::ReachVolume;

/// A player's cells are renewed as seldom as keeps its eye's lookahead near this. A fast link leaves more time.
const LOOKAHEAD_S: f32 = 0.15;
const SHORTEST_TURN_S: f32 = 1.0 / 64.0;
const LONGEST_TURN_S: f32 = 1.0 / 12.0;
/// What can be seen from cells that the eye has left behind is forgotten after this many turns.
const TURNS_REMEMBERED: u8 = 3;
const TICKS_PER_RAY: u64 = 2;
const WAIST_BELOW_EYE_M: f32 = 0.6;
const REACH_PIECES: u32 = 6;
/// However fast its link, a client looks from enough cells to find narrow gaps.
const LEAST_LOOKAHEAD_S: f32 = 0.125;
/// A client that claims a slower link is shown no more than one with this delay.
const MAX_DELAY_S: f32 = 0.4;

/// A player in the match, as culling has to know it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub player: PlayerId,
    pub team: Option<Team>,
    /// `None` while it is dead.
    pub body: Option<&'a Body>,
    pub has_just_spawned: bool,
    /// How far its eye runs ahead of its view, in 256ths of a tick.
    pub delay: i64,
}

#[derive(Debug, Default)]
struct Viewer {
    team: Option<Team>,
    /// Where its eye is, or was when it died.
    eye: Option<Vec3>,
    /// A bit for each cell that it could come to see. Without any, nothing can be ruled out.
    seen: Vec<u64>,
    /// The cells that it was worked out from, and in how many turns.
    looked_from: Vec<u16>,
    looks: u8,
    next_turn: Tick,
    /// The cells that its body could reach. Without any, it could be anywhere.
    body_cells: Vec<u16>,
    /// Those whose cells it could come to see.
    allowed: PlayerSet,
    /// Those others whom the last ray to the head, and the last to the waist, found in sight all the same.
    spotted: [PlayerSet; 2],
    /// Counts on through the slots, once for each of the two rays.
    next_ray: u8,
}

#[derive(Debug)]
pub struct Visibility {
    /// `None` if culling is off.
    pvs: Option<Arc<Pvs>>,
    /// By slot.
    viewers: Vec<Viewer>,
    reach_volume: ReachVolume,
    eye_cells: Vec<u16>,
}

impl Visibility {
    pub fn new(pvs: Option<Arc<Pvs>>) -> Self {
        Self { pvs, viewers: Vec::new(), reach_volume: ReachVolume::default(), eye_cells: Vec::new() }
    }

    /// Whom a client may be sent, and where it perceives from. Before its first spawn it has no place.
    pub fn of(&self, player: PlayerId) -> (PlayerSet, Option<Vec3>) {
        let (allowed, eye) = self.viewers.get(player.index()).map_or((PlayerSet::EMPTY, None), |viewer_state| {
            (
                PlayerSet(viewer_state.allowed.0 | viewer_state.spotted[0].0 | viewer_state.spotted[1].0),
                viewer_state.eye,
            )
        });
        (if self.pvs.is_some() { allowed } else { PlayerSet(u128::MAX) }, eye)
    }

    pub fn forget(&mut self, player: PlayerId) {
        if let Some(viewer_state) = self.viewers.get_mut(player.index()) {
            *viewer_state = Viewer::default();
        }
    }

    /// Follows `tick`.
    pub fn update<'a>(&mut self, content: &Content, tick: Tick, subjects: impl Iterator<Item = Subject<'a>>) {
        let rules = content.rules();
        let tick_s = rules.tick_rate.tick_s();
        let [mut placed, mut living, mut renewed] = [PlayerSet::EMPTY; 3];
        for Subject { player, team, body, has_just_spawned, delay } in subjects {
            let slot = player.index();
            self.viewers.resize_with(self.viewers.len().max(slot + 1), Viewer::default);
            let viewer_state = &mut self.viewers[slot];
            viewer_state.eye = body.map(Body::eye).or(viewer_state.eye);
            viewer_state.team = team;
            placed.0 |= u128::from(viewer_state.eye.is_some()) << slot;
            let Some(body) = body else { continue };
            let Some(pvs) = &self.pvs else { continue };
            living.insert(player);
            if has_just_spawned || tick >= viewer_state.next_turn {
                let delay_s = (delay as f32 / MOMENTS_PER_TICK as f32 * tick_s).at_most(MAX_DELAY_S);
                let period =
                    rules.tick_rate.ticks_in((LOOKAHEAD_S - delay_s).clamp(SHORTEST_TURN_S, LONGEST_TURN_S)).max(1);
                // Turns fall in different ticks for different slots.
                viewer_state.next_turn = tick + (period - (tick.0 + slot as u64) % period);
                // A snapshot stays on screen into the next tick, or further if that one's is lost.
                flood_body_reach(&mut self.reach_volume, pvs, rules, body, (period + 1) as f32 * tick_s);
                self.reach_volume.find_cells(&pvs.cells, |span| span.low, &mut viewer_state.body_cells);
                let lookahead_s = ((period - 1) as f32 * tick_s + delay_s).at_least(LEAST_LOOKAHEAD_S);
                flood_eye_reach(&mut self.reach_volume, pvs, rules, body, lookahead_s);
                self.reach_volume.find_cells(&pvs.cells, |span| span.lowest_eye, &mut self.eye_cells);
                viewer_state.look_from(pvs, &self.eye_cells, has_just_spawned);
                renewed.insert(player);
            }
        }
        for viewer in placed.iter() {
            let viewer_state = &self.viewers[viewer.index()];
            let targets = if renewed.contains(viewer) { living } else { renewed };
            let seen: PlayerSet =
                targets.iter().filter(|target| viewer_state.may_see(&self.viewers[target.index()])).collect();
            self.viewers[viewer.index()].allowed = PlayerSet(viewer_state.allowed.0 & !targets.0 | seen.0);
            if (tick.0 + u64::from(viewer.0)).is_multiple_of(TICKS_PER_RAY) {
                self.cast_ray(content, viewer, living);
            }
        }
    }

    /// A gap can be too fine for the lattice, as in a fence. So an exact ray goes to each hidden enemy in turn.
    fn cast_ray(&mut self, content: &Content, viewer: PlayerId, living: PlayerSet) {
        let viewer_state = &mut self.viewers[viewer.index()];
        let hidden = living.0 & !viewer_state.allowed.0;
        for spotted in &mut viewer_state.spotted {
            spotted.0 &= hidden;
        }
        let Some(eye) = viewer_state.eye.filter(|_| hidden != 0) else { return };
        let turn = viewer_state
            .next_ray
            .wrapping_add(hidden.rotate_right(viewer_state.next_ray.into()).trailing_zeros() as u8);
        let target = PlayerId(turn % 128);
        let ray = usize::from(turn / 128);
        viewer_state.next_ray = turn.wrapping_add(1);
        let point = self.viewers[target.index()].eye.map(|head| head - Vec3::UP * [0.0, WAIST_BELOW_EYE_M][ray]);
        let spotted = &mut self.viewers[viewer.index()].spotted[ray];
        if point.is_some_and(|point| content.level().in_sight(eye, point)) {
            spotted.insert(target)
        } else {
            spotted.remove(target)
        }
    }
}

fn flood_eye_reach(reach_volume: &mut ReachVolume, pvs: &Pvs, rules: &Rules, body: &Body, seconds: f32) {
    // The eye itself is too near a low ceiling for its nearest point to be under it.
    let (least, most) = reach(rules, body, seconds);
    let start = body.eye() - Vec3::UP * 0.1;
    reach_volume.flood(&pvs.grid, start, start + least, body.eye() + most);
}

fn flood_body_reach(reach_volume: &mut ReachVolume, pvs: &Pvs, rules: &Rules, body: &Body, seconds: f32) {
    let (least, most) = reach(rules, body, seconds);
    let sizes = &rules.hitboxes;
    let radius_m = RADIUS_M
        .at_least(0.24 + sizes.arm_radius_m.at_least(sizes.leg_radius_m))
        .at_least(0.1 + sizes.torso_radius_m.at_least(sizes.head_radius_m));
    let girth = Vec3::new(radius_m, 0.0, radius_m);
    let waist = body.feet + Vec3::UP * 0.95;
    reach_volume.flood(&pvs.grid, waist, waist + least - girth - Vec3::UP * 0.6, body.eye() + most + girth);
}

impl Viewer {
    /// Reading rows is most of culling's cost, so most turns only add those of new cells.
    fn look_from(&mut self, pvs: &Pvs, cells: &[u16], is_afresh: bool) {
        if is_afresh || cells.is_empty() || self.seen.is_empty() || self.looks >= TURNS_REMEMBERED {
            self.seen.clear();
            self.looked_from.clear();
            self.looks = 0;
        }
        self.looks += 1;
        for cell in cells {
            if !self.looked_from.contains(cell) {
                let Some(row) = pvs.row(*cell) else { return self.seen.clear() };
                self.seen.resize(pvs.cells.count().div_ceil(64), 0);
                row.add_to(&mut self.seen);
                self.looked_from.push(*cell);
            }
        }
    }

    fn may_see(&self, other: &Self) -> bool {
        let is_seen =
            |&cell: &u16| self.seen.get(usize::from(cell) / 64).is_none_or(|bits| bits >> (cell % 64) & 1 != 0);
        (self.team.is_some() && self.team == other.team)
            || other.body_cells.is_empty()
            || other.body_cells.iter().any(is_seen)
    }
}

/// The box of offsets that a body's feet can reach within `seconds`. Stairs need no room, as cells follow the floor.
fn reach(rules: &Rules, body: &Body, seconds: f32) -> (Vec3, Vec3) {
    let moves = &rules.movement;
    let top_mps = moves.run_mps.at_least(moves.walk_mps).at_least(moves.crouch_mps);
    let piece_s = seconds / REACH_PIECES as f32;
    let tick_s = rules.tick_rate.tick_s();
    let farthest = |speed_mps: f32| {
        let (distance_m, end_mps) = (0..REACH_PIECES).fold((0.0, speed_mps), |(distance_m, before_mps), _| {
            let push_mps2 =
                (moves.acceleration_mps2 - moves.friction_per_s * before_mps).at_least(moves.air_acceleration_mps2);
            let after_mps = (before_mps + push_mps2 * piece_s).at_most(top_mps.at_least(before_mps));
            (distance_m + (before_mps + after_mps) / 2.0 * piece_s, after_mps)
        });
        // A tick moves a body at the speed that it has at the tick's end.
        (distance_m + (end_mps - speed_mps) * tick_s / 2.0).at_least(0.0)
    };
    let Vec3 { x, y, z } = body.velocity;
    let jump_mps = (2.0 * moves.gravity_mps2 * moves.jump_m).sqrt();
    let rising_s = seconds.at_most(jump_mps / moves.gravity_mps2);
    let jump_m = (jump_mps - moves.gravity_mps2 * rising_s / 2.0) * rising_s;
    let fall_m = (moves.gravity_mps2 * seconds / 2.0 - y.at_most(0.0)) * seconds;
    (Vec3::new(-farthest(-x), -fall_m, -farthest(-z)), Vec3::new(farthest(x), jump_m, farthest(z)))
}
