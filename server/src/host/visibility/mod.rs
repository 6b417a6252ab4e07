//! Visibility culling: a client is sent only the enemies that it could see before a newer snapshot reaches it.
//!
//! The level is cut into cells, and the potentially visible set (PVS) says which cells can be seen from each. Many
//! times a second, a *refresh* finds two sets of cells for a player: those that its body can reach before the next
//! refresh, and those that are visible from anywhere its eye can reach. A client is sent an enemy if its visible cells
//! include one of the enemy's body cells.

mod cells;
mod pvs;
mod ray_bundle;
mod reach_volume;
mod row;
#[cfg(test)]
mod tests;
mod viewer;
mod voxel_grid;

use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::ids::{PlayerId, PlayerSet, Team};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::{Body, RADIUS_M, Reach};
use boresight_shared::rules::Rules;
use boresight_shared::time::{MOMENTS_PER_TICK, Tick};

pub use self::pvs::Pvs;
use self::reach_volume::ReachVolume;
use self::viewer::Viewer;

/// An eye's lookahead is its client's delay plus the refresh period. The period is chosen to keep the sum near this,
/// so a client on a fast link is refreshed less often.
const TARGET_LOOKAHEAD_S: f32 = 0.15;
const MIN_REFRESH_PERIOD_S: f32 = 1.0 / 64.0;
const MAX_REFRESH_PERIOD_S: f32 = 1.0 / 12.0;
/// However fast its link, a client looks from enough cells to find narrow gaps.
const MIN_LOOKAHEAD_S: f32 = 0.125;
/// A client that claims a slower link is shown no more than one with this delay.
const MAX_DELAY_S: f32 = 0.4;
const TICKS_PER_RAY: u64 = 2;
/// How far below the eye the exact rays aim: at the head, and at the waist.
const RAY_DROPS_M: [f32; 2] = [0.0, 0.6];

/// A player in the match, as culling has to know it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub player: PlayerId,
    pub team: Option<Team>,
    /// `None` while it is dead.
    pub body: Option<&'a Body>,
    pub has_just_spawned: bool,
    /// How far its predicted eye runs ahead of its view time, in 256ths of a tick.
    pub delay: i64,
}

/// Which players each client of one match may be sent.
#[derive(Debug)]
pub struct Visibility {
    /// `None` if culling is off.
    pvs: Option<Arc<Pvs>>,
    /// By slot.
    viewers: Vec<Viewer>,
    scratch: Scratch,
}

/// Buffers that every refresh reuses.
#[derive(Debug, Default)]
struct Scratch {
    volume: ReachVolume,
    eye_cells: Vec<u16>,
}

impl Visibility {
    pub fn new(pvs: Option<Arc<Pvs>>) -> Self {
        Self { pvs, viewers: Vec::new(), scratch: Scratch::default() }
    }

    /// The players that a client may be sent, and its eye. It has no eye before its first spawn.
    pub fn of(&self, player: PlayerId) -> (PlayerSet, Option<Vec3>) {
        let viewer = self.viewers.get(player.index());
        let relevant = match self.pvs {
            Some(_) => viewer.map_or(PlayerSet::EMPTY, Viewer::relevant),
            None => PlayerSet(u128::MAX),
        };
        (relevant, viewer.and_then(|viewer| viewer.eye))
    }

    /// Clears a slot for its next player.
    pub fn forget(&mut self, player: PlayerId) {
        if let Some(viewer) = self.viewers.get_mut(player.index()) {
            *viewer = Viewer::default();
        }
    }

