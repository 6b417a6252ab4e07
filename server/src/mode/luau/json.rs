//! A script's tables as JSON, for records, and the rules' settings as tables.

use boresight_shared::game::{self, Plain};
use mlua::{Error, IntoLua, Lua, Result, Table, Value};
use serde_json::{Value as Json, json};

use super::convert::{Text, expected, handle_in, name_in, number_of, text_of};
use super::handles::PlayerHandle;
use super::sandbox::spend;

/// It also ends a table that holds itself.
const MAX_DEPTH: usize = 8;
const STEPS_PER_VALUE: usize = 8;

pub fn from_script(lua: &Lua, value: &Value, depth: usize) -> Result<Json> {
    spend(lua, STEPS_PER_VALUE)?;
    if let Some(player) = handle_in::<PlayerHandle>(value) {
        return Ok(json!({ "name": player.name, "identity": player.identity }));
    }
    match value {
        Value::Nil => Ok(Json::Null),
        Value::Boolean(is_set) => Ok(json!(is_set)),
        Value::String(text) => Ok(json!(text_of(text))),
        Value::Vector(vector) => Ok([vector.x(), vector.y(), vector.z()].map(centimetres).into()),
        Value::Table(_) if depth >= MAX_DEPTH => {
            Err(Error::runtime(format!("a record nests at most {MAX_DEPTH} tables")))
        }
        Value::Table(table) => table_as_json(lua, table, depth + 1),
        other => match number_of(other) {
            Some(number) => Ok(json!(Plain(&game::Value::Number(number)))),
            None => name_in(lua, other)?.map(Json::from).ok_or_else(|| expected("data for a record", other)),
        },
    }
}

fn centimetres(metres: f32) -> Json {
    json!((f64::from(metres) * 100.0).round() / 100.0)
}

fn table_as_json(lua: &Lua, table: &Table, depth: usize) -> Result<Json> {
    if table.raw_len() > 0 {
        return table.sequence_values().map(|item| from_script(lua, &item?, depth)).collect();
    }
    let fields = table.pairs::<Text, Value>().map(|pair| {
        let (Text(key), value) = pair?;
        Ok((key, from_script(lua, &value, depth)?))
    });
    fields.collect::<Result<_>>().map(Json::Object)
}

pub fn to_script(lua: &Lua, json: &Json) -> Result<Value> {
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(is_set) => Ok(Value::Boolean(*is_set)),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(items) => items.iter().map(|item| to_script(lua, item)).collect::<Result<Vec<_>>>()?.into_lua(lua),
        Json::Object(fields) => {
            let table = lua.create_table()?;
            for (key, value) in fields {
                table.raw_set(key.as_str(), to_script(lua, value)?)?;
            }
            Ok(Value::Table(table))
        }
    }
}
