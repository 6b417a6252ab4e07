//! The triangles in a small box. Many short rays then share one walk of the level's tree.

use super::{Level, boxes_meet};
use crate::math::{Limit, Vec3};

/// Among more triangles than this, the tree is quicker.
const MAX_KEPT: usize = 32;
/// A ray that grazes an edge must not be lost to rounding.
const MARGIN_M: f32 = 1e-3;

/// The triangles that reach into a box.
#[derive(Clone, Debug, Default)]
pub struct Vicinity {
    triangles: [u32; MAX_KEPT],
    /// `None` if there are too many to keep.
    count: Option<usize>,
}

impl Vicinity {
    /// Gathers those between two corners.
    pub fn new(level: &Level, least: Vec3, most: Vec3) -> Self {
        let mut found = level.within(least, most).fuse();
        let mut triangles = [0; MAX_KEPT];
        let mut count = 0;
        for (slot, index) in triangles.iter_mut().zip(&mut found) {
            *slot = index;
            count += 1;
        }
        Self { triangles, count: found.next().is_none().then_some(count) }
    }

    /// The distance that [`Level::ray`] gives for any surface. The ray has to stay within the box.
    pub fn distance_m(&self, level: &Level, origin: Vec3, direction: Vec3, range_m: f32) -> Option<f32> {
        let Some(count) = self.count else {
            return level.ray(origin, direction, range_m, |_| true).map(|hit| hit.distance_m);
        };
        let end = origin + direction * range_m;
        let swept = (origin.min(end) - Vec3::splat(MARGIN_M), origin.max(end) + Vec3::splat(MARGIN_M));
        let triangles = self.triangles[..count].iter().map(|&index| level.triangle(index));
        let in_the_way = triangles.filter(|triangle| boxes_meet(triangle.bounds(), swept));
        let distances_m = in_the_way.filter_map(|triangle| triangle.ray(origin, direction));
        distances_m.reduce(f32::at_most).filter(|&nearest_m| nearest_m < range_m)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::level::{LevelBuilder, Surface};

    fn point(reach_m: f32) -> impl Strategy<Value = Vec3> {
        prop::array::uniform3(-reach_m..reach_m).prop_map(Vec3::from)
    }

    proptest! {
        #[test]
        fn a_ray_ends_where_the_levels_own_does(
            shards in prop::collection::vec(prop::array::uniform3(point(3.0)), 1..2 * MAX_KEPT),
            [from, to] in prop::array::uniform2(point(1.0)),
        ) {
            let mut level = LevelBuilder::new("shards");
            for corners in shards {
                level.triangle(corners, Surface::Glass);
            }
            let level = level.build().unwrap();
            let vicinity = Vicinity::new(&level, Vec3::splat(-1.0), Vec3::splat(1.0));
            let direction = (to - from).normalized();
            let expected_m = level.ray(from, direction, from.distance(to), |_| true).map(|hit| hit.distance_m);
            prop_assert_eq!(vicinity.distance_m(&level, from, direction, from.distance(to)), expected_m);
        }
    }
}
