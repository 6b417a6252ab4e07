//! The last ten seconds of the link: round trip, buffers, loss and corrections.

use std::collections::VecDeque;
use std::time::Duration;

use boresight_client::{Delays, Stats};

use super::{BAD, DIM, GOOD, PANEL, WARN};
use crate::frame::Frame;
use crate::gfx::{Align, Area, Canvas, Colour};

const SPAN: Duration = Duration::from_secs(10);
const PERIOD: Duration = Duration::from_millis(100);
const COMMAND_BUFFER: Colour = Colour::hex(0x5aa9ff);
const INTERPOLATION: Colour = Colour::hex(0xc08cff);

#[derive(Clone, Copy, Debug)]
struct Sample {
    at: Duration,
    stats: Stats,
    delays: Delays,
}

#[derive(Debug, Default)]
pub struct NetGraph {
    samples: VecDeque<Sample>,
}

impl Sample {
    /// How much a total has grown since `earlier`. Totals start again with each local match.
    fn since(&self, earlier: &Self, total: fn(&Stats) -> u64) -> u64 {
        total(&self.stats).saturating_sub(total(&earlier.stats))
    }

    /// The share of snapshots that did not come.
    fn loss_since(&self, earlier: &Self) -> f32 {
        missing(self.since(earlier, |stats| stats.snapshots), self.since(earlier, |stats| stats.snapshot_ticks))
    }

    /// The parts of the rewind, with their names and colours.
    fn layers(&self) -> [(&'static str, Duration, Colour); 3] {
        [
            ("round trip", self.delays.round_trip(), GOOD),
            ("command buffer", self.delays.command_buffer, COMMAND_BUFFER),
            ("interpolation", self.delays.interpolation, INTERPOLATION),
        ]
    }
}

impl NetGraph {
    pub fn sample(&mut self, frame: &Frame) {
        if let Some(delays) =
            frame.delays.filter(|_| self.samples.back().is_none_or(|last| frame.now >= last.at + PERIOD))
        {
            self.samples.retain(|sample| sample.at + SPAN >= frame.now);
            self.samples.push_back(Sample { at: frame.now, stats: frame.stats, delays });
        }
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let Some(first) = self.samples.front() else { return };
        let Some(last) = self.samples.back() else { return };
        let em = canvas.em;
        let late = missing(last.since(first, |it| it.commands_on_time), last.since(first, |it| it.commands_sent));
        let in_ms = |(name, time, colour): (_, Duration, _)| (name, format!("{} ms", time.as_millis()), colour);
        let rows = last.layers().map(in_ms).into_iter().chain([
            in_ms(("rewind", last.delays.rewind, Colour::WHITE)),
            ("snapshots lost", format!("{:.1}%", last.loss_since(first) * 100.0), BAD),
            ("commands late", format!("{:.1}%", late * 100.0), DIM),
            ("corrections", last.since(first, |stats| stats.corrections).to_string(), WARN),
            ("shots as seen", format!("{} of {}", last.stats.shots_agreed, last.stats.shots_compared), DIM),
        ]);
        let panel = Area::new(em, canvas.area.height - 19.1 * em, 16.0 * em, 14.5 * em);
        canvas.fill(panel, PANEL);
        for (row, (name, value, colour)) in rows.enumerate() {
            let y = panel.top + (5.7 + row as f32 * 1.15) * em;
            canvas.text(name, [panel.left + 0.6 * em, y], 0.9, Align::Left, colour);
            canvas.text(&value, [panel.left + panel.width - 0.6 * em, y], 0.9, Align::Right, colour);
        }
        self.plot(Area::new(panel.left + 0.6 * em, panel.top + 0.6 * em, 14.8 * em, 3.8 * em), last.at, canvas);
    }

    /// The layers, stacked. Loss and corrections hang from the top.
    fn plot(&self, area: Area, end: Duration, canvas: &mut Canvas) {
        let highest = self.samples.iter().map(|sample| sample.delays.rewind).fold(Duration::from_millis(40), Ord::max);
        let x_of = |at: Duration| area.left + area.width * (1.0 - (end - at).div_duration_f32(SPAN));
        for (earlier, sample) in self.samples.iter().zip(self.samples.iter().skip(1)) {
            let left = x_of(earlier.at);
            let width = x_of(sample.at) - x_of(earlier.at);
            let mut top = area.top + area.height;
            for (_, time, colour) in sample.layers() {
                let height = 0.7 * area.height * time.div_duration_f32(highest);
                top -= height;
                canvas.fill(Area::new(left, top, width, height), colour.faded(0.85));
            }
            canvas.fill(Area::new(left, area.top, width, area.height * sample.loss_since(earlier)), BAD);
            if sample.since(earlier, |stats| stats.corrections) > 0 {
                canvas.fill(Area::new(left, area.top, width, area.height * 0.25), WARN);
            }
        }
    }
}

fn missing(came: u64, due: u64) -> f32 {
    due.saturating_sub(came) as f32 / due.max(1) as f32
}
