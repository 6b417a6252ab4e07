//! Whether any straight line could lead from one room to another.
//!
//! All such lines lie in the shaft that joins the two rooms' boxes. Light is marched down that shaft, a slice at a
//! time, and may bend as it likes within a slice. If it dies out, every line is cut, by however many surfaces.

use super::lattice::{COLUMN_POINTS, Lattice, X, Y, Z, fill_column};
use super::room::{MAX_WIDTH, Room, shifted};

/// The widest slice, in points: that of a diagonal shaft between the widest rooms.
const MAX_SLICE: usize = 2 * MAX_WIDTH as usize + 8;

/// False only if no point of `to` can be seen from any point of `from`.
pub fn may_see(lattice: &Lattice, from: &Room, to: &Room) -> bool {
    if !from.is_known || !to.is_known {
        return true;
    }
    let gap = |axis: usize| (to.least[axis] - from.most[axis]).max(from.least[axis] - to.most[axis]);
    match (gap(X), gap(Z)) {
        (..=0, ..=0) => true,
        (along_x, along_z) if along_x >= along_z => march::<X, Z>(lattice, from, to),
        _ => march::<Z, X>(lattice, from, to),
    }
}

fn march<const AHEAD: usize, const ACROSS: usize>(lattice: &Lattice, from: &Room, to: &Room) -> bool {
    let forward = to.least[AHEAD] > from.most[AHEAD];
    let (step, ends) = if forward {
        (1, [&from.least, &from.most, &to.least, &to.most])
    } else {
        (-1, [&from.most, &from.least, &to.most, &to.least])
    };
    let [from_back, from_front, to_front, to_back] = ends.map(|end| end[AHEAD] * step);
    let (leading, trailing) = (1.0 / (to_back - from_front) as f32, 1.0 / (to_front - from_back) as f32);
    let place = |ahead: i32, across: i32| if AHEAD == X { (ahead * step, across) } else { (across, ahead * step) };

    let (mut slices, mut links) = ([[0; MAX_SLICE]; 2], [[0; 3]; MAX_SLICE]);
    let [mut lit, mut last] = slices.each_mut();
    let (mut last_first, mut last_width, mut last_floor) = (0, 0, 0);
    for ahead in from_back..=to_back {
        // The box slides from one room to the other, and meets this slice between these shares of its way.
        let shares =
            [(ahead as f32 - 0.5 - from_front as f32) * leading, (ahead as f32 + 0.5 - from_back as f32) * trailing];
        let [early, late] = shares.map(|share| share.clamp(0.0, 1.0));
        let span = |axis: usize| {
            let edge = |from: i32, to: i32, share: f32| from as f32 + (to - from) as f32 * share;
            let low = edge(from.least[axis], to.least[axis], early).min(edge(from.least[axis], to.least[axis], late));
            let high = edge(from.most[axis], to.most[axis], early).max(edge(from.most[axis], to.most[axis], late));
            (low as i32, (high + 0.99) as i32 - low as i32 + 1)
        };
        let ((first, width), (floor, height)) = (span(ACROSS), span(Y));
        if width as usize > MAX_SLICE || height > COLUMN_POINTS {
            return true;
        }
        let (width, mask) = (width as usize, (1 << height) - 1);

        let mut beside = 0;
        for (index, across) in (first..).take(width).enumerate() {
            let (x, z) = place(ahead, across);
            let mut open = lattice.open(x, floor, z);
            open[Y] &= mask >> 1;
            let behind = last[..last_width]
                .get((across - last_first) as usize)
                .map_or(0, |&behind| shifted(behind, last_floor, floor));
            // A link is stored at its lower end: in this slice when marching backwards, else in the last.
            let mut column = if forward { behind } else { behind & open[AHEAD] };
            if ahead <= from_front {
                column |= from.column(x, floor, z);
            }
            lit[index] = fill_column((column | beside) & mask, open[Y]);
            (beside, links[index]) = (lit[index] & open[ACROSS], open);
        }
        let (mut beside, mut any) = (0, 0);
        for index in (0..width).rev() {
            let gained = beside & links[index][ACROSS] & !lit[index];
            if gained != 0 {
                lit[index] = fill_column(lit[index] | gained, links[index][Y]);
            }
            let (x, z) = place(ahead, first + index as i32);
            if ahead >= to_front && lit[index] & to.column(x, floor, z) != 0 {
                return true;
            }
            beside = lit[index];
            if forward {
                lit[index] &= links[index][AHEAD];
            }
            any |= lit[index];
        }
        if any == 0 && ahead >= from_front {
            return false;
        }
        std::mem::swap(&mut lit, &mut last);
        (last_first, last_width, last_floor) = (first, width, floor);
    }
    false
}
