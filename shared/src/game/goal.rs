//! How a mode tells people and bots what to do: goals in the level, and a menu of messages.

use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::entity::EntityId;
use super::limits::{EffectError, MAX_MENU_ITEMS, check_count, check_point, check_range, check_text};
use crate::ids::PlayerId;
use crate::level::MAX_REACH_M;
use crate::math::Vec3;

/// Names a goal within its match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GoalId(pub u32);

/// A waypoint for people, and a place that bots go to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    /// Where it is.
    pub anchor: Anchor,
    /// What people are shown. A goal without a label is only for bots.
    pub label: String,
    /// What to do there.
    pub action: GoalAction,
    /// How near counts as there.
    pub radius_m: f32,
    /// Bots choose among the goals of the highest priority. From 2 on, they keep going while they fight.
    pub priority: u8,
    /// How likely a bot is to choose it among those.
    pub weight: f32,
    /// Who is sent it, and so learns where its anchor is.
    pub audience: Audience,
}

/// What a goal is fixed to. The goal goes when its entity or its player does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Anchor {
    /// A point on the floor.
    Point(Vec3),
    /// An entity.
    Entity(EntityId),
    /// A player, while it lives.
    Player(PlayerId),
}

/// What a player should do at a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GoalAction {
    /// Go right there: to pick something up, or to deliver it.
    Touch,
    /// Stay within its radius: to take a zone, or to defend one.
    Hold,
    /// Go there and hold USE.
    Use,
    /// Shoot it.
    Shoot,
    /// Go right there, but only when hurt and nearby.
    Heal,
}

impl Goal {
    /// A goal for everybody, without a label.
    pub fn new(anchor: Anchor, action: GoalAction) -> Self {
        Self { anchor, label: String::new(), action, radius_m: 2.0, priority: 1, weight: 1.0, audience: Audience::All }
    }

    /// The goal as a client knows it, with its anchor at `at`.
    #[doc(hidden)]
    pub fn shown_at(&self, at: Vec3) -> ShownGoal {
        let Self { action, radius_m, priority, weight, .. } = *self;
        ShownGoal { at, label: self.label.clone(), action, radius_m, priority, weight }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), EffectError> {
        self.shown_at(if let Anchor::Point(point) = self.anchor { point } else { Vec3::ZERO }).check()
    }
}

/// A goal as a client knows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShownGoal {
    /// Where it is. One that moves is told four times a second.
    pub at: Vec3,
    /// What to show. Show nothing if it is empty.
    pub label: String,
    /// What to do there.
    pub action: GoalAction,
    /// How near counts as there.
    pub radius_m: f32,
    /// Higher is more urgent.
    pub priority: u8,
    /// How likely a bot is to choose it among those of its priority.
    pub weight: f32,
}

impl ShownGoal {
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), EffectError> {
        check_point(self.at)?;
        check_text(&self.label)?;
        check_range("a goal's radius", self.radius_m, 0.0..=MAX_REACH_M)?;
        check_range("a goal's weight", self.weight, 0.0..=1000.0)
    }
}

/// A choice that a mode offers a player, such as a weapon to buy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MenuItem {
    /// What people are shown.
    pub label: String,
    /// What a client sends to the mode to choose it. The mode still has to check that it may.
    pub message: String,
    /// Whether it can be chosen now.
    pub is_enabled: bool,
    /// Whether bots choose it. They mostly take the first that they can.
    pub is_for_bots: bool,
}

impl MenuItem {
    /// An item that people and bots can choose.
    pub fn new(label: &str, message: &str) -> Self {
        Self { label: label.to_owned(), message: message.to_owned(), is_enabled: true, is_for_bots: true }
    }

    #[doc(hidden)]
    pub fn check_menu(items: &[Self]) -> Result<(), EffectError> {
        check_count("items in a menu", items.len(), MAX_MENU_ITEMS)?;
        items.iter().try_for_each(|item| check_text(&item.label).and(check_text(&item.message)))
    }
}
