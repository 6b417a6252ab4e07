//! The space that players can get to from the spawn points, cut into cells.
//!
//! Each column of the lattice is cut into spans: one from each floor to the head of a jumping player, and more above
//! it where one can fall from a ledge. A cell is the spans that connect within a few columns, so no wall runs through it.

use std::collections::VecDeque;

use boresight_shared::math::{Limit, Vec3};
use boresight_shared::movement::{CROUCHED_HEIGHT_M, EYE_DROP_M, STANDING_HEIGHT_M};
use boresight_shared::rules::MovementRules;

use super::row::Row;
use super::voxel_grid::{VoxelGrid, X, Y, Z};

/// A bit for each pair of cells then takes up to 18 MiB. A larger level gets wider cells.
const MAX_CELLS: usize = 12_000;
const _: () = assert!(MAX_CELLS <= Row::MAX_CELLS);
/// Cells are numbered by squares with so many to a side, which fill about one word of a row.
const SQUARE_CELLS: i32 = 8;
const MAX_SPANS: usize = 4_000_000;
/// How far from a ledge the air counts. A player beyond that is not culled.
const LEAP_M: f32 = 2.0;
/// Neighbours whose floors differ by more points than this are in different cells.
const LEVEL_WITHIN: i32 = 3;
const TALLEST_SPAN: i32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub x: i32,
    pub z: i32,
    /// The lowest point, the lowest at which an eye can be, and the highest.
    pub low: i32,
    pub lowest_eye: i32,
    pub high: i32,
    pub cell: u16,
}

impl Span {
    fn is_air(&self) -> bool {
        self.lowest_eye == self.low
    }
}

#[derive(Debug)]
pub struct Cells {
    /// How many columns wide a cell is at most.
    pub width: i32,
    /// The lowest and the highest point of the spans that have a floor.
    pub heights: (i32, i32),
    /// The highest point of any span.
    pub top: i32,
    depth: i32,
    /// In the order of their columns, with where each column's begin.
    spans: Vec<Span>,
    column_starts: Vec<u32>,
    /// For each cell, its places in `spans`.
    members: Vec<Vec<u32>>,
}

impl Cells {
    /// `None` if there is too much space for any size of cell.
    pub fn new(grid: &VoxelGrid, rules: &MovementRules, spawns: &[Vec3]) -> Option<Self> {
        let mut flood = Flood::new(grid, rules);
        let starts: Vec<_> =
            spawns.iter().filter_map(|&feet| flood.reach(grid.nearest(feet + Vec3::UP), flood.leap)).collect();
        flood.spread()?;
        let (mut spans, ways) = without_traps(flood.spans, flood.ways, starts);
        let least_width = ((spans.len() / MAX_CELLS) as f32).sqrt().at_least(2.0) as i32;
        let width = (least_width..64).find(|&width| group(&mut spans, &ways, width))?;
        spans.sort_by_key(|span| (span.x, span.z));
        let [length, _, depth] = grid.size();
        let mut members = Vec::new();
        let mut column_starts = vec![0; (length * depth + 1) as usize];
        for (index, span) in spans.iter().enumerate() {
            column_starts[(span.x * depth + span.z + 1) as usize] += 1;
            members.resize(members.len().max(usize::from(span.cell) + 1), Vec::new());
            members[usize::from(span.cell)].push(index as u32);
        }
        for column in 1..column_starts.len() {
            column_starts[column] += column_starts[column - 1];
        }
        let floored = spans.iter().filter(|span| !span.is_air());
        let heights = (floored.clone().map(|span| span.low).min()?, floored.map(|span| span.high).max()?);
        let top = spans.iter().map(|span| span.high).max()?;
        Some(Self { width, heights, top, depth, spans, column_starts, members })
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// One span of each cell.
    pub fn samples(&self) -> impl Iterator<Item = &Span> {
        self.members.iter().map(|members| &self.spans[members[0] as usize])
    }

    /// The spans of a column of the lattice.
    #[inline]
    pub fn column(&self, x: i32, z: i32) -> &[Span] {
        let column = (x * self.depth + z) as usize;
        &self.spans[self.column_starts[column] as usize..self.column_starts[column + 1] as usize]
    }

    /// One of a cell's spans. As `turn` counts up, each comes round.
    pub fn span_of(&self, cell: u16, turn: usize) -> &Span {
        let members = &self.members[usize::from(cell)];
        &self.spans[members[turn % members.len()] as usize]
    }
}

/// Leaves out the spans with no way back to a spawn point, such as the hollow under a level with a hole in it.
fn without_traps(spans: Vec<Span>, mut ways: Vec<(u32, u32)>, mut open: Vec<u32>) -> (Vec<Span>, Vec<(u32, u32)>) {
    ways.sort_unstable();
    let mut kept = Vec::new();
    let mut places = vec![None; spans.len()];
    while let Some(index) = open.pop() {
        if places[index as usize].is_none() {
            places[index as usize] = Some(kept.len() as u32);
            kept.push(spans[index as usize]);
            let first = ways.partition_point(|way| way.0 < index);
            open.extend(ways[first..].iter().take_while(|way| way.0 == index).map(|way| way.1));
        }
    }
    let ways = ways.into_iter().filter_map(|(to, from)| places[to as usize].zip(places[from as usize]));
    (kept, ways.collect())
}

/// Numbers the cells, unless there are too many at this width.
fn group(spans: &mut [Span], ways: &[(u32, u32)], width: i32) -> bool {
    let mut leaders: Vec<_> = (0..spans.len() as u32).collect();
    let leader_of = |leaders: &mut [u32], mut span: u32| {
        while leaders[span as usize] != span {
            leaders[span as usize] = leaders[leaders[span as usize] as usize];
            span = leaders[span as usize];
        }
        span
    };
    for &(from, to) in ways {
        let one = spans[from as usize];
        let other = spans[to as usize];
        let is_level = (one.low - other.low).abs() <= LEVEL_WITHIN;
        if is_level && (one.x / width, one.z / width) == (other.x / width, other.z / width) {
            let one = leader_of(&mut leaders, from);
            let other = leader_of(&mut leaders, to);
            leaders[one.max(other) as usize] = one.min(other);
        }
    }
    let mut firsts: Vec<_> = (0..spans.len()).filter(|&index| leaders[index] as usize == index).collect();
    if firsts.len() > MAX_CELLS {
        return false;
    }
    let side = SQUARE_CELLS * width;
    firsts.sort_by_key(|&index| (spans[index].x / side, spans[index].z / side, spans[index].low));
    for (cell, index) in (0..).zip(firsts) {
        spans[index].cell = cell;
    }
    for index in 0..spans.len() {
        spans[index].cell = spans[leader_of(&mut leaders, index as u32) as usize].cell;
    }
    true
}

/// Finds the spans. Heights and distances are in points.
struct Flood<'a> {
    grid: &'a VoxelGrid,
    span_height: i32,
    least_eye: i32,
    climb: i32,
    leap: u8,
    spans: Vec<Span>,
    /// For each span, how much further the air counts from it, and the height at which it was entered.
    leaps: Vec<(u8, i32)>,
    /// For each column, the spans that have been found in it.
    found: Vec<Vec<u32>>,
    open: VecDeque<u32>,
    /// Each span with one that it can be reached from.
    ways: Vec<(u32, u32)>,
}

