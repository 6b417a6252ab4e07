//! A ray against the boxes of a level's tree.
//!
//! It gives the same bits as parry's own test, which divides and branches at every box and so takes longer.

use parry3d::partitioning::{Bvh, BvhNode};

use crate::math::Vec3;

/// What the tree takes for a box that is not met.
const MISS: f32 = f32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct SlabRay {
    origin: [f32; 3],
    inverse_direction: [f32; 3],
}

impl SlabRay {
    pub(super) fn new(origin: Vec3, direction: Vec3) -> Self {
        // Negative zero would swap the two sides of a box that the ray runs along.
        let invert = |part: f32| if part == 0.0 { f32::INFINITY } else { 1.0 / part };
        Self { origin: origin.to_array(), inverse_direction: direction.to_array().map(invert) }
    }

    /// The nearest leaf and its distance. `meet` is given a leaf and the distance to beat.
    pub(super) fn cast(self, tree: &Bvh, range_m: f32, meet: impl Fn(u32, f32) -> Option<f32>) -> Option<(u32, f32)> {
        tree.find_best(range_m, |node, nearest_m| self.entry_m(node, nearest_m), meet)
    }

    /// A ray along a box's face gives NaN there, which fails each comparison and so narrows nothing.
    #[inline]
    fn entry_m(&self, node: &BvhNode, range_m: f32) -> f32 {
        let [least, most] = [node.mins().to_array(), node.maxs().to_array()];
        let mut entry_m = 0.0;
        let mut exit_m = range_m;
        for axis in 0..3 {
            let first_m = (least[axis] - self.origin[axis]) * self.inverse_direction[axis];
            let second_m = (most[axis] - self.origin[axis]) * self.inverse_direction[axis];
            let near_m = if second_m < first_m { second_m } else { first_m };
            let far_m = if first_m > second_m { first_m } else { second_m };
            entry_m = if near_m > entry_m { near_m } else { entry_m };
            exit_m = if far_m < exit_m { far_m } else { exit_m };
        }
        if entry_m > exit_m { MISS } else { entry_m }
    }
}

#[cfg(test)]
mod tests {
    use parry3d::bounding_volume::Aabb;
    use parry3d::query::Ray;
    use proptest::prelude::*;

    use super::*;

    /// Few values, so that rays often lie along a face or begin on one.
    fn point() -> impl Strategy<Value = [f32; 3]> {
        prop::array::uniform3(prop_oneof![prop::sample::select(&[-1.0, -0.0, 0.0, 1.0, 1e-42][..]), -2.0f32..2.0])
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]

        #[test]
        fn a_box_is_met_where_parry_meets_it(corners in [point(), point()], origin in point(), direction in point()) {
            let [one, other] = corners.map(parry3d::math::Vector::from);
            let node = BvhNode::leaf(Aabb::new(one.min(other), one.max(other)), 0);
            let expected_m = node.cast_ray(&Ray::new(origin.into(), direction.into()), 3.0);
            prop_assert_eq!(SlabRay::new(origin.into(), direction.into()).entry_m(&node, 3.0), expected_m);
        }
    }
}
