//! Finds spawn points in the built part of a level.
//!
//! The largest floor is often not where the level is: it may be bare ground, water, a roof, the bottom of a sky box,
//! or the inside of a solid. What tells them apart is the walls that can be seen from each.

use std::collections::BTreeSet;

use boresight_shared::level::walk::Region;
use boresight_shared::level::{Level, RayHit, Spawn};
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::rules::MovementRules;

use crate::geometry::Bounds;

const REGIONS_COMPARED: usize = 32;
const PLACES_SAMPLED: usize = 400;
const DIRECTIONS: u8 = 8;
/// Below the top of waist-high cover.
const LOOK_HEIGHT_M: f32 = 1.0;
const LOOK_RANGE_M: f32 = 30.0;
/// A built region meets a wall in at least this share of directions, and twice as often as the one it replaces.
const LEAST_ENCLOSURE: f32 = 0.3;
/// A smaller region is a pit, or under a roof a single house, and no level.
const LEAST_OPEN_M2: f32 = 50.0;
const LEAST_ROOFED_M2: f32 = 200.0;
/// Fewer places than this by a wall are too few to spread spawns over.
const LEAST_BUILT_PLACES: usize = 256;

/// What is around a region.
struct Surroundings<'a> {
    region: &'a Region,
    /// The share of level looks that meet a wall.
    enclosure: f32,
    /// The number of distinct planes among those walls.
    walls: usize,
    is_roofed: bool,
    /// Every look meets the back of a face.
    is_inside_solid: bool,
}

/// Up to 64 spawn points in one region that connects on foot. There are none if there is no room to play.
pub fn find(level: &Level, rules: &MovementRules) -> Vec<Spawn> {
    let regions = Region::survey(level, rules);
    let playable = regions.iter().filter(|region| region.is_playable()).take(REGIONS_COMPARED);
    let mut candidates: Vec<_> = playable.map(|region| Surroundings::of(region, level)).collect();
    // A room that is wound inside out is the level, unless its walls are seen from outside.
    if candidates.iter().any(|candidate| !candidate.is_inside_solid && candidate.walls > 0) {
        candidates.retain(|candidate| !candidate.is_inside_solid);
    }
    let Some(first) = candidates.first() else { return Vec::new() };
    match candidates.iter().find(|candidate| candidate.is_more_built_than(first)) {
        Some(built) => closer_survey(built.region, level, rules).as_ref().unwrap_or(built.region).spread_spawns(),
        None => without_bare_ground(first.region, level).as_ref().unwrap_or(first.region).spread_spawns(),
    }
}

impl<'a> Surroundings<'a> {
    fn of(region: &'a Region, level: &Level) -> Self {
        let mut planes = BTreeSet::new();
        let mut hits = 0;
        let mut back_faces = 0;
        let mut roofed = 0;
        for &feet in sample(region) {
            for (point, hit) in walls_around(feet, level) {
                hits += 1;
                back_faces += usize::from(hit.is_back_face);
                let plane = [hit.normal.x * 8.0, hit.normal.z * 8.0, hit.normal.dot(point) * 2.0 + 0.25];
                planes.insert(plane.map(|part| libm::roundf(part) as i32));
            }
            roofed += usize::from(level.ray(feet + Vec3::UP, Vec3::UP, LOOK_RANGE_M, |_| true).is_some());
        }
        let places = sample(region).len();
        Self {
            region,
            enclosure: hits as f32 / (places * usize::from(DIRECTIONS)) as f32,
            walls: planes.len(),
            is_roofed: 2 * roofed > places,
            is_inside_solid: hits > 0 && back_faces == hits && roofed == places,
        }
    }

    fn is_more_built_than(&self, other: &Self) -> bool {
        let least_m2 = if self.is_roofed { LEAST_ROOFED_M2 } else { LEAST_OPEN_M2 };
        self.region.area_m2() >= least_m2
            && self.enclosure >= LEAST_ENCLOSURE
            && self.enclosure > 2.0 * other.enclosure
            && self.walls >= other.walls
    }
}

fn sample(region: &Region) -> impl ExactSizeIterator<Item = &Vec3> {
    region.places.iter().step_by(region.places.len().div_ceil(PLACES_SAMPLED))
}

/// Where level looks from a place meet something too steep to walk up.
fn walls_around(feet: Vec3, level: &Level) -> impl Iterator<Item = (Vec3, RayHit)> {
    let eye = feet + Vec3::UP * LOOK_HEIGHT_M;
    (0..DIRECTIONS).filter_map(move |turn| {
        // Half a turn's step keeps the looks from running along walls.
        let direction = Angles::new((f32::from(turn) + 0.5) * 360.0 / f32::from(DIRECTIONS), 0.0).direction();
        let hit = level.ray(eye, direction, LOOK_RANGE_M, |_| true).filter(|hit| hit.normal.y.abs() < 0.5)?;
        Some((eye + direction * hit.distance_m, hit))
    })
}

/// The same region on a finer grid, since a sea around it leaves it only a few places.
fn closer_survey(region: &Region, level: &Level, rules: &MovementRules) -> Option<Region> {
    let bounds = Bounds::around(region.places.iter().copied())?;
    let margin = Vec3::new(region.spacing_m, 0.5, region.spacing_m);
    let finer = Region::survey_within(level, rules, bounds.min - margin, bounds.max + margin);
    // Places just across a wall are near as well, so the region that is near to most of them wins.
    let shared_places = |finer: &Region| {
        let is_near = |feet: &&Vec3| finer.places.iter().any(|place| place.distance(**feet) < finer.spacing_m);
        sample(region).filter(is_near).count()
    };
    finer.into_iter().filter(Region::is_playable).take(REGIONS_COMPARED).max_by_key(shared_places)
}

/// The places from which a wall can be seen, if most of the region is out of sight of any.
fn without_bare_ground(region: &Region, level: &Level) -> Option<Region> {
    let is_built = |feet: Vec3| walls_around(feet, level).next().is_some();
    let built_in_sample = sample(region).filter(|&&feet| is_built(feet)).count();
    if built_in_sample == 0 || 2 * built_in_sample >= sample(region).len() {
        return None;
    }
    let built = region.places.iter().zip(&region.ways).filter(|(feet, _)| is_built(**feet));
    let (places, ways): (Vec<Vec3>, Vec<u8>) = built.unzip();
    (places.len() >= LEAST_BUILT_PLACES).then_some(Region { places, ways, spacing_m: region.spacing_m })
}
