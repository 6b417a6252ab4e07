//! A mode's variables, and who may know what.

use std::borrow::Borrow;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::entity::EntityId;
use super::limits::{EffectError, check_text};
use crate::ids::{PlayerId, Team};

/// The value of a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A finite number.
    Number(f64),
    /// Up to 200 printable characters.
    Text(String),
}

impl Value {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), EffectError> {
        match self {
            Self::Number(number) if !number.is_finite() => Err(EffectError::NotFinite),
            Self::Text(text) => check_text(text),
            _ => Ok(()),
        }
    }
}

/// Writes a value as JSON would have it, with a whole number as an integer.
#[derive(Clone, Debug)]
pub struct Plain<V>(pub V);

impl<V: Borrow<Value>> Serialize for Plain<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self.0.borrow() {
            Value::Bool(is_set) => serializer.serialize_bool(is_set),
            Value::Number(number) if number == number as i64 as f64 => serializer.serialize_i64(number as i64),
            Value::Number(number) => serializer.serialize_f64(number),
            Value::Text(ref text) => serializer.serialize_str(text),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(is_set) => formatter.write_str(if *is_set { "yes" } else { "no" }),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// What a variable belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Owner {
    /// The match as a whole.
    Match,
    /// A team.
    Team(Team),
    /// A player. It gets its variables back if it leaves and returns.
    Player(PlayerId),
    /// An entity. Only clients that know of the entity are sent its variables.
    Entity(EntityId),
}
