//! Takes in a snapshot.

use std::time::Duration;

use boresight_shared::adjustment::Adjustment;
use boresight_shared::ids::PlayerId;
use boresight_shared::player::{Flinch, Scenery};
use boresight_shared::protocol::events::{ReliableEvent, UnreliableEvent, bearing_deg};
use boresight_shared::protocol::snapshot::{Snapshot, Timing};
use boresight_shared::time::Tick;

use super::{ClientMatch, SessionState, Timeline};
use crate::clock::{CommandClock, ViewClock};
use crate::event::{Agreement, Event};
use crate::pending_shots::PendingShots;
use crate::prediction::Reconciliation;
use crate::snapshots::SnapshotBuffer;
use crate::stats::Stats;

/// What it takes to count commands, reliable events and hits once each.
#[derive(Debug, Default)]
pub(super) struct Counters {
    /// Commands that no packet has carried yet.
    pub unsent: usize,
    applied: u16,
    missed: u16,
    next_event_number: u16,
    /// The latest shots that hurt somebody. A shotgun or a rocket can do so more than once.
    hit_shots: [Option<u8>; 8],
}

impl Counters {
    /// The server's own counts are taken over, so that the two ends cannot differ.
    fn count_commands(&mut self, timing: &Timing, stats: &mut Stats) {
        let applied = u64::from(timing.applied.wrapping_sub(self.applied));
        let missed = u64::from(timing.missed.wrapping_sub(self.missed));
        stats.commands_on_time += applied;
        stats.commands_sent += applied + missed;
        self.applied = timing.applied;
        self.missed = timing.missed;
    }

    fn is_first_hit(&mut self, shot: u8) -> bool {
        // Shot numbers come round again, so one from half a round ago is forgotten.
        for known in &mut self.hit_shots {
            _ = known.take_if(|known| (64..192).contains(&shot.wrapping_sub(*known)));
        }
        let is_first = !self.hit_shots.contains(&Some(shot));
        if is_first {
            self.hit_shots.rotate_right(1);
            self.hit_shots[0] = Some(shot);
        }
        is_first
    }
}

impl ClientMatch {
    pub fn receive(&mut self, bytes: &[u8], now_us: i64, session: &mut SessionState) {
        let Some(start) = self.start else { return };
        let mut snapshot = std::mem::take(&mut self.scratch);
        let held = self.timeline.as_ref().map(|timeline| &timeline.snapshots);
        if snapshot
            .read(bytes, held.map_or(start, |held| held.ack().newest), self.rate, |tick| held?.get(tick))
            .is_err()
        {
            session.stats.malformed += 1;
        } else if snapshot.head.tick > start {
            // An earlier one is a straggler from the last match.
            self.take(&mut snapshot, now_us, session);
        }
        self.scratch = snapshot;
    }

    fn take(&mut self, snapshot: &mut Snapshot, now_us: i64, session: &mut SessionState) {
        let tick = snapshot.head.tick;
        let rate = self.rate;
        session.stats.snapshots += 1;
        session.stats.snapshot_players += u64::from(snapshot.poses.players().count());
        if self.timeline.as_ref().is_some_and(|timeline| !timeline.snapshots.wants(tick)) {
            return;
        }
        self.read_reliable_events(snapshot, session);
        for event in snapshot.unreliable_events.iter().filter_map(|event| event_of(event, snapshot)) {
            session.events.push(event);
        }
        let newest = self.timeline.as_ref().map_or(tick - 1, |timeline| timeline.snapshots.ack().newest);
        let timeline = self.timeline.get_or_insert_with(|| {
            let mut command_clock = CommandClock::new(rate, self.schedule.period(), tick, now_us);
            if let Some(speed) = self.clock_speed {
                command_clock.run_away(speed);
            }
            let snapshots = SnapshotBuffer::new(rate, tick);
            let view_clock = ViewClock::new(rate, tick, now_us);
            Timeline {
                snapshots,
                command_clock,
                view_clock,
                next_tick: tick,
                make_up_us: 0,
                newest_came_us: now_us,
                must_step_back: false,
            }
        });
        timeline.snapshots.store(tick, &mut snapshot.poses);
        self.packet.ack = timeline.snapshots.ack();
        if let Some(timing) = &snapshot.head.timing {
            timeline.must_step_back |= timeline.command_clock.hear(timing, now_us);
        }
        if tick <= newest {
            return;
        }
        timeline.view_clock.hear(newest, tick, now_us);
        timeline.newest_came_us = now_us;
        session.stats.snapshot_ticks += tick.since(newest) as u64;
        if let Some(timing) = &snapshot.head.timing {
            self.counters.count_commands(timing, &mut session.stats);
        }

        let server_clock_was_set_back = std::mem::take(&mut timeline.must_step_back);
        if server_clock_was_set_back {
            // The server has refused the commands that were made since its stall. Their ticks are yet to come.
            timeline.next_tick = tick + 1;
            timeline.make_up_us = timeline.command_clock.buffer_us(now_us);
            self.packet.epoch = timeline.command_clock.begin_epoch();
            self.packet.commands.clear();
            self.prediction.rewind_to(tick);
        }

        self.health = snapshot.head.own.map_or(0, |own| own.health);
        let scenery = timeline.scenery(&self.content, &self.level);
        match self.prediction.reconcile(scenery, tick, snapshot.head.own.as_ref()) {
            Reconciliation::Unchanged => {}
            Reconciliation::Spawned => session.events.push(Event::Spawned),
            Reconciliation::Corrected => session.stats.corrections += 1,
        }
        let cut_at =
            snapshot.reliable_events.last().filter(|_| snapshot.more_events_wait).map(|(cut_at, _)| *cut_at - 1);
        let events_complete_through = if server_clock_was_set_back { Tick::MAX } else { cut_at.unwrap_or(tick) };
        judge(&mut self.pending_shots, events_complete_through, scenery, &timeline.snapshots, session);
    }