impl<'a> Flood<'a> {
    fn new(grid: &'a VoxelGrid, rules: &MovementRules) -> Self {
        let points = |metres: f32| (metres / grid.spacing_m()) as i32;
        Self {
            grid,
            span_height: (points(STANDING_HEIGHT_M + rules.jump_m) + 1).min(TALLEST_SPAN),
            least_eye: points(CROUCHED_HEIGHT_M - EYE_DROP_M),
            climb: points(rules.jump_m + rules.step_m),
            leap: points(LEAP_M) as u8,
            spans: Vec::new(),
            leaps: Vec::new(),
            found: vec![Vec::new(); (grid.size()[X] * grid.size()[Z]) as usize],
            open: VecDeque::new(),
            ways: Vec::new(),
        }
    }

    fn spread(&mut self) -> Option<()> {
        while let Some(index) = self.open.pop_front() {
            let Span { x, z, low, lowest_eye, high, .. } = self.spans[index as usize];
            let (leap_left, entered_at) = self.leaps[index as usize];
            let is_air = self.spans[index as usize].is_air();
            if is_air && low > 0 {
                let below = self.reach([x, low - 1, z], leap_left);
                self.ways.extend(below.map(|below| (below, index)));
            }
            for (axis, step) in [(X, 1), (X, -1), (Z, 1), (Z, -1)].into_iter().filter(|_| leap_left > 0) {
                // From a floor, one goes on crouched or climbs. Nobody climbs in the air.
                for y in if is_air { [entered_at; 2] } else { [lowest_eye, high.min(low + self.climb)] } {
                    let from = [x, y, z];
                    let mut to = [x, y, z];
                    to[axis] += step;
                    if self.grid.contains(to) && self.grid.wide(if step > 0 { from } else { to }, axis) & 1 != 0 {
                        let way = self.reach(to, leap_left - 1).map(|other| (other, index));
                        self.ways.extend(way.filter(|way| self.ways.last() != Some(way)));
                    }
                }
            }
            (self.spans.len() <= MAX_SPANS).then_some(())?;
        }
        Some(())
    }

    /// Adds the span that holds `point`, if a body has room there.
    fn reach(&mut self, point: [i32; 3], leap_left: u8) -> Option<u32> {
        let [x, y, z] = Some(point).filter(|&point| self.grid.contains(point))?;
        let floor = self.grid.floor_under(point);
        let low = y - (y - floor) % self.span_height;
        let is_air = low > floor || floor == 0;
        let leap_left = if is_air { leap_left } else { self.leap };
        let column = &mut self.found[(x * self.grid.size()[Z] + z) as usize];
        if let Some(&index) = column.iter().find(|&&index| self.spans[index as usize].low == low) {
            if self.leaps[index as usize].0 < leap_left {
                self.leaps[index as usize] = (leap_left, y);
                self.open.push_back(index);
            }
            return Some(index);
        }
        let headroom = self.grid.open(x, low, z)[Y].trailing_ones() as i32;
        let high = (low + headroom.min(self.span_height - 1)).min(self.grid.size()[Y] - 1);
        let lowest_eye = if is_air { low } else { (low + self.least_eye - 1).max(low + 1) };
        let index = Some(self.spans.len() as u32).filter(|_| lowest_eye <= high)?;
        self.spans.push(Span { x, z, low, lowest_eye, high, cell: 0 });
        self.leaps.push((leap_left, y));
        column.push(index);
        self.open.push_back(index);
        Some(index)
    }
}
