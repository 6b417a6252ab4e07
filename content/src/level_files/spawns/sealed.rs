//! Finds spawn points that are sealed off from the rest, as in a crate or a thick wall.
//!
//! It floods the air around each one. So any opening counts as a way out, and the way that faces are wound does not
//! matter: a spawn is called sealed only if it surely is.

use std::collections::{BTreeMap, BTreeSet};

use boresight_shared::level::Level;
use boresight_shared::math::Vec3;

/// Narrower than a player, so that no doorway falls between two cells.
const CELL_M: f32 = 0.5;
/// Keeps the cells' centres off the round coordinates at which walls stand.
const CENTRE_SHARE: f32 = 0.47;
/// Air of more cells than this counts as open: 5,000 cubic metres.
const OPEN_CELLS: usize = 40_000;
/// For all spawns together. Those that are left count as open.
const MAX_CELLS: usize = 400_000;
/// A pocket seals its spawns in if others have this many times its room.
const CRAMPED_RATIO: usize = 4;
/// A pocket of up to 125 cubic metres is no level by itself, if the level around it is wider by that ratio.
const CLOSET_CELLS: usize = 1000;

type AirCell = [i32; 3];

/// A connected body of air.
struct Pocket {
    /// `usize::MAX` if it is open.
    cells: usize,
    is_closet: bool,
    spawns: usize,
}

struct Air<'a> {
    level: &'a Level,
    pockets: Vec<Pocket>,
    pocket_of_cell: BTreeMap<AirCell, usize>,
}

/// The pocket that stands for all open air.
const OPEN: usize = 0;

pub fn which_are_sealed(level: &Level, spawns: &[Vec3]) -> Vec<bool> {
    let pockets = vec![Pocket { cells: usize::MAX, is_closet: false, spawns: 0 }];
    let mut air = Air { level, pockets, pocket_of_cell: BTreeMap::new() };
    let homes: Vec<_> = spawns.iter().map(|&feet| air.pocket_around(feet + Vec3::UP)).collect();
    for &home in &homes {
        air.pockets[home].spawns += 1;
    }
    let most_cells = homes.iter().map(|&home| air.pockets[home].cells).max().unwrap_or(0);
    // An indoor level is one pocket, and the spawn on its roof is the odd one.
    let is_cramped = |pocket: &Pocket| pocket.cells < most_cells / CRAMPED_RATIO && 2 * pocket.spawns <= spawns.len();
    homes.iter().map(|&home| air.pockets[home].is_closet || is_cramped(&air.pockets[home])).collect()
}

impl Air<'_> {
    fn pocket_around(&mut self, chest: Vec3) -> usize {
        let start = chest.to_array().map(|part| libm::floorf(part / CELL_M) as i32);
        if !self.is_clear(chest, centre(start)) {
            return OPEN;
        }
        if let Some(&known) = self.pocket_of_cell.get(&start) {
            return known;
        }
        let fresh = self.pockets.len();
        let mut flooded = vec![start];
        self.pocket_of_cell.insert(start, fresh);
        if self.flood(&mut flooded, fresh) {
            self.pockets.push(Pocket { cells: flooded.len(), is_closet: self.is_closet(&flooded), spawns: 0 });
            return fresh;
        }
        self.pocket_of_cell.extend(flooded.into_iter().map(|cell| (cell, OPEN)));
        OPEN
    }

    /// Adds the cells that connect to those in `flooded`, and tells whether they come to an end.
    fn flood(&mut self, flooded: &mut Vec<AirCell>, pocket: usize) -> bool {
        let mut next = 0;
        while let Some(&cell) = flooded.get(next) {
            next += 1;
            let sees_sky = self.level.ray(centre(cell), Vec3::UP, f32::MAX, |_| true).is_none();
            if sees_sky || flooded.len() > OPEN_CELLS || self.pocket_of_cell.len() > MAX_CELLS {
                return false;
            }
            for (axis, step) in [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)] {
                let mut neighbour = cell;
                neighbour[axis] += step;
                let known = self.pocket_of_cell.get(&neighbour).copied();
                if known == Some(pocket) || !self.is_clear(centre(cell), centre(neighbour)) {
                    continue;
                }
                // An earlier flood that came to an end would have taken this cell too.
                if known.is_some() {
                    return false;
                }
                self.pocket_of_cell.insert(neighbour, pocket);
                flooded.push(neighbour);
            }
        }
        true
    }

    fn is_closet(&self, cells: &[AirCell]) -> bool {
        let (min, max) = self.level.bounds();
        let level_m2 = (max.x - min.x) * (max.z - min.z);
        let columns: BTreeSet<_> = cells.iter().map(|&[x, _, z]| (x, z)).collect();
        cells.len() <= CLOSET_CELLS && (CRAMPED_RATIO * columns.len()) as f32 * CELL_M * CELL_M < level_m2
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.level.ray(from, (to - from).normalized(), from.distance(to), |_| true).is_none()
    }
}

fn centre(cell: AirCell) -> Vec3 {
    cell.map(|index| (index as f32 + CENTRE_SHARE) * CELL_M).into()
}
