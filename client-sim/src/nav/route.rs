//! The way between two places: a search over the polygons, pulled taut around the corners.

use boresight_shared::math::{Limit, Vec3};

use super::polygon::leftness;
use super::{Link, NavMesh, Place};

/// Routes keep this much further from corners than the mesh does, as far as there is room.
const BERTH_M: f32 = 0.35;

/// The right and the left end of a way from one polygon into the next.
type Gate = (Vec3, Vec3);

/// A link takes more time and more risk than a walk of its length.
const LINK_TOLL_CM: u32 = 300;

/// A way, as far as it is a walk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// The corners, ending with the goal or with the start of the link.
    pub corners: Vec<Vec3>,
    /// The link that comes next, if the walk does not reach the goal.
    pub link: Option<Link>,
}

/// A way into a polygon.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Start,
    /// From the first polygon into the second, in the middle of their common edge.
    Gate(usize, usize),
    Link(usize),
}

impl NavMesh {
    /// The way to `to`, up to its first link.
    pub fn route(&self, from: Place, to: Place) -> Option<Route> {
        let nodes = self.connects(from, to).then(|| self.search(from, to))??;
        let link =
            nodes.iter().find_map(|&node| if let Node::Link(link) = node { Some(self.links[link]) } else { None });
        let mut gates: Vec<_> = nodes.into_iter().skip(1).map_while(|node| self.gate(node)).map(narrowed).collect();
        let end = link.map_or(to, |link| link.from).point;
        gates.push((end, end));
        Some(Route { corners: pull_taut(from.point, &gates), link })
    }

    fn gate(&self, node: Node) -> Option<Gate> {
        let Node::Gate(before, after) = node else { return None };
        self.polygons[before].edges().find(|edge| edge.2 == Some(after)).map(|(right, left, _)| (right, left))
    }

    fn search(&self, from: Place, to: Place) -> Option<Vec<Node>> {
        let place = |node: Node| match node {
            Node::Start => from,
            Node::Gate(_, polygon) => {
                Place { point: self.gate(node).map_or(from.point, |(right, left)| right.lerp(left, 0.5)), polygon }
            }
            Node::Link(link) => self.links[link].to,
        };
        let centimetres = |one: Vec3, other: Vec3| (one.distance(other) * 100.0) as u32;
        let onwards = |&node: &Node| {
            let here = place(node);
            let walks = self.polygons[here.polygon].edges().filter_map(move |(right, left, beyond)| {
                let beyond = beyond.filter(|&beyond| node != Node::Gate(beyond, here.polygon))?;
                Some((Node::Gate(here.polygon, beyond), centimetres(here.point, right.lerp(left, 0.5))))
            });
            let links = self.links.iter().enumerate().filter(move |(_, link)| link.from.polygon == here.polygon);
            walks.chain(links.map(move |(index, Link { from, to, .. })| {
                (
                    Node::Link(index),
                    centimetres(here.point, from.point) + centimetres(from.point, to.point) + LINK_TOLL_CM,
                )
            }))
        };
        let left_to_go = |&node: &Node| centimetres(place(node).point, to.point);
        let is_there = |&node: &Node| place(node).polygon == to.polygon;
        pathfinding::directed::astar::astar(&Node::Start, onwards, left_to_go, is_there).map(|(nodes, _)| nodes)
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
