//! Calls a script's handlers, with each event's arguments.

use boresight_shared::game::Effect;
use boresight_shared::ids::BodyPart;
use mlua::{Error, IntoLuaMulti, Lua, MultiValue, Value};

use super::context::{apply, state};
use super::convert::{Point, Weapon, expected, number_of};
use super::errors::{ScriptError, call, cause_of};
use super::handles::{entity, optional_player, player, zone};
use crate::mode::{GameEvent, Wound};

/// Every name that `game:on` takes.
pub const NAMES: [&str; 20] = [
    "joined",
    "left",
    "spawned",
    "damage",
    "killed",
    "entered",
    "exited",
    "touched",
    "dropped",
    "use",
    "used",
    "use_stopped",
    "pressed",
    "released",
    "entity_hit",
    "projectile_ended",
    "message",
    "admin_message",
    "chat",
    "time_up",
];

pub fn name_of(event: &GameEvent) -> Option<&'static str> {
    Some(match event {
        GameEvent::Joined(_) => "joined",
        GameEvent::Leaving(_) => "left",
        GameEvent::Spawned(_) => "spawned",
        GameEvent::Killed(_) => "killed",
        GameEvent::EnteredZone(..) => "entered",
        GameEvent::ExitedZone(..) => "exited",
        GameEvent::Touched(..) => "touched",
        GameEvent::Dropped(..) => "dropped",
        GameEvent::UseBegan(..) => "use",
        GameEvent::Used(..) => "used",
        GameEvent::UseStopped(..) => "use_stopped",
        GameEvent::Pressed(..) => "pressed",
        GameEvent::Released(..) => "released",
        GameEvent::EntityHit(_) => "entity_hit",
        GameEvent::ProjectileEnded { .. } => "projectile_ended",
        GameEvent::Message(..) => "message",
        GameEvent::AdminMessage(_) => "admin_message",
        GameEvent::Chat(_) => "chat",
        GameEvent::Hit(_) | GameEvent::Phase(_) => return None,
    })
}

pub fn has_handlers(lua: &Lua, name: &str) -> bool {
    state(lua, |state| state.handlers.contains_key(name))
}

/// Calls the handlers of an event in the order in which they were added, and says whether any returned false.
pub fn call_handlers(lua: &Lua, name: &str, arguments: impl IntoLuaMulti) -> Result<bool, ScriptError> {
    let arguments = arguments.into_lua_multi(lua)?;
    let mut is_refused = false;
    for handler in state(lua, |state| state.handlers.get(name).cloned().unwrap_or_default()) {
        is_refused |= call::<Value>(&handler, arguments.clone())? == Value::Boolean(false);
    }
    Ok(is_refused)
}

pub fn tell(lua: &Lua, name: &str, event: &GameEvent) -> Result<(), ScriptError> {
    let arguments = arguments_of(lua, event).map_err(|error| in_handler(lua, name, error))?;
    // Its player has left, or its entity has been removed.
    let Some(arguments) = arguments else { return Ok(()) };
    let is_refused = call_handlers(lua, name, arguments)?;
    if let GameEvent::UseBegan(id, Some(_)) = *event
        && is_refused
    {
        apply(lua, Effect::CancelUse(id))?;
    }
    Ok(())
}

/// The budget can run out between two calls, as when a handler causes its own event again and again.
fn in_handler(lua: &Lua, name: &str, error: Error) -> ScriptError {
    let handler = state(lua, |state| state.handlers.get(name)?.last().cloned());
    let cause = format!("in the event `{name}`: {}", cause_of(&error));
    handler.map_or_else(|| error.into(), |handler| ScriptError::of_function(&handler, cause))
}

/// Each handler is given what the one before it returned.
pub fn ask_damage(lua: &Lua, wound: &Wound) -> Result<f32, ScriptError> {
    let hit = lua.create_table()?;
    hit.raw_set("victim", player(lua, wound.victim)?)?;
    hit.raw_set("attacker", player(lua, wound.source.shooter)?)?;
    hit.raw_set("weapon", Weapon(wound.source.weapon))?;
    hit.raw_set("part", wound.part.name())?;
    hit.raw_set("from", Point(wound.source.origin))?;

    let mut damage = f64::from(wound.damage);
    for handler in state(lua, |state| state.handlers.get("damage").cloned().unwrap_or_default()) {
        hit.raw_set("damage", damage)?;
        let answer = match call::<Value>(&handler, &hit)? {
            Value::Nil => hit.raw_get("damage")?,
            returned => returned,
        };
        let wrong =
            |error: Error| ScriptError::of_function(&handler, format!("a `damage` handler: {}", cause_of(&error)));
        let number = number_of(&answer).filter(|number| !number.is_nan());
        damage = number.ok_or_else(|| wrong(expected("the damage as a number", &answer)))?.clamp(0.0, u16::MAX.into());
    }
    Ok(damage as f32)
}

fn arguments_of(lua: &Lua, event: &GameEvent) -> mlua::Result<Option<MultiValue>> {
    fn pack(lua: &Lua, arguments: Option<impl IntoLuaMulti>) -> mlua::Result<Option<MultiValue>> {
        arguments.map(|arguments| arguments.into_lua_multi(lua)).transpose()
    }

    match *event {
        GameEvent::Joined(id) | GameEvent::Leaving(id) | GameEvent::Spawned(id) => pack(lua, player(lua, id)?),
        GameEvent::Killed(kill) => {
            let (killer, weapon) = kill.by.unzip();
            let killer = optional_player(lua, killer)?;
            pack(
                lua,
                player(lua, kill.victim)?
                    .map(|victim| (victim, killer, weapon.map(Weapon), kill.part.map(BodyPart::name))),
            )
        }
        GameEvent::EnteredZone(id, index) | GameEvent::ExitedZone(id, index) => {
            pack(lua, player(lua, id)?.zip(Some(zone(lua, index)?)))
        }
        GameEvent::Touched(id, thing)
        | GameEvent::Dropped(id, thing)
        | GameEvent::Used(id, thing)
        | GameEvent::UseStopped(id, thing) => pack(lua, player(lua, id)?.zip(entity(lua, thing))),
        GameEvent::UseBegan(id, thing) => {
            pack(lua, player(lua, id)?.zip(Some(thing.and_then(|thing| entity(lua, thing)))))
        }
        GameEvent::Pressed(id, index) | GameEvent::Released(id, index) => {
            pack(lua, player(lua, id)?.zip(Some(index + 1)))
        }
        GameEvent::EntityHit(hit) => {
            let both = entity(lua, hit.entity).zip(player(lua, hit.shooter)?);
            pack(lua, both.map(|(entity, shooter)| (entity, shooter, hit.damage, Weapon(hit.weapon))))
        }
        GameEvent::ProjectileEnded { shooter, weapon, position } => {
            pack(lua, player(lua, shooter)?.map(|shooter| (Point(position), shooter, Weapon(weapon))))
        }
        GameEvent::Message(id, ref text) => pack(lua, player(lua, id)?.zip(Some(text.as_str()))),
        GameEvent::AdminMessage(ref text) => pack(lua, Some(text.as_str())),
        GameEvent::Chat(ref chat) => pack(lua, player(lua, chat.speaker)?.zip(Some(chat.text.as_str()))),
        GameEvent::Hit(_) | GameEvent::Phase(_) => Ok(None),
    }
}
