//! A script's `game`, and the globals that the host replaces.

use std::sync::Arc;

use boresight_shared::game::{Audience, Effect, Owner, tidy_text};
use boresight_shared::ids::{MAX_TEAMS, Team};
use boresight_shared::level::{Level, Mover};
use boresight_shared::phase::Side;
use mlua::{
    AnyUserData, Error, Function, Lua, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods, Value,
    Variadic,
};

use super::context::{TimerId, apply, state, with_game};
use super::convert::{
    Assignment, LastTo, Point, Seconds, Text, To, expected, get_variable, handle_in, set_score, set_variable, team_in,
    text_of,
};
use super::errors::refuse_unknown_fields;
use super::handles::{self, PlayerHandle, TeamHandle};
use super::sandbox::spend;
use super::{SCORE, entity_api, events, json, small_apis};
use crate::mode::referee;

const STEPS_PER_RAY: usize = 100;
const STEPS_PER_PRINT: usize = 1000;
const MAX_HANDLERS: usize = 64;

struct GameHandle {
    settings: Table,
    rules: Table,
}

/// Gives the script its globals.
pub fn install(lua: &Lua) -> Result<()> {
    let settings = with_game(lua, |game| game.settings::<serde_json::Value>())?.map_err(Error::runtime)?;
    let settings = lua.convert(json::to_script(lua, &settings)?)?;
    let rules = with_game(lua, |game| {
        let rules = game.content().rules();
        [
            ("health", f64::from(rules.health)),
            ("respawn_s", rules.respawn_s.into()),
            ("score_limit", rules.score_limit.into()),
            ("time_limit_s", rules.time_limit_s.into()),
        ]
    })?;
    let globals = lua.globals();
    globals.raw_set("game", GameHandle { settings, rules: lua.create_table_from(rules)? })?;
    globals.raw_set("print", lua.create_function(print)?)?;
    let math: Table = globals.raw_get("math")?;
    math.raw_set("random", lua.create_function(random)?)?;
    math.raw_remove("randomseed")
}

fn print(lua: &Lua, values: Variadic<Value>) -> Result<()> {
    spend(lua, STEPS_PER_PRINT)?;
    let words = values.iter().map(|value| Ok(tidy_text(&value.to_string()?))).collect::<Result<Vec<_>>>()?;
    tracing::info!(target: "mode", "{}", tidy_text(&words.join(" ")));
    Ok(())
}

/// `math.random`, drawing from the match's seed.
fn random(lua: &Lua, bounds: (Option<i32>, Option<i32>)) -> Result<f64> {
    let share = with_game(lua, |game| game.random())?;
    let (least, most) = match bounds {
        (None, _) => return Ok(share),
        (Some(most), None) => (1.0, f64::from(most)),
        (Some(least), Some(most)) => (f64::from(least), f64::from(most)),
    };
    if least > most {
        return Err(Error::runtime(format!("`math.random` has no whole number from {least} to {most}")));
    }
    Ok(least + (share * (most - least + 1.0)).floor())
}

impl UserData for GameHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Game");
        fields.add_field_method_get("settings", |_, this| Ok(this.settings.clone()));
        fields.add_field_method_get("rules", |_, this| Ok(this.rules.clone()));
        fields.add_field_method_get("phase", |lua, _| with_game(lua, |game| game.board.phase_name.clone()));
        fields.add_field_method_get("time", |lua, _| {
            with_game(lua, |game| {
                game.tick().since(game.board.start_tick) as f64 / f64::from(game.content().rules().tick_rate.hz())
            })
        });
        fields.add_field_method_get("time_left", |lua, _| {
            with_game(lua, |game| {
                let ticks_left = game.clock()?.since(game.tick()).max(0);
                Some(ticks_left as f64 / f64::from(game.content().rules().tick_rate.hz()))
            })
        });
        fields.add_field_method_get("level", |lua, _| {
            let level = level(lua)?;
            let (min, max) = level.bounds();
            let table = lua.create_table_from([("min", Point(min)), ("max", Point(max))])?;
            table.raw_set("name", level.name())?;
            Ok(table)
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(
            methods,
            "`game`",
            &[("phase", "call `game:set_phase`"), ("time_left", "call `game:set_phase`")],
        );
        add_flow_methods(methods);
        add_level_methods(methods);
        add_board_methods(methods);
    }
}

