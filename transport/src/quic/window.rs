//! QUIC's congestion window, steered by delay instead of loss.
//!
//! Cubic takes random loss for congestion, and then holds snapshots back until they are stale. This window never
//! gets too small for snapshots, whose rate the server lowers by itself. Above that floor it governs bulk, such as a
//! level: it grows while no queue shows in the round trip, and shrinks when one does or when loss is heavy.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::RttEstimator;
use quinn_proto::congestion::{Controller, ControllerFactory};

/// A quarter of a second of the largest snapshots.
const FLOOR_BYTES: u64 = 40 << 10;
const CEILING_BYTES: u64 = 1 << 20;
const QUEUE_LIMIT: Duration = Duration::from_millis(40);

#[derive(Clone)]
pub(super) struct DelayWindow {
    bytes: u64,
}

impl Default for DelayWindow {
    fn default() -> Self {
        Self { bytes: FLOOR_BYTES }
    }
}

impl Controller for DelayWindow {
    fn on_ack(&mut self, _now: Instant, _sent: Instant, bytes: u64, app_limited: bool, rtt: &RttEstimator) {
        if rtt.get() > rtt.min() + QUEUE_LIMIT {
            self.bytes = (self.bytes - bytes / 2).max(FLOOR_BYTES);
        } else if !app_limited {
            self.bytes = (self.bytes + bytes / 2).min(CEILING_BYTES);
        }
    }

    // A lost byte takes back what four delivered ones add, so the window shrinks above 20% loss.
    fn on_congestion_event(&mut self, _now: Instant, _sent: Instant, is_persistent: bool, lost_bytes: u64) {
        let kept = if is_persistent { 0 } else { self.bytes.saturating_sub(2 * lost_bytes) };
        self.bytes = kept.max(FLOOR_BYTES);
    }

    fn on_mtu_update(&mut self, _mtu: u16) {}

    fn window(&self) -> u64 {
        self.bytes
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn initial_window(&self) -> u64 {
        FLOOR_BYTES
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for DelayWindow {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Self::default())
    }
}
