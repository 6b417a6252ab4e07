//! What the mesh is built from: the level's still triangles, and some that stand in for its fixtures.

use boresight_shared::level::{Level, Mover, Travel, Triangle, boxes_meet};
use boresight_shared::math::Vec3;
use boresight_shared::rules::MovementRules;

/// The cosine of the steepest slope that the move step stands on.
const LEAST_FLOOR_NORMAL_Y: f32 = 0.694;

/// A triangle, and whether it can be stood on.
pub(super) type Face = ([Vec3; 3], bool);

pub(super) struct Terrain<'a> {
    pub level: &'a Level,
    pub rules: &'a MovementRules,
    stand_ins: Vec<Face>,
}

impl<'a> Terrain<'a> {
    /// A turntable is floor. Pads and lifts get a low lid, so that only a route that means to use one leads onto it.
    pub fn new(level: &'a Level, rules: &'a MovementRules) -> Self {
        let platforms = || level.movers().iter().filter(|mover| mover.is_platform());
        let turntables = platforms().filter(|mover| mover.spins()).flat_map(Mover::triangles).filter(is_floor);
        let rises = |mover: &&Mover| matches!(mover.data().travel, Travel::Slide(offset) if offset.y.abs() > offset.flat().length());
        let shafts = platforms().filter(rises).map(Mover::swept_bounds);
        let pads = level.pads().iter().map(|pad| (pad.min, pad.max));
        let lids = shafts.chain(pads).flat_map(|(least, most)| {
            let corner = |x: f32, z: f32| Vec3::new(x, least.y + 0.75 * rules.height_m, z);
            let [a, b, c, d] =
                [corner(least.x, least.z), corner(least.x, most.z), corner(most.x, most.z), corner(most.x, least.z)];
            [([a, b, c], false), ([a, c, d], false)]
        });
        Self { level, rules, stand_ins: turntables.map(face).chain(lids).collect() }
    }

    pub fn faces(&self) -> impl Iterator<Item = Face> {
        self.level.triangles().filter(has_area).map(face).chain(self.stand_ins.iter().copied())
    }

    /// The faces that may reach into a box.
    pub fn faces_within(&self, least: Vec3, most: Vec3) -> impl Iterator<Item = Face> {
        let still = self.level.within(least, most).map(|index| self.level.triangle(index));
        let is_near = move |&([a, b, c], _): &Face| boxes_meet((a.min(b).min(c), a.max(b).max(c)), (least, most));
        still.filter(has_area).map(face).chain(self.stand_ins.iter().copied().filter(is_near))
    }
}

/// The move step stands on either side of a face, so the winding does not count.
fn is_floor(triangle: &Triangle) -> bool {
    triangle.normal().y.abs() >= LEAST_FLOOR_NORMAL_Y
}

fn has_area(triangle: &Triangle) -> bool {
    triangle.normal() != Vec3::ZERO
}

fn face(triangle: Triangle) -> Face {
    (triangle.corners, is_floor(&triangle))
}
