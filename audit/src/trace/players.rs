//! Follows a trace's `player` column.

use std::collections::BTreeSet;

use super::error::RowFault;

const MOST_PLAYERS: usize = 256;
const MOST_NAME_CHARS: usize = 128;

/// Whom a trace's `player` column names.
#[derive(Clone, Debug, PartialEq)]
pub struct TracePlayer {
    /// The same for a name in any letter case.
    pub identity: String,
    /// As it is written.
    pub name: String,
}

#[derive(Debug, Default)]
pub(super) struct Players {
    pub current: Option<TracePlayer>,
    /// The rows of `current` since the last change.
    rows: u64,
    known: BTreeSet<String>,
}

impl Players {
    /// Takes a row's name, and says whether the player has changed. A row without one is the last player's.
    pub fn follow(&mut self, name: Option<&str>) -> Result<bool, RowFault> {
        self.rows += 1;
        let Some(name) = name.filter(|&name| self.current.as_ref().is_none_or(|it| it.name != name)) else {
            return Ok(false);
        };
        let name: String = name.chars().take(MOST_NAME_CHARS).collect();
        let identity = format!("player:{}", name.to_lowercase());
        if self.current.as_ref().is_some_and(|current| current.identity == identity) {
            return Ok(false);
        }
        let is_back = !self.known.insert(identity.clone());
        if is_back && self.rows == 1 {
            return Err(RowFault::PlayersTakeTurns);
        }
        if self.known.len() > MOST_PLAYERS {
            return Err(RowFault::TooManyPlayers(MOST_PLAYERS));
        }
        self.rows = 0;
        self.current = Some(TracePlayer { identity, name });
        Ok(true)
    }
}