/// Events, timers, teams, phases and the end.
fn add_flow_methods(methods: &mut impl UserDataMethods<GameHandle>) {
    methods.add_method("on", |lua, _, (name, handler): (Value, Function)| {
        let known =
            events::NAMES.into_iter().find(|known| name.as_string().is_some_and(|name| text_of(name) == *known));
        let name = known.ok_or_else(|| expected(&format!("one of the events {}", events::NAMES.join(", ")), &name))?;
        state(lua, |state| {
            let handlers = state.handlers.entry(name).or_default();
            if handlers.len() >= MAX_HANDLERS {
                return Err(Error::runtime(format!(
                    "an event has at most {MAX_HANDLERS} handlers; add each only once"
                )));
            }
            handlers.push(handler);
            Ok(())
        })
    });
    methods.add_method("after", |lua, _, (delay, callback)| start_timer(lua, delay, false, callback));
    methods.add_method("every", |lua, _, (period, callback)| start_timer(lua, period, true, callback));
    methods.add_method("teams", |lua, _, teams: Vec<TeamHandle>| {
        let teams: Vec<_> = teams.into_iter().map(|TeamHandle(team)| team).collect();
        if teams.len() > MAX_TEAMS || Team::ALL.iter().any(|team| teams.iter().filter(|&it| it == team).count() > 1) {
            return Err(Error::runtime("a team is named twice"));
        }
        if state(lua, |state| state.has_started) {
            return Err(Error::runtime("call `game:teams` at the top of the script, before anybody joins"));
        }
        for &team in &teams {
            set_score(lua, Owner::Team(team), 0.0)?;
        }
        state(lua, |state| state.teams = teams);
        Ok(())
    });
    methods.add_method("team", |lua, _, TeamHandle(team)| handles::team(lua, team));
    methods.add_method("players", |lua, _, ()| {
        handles::players(lua, with_game(lua, |game| Vec::from_iter(game.players().map(|player| player.id())))?)
    });
    methods.add_method("auto_respawn", |lua, _, delay: Value| {
        let delay = if delay == Value::Boolean(false) { None } else { Some(lua.convert::<Seconds>(delay)?) };
        set_auto_respawn(lua, delay.map(|Seconds(delay)| delay.as_secs_f32()))
    });
    methods.add_method("clear", |lua, _, ()| apply(lua, Effect::ClearLevel));
    methods.add_method(
        "set_phase",
        |lua, _, (Text(name), time, callback): (Text, Option<Seconds>, Option<Function>)| {
            let end = with_game(lua, |game| time.map(|Seconds(time)| game.tick_after(time)))?;
            apply(lua, Effect::NamePhase(name))?;
            apply(lua, Effect::SetClock(end))?;
            let timer =
                time.zip(callback).map(|(time, callback)| start_timer(lua, time, false, callback)).transpose()?;
            state(lua, |state| {
                if let Some(overtaken) = std::mem::replace(&mut state.phase_timer, timer) {
                    state.timers.cancel(overtaken);
                }
            });
            Ok(())
        },
    );
    methods.add_method("finish", |lua, _, winner: Value| {
        let side = match (handle_in::<PlayerHandle>(&winner), team_in(&winner)) {
            (Some(player), _) => player.id(lua)?.map(Side::Player),
            (_, Some(team)) => Some(Side::Team(team)),
            _ if winner.is_nil() => None,
            _ => return Err(expected("a player, a team or nothing", &winner)),
        };
        apply(lua, Effect::Finish(side))
    });
}

/// Zones, markers, movers, entities, goals and rays.
fn add_level_methods(methods: &mut impl UserDataMethods<GameHandle>) {
    methods.add_method("zone", |lua, _, Text(name)| {
        let level = level(lua)?;
        handles::zone(lua, find_place(&level, "zone", &name, level.zones().iter().map(|zone| zone.name.as_str()))?)
    });
    methods.add_method("marker", |lua, _, Text(name)| {
        let level = level(lua)?;
        let index = find_place(&level, "marker", &name, level.markers().iter().map(|marker| marker.name.as_str()))?;
        Ok(Point(level.markers()[index].at))
    });
    methods.add_method("mover", |lua, _, Text(name)| {
        let level = level(lua)?;
        handles::mover(lua, find_place(&level, "mover", &name, level.movers().iter().map(Mover::name))? as u8)
    });
    methods.add_method("zones", |lua, _, prefix: Option<Text>| {
        let level = level(lua)?;
        let meant = level.zones().iter().enumerate().filter(|(_, zone)| begins_with(&zone.name, prefix.as_ref()));
        meant.map(|(index, _)| handles::zone(lua, index)).collect::<Result<Vec<_>>>()
    });
    methods.add_method("markers", |lua, _, prefix: Option<Text>| {
        let level = level(lua)?;
        let meant = level.markers().iter().filter(|marker| begins_with(&marker.name, prefix.as_ref()));
        Ok(meant.map(|marker| (Point(marker.at), marker.name.clone())).unzip::<_, _, Vec<_>, Vec<_>>())
    });
    methods.add_method("spawn_points", |lua, _, team: Option<TeamHandle>| {
        let level = level(lua)?;
        let meant = level.spawns().iter().filter(|spawn| team.is_none_or(|TeamHandle(team)| spawn.team == Some(team)));
        Ok(Vec::from_iter(meant.map(|spawn| Point(spawn.feet))))
    });
    methods.add_method("ground", |lua, _, Point(near)| {
        spend(lua, STEPS_PER_RAY)?;
        with_game(lua, |game| game.ground(near).map(Point))
    });
    methods.add_method("create", |lua, _, options| entity_api::create(lua, options));
    methods.add_method("entities", |lua, _, kind: Option<Text>| {
        let ids: Vec<_> = with_game(lua, |game| {
            let meant =
                game.entities().filter(|shown| kind.as_ref().is_none_or(|Text(kind)| shown.entity.kind == *kind));
            meant.map(|shown| shown.id).collect()
        })?;
        spend(lua, ids.len())?;
        Ok(ids.into_iter().filter_map(|id| handles::entity(lua, id)).collect::<Vec<AnyUserData>>())
    });
    methods.add_method("goal", |lua, _, (target, options)| small_apis::add_goal(lua, target, options));
    methods.add_method("ray", |lua, _, (Point(from), Point(to), ignored): (Point, Point, Option<PlayerHandle>)| {
        spend(lua, STEPS_PER_RAY)?;
        let ignored = ignored.map_or(Ok(None), |player| player.id(lua))?;
        let Some(end) = with_game(lua, |game| game.ray(from, to, ignored))? else { return Ok(None) };
        let table = lua.create_table_from([("position", Point(end.position))])?;
        table.raw_set("player", handles::optional_player(lua, end.player)?)?;
        table.raw_set("entity", end.entity.and_then(|id| handles::entity(lua, id)))?;
        Ok(Some(table))
    });
}

