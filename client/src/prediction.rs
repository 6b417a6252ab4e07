//! The player's own state, run ahead of the server with the server's own step, and corrected by it.

use std::collections::VecDeque;

use boresight_shared::adjustment::{Adjustment, MAX_WAITING_ADJUSTMENTS};
use boresight_shared::command::Command;
use boresight_shared::player::{Actor, Flinch, PlayerState, Scenery};
use boresight_shared::protocol::snapshot::Own;
use boresight_shared::shot::AimedShot;
use boresight_shared::time::Tick;

/// Two seconds at the highest tick rate.
const MAX_UNCONFIRMED: usize = 256;
const MAX_FLINCHES: usize = 64;

#[derive(Debug)]
struct Step {
    tick: Tick,
    command: Command,
    /// The low bits of the digest of the state after it, if that was predicted.
    check: Option<u16>,
}

#[derive(Debug)]
pub struct Prediction {
    pub actor: Actor,
    /// The state after the last step, while the player lives.
    pub state: Option<PlayerState>,
    /// Whether the prediction is known to be wrong.
    pub wants_state: bool,
    /// Successive ticks that the server has not confirmed.
    steps: VecDeque<Step>,
    flinches: VecDeque<Flinch>,
    adjustments: VecDeque<(Tick, Adjustment)>,
}

/// What a snapshot did to the prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reconciliation {
    Unchanged,
    Spawned,
    Corrected,
}

impl Prediction {
    pub fn new(actor: Actor) -> Self {
        Self {
            actor,
            state: None,
            wants_state: false,
            steps: VecDeque::new(),
            flinches: VecDeque::new(),
            adjustments: VecDeque::new(),
        }
    }

    pub fn add_flinch(&mut self, flinch: Flinch) {
        if self.flinches.len() >= MAX_FLINCHES {
            self.flinches.pop_front();
        }
        self.flinches.push_back(flinch);
    }

    pub fn add_adjustment(&mut self, tick: Tick, adjustment: Adjustment) {
        if self.adjustments.len() >= MAX_WAITING_ADJUSTMENTS {
            self.adjustments.pop_front();
        }
        self.adjustments.push_back((tick, adjustment));
    }

    /// Predicts nothing more, until the server sends the state of a new life.
    pub fn end_life(&mut self) {
        self.state = None;
        self.wants_state = false;
        for step in &mut self.steps {
            step.check = None;
        }
    }

    /// Predicts `tick`. Ticks that were skipped are guessed as the server guesses them.
    pub fn step(&mut self, scenery: Scenery, tick: Tick, command: Command, on_shot: impl FnMut(AimedShot)) {
        if self.steps.back().is_some_and(|last| tick.since(last.tick) > MAX_UNCONFIRMED as i64) {
            self.steps.clear();
        }
        while let Some(last) = self.steps.back().filter(|last| last.tick + 1 < tick) {
            self.push(scenery, last.tick + 1, last.command.guess_next(), |_| ());
        }
        self.push(scenery, tick, command, on_shot);
    }

    /// Drops the steps after `tick`, which the server will not play. The state is wrong until it is corrected.
    pub fn rewind_to(&mut self, tick: Tick) {
        let last_played = self.steps.iter().rfind(|step| step.tick <= tick).or(self.steps.front());
        let command = last_played.map(|step| step.command);
        self.steps.clear();
        self.steps.extend(command.map(|command| Step { tick, command, check: None }));
    }

    /// Takes in the server's word on `tick`.
    pub fn reconcile(&mut self, scenery: Scenery, tick: Tick, own: Option<&Own>) -> Reconciliation {
        while self.steps.len() > 1 && self.steps.pop_front_if(|step| step.tick < tick).is_some() {}
        let Some(own) = own else {
            self.end_life();
            return Reconciliation::Unchanged;
        };
        let Some(first) = self.steps.front_mut().filter(|first| first.tick <= tick) else {
            self.wants_state = true;
            return Reconciliation::Unchanged;
        };
        self.wants_state = first.tick != tick || first.check != Some(own.check);
        let Some(mut state) = own.state.filter(|_| self.wants_state) else { return Reconciliation::Unchanged };
        // If the client has fallen behind the server, it goes on from the server's tick.
        first.tick = tick;
        first.check = Some(own.check);
        self.wants_state = false;
        self.actor.follow_kit(scenery.content, &state);
        for step in self.steps.iter_mut().skip(1) {
            state.adjust_up_to(scenery.content, &step.command, self.adjustments.iter().copied());
            self.actor.step(scenery, &mut state, step.tick, &step.command, self.flinches.iter().copied(), |_| ());
            step.check = Some(state.digest() as u16);
        }
        if self.state.replace(state).is_some() { Reconciliation::Corrected } else { Reconciliation::Spawned }
    }

    fn push(&mut self, scenery: Scenery, tick: Tick, command: Command, on_shot: impl FnMut(AimedShot)) {
        if self.steps.back().is_some_and(|last| last.tick >= tick) {
            return;
        }
        let check = self.state.as_mut().map(|state| {
            state.adjust_up_to(scenery.content, &command, self.adjustments.iter().copied());
            self.actor.step(scenery, state, tick, &command, self.flinches.iter().copied(), on_shot);
            state.digest() as u16
        });
        if self.steps.len() >= MAX_UNCONFIRMED {
            self.steps.pop_front();
        }
        self.steps.push_back(Step { tick, command, check });
    }
}
