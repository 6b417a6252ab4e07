//! The spawn points, zones and markers that a level file or a mesh's `extras` declare.

use boresight_shared::ids::Team;
use boresight_shared::level::{Level, MAX_MARKERS, MAX_PLACE_NAME_CHARS, MAX_REACH_M, MAX_ZONES, Marker, Zone};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::stature::STANDING_HEIGHT_M;
use boresight_shared::text::printable;

use super::error::{Declaration, LevelError, PlaceFault};
use super::model::Model;
use super::settings::{LevelSettings, MarkerSetting, NodeName, SpawnSetting, ZoneSetting};
use super::warning::NameList;
use crate::geometry::Bounds;

/// A shape that is larger on any axis is a building, and marks no point. Blender's cube fits, however it is turned.
const LARGEST_POINT_SHAPE_M: f32 = 3.5;
/// A zone's floor is sought under this many points along each side.
const FLOOR_PROBES: u8 = 24;
/// A zone may hover this far above its floor.
const ZONE_HOVER_M: f32 = 0.3;

/// A spawn point as it is declared, before it is set on the floor.
pub struct DeclaredSpawn {
    pub at: Vec3,
    pub team: Option<Team>,
    pub yaw_deg: Option<f32>,
    pub declaration: Declaration,
}

/// What a declaration makes of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    None,
    /// It only shows a place, so it and its descendants are not solid.
    Placeholder,
    /// It gives a place, but is too large to be nothing else.
    Landmark,
    /// It and its descendants are the mover with this place in the level's list.
    Mover(usize),
}

pub struct Places {
    pub spawns: Vec<DeclaredSpawn>,
    pub zones: Vec<(Zone, Declaration)>,
    pub markers: Vec<Marker>,
    /// For each object of the model.
    pub claims: Vec<Claim>,
}

pub fn is_point_shape(bounds: Bounds) -> bool {
    bounds.size().to_array().iter().all(|&size_m| size_m <= LARGEST_POINT_SHAPE_M)
}

impl Places {
    pub fn declared(model: &Model, settings: &LevelSettings) -> Result<Self, LevelError> {
        let claims = vec![Claim::None; model.objects.len()];
        let places = Self { spawns: Vec::new(), zones: Vec::new(), markers: Vec::new(), claims };
        let mut reader = PlaceReader { model, settings, bounds: model.subtree_bounds(), places };
        for spawn in &settings.spawn {
            reader.spawn_setting(spawn.get_ref(), &Declaration::Line(settings.line_of(spawn)))?;
        }
        for zone in &settings.zone {
            reader.zone_setting(zone.get_ref(), &Declaration::Line(settings.line_of(zone)))?;
        }
        for marker in &settings.marker {
            reader.marker_setting(marker.get_ref(), &Declaration::Line(settings.line_of(marker)))?;
        }
        for index in 0..model.objects.len() {
            reader.extras(index)?;
        }
        Ok(reader.places)
    }

    pub fn check_zone_floors(&self, level: &Level) -> Result<(), LevelError> {
        match self.zones.iter().find(|(zone, _)| !has_floor(zone, level)) {
            Some((zone, declaration)) => Err(PlaceFault::ZoneWithoutFloor(zone.name.clone()).at(declaration)),
            None => Ok(()),
        }
    }
}

fn has_floor(zone: &Zone, level: &Level) -> bool {
    let size = zone.max - zone.min;
    let shares = || (0..FLOOR_PROBES).map(|probe| (f32::from(probe) + 0.5) / f32::from(FLOOR_PROBES));
    let mut tops = shares().flat_map(|x| shares().map(move |z| zone.min + Vec3::new(size.x * x, size.y, size.z * z)));
    tops.any(|top| level.ray(top, -Vec3::UP, size.y + ZONE_HOVER_M, |_| true).is_some_and(|hit| hit.normal.y > 0.69))
}

struct PlaceReader<'a> {
    model: &'a Model,
    settings: &'a LevelSettings,
    /// Of each object with its descendants.
    bounds: Vec<Option<Bounds>>,
    places: Places,
}

