//! Reads a script's arguments, with errors in its author's words.

use std::time::Duration;

use boresight_shared::content::WeaponId;
use boresight_shared::game::{self, Audience, Effect, Owner, check_point, check_range, tidy_text};
use boresight_shared::ids::Team;
use boresight_shared::math::Vec3;
use mlua::{Error, FromLua, IntoLua, Lua, LuaString, Result, Table, Value, Variadic, Vector};

use super::context::{apply, refused, with_game};
use super::errors::cause_of;
use super::handles::{EntityHandle, PlayerHandle, TeamHandle, ZoneHandle};

const LONGEST_TIME_S: f32 = 604_800.0;
/// No more of a string is looked at, however long it is.
const MAX_TEXT_BYTES: usize = 1024;

pub fn expected(what: &str, found: &Value) -> Error {
    Error::runtime(format!("expected {what}, not {}", describe(found)))
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{:?}", text_of(text)),
        Value::Integer(_) | Value::Number(_) => "a number".into(),
        Value::Nil => "nil".into(),
        Value::UserData(object) => {
            format!("an object of the type {}", object.type_name().map(|name| text_of(&name)).unwrap_or_default())
        }
        other => format!("a {}", other.type_name()),
    }
}

pub fn number_of(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Number(number) => Some(number),
        _ => None,
    }
}

/// A string, cut to length and without what is not printable.
pub fn text_of(text: &LuaString) -> String {
    let bytes = text.as_bytes();
    tidy_text(&String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_TEXT_BYTES)]))
}

/// The handle in a value, if it is an object of that kind.
pub fn handle_in<T: Clone + 'static>(value: &Value) -> Option<T> {
    value.as_userdata()?.borrow_scoped(T::clone).ok()
}

/// A string or a number, as a text for clients.
pub struct Text(pub String);

impl FromLua for Text {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let text = lua.coerce_string(value.clone())?.ok_or_else(|| expected("a text", &value))?;
        Ok(Self(text_of(&text)))
    }
}

#[derive(Clone, Copy)]
pub struct Point(pub Vec3);

impl FromLua for Point {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let Value::Vector(vector) = value else { return Err(expected("a vector", &value)) };
        let point = Vec3::new(vector.x(), vector.y(), vector.z());
        check_point(point).map_err(refused).map(|()| Self(point))
    }
}

impl IntoLua for Point {
    fn into_lua(self, _: &Lua) -> Result<Value> {
        Ok(Value::Vector(Vector::new(self.0.x, self.0.y, self.0.z)))
    }
}

#[derive(Clone, Copy)]
pub struct Seconds(pub Duration);

impl FromLua for Seconds {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let seconds = number_of(&value).ok_or_else(|| expected("a time in seconds", &value))? as f32;
        check_range("a time in seconds", seconds, 0.0..=LONGEST_TIME_S).map_err(refused)?;
        Ok(Self(Duration::from_secs_f32(seconds.abs())))
    }
}

/// Health, damage or rounds: a number that is not negative, rounded.
#[derive(Clone, Copy)]
pub struct Amount(pub u16);

impl FromLua for Amount {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let amount = number_of(&value).ok_or_else(|| expected("a number", &value))? as f32;
        check_range("an amount", amount, 0.0..=f32::INFINITY).map_err(refused)?;
        Ok(Self((amount + 0.5) as u16))
    }
}

pub struct Weapon(pub WeaponId);

impl FromLua for Weapon {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        let name = text_of(value.as_string().ok_or_else(|| expected("a weapon's name", &value))?);
        with_game(lua, |game| {
            let unknown = || format!("there is no weapon {name:?}; the weapons are {}", game.content().weapon_names());
            game.content().weapon_named(&name).map(Self).ok_or_else(|| Error::runtime(unknown()))
        })?
    }
}

impl IntoLua for Weapon {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        with_game(lua, |game| game.content().weapon(self.0).map(|weapon| weapon.name().to_owned()))?.into_lua(lua)
    }
}

impl FromLua for PlayerHandle {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        handle_in(&value).ok_or_else(|| expected("a player", &value))
    }
}

