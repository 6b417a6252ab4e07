//! Decides which play fits on the page.

use crate::Clip;

/// Play kept on each side of a moment.
const CLIP_MARGIN_S: f64 = 2.0;

pub(super) struct PageBudget {
    bytes: usize,
    pub used: usize,
    from_s: f64,
    clips_s: Vec<[f64; 2]>,
    /// Whether nothing has been left out so far.
    pub is_whole: bool,
}

impl PageBudget {
    pub fn new<'a>(bytes: usize, from_s: f64, moments: impl Iterator<Item = &'a Clip>) -> Self {
        let clips_s = moments.map(|moment| [moment.start_s - CLIP_MARGIN_S, moment.end_s + CLIP_MARGIN_S]).collect();
        Self { bytes, used: 0, from_s, clips_s, is_whole: true }
    }

    /// The clips of findings may take a second budget of the same size.
    pub fn keeps(&mut self, time_s: f64) -> bool {
        let is_in_clip = || self.clips_s.iter().any(|[from_s, to_s]| (from_s..=to_s).contains(&&time_s));
        let keeps = (time_s >= self.from_s && self.used < self.bytes) || (self.used < 2 * self.bytes && is_in_clip());
        self.is_whole &= keeps;
        keeps
    }
}
