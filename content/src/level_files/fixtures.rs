//! The movers, ladders and pads that a level file or a mesh's `extras` declare.

use boresight_shared::level::{
    FixtureData, Ladder, Level, MAX_LADDERS, MAX_MOVERS, MAX_PADS, Mover, MoverData, Pad, Surface, Travel,
};
use boresight_shared::math::{Angles, Vec3};

use super::error::{Declaration, LevelError, PlaceFault};
use super::model::Model;
use super::places::{Claim, check_name, check_reach, find_nodes};
use super::settings::{Coordinates, LevelSettings, MoverSetting, NodeName};
use crate::geometry::Bounds;

/// A ladder's wall is at most this far behind it.
const WALL_WITHIN_M: f32 = 1.0;
/// A pad's node that is lower than this is a plate to stand on. A higher one is a trigger.
const PLATE_M: f32 = 0.5;
const USUAL_APEX_M: f32 = 1.5;

/// Fixtures as they are declared, before the level's triangles are sorted.
#[derive(Default)]
pub struct DeclaredFixtures {
    movers: Vec<(MoverData, Declaration)>,
    /// Each with its `yaw_deg`.
    ladders: Vec<(Bounds, Option<f32>, Declaration)>,
    pads: Vec<Pad>,
}

struct FixtureReader<'a> {
    model: &'a Model,
    settings: &'a LevelSettings,
    /// Of each object with its descendants.
    bounds: Vec<Option<Bounds>>,
    claims: &'a mut [Claim],
    fixtures: DeclaredFixtures,
}

impl DeclaredFixtures {
    /// Reads the declarations, and claims their objects.
    pub fn read(model: &Model, settings: &LevelSettings, claims: &mut [Claim]) -> Result<Self, LevelError> {
        let mut reader =
            FixtureReader { model, settings, bounds: model.subtree_bounds(), claims, fixtures: Self::default() };
        for mover in &settings.mover {
            let declaration = Declaration::Line(settings.line_of(mover));
            let node = mover.get_ref().node.as_ref().ok_or_else(|| PlaceFault::NoMoverNode.at(&declaration))?;
            reader.add_mover(mover.get_ref(), &find_nodes(model, settings, node)?, declaration)?;
        }
        for ladder in &settings.ladder {
            let declaration = Declaration::Line(settings.line_of(ladder));
            let ladder = ladder.get_ref();
            for bounds in reader.boxes([ladder.min, ladder.max], ladder.node.as_ref(), false, &declaration)? {
                reader.add_ladder(bounds, ladder.yaw_deg, &declaration)?;
            }
        }
        for pad in &settings.pad {
            let declaration = Declaration::Line(settings.line_of(pad));
            let pad = pad.get_ref();
            for bounds in reader.boxes([pad.min, pad.max], pad.node.as_ref(), true, &declaration)? {
                reader.add_pad(bounds, pad.to.0, pad.apex_m, &declaration)?;
            }
        }
        for index in 0..model.objects.len() {
            reader.extras(index)?;
        }
        Ok(reader.fixtures)
    }

    pub fn mover_count(&self) -> usize {
        self.movers.len()
    }

    /// The fixtures of the still `level`. `triangles` are those of each mover.
    pub fn finish(self, level: &Level, triangles: Vec<Vec<([Vec3; 3], Surface)>>) -> Result<FixtureData, LevelError> {
        let movers = self.movers.into_iter().zip(triangles).map(|((data, declaration), triangles)| {
            let data = MoverData { triangles, ..data };
            Mover::new(data.clone()).map_err(|fault| PlaceFault::Mover(data.name.clone(), fault).at(&declaration))?;
            Ok(data)
        });
        let ladders = self.ladders.into_iter().map(|(bounds, yaw_deg, declaration)| {
            let given = yaw_deg.map(|yaw_deg| Angles::new(yaw_deg % 360.0, 0.0).direction().flat());
            let facing = given.or_else(|| wall_behind(level, bounds));
            Ok(Ladder::new(
                bounds.min,
                bounds.max,
                facing.ok_or_else(|| PlaceFault::LadderWithoutWall.at(&declaration))?,
            ))
        });
        Ok(FixtureData {
            movers: movers.collect::<Result<_, LevelError>>()?,
            ladders: ladders.collect::<Result<_, LevelError>>()?,
            pads: self.pads,
        })
    }
}