/// What clients and backends are told.
fn add_board_methods(methods: &mut impl UserDataMethods<GameHandle>) {
    methods
        .add_method("set", |lua, _, assignment: Assignment| set_variable(lua, Owner::Match, assignment, Audience::All));
    methods.add_method("get", |lua, _, Text(name)| get_variable(lua, Owner::Match, &name));
    methods.add_method("columns", |lua, _, names: Vec<Text>| {
        apply(lua, Effect::SetColumns(names.into_iter().map(|Text(name)| name).collect()))
    });
    methods.add_method("announce", |lua, _, (Text(text), to): (Text, LastTo)| {
        apply(lua, Effect::Announce(to.first().map_or(Audience::All, |&To(audience)| audience), text))
    });
    methods.add_method("record", |lua, _, (Text(name), data): (Text, Value)| {
        let data = if data.is_nil() { serde_json::json!({}) } else { json::from_script(lua, &data, 0)? };
        apply(lua, Effect::Record(name, data.to_string()))
    });
    methods.add_method("reset_scores", |lua, _, ()| {
        let scored: Vec<_> = with_game(lua, |game| {
            game.board.variables.keys().filter(|(_, name)| name == SCORE).map(|&(owner, _)| owner).collect()
        })?;
        scored.into_iter().try_for_each(|owner| set_score(lua, owner, 0.0))?;
        apply(lua, Effect::ResetScores)
    });
}

/// The level, for a search through its places.
fn level(lua: &Lua) -> Result<Arc<Level>> {
    let level = with_game(lua, |game| game.content().level().clone())?;
    spend(lua, (level.zones().len() + level.markers().len() + level.spawns().len()) / 8)?;
    Ok(level)
}

fn begins_with(name: &str, prefix: Option<&Text>) -> bool {
    prefix.is_none_or(|Text(prefix)| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
}

fn find_place<'a>(
    level: &Level,
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    names.clone().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let known = names.collect::<Vec<_>>().join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        Error::runtime(format!(
            "the level {:?} has no {what} {name:?}: add one to its level file. It has: {known}",
            level.name()
        ))
    })
}

fn start_timer(lua: &Lua, Seconds(delay): Seconds, repeats: bool, callback: Function) -> Result<TimerId> {
    let (now, due) = with_game(lua, |game| (game.tick(), game.tick_after(delay)))?;
    state(lua, |state| state.timers.start(due, repeats.then_some(due.0 - now.0), callback))
}

/// Those who are dead already are put in the queue, or taken out of it.
fn set_auto_respawn(lua: &Lua, delay_s: Option<f32>) -> Result<()> {
    state(lua, |state| state.respawn_s = delay_s);
    let effects: Vec<_> = with_game(lua, |game| {
        let dead = game.players().filter(|player| player.health().is_none());
        let changes = dead.filter_map(|player| match (delay_s, player.respawn_at()) {
            (Some(delay_s), None) => Some(referee::respawn_after(game.world, player.id(), delay_s)),
            (None, Some(_)) => Some(Effect::CancelRespawn(player.id())),
            _ => None,
        });
        changes.collect()
    })?;
    effects.into_iter().try_for_each(|effect| apply(lua, effect))
}
