//! Writes each client's snapshot. A pose is coded once for all clients that share a baseline.

use boresight_shared::ids::{MAX_PLAYERS, PlayerId, PlayerSet, are_enemies};
use boresight_shared::math::Vec3;
use boresight_shared::protocol::pose_code::{BaselineAge, PoseCode, WholePose};
use boresight_shared::protocol::snapshot::{Head, MAX_BASELINE_AGE, Own, SnapshotWriter};
use boresight_shared::time::Tick;

use super::deliveries::Delivery;
use super::peer::Peer;
use super::tick_events::TickEvents;
use crate::world::World;

const TIMING_REPORTS_PER_S: u64 = 32;

/// The codes of one tick's poses against one baseline, made as they are needed.
#[derive(Clone, Debug, Default)]
struct Codes {
    tick: Tick,
    made: PlayerSet,
    by_slot: Vec<PoseCode>,
}

impl Codes {
    #[inline]
    fn get_or_make(&mut self, world: &World, player: PlayerId, make: impl FnOnce() -> PoseCode) -> PoseCode {
        if self.tick != world.tick() || !self.made.contains(player) {
            self.add(world, player, make);
        }
        self.by_slot[player.index()]
    }

    /// Out of line, so that the loop over a snapshot's players stays small.
    #[cold]
    #[inline(never)]
    fn add(&mut self, world: &World, player: PlayerId, make: impl FnOnce() -> PoseCode) {
        if self.tick != world.tick() {
            self.tick = world.tick();
            self.made = PlayerSet::EMPTY;
            let slots = MAX_PLAYERS - world.frame().poses.players().0.leading_zeros() as usize;
            self.by_slot.resize(slots, PoseCode::default());
        }
        self.by_slot[player.index()] = make();
        self.made.insert(player);
    }
}

#[derive(Debug)]
pub struct SnapshotEncoder {
    writer: SnapshotWriter,
    /// By the baseline's age; at zero, against no baseline. Then by whether health is hidden in it, and in the pose.
    codes: Vec<[[Codes; 2]; 2]>,
    tick_events: TickEvents,
}

impl Default for SnapshotEncoder {
    fn default() -> Self {
        let codes = vec![Default::default(); MAX_BASELINE_AGE as usize + 1];
        Self { writer: SnapshotWriter::default(), codes, tick_events: TickEvents::default() }
    }
}

impl SnapshotEncoder {
    /// Keeps what there is to see and hear of a tick, for the next snapshots.
    pub fn note_tick(&mut self, world: &World) {
        self.tick_events.gather(world);
    }

    pub fn begin_packets(&mut self, world: &World) {
        self.tick_events.add_projectiles(world);
    }

    pub fn end_packets(&mut self) {
        self.tick_events.clear();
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
        let Delivery { players: known, masked: masked_before, .. } = baseline.unwrap_or_default();
        let age = baseline.map_or(0, |delivery| tick.since(delivery.tick));
        let base_poses = world.history().at(tick - age as u64);
        let masked = masked_players(world, peer);
        let sent = self.writer.poses(wanted, known, |other, is_known| {
            let was_masked = is_known && masked_before.contains(other);
            let is_masked = masked.contains(other);
            let by_mask = &mut self.codes[if is_known { age as usize } else { 0 }];
            let codes = &mut by_mask[usize::from(was_masked)][usize::from(is_masked)];
            codes.get_or_make(world, other, || {
                let base = as_sent(base_poses.filter(|_| is_known).and_then(|poses| poses.whole(other)), was_masked);
                let age = BaselineAge {
                    ticks: if is_known { age as u32 } else { 0 },
                    rate: world.content().rules().tick_rate,
                };
                PoseCode::new(&base, &as_sent(poses.whole(other), is_masked), age)
            })
        });
        peer.deliveries.sent(tick, sent, masked, peer.first_event_number + events_written as u64);
        match eye {
            _ if peer.hello.is_spectator => self.writer.finish(self.tick_events.for_spectator(sent)),
            Some(eye) => self.writer.finish(self.tick_events.for_player(world, player, eye, sent)),
            None => self.writer.finish(self.tick_events.shots_of(sent)),
        }
    }
}

/// The players whose health the rules hide from `peer`.
fn masked_players(world: &World, peer: &Peer) -> PlayerSet {
    if !world.content().rules().hide_enemy_health || peer.hello.is_spectator {
        return PlayerSet::EMPTY;
    }
    let enemies = world.frame().poses.iter().filter(|(_, pose)| are_enemies(peer.entrant.team, pose.team));
    enemies.map(|(player, _)| player).collect()
}

fn as_sent(whole: Option<&WholePose>, is_masked: bool) -> WholePose {
    whole.map_or_else(WholePose::default, |&(pose, detail)| (if is_masked { pose.unhurt() } else { pose }, detail))
}
