//! Cuts a level into floors, and tells what lies at each point of one.

use std::collections::BTreeMap;
use std::ops::Range;

use boresight_client_sim::nav::{NavMesh, Place};
use boresight_shared::level::Level;
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::rules::MovementRules;

/// Ground this far above other ground hides it in a plan.
const STOREY_M: f32 = 1.9;
/// A new floor begins where this many square metres would be hidden, or a fiftieth of all if that is more.
const MOST_HIDDEN_M2: usize = 12;
/// A floor begins a little below its ground, since the navigation mesh floats.
const FLOOR_MARGIN_M: f32 = 0.4;
const MAX_FLOORS: usize = 48;
/// How many surfaces are looked through to find the ground.
const MAX_LAYERS: usize = 12;
/// Above any step.
const WALL_HEIGHT_M: f32 = 0.8;

/// What a plan shows at one point.
#[derive(Clone, Copy)]
pub enum Ground {
    Nothing,
    Wall,
    /// Bots can walk here from a spawn point. It is at this height.
    Walkable(f32),
    /// A surface that they cannot reach.
    Other,
    /// Ground of a lower floor.
    Below,
}

pub struct FloorPlans<'a> {
    level: &'a Level,
    nav: NavMesh,
    /// One place on each island of the navigation mesh that has a spawn point.
    islands: Vec<Place>,
    /// Points all over those islands, and the spawn points, from the lowest up.
    pub spots: Vec<Vec3>,
}

impl<'a> FloorPlans<'a> {
    pub fn new(level: &'a Level) -> Self {
        let nav = NavMesh::build(level, &MovementRules::default());
        let mut islands = Vec::new();
        for place in level.spawns().iter().filter_map(|spawn| nav.locate(spawn.feet)) {
            if !islands.iter().any(|&island| nav.connects(island, place)) {
                islands.push(place);
            }
        }
        let on_islands = islands.iter().flat_map(|&island| nav.spots_around(island)).map(|place| place.point);
        let mut spots: Vec<_> = on_islands.chain(level.spawns().iter().map(|spawn| spawn.feet)).collect();
        spots.sort_by(|one, other| one.y.total_cmp(&other.y));
        Self { level, nav, islands, spots }
    }

    /// The heights of each floor, from the lowest up. A slope is one floor for as long as it hides nothing.
    pub fn floors(&self) -> Vec<Range<f32>> {
        let (min, max) = self.level.bounds();
        let mut bottoms = vec![self.spots.first().map_or(min.y, |spot| spot.y) - FLOOR_MARGIN_M];
        let mut rest = &self.spots[..];
        let most_hidden = MOST_HIDDEN_M2.max(self.spots.len() / 50).min(20 * MOST_HIDDEN_M2);
        while let Some(next) = first_of_next_floor(rest, most_hidden).filter(|_| bottoms.len() < MAX_FLOORS) {
            let bottom = rest[next].y - FLOOR_MARGIN_M;
            bottoms.push(bottom);
            rest = &rest[rest.partition_point(|spot| spot.y < bottom)..];
        }
        // Without a navigation mesh, the spawn points say too little of how high the ground goes.
        let top = self.spots.last().filter(|_| !self.islands.is_empty()).map_or(max.y, |spot| spot.y) + 1.0;
        let tops = bottoms.iter().skip(1).copied().chain([top]);
        bottoms.iter().zip(tops).map(|(&bottom, top)| bottom..top).collect()
    }

    /// What lies at `x` and `z` on a floor. A wall within `pixel_m` counts.
    pub fn ground(&self, x: f32, z: f32, floor: &Range<f32>, pixel_m: f32) -> Ground {
        let mut from = Vec3::new(x, floor.end, z);
        let mut uppermost = None;
        for _ in 0..MAX_LAYERS {
            let Some(hit) = self.level.ray(from, -Vec3::UP, f32::MAX, |_| true) else { break };
            let point = from - Vec3::UP * hit.distance_m;
            if point.y < floor.start {
                return uppermost.map_or(Ground::Below, |point| self.unless_wall(point, pixel_m, Ground::Other));
            }
            if let Some(place) = self.reachable_near(point) {
                let is_on_mesh = (place.point - point).flat().length() < 0.01;
                let ground = if is_on_mesh { Ground::Walkable(point.y) } else { Ground::Other };
                return self.unless_wall(point, pixel_m, ground);
            }
            uppermost.get_or_insert(point);
            from = point - Vec3::UP * 0.05;
        }
        uppermost.map_or(Ground::Nothing, |point| self.unless_wall(point, pixel_m, Ground::Other))
    }

    fn reachable_near(&self, point: Vec3) -> Option<Place> {
        let place = self.nav.locate(point).filter(|place| (place.point.y - point.y).abs() < WALL_HEIGHT_M)?;
        self.islands.iter().any(|&island| self.nav.connects(island, place)).then_some(place)
    }

    fn unless_wall(&self, point: Vec3, pixel_m: f32, ground: Ground) -> Ground {
        let reach_m = (1.5 * pixel_m).at_least(0.1);
        let meets_wall = |direction: Vec3| {
            let from = point + Vec3::UP * WALL_HEIGHT_M - direction * reach_m;
            self.level.ray(from, direction, 2.0 * reach_m, |_| true).is_some_and(|hit| hit.normal.y.abs() < 0.69)
        };
        if meets_wall(Vec3::new(1.0, 0.0, 0.0)) || meets_wall(Vec3::new(0.0, 0.0, 1.0)) { Ground::Wall } else { ground }
    }
}

/// The spot at which the next floor begins, if the higher spots hide too many of the lower.
fn first_of_next_floor(spots: &[Vec3], most_hidden: usize) -> Option<usize> {
    let mut lowest_in_square = BTreeMap::new();
    let mut hiding = Vec::new();
    for (index, spot) in spots.iter().enumerate() {
        let square = (spot.x.floor() as i32, spot.z.floor() as i32);
        if spot.y - *lowest_in_square.entry(square).or_insert(spot.y) > STOREY_M {
            hiding.push(index);
        }
        if hiding.len() > most_hidden {
            return Some(hiding[hiding.len() / 2]);
        }
    }
    None
}
