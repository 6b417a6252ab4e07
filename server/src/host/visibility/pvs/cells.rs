//! The space that players can get to from the spawn points, cut into cells.
//!
//! Each column of the voxel grid is cut into *spans*. One runs from each floor to the head of a jumping player, and
//! more are stacked above it where a player can fall from a ledge. A *cell* is a group of connected spans a few columns
//! wide, so no wall runs through it.

use std::collections::VecDeque;
use std::ops::Range;

use boresight_shared::math::{Limit, Vec3};
use boresight_shared::prefetch::prefetch;
use boresight_shared::rules::MovementRules;

use super::row::Row;
use super::voxel_grid::{VoxelGrid, X, Y, Z};

/// The PVS has a bit for each pair of cells, so it takes up to 18 MiB. A larger level gets wider cells.
const MAX_CELLS: usize = 12_000;
const _: () = assert!(MAX_CELLS <= Row::MAX_CELLS);
/// Cells are numbered in squares with this many to a side, so that neighbours share a word of a row.
const SQUARE_CELLS: i32 = 8;
/// With more, cells would be so wide that they hide little.
const MAX_SPANS: usize = 300_000;
/// How far out from a ledge the air has spans. A player beyond that is not culled.
const LEAP_M: f32 = 2.0;
/// Neighbours whose floors differ by more voxels than this are in different cells.
const LEVEL_WITHIN: i32 = 3;
const TALLEST_SPAN: i32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub x: i32,
    pub z: i32,
    /// The lowest voxel.
    pub low: i32,
    /// The lowest voxel at which an eye can be.
    pub lowest_eye: i32,
    /// The highest voxel.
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
    /// The lowest and the highest voxel of the spans that have a floor.
    pub heights: (i32, i32),
    /// The highest voxel of any span.
    pub top: i32,
    depth: i32,
    /// Sorted by column.
    spans: Vec<Span>,
    /// For each column, the index of its first span.
    column_starts: Vec<u32>,
    /// For each cell, its indices in `spans`.
    members: Vec<Vec<u32>>,
}

impl Cells {
    /// `None` if there is too much space for any size of cell.
    pub fn new(grid: &VoxelGrid, rules: &MovementRules, spawns: &[Vec3]) -> Option<Self> {
        let mut flood = Flood::new(grid, rules);
        let starts: Vec<_> =
            spawns.iter().filter_map(|&feet| flood.reach(grid.nearest(feet + Vec3::UP), flood.leap)).collect();
        flood.spread()?;
        let (mut spans, edges) = without_dead_ends(flood.spans, flood.edges, starts);
        let least_width = ((spans.len() / MAX_CELLS) as f32).sqrt().at_least(2.0) as i32;
        let width = (least_width..64).find(|&width| number_cells(&mut spans, &edges, width))?;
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

    /// The spans of one column.
    #[inline]
    pub fn column(&self, x: i32, z: i32) -> &[Span] {
        let column = (x * self.depth + z) as usize;
        &self.spans[self.column_starts[column] as usize..self.column_starts[column + 1] as usize]
    }

    pub fn prefetch_columns(&self, x: i32, z: Range<i32>) {
        let first_span = |z: i32| self.column_starts[(x * self.depth + z) as usize] as usize;
        prefetch(&self.spans[first_span(z.start)..first_span(z.end)]);
    }

    /// One of a cell's spans. Successive values of `number` cycle through them.
    pub fn span_of(&self, cell: u16, number: usize) -> &Span {
        let members = &self.members[usize::from(cell)];
        &self.spans[members[number % members.len()] as usize]
    }
}

/// Leaves out the spans with no way back to a spawn point, such as the hollow under a level with a hole in it.
fn without_dead_ends(spans: Vec<Span>, mut edges: Vec<(u32, u32)>, mut open: Vec<u32>) -> (Vec<Span>, Vec<(u32, u32)>) {
    edges.sort_unstable();
    let mut kept = Vec::new();
    let mut places = vec![None; spans.len()];
    while let Some(index) = open.pop() {
        if places[index as usize].is_none() {
            places[index as usize] = Some(kept.len() as u32);
            kept.push(spans[index as usize]);
            let first = edges.partition_point(|edge| edge.0 < index);
            open.extend(edges[first..].iter().take_while(|edge| edge.0 == index).map(|edge| edge.1));
        }
    }
    let edges = edges.into_iter().filter_map(|(to, from)| places[to as usize].zip(places[from as usize]));
    (kept, edges.collect())
}

/// Joins spans into cells by union-find, and numbers them. Returns false if there are too many at this width.
fn number_cells(spans: &mut [Span], edges: &[(u32, u32)], width: i32) -> bool {
    let mut parents: Vec<_> = (0..spans.len() as u32).collect();
    let root_of = |parents: &mut [u32], mut span: u32| {
        while parents[span as usize] != span {
            parents[span as usize] = parents[parents[span as usize] as usize];
            span = parents[span as usize];
        }
        span
    };
    for &(from, to) in edges {
        let one = spans[from as usize];
        let other = spans[to as usize];
        let is_level = (one.low - other.low).abs() <= LEVEL_WITHIN;
        if is_level && (one.x / width, one.z / width) == (other.x / width, other.z / width) {
            let one = root_of(&mut parents, from);
            let other = root_of(&mut parents, to);
            parents[one.max(other) as usize] = one.min(other);
        }
    }
    let mut roots: Vec<_> = (0..spans.len()).filter(|&index| parents[index] as usize == index).collect();
    if roots.len() > MAX_CELLS {
        return false;
    }
    let side = SQUARE_CELLS * width;
    roots.sort_by_key(|&index| (spans[index].x / side, spans[index].z / side, spans[index].low));
    for (cell, index) in (0..).zip(roots) {
        spans[index].cell = cell;
    }
    for index in 0..spans.len() {
        spans[index].cell = spans[root_of(&mut parents, index as u32) as usize].cell;
    }
    true
}

/// Finds the spans. Heights and distances are in voxels.
struct Flood<'a> {
    grid: &'a VoxelGrid,
    span_height: i32,
    least_eye: i32,
    climb: i32,
    leap: u8,
    spans: Vec<Span>,
    /// By span.
    leaps: Vec<Leap>,
    /// For each column, the spans that have been found in it.
    found: Vec<Vec<u32>>,
    open: VecDeque<u32>,
    /// Pairs of spans, as (to, from): a player can get to the first from the second.
    edges: Vec<(u32, u32)>,
}

