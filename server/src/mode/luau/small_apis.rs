//! A script's `Team`, `Zone`, `Goal` and `Timer`.

use boresight_shared::game::{Anchor, Audience, Effect, Goal, GoalAction, GoalId, Owner, tidy_text};
use boresight_shared::level::Zone;
use boresight_shared::math::{Limit, Vec3};
use mlua::{FromLua, Lua, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::context::{TimerId, apply, refused, state, with_game};
use super::convert::{
    Assignment, Options, Point, Text, To, expected, get_score, get_variable, handle_in, set_score, set_variable,
    text_of,
};
use super::errors::refuse_unknown_fields;
use super::handles::{self, EntityHandle, PlayerHandle, TeamHandle, ZoneHandle};
use super::sandbox::spend;
use crate::mode::Game;

/// Cancelling searches all timers.
const STEPS_PER_CANCEL: usize = 50;

impl UserData for TeamHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Team");
        fields.add_field_method_get("name", |_, this| Ok(this.0.name()));
        fields.add_field_method_get("score", |lua, this| get_score(lua, Owner::Team(this.0)));
        fields.add_field_method_set("score", |lua, this, score| set_score(lua, Owner::Team(this.0), score));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(methods, "a team", &[]);
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.0.name()));
        methods.add_method("players", |lua, this, ()| {
            let members: Vec<_> = with_game(lua, |game| {
                game.players()
                    .filter(|player| player.entrant().team == Some(this.0))
                    .map(|player| player.id())
                    .collect()
            })?;
            handles::players(lua, members)
        });
        methods.add_method("set", |lua, this, assignment: Assignment| {
            set_variable(lua, Owner::Team(this.0), assignment, Audience::Owner)
        });
        methods.add_method("get", |lua, this, Text(name)| get_variable(lua, Owner::Team(this.0), &name));
    }
}

impl ZoneHandle {
    fn read<R>(self, lua: &Lua, read: impl FnOnce(&Game, &Zone) -> R) -> Result<R> {
        with_game(lua, |game| read(game, &game.content().level().zones()[self.0]))
    }
}

/// The floor under a zone's middle, or the middle of its bottom if no floor lies within it there.
fn zone_position(game: &Game, zone: &Zone) -> Vec3 {
    let middle = zone.min.lerp(zone.max, 0.5);
    Vec3 { y: game.floor_under(middle).y.at_least(zone.min.y), ..middle }
}

impl UserData for ZoneHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Zone");
        fields.add_field_method_get("name", |lua, this| this.read(lua, |_, zone| zone.name.clone()));
        fields.add_field_method_get("min", |lua, this| this.read(lua, |_, zone| Point(zone.min)));
        fields.add_field_method_get("max", |lua, this| this.read(lua, |_, zone| Point(zone.max)));
        fields.add_field_method_get("position", |lua, this| this.read(lua, zone_position).map(Point));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(methods, "a zone", &[]);
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| this.read(lua, |_, zone| zone.name.clone()));
        methods.add_method("players", |lua, this, ()| {
            handles::players(lua, this.read(lua, |game, zone| game.players_in(zone))?)
        });
        methods.add_method("contains", |lua, this, player: PlayerHandle| {
            let id = player.id(lua)?;
            this.read(lua, |game, zone| game.players_in(zone).any(|inside| Some(inside) == id))
        });
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GoalHandle(GoalId);

struct Action(GoalAction);

