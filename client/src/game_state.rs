//! What a client knows of its game mode.

use std::collections::BTreeMap;

use boresight_shared::game::{
    EffectError, EntityHistory, GoalId, MAX_GOALS, MAX_VARIABLES, MenuItem, Owner, ShownGoal, Value, check_count,
};
use boresight_shared::protocol::updates::Update;
use boresight_shared::time::Tick;

use crate::event::{Event, Events};

/// The game mode's variables, goals and menu, as far as this client may know them. Deathmatch has none.
#[derive(Clone, Debug, Default)]
pub struct GameState {
    variables: BTreeMap<(Owner, String), Value>,
    goals: BTreeMap<GoalId, ShownGoal>,
    menu: Vec<MenuItem>,
    columns: Vec<String>,
    phase: String,
    pub(crate) entities: EntityHistory,
    /// When the player began to hold USE, and when it will be done.
    pub(crate) hold: Option<[Tick; 2]>,
}

impl GameState {
    /// One variable. The score of a player or a team is the one named `score`.
    pub fn variable(&self, owner: Owner, name: &str) -> Option<&Value> {
        self.variables.get(&(owner, name.to_owned()))
    }

    /// All of one owner's variables, in the order of their names.
    pub fn variables(&self, owner: Owner) -> impl Iterator<Item = (&str, &Value)> {
        let from_first = self.variables.range((owner, String::new())..);
        from_first.take_while(move |(key, _)| key.0 == owner).map(|((_, name), value)| (name.as_str(), value))
    }

    /// The player's goals, oldest first.
    pub fn goals(&self) -> impl Iterator<Item = (GoalId, &ShownGoal)> + Clone {
        self.goals.iter().map(|(&id, goal)| (id, goal))
    }

    /// The player's menu. To choose an item, pass its message to [`Client::send_message`](crate::Client::send_message).
    pub fn menu(&self) -> &[MenuItem] {
        &self.menu
    }

    /// The names of the players' variables that the scoreboard should show.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The name of the phase, or nothing. Its clock is [`Client::time_left`](crate::Client::time_left).
    pub fn phase(&self) -> &str {
        &self.phase
    }

    pub(crate) fn apply(&mut self, tick: Tick, update: Update, events: &mut Events) -> Result<(), EffectError> {
        update.check()?;
        match update {
            Update::Variable(key, value) => {
                events.push(Event::VariableChanged { owner: key.0, name: key.1.clone() });
                set_or_remove(&mut self.variables, key, value);
            }
            Update::Entity(id, entity) => self.entities.set(tick, id, entity),
            Update::Goal(id, goal) => set_or_remove(&mut self.goals, id, goal),
            Update::Menu(menu) => self.menu = menu,
            Update::Columns(columns) => self.columns = columns,
            Update::Phase(phase) => self.phase = phase,
            Update::Hold(hold) => self.hold = hold,
            Update::Announcement(text) => events.push(Event::Announcement(text)),
            Update::Chat(chat) => events.push(Event::Chat(chat)),
        }
        check_count("variables", self.variables.len(), MAX_VARIABLES)?;
        check_count("goals", self.goals.len(), MAX_GOALS)
    }
}

fn set_or_remove<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}
