//! A link conditioner: one direction of a bad network, for virtual time and for real sockets alike.

use std::collections::BTreeMap;
use std::time::Duration;

use boresight_shared::rng::{Draws, Seed};
use boresight_shared::time::micros;

/// The most packets under way. More are dropped, as a router would.
const MAX_IN_FLIGHT: usize = 8192;
/// How long a bottleneck lets packets queue before it drops them.
const BOTTLENECK_QUEUE_US: i64 = 500_000;
/// How much later than its neighbours a reordered packet comes.
const REORDER_US: i64 = 20_000;
/// The IP and UDP headers, which a bottleneck carries too.
const HEADER_BYTES: usize = 28;

/// What a network does to packets, in each direction. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The whole round trip; half of it delays each direction.
    pub rtt: Duration,
    /// Each packet is delayed by a further uniform 0 to this.
    pub jitter: Duration,
    /// The share of packets that is lost, from 0 to 1.
    pub loss: f32,
    /// How many packets are lost in a row, on average. At 1 or less, losses are independent.
    pub loss_burst: f32,
    /// The share of packets that is held back 20 ms, behind later ones.
    pub reorder: f32,
    /// The share of packets that arrives twice.
    pub duplicate: f32,
    /// The bandwidth. Packets queue for up to half a second, and are dropped beyond that.
    pub bandwidth_bps: Option<u64>,
    /// Packets with more bytes than this vanish.
    pub mtu: Option<usize>,
    /// Times at which nothing gets through.
    pub outage: Option<Outage>,
}

/// A network that fails again and again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outage {
    /// The time from the end of one outage to the start of the next, and before the first.
    pub after: Duration,
    /// How long each lasts.
    pub lasts: Duration,
}

/// One direction of a link. Times are microseconds on any steady clock.
#[derive(Debug)]
pub struct Conditioner {
    /// What it does to packets that are sent from now on.
    pub conditions: Conditions,
    draws: Draws,
    in_flight: BTreeMap<(i64, u64), Vec<u8>>,
    sent: u64,
    first_us: Option<i64>,
    busy_until_us: i64,
    in_burst: bool,
}

impl Conditioner {
    /// An empty link.
    pub fn new(conditions: Conditions, seed: &Seed) -> Self {
        let draws = seed.stream();
        let in_flight = BTreeMap::new();
        Self { conditions, draws, in_flight, sent: 0, first_us: None, busy_until_us: i64::MIN, in_burst: false }
    }

    /// Sends a packet that takes `wire_bytes` of UDP payload.
    pub fn send(&mut self, now_us: i64, packet: &[u8], wire_bytes: usize) {
        if self.is_down(now_us) || self.conditions.mtu.is_some_and(|mtu| wire_bytes > mtu) || self.loses() {
            return;
        }
        let Some(left_us) = self.pass_bottleneck(now_us, wire_bytes) else { return };
        let Conditions { rtt, jitter, reorder, duplicate, .. } = self.conditions;
        for _ in 0..1 + u8::from(self.draws.chance(duplicate)) {
            let held_us = if self.draws.chance(reorder) { REORDER_US } else { 0 };
            let delay_us = micros(rtt) / 2 + (micros(jitter) as f32 * self.draws.unit()) as i64 + held_us;
            if self.in_flight.len() < MAX_IN_FLIGHT {
                self.sent += 1;
                self.in_flight.insert((left_us + delay_us, self.sent), packet.to_vec());
            }
        }
    }

    /// When the next packet arrives.
    pub fn next_arrival_us(&self) -> Option<i64> {
        self.in_flight.first_key_value().map(|((arrival_us, _), _)| *arrival_us)
    }

    /// The next packet that has arrived by `now_us`, and when it did.
    pub fn receive(&mut self, now_us: i64) -> Option<(i64, Vec<u8>)> {
        let first = self.in_flight.first_entry().filter(|first| first.key().0 <= now_us)?;
        Some((first.key().0, first.remove()))
    }

    fn is_down(&mut self, now_us: i64) -> bool {
        let age_us = now_us - *self.first_us.get_or_insert(now_us);
        self.conditions
            .outage
            .is_some_and(|Outage { after, lasts }| age_us % (micros(after) + micros(lasts)).max(1) >= micros(after))
    }

