//! The snapshots that a client holds, and the view that it blends from them.
//!
//! The view never runs backwards and always blends neighbours, as the server demands. So a snapshot that comes
//! after the view has moved past its place is not taken.

use boresight_shared::history::History;
use boresight_shared::pose::{Poses, View};
use boresight_shared::protocol::commands::Ack;
use boresight_shared::time::{Moment, Tick, TickRate, ViewTime};

const KEPT_TICKS: usize = 128;

#[derive(Debug)]
pub struct SnapshotBuffer {
    history: History,
    ack: Ack,
    view: ViewTime,
    widest_blend: i64,
}

impl SnapshotBuffer {
    /// Begins with the snapshot of `tick`, which is yet to be stored.
    pub fn new(rate: TickRate, tick: Tick) -> Self {
        let history = History::with_capacity(KEPT_TICKS);
        let ack = Ack { newest: tick, earlier: 0 };
        Self { history, ack, view: ViewTime::at(tick), widest_blend: rate.widest_blend() }
    }

    pub fn get(&self, tick: Tick) -> Option<&Poses> {
        self.history.at(tick)
    }

    /// Whether the snapshot of `tick` is still of use.
    pub fn wants(&self, tick: Tick) -> bool {
        tick > self.view.to && self.ack.newest.since(tick) <= 32 && self.get(tick).is_none()
    }

    /// Stores `poses`, and leaves memory for the next snapshot in their place.
    pub fn store(&mut self, tick: Tick, poses: &mut Poses) {
        self.history.swap_in(tick, poses);
        match tick.since(self.ack.newest) {
            0 => {}
            ahead @ 1.. => {
                let earlier = (u64::from(self.ack.earlier) << 1 | 1).unbounded_shl(ahead.min(64) as u32 - 1);
                self.ack = Ack { newest: tick, earlier: earlier as u32 };
            }
            behind => self.ack.earlier |= 1 << (-behind - 1),
        }
        if tick.since(self.view.from) >= KEPT_TICKS as i64 {
            self.view = ViewTime::at(tick);
        }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn ack(&self) -> Ack {
        self.ack
    }

    /// Moves the view on to `moment`, or as near as the snapshots allow. A starved view holds its last pose.
    pub fn show(&mut self, moment: Moment) -> ViewTime {
        while moment > self.view.moment() {
            let from = self.view.from;
            let Some(to) = (from.0 + 1..=self.ack.newest.0).map(Tick).find(|&tick| self.get(tick).is_some()) else {
                break;
            };
            if moment < to.end() && to.since(from) <= self.widest_blend {
                self.view = ViewTime::between(from, to, moment);
                break;
            }
            self.view = ViewTime::at(to);
        }
        self.view
    }

    pub fn view_time(&self) -> ViewTime {
        self.view
    }

    pub fn view(&self, time: ViewTime) -> Option<View<'_>> {
        self.history.view(time)
    }

    /// The view of `moment` from the nearest snapshots that are held.
    pub fn view_near(&self, moment: Moment) -> Option<View<'_>> {
        let held = |tick: &Tick| self.get(*tick).is_some();
        let tick = moment.last_tick();
        let from = (0..=self.widest_blend as u64).map(|back| tick - back).find(held)?;
        let to = (1..=self.widest_blend as u64).map(|ahead| tick + ahead).find(held).unwrap_or(from);
        self.view(ViewTime::between(from, to, moment))
    }
}