    /// Takes in the players as they are after `tick`.
    pub fn update<'a>(&mut self, content: &Content, tick: Tick, subjects: impl Iterator<Item = Subject<'a>>) {
        let mut with_eye = PlayerSet::EMPTY;
        let mut living = PlayerSet::EMPTY;
        let mut refreshed = PlayerSet::EMPTY;
        for subject in subjects {
            let slot = subject.player.index();
            self.viewers.resize_with(self.viewers.len().max(slot + 1), Viewer::default);
            let viewer = &mut self.viewers[slot];
            viewer.eye = subject.body.map(Body::eye).or(viewer.eye);
            viewer.team = subject.team;
            if viewer.eye.is_some() {
                with_eye.insert(subject.player);
            }
            let Some(body) = subject.body else { continue };
            let Some(pvs) = &self.pvs else { continue };
            living.insert(subject.player);
            if subject.has_just_spawned || tick >= viewer.next_refresh {
                self.scratch.refresh(viewer, pvs, content.rules(), tick, &subject, body);
                refreshed.insert(subject.player);
            }
        }
        for player in with_eye.iter() {
            // A pair's answer can change only if one of the two was refreshed.
            let targets = if refreshed.contains(player) { living } else { refreshed };
            self.test_against_pvs(player, targets);
            if (tick.0 + u64::from(player.0)).is_multiple_of(TICKS_PER_RAY) {
                self.cast_ray(content, player, living);
            }
        }
    }

    fn test_against_pvs(&mut self, player: PlayerId, targets: PlayerSet) {
        let viewer = &self.viewers[player.index()];
        let visible: PlayerSet =
            targets.iter().filter(|target| viewer.may_see(&self.viewers[target.index()])).collect();
        let untested = viewer.in_pvs.0 & !targets.0;
        self.viewers[player.index()].in_pvs = PlayerSet(untested | visible.0);
    }

    /// Casts one exact ray, to the next hidden enemy. It finds gaps too fine for the voxel grid, as in a fence.
    fn cast_ray(&mut self, content: &Content, player: PlayerId, living: PlayerSet) {
        let viewer = &mut self.viewers[player.index()];
        let hidden = living.0 & !viewer.in_pvs.0;
        for hit in &mut viewer.hit_by_ray {
            hit.0 &= hidden;
        }
        let Some(eye) = viewer.eye.filter(|_| hidden != 0) else { return };
        let slots_to_skip = hidden.rotate_right(viewer.next_ray.into()).trailing_zeros() as u8;
        let ray = viewer.next_ray.wrapping_add(slots_to_skip);
        viewer.next_ray = ray.wrapping_add(1);

        let target = PlayerId(ray % 128);
        let part = usize::from(ray / 128);
        let point = self.viewers[target.index()].eye.map(|head| head - Vec3::UP * RAY_DROPS_M[part]);
        let hit = &mut self.viewers[player.index()].hit_by_ray[part];
        if point.is_some_and(|point| content.level().in_sight(eye, point)) {
            hit.insert(target);
        } else {
            hit.remove(target);
        }
    }
}

impl Scratch {
    /// Finds a player's body cells and visible cells, and schedules its next refresh.
    fn refresh(&mut self, viewer: &mut Viewer, pvs: &Pvs, rules: &Rules, tick: Tick, subject: &Subject, body: &Body) {
        let tick_s = rules.tick_rate.tick_s();
        let delay_s = (subject.delay as f32 / MOMENTS_PER_TICK as f32 * tick_s).at_most(MAX_DELAY_S);
        let period_s = (TARGET_LOOKAHEAD_S - delay_s).clamp(MIN_REFRESH_PERIOD_S, MAX_REFRESH_PERIOD_S);
        let period = rules.tick_rate.ticks_in(period_s).max(1);
        // Different slots are refreshed in different ticks, which spreads the cost.
        let phase = (tick.0 + u64::from(subject.player.0)) % period;
        viewer.next_refresh = tick + (period - phase);

        // One tick more, since a snapshot stays on screen into the next tick, or further if the next one is lost.
        self.flood_body(pvs, rules, body, (period + 1) as f32 * tick_s);
        self.volume.find_cells(&pvs.cells, |span| span.low, &mut viewer.body_cells);

        let lookahead_s = ((period - 1) as f32 * tick_s + delay_s).at_least(MIN_LOOKAHEAD_S);
        self.flood_eye(pvs, rules, body, lookahead_s);
        self.volume.find_cells(&pvs.cells, |span| span.lowest_eye, &mut self.eye_cells);
        viewer.refresh_visible_cells(pvs, &self.eye_cells, subject.has_just_spawned);
    }

    /// Sets the volume to where the eye can get within `seconds`.
    fn flood_eye(&mut self, pvs: &Pvs, rules: &Rules, body: &Body, seconds: f32) {
        let reach = Reach::of(body, &rules.movement, rules.tick_rate.tick_s(), seconds);
        // Under a low ceiling, the voxel nearest to the eye itself may lie above that ceiling.
        let start = body.eye() - Vec3::UP * 0.1;
        self.volume.flood(&pvs.grid, start, start + reach.least, body.eye() + reach.most);
    }

    /// Sets the volume to where any hitbox can get within `seconds`.
    fn flood_body(&mut self, pvs: &Pvs, rules: &Rules, body: &Body, seconds: f32) {
        let reach = Reach::of(body, &rules.movement, rules.tick_rate.tick_s(), seconds);
        let sizes = &rules.hitboxes;
        let limbs_m = 0.24 + sizes.arm_radius_m.at_least(sizes.leg_radius_m);
        let trunk_m = 0.1 + sizes.torso_radius_m.at_least(sizes.head_radius_m);
        let radius_m = RADIUS_M.at_least(limbs_m).at_least(trunk_m);
        let girth = Vec3::new(radius_m, 0.0, radius_m);
        let waist = body.feet + Vec3::UP * 0.95;
        let least = waist + reach.least - girth - Vec3::UP * 0.6;
        let most = body.eye() + reach.most + girth;
        self.volume.flood(&pvs.grid, waist, least, most);
    }
}
