//! In which ticks packets leave, where there are fewer packets than ticks.

use super::messages::MatchId;
use crate::rules::Rules;
use crate::time::Tick;

/// The ticks in which both ends of one match send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketSchedule {
    period: u64,
    /// Matches take turns, so that a server's ticks are about evenly loaded.
    phase: u64,
}

impl PacketSchedule {
    /// That of the match with this id.
    pub fn new(rules: &Rules, match_id: MatchId) -> Self {
        let period = rules.ticks_per_packet();
        Self { period, phase: match_id.0 % period }
    }

    /// The ticks from one packet to the next.
    pub fn period(self) -> u64 {
        self.period
    }

    /// Whether the server sends snapshots after this tick. It is also the first tick that a client's packet is for.
    pub fn has_snapshots(self, tick: Tick) -> bool {
        tick.0 % self.period == self.phase
    }

    /// The first tick from `tick` on whose command completes a client's packet.
    pub fn next_to_send(self, tick: Tick) -> Tick {
        tick + (self.phase + self.period - 1 - tick.0 % self.period + self.period) % self.period
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_clients_packet_ends_just_before_a_tick_with_snapshots(rate in 32..=128u32, id: u64, tick in 0..1u64 << 40) {
            let mut rules = Rules::default();
            rules.netcode.packet_rate = Some(rate);
            let schedule = PacketSchedule::new(&rules, MatchId(id));
            let last = schedule.next_to_send(Tick(tick));
            prop_assert!((tick..tick + schedule.period()).contains(&last.0) && schedule.has_snapshots(last + 1));
            prop_assert!(128 <= u64::from(rate) * schedule.period());
        }
    }
}
