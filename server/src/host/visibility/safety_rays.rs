//! Exact rays to the withheld enemies, one at a time. They find gaps too fine for the other tests, as in a fence.

use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::level::LevelView;
use boresight_shared::math::Vec3;

/// How far below the eye the rays aim: at the head, and at the waist.
const DROPS_M: [f32; 2] = [0.0, 0.6];

#[derive(Debug, Default)]
pub struct SafetyRays {
    /// The withheld players whom the last ray reached: one set for the head, and one for the waist.
    reached: [PlayerSet; 2],
    /// 0 to 127 for the head of that slot, and 128 to 255 for the waist.
    next: u8,
}

impl SafetyRays {
    pub fn reached(&self) -> PlayerSet {
        let [head, waist] = self.reached;
        PlayerSet(head.0 | waist.0)
    }

    /// Casts one ray, to the next of the `withheld` players. `heads` is by slot.
    pub fn cast(&mut self, level: LevelView, eye: Vec3, withheld: PlayerSet, heads: &[Option<Vec3>]) {
        for reached in &mut self.reached {
            reached.0 &= withheld.0;
        }
        if withheld == PlayerSet::EMPTY {
            return;
        }
        let slots_to_skip = withheld.0.rotate_right(self.next.into()).trailing_zeros() as u8;
        let ray = self.next.wrapping_add(slots_to_skip);
        self.next = ray.wrapping_add(1);

        let target = PlayerId(ray % 128);
        let part = usize::from(ray / 128);
        if heads[target.index()].is_some_and(|head| level.in_sight(eye, head - Vec3::UP * DROPS_M[part])) {
            self.reached[part].insert(target);
        } else {
            self.reached[part].remove(target);
        }
    }
}
