//! The poses of the recent past, from which views are rebuilt.

use crate::{Poses, Tick, View, ViewTime};

/// Two seconds at the highest tick rate: more than the longest rewind and the oldest baseline.
const KEPT_TICKS: usize = 256;

/// The poses of the last 256 ticks.
#[derive(Clone, Debug)]
pub struct History {
    ring: Vec<(Option<Tick>, Poses)>,
}

impl Default for History {
    fn default() -> Self {
        Self { ring: vec![(None, Poses::default()); KEPT_TICKS] }
    }
}

impl History {
    /// Keeps the poses of `tick`, in place of the oldest.
    pub fn record(&mut self, tick: Tick, poses: &Poses) {
        let entry = &mut self.ring[tick.0 as usize % KEPT_TICKS];
        entry.0 = Some(tick);
        entry.1.copy_from(poses);
    }

    /// The poses of `tick`, if they are kept.
    #[inline]
    pub fn at(&self, tick: Tick) -> Option<&Poses> {
        let (kept, poses) = &self.ring[tick.0 as usize % KEPT_TICKS];
        (*kept == Some(tick)).then_some(poses)
    }

    /// The players as `time` shows them, if both of its ticks are kept.
    pub fn view(&self, time: ViewTime) -> Option<View<'_>> {
        Some(View { from: self.at(time.from)?, to: self.at(time.to)?, share: time.share() })
    }
}
