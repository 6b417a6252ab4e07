//! The few triangles around one player, and the two questions that movement asks of them.
//!
//! The body is an upright cylinder that begins a step above the feet. What reaches into it is a wall, and what lies
//! under it can be ground. No answer depends on which far triangles happen to be cached.

use crate::level::{Level, LevelView, MoverId, Triangle, boxes_meet};
use crate::math::{Limit, Vec3};
use crate::prefetch::prefetch;

/// The cosine of the steepest slope that can be stood on, 46°.
const LEAST_GROUND_NORMAL_Y: f32 = 0.694;
/// The sole is a cone, a little steeper than any slope: slopes are followed exactly, and stairs become ramps.
const SOLE_STEEPNESS: f32 = 1.05;
/// How much wider than the body the sole is, so that a step is found before its face is felt.
const SOLE_MARGIN_M: f32 = 0.02;
/// How far the cache reaches beyond what is asked. More means fewer refills, and more triangles to skip.
const SLACK_M: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
struct Facet {
    least: Vec3,
    most: Vec3,
    corners: [Vec3; 3],
    normal: Vec3,
    mover: Option<MoverId>,
}

/// The nearest wall that reaches into a body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wall {
    /// The horizontal offset from it to the body's axis. It is zero if the wall cuts through that.
    pub away: Vec3,
    pub mover: Option<MoverId>,
}

/// The triangles around one player. Keep one for each player and level.
#[derive(Clone, Debug, Default)]
pub struct Nearby {
    covered: Option<(Vec3, Vec3)>,
    indices: Vec<u32>,
    facets: Vec<Facet>,
    /// Those of movers, where they were last placed.
    mover_facets: Vec<Facet>,
}

impl Nearby {
    pub(crate) fn prefetch(&self) {
        prefetch(&self.facets[..]);
    }

    /// Takes the movers away.
    pub(super) fn clear_movers(&mut self) {
        self.mover_facets.clear();
    }

    /// Puts the movers where `view` has them, as far as they reach into a box.
    pub(super) fn place_movers(&mut self, view: LevelView, (least, most): (Vec3, Vec3)) {
        self.clear_movers();
        for shown in view.movers_where(|mover| boxes_meet(mover.swept_bounds(), (least, most))) {
            let shape = shown.mover.shape();
            let centre = shown.transform.closed_point(least.lerp(most, 0.5));
            let extent = Vec3::splat(least.distance(most) / 2.0);
            self.indices.clear();
            self.indices.extend(shape.within(centre - extent, centre + extent));
            self.indices.sort_unstable();
            self.mover_facets.extend(self.indices.iter().filter_map(|&index| {
                let triangle = shape.triangle(index);
                let corners = triangle.corners.map(|corner| shown.transform.point(corner));
                Facet::new(Triangle { corners, ..triangle }, Some(shown.id))
            }));
        }
    }

    /// The height at which the feet rest over `at`, counting ground between `lowest` and `highest`, and its mover.
    pub(super) fn ground(
        &mut self,
        level: &Level,
        at: Vec3,
        radius_m: f32,
        lowest: f32,
        highest: f32,
    ) -> Option<(f32, Option<MoverId>)> {
        let sole_radius_m = radius_m + SOLE_MARGIN_M;
        let mut best = None;
        let mut mover = None;
        for facet in self.within(level, at, sole_radius_m, lowest, highest) {
            if facet.normal.y.abs() < LEAST_GROUND_NORMAL_Y || best.is_some_and(|best| facet.most.y <= best) {
                continue;
            }
            let touch = nearest_from_above(&facet.corners, at).unwrap_or_else(|| facet.under(at));
            let reach = (touch - at).flat().length();
            let height = touch.y - reach * SOLE_STEEPNESS;
            if reach <= sole_radius_m && touch.y <= highest && height >= lowest && best.is_none_or(|best| height > best)
            {
                best = Some(height);
                mover = facet.mover;
            }
        }
        best.map(|height| (height, mover))
    }

