//! What a mode does that is no error, and is most likely a mistake.

use std::collections::{BTreeMap, BTreeSet};

use boresight_replay::{Anchor, Effect, Entity, EntityId, Event, Goal, GoalAction, Level, Owner, Vec3};

/// A goal this far outside the level's bounds cannot be reached.
const OUTSIDE_M: f32 = 2.0;

#[derive(Debug, Default)]
pub struct Doubts {
    bounds: (Vec3, Vec3),
    has_joined: bool,
    has_spawned: bool,
    columns: Vec<String>,
    player_variables: BTreeSet<String>,
    entities: BTreeMap<EntityId, Entity>,
    of_goals: BTreeSet<&'static str>,
}

impl Doubts {
    pub fn new(level: &Level) -> Self {
        Self { bounds: level.bounds(), ..Self::default() }
    }

    pub fn follow(&mut self, event: &Event) {
        match event {
            Event::Joined(_) => self.has_joined = true,
            Event::Spawned(_) => self.has_spawned = true,
            Event::Effect(applied) => match &applied.effect {
                Effect::SetColumns(columns) => self.columns.clone_from(columns),
                Effect::SetVariable(Owner::Player(_), name, _) => _ = self.player_variables.insert(name.clone()),
                Effect::SetEntity(id, Some(entity)) => _ = self.entities.insert(*id, entity.clone()),
                Effect::SetEntity(id, None) => _ = self.entities.remove(id),
                Effect::SetGoal(_, Some(goal)) => self.of_goals.extend(self.doubt_of(goal)),
                _ => {}
            },
            _ => {}
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.of_goals.iter().map(|&doubt| doubt.to_owned()).collect();
        if self.has_joined && !self.has_spawned {
            warnings.push("nobody ever spawned: call `game:auto_respawn` or `player:spawn`".into());
        }
        let empty = self.columns.iter().filter(|&name| self.has_joined && !self.player_variables.contains(name));
        warnings.extend(empty.map(|name| format!("the column {name:?} stayed empty: no player had that variable")));
        warnings
    }

    fn doubt_of(&self, goal: &Goal) -> Option<&'static str> {
        let (least, most) = self.bounds;
        match (goal.anchor, goal.action) {
            (Anchor::Point(point), _) => {
                let outside_m = (point - point.max(least).min(most)).flat().length();
                (outside_m > OUTSIDE_M).then_some("a goal lies outside the level")
            }
            (Anchor::Entity(id), GoalAction::Shoot) if !self.entities.get(&id)?.is_shootable => {
                Some("a goal asks bots to shoot an entity that is not `shootable`")
            }
            (Anchor::Entity(id), GoalAction::Use) if self.entities.get(&id)?.use_s.is_none() => {
                Some("a goal asks bots to use an entity that has no `use_time`")
            }
            _ => None,
        }
    }
}