impl FromLua for TeamHandle {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        team_in(&value).map(Self).ok_or_else(|| expected(r#"a team: "red", "blue", "green" or "yellow""#, &value))
    }
}

/// The team that a value is, or names.
pub fn team_in(value: &Value) -> Option<Team> {
    let named = value.as_string().and_then(|name| Team::named(&text_of(name)));
    named.or_else(|| handle_in(value).map(|TeamHandle(team)| team))
}

#[derive(Clone, Copy)]
pub struct To(pub Audience);

impl FromLua for To {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        if let Some(team) = team_in(&value) {
            return Ok(Self(Audience::Team(team)));
        }
        if let Some(player) = handle_in::<PlayerHandle>(&value) {
            return Ok(Self(player.id(lua)?.map_or(Audience::Nobody, Audience::Player)));
        }
        match value.as_string().map(text_of).as_deref() {
            Some("all") => Ok(Self(Audience::All)),
            Some("nobody") => Ok(Self(Audience::Nobody)),
            Some("owner") => Ok(Self(Audience::Owner)),
            Some("team") => Ok(Self(Audience::OwnersTeam)),
            Some("sight") => Ok(Self(Audience::InSight)),
            _ => Err(expected(r#"an audience: "all", "team", "owner", "sight", "nobody", a team or a player"#, &value)),
        }
    }
}

/// What a zone, an entity or a player is called in a record.
pub fn name_in(lua: &Lua, value: &Value) -> Result<Option<String>> {
    if let Some(ZoneHandle(index)) = handle_in(value) {
        return with_game(lua, |game| Some(game.content().level().zones()[index].name.clone()));
    }
    let entity = handle_in::<EntityHandle>(value).map(|entity| entity.kind);
    let player = handle_in::<PlayerHandle>(value).map(|player| player.name);
    Ok(entity.or(player).or_else(|| handle_in(value).map(|TeamHandle(team)| team.name().to_owned())))
}

/// A table of named options.
pub struct Options(Option<Table>);

impl Options {
    /// A key that is not among `known` is an error, since it is most likely misspelt.
    pub fn new(table: Option<Table>, known: &[&str]) -> Result<Self> {
        for pair in table.iter().flat_map(Table::pairs::<Value, Value>) {
            let (key, _) = pair?;
            if !key.as_string().is_some_and(|key| known.contains(&text_of(key).as_str())) {
                return Err(expected(&format!("one of the keys {}", known.join(", ")), &key));
            }
        }
        Ok(Self(table))
    }

    pub fn get<T: FromLua>(&self, key: &str) -> Result<Option<T>> {
        let value = self.0.as_ref().map_or(Ok(None), |table| table.raw_get(key));
        value.map_err(|error| Error::runtime(format!("`{key}`: {}", cause_of(&error))))
    }

    pub fn require<T: FromLua>(&self, key: &str) -> Result<T> {
        self.get(key)?.ok_or_else(|| Error::runtime(format!("`{key}` is missing")))
    }
}

/// An audience as a last argument. It can be left out, but nil is an error: a secret would go to everybody.
pub type LastTo = Variadic<To>;

/// The arguments of `set`: a name, a value or nil, and an audience.
pub type Assignment = (Text, Value, LastTo);

/// Sets a variable. Without an audience it keeps the one that it has, or else gets `usual`.
pub fn set_variable(lua: &Lua, owner: Owner, (Text(name), value, to): Assignment, usual: Audience) -> Result<()> {
    let value = match &value {
        Value::Nil => None,
        Value::Boolean(is_set) => Some(game::Value::Bool(*is_set)),
        Value::String(text) => Some(game::Value::Text(text_of(text))),
        other => Some(game::Value::Number(
            number_of(other).ok_or_else(|| expected("a number, a text, a boolean or nil", other))?,
        )),
    };
    let kept = with_game(lua, |game| game.board.variables.get(&(owner, name.clone())).map(|&(_, audience)| audience))?;
    let audience = to.first().map(|&To(audience)| audience).or(kept).unwrap_or(usual);
    apply(lua, Effect::SetVariable(owner, name, value.map(|value| (value, audience))))
}

pub fn get_variable(lua: &Lua, owner: Owner, name: &str) -> Result<Value> {
    match with_game(lua, |game| game.variable(owner, name).cloned())? {
        Some(game::Value::Bool(is_set)) => Ok(Value::Boolean(is_set)),
        Some(game::Value::Number(number)) => Ok(Value::Number(number)),
        Some(game::Value::Text(text)) => text.into_lua(lua),
        _ => Ok(Value::Nil),
    }
}

pub fn get_score(lua: &Lua, owner: Owner) -> Result<f64> {
    Ok(number_of(&get_variable(lua, owner, super::SCORE)?).unwrap_or(0.0))
}

pub fn set_score(lua: &Lua, owner: Owner, score: f64) -> Result<()> {
    set_variable(lua, owner, (Text(super::SCORE.into()), Value::Number(score), LastTo::new()), Audience::All)
}
