//! What a client is told of its game mode, on the stream.

use serde::{Deserialize, Serialize};

use crate::frame::Chat;
use crate::game::{
    EffectError, Entity, EntityId, GoalId, MAX_COLUMNS, MenuItem, Owner, ShownGoal, Value, check_count, check_text,
    check_tick,
};
use crate::time::Tick;

/// One change to what a client knows. `None` takes a thing away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Update {
    /// A variable, by its owner and name.
    Variable((Owner, String), Option<Value>),
    /// An entity.
    Entity(EntityId, Option<Entity>),
    /// A goal.
    Goal(GoalId, Option<ShownGoal>),
    /// The player's menu.
    Menu(Vec<MenuItem>),
    /// The variables that the scoreboard shows.
    Columns(Vec<String>),
    /// The name of the phase.
    Phase(String),
    /// When the player began to hold USE, and when it will be done.
    Hold(Option<[Tick; 2]>),
    /// A line to show.
    Announcement(String),
    /// A line of chat.
    Chat(Chat),
}

impl Update {
    /// Checks that a mode could have caused it. A client takes no other from a server.
    ///
    /// # Errors
    /// If a number or a text in it is out of bounds.
    pub fn check(&self) -> Result<(), EffectError> {
        match self {
            Self::Variable((_, name), value) => check_text(name).and(value.as_ref().map_or(Ok(()), Value::check)),
            Self::Entity(_, entity) => entity.as_ref().map_or(Ok(()), Entity::check),
            Self::Goal(_, goal) => goal.as_ref().map_or(Ok(()), ShownGoal::check),
            Self::Menu(items) => MenuItem::check_menu(items),
            Self::Columns(names) => {
                check_count("columns", names.len(), MAX_COLUMNS)?;
                names.iter().try_for_each(|name| check_text(name))
            }
            Self::Phase(text) | Self::Announcement(text) | Self::Chat(Chat { text, .. }) => check_text(text),
            Self::Hold(span) => span.iter().flatten().try_for_each(|&tick| check_tick(tick)),
        }
    }
}