impl PlaceReader<'_> {
    fn spawn_setting(&mut self, spawn: &SpawnSetting, declaration: &Declaration) -> Result<(), LevelError> {
        if spawn.yaw_deg.is_some_and(|yaw_deg| !yaw_deg.is_finite()) {
            return Err(PlaceFault::Yaw.at(declaration));
        }
        let points = match (spawn.at, &spawn.node) {
            (Some(at), None) => vec![at.0],
            (None, Some(node)) => {
                find_nodes(self.model, self.settings, node)?.into_iter().map(|index| self.claim_point(index)).collect()
            }
            _ => return Err(PlaceFault::AtOrNode.at(declaration)),
        };
        for at in points {
            let declaration = declaration.clone();
            self.places.spawns.push(DeclaredSpawn { at, team: spawn.team, yaw_deg: spawn.yaw_deg, declaration });
        }
        Ok(())
    }

    fn zone_setting(&mut self, zone: &ZoneSetting, declaration: &Declaration) -> Result<(), LevelError> {
        let bounds = match (zone.min, zone.max, &zone.node) {
            (Some(min), Some(max), None) => Bounds { min: min.0, max: max.0 },
            (None, None, Some(node)) => {
                let volumes =
                    find_nodes(self.model, self.settings, node)?.into_iter().map(|index| self.claim_volume(index));
                volumes.reduce(Bounds::union).unwrap_or_default()
            }
            _ => return Err(PlaceFault::CornersOrNode.at(declaration)),
        };
        self.add_zone(&zone.name, bounds, declaration).map_err(|fault| fault.at(declaration))
    }

    fn marker_setting(&mut self, marker: &MarkerSetting, declaration: &Declaration) -> Result<(), LevelError> {
        let at = match (marker.at, &marker.node) {
            (Some(at), None) => at.0,
            (None, Some(node)) => match find_nodes(self.model, self.settings, node)?[..] {
                [index] => self.claim_point(index),
                ref several => {
                    let pattern = node.get_ref().text.clone();
                    return Err(PlaceFault::SeveralNodes { pattern, count: several.len() }.at(declaration));
                }
            },
            _ => return Err(PlaceFault::AtOrNode.at(declaration)),
        };
        self.add_marker(&marker.name, at).map_err(|fault| fault.at(declaration))
    }

    /// The level file has the last word, so an object that it uses or ignores is left alone.
    fn extras(&mut self, index: usize) -> Result<(), LevelError> {
        let object = &self.model.objects[index];
        let extras = &object.extras;
        let declares = extras.spawn || extras.zone.is_some() || extras.marker.is_some();
        if !declares || self.places.claims[index] != Claim::None || self.settings.ignores(&object.name) {
            return Ok(());
        }
        let declaration = Declaration::Mesh(object.name.clone());
        if let Some(name) = &extras.marker {
            let at = self.claim_point(index);
            self.add_marker(name, at).map_err(|fault| fault.at(&declaration))?;
        }
        if extras.spawn {
            let at = self.claim_point(index);
            let declaration = declaration.clone();
            self.places.spawns.push(DeclaredSpawn { at, team: extras.team, yaw_deg: extras.yaw_deg, declaration });
        }
        if let Some(name) = &extras.zone {
            let bounds = self.claim_volume(index);
            self.add_zone(name, bounds, &declaration).map_err(|fault| fault.at(&declaration))?;
        }
        Ok(())
    }

    fn claim_point(&mut self, index: usize) -> Vec3 {
        let bounds = self.bounds[index];
        if self.places.claims[index] != Claim::Placeholder {
            self.places.claims[index] =
                if bounds.is_none_or(is_point_shape) { Claim::Placeholder } else { Claim::Landmark };
        }
        bounds.map(Bounds::foot).or(self.model.objects[index].origin()).unwrap_or(Vec3::ZERO)
    }

    fn claim_volume(&mut self, index: usize) -> Bounds {
        self.places.claims[index] = Claim::Placeholder;
        let cube = || Bounds::around(self.model.objects[index].placement.as_ref()?.cube());
        let mut bounds = self.bounds[index].or_else(cube).unwrap_or_default();
        // A flat shape marks the floor, and means those who stand on it.
        bounds.max.y = bounds.max.y.at_least(bounds.min.y + STANDING_HEIGHT_M);
        bounds
    }

    fn add_zone(&mut self, name: &str, bounds: Bounds, declaration: &Declaration) -> Result<(), PlaceFault> {
        let zones = &mut self.places.zones;
        check_name(name, zones.iter().map(|(zone, _)| zone.name.as_str()))?;
        check_reach(bounds.min)?;
        check_reach(bounds.max)?;
        if bounds.size().to_array().iter().any(|&size_m| size_m <= 0.0) {
            return Err(PlaceFault::EmptyZone);
        }
        if zones.len() == MAX_ZONES {
            return Err(PlaceFault::TooMany);
        }
        zones.push((Zone::new(name, bounds.min, bounds.max), declaration.clone()));
        Ok(())
    }

    fn add_marker(&mut self, name: &str, at: Vec3) -> Result<(), PlaceFault> {
        let markers = &mut self.places.markers;
        check_name(name, markers.iter().map(|marker| marker.name.as_str()))?;
        check_reach(at)?;
        if markers.len() == MAX_MARKERS {
            return Err(PlaceFault::TooMany);
        }
        markers.push(Marker::new(name, at));
        Ok(())
    }
}

/// The objects that a pattern names, without those whose parent it names too. There is at least one.
pub fn find_nodes(model: &Model, settings: &LevelSettings, node: &NodeName) -> Result<Vec<usize>, LevelError> {
    let objects = &model.objects;
    let matches = |index: usize| node.get_ref().matches(&objects[index].name);
    let found: Vec<_> =
        (0..objects.len()).filter(|&index| matches(index) && !objects[index].parent.is_some_and(matches)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let mut known = NameList::default();
    for object in objects.iter().filter(|object| !object.name.is_empty()) {
        known.add(&object.name);
    }
    let fault = PlaceFault::NoSuchNode { pattern: node.get_ref().text.clone(), known };
    Err(fault.at(&Declaration::Line(settings.line_of(node))))
}

pub fn check_name<'a>(name: &str, mut taken: impl Iterator<Item = &'a str>) -> Result<(), PlaceFault> {
    if !(1..=MAX_PLACE_NAME_CHARS).contains(&name.chars().count()) || printable(name) != name {
        return Err(PlaceFault::BadName);
    }
    if taken.any(|other| other.eq_ignore_ascii_case(name)) {
        return Err(PlaceFault::NameTaken(name.to_owned()));
    }
    Ok(())
}

pub fn is_in_reach(point: Vec3) -> bool {
    point.to_array().iter().all(|part| part.abs() <= MAX_REACH_M)
}

pub fn check_reach(point: Vec3) -> Result<(), PlaceFault> {
    if is_in_reach(point) { Ok(()) } else { Err(PlaceFault::OutOfReach(point)) }
}
