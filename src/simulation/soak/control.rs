//! The invariants on a client's commands: control returns after a stall, and both ends count them alike.

use std::time::Duration;

use boresight_replay::Frame;

use super::violation::Violation;
use super::visitor::Visitor;
use crate::simulation::Participant;

/// Input must count again this soon after a stall.
pub const BACK_AFTER_STALL: Duration = Duration::from_millis(500);
/// The same after a suspension, which the server cannot notice: it first plays half a second of stale commands.
pub const BACK_AFTER_SUSPENSION: Duration = Duration::from_secs(1);
/// Those bounds hold for links up to this round trip, without other faults.
const STEADY_RTT: Duration = Duration::from_millis(300);
/// And for clients that have been left alone for this long.
const STEADY_FOR_US: i64 = 3_000_000;
/// A command this close to the deadline shows that control is back, and is no leftover from before the stall.
const PROOF_WITHIN_US: i64 = 100_000;

/// What the server has done with one client's commands.
#[derive(Debug, Default)]
pub struct ControlRecord {
    /// For each tick since the client joined, how many commands had been applied by its end.
    applied_by_tick: Vec<u32>,
    last_applied_us: i64,
    /// The last time that its link changed or it froze.
    upset_us: i64,
    control_due_us: Option<i64>,
}

impl ControlRecord {
    pub fn new(now_us: i64) -> Self {
        Self { upset_us: now_us, ..Self::default() }
    }

    /// Notes that the client itself is disturbed until `end_us`, so that nothing is expected of it.
    pub fn note_upset(&mut self, end_us: i64) {
        self.upset_us = self.upset_us.max(end_us);
        self.control_due_us = None;
    }

    /// Notes that the server stops at `now_us`, and that a steady client must have control again by `due_us`.
    pub fn note_stall(&mut self, visitor: &Participant<Visitor>, now_us: i64, due_us: i64) {
        let is_steady = [&visitor.up, &visitor.down].into_iter().all(|way| {
            let mut plain = boresight_client::Conditions::default();
            plain.rtt = way.conditions.rtt.min(STEADY_RTT);
            way.conditions == plain
        });
        let is_playing = now_us - self.upset_us >= STEADY_FOR_US && self.last_applied_us == now_us;
        self.control_due_us = (is_steady && is_playing).then_some(due_us);
    }

    /// Takes in the frame of the tick that was played at `now_us`.
    pub fn check(&mut self, visitor: &Participant<Visitor>, frame: &Frame, now_us: i64) -> Result<(), Violation> {
        let name = || visitor.pilot.bot.spec().name.clone();
        if let Some(applied) = frame.commands.iter().find(|applied| Some(applied.player) == visitor.slot) {
            let before = self.applied_by_tick.last().copied().unwrap_or(0);
            self.applied_by_tick.push(before + u32::from(!applied.guessed));
            if !applied.guessed {
                self.last_applied_us = now_us;
            }
        }
        if let Some(due_us) = self.control_due_us.take_if(|due_us| now_us >= *due_us)
            && self.last_applied_us < due_us - PROOF_WITHIN_US
        {
            return Err(Violation::ControlNotBack { name: name() });
        }

        // The client's counts are those of some earlier tick, and say which.
        let stats = visitor.client.stats();
        let Some(last_tick) = stats.commands_sent.checked_sub(1) else { return Ok(()) };
        let by_server = self.applied_by_tick.get(last_tick as usize).copied();
        if by_server.map(u64::from) != Some(stats.commands_on_time) {
            return Err(Violation::CountsDiffer {
                name: name(),
                ticks: stats.commands_sent,
                by_client: stats.commands_on_time,
                by_server,
            });
        }
        Ok(())
    }

    /// Whether its command was applied in the tick that was played at `now_us`.
    pub fn has_control(&self, now_us: i64) -> bool {
        self.last_applied_us == now_us
    }
}
