//! One player's place in the PVS: the cells that it can see, and the cells where it can be seen.
//!
//! Many times a second, a *refresh* finds both sets anew.

use boresight_shared::content::Content;
use boresight_shared::math::Vec3;
use boresight_shared::movement::{Body, Reach};
use boresight_shared::prefetch::prefetch;
use boresight_shared::time::Tick;

use super::super::subject::{Subject, body_radius_m};
use super::Pvs;
use super::reach_volume::{CellList, ReachVolume};

const REFRESH_PERIOD_S: f32 = 1.0 / 12.0;
/// An eye looks from this much further ahead than it can get, so that it has enough cells to find narrow gaps.
const LOOKAHEAD_MARGIN_S: f32 = 0.02;
/// The visible cells are rebuilt from nothing after this many refreshes, to drop those that the eye has left behind.
const REFRESHES_PER_REBUILD: u8 = 3;
/// A body is flooded from this share of its standing height, down to this far above its feet.
const WAIST_SHARE: f32 = 0.528;
const SHIN_M: f32 = 0.35;

#[derive(Debug, Default)]
pub struct Lookup {
    next_refresh: Tick,
    /// The cells that its body can reach before the next refresh. If this is empty, it could be anywhere.
    body_cells: CellList,
    /// A bit for each cell that it can see. If this is empty, every cell counts as visible.
    visible_cells: Vec<u64>,
    /// The eye cells whose rows are in `visible_cells`.
    merged_rows: CellList,
    refreshes_since_rebuild: u8,
}

/// Buffers that every refresh reuses.
#[derive(Debug, Default)]
pub struct Scratch {
    volume: ReachVolume,
    eye_cells: CellList,
}

impl Lookup {
    /// Finds the player's body cells and visible cells if that is due, and says whether it was.
    pub fn refresh(
        &mut self,
        pvs: &Pvs,
        content: &Content,
        tick: Tick,
        subject: &Subject,
        scratch: &mut Scratch,
    ) -> bool {
        let is_due = subject.has_just_spawned || tick >= self.next_refresh;
        let Some(body) = subject.body.filter(|_| is_due) else { return false };
        let rules = content.rules();
        let tick_s = rules.tick_rate.tick_s();
        let period = rules.tick_rate.ticks_in(REFRESH_PERIOD_S).max(1);
        self.next_refresh = subject.next_turn(tick, period);

        // One tick more, since a snapshot stays on screen into the next tick, or further if the next one is lost.
        scratch.flood_body(pvs, content, body, &subject.reach(content, body, (period + 1) as f32 * tick_s));
        scratch.volume.find_cells(&pvs.cells, |span| span.low, &mut self.body_cells);

        let lookahead_s = subject.lookahead_s(rules.tick_rate, period) + LOOKAHEAD_MARGIN_S;
        scratch.flood_eye(pvs, body, &subject.reach(content, body, lookahead_s));
        scratch.volume.find_cells(&pvs.cells, |span| span.lowest_eye, &mut scratch.eye_cells);
        self.add_visible_cells(pvs, &scratch.eye_cells, subject.has_just_spawned);
        true
    }

    pub fn may_see(&self, other: &Self) -> bool {
        other.body_cells.is_empty() || other.body_cells.iter().any(|&cell| self.sees_cell(cell))
    }

    /// Adds what can be seen from `eye_cells`. Reading rows is most of culling's cost, so only new ones are read.
    fn add_visible_cells(&mut self, pvs: &Pvs, eye_cells: &[u16], has_just_spawned: bool) {
        let is_stale = has_just_spawned || self.refreshes_since_rebuild >= REFRESHES_PER_REBUILD;
        if is_stale || eye_cells.is_empty() || self.visible_cells.is_empty() {
            self.visible_cells.clear();
            self.merged_rows.clear();
            self.refreshes_since_rebuild = 0;
        }
        self.refreshes_since_rebuild += 1;
        for cell in eye_cells {
            if self.merged_rows.contains(cell) {
                continue;
            }
            let Some(row) = pvs.row(*cell) else {
                // The row is not baked yet, so nothing can be ruled out.
                self.visible_cells.clear();
                return;
            };
            self.visible_cells.resize(pvs.cells.count().div_ceil(64), 0);
            row.add_to(&mut self.visible_cells);
            self.merged_rows.push(*cell);
        }
    }

    /// Begins to load what `self.may_see(other)` reads.
    pub fn prefetch_pair(&self, other: &Self) {
        if let Some(word) = other.body_cells.first().and_then(|&cell| self.visible_cells.get(usize::from(cell) / 64)) {
            prefetch(word);
        }
    }

    fn sees_cell(&self, cell: u16) -> bool {
        let word = self.visible_cells.get(usize::from(cell) / 64);
        word.is_none_or(|bits| bits >> (cell % 64) & 1 != 0)
    }
}

impl Scratch {
    /// Sets the volume to where the eye can get.
    fn flood_eye(&mut self, pvs: &Pvs, body: &Body, reach: &Reach) {
        // Under a low ceiling, the voxel nearest to the eye itself may lie above that ceiling.
        let start = body.upright_eye() - Vec3::UP * 0.1;
        self.flood(pvs, reach, start, [start + reach.least, body.upright_eye() + reach.most]);
    }

    /// Sets the volume to where any hitbox can get.
    fn flood_body(&mut self, pvs: &Pvs, content: &Content, body: &Body, reach: &Reach) {
        let radius_m = body_radius_m(content);
        let girth = Vec3::new(radius_m, 0.0, radius_m);
        let waist = body.feet + Vec3::UP * (WAIST_SHARE * body.stature.height_m(0.0));
        let least = body.feet + reach.least - girth + Vec3::UP * SHIN_M;
        self.flood(pvs, reach, waist, [least, body.upright_eye() + reach.most + girth]);
    }

    /// The table has cells only where feet take a player, so it says nothing of one who may be carried or thrown.
    fn flood(&mut self, pvs: &Pvs, reach: &Reach, start: Vec3, [least, most]: [Vec3; 2]) {
        if reach.is_on_foot {
            self.volume.flood(&pvs.grid, &pvs.cells, start, least, most)
        } else {
            self.volume.clear()
        }
    }
}