impl FixtureReader<'_> {
    /// The level file has the last word, so an object that it uses or ignores is left alone.
    fn extras(&mut self, index: usize) -> Result<(), LevelError> {
        let object = &self.model.objects[index];
        let extras = &object.extras;
        if self.claims[index] != Claim::None || !extras.declares_fixture() || self.settings.ignores(&object.name) {
            return Ok(());
        }
        let declaration = Declaration::Mesh(object.name.clone());
        if let Some(mover) = &extras.mover {
            self.add_mover(mover, &[index], declaration)
        } else if let Some(to) = extras.pad {
            let bounds = self.claim_box(index, true);
            self.add_pad(bounds, to, extras.apex_m, &declaration)
        } else {
            let bounds = self.claim_box(index, false);
            self.add_ladder(bounds, extras.yaw_deg, &declaration)
        }
    }

    fn add_mover(
        &mut self,
        setting: &MoverSetting,
        nodes: &[usize],
        declaration: Declaration,
    ) -> Result<(), LevelError> {
        let data = self.mover_data(setting, nodes).map_err(|fault| fault.at(&declaration))?;
        for &node in nodes {
            self.claims[node] = Claim::Mover(self.fixtures.movers.len());
        }
        self.fixtures.movers.push((data, declaration));
        Ok(())
    }

    fn mover_data(&self, setting: &MoverSetting, nodes: &[usize]) -> Result<MoverData, PlaceFault> {
        let first = &self.model.objects[nodes[0]];
        let name = setting.name.clone().unwrap_or_else(|| first.name.to_string());
        check_name(&name, self.fixtures.movers.iter().map(|(mover, _)| mover.name.as_str()))?;
        if self.fixtures.movers.len() == MAX_MOVERS {
            return Err(PlaceFault::TooManyFixtures);
        }
        if let Some(&taken) = nodes.iter().find(|&&node| self.claims[node] != Claim::None) {
            return Err(PlaceFault::NodeTaken(self.model.objects[taken].name.to_string()));
        }
        let travel = match (setting.offset, setting.turn_deg) {
            (Some(offset), None) if setting.hinge.is_none() => Travel::Slide(offset.0),
            (None, Some(angle_deg)) => {
                // A turntable turns about its middle, and a door about its node's origin, which OBJ does not have.
                let bounds = nodes.iter().filter_map(|&node| self.bounds[node]).reduce(Bounds::union);
                let middle = bounds.filter(|_| angle_deg.abs() == 360.0).map(|it| it.min.lerp(it.max, 0.5));
                let hinge =
                    setting.hinge.map(|hinge| hinge.0).or(middle).or(first.origin()).ok_or(PlaceFault::NoHinge)?;
                Travel::Turn { hinge, axis: setting.axis.0, angle_deg }
            }
            _ => return Err(PlaceFault::MoveOrTurn),
        };
        let MoverSetting { time_s, wait_s, start, near_m, crush_damage, .. } = *setting;
        Ok(MoverData { name, triangles: Vec::new(), travel, time_s, wait_s, start, near_m, crush_damage })
    }

    /// The box between two corners, or that of each node which a pattern names.
    fn boxes(
        &mut self,
        corners: [Option<Coordinates>; 2],
        node: Option<&NodeName>,
        is_pad: bool,
        declaration: &Declaration,
    ) -> Result<Vec<Bounds>, LevelError> {
        match (corners, node) {
            ([Some(one), Some(other)], None) => Ok(vec![Bounds { min: one.0.min(other.0), max: one.0.max(other.0) }]),
            ([None, None], Some(node)) => Ok(find_nodes(self.model, self.settings, node)?
                .into_iter()
                .map(|it| self.claim_box(it, is_pad))
                .collect()),
            _ => Err(PlaceFault::CornersOrNode.at(declaration)),
        }
    }

    fn claim_box(&mut self, index: usize, is_pad: bool) -> Bounds {
        let cube = || Bounds::around(self.model.objects[index].placement.as_ref()?.cube());
        let bounds = self.bounds[index].or_else(cube).unwrap_or_default();
        self.claims[index] = if is_pad && bounds.size().y < PLATE_M { Claim::Landmark } else { Claim::Placeholder };
        bounds
    }

    fn add_ladder(
        &mut self,
        bounds: Bounds,
        yaw_deg: Option<f32>,
        declaration: &Declaration,
    ) -> Result<(), LevelError> {
        check_box(bounds, self.fixtures.ladders.len(), MAX_LADDERS).map_err(|fault| fault.at(declaration))?;
        if yaw_deg.is_some_and(|yaw_deg| !yaw_deg.is_finite()) {
            return Err(PlaceFault::Yaw.at(declaration));
        }
        self.fixtures.ladders.push((bounds, yaw_deg, declaration.clone()));
        Ok(())
    }

    fn add_pad(
        &mut self,
        bounds: Bounds,
        to: Vec3,
        apex_m: Option<f32>,
        declaration: &Declaration,
    ) -> Result<(), LevelError> {
        check_box(bounds, self.fixtures.pads.len(), MAX_PADS).map_err(|fault| fault.at(declaration))?;
        let pad = Pad::new(bounds.min, bounds.max, to, apex_m.unwrap_or(USUAL_APEX_M));
        if !pad.is_possible() {
            return Err(PlaceFault::PadTooStrong.at(declaration));
        }
        self.fixtures.pads.push(pad);
        Ok(())
    }
}

fn check_box(bounds: Bounds, count: usize, most: usize) -> Result<(), PlaceFault> {
    check_reach(bounds.min)?;
    check_reach(bounds.max)?;
    if count < most { Ok(()) } else { Err(PlaceFault::TooManyFixtures) }
}

/// The direction of the nearest wall, across a ladder's thinner side if there is one that way.
fn wall_behind(level: &Level, bounds: Bounds) -> Option<Vec3> {
    let size = bounds.size();
    let mut axes = [(Vec3::new(1.0, 0.0, 0.0), size.x), (Vec3::new(0.0, 0.0, 1.0), size.z)];
    axes.sort_by(|one, other| one.1.total_cmp(&other.1));
    axes.into_iter().find_map(|(axis, depth_m)| {
        let walls = [axis, -axis].into_iter().filter_map(|direction| {
            // From just outside it, since a flat ladder can lie in its wall.
            let from = bounds.min.lerp(bounds.max, 0.5) - direction * (depth_m / 2.0 + 0.05);
            let hit = level.ray(from, direction, depth_m + WALL_WITHIN_M, |_| true)?;
            Some(((hit.is_back_face, hit.distance_m), direction))
        });
        walls.min_by(|(one, _), (other, _)| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1))).map(|(_, it)| it)
    })
}
