//! What culling keeps about one player: the cells that it can see, and the cells where it can be seen.

use boresight_shared::ids::{PlayerSet, Team, are_enemies};
use boresight_shared::math::Vec3;
use boresight_shared::time::Tick;

use super::pvs::Pvs;

/// The visible cells are rebuilt from nothing after this many refreshes, to drop those that the eye has left behind.
const REFRESHES_PER_REBUILD: u8 = 3;

#[derive(Debug, Default)]
pub struct Viewer {
    pub team: Option<Team>,
    /// Where its eye is, or was when it died.
    pub eye: Option<Vec3>,
    pub next_refresh: Tick,
    /// The cells that its body can reach before the next refresh. If this is empty, it could be anywhere.
    pub body_cells: Vec<u16>,
    /// The players whose `body_cells` it can see.
    pub in_pvs: PlayerSet,
    /// The players outside the PVS whom the last exact ray reached: one set for the head, and one for the waist.
    pub hit_by_ray: [PlayerSet; 2],
    /// The next exact ray: 0 to 127 for the head of that slot, and 128 to 255 for the waist.
    pub next_ray: u8,
    /// A bit for each cell that it can see. If this is empty, every cell counts as visible.
    visible_cells: Vec<u64>,
    /// The eye cells whose rows are in `visible_cells`.
    merged_rows: Vec<u16>,
    refreshes_since_rebuild: u8,
}

impl Viewer {
    /// The players that it may be sent.
    pub fn relevant(&self) -> PlayerSet {
        let [head, waist] = self.hit_by_ray;
        PlayerSet(self.in_pvs.0 | head.0 | waist.0)
    }

    /// Adds what can be seen from `eye_cells`. Reading rows is most of culling's cost, so only new ones are read.
    pub fn refresh_visible_cells(&mut self, pvs: &Pvs, eye_cells: &[u16], has_just_spawned: bool) {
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

    pub fn may_see(&self, other: &Self) -> bool {
        let is_team_mate = !are_enemies(self.team, other.team);
        is_team_mate || other.body_cells.is_empty() || other.body_cells.iter().any(|&cell| self.sees_cell(cell))
    }

    fn sees_cell(&self, cell: u16) -> bool {
        let word = self.visible_cells.get(usize::from(cell) / 64);
        word.is_none_or(|bits| bits >> (cell % 64) & 1 != 0)
    }
}
