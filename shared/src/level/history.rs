//! What changes in a level: where its movers are, and its smoke.
//!
//! Both are pure functions of time, given a short list of changes that both ends hold. So a client predicts its
//! movement against a mover, and the server rewinds one for a shot, without any snapshot carrying it.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mover::{Mover, MoverId, MoverStart};
use super::{Level, MAX_REACH_M};
use crate::math::{Limit, Vec3};
use crate::time::{MOMENTS_PER_TICK, Moment, Tick, TickRate};

/// The most clouds of smoke at once.
pub const MAX_CLOUDS: usize = 32;
/// The largest radius of a cloud.
pub const MAX_CLOUD_RADIUS_M: f32 = 20.0;
/// Longer than any rewind.
const KEPT_TICKS: u64 = 256;
/// A server makes at most one cue a tick for a mover, and holds one for the future.
const MAX_CUES: usize = KEPT_TICKS as usize + 2;
/// How long a cloud takes to billow out, and to thin away.
const CLOUD_RAMP_S: f32 = 1.0;

/// From the end of a tick on, a mover goes one way from one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoverCue {
    /// The mover.
    pub mover: MoverId,
    /// The tick. The server sets it a little ahead where it can, so that clients predict the move.
    pub at: Tick,
    /// Whether it opens, or closes.
    pub is_opening: bool,
    /// How many ticks of travel it is from closed at that time.
    #[doc(hidden)]
    pub progress: u32,
}

impl MoverCue {
    #[doc(hidden)]
    pub fn new(mover: MoverId, at: Tick, is_opening: bool, progress: u32) -> Self {
        Self { mover, at, is_opening, progress }
    }
}

/// A ball of smoke.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cloud {
    /// Its centre.
    pub centre: Vec3,
    /// Its radius once it has billowed out.
    pub radius_m: f32,
    /// The tick at whose end it begins.
    pub start: Tick,
    /// The tick at whose end it is gone.
    pub end: Tick,
}

impl Cloud {
    #[doc(hidden)]
    pub fn new(centre: Vec3, radius_m: f32, start: Tick, end: Tick) -> Self {
        Self { centre, radius_m, start, end }
    }

    /// Its radius at `moment`; zero before and after its time.
    #[doc(hidden)]
    pub fn radius_at(&self, moment: Moment, rate: TickRate) -> f32 {
        let moments = moment.since(self.start.end()).min(self.end.end().since(moment));
        let seconds = moments as f32 / MOMENTS_PER_TICK as f32 * rate.tick_s();
        self.radius_m * (seconds / CLOUD_RAMP_S).clamp(0.0, 1.0)
    }
}

/// A change to the level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LevelChange {
    /// A mover sets off or turns back. That voids its cues for the same or a later tick.
    Mover(MoverCue),
    /// A cloud begins, or one with the same centre and start gets another end.
    Smoke(Cloud),
}

/// How far a mover has come, and which way it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// From zero, closed, to `whole`. In 256ths of a tick of travel.
    pub moments: i64,
    /// The whole way.
    pub whole: i64,
    /// Whether it opens, or has opened.
    pub is_opening: bool,
}

impl Progress {
    /// From 0, closed, to 1, open.
    pub fn open_share(self) -> f32 {
        self.moments as f32 / self.whole as f32
    }
}

/// A level, with the recent and the coming changes to it. Keep one beside a replay's poses to know where movers were.
#[derive(Clone, Debug)]
pub struct LevelHistory {
    level: Arc<Level>,
    rate: TickRate,
    /// By mover, oldest first.
    cues: Vec<VecDeque<MoverCue>>,
    clouds: Vec<Cloud>,
}

impl LevelHistory {
    /// A level as a match begins.
    pub fn new(level: Arc<Level>, rate: TickRate) -> Self {
        Self { cues: vec![VecDeque::new(); level.movers().len()], level, rate, clouds: Vec::new() }
    }