    fn read_reliable_events(&mut self, snapshot: &Snapshot, SessionState { stats, events, .. }: &mut SessionState) {
        let known = (self.counters.next_event_number.wrapping_sub(snapshot.first_event_number) as i16).max(0) as usize;
        for (index, &(tick, event)) in snapshot.reliable_events.iter().enumerate().skip(known) {
            self.counters.next_event_number = snapshot.first_event_number.wrapping_add(index as u16 + 1);
            match event {
                ReliableEvent::Fired(verdict) => {
                    stats.shots_fired += 1;
                    stats.shots_clamped += u64::from(verdict.clamped);
                    stats.rewound += Duration::from_micros(self.rate.us_in_moments(verdict.rewind.into()) as u64);
                    self.pending_shots.answer(tick, verdict);
                }
                ReliableEvent::Dealt { shot, victim, part, damage } => {
                    stats.shots_hit += u64::from(victim != self.player() && self.counters.is_first_hit(shot));
                    self.prediction.actor.hits.note(tick, victim);
                    events.push(Event::Dealt { victim, part, damage });
                }
                ReliableEvent::Hurt { bearing, damage, push } => {
                    if push != [0; 2] {
                        self.prediction.add_flinch(Flinch { tick, push });
                    }
                    events.push(Event::Hurt { from_yaw_deg: bearing_deg(bearing), damage });
                }
                ReliableEvent::Killed { victim, by, part } => {
                    let held = self
                        .timeline
                        .as_ref()
                        .and_then(|timeline| timeline.snapshots.get(timeline.snapshots.ack().newest));
                    let is_mate = held
                        .and_then(|poses| poses.get(victim))
                        .is_some_and(|pose| !pose.shown().is_enemy_of(self.team()));
                    stats.deaths += u64::from(victim == self.player());
                    stats.kills +=
                        u64::from(victim != self.player() && !is_mate && by.is_some_and(|by| by.0 == self.player()));
                    self.end_life(victim, tick);
                    events.push(Event::Killed { victim, by, part });
                }
                ReliableEvent::LifeEnded(player) => self.end_life(player, tick),
                ReliableEvent::Adjusted(adjustment) => {
                    if let Adjustment::Flash(ticks) = adjustment {
                        events.push(Event::Flashed(Duration::from_secs(ticks.into()) / self.rate.hz()));
                    }
                    self.prediction.add_adjustment(tick, adjustment);
                }
                ReliableEvent::LevelChanged(change) => self.level.apply(tick, change),
            }
        }
    }

    fn end_life(&mut self, player: PlayerId, tick: Tick) {
        self.pending_shots.note_end(player, tick);
        // A mode can begin the next life in the same tick, so no snapshot need show the player dead.
        if player == self.player() {
            self.prediction.end_life();
        }
    }
}

fn judge(
    pending_shots: &mut PendingShots,
    events_complete_through: Tick,
    scenery: Scenery,
    snapshots: &SnapshotBuffer,
    session: &mut SessionState,
) {
    while let Some(judged) = pending_shots.judge(events_complete_through, scenery, snapshots) {
        let stats = &mut session.stats;
        let is = |agreement| u64::from(judged.agreement == agreement);
        stats.left_out_unanswered -= u64::from(judged.agreement != Agreement::Projectile);
        stats.shots_compared += is(Agreement::Agreed) + is(Agreement::Disagreed);
        stats.shots_agreed += is(Agreement::Agreed);
        stats.left_out_died += is(Agreement::Died);
        stats.left_out_withheld += is(Agreement::Withheld);
        session.events.push(Event::Judged(Box::new(judged)));
    }
}

fn event_of(event: &UnreliableEvent, snapshot: &Snapshot) -> Option<Event> {
    Some(match *event {
        UnreliableEvent::Shot { shooter, weapon, aim } => Event::ShotSeen {
            shooter,
            weapon,
            origin: snapshot.poses.shown(shooter)?.eye(),
            direction: aim.angles().direction(),
        },
        UnreliableEvent::Gunfire { bearing, near } => Event::ShotHeard { from_yaw_deg: bearing_deg(bearing), near },
        UnreliableEvent::Missile { id, weapon, position, velocity } => {
            Event::Missile { id, weapon, position, velocity }
        }
        UnreliableEvent::Blast(centre) => Event::Blast(centre),
        UnreliableEvent::Footstep { player, bearing, near } => {
            Event::Footstep { player, from_yaw_deg: bearing_deg(bearing), near }
        }
    })
}