    /// The nearest wall that comes within `radius_m` of `at`, between two heights.
    pub(super) fn wall(&mut self, level: &Level, at: Vec3, radius_m: f32, lowest: f32, highest: f32) -> Option<Wall> {
        let mut nearest = None;
        let mut least_squared = radius_m * radius_m;
        for facet in self.within(level, at, radius_m, lowest, highest) {
            let (corners, count) = facet.between(lowest, highest);
            if count == 0 {
                continue;
            }
            let away = nearest_from_above(&corners[..count], at).map_or(Vec3::ZERO, |touch| (at - touch).flat());
            if away.dot(away) < least_squared {
                nearest = Some(Wall { away, mover: facet.mover });
                least_squared = away.dot(away);
            }
        }
        nearest
    }

    fn within(
        &mut self,
        level: &Level,
        at: Vec3,
        radius: f32,
        lowest: f32,
        highest: f32,
    ) -> impl Iterator<Item = &Facet> {
        let least = Vec3::new(at.x - radius, lowest, at.z - radius);
        let most = Vec3::new(at.x + radius, highest, at.z + radius);
        if !self.covered.is_some_and(|(low, high)| at_most(low, least) && at_most(most, high)) {
            self.refill(level, least, most);
        }
        // Movers come first, so that a platform which is level with the floor still carries.
        let facets = self.mover_facets.iter().chain(&self.facets);
        facets.filter(move |facet| at_most(facet.least, most) && at_most(least, facet.most))
    }

    fn refill(&mut self, level: &Level, least: Vec3, most: Vec3) {
        // Ground and walls are asked for in turn, so cover both.
        let slack = Vec3::new(SLACK_M, 1.6, SLACK_M);
        let least = least - slack;
        let most = most + slack;
        self.covered = Some((least, most));
        self.indices.clear();
        self.indices.extend(level.within(least, most));
        // Ties go to the first triangle, so the order must not depend on where the cache was filled.
        self.indices.sort_unstable();
        self.facets.clear();
        self.facets.extend(self.indices.iter().filter_map(|&index| Facet::new(level.triangle(index), None)));
    }
}

impl Facet {
    fn new(triangle: Triangle, mover: Option<MoverId>) -> Option<Self> {
        let (least, most) = triangle.bounds();
        let normal = triangle.normal();
        (normal != Vec3::ZERO).then_some(Self { least, most, corners: triangle.corners, normal, mover })
    }

    /// The point of the plane that is straight above or below `at`.
    fn under(&self, at: Vec3) -> Vec3 {
        let rise = -self.normal.dot((at - self.corners[0]).flat()) / self.normal.y;
        Vec3 { y: self.corners[0].y + rise, ..at }
    }

    /// The part between two heights, as up to five corners.
    fn between(&self, lowest: f32, highest: f32) -> ([Vec3; 6], usize) {
        let mut corners = [Vec3::ZERO; 6];
        let mut count = 0;
        for side in 0..3 {
            let from = self.corners[side];
            let to = self.corners[(side + 1) % 3];
            if from.y.at_least(to.y) < lowest || from.y.at_most(to.y) > highest {
                continue;
            }
            let crossing = |height: f32| from.lerp(to, (height - from.y) / (to.y - from.y));
            let start = from.y.clamp(lowest, highest);
            corners[count] = if start == from.y { from } else { crossing(start) };
            count += 1;
            let end = to.y.clamp(lowest, highest);
            if end != to.y {
                corners[count] = crossing(end);
                count += 1;
            }
        }
        (corners, count)
    }
}

fn at_most(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}

/// Seen from above, the point of a convex polygon's edge that is nearest to `at`; `None` if `at` is inside.
fn nearest_from_above(corners: &[Vec3], at: Vec3) -> Option<Vec3> {
    let mut nearest = at;
    let mut least_squared = f32::INFINITY;
    let mut left = false;
    let mut right = false;
    let mut area = 0.0;
    let mut from = corners[corners.len() - 1];
    for &to in corners {
        let edge = (to - from).flat();
        let offset = (at - from).flat();
        let turn = edge.x * offset.z - edge.z * offset.x;
        left |= turn > 0.0;
        right |= turn < 0.0;
        area += turn;
        let share = (offset.dot(edge) / edge.dot(edge).at_least(1e-12)).clamp(0.0, 1.0);
        let gap = offset - edge * share;
        if gap.dot(gap) < least_squared {
            nearest = from.lerp(to, share);
            least_squared = gap.dot(gap);
        }
        from = to;
    }
    // An upright wall has no area from above, and so no inside.
    (left && right || area.abs() < 1e-4).then_some(nearest)
}