    /// Takes in a change that was made in tick `now`. One that no server makes is ignored.
    pub fn apply(&mut self, now: Tick, change: LevelChange) {
        let oldest = now - KEPT_TICKS;
        match change {
            LevelChange::Mover(cue) => {
                let Some(cues) = self.cues.get_mut(usize::from(cue.mover.0)).filter(|_| cue.at <= Tick::MAX) else {
                    return;
                };
                cues.retain(|earlier| earlier.at < cue.at);
                cues.push_back(cue);
                while cues.len() > MAX_CUES || cues.get(1).is_some_and(|next| next.at < oldest) {
                    cues.pop_front();
                }
            }
            LevelChange::Smoke(cloud) => {
                self.clouds.retain(|it| it.end >= oldest && (it.centre, it.start) != (cloud.centre, cloud.start));
                let is_possible = cloud.centre.length() <= 100.0 * MAX_REACH_M
                    && (0.0..=MAX_CLOUD_RADIUS_M).contains(&cloud.radius_m)
                    && cloud.start.max(cloud.end) <= Tick::MAX;
                // Those that have just ended are still kept, so there can be more than are seen at once.
                if is_possible && self.clouds.len() < 16 * MAX_CLOUDS {
                    self.clouds.push(cloud);
                }
            }
        }
    }

    /// The changes that bring a new history up to date with this one.
    #[doc(hidden)]
    pub fn changes(&self) -> impl Iterator<Item = LevelChange> {
        let cues = self.cues.iter().flatten().copied().map(LevelChange::Mover);
        cues.chain(self.clouds.iter().copied().map(LevelChange::Smoke))
    }

    /// The still part.
    #[doc(hidden)]
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Ticks a second.
    #[doc(hidden)]
    pub fn rate(&self) -> TickRate {
        self.rate
    }

    /// The clouds, with those that have just ended.
    #[doc(hidden)]
    pub fn clouds(&self) -> &[Cloud] {
        &self.clouds
    }

    /// A mover's latest cue, which may be yet to come.
    #[doc(hidden)]
    pub fn last_cue(&self, id: MoverId) -> Option<MoverCue> {
        self.cues.get(usize::from(id.0))?.back().copied()
    }

    /// How far one of the level's movers has come at `moment`.
    #[doc(hidden)]
    pub fn progress(&self, id: MoverId, moment: Moment) -> Progress {
        let mover = &self.level.movers()[usize::from(id.0)];
        let first = MoverCue::new(id, Tick(0), mover.start() == MoverStart::Loop, 0);
        let cue = self.cues[usize::from(id.0)].iter().rfind(|cue| cue.at.end() <= moment).unwrap_or(&first);
        progress_after(mover, self.rate, cue, moment.since(cue.at.end()).clamp(0, Tick::MAX.end().0))
    }
}

fn progress_after(mover: &Mover, rate: TickRate, cue: &MoverCue, elapsed: i64) -> Progress {
    let moments_in = |seconds: f32| rate.ticks_in(seconds.at_least(0.0)) as i64 * MOMENTS_PER_TICK;
    let whole = moments_in(mover.data().time_s);
    let start = (i64::from(cue.progress) * MOMENTS_PER_TICK).min(whole);
    let straight_on = if cue.is_opening { start + elapsed } else { start - elapsed };
    if mover.start() != MoverStart::Loop {
        return Progress { moments: straight_on.clamp(0, whole), whole, is_opening: cue.is_opening };
    }
    if mover.spins() {
        return Progress { moments: straight_on.rem_euclid(whole), whole, is_opening: cue.is_opening };
    }
    // Half a cycle is one way and the wait at its end.
    let half = whole + moments_in(mover.data().wait_s);
    let phase = (elapsed + if cue.is_opening { start } else { half + whole - start }) % (2 * half);
    let gone = (phase % half).min(whole);
    let is_opening = phase < half;
    Progress { moments: if is_opening { gone } else { whole - gone }, whole, is_opening }
}
