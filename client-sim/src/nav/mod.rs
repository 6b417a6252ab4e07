//! The navigation mesh: where bots can stand, and how to get from one place to another.

mod build;
mod cache;
mod leaps;
mod links;
mod polygon;
mod recast;
mod regions;
mod route;
mod seams;
mod terrain;
mod tiles;

use std::collections::{BTreeMap, BTreeSet};

use boresight_shared::level::Level;
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::rules::MovementRules;

pub use self::cache::SharedMesh;
pub use self::links::{Crossing, Link};
use self::polygon::{Polygon, leftness};
pub use self::route::Route;
use self::terrain::Terrain;

/// The side of the squares by which polygons are looked up. They grow on a level that would need too many.
const LEAST_SQUARE_M: f32 = 2.0;
const MOST_SQUARES: f32 = 40_000.0;
/// A player can stand this far off the mesh: by a wall, or on a ledge.
const NEAR_M: f32 = 1.0;
/// The mesh follows stairs only roughly, and players jump.
const SAME_FLOOR_M: f32 = 1.4;
/// The most polygons that a straight line is followed through.
const MOST_CROSSED: usize = 32;

/// A point on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Where it is.
    pub point: Vec3,
    polygon: usize,
}

/// The floors of one level.
#[derive(Debug, Default)]
pub struct NavMesh {
    polygons: Vec<Polygon>,
    square_m: f32,
    squares: BTreeMap<(i32, i32), Vec<usize>>,
    links: Vec<Link>,
    /// Islands that all lead to each other are one group. This has each island's.
    groups: Vec<usize>,
    /// For an island with links, all the islands that they lead to in the end.
    reachable: BTreeMap<usize, BTreeSet<usize>>,
    /// For each group, places spread evenly over it.
    spots: Vec<Vec<Place>>,
}

impl NavMesh {
    /// The mesh for players who move by `rules`. It is empty if the level cannot be meshed.
    pub fn build(level: &Level, rules: &MovementRules) -> Self {
        let mut mesh = Self { polygons: build::polygons(&Terrain::new(level, rules)), ..Self::default() };
        mesh.number_islands();
        mesh.index_squares();
        mesh.links = links::of_fixtures(&mesh, level, rules);
        mesh.links.extend(leaps::needed(&mesh, level, rules));
        mesh.group_islands();
        mesh.spread_spots();
        let unmeshed = level.spawns().iter().filter(|spawn| mesh.locate(spawn.feet).is_none()).count();
        if 2 * unmeshed > level.spawns().len() {
            tracing::warn!(
                level = level.name(),
                "no navigation mesh lies under most spawn points, so bots will wander"
            );
        }
        mesh
    }

    /// The place nearest to `feet`, if they are on or next to the mesh.
    pub fn locate(&self, feet: Vec3) -> Option<Place> {
        let near = self.squares.get(&square_of(feet, self.square_m))?;
        let places = near.iter().map(|&polygon| Place { point: self.polygons[polygon].nearest(feet), polygon });
        let gaps = places.map(|place| ((place.point - feet).flat().length(), (place.point.y - feet.y).abs(), place));
        let gaps = gaps.filter(|&(aside_m, above_m, _)| aside_m <= NEAR_M && above_m <= SAME_FLOOR_M);
        gaps.min_by(|one, other| (one.0 + 0.5 * one.1).total_cmp(&(other.0 + 0.5 * other.1))).map(|gap| gap.2)
    }

    /// Places spread evenly over all that can be reached from `place`, with a way back. There is at least one.
    pub fn spots_around(&self, place: Place) -> &[Place] {
        &self.spots[self.groups[self.island(place)]]
    }

    /// Whether a way leads from one place to the other.
    pub fn connects(&self, one: Place, other: Place) -> bool {
        let [from, to] = [one, other].map(|place| self.island(place));
        from == to || self.reachable.get(&from).is_some_and(|islands| islands.contains(&to))
    }

