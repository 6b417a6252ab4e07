//! Off-mesh links: the ways from one floor to another that are no walk.

use boresight_shared::level::{Ladder, Level, Mover, MoverId, MoverStart, Pad, Travel};
use boresight_shared::math::{Angles, Vec3};
use boresight_shared::rules::MovementRules;

use super::{NavMesh, Place};

/// A link begins and ends this far from its fixture.
const STAND_OFF_M: f32 = 0.8;
/// The sides from which a pad or a lift is tried.
const SIDES: u8 = 8;

/// A way from one place on the mesh to another, in one direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Where it begins.
    pub from: Place,
    /// Where it ends.
    pub to: Place,
    /// How it is taken.
    pub crossing: Crossing,
}

/// How a link is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crossing {
    /// Run off the edge.
    Drop,
    /// Jump from its start.
    Jump,
    /// Press on towards its end, up a ladder.
    Ladder,
    /// Step onto the pad at this point.
    Pad(Vec3),
    /// Ride a platform.
    Lift {
        /// The platform.
        mover: MoverId,
        /// Where to stand on it, when it is closed.
        seat: Vec3,
        /// Whether the ride goes from closed to open.
        is_opening: bool,
    },
}

pub(super) fn of_fixtures(mesh: &NavMesh, level: &Level, rules: &MovementRules) -> Vec<Link> {
    let ladders = level.ladders().iter().filter_map(|ladder| up_ladder(mesh, ladder));
    let pads = level.pads().iter().flat_map(|pad| over_pad(mesh, level, pad, rules));
    let movers = (0..).map(MoverId).zip(level.movers());
    let lifts = movers.filter_map(|(id, mover)| on_lift(mesh, level, id, mover, rules)).flatten();
    ladders.chain(pads).chain(lifts).collect()
}

fn up_ladder(mesh: &NavMesh, ladder: &Ladder) -> Option<Link> {
    let middle = ladder.min.lerp(ladder.max, 0.5);
    let from = mesh.locate(Vec3 { y: ladder.min.y, ..middle } - ladder.facing * STAND_OFF_M)?;
    let to = mesh.locate(Vec3 { y: ladder.max.y, ..middle } + ladder.facing * STAND_OFF_M)?;
    Some(Link { from, to, crossing: Crossing::Ladder })
}

fn over_pad(mesh: &NavMesh, level: &Level, pad: &Pad, rules: &MovementRules) -> Option<Link> {
    let middle = Vec3 { y: pad.min.y, ..pad.min.lerp(pad.max, 0.5) };
    // From the side away from the target, the flight is the one that the designer tried.
    let sides = landings(mesh, level, middle, pad.max - pad.min, rules);
    let from = sides.max_by(|one, other| one.point.distance(pad.to).total_cmp(&other.point.distance(pad.to)))?;
    Some(Link { from, to: mesh.locate(pad.to)?, crossing: Crossing::Pad(middle) })
}

fn on_lift(mesh: &NavMesh, level: &Level, id: MoverId, mover: &Mover, rules: &MovementRules) -> Option<Vec<Link>> {
    let Travel::Slide(offset) = mover.data().travel else { return None };
    let (least, most) = mover.shape().bounds();
    // A cabin has a roof, so its floor is sought from the height of a crouch.
    let within = Vec3 { y: least.y + rules.crouched_height_m, ..least.lerp(most, 0.5) };
    let floor = mover.shape().ray(within, -Vec3::UP, rules.crouched_height_m, |_| true);
    let seat = Vec3 { y: floor.map_or(most.y, |hit| within.y - hit.distance_m), ..within };
    let landing = |seat: Vec3| {
        let sides = landings(mesh, level, seat, most - least, rules);
        sides.min_by(|one, other| one.point.distance(seat).total_cmp(&other.point.distance(seat)))
    };
    let [closed, open] = [landing(seat)?, landing(seat + offset)?];
    let ride = |from, to, is_opening| Link { from, to, crossing: Crossing::Lift { mover: id, seat, is_opening } };
    match mover.start() {
        _ if !mover.is_platform() => None,
        MoverStart::Loop | MoverStart::Use => Some(vec![ride(closed, open, true), ride(open, closed, false)]),
        MoverStart::Near => Some(vec![ride(closed, open, true)]),
        _ => None,
    }
}

/// The places around a box of `size` from which one can step to its middle.
fn landings<'a>(
    mesh: &'a NavMesh,
    level: &'a Level,
    middle: Vec3,
    size: Vec3,
    rules: &MovementRules,
) -> impl Iterator<Item = Place> + 'a {
    let step_m = rules.step_m;
    let knee = Vec3::UP * (step_m + 0.1);
    let around = (0..SIDES).map(move |side| {
        let way = Angles::new(f32::from(side) * 360.0 / f32::from(SIDES), 0.0).direction();
        middle + Vec3::new(way.x * (size.x / 2.0 + STAND_OFF_M), 0.0, way.z * (size.z / 2.0 + STAND_OFF_M))
    });
    around.filter_map(|point| mesh.locate(point)).filter(move |place| {
        let way = place.point - middle;
        way.y.abs() <= step_m && level.ray(middle + knee, way.normalized(), way.length(), |_| true).is_none()
    })
}
