//! Joins the polygons of neighbouring tiles. Their edges need not match, so each is split where another overlaps it.

use std::collections::BTreeMap;

use boresight_shared::math::{Limit, Vec3};

use super::polygon::Outline;

/// Allows for rounding at the edge of the largest level.
const ON_SEAM_M: f32 = 0.02;
const LEAST_OVERLAP_M: f32 = 0.1;

/// One side of one tile: the axis that crosses it, and its place in the tiling along that axis and along itself.
type Seam = (usize, i32, i32);

/// An edge with nothing beyond it yet.
#[derive(Clone, Copy)]
struct Edge {
    polygon: usize,
    corner: usize,
    from: Vec3,
    to: Vec3,
}

/// The part of an edge, as shares of its length, that has another polygon beyond it.
struct Opening {
    start: f32,
    end: f32,
    beyond: usize,
}

/// Links the edges that face each other on the seams of tiles which begin at `origin`.
pub(super) fn stitch(outlines: &mut [Outline], origin: Vec3, tile_m: f32, climb_m: f32) {
    let mut seams = BTreeMap::<Seam, Vec<Edge>>::new();
    for (polygon, outline) in outlines.iter().enumerate() {
        for (corner, &(from, _)) in outline.iter().enumerate().filter(|(_, (_, beyond))| beyond.is_none()) {
            let edge = Edge { polygon, corner, from, to: outline[(corner + 1) % outline.len()].0 };
            if let Some(seam) = edge.seam(origin, tile_m) {
                seams.entry(seam).or_default().push(edge);
            }
        }
    }
    let mut openings = BTreeMap::new();
    for edges in seams.values() {
        for edge in edges {
            let found: Vec<_> = edges.iter().filter_map(|other| edge.opening_to(other, climb_m)).collect();
            openings.insert((edge.polygon, edge.corner), (*edge, found));
        }
    }
    // From the last corner back, so that a split moves no corner that is yet to come.
    for (edge, found) in openings.into_values().rev() {
        outlines[edge.polygon].splice(edge.corner..=edge.corner, edge.split(found));
    }
}

impl Edge {
    fn seam(&self, origin: Vec3, tile_m: f32) -> Option<Seam> {
        let [from, to] = [self.from, self.to].map(|end| (end - origin).to_array());
        [(0, 2), (2, 0)].into_iter().find_map(|(across, along)| {
            let line = libm::roundf(from[across] / tile_m);
            let is_on_line = [from, to].iter().all(|end| (end[across] - line * tile_m).abs() < ON_SEAM_M);
            is_on_line.then(|| (across, line as i32, (from[along].midpoint(to[along]) / tile_m) as i32))
        })
    }

    /// How far along it a point of the seam lies, from 0 to 1 within its ends.
    fn share_at(&self, point: Vec3) -> f32 {
        let along = (self.to - self.from).flat();
        (point - self.from).dot(along) / along.dot(along).at_least(1e-9)
    }

    fn at(&self, share: f32) -> Vec3 {
        self.from.lerp(self.to, share)
    }

    /// An edge that faces this one runs the other way.
    fn opening_to(&self, other: &Self, climb_m: f32) -> Option<Opening> {
        let start = self.share_at(other.to).at_least(0.0);
        let end = self.share_at(other.from).at_most(1.0);
        let overlap_m = (end - start) * (self.to - self.from).flat().length();
        let middle = self.at(start.midpoint(end));
        let rise_m = (other.at(other.share_at(middle)).y - middle.y).abs();
        (overlap_m >= LEAST_OVERLAP_M && rise_m <= climb_m).then_some(Opening { start, end, beyond: other.polygon })
    }

    /// The corners that take the place of its first one.
    fn split(&self, mut openings: Vec<Opening>) -> Outline {
        openings.sort_by(|one, other| one.start.total_cmp(&other.start));
        let least_gap = ON_SEAM_M / self.from.distance(self.to).at_least(ON_SEAM_M);
        let mut corners = Vec::new();
        let mut reached = 0.0;
        for Opening { start, end, beyond } in openings {
            if start > reached + least_gap {
                corners.push((self.at(reached), None));
                reached = start;
            }
            if end > reached {
                corners.push((self.at(reached), Some(beyond)));
                reached = end;
            }
        }
        if corners.is_empty() || reached + least_gap < 1.0 {
            corners.push((self.at(reached), None));
        }
        corners
    }
}
