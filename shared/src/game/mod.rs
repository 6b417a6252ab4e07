//! The plain data of a game mode: what it changes, and what clients and replays learn of that.

mod audience;
mod effect;
mod entity;
mod goal;
mod limits;
mod variable;

pub use self::audience::Audience;
pub use self::effect::{AppliedEffect, Effect, SpawnPlace};
pub use self::entity::{Entity, EntityHistory, EntityId, Placement, ShownEntity, nearest_shootable, use_target};
pub use self::goal::{Anchor, Goal, GoalAction, GoalId, MenuItem, ShownGoal};
pub use self::limits::*;
pub use self::variable::{Owner, Plain, Value};
