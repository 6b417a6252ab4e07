//! Where a player can stand, and which of those places connect on foot, by the rules of the move step.

use std::collections::BTreeMap;

use super::{Level, MAX_REACH_M, Spawn, Triangle};
use crate::math::{Limit, Vec3};
use crate::movement::{MoveContext, Nearby};
use crate::rules::MovementRules;
use crate::stature::STANDING_HEIGHT_M;

const SPACING_M: f32 = 0.5;
/// On a larger level the places move apart, so that surveying stays quick.
const MAX_PLACES: f32 = 60_000.0;
/// Shorter than a body's radius, so that no wall fits between two strides.
const STRIDE_M: f32 = 0.26;
/// Two heights closer than this are the same floor.
const SAME_FLOOR_M: f32 = 0.3;
const LEAST_PLAYABLE_M2: f32 = 16.0;
const SPAWNS_WANTED: usize = 64;

/// Places to stand that all connect on foot, on a square grid.
#[derive(Clone, Debug)]
pub struct Region {
    /// Where the feet rest at each place.
    pub places: Vec<Vec3>,
    /// For each place, how many of its four neighbours can be walked to.
    pub ways: Vec<u8>,
    /// The distance between neighbours.
    pub spacing_m: f32,
}

impl Region {
    /// Every region of a level. The one to play in comes first: the largest, unless that is the roof of another.
    ///
    /// Only faces that point up are taken for floors, or the top side of a ceiling would be the largest of all. If
    /// that leaves no room to play, the level is wound the other way or carelessly, and both sides count.
    pub fn survey(level: &Level, rules: &MovementRules) -> Vec<Self> {
        Self::survey_within(level, rules, Vec3::splat(-MAX_REACH_M), Vec3::splat(MAX_REACH_M))
    }

    /// As [`Self::survey`], for the floors that reach into a box. The less floor there is, the finer the grid.
    #[doc(hidden)]
    pub fn survey_within(level: &Level, rules: &MovementRules, least: Vec3, most: Vec3) -> Vec<Self> {
        let upward = survey_where(level, rules, (least, most), |normal_y| normal_y > 0.69);
        if upward.first().is_some_and(Self::is_playable) {
            return upward;
        }
        survey_where(level, rules, (least, most), |normal_y| normal_y.abs() > 0.69)
    }

    /// The area of its floor.
    pub fn area_m2(&self) -> f32 {
        self.places.len() as f32 * self.spacing_m * self.spacing_m
    }

    /// Whether there is room for a match.
    pub fn is_playable(&self) -> bool {
        self.area_m2() >= LEAST_PLAYABLE_M2
    }

    /// Spawn points spread over the region, away from its edges.
    pub fn spread_spawns(&self) -> Vec<Spawn> {
        let most_ways = self.ways.iter().copied().max().unwrap_or(0);
        let inner = self.places.iter().zip(&self.ways).filter(|(_, ways)| **ways == most_ways);
        let mut candidates: Vec<_> = inner.map(|(&feet, _)| (feet, f32::INFINITY)).collect();
        let mut spawns = Vec::new();
        while let Some(&(feet, gap_m)) = candidates.iter().max_by(|one, other| one.1.total_cmp(&other.1))
            && gap_m > 1.5
            && spawns.len() < SPAWNS_WANTED
        {
            spawns.push(Spawn::new(feet, None));
            for (place, gap_m) in &mut candidates {
                *gap_m = gap_m.at_most(place.distance(feet));
            }
        }
        spawns
    }
}

fn survey_where(
    level: &Level,
    rules: &MovementRules,
    within: (Vec3, Vec3),
    is_floor: impl Fn(f32) -> bool,
) -> Vec<Region> {
    let reaches_in = |triangle: &Triangle| {
        let (least, most) = clipped_bounds(triangle, within);
        least.min(most) == least
    };
    let floors = || level.triangles().filter(|triangle| is_floor(triangle.normal().y) && reaches_in(triangle));
    let size = within.1 - within.0;
    let area_of = |Triangle { corners: [a, b, c], .. }| ((b - a).cross(c - a).y.abs() / 2.0).at_most(size.x * size.z);
    let area_m2: f32 = floors().map(area_of).sum();
    let spacing_m = SPACING_M.at_least((area_m2 / MAX_PLACES).sqrt());
    let mut heights = BTreeMap::new();
    for floor in floors() {
        sample(&floor, within, spacing_m, &mut heights);
    }

    let mut mover = MoveContext { level, rules, nearby: &mut Nearby::default() };
    let mut places = Vec::<Vec3>::new();
    let mut columns = BTreeMap::new();
    for (cell, mut heights) in heights {
        let first = places.len();
        heights.sort_by(f32::total_cmp);
        for y in heights {
            let found = mover.settle(Vec3 { y, ..centre(cell, spacing_m) }, 0.05);
            let is_new = |feet: &Vec3| places[first..].last().is_none_or(|below| feet.y - below.y > SAME_FLOOR_M);
            places.extend(found.filter(is_new));
        }
        columns.insert(cell, first..places.len());
    }

    let mut links = vec![Vec::new(); places.len()];
    for (&(x, z), column) in &columns {
        for neighbours in [(x + 1, z), (x, z + 1)].iter().filter_map(|cell| columns.get(cell)) {
            for (from, to) in column.clone().flat_map(|from| neighbours.clone().map(move |to| (from, to))) {
                let near = (places[from].y - places[to].y).abs() <= 1.1 * spacing_m + rules.step_m;
                if near
                    && can_walk(&mut mover, places[from], places[to])
                    && can_walk(&mut mover, places[to], places[from])
                {
                    links[from].push(to);
                    links[to].push(from);
                }
            }
        }
    }
    let mut regions = connected(&places, &links, spacing_m);
    if let Some(inside) = regions.iter().position(|region| is_under_roof(region, &regions[0], level)) {
        regions[..=inside].rotate_right(1);
    }
    regions
}

