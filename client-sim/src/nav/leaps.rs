//! Finds the jumps and drops that join the islands on which a match is played. The move step tries each one.

use std::collections::{BTreeSet, VecDeque};

use boresight_shared::command::{Buttons, Command};
use boresight_shared::level::Level;
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::movement::{Body, MoveContext, Nearby};
use boresight_shared::rules::MovementRules;

use super::links::{Crossing, Link};
use super::{NavMesh, Place, squares_within};

/// A bot comes up to an edge at an angle, or slowed by its weapon.
const SPEED_SHARE: f32 = 0.8;
const STEP_S: f32 = 1.0 / 32.0;
const MOST_STEPS: u32 = 64;
/// The run-up to an edge takes this many steps at most.
const RUN_UP_STEPS: u32 = 10;
/// No leap goes further, seen from above.
const FARTHEST_M: f32 = 4.0;
/// The leaps from one island lie this far apart.
const APART_M: f32 = 3.0;
const MOST_TRIES: usize = 4000;

/// The leaps that lie on the shortest ways between islands with a spawn point, a place or a fixture.
pub(super) fn needed(mesh: &NavMesh, level: &Level, rules: &MovementRules) -> Vec<Link> {
    let anchors = anchors(mesh, level);
    if anchors.len() < 2 {
        return Vec::new();
    }
    let mut leaps = explore(mesh, &anchors, MoveContext { level, rules, nearby: &mut Nearby::default() });
    let all = [&leaps[..], &mesh.links].concat();
    let mut hops = BTreeSet::new();
    for &start in &anchors {
        let parents = pathfinding::directed::dijkstra::dijkstra_all(&start, |&island| {
            mesh.islands_after(&all, island).map(|next| (next, 1))
        });
        for anchor in anchors.iter().filter(|anchor| parents.contains_key(anchor)) {
            let way = pathfinding::directed::dijkstra::build_path(anchor, &parents);
            hops.extend(way.array_windows().copied());
        }
    }
    leaps.retain(|leap| hops.contains(&[mesh.island(leap.from), mesh.island(leap.to)]));
    leaps
}

fn anchors(mesh: &NavMesh, level: &Level) -> BTreeSet<usize> {
    let spawns = level.spawns().iter().map(|spawn| spawn.feet);
    let markers = level.markers().iter().map(|marker| marker.at);
    let zones = level.zones().iter().map(|zone| Vec3 { y: zone.min.y, ..zone.min.lerp(zone.max, 0.5) });
    let places = spawns.chain(markers).chain(zones).filter_map(|point| mesh.locate(point));
    places.chain(mesh.links.iter().flat_map(|link| [link.from, link.to])).map(|place| mesh.island(place)).collect()
}

/// Tries the open edges of the anchors, and of each island that a leap leads to.
fn explore(mesh: &NavMesh, anchors: &BTreeSet<usize>, mut mover: MoveContext) -> Vec<Link> {
    let mut leaps = Vec::<Link>::new();
    let mut seen = anchors.clone();
    let mut open: VecDeque<_> = anchors.iter().copied().collect();
    let mut tries = 0..MOST_TRIES;
    while let Some(island) = open.pop_front() {
        let first = leaps.len();
        for (from, outward) in open_edges(mesh, island) {
            let is_covered = leaps[first..].iter().any(|leap| leap.from.point.distance(from.point) < APART_M);
            if is_covered || !has_other_island_ahead(mesh, from, outward) {
                continue;
            }
            if tries.next().is_none() {
                return leaps;
            }
            // A drop may end in a pit that a jump clears.
            let mut reached = vec![island];
            for crossing in [Crossing::Drop, Crossing::Jump] {
                let landing = landing(&mut mover, from.point, outward, crossing);
                let Some(to) = landing.and_then(|feet| mesh.locate(feet)) else { continue };
                // A run can carry a body over a narrow gap, but only just.
                let is_safe = crossing == Crossing::Jump || to.point.y < from.point.y - mover.rules.step_m;
                if is_safe && !reached.contains(&mesh.island(to)) {
                    reached.push(mesh.island(to));
                    leaps.push(Link { from, to, crossing });
                }
            }
            open.extend(reached.into_iter().filter(|&next| seen.insert(next)));
        }
    }
    leaps
}

/// The middle of each edge with nothing beyond it, and the direction out through it.
fn open_edges(mesh: &NavMesh, island: usize) -> impl Iterator<Item = (Place, Vec3)> {
    let polygons = mesh.polygons.iter().enumerate().filter(move |(_, polygon)| polygon.island == island);
    polygons.flat_map(|(index, polygon)| {
        polygon.edges().filter(|edge| edge.2.is_none()).map(move |(right, left, _)| {
            (Place { point: right.lerp(left, 0.5), polygon: index }, (left - right).cross(Vec3::UP).normalized())
        })
    })
}

fn has_other_island_ahead(mesh: &NavMesh, from: Place, outward: Vec3) -> bool {
    let end = from.point + outward * FARTHEST_M;
    let squares = squares_within(from.point.min(end), from.point.max(end), mesh.square_m);
    let mut near = squares.filter_map(|square| mesh.squares.get(&square)).flatten().map(|&index| &mesh.polygons[index]);
    near.any(|polygon| polygon.island != mesh.island(from) && polygon.bounds().0.y < from.point.y + FARTHEST_M)
}

/// Where a body that runs from `start` comes down, if it leaves the ground.
fn landing(mover: &mut MoveContext, start: Vec3, outward: Vec3, crossing: Crossing) -> Option<Vec3> {
    let mut body = Body::at(mover.settle(start, 1.0)?).sized(mover.rules.stature());
    body.grounded = true;
    body.velocity = outward * (SPEED_SHARE * mover.rules.run_mps);
    let buttons = Buttons::NONE.with(Buttons::JUMP, crossing == Crossing::Jump);
    let command = Command { buttons, forward: i8::MAX, look: Angles::towards(outward).into(), ..Command::default() };
    let mut has_left = false;
    for step in 0..MOST_STEPS {
        mover.step(&mut body, &command, SPEED_SHARE, STEP_S);
        if body.grounded && (has_left || step >= RUN_UP_STEPS) {
            return has_left.then_some(body.feet);
        }
        has_left |= !body.grounded;
    }
    None
}
