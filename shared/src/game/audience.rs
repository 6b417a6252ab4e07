//! Who may know of a variable, an entity or a goal.

use serde::{Deserialize, Serialize};

use crate::ids::{PlayerId, Team};

/// The clients that are sent something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Audience {
    /// Everybody.
    #[default]
    All,
    /// No client.
    Nobody,
    /// The members of a team.
    Team(Team),
    /// One player, until it leaves.
    Player(PlayerId),
    /// The owner: a player, the members of a team, or an entity's carrier.
    Owner,
    /// The owner and its team.
    OwnersTeam,
    /// Those who could come to see the player or the entity, as culling judges it. A team always knows its own.
    InSight,
}
