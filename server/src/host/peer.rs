//! All that the host keeps about one client.

use std::collections::VecDeque;

use boresight_shared::command::Command;
use boresight_shared::frame::{Entrant, Link, Reason};
use boresight_shared::local_bot::LocalBot;
use boresight_shared::protocol::commands::CommandPacket;
use boresight_shared::protocol::events::ReliableEvent;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::protocol::stream::{Frames, MAX_CLIENT_FRAME_BYTES};
use boresight_shared::rules::Rules;
use boresight_shared::time::{Tick, TickRate};

use super::command_buffer::CommandBuffer;
use super::deliveries::Deliveries;
use super::link_meter::LinkMeter;
use super::messages::MessageLimit;
use super::outbox::Outbox;
use super::refusals::Refusals;
use super::replication::Replica;
use super::throttle::Throttle;
use super::view_guard::ViewGuard;

/// Several seconds of backlog at the highest tick rate.
const MAX_DATAGRAMS_PER_TICK: u32 = 512;
/// A minute of the busiest match. Beyond it the oldest are given up.
const MAX_WAITING_EVENTS: usize = 2048;
const LINK_FIGURES_PER_S: u64 = 4;
const STATES_PER_S: u32 = 32;
const STATE_GAP_AT_A_BOTTLENECK: u32 = 8;

/// How far a client has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinStage {
    /// It has been welcomed.
    Welcomed,
    /// This many bytes of the level have been sent to it.
    Fetching(usize),
    /// It gets snapshots. It enters the match with its first command that is on time.
    Ready,
}

#[derive(Debug)]
pub struct Peer {
    pub hello: Hello,
    pub entrant: Entrant,
    /// The client itself, if it runs in this process.
    pub bot: Option<Box<dyn LocalBot>>,
    /// Whether it is a bot that gives way to a person.
    pub is_fill: bool,
    /// Set while it has reconnected to a held slot and not begun to play: the match waits for it until then.
    pub expected_until: Option<Tick>,
    pub stage: JoinStage,
    pub frames: Frames,
    pub commands: CommandBuffer,
    pub deliveries: Deliveries,
    pub view_guard: ViewGuard,
    pub meter: LinkMeter,
    pub throttle: Throttle,
    pub refusals: Refusals,
    pub replica: Replica,
    pub message_limit: MessageLimit,
    /// Reliable events that it has not acknowledged, and the number of the first.
    pub reliable_events: VecDeque<(Tick, ReliableEvent)>,
    pub first_event_number: u64,
    /// The last tick in which something happened to it that it cannot have predicted.
    pub mispredicted_at: Tick,
    pub wants_state: bool,
    /// Whether the view guard moved its view in this tick, and in the last. A shot blends the two views.
    pub view_moved_now: bool,
    pub view_moved_last_tick: bool,
    pub last_heard: Tick,
    rate: TickRate,
    packets_per_s: u32,
    datagrams_this_tick: u32,
    snapshots_since_state: u32,
    link: Link,
}