/// Whether `region` is a large and mostly covered one, and `top` lies above it, under the open sky.
fn is_under_roof(region: &Region, top: &Region, level: &Level) -> bool {
    let heights = |region: &Region| region.places.iter().map(|feet| feet.y).sum::<f32>() / region.places.len() as f32;
    let covered_share = |region: &Region| {
        let is_covered = |feet: &&Vec3| level.ray(**feet + Vec3::UP, Vec3::UP, f32::MAX, |_| true).is_some();
        region.places.iter().filter(is_covered).count() as f32 / region.places.len() as f32
    };
    region.places.len() * 3 >= top.places.len()
        && region.is_playable()
        && heights(region) + STANDING_HEIGHT_M < heights(top)
        && covered_share(region) > 0.5
        && covered_share(top) < 0.25
}

fn centre((x, z): (i32, i32), spacing_m: f32) -> Vec3 {
    Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * spacing_m
}

fn clipped_bounds(triangle: &Triangle, within: (Vec3, Vec3)) -> (Vec3, Vec3) {
    let (least, most) = triangle.bounds();
    (least.max(within.0), most.min(within.1))
}

/// Adds the floor's height at each grid point that it covers.
fn sample(floor: &Triangle, within: (Vec3, Vec3), spacing_m: f32, heights: &mut BTreeMap<(i32, i32), Vec<f32>>) {
    let (least, most) = clipped_bounds(floor, within);
    let top = floor.bounds().1.y;
    let cells =
        |low: f32, high: f32| libm::ceilf(low / spacing_m - 0.5) as i32..=libm::floorf(high / spacing_m - 0.5) as i32;
    for cell in cells(least.x, most.x).flat_map(|x| cells(least.z, most.z).map(move |z| (x, z))) {
        let above = Vec3 { y: top + 1.0, ..centre(cell, spacing_m) };
        if let Some(drop_m) = floor.ray(above, -Vec3::UP) {
            heights.entry(cell).or_default().push(above.y - drop_m);
        }
    }
}

fn can_walk(mover: &mut MoveContext, from: Vec3, to: Vec3) -> bool {
    let strides = libm::ceilf((to - from).flat().length() / STRIDE_M);
    let stride = |feet: Vec3, count| {
        mover.settle(Vec3 { y: feet.y, ..from.lerp(to, count as f32 / strides) }, mover.rules.step_m)
    };
    (1..=strides as u32).try_fold(from, stride).is_some_and(|feet| (feet.y - to.y).abs() < SAME_FLOOR_M)
}

fn connected(places: &[Vec3], links: &[Vec<usize>], spacing_m: f32) -> Vec<Region> {
    let mut reached = vec![false; places.len()];
    let mut regions = Vec::new();
    for start in 0..places.len() {
        let mut region = Region { places: Vec::new(), ways: Vec::new(), spacing_m };
        let mut open = vec![start];
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut reached[place], true) {
                region.places.push(places[place]);
                region.ways.push(links[place].len().min(4) as u8);
                open.extend(&links[place]);
            }
        }
        regions.extend((!region.places.is_empty()).then_some(region));
    }
    regions.sort_by_key(|region| std::cmp::Reverse(region.places.len()));
    regions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{LevelBuilder, Surface};

    #[test]
    fn spawns_lie_in_the_largest_region_and_steps_connect() {
        let mut level = LevelBuilder::new("islands");
        for (from_x, to_x, top) in [(0.0, 6.0, 0.0), (6.0, 12.0, 0.5), (12.0, 20.0, 1.5)] {
            level.block(Vec3::new(from_x, -1.0, 0.0), Vec3::new(to_x, top, 10.0), Surface::Solid);
        }
        let spawns = Region::survey(&level.build().unwrap(), &MovementRules::default())[0].spread_spawns();
        assert!(spawns.iter().all(|spawn| spawn.feet.x < 12.0));
        assert!(spawns.iter().any(|spawn| spawn.feet.x < 2.0) && spawns.iter().any(|spawn| spawn.feet.x > 10.0));
    }

    #[test]
    fn a_hall_is_preferred_to_its_roof_and_a_field_to_its_cellar() {
        for (floor_m, wanted_y) in [(16.0, 0.0), (8.0, 4.0)] {
            let mut level = LevelBuilder::new("house");
            level.block(Vec3::new(0.0, -1.0, 0.0), Vec3::new(floor_m, 0.0, floor_m), Surface::Solid);
            level.block(Vec3::new(0.0, 3.5, 0.0), Vec3::new(20.0, 4.0, 20.0), Surface::Solid);
            assert_eq!(Region::survey(&level.build().unwrap(), &MovementRules::default())[0].places[0].y, wanted_y);
        }
    }
}