    /// The ways off the mesh and back onto it.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Where a straight walk by `offset` ends, unless a wall or a drop is in its way.
    pub fn walk(&self, from: Place, offset: Vec3) -> Option<Place> {
        // From exactly on an edge, the line could be taken to leave by that edge.
        let start = from.point.lerp(self.polygons[from.polygon].centre, 0.02);
        let end = from.point + offset;
        let mut polygon = from.polygon;
        for _ in 0..MOST_CROSSED {
            if let Some(point) = self.polygons[polygon].under(end) {
                return Some(Place { point, polygon });
            }
            let is_exit = |&(right, left, _): &(Vec3, Vec3, _)| {
                leftness(start, end, right) <= 0.0 && leftness(start, end, left) > 0.0
            };
            polygon = self.polygons[polygon].edges().find(is_exit)?.2?;
        }
        None
    }

    fn island(&self, place: Place) -> usize {
        self.polygons[place.polygon].island
    }

    /// The islands that one link leads to from an island.
    fn islands_after<'a>(&'a self, links: &'a [Link], island: usize) -> impl Iterator<Item = usize> + 'a {
        links.iter().filter(move |link| self.island(link.from) == island).map(|link| self.island(link.to))
    }

    fn group_islands(&mut self) {
        let starts: BTreeSet<_> = self.links.iter().map(|link| self.island(link.from)).collect();
        let reach =
            |start| pathfinding::directed::bfs::bfs_reach(start, |&island| self.islands_after(&self.links, island));
        self.reachable = starts.into_iter().map(|start| (start, reach(start).collect())).collect();
        for (&island, others) in &self.reachable {
            let leads_back = |other: &&usize| self.reachable.get(other).is_some_and(|back| back.contains(&island));
            self.groups[island] = *others.iter().find(leads_back).unwrap_or(&island);
        }
    }

    fn number_islands(&mut self) {
        let mut reached = vec![false; self.polygons.len()];
        for start in 0..self.polygons.len() {
            if reached[start] {
                continue;
            }
            let mut open = vec![start];
            while let Some(index) = open.pop() {
                if !std::mem::replace(&mut reached[index], true) {
                    self.polygons[index].island = self.spots.len();
                    open.extend(self.polygons[index].edges().filter_map(|edge| edge.2));
                }
            }
            self.groups.push(self.spots.len());
            self.spots.push(vec![Place { point: self.polygons[start].centre, polygon: start }]);
        }
    }

    fn index_squares(&mut self) {
        let sizes = self.polygons.iter().map(Polygon::bounds).map(|(least, most)| most - least);
        self.square_m = LEAST_SQUARE_M.at_least((sizes.map(|size| size.x * size.z).sum::<f32>() / MOST_SQUARES).sqrt());
        for (index, polygon) in self.polygons.iter().enumerate() {
            let (least, most) = polygon.bounds();
            for square in squares_within(least - Vec3::splat(NEAR_M), most + Vec3::splat(NEAR_M), self.square_m) {
                self.squares.entry(square).or_default().push(index);
            }
        }
    }

    fn spread_spots(&mut self) {
        let spacing_m = self.square_m / 2.0;
        for (index, polygon) in self.polygons.iter().enumerate() {
            let (least, most) = polygon.bounds();
            let centres = squares_within(least, most, spacing_m)
                .map(|(x, z)| Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * spacing_m);
            // A narrow polygon can miss the grid, and would then never be visited.
            let points = centres.filter_map(|centre| polygon.under(centre)).chain([polygon.centre]);
            self.spots[self.groups[polygon.island]].extend(points.map(|point| Place { point, polygon: index }));
        }
    }
}

fn square_of(point: Vec3, side_m: f32) -> (i32, i32) {
    (libm::floorf(point.x / side_m) as i32, libm::floorf(point.z / side_m) as i32)
}

fn squares_within(least: Vec3, most: Vec3, side_m: f32) -> impl Iterator<Item = (i32, i32)> {
    let first = square_of(least, side_m);
    let last = square_of(most, side_m);
    (first.0..=last.0).flat_map(move |x| (first.1..=last.1).map(move |z| (x, z)))
}
