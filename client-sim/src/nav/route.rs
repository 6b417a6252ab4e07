//! The way between two places: a search over the polygons, pulled taut around the corners.

use boresight_shared::math::{Limit, Vec3};

use super::polygon::leftness;
use super::{NavMesh, Place};

/// Routes keep this much further from corners than the mesh does, as far as there is room.
const BERTH_M: f32 = 0.35;

/// The right and the left end of a way from one polygon into the next.
type Gate = (Vec3, Vec3);

impl NavMesh {
    /// The corners of the way, ending with `to`, if there is one on foot.
    pub fn route(&self, from: Place, to: Place) -> Option<Vec<Vec3>> {
        let mut gates = self.connects(from, to).then(|| self.gates(from, to))??;
        gates.push((to.point, to.point));
        Some(pull_taut(from.point, &gates))
    }

    fn gates(&self, from: Place, to: Place) -> Option<Vec<Gate>> {
        let gate = |(before, after): (usize, usize)| {
            self.polygons[before].edges().find(|edge| edge.2 == Some(after)).map(|(right, left, _)| (right, left))
        };
        // A node is the crossing from one polygon into another, and lies in the middle of their common edge.
        let point = |node| gate(node).map_or(from.point, |(right, left): Gate| right.lerp(left, 0.5));
        let centimetres = |one: Vec3, other: Vec3| (one.distance(other) * 100.0) as u32;
        let onwards = |&node: &(usize, usize)| {
            let here = point(node);
            self.polygons[node.1].edges().filter_map(move |(right, left, beyond)| {
                let beyond = beyond.filter(|&beyond| beyond != node.0)?;
                Some(((node.1, beyond), centimetres(here, right.lerp(left, 0.5))))
            })
        };
        let start = (from.polygon, from.polygon);
        let left_to_go = |&node: &_| centimetres(point(node), to.point);
        let (nodes, _) = pathfinding::directed::astar::astar(&start, onwards, left_to_go, |node| node.1 == to.polygon)?;
        Some(nodes.into_iter().filter_map(gate).map(narrowed).collect())
    }
}

fn narrowed((right, left): Gate) -> Gate {
    let share = (BERTH_M / right.distance(left).at_least(1e-3)).at_most(0.45);
    (right.lerp(left, share), left.lerp(right, share))
}

/// The funnel algorithm. The last gate is the goal.
fn pull_taut(start: Vec3, gates: &[Gate]) -> Vec<Vec3> {
    let mut corners = Vec::new();
    let mut apex = start;
    let mut first = 0;
    while first < gates.len() {
        let mut right = first;
        let mut left = first;
        let mut bend = None;
        for (index, gate) in gates.iter().enumerate().skip(first + 1) {
            if leftness(apex, gates[left].1, gate.0) > 0.0 {
                bend = Some((left, gates[left].1));
            } else if leftness(apex, gates[right].0, gate.1) < 0.0 {
                bend = Some((right, gates[right].0));
            }
            if bend.is_some() {
                break;
            }
            if leftness(apex, gates[right].0, gate.0) >= 0.0 {
                right = index;
            }
            if leftness(apex, gates[left].1, gate.1) <= 0.0 {
                left = index;
            }
        }
        let (index, corner) = bend.unwrap_or((gates.len() - 1, gates[gates.len() - 1].0));
        corners.push(corner);
        apex = corner;
        first = index + 1;
    }
    corners
}
