//! A script's `Entity`. Once the entity has been removed, its methods do nothing.

use boresight_shared::game::{Audience, Effect, Entity, Owner, Placement, ShownEntity};
use boresight_shared::ids::Team;
use boresight_shared::math::Vec3;
use mlua::{AnyUserData, Lua, MetaMethod, Result, Table, UserData, UserDataFields, UserDataMethods};

use super::context::{apply, refused, state, with_game};
use super::convert::{Assignment, Options, Point, Seconds, Text, To, get_variable, set_variable};
use super::errors::refuse_unknown_fields;
use super::handles::{self, EntityHandle, PlayerHandle, TeamHandle};
use crate::mode::Game;

const KEYS: &[&str] = &["kind", "position", "label", "team", "radius", "shootable", "use_time", "audience"];

/// `game:create`.
pub fn create(lua: &Lua, table: Table) -> Result<AnyUserData> {
    let options = Options::new(Some(table), KEYS)?;
    let Text(kind) = options.require("kind")?;
    let mut entity = Entity::new(&kind, Placement::At(options.require::<Point>("position")?.0));
    entity.label = options.get("label")?.map(|Text(label)| label).unwrap_or_default();
    entity.team = options.get("team")?.map(|TeamHandle(team)| team);
    entity.radius_m = options.get("radius")?.unwrap_or(entity.radius_m);
    entity.is_shootable = options.get("shootable")?.unwrap_or(false);
    entity.use_s = options.get("use_time")?.map(|Seconds(time)| time.as_secs_f32());
    entity.audience = options.get("audience")?.map_or(entity.audience, |To(audience)| audience);

    let id = with_game(lua, |game| game.add_entity(entity))?.map_err(refused)?;
    let object = lua.create_userdata(EntityHandle { id, kind, data: lua.create_table()? })?;
    state(lua, |state| state.handles.entities.insert(id, object.clone()));
    Ok(object)
}

impl EntityHandle {
    fn read<R>(&self, lua: &Lua, read: impl FnOnce(ShownEntity) -> R) -> Result<Option<R>> {
        with_game(lua, |game| game.entity(self.id).map(read))
    }

    fn change(&self, lua: &Lua, change: impl FnOnce(&mut Entity)) -> Result<()> {
        let Some(mut entity) = self.read(lua, |shown| shown.entity.clone())? else { return Ok(()) };
        change(&mut entity);
        apply(lua, Effect::SetEntity(self.id, Some(entity)))
    }

    /// Gives it the placement that `place` makes of its position now.
    fn place(&self, lua: &Lua, place: impl FnOnce(&Game, Vec3) -> Placement) -> Result<()> {
        let placement = with_game(lua, |game| game.entity(self.id).map(|shown| place(game, shown.position)))?;
        placement.map_or(Ok(()), |placement| self.change(lua, |entity| entity.placement = placement))
    }
}

impl UserData for EntityHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Entity");
        fields.add_field_method_get("kind", |_, this| Ok(this.kind.clone()));
        fields.add_field_method_get("data", |_, this| Ok(this.data.clone()));
        fields.add_field_method_get("exists", |lua, this| Ok(this.read(lua, |_| ())?.is_some()));
        fields.add_field_method_get("carrier", |lua, this| {
            handles::optional_player(lua, this.read(lua, |shown| shown.entity.carrier())?.flatten())
        });

        fields.add_field_method_get("position", |lua, this| this.read(lua, |shown| Point(shown.position)));
        fields.add_field_method_set("position", |lua, this, Point(point)| this.place(lua, |_, _| Placement::At(point)));
        fields.add_field_method_get("label", |lua, this| this.read(lua, |shown| shown.entity.label.clone()));
        fields.add_field_method_set("label", |lua, this, Text(label)| this.change(lua, |entity| entity.label = label));
        fields.add_field_method_get("team", |lua, this| {
            Ok(this.read(lua, |shown| shown.entity.team)?.flatten().map(Team::name))
        });
        fields.add_field_method_set("team", |lua, this, team: Option<TeamHandle>| {
            this.change(lua, |entity| entity.team = team.map(|TeamHandle(team)| team))
        });
        fields.add_field_method_get("radius", |lua, this| this.read(lua, |shown| shown.entity.radius_m));
        fields.add_field_method_set("radius", |lua, this, radius_m| {
            this.change(lua, |entity| entity.radius_m = radius_m)
        });
        fields.add_field_method_get("shootable", |lua, this| this.read(lua, |shown| shown.entity.is_shootable));
        fields.add_field_method_set("shootable", |lua, this, is_set| {
            this.change(lua, |entity| entity.is_shootable = is_set)
        });
        fields.add_field_method_get("use_time", |lua, this| Ok(this.read(lua, |shown| shown.entity.use_s)?.flatten()));
        fields.add_field_method_set("use_time", |lua, this, time: Option<Seconds>| {
            this.change(lua, |entity| entity.use_s = time.map(|Seconds(time)| time.as_secs_f32()))
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(
            methods,
            "an entity",
            &[
                ("carrier", "call `attach` or `drop`"),
                ("audience", "call `show`"),
                ("", "keep your own values in its `data`"),
            ],
        );
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.kind.clone()));
        methods.add_method("attach", |lua, this, carrier: PlayerHandle| {
            carrier.id(lua)?.map_or(Ok(()), |carrier| this.place(lua, |_, _| Placement::Carried(carrier)))
        });
        methods.add_method("drop", |lua, this, ()| {
            this.place(lua, |game, position| Placement::At(game.floor_under(position)))
        });
        methods.add_method("move", |lua, this, (Point(to), Seconds(time)): (Point, Seconds)| {
            this.place(lua, |game, from| Placement::Moving([(from, game.tick()), (to, game.tick_after(time))]))
        });
        methods.add_method("show", |lua, this, To(audience)| this.change(lua, |entity| entity.audience = audience));
        methods.add_method("remove", |lua, this, ()| {
            state(lua, |state| state.handles.entities.remove(&this.id));
            apply(lua, Effect::SetEntity(this.id, None))
        });
        methods.add_method("players", |lua, this, ()| {
            handles::players(lua, with_game(lua, |game| game.players_touching(this.id))?)
        });
        methods.add_method("set", |lua, this, assignment: Assignment| {
            set_variable(lua, Owner::Entity(this.id), assignment, Audience::All)
        });
        methods.add_method("get", |lua, this, Text(name)| get_variable(lua, Owner::Entity(this.id), &name));
    }
}
