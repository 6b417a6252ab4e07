//! Measures one client's round trip, jitter and loss.

/// The weight of a new sample in the smoothed round trip and its deviation.
const SMOOTHING: i64 = 16;
/// Loss is counted over this many packets at a time.
const LOSS_SPAN: u32 = 128;
/// How many of those spans without loss it takes to call a link clean again.
const CLEAN_SPANS: u8 = 8;

#[derive(Debug, Default)]
pub struct LinkMeter {
    rtt_us: Option<i64>,
    jitter_us: i64,
    newest_number: Option<u8>,
    expected: u32,
    received: u32,
    loss_percent: u8,
    lossy_spans: u8,
}

impl LinkMeter {
    pub fn add_round_trip(&mut self, sample_us: i64) {
        let rtt_us = self.rtt_us.get_or_insert(sample_us);
        self.jitter_us += ((sample_us - *rtt_us).abs() - self.jitter_us) / SMOOTHING;
        *rtt_us += (sample_us - *rtt_us) / SMOOTHING;
    }

    pub fn add_packet(&mut self, number: u8) {
        let step = self.newest_number.map_or(1, |newest| number.wrapping_sub(newest));
        // A packet a little behind the newest was overtaken; it fills a gap that has been counted.
        if step < 224 {
            self.newest_number = Some(number);
            self.expected += u32::from(step);
        }
        self.received = self.received.saturating_add(u32::from(step != 0));
        if self.expected >= LOSS_SPAN {
            self.loss_percent = (100 * self.expected.saturating_sub(self.received)).div_ceil(self.expected) as u8;
            self.lossy_spans = if self.loss_percent > 0 { CLEAN_SPANS } else { self.lossy_spans.saturating_sub(1) };
            self.expected = 0;
            self.received = 0;
        }
    }

    pub fn rtt_us(&self) -> i64 {
        self.rtt_us.unwrap_or(0)
    }

    pub fn jitter_us(&self) -> i64 {
        self.jitter_us
    }

    pub fn loss_percent(&self) -> u8 {
        self.loss_percent
    }

    /// Whether a packet was lost in the last several seconds.
    pub fn is_lossy(&self) -> bool {
        self.lossy_spans > 0
    }
}