impl FromLua for Action {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        match value.as_string().map(text_of).as_deref() {
            Some("touch") => Ok(Self(GoalAction::Touch)),
            Some("hold") => Ok(Self(GoalAction::Hold)),
            Some("use") => Ok(Self(GoalAction::Use)),
            Some("shoot") => Ok(Self(GoalAction::Shoot)),
            Some("heal") => Ok(Self(GoalAction::Heal)),
            _ => Err(expected(r#""touch", "hold", "use", "shoot" or "heal""#, &value)),
        }
    }
}

/// `game:goal`.
pub fn add_goal(lua: &Lua, target: Value, options: Option<Table>) -> Result<GoalHandle> {
    let options = Options::new(options, &["label", "action", "radius", "priority", "weight", "audience"])?;
    let mut goal = if let Some(zone) = handle_in::<ZoneHandle>(&target) {
        zone.read(lua, |game, zone| {
            let size = zone.max - zone.min;
            let mut goal = Goal::new(Anchor::Point(zone_position(game, zone)), GoalAction::Hold);
            goal.label = tidy_text(&zone.name);
            goal.radius_m = size.x.at_most(size.z) / 2.0;
            goal
        })?
    } else if let Some(entity) = handle_in::<EntityHandle>(&target) {
        Goal::new(Anchor::Entity(entity.id), GoalAction::Touch)
    } else if let Some(player) = handle_in::<PlayerHandle>(&target) {
        // No goal has this ID, so the handle of a goal on a player who has left does nothing.
        let Some(id) = player.id(lua)? else { return Ok(GoalHandle(GoalId(0))) };
        Goal::new(Anchor::Player(id), GoalAction::Touch)
    } else if target.is_vector() {
        Goal::new(Anchor::Point(Point::from_lua(target, lua)?.0), GoalAction::Hold)
    } else {
        return Err(expected("a zone, an entity, a player or a vector", &target));
    };
    if let Some(Text(label)) = options.get("label")? {
        goal.label = label;
    }
    goal.action = options.get("action")?.map_or(goal.action, |Action(action)| action);
    goal.radius_m = options.get("radius")?.unwrap_or(goal.radius_m);
    goal.priority = options.get("priority")?.unwrap_or(goal.priority);
    goal.weight = options.get("weight")?.unwrap_or(goal.weight);
    goal.audience = options.get("audience")?.map_or(goal.audience, |To(audience)| audience);
    with_game(lua, |game| game.add_goal(goal))?.map(GoalHandle).map_err(refused)
}

impl GoalHandle {
    fn read<R>(self, lua: &Lua, read: impl FnOnce(&Goal) -> R) -> Result<Option<R>> {
        with_game(lua, |game| game.goal(self.0).map(read))
    }

    fn change(self, lua: &Lua, change: impl FnOnce(&mut Goal)) -> Result<()> {
        let Some(mut goal) = self.read(lua, Goal::clone)? else { return Ok(()) };
        change(&mut goal);
        apply(lua, Effect::SetGoal(self.0, Some(goal)))
    }
}

impl UserData for GoalHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Goal");
        fields.add_field_method_get("label", |lua, this| this.read(lua, |goal| goal.label.clone()));
        fields.add_field_method_set("label", |lua, this, Text(label)| this.change(lua, |goal| goal.label = label));
        fields.add_field_method_get("radius", |lua, this| this.read(lua, |goal| goal.radius_m));
        fields.add_field_method_set("radius", |lua, this, radius_m| this.change(lua, |goal| goal.radius_m = radius_m));
        fields.add_field_method_get("priority", |lua, this| this.read(lua, |goal| goal.priority));
        fields
            .add_field_method_set("priority", |lua, this, priority| this.change(lua, |goal| goal.priority = priority));
        fields.add_field_method_get("weight", |lua, this| this.read(lua, |goal| goal.weight));
        fields.add_field_method_set("weight", |lua, this, weight| this.change(lua, |goal| goal.weight = weight));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(methods, "a goal", &[]);
        methods.add_method("remove", |lua, this, ()| apply(lua, Effect::SetGoal(this.0, None)));
    }
}

impl UserData for TimerId {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Timer");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(methods, "a timer", &[]);
        methods.add_method("cancel", |lua, this, ()| {
            spend(lua, STEPS_PER_CANCEL)?;
            state(lua, |state| state.timers.cancel(*this));
            Ok(())
        });
    }
}