impl Peer {
    pub fn new(hello: Hello, entrant: Entrant, rules: &Rules, now: Tick) -> Self {
        let mut link = Link::default();
        link.player = entrant.player;
        Self {
            refusals: Refusals::new(entrant.player),
            hello,
            entrant,
            bot: None,
            is_fill: false,
            expected_until: None,
            stage: JoinStage::Welcomed,
            frames: Frames::new(MAX_CLIENT_FRAME_BYTES),
            commands: CommandBuffer::new(rules.tick_rate),
            deliveries: Deliveries::default(),
            view_guard: ViewGuard::new(rules),
            meter: LinkMeter::default(),
            throttle: Throttle::new(rules, now),
            replica: Replica::default(),
            message_limit: MessageLimit::default(),
            reliable_events: VecDeque::new(),
            first_event_number: 0,
            mispredicted_at: now,
            wants_state: false,
            view_moved_now: false,
            view_moved_last_tick: false,
            last_heard: now,
            rate: rules.tick_rate,
            packets_per_s: rules.tick_rate.hz() / rules.ticks_per_packet() as u32,
            datagrams_this_tick: 0,
            snapshots_since_state: u32::MAX,
            link,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.stage == JoinStage::Ready
    }

    /// The longest that its view can lag its commands, given its link. In 256ths of a tick.
    pub fn plausible_delay(&self) -> i64 {
        self.view_guard.link_delay.plausible_delay()
    }

    pub fn send_stream(&mut self, bytes: &[u8], out: &mut impl Outbox) {
        match &mut self.bot {
            Some(bot) => bot.receive_stream(bytes),
            None => out.stream(self.entrant.player, bytes),
        }
    }

    pub fn send_snapshot(&mut self, tick: Tick, bytes: &[u8], out: &mut impl Outbox) {
        match &mut self.bot {
            Some(bot) => bot.receive_datagram(self.rate.end_us(tick), bytes),
            None => out.datagram(self.entrant.player, bytes),
        }
    }

    /// Takes in a datagram that came at `arrival_us`, when `played` was the last tick. `packet` is scratch space.
    pub fn receive(&mut self, bytes: &[u8], arrival_us: i64, played: Tick, packet: &mut CommandPacket) {
        self.datagrams_this_tick = self.datagrams_this_tick.saturating_add(1);
        if self.datagrams_this_tick > MAX_DATAGRAMS_PER_TICK {
            return self.refusals.add(Reason::Flood);
        }
        if packet.read(bytes, played).is_err() {
            return self.refusals.add(Reason::Malformed);
        }
        if !self.is_ready() {
            return self.refusals.add(Reason::NotReady);
        }
        self.last_heard = played;
        self.wants_state = packet.wants_state;
        self.meter.add_packet(packet.number);
        self.commands.add(packet, arrival_us, played, &mut self.refusals);
        match self.deliveries.acknowledge(packet.ack) {
            Err(reason) => return self.refusals.add(reason),
            Ok(None) => {}
            Ok(Some(newest)) => {
                let rtt_us = arrival_us.saturating_sub(self.rate.end_us(newest.tick)).clamp(0, 60_000_000);
                self.meter.add_round_trip(rtt_us);
                self.throttle.hear(
                    played,
                    &newest,
                    self.deliveries.acknowledged_count(),
                    rtt_us,
                    self.meter.jitter_us(),
                );
                self.forget_events(newest.events_end.saturating_sub(self.first_event_number) as usize);
            }
        }
        self.view_guard.link_delay.measure(played, arrival_us, packet);
    }

    /// Its command for `tick`, if one came in time, with the view checked by the view guard.
    pub fn take_command(&mut self, tick: Tick) -> Option<Command> {
        self.datagrams_this_tick = 0;
        let mut command = self.commands.take(tick);
        let clamped = command
            .as_mut()
            .is_some_and(|command| self.view_guard.check(tick, command, &self.deliveries, &mut self.refusals));
        self.view_moved_last_tick = std::mem::replace(&mut self.view_moved_now, clamped);
        if clamped || command.is_none() {
            self.mispredicted_at = tick;
        }
        command
    }

    pub fn queue_event(&mut self, tick: Tick, event: ReliableEvent) {
        if self.is_ready() {
            self.forget_events((self.reliable_events.len() + 1).saturating_sub(MAX_WAITING_EVENTS));
            self.reliable_events.push_back((tick, event));
        }
    }

    /// Whether it gets a snapshot in this tick. One that gives it control again is never held back.
    pub fn is_snapshot_due(&mut self, now: Tick) -> bool {
        self.is_ready() && (self.throttle.allows(now) || self.commands.is_clock_far_ahead())
    }

    /// Whether this snapshot carries its whole state. That is larger than all the rest, so it is not in every one.
    pub fn is_full_state_due(&mut self) -> bool {
        let is_needed = self.wants_state
            || self.deliveries.newest_acknowledged().is_none_or(|newest| newest.tick < self.mispredicted_at);
        let gap =
            if self.throttle.is_holding_back() { STATE_GAP_AT_A_BOTTLENECK } else { self.packets_per_s / STATES_PER_S };
        self.snapshots_since_state = self.snapshots_since_state.saturating_add(1);
        let is_due = is_needed && self.snapshots_since_state >= gap;
        if is_due {
            self.snapshots_since_state = 0;
        }
        is_due
    }

    /// Its link, for the replay.
    pub fn link(&mut self, now: Tick) -> Link {
        let link = &mut self.link;
        link.sent = self.deliveries.last_sent().players;
        if now.0.is_multiple_of(u64::from(self.rate.hz()) / LINK_FIGURES_PER_S) {
            link.rtt_ms = (self.meter.rtt_us() / 1000) as u16;
            link.jitter_ms = (self.meter.jitter_us() / 1000) as u16;
            link.loss_percent = self.meter.loss_percent();
            link.lead_ticks = self.commands.newest().since(now).clamp(-30_000, 30_000) as i16;
        }
        *link
    }

    fn forget_events(&mut self, count: usize) {
        self.reliable_events.drain(..count);
        self.first_event_number += count as u64;
    }
}
