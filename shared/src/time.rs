//! Integer time. Step `T` of a match covers the time from `T − 1` to `T`, and snapshot `T` shows its end.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// The parts that a tick is divided into for shots and views.
pub const MOMENTS_PER_TICK: i64 = 256;

/// The number of a simulation step. It does not wrap; the wire carries its low 16 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub u64);

impl Tick {
    /// Far beyond any match, and far enough from overflow for all arithmetic on ticks.
    #[doc(hidden)]
    pub const MAX: Self = Self(1 << 40);

    /// How many ticks this one lies after `earlier`; negative if it lies before.
    pub fn since(self, earlier: Self) -> i64 {
        self.0.wrapping_sub(earlier.0) as i64
    }

    /// The tick nearest to this one that has these low bits.
    #[doc(hidden)]
    pub fn nearest_with(self, low_bits: u16) -> Self {
        let offset = low_bits.wrapping_sub(self.0 as u16) as i16;
        Self(self.0.saturating_add_signed(offset.into()))
    }

    /// The moment at which this tick ends.
    pub fn end(self) -> Moment {
        Moment((self.0 as i64).wrapping_mul(MOMENTS_PER_TICK))
    }

    /// The moment `fraction` 256ths into this tick.
    pub fn moment(self, fraction: u8) -> Moment {
        self.end() + (i64::from(fraction) - MOMENTS_PER_TICK)
    }
}

impl Add<u64> for Tick {
    type Output = Self;
    fn add(self, ticks: u64) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

impl Sub<u64> for Tick {
    type Output = Self;
    fn sub(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

/// A time in a match, in 256ths of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub i64);

impl Moment {
    /// How many 256ths of a tick this moment lies after `earlier`.
    pub fn since(self, earlier: Self) -> i64 {
        self.0.wrapping_sub(earlier.0)
    }

    /// The last tick that has ended by this moment.
    pub fn last_tick(self) -> Tick {
        Tick((self.0.max(0) / MOMENTS_PER_TICK) as u64)
    }
}

impl Add<i64> for Moment {
    type Output = Self;
    fn add(self, moments: i64) -> Self {
        Self(self.0.wrapping_add(moments))
    }
}

impl Sub<i64> for Moment {
    type Output = Self;
    fn sub(self, moments: i64) -> Self {
        Self(self.0.wrapping_sub(moments))
    }
}

/// Steps a second, from 20 to 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct TickRate(u32);

/// A tick rate outside 20 to 128.
#[derive(Debug, thiserror::Error)]
#[error("the tick rate is 20 to 128 Hz, not {0}")]
pub struct BadTickRate(u32);

impl TickRate {
    /// Steps a second.
    pub fn hz(self) -> u32 {
        self.0
    }

    /// The length of a tick, in seconds.
    pub fn tick_s(self) -> f32 {
        1.0 / self.0 as f32
    }

    /// The microsecond at which `tick` ends, counted from the end of tick 0.
    pub fn end_us(self, tick: Tick) -> i64 {
        let hz = u64::from(self.0);
        (tick.0 / hz).wrapping_mul(1_000_000).wrapping_add(tick.0 % hz * 1_000_000 / hz) as i64
    }

    /// The length of `tick`. Lengths differ by up to a microsecond, so that a second's ticks add up exactly.
    #[doc(hidden)]
    pub fn length_us(self, tick: Tick) -> u32 {
        (self.end_us(tick + 1) - self.end_us(tick)) as u32
    }

    /// The fewest whole ticks that last `seconds`.
    #[doc(hidden)]
    pub fn ticks_in(self, seconds: f32) -> u64 {
        libm::ceilf(seconds * self.0 as f32) as u64
    }

    /// The widest gap between two snapshots that is still blended, in ticks. A straight line across more shows
    /// places where nobody was.
    #[doc(hidden)]
    pub fn widest_blend(self) -> i64 {
        self.ticks_in(0.15) as i64
    }

    /// A span of microseconds in 256ths of a tick.
    #[doc(hidden)]
    pub fn moments_in_us(self, micros: i64) -> i64 {
        // 256 / 1,000,000 in lowest terms, to stay far from overflow.
        (micros.saturating_mul(i64::from(self.0) * 4)).div_euclid(15_625)
    }

    /// A span of 256ths of a tick in microseconds, rounded up.
    pub fn us_in_moments(self, moments: i64) -> i64 {
        -(moments.saturating_mul(-15_625)).div_euclid(i64::from(self.0) * 4)
    }
}

impl Default for TickRate {
    fn default() -> Self {
        Self(128)
    }
}

impl TryFrom<u32> for TickRate {
    type Error = BadTickRate;
    fn try_from(hz: u32) -> Result<Self, BadTickRate> {
        if (20..=128).contains(&hz) { Ok(Self(hz)) } else { Err(BadTickRate(hz)) }
    }
}

impl From<TickRate> for u32 {
    fn from(rate: TickRate) -> Self {
        rate.0
    }
}

/// What a player was shown: a blend of two snapshots. The server rebuilds the poses from this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewTime {
    /// The earlier snapshot.
    pub from: Tick,
    /// The later snapshot; equal to `from` when that one is shown as it is.
    pub to: Tick,
    /// How far the blend has come, in 256ths.
    pub fraction: u8,
}

impl ViewTime {
    /// One snapshot, shown as it is.
    pub fn at(tick: Tick) -> Self {
        Self { from: tick, to: tick, fraction: 0 }
    }

