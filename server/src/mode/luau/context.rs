//! What the API's functions work on: the match while it is lent to them, and the host's own state.

use std::collections::{BTreeMap, VecDeque};

use boresight_shared::game::{Effect, EffectError, EntityId, check_count};
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::time::Tick;
use mlua::{AnyUserData, Error, Function, Lua, Result, Table};

use super::errors::ScriptError;
use super::sandbox::spend;
use crate::mode::{Board, Game};
use crate::world::World;

/// What one call into the match costs of the script's budget.
const STEPS_PER_CALL: usize = 8;
const MAX_TIMERS: usize = 4096;

/// What the host keeps for a script.
#[derive(Debug, Default)]
pub struct ScriptState {
    /// By the event's name.
    pub handlers: BTreeMap<&'static str, Vec<Function>>,
    pub timers: Timers,
    /// The timer that ends the phase.
    pub phase_timer: Option<TimerId>,
    pub teams: Vec<Team>,
    /// Set while the dead come back by themselves.
    pub respawn_s: Option<f32>,
    /// Whether the script's top level has run.
    pub has_started: bool,
    pub handles: Handles,
}

/// The objects that the script has been given.
#[derive(Debug, Default)]
pub struct Handles {
    /// By slot, with the serial of the player that each stands for.
    pub players: BTreeMap<PlayerId, (u32, AnyUserData)>,
    /// The players' `data` by identity, the longest unused first.
    pub data_tables: VecDeque<(String, Table)>,
    pub entities: BTreeMap<EntityId, AnyUserData>,
    pub teams: BTreeMap<Team, AnyUserData>,
    pub movers: BTreeMap<u8, AnyUserData>,
    pub zones: BTreeMap<usize, AnyUserData>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId(u64);

#[derive(Debug, Default)]
pub struct Timers {
    /// In the order in which they fire, each with its period in ticks if it repeats.
    waiting: BTreeMap<(Tick, TimerId), (Function, Option<u64>)>,
    started: u64,
}

impl Timers {
    pub fn start(&mut self, due: Tick, period: Option<u64>, callback: Function) -> Result<TimerId> {
        check_count("timers", self.waiting.len() + 1, MAX_TIMERS).map_err(refused)?;
        self.started += 1;
        self.waiting.insert((due, TimerId(self.started)), (callback, period));
        Ok(TimerId(self.started))
    }

    pub fn cancel(&mut self, id: TimerId) {
        self.waiting.retain(|&(_, other), _| other != id);
    }

    pub fn take_due(&mut self, now: Tick) -> Option<Function> {
        let ((due, id), (callback, period)) = self.waiting.first_entry().filter(|it| it.key().0 <= now)?.remove_entry();
        if let Some(period) = period {
            self.waiting.insert((due + period, id), (callback.clone(), Some(period)));
        }
        Some(callback)
    }
}

/// The two halves of the match, as references that the VM makes void when the call ends.
#[derive(Clone)]
struct Loan {
    world: AnyUserData,
    board: AnyUserData,
}

/// Lets the API reach `game` while `work` runs.
pub fn lend<R>(
    lua: &Lua,
    game: &mut Game,
    work: impl FnOnce(&Lua) -> std::result::Result<R, ScriptError>,
) -> std::result::Result<R, ScriptError> {
    lua.scope(|scope| {
        let world = scope.create_any_userdata_ref_mut(&mut *game.world)?;
        let board = scope.create_any_userdata_ref_mut(&mut *game.board)?;
        lua.set_app_data(Loan { world, board });
        Ok(work(lua))
    })?
}

/// Works on the match. `work` must not call the script.
pub fn with_game<R>(lua: &Lua, work: impl FnOnce(&mut Game) -> R) -> Result<R> {
    spend(lua, STEPS_PER_CALL)?;
    let loan = lua.app_data_ref::<Loan>().map(|loan| loan.clone()).ok_or(Error::UserDataDestructed)?;
    loan.world.borrow_mut_scoped(|world: &mut World| {
        loan.board.borrow_mut_scoped(|board: &mut Board| work(&mut Game { world, board }))
    })?
}

pub fn apply(lua: &Lua, effect: Effect) -> Result<()> {
    with_game(lua, |game| game.apply(effect))?.map_err(refused)
}

/// Works on the host's state. `work` must call neither the script nor this.
pub fn state<R>(lua: &Lua, work: impl FnOnce(&mut ScriptState) -> R) -> R {
    work(&mut lua.app_data_mut::<ScriptState>().expect("a script's VM is made with its state"))
}

pub fn refused(error: EffectError) -> Error {
    Error::runtime(error)
}
