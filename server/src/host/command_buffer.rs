//! Holds one client's commands until their ticks, and measures how early they come.
//!
//! A command counts in its own tick or never. So hoarding commands or running a fast clock gains nothing.

use boresight_shared::command::{Buttons, Command, Look};
use boresight_shared::frame::Reason;
use boresight_shared::prefetch::prefetch;
use boresight_shared::protocol::commands::{ClockEpoch, CommandPacket};
use boresight_shared::protocol::snapshot::{Margin, Timing};
use boresight_shared::time::{Tick, TickRate, micros};

use super::MAX_CATCH_UP;
use super::refusals::Refusals;

/// How far ahead a command may be.
const HORIZON_S: f32 = MAX_CATCH_UP.as_secs_f32();
/// Ticks that are remembered: the horizon, and as much again of the past to tell a late command from a repeat.
const RING: usize = 128;

#[derive(Debug)]
pub struct CommandBuffer {
    rate: TickRate,
    /// Indexed by tick modulo `RING`: the tick that was last received there. It lies apart from the commands, so
    /// that a packet's repeats are told from one cache line.
    ticks: Vec<Tick>,
    /// That tick's command, until it is taken.
    commands: Vec<Option<Command>>,
    /// The command with the least time to spare since the last report.
    tightest: Option<Arrival>,
    newest: Tick,
    /// The ticks from its first command on for which one came in time, and those for which none did.
    applied: u16,
    missed: u16,
    has_begun: bool,
    has_new_misses: bool,
}

#[derive(Clone, Copy, Debug)]
struct Arrival {
    command: Tick,
    epoch: ClockEpoch,
    spare_us: i64,
}

impl CommandBuffer {
    pub fn new(rate: TickRate) -> Self {
        Self {
            rate,
            ticks: vec![Tick(0); RING],
            commands: vec![None; RING],
            tightest: None,
            newest: Tick(0),
            applied: 0,
            missed: 0,
            has_begun: false,
            has_new_misses: false,
        }
    }

    /// Takes in a packet that came at `arrival_us`, when `played` was the last tick.
    pub fn add(&mut self, packet: &CommandPacket, arrival_us: i64, played: Tick, refusals: &mut Refusals) {
        self.newest = packet.newest;
        if packet.commands.is_empty() {
            self.note_margin(packet.newest, packet.epoch, arrival_us);
        }
        let horizon = played + self.rate.ticks_in(HORIZON_S);
        for (tick, command) in packet.ticked() {
            let slot = tick.0 as usize % RING;
            if self.ticks[slot] == tick {
                continue;
            }
            let is_near = tick <= horizon && horizon.since(tick) < RING as i64;
            // Repeats cannot be told apart outside the ring, so there only a packet's newest command is counted.
            if !is_near && tick != packet.newest {
                continue;
            }
            let spare_us = self.note_margin(tick, packet.epoch, arrival_us);
            let in_time = tick > played && tick <= horizon;
            if is_near {
                self.ticks[slot] = tick;
                self.commands[slot] = in_time.then(|| within_bounds(command, refusals));
            }
            if !in_time {
                let reason = if tick > horizon { Reason::Early } else { Reason::Late };
                refusals.add_timed(reason, spare_us, command.press.map(|press| (tick, press)));
            }
        }
    }

    /// Begins to load the places of the command that is due after `played`, and of the one that should come next.
    pub fn prefetch(&self, played: Tick) {
        for tick in [played + 1, self.newest + 1] {
            let slot = tick.0 as usize % RING;
            prefetch(&self.ticks[slot]);
            prefetch(&self.commands[slot]);
        }
    }

    /// The command for `tick`, if it came.
    pub fn take(&mut self, tick: Tick) -> Option<Command> {
        let slot = tick.0 as usize % RING;
        let command = self.commands[slot].take_if(|_| self.ticks[slot] == tick);
        if command.is_some() {
            self.has_begun = true;
            self.applied = self.applied.wrapping_add(1);
        } else if self.has_begun {
            self.has_new_misses = true;
            self.missed = self.missed.wrapping_add(1);
        }
        command
    }

    /// The tick of the newest command in the last packet.
    pub fn newest(&self) -> Tick {
        self.newest
    }

    /// Whether every command since the last report came too early to be kept, as after a stall.
    pub fn is_clock_far_ahead(&self) -> bool {
        self.tightest.is_some_and(|tightest| tightest.spare_us > micros(MAX_CATCH_UP))
    }

    /// How commands have come since the last report, unless there is nothing new to say.
    pub fn report(&mut self, lossy: bool) -> Option<Timing> {
        let tightest = self.tightest.take().map(|Arrival { command, epoch, spare_us }| {
            let spare = self.rate.moments_in_us(spare_us).div_euclid(8).clamp(-1 << 24, 1 << 24) as i32;
            Margin { command, epoch, spare }
        });
        let is_news = std::mem::take(&mut self.has_new_misses) || tightest.is_some();
        is_news.then_some(Timing { tightest, applied: self.applied, missed: self.missed, lossy })
    }

    fn note_margin(&mut self, command: Tick, epoch: ClockEpoch, arrival_us: i64) -> i64 {
        let spare_us = self.rate.end_us(command).saturating_sub(arrival_us);
        if self.tightest.is_none_or(|tightest| spare_us < tightest.spare_us) {
            self.tightest = Some(Arrival { command, epoch, spare_us });
        }
        spare_us
    }
}

fn within_bounds(sent: &Command, refusals: &mut Refusals) -> Command {
    let clamp_pitch = |look: Look| Look { pitch: look.pitch.clamp(-Look::PITCH_LIMIT, Look::PITCH_LIMIT), ..look };
    let mut command = Command {
        buttons: Buttons(sent.buttons.0 & Buttons::ALL.0),
        forward: sent.forward.max(-127),
        right: sent.right.max(-127),
        look: clamp_pitch(sent.look),
        ..*sent
    };
    if let Some(press) = &mut command.press {
        press.look = clamp_pitch(press.look);
    }
    if command != *sent {
        refusals.add(Reason::BadField);
    }
    command
}