    /// The blend of `from` and `to` that shows `moment`, or the nearer of the two if it lies outside them.
    #[doc(hidden)]
    pub fn between(from: Tick, to: Tick, moment: Moment) -> Self {
        if moment >= to.end() {
            return Self::at(to);
        }
        match moment.since(from.end()) / to.since(from).max(1) {
            ..=0 => Self::at(from),
            fraction => Self { from, to, fraction: fraction as u8 },
        }
    }

    /// The blend of two successive ticks that shows `moment`.
    #[doc(hidden)]
    pub fn showing(moment: Moment) -> Self {
        Self::between(moment.last_tick(), moment.last_tick() + 1, moment)
    }

    /// The time that is shown.
    pub fn moment(self) -> Moment {
        self.from.end() + self.to.since(self.from).wrapping_mul(self.fraction.into())
    }

    /// How far the blend has come, from 0 to 1.
    pub fn share(self) -> f32 {
        f32::from(self.fraction) / MOMENTS_PER_TICK as f32
    }

    /// The view `part / whole` of the way to `later`. It names only snapshots that one of the two names.
    #[doc(hidden)]
    pub fn towards(self, later: Self, part: u32, whole: u32) -> Self {
        let span = later.moment().since(self.moment());
        if span <= 0 || part >= whole {
            return later;
        }
        let moment = self.moment() + span.saturating_mul(part.into()) / i64::from(whole);
        if moment < self.to.end() {
            Self::between(self.from, self.to, moment)
        } else if moment >= later.from.end() {
            Self::between(later.from, later.to, moment)
        } else {
            Self::between(self.to, later.from, moment)
        }
    }
}

/// A duration in microseconds, capped at about a century so that sums of them cannot overflow.
pub fn micros(duration: std::time::Duration) -> i64 {
    duration.as_micros().min(1 << 52) as i64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_seconds_ticks_add_up_exactly(hz in 20u32..=128, first in 0u64..1 << 40) {
            let rate = TickRate::try_from(hz).unwrap();
            let total: u32 = (0..u64::from(hz)).map(|step| rate.length_us(Tick(first + step))).sum();
            prop_assert_eq!(total, 1_000_000);
        }

        #[test]
        fn low_bits_name_the_nearest_tick(reference in 40_000u64..1 << 40, offset in -30_000i64..30_000) {
            let tick = Tick(reference.saturating_add_signed(offset));
            prop_assert_eq!(Tick(reference).nearest_with(tick.0 as u16), tick);
        }

        #[test]
        fn a_blend_of_views_lies_between_them(gaps in [1u64..5, 0u64..5, 1u64..5], a: u8, b: u8, part in 0u32..100) {
            let first = ViewTime { from: Tick(9), to: Tick(9 + gaps[0]), fraction: a };
            let second = ViewTime { from: first.to + gaps[1], to: first.to + gaps[1] + gaps[2], fraction: b };
            let blend = first.towards(second, part, 100);
            prop_assert!((first.moment()..=second.moment()).contains(&blend.moment()));
            let named = [first.from, first.to, second.from, second.to];
            prop_assert!(named.contains(&blend.from) && named.contains(&blend.to));
        }
    }
}