    /// A two-state chain that spends the share `loss` of its steps losing, in runs of mean length `loss_burst`.
    fn loses(&mut self) -> bool {
        let Conditions { loss, loss_burst, .. } = self.conditions;
        let chance = match self.in_burst {
            _ if loss_burst <= 1.0 || loss >= 1.0 => loss,
            true => 1.0 - 1.0 / loss_burst,
            false => loss / (loss_burst * (1.0 - loss)),
        };
        self.in_burst = self.draws.chance(chance);
        self.in_burst
    }

    fn pass_bottleneck(&mut self, now_us: i64, wire_bytes: usize) -> Option<i64> {
        let Some(bps) = self.conditions.bandwidth_bps else { return Some(now_us) };
        let start_us = self.busy_until_us.max(now_us);
        if start_us - now_us > BOTTLENECK_QUEUE_US {
            return None;
        }
        self.busy_until_us = start_us + ((wire_bytes + HEADER_BYTES) as u64 * 8_000_000 / bps.max(1)) as i64;
        Some(self.busy_until_us)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: u32 = 20_000;

    /// Sends a packet each millisecond, and returns the number and the delay of each that arrives.
    fn carry(conditions: Conditions) -> Vec<(u32, i64)> {
        let mut link = Conditioner::new(conditions, &Seed::from_number(1));
        let mut arrived = Vec::new();
        for step in 0..COUNT + 1000 {
            if step < COUNT {
                link.send(i64::from(step) * 1000, &step.to_le_bytes(), 97);
            }
            while let Some((at_us, bytes)) = link.receive(i64::from(step) * 1000) {
                let number = u32::from_le_bytes(bytes.try_into().unwrap());
                arrived.push((number, at_us - i64::from(number) * 1000));
            }
        }
        arrived
    }

    #[test]
    fn delay_is_half_the_round_trip_plus_uniform_jitter() {
        let arrived = carry(Conditions {
            rtt: Duration::from_millis(100),
            jitter: Duration::from_millis(20),
            ..Conditions::default()
        });
        assert!(arrived.len() == COUNT as usize && arrived.iter().all(|(_, delay)| (50_000..70_000).contains(delay)));
        assert!((arrived.iter().map(|(_, delay)| delay).sum::<i64>() / i64::from(COUNT) - 60_000).abs() < 200);
    }

    #[test]
    fn bursts_keep_the_share_of_loss() {
        for (loss_burst, mean_run) in [(0.0, 1.11), (5.0, 5.0)] {
            let arrived = carry(Conditions { loss: 0.1, loss_burst, ..Conditions::default() });
            let lost = COUNT as f32 - arrived.len() as f32;
            let runs = arrived.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1).count() as f32;
            assert!((lost / COUNT as f32 - 0.1).abs() < 0.015 && (lost / runs / mean_run - 1.0).abs() < 0.15);
        }
    }

    #[test]
    fn packets_are_reordered_and_doubled() {
        let arrived = carry(Conditions { reorder: 0.1, duplicate: 0.2, ..Conditions::default() });
        assert!((23_700..24_300).contains(&arrived.len()));
        assert!(arrived.windows(2).filter(|pair| pair[1].0 < pair[0].0).count() > 1500);
    }

    #[test]
    fn a_bottleneck_queues_and_then_drops() {
        let arrived = carry(Conditions { bandwidth_bps: Some(500_000), ..Conditions::default() });
        assert!((10_000..10_300).contains(&arrived.len()) && arrived.last().unwrap().1 > 490_000);
    }

    #[test]
    fn outages_and_a_small_mtu_let_nothing_through() {
        let outage = Some(Outage { after: Duration::from_secs(3), lasts: Duration::from_secs(1) });
        let arrived = carry(Conditions { outage, ..Conditions::default() });
        assert!(arrived.len() == 15_000 && arrived.iter().all(|(number, _)| number % 4000 < 3000));
        assert!(carry(Conditions { mtu: Some(96), ..Conditions::default() }).is_empty());
    }
}
