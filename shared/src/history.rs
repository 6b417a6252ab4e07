//! The ring of recent poses. The server rewinds into it, and a client interpolates from it.

use crate::pose::{Poses, View};
use crate::time::{Tick, ViewTime};

/// Two seconds at the highest tick rate: more than the longest rewind and the oldest baseline.
const DEFAULT_TICKS: usize = 256;

/// The poses of the last 256 ticks.
#[derive(Clone, Debug)]
pub struct History {
    /// Its length is a power of two.
    ring: Vec<(Option<Tick>, Poses)>,
}

impl Default for History {
    fn default() -> Self {
        Self::with_capacity(DEFAULT_TICKS)
    }
}

impl History {
    /// A history of at least this many ticks.
    #[doc(hidden)]
    pub fn with_capacity(ticks: usize) -> Self {
        Self { ring: vec![(None, Poses::default()); ticks.next_power_of_two()] }
    }

    /// Keeps the poses of `tick`, in place of the oldest.
    pub fn record(&mut self, tick: Tick, poses: &Poses) {
        self.claim(tick).copy_from(poses);
    }

    /// Like [`History::record`] without the copy: `poses` is left with the memory of the oldest.
    #[doc(hidden)]
    pub fn swap_in(&mut self, tick: Tick, poses: &mut Poses) {
        std::mem::swap(self.claim(tick), poses);
    }

    /// The poses of `tick`, if they are kept.
    #[inline]
    pub fn at(&self, tick: Tick) -> Option<&Poses> {
        let (kept, poses) = &self.ring[self.index_of(tick)];
        (*kept == Some(tick)).then_some(poses)
    }

    /// The players as `time` shows them, if both of its ticks are kept.
    pub fn view(&self, time: ViewTime) -> Option<View<'_>> {
        Some(View { from: self.at(time.from)?, to: self.at(time.to)?, share: time.share() })
    }

    fn claim(&mut self, tick: Tick) -> &mut Poses {
        let index = self.index_of(tick);
        let (kept, poses) = &mut self.ring[index];
        *kept = Some(tick);
        poses
    }

    #[inline]
    fn index_of(&self, tick: Tick) -> usize {
        tick.0 as usize & (self.ring.len() - 1)
    }
}
