//! The aim detectors. Each reads one player's samples in order, in bounded space, and scores encounters.
//!
//! Every window is a length of time, never a number of samples, so one threshold serves 30 Hz and 128 Hz alike.

mod bursts;
mod correlation;
mod history;
mod jumps;
mod pattern;
mod recoil;
mod tracking;
mod trigger;
mod walls;

use crate::evidence::Evidence;
use crate::sample::Sample;

/// A longer silence is a gap, even where the source marks none.
const LONGEST_STEP_S: f64 = 0.15;

/// All detectors, for one player in one source.
#[derive(Debug, Default)]
pub struct Detectors {
    last: Option<(f64, u32)>,
    bursts: bursts::Bursts,
    tracking: tracking::Tracking,
    trigger: trigger::Trigger,
    walls: walls::Walls,
    evidence: Evidence,
}

impl Detectors {
    /// Takes the next sample.
    pub fn push(&mut self, sample: &Sample) {
        let follows = |(time_s, segment): (f64, u32)| {
            segment == sample.segment && (0.0..=LONGEST_STEP_S).contains(&(sample.time_s - time_s))
        };
        if !self.last.is_some_and(follows) {
            self.end_segment();
        }
        self.last = Some((sample.time_s, sample.segment));
        self.bursts.push(sample, &mut self.evidence);
        self.tracking.push(sample, &mut self.evidence);
        self.trigger.push(sample, &mut self.evidence);
        self.walls.push(sample, &mut self.evidence);
    }

    /// Where checks that read more than samples put their scores.
    pub(crate) fn evidence_mut(&mut self) -> &mut Evidence {
        &mut self.evidence
    }

    /// Scores what is still open, and gives all that was found.
    pub fn finish(mut self) -> Evidence {
        self.end_segment();
        self.evidence
    }

    fn end_segment(&mut self) {
        self.bursts.end_segment(&mut self.evidence);
        self.tracking.end_encounter(&mut self.evidence);
        self.trigger.end_segment();
        self.walls.end_segment();
    }
}

/// The evidence in one player's samples.
pub fn examine<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Evidence {
    let mut detectors = Detectors::default();
    for sample in samples {
        detectors.push(sample);
    }
    detectors.finish()
}
