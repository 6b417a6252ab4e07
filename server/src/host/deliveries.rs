//! Which snapshots one client was sent, and which of them it has acknowledged.

use boresight_shared::frame::Reason;
use boresight_shared::ids::PlayerSet;
use boresight_shared::prefetch::prefetch;
use boresight_shared::protocol::commands::Ack;
use boresight_shared::protocol::snapshot::MAX_BASELINE_AGE;
use boresight_shared::time::Tick;

const RING: usize = 128;

/// One snapshot that was sent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delivery {
    pub tick: Tick,
    /// Counts the snapshots sent to this client.
    pub number: u64,
    /// The players in it.
    pub players: PlayerSet,
    /// Those whose health it hid.
    pub masked: PlayerSet,
    /// The number after that of its last reliable event.
    pub events_end: u64,
    acknowledged: bool,
}

#[derive(Debug)]
pub struct Deliveries {
    ring: Vec<Option<Delivery>>,
    last_sent: Delivery,
    newest_acknowledged: Option<Delivery>,
    acknowledged_count: u64,
    /// Its newest tick, and a bit for that and each before it.
    last_ack: (Tick, u64),
}

impl Default for Deliveries {
    fn default() -> Self {
        Self {
            ring: vec![None; RING],
            last_sent: Delivery::default(),
            newest_acknowledged: None,
            acknowledged_count: 0,
            last_ack: (Tick(0), 0),
        }
    }
}

impl Deliveries {
    pub fn sent(&mut self, tick: Tick, players: PlayerSet, masked: PlayerSet, events_end: u64) {
        self.last_sent =
            Delivery { tick, number: self.last_sent.number + 1, players, masked, events_end, acknowledged: false };
        self.ring[tick.0 as usize % RING] = Some(self.last_sent);
    }

    /// Takes in an acknowledgement, and returns its snapshot if that is newer than any before.
    pub fn acknowledge(&mut self, ack: Ack) -> Result<Option<Delivery>, Reason> {
        let known = self.newest_acknowledged.map(|delivery| delivery.tick);
        let Some(&newest) = self.get(ack.newest) else {
            return match self.last_sent.tick.since(ack.newest) {
                _ if known == Some(ack.newest) => Ok(None),
                age if age >= RING as i64 => Err(Reason::StaleAck),
                _ => Err(Reason::UnsentAck),
            };
        };
        let mut held = u64::from(ack.earlier) << 1 | 1;
        // Nearly all of it repeats the last acknowledgement.
        let (last_newest, last_held) = std::mem::replace(&mut self.last_ack, (ack.newest, held));
        held &= !u32::try_from(ack.newest.since(last_newest)).map_or(0, |ahead| last_held.unbounded_shl(ahead));
        while held != 0 {
            let tick = ack.newest - held.trailing_zeros().into();
            held &= held - 1;
            if let Some(delivery) = self.ring[tick.0 as usize % RING].as_mut().filter(|delivery| delivery.tick == tick)
            {
                self.acknowledged_count += u64::from(!std::mem::replace(&mut delivery.acknowledged, true));
            }
        }
        Ok((known < Some(newest.tick)).then(|| *self.newest_acknowledged.insert(newest)))
    }

    /// Begins to load the places of the next snapshot, and of those that the next acknowledgement should be about.
    pub fn prefetch(&self) {
        let (acknowledged, _) = self.last_ack;
        for tick in [acknowledged, acknowledged + 1, self.last_sent.tick + 1] {
            prefetch(&self.ring[tick.0 as usize % RING]);
        }
    }

    pub fn last_sent(&self) -> &Delivery {
        &self.last_sent
    }

    pub fn newest_acknowledged(&self) -> Option<&Delivery> {
        self.newest_acknowledged.as_ref()
    }

    /// How many snapshots have been acknowledged in all.
    pub fn acknowledged_count(&self) -> u64 {
        self.acknowledged_count
    }

    /// The snapshot to code that of `tick` against.
    pub fn baseline(&self, tick: Tick) -> Option<&Delivery> {
        self.newest_acknowledged().filter(|delivery| tick.since(delivery.tick) <= MAX_BASELINE_AGE as i64)
    }

    /// Whether both snapshots are acknowledged, and none between them.
    pub fn are_neighbours(&self, from: Tick, to: Tick) -> bool {
        let held = |tick: Tick| self.get(tick).is_some_and(|delivery| delivery.acknowledged);
        held(from) && held(to) && from <= to && !(from.0 + 1..to.0).any(|between| held(Tick(between)))
    }

    fn get(&self, tick: Tick) -> Option<&Delivery> {
        self.ring[tick.0 as usize % RING].as_ref().filter(|delivery| delivery.tick == tick)
    }
}