/// The longest leap that enters a span.
#[derive(Clone, Copy)]
struct Leap {
    /// How many more columns it can cross.
    left: u8,
    /// The height at which it enters.
    entered_at: i32,
}

impl<'a> Flood<'a> {
    fn new(grid: &'a VoxelGrid, rules: &MovementRules) -> Self {
        let voxels = |metres: f32| (metres / grid.spacing_m()) as i32;
        Self {
            grid,
            span_height: (voxels(rules.height_m + rules.jump_m) + 1).min(TALLEST_SPAN),
            least_eye: voxels(rules.stature().eye_m(1.0)),
            climb: voxels(rules.jump_m + rules.step_m),
            leap: voxels(LEAP_M) as u8,
            spans: Vec::new(),
            leaps: Vec::new(),
            found: vec![Vec::new(); (grid.size()[X] * grid.size()[Z]) as usize],
            open: VecDeque::new(),
            edges: Vec::new(),
        }
    }

    /// `None` if there are too many spans.
    fn spread(&mut self) -> Option<()> {
        while let Some(index) = self.open.pop_front() {
            let Span { x, z, low, lowest_eye, high, .. } = self.spans[index as usize];
            let Leap { left: leap_left, entered_at } = self.leaps[index as usize];
            let is_air = self.spans[index as usize].is_air();
            if is_air && low > 0 {
                let below = self.reach([x, low - 1, z], leap_left);
                self.edges.extend(below.map(|below| (below, index)));
            }
            for (axis, step) in [(X, 1), (X, -1), (Z, 1), (Z, -1)].into_iter().filter(|_| leap_left > 0) {
                // From a floor, a player moves on crouched, or climbs. Nobody climbs in the air.
                for y in if is_air { [entered_at; 2] } else { [lowest_eye, high.min(low + self.climb)] } {
                    let from = [x, y, z];
                    let mut to = [x, y, z];
                    to[axis] += step;
                    if self.grid.contains(to) && self.grid.wide(if step > 0 { from } else { to }, axis) & 1 != 0 {
                        let edge = self.reach(to, leap_left - 1).map(|other| (other, index));
                        self.edges.extend(edge.filter(|edge| self.edges.last() != Some(edge)));
                    }
                }
            }
            if self.spans.len() > MAX_SPANS {
                return None;
            }
        }
        Some(())
    }

    /// Adds the span that holds `point`, if a body has room there.
    fn reach(&mut self, point: [i32; 3], leap_left: u8) -> Option<u32> {
        if !self.grid.contains(point) {
            return None;
        }
        let [x, y, z] = point;
        let floor = self.grid.floor_under(point);
        let low = y - (y - floor) % self.span_height;
        let is_air = low > floor || floor == 0;
        let leap_left = if is_air { leap_left } else { self.leap };
        let column = &mut self.found[(x * self.grid.size()[Z] + z) as usize];
        if let Some(&index) = column.iter().find(|&&index| self.spans[index as usize].low == low) {
            if self.leaps[index as usize].left < leap_left {
                self.leaps[index as usize] = Leap { left: leap_left, entered_at: y };
                self.open.push_back(index);
            }
            return Some(index);
        }
        let headroom = self.grid.open(x, low, z)[Y].trailing_ones() as i32;
        let high = (low + headroom.min(self.span_height - 1)).min(self.grid.size()[Y] - 1);
        let lowest_eye = if is_air { low } else { (low + self.least_eye - 1).max(low + 1) };
        if lowest_eye > high {
            return None;
        }
        let index = self.spans.len() as u32;
        self.spans.push(Span { x, z, low, lowest_eye, high, cell: 0 });
        self.leaps.push(Leap { left: leap_left, entered_at: y });
        column.push(index);
        self.open.push_back(index);
        Some(index)
    }
}
