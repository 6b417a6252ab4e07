//! Writes each client's snapshot. A pose is coded once for all clients that share a baseline.

use boresight_shared::ids::{MAX_PLAYERS, PlayerSet};
use boresight_shared::math::Vec3;
use boresight_shared::pose::Pose;
use boresight_shared::protocol::pose_code::PoseCode;
use boresight_shared::protocol::snapshot::{Head, MAX_BASELINE_AGE, Own, SnapshotWriter};
use boresight_shared::time::Tick;

use super::events::TickEvents;
use super::peer::Peer;
use crate::world::World;

const TIMING_REPORTS_PER_S: u64 = 32;

/// The codes of one tick's poses against one baseline, made as they are needed.
#[derive(Clone, Debug, Default)]
struct Codes {
    tick: Tick,
    made: PlayerSet,
    by_slot: Vec<PoseCode>,
}

#[derive(Debug)]
pub struct SnapshotEncoder {
    writer: SnapshotWriter,
    /// By the baseline's age; at zero, against no baseline.
    codes: Vec<Codes>,
    tick_events: TickEvents,
}

impl Default for SnapshotEncoder {
    fn default() -> Self {
        let codes = vec![Codes::default(); MAX_BASELINE_AGE as usize + 1];
        Self { writer: SnapshotWriter::default(), codes, tick_events: TickEvents::default() }
    }
}

impl SnapshotEncoder {
    pub fn begin_tick(&mut self, world: &World) {
        self.tick_events.gather(world);
    }

    /// The snapshot for `peer`, who may be shown `visible` and perceives from `eye`.
    pub fn encode(&mut self, world: &World, peer: &mut Peer, visible: PlayerSet, eye: Option<Vec3>) -> &[u8] {
        let tick = world.tick();
        let player = peer.entrant.player;
        let poses = &world.frame().poses;
        let baseline = peer.deliveries.baseline(tick).copied();
        let life = world.player(player).and_then(|own| own.life.as_ref());
        let own = life.map(|life| Own {
            health: life.health,
            check: life.digest as u16,
            state: peer.is_full_state_due().then_some(life.state),
        });
        let period = (u64::from(world.content().rules().tick_rate.hz()) / TIMING_REPORTS_PER_S).max(1);
        let is_report_due = tick.0 / period != peer.deliveries.last_sent().tick.0 / period;
        let timing = is_report_due.then(|| peer.commands.report(peer.meter.is_lossy())).flatten();
        self.writer.head(&Head { tick, baseline: baseline.map(|delivery| delivery.tick), own, timing });
        let events_written = self.writer.reliable_events(peer.first_event_number as u16, peer.reliable_events.iter());

        let mut wanted =
            if peer.hello.is_spectator { poses.players() } else { PlayerSet(visible.0 & poses.players().0) };
        wanted.remove(player);
        let (age, known) =
            baseline.map_or((0, PlayerSet::EMPTY), |delivery| (tick.since(delivery.tick), delivery.players));
        let base_poses = world.history().at(tick - age as u64);
        let sent = self.writer.poses(wanted, known, |other, is_known| {
            let codes = &mut self.codes[if is_known { age as usize } else { 0 }];
            if codes.tick != tick {
                codes.tick = tick;
                codes.made = PlayerSet::EMPTY;
                codes.by_slot.resize(MAX_PLAYERS - poses.players().0.leading_zeros() as usize, PoseCode::default());
            }
            if !codes.made.contains(other) {
                let blank = Pose::default();
                let base = base_poses.filter(|_| is_known).and_then(|poses| poses.get(other));
                codes.by_slot[other.index()] =
                    PoseCode::new(base.unwrap_or(&blank), poses.get(other).unwrap_or(&blank));
                codes.made.insert(other);
            }
            codes.by_slot[other.index()]
        });
        peer.deliveries.sent(tick, sent, peer.first_event_number + events_written as u64);
        if peer.hello.is_spectator {
            return self.writer.finish(self.tick_events.for_spectator(sent));
        }
        self.writer.finish(eye.into_iter().flat_map(|eye| self.tick_events.for_player(world, player, eye, sent)))
    }
}
