//! Runs a Luau script as a [`GameMode`]. `modes/boresight.d.luau` lists the API that it gives the script.

mod context;
mod convert;
mod entity_api;
mod errors;
mod events;
mod game_api;
mod handles;
mod json;
mod mover_api;
mod player_api;
mod sandbox;
mod small_apis;

use std::time::Duration;

use boresight_shared::content::ModeScript;
use boresight_shared::game::{Effect, Owner, Value};
use boresight_shared::ids::Team;
use boresight_shared::phase::Side;
use boresight_shared::time::Tick;
use mlua::{Function, Lua};

use self::context::{ScriptState, lend, state};
use self::errors::ScriptError;
use self::sandbox::Sandbox;
use super::{Game, GameEvent, GameMode, ModeError, Wound, referee};

/// The variable that holds the score of a player or a team.
const SCORE: &str = "score";

/// One match's script.
#[derive(Debug)]
pub struct Script {
    file: String,
    sandbox: Sandbox,
    main: Function,
    teams: Vec<Team>,
    /// When the rules' time limit ends the match.
    time_limit: Option<Tick>,
}

impl Script {
    /// Compiles a script, and runs none of it yet.
    pub fn new(ModeScript { file, source }: ModeScript) -> Result<Self, ModeError> {
        let compile = || {
            let sandbox = Sandbox::new()?;
            let main = sandbox.compile(&source)?;
            Ok((sandbox, main))
        };
        let (sandbox, main) = compile().map_err(|error: mlua::Error| ScriptError::from(error).in_file(&file))?;
        sandbox.lua.set_app_data(ScriptState::default());
        Ok(Self { file, sandbox, main, teams: Vec::new(), time_limit: None })
    }

    /// Runs script code, with the match lent to the API.
    fn run<R>(&mut self, game: &mut Game, work: impl FnOnce(&Lua) -> Result<R, ScriptError>) -> Result<R, ModeError> {
        let result = lend(&self.sandbox.lua, game, work).and_then(|result| {
            self.sandbox.after_call()?;
            Ok(result)
        });
        result.map_err(|error| error.in_file(&self.file))
    }

    /// Counts kills, and brings the dead back if the script has asked for that. Its handlers come after, and can overrule.
    fn referee(&self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError> {
        let respawn_s = state(&self.sandbox.lua, |state| state.respawn_s);
        let world = &*game.world;
        let effects = match (event, respawn_s) {
            (GameEvent::Killed(kill), _) => {
                let respawn = respawn_s.map(|delay_s| referee::respawn_after(world, kill.victim, delay_s));
                referee::count_kill(world, kill).into_iter().chain(respawn).collect()
            }
            (&GameEvent::Joined(id), Some(_)) => vec![referee::respawn_newcomer(world, id)],
            (&GameEvent::Joined(id), None) => vec![Effect::CancelRespawn(id)],
            (&GameEvent::Leaving(id), Some(delay_s)) => Vec::from_iter(referee::respawn_leaver(world, id, delay_s)),
            _ => Vec::new(),
        };
        effects.into_iter().try_for_each(|effect| game.apply(effect)).map_err(|error| self.located(error.into()))
    }

    /// At the rules' time limit, the highest score wins unless the script decides otherwise.
    fn end_at_time_limit(&mut self, game: &mut Game) -> Result<(), ModeError> {
        self.run(game, |lua| events::call_handlers(lua, "time_up", ()).map(drop))?;
        let score = |owner| game.variable(owner, SCORE).and_then(Value::as_number).unwrap_or(0.0);
        let teams = self.teams.iter().map(|&team| (Side::Team(team), score(Owner::Team(team))));
        let loners = game.players().filter(|player| player.entrant().team.is_none());
        let loners = loners.map(|player| (Side::Player(player.id()), score(Owner::Player(player.id()))));
        let leader = referee::sole_leader(teams.chain(loners));
        Ok(game.apply(Effect::Finish(leader))?)
    }

    fn located(&self, error: ModeError) -> ModeError {
        error.at(&self.file, None)
    }
}

impl GameMode for Script {
    fn start(&mut self, game: &mut Game) -> Result<(), ModeError> {
        let limit_s = game.content().rules().time_limit_s;
        if limit_s > 0.0 {
            self.time_limit = Some(game.tick_after(Duration::from_secs_f32(limit_s)));
            game.apply(Effect::SetClock(self.time_limit))?;
        }
        let main = self.main.clone();
        self.run(game, |lua| {
            game_api::install(lua)?;
            errors::call::<()>(&main, ())
        })?;
        self.teams = state(&self.sandbox.lua, |state| {
            state.has_started = true;
            state.teams.clone()
        });
        self.sandbox.begin_tick();
        Ok(())
    }

    fn teams(&self) -> &[Team] {
        &self.teams
    }

    fn damage(&mut self, game: &mut Game, wound: &Wound) -> Result<f32, ModeError> {
        if game.is_over() || !events::has_handlers(&self.sandbox.lua, "damage") {
            return Ok(wound.damage);
        }
        self.run(game, |lua| events::ask_damage(lua, wound))
    }

    fn on_event(&mut self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError> {
        self.referee(game, event)?;
        let name = events::name_of(event).filter(|name| events::has_handlers(&self.sandbox.lua, name));
        if let Some(name) = name.filter(|_| !game.is_over()) {
            self.run(game, |lua| events::tell(lua, name, event))?;
        }
        Ok(())
    }

    fn on_tick(&mut self, game: &mut Game) -> Result<(), ModeError> {
        let now = game.tick();
        while !game.is_over()
            && let Some(callback) = state(&self.sandbox.lua, |state| state.timers.take_due(now))
        {
            self.run(game, |_| errors::call::<()>(&callback, ()))?;
        }
        if !game.is_over() && self.time_limit.is_some_and(|end| now >= end) {
            self.end_at_time_limit(game)?;
        }
        self.sandbox.begin_tick();
        Ok(())
    }
}
