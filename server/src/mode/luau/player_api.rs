//! A script's `Player`. Once the player has left, its methods do nothing.

use boresight_shared::adjustment::Restraints;
use boresight_shared::content::WeaponId;
use boresight_shared::game::{Audience, Effect, MenuItem, Owner, SpawnPlace, check_range};
use boresight_shared::ids::{PlayerId, Team};
use mlua::{FromLua, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, Value};

use super::context::{apply, refused, with_game};
use super::convert::{
    Amount, Assignment, Options, Point, Text, Weapon, expected, get_score, get_variable, set_score, set_variable,
    team_in,
};
use super::errors::refuse_unknown_fields;
use super::handles::{self, PlayerHandle, TeamHandle};

impl PlayerHandle {
    fn apply(&self, lua: &Lua, effect: impl FnOnce(PlayerId) -> Effect) -> Result<()> {
        self.id(lua)?.map_or(Ok(()), |id| apply(lua, effect(id)))
    }

    fn health(&self, lua: &Lua) -> Result<u16> {
        Ok(self.read(lua, |player| player.health())?.flatten().unwrap_or(0))
    }

    fn weapons(&self, lua: &Lua) -> Result<Vec<WeaponId>> {
        Ok(self.read(lua, |player| player.entrant().kit.clone())?.unwrap_or_default())
    }

    fn restraints(&self, lua: &Lua) -> Result<Restraints> {
        Ok(self.read(lua, |player| player.restraints())?.unwrap_or_default())
    }

    fn restrain(&self, lua: &Lua, change: impl FnOnce(&mut Restraints)) -> Result<()> {
        let mut restraints = self.restraints(lua)?;
        change(&mut restraints);
        self.apply(lua, |id| Effect::Restrain(id, restraints))
    }

    fn change_weapons(&self, lua: &Lua, change: impl FnOnce(&mut Vec<WeaponId>)) -> Result<()> {
        let before = self.weapons(lua)?;
        let mut weapons = before.clone();
        change(&mut weapons);
        if weapons == before { Ok(()) } else { self.apply(lua, |id| Effect::Equip(id, weapons)) }
    }
}

impl UserData for PlayerHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Player");
        fields.add_field_method_get("name", |_, this| Ok(this.name.clone()));
        fields.add_field_method_get("identity", |_, this| Ok(this.identity.clone()));
        fields.add_field_method_get("data", |_, this| Ok(this.data.clone()));
        fields.add_field_method_get("present", |lua, this| Ok(this.id(lua)?.is_some()));
        fields.add_field_method_get("alive", |lua, this| Ok(this.health(lua)? > 0));
        fields.add_field_method_get("position", |lua, this| Ok(this.read(lua, |it| it.feet())?.flatten().map(Point)));
        fields.add_field_method_get("eye", |lua, this| Ok(this.read(lua, |it| it.eye())?.flatten().map(Point)));
        fields.add_field_method_get("direction", |lua, this| this.read(lua, |it| Point(it.direction())));
        fields.add_field_method_get("weapon", |lua, this| Ok(this.read(lua, |it| it.weapon())?.flatten().map(Weapon)));
        fields.add_field_method_get("weapons", |lua, this| {
            Ok(Vec::from_iter(this.weapons(lua)?.into_iter().map(Weapon)))
        });
        fields.add_field_method_get("kills", |lua, this| Ok(this.read(lua, |it| it.kills())?.unwrap_or(0)));
        fields.add_field_method_get("deaths", |lua, this| Ok(this.read(lua, |it| it.deaths())?.unwrap_or(0)));

        fields.add_field_method_get("team", |lua, this| {
            Ok(this.read(lua, |it| it.entrant().team)?.flatten().map(Team::name))
        });
        fields.add_field_method_set("team", |lua, this, team: Option<TeamHandle>| {
            this.apply(lua, |id| Effect::SetTeam(id, team.map(|TeamHandle(team)| team)))
        });
        fields.add_field_method_get("health", |lua, this| this.health(lua));
        fields.add_field_method_set("health", |lua, this, Amount(health)| {
            this.apply(
                lua,
                |id| if health > 0 { Effect::SetHealth(id, health) } else { Effect::Hurt(id, u16::MAX, None) },
            )
        });
        fields.add_field_method_get("score", |lua, this| {
            this.id(lua)?.map_or(Ok(0.0), |id| get_score(lua, Owner::Player(id)))
        });
        fields.add_field_method_set("score", |lua, this, score: f64| {
            this.id(lua)?.map_or(Ok(()), |id| set_score(lua, Owner::Player(id), score))
        });
        fields.add_field_method_get("speed", |lua, this| Ok(f64::from(this.restraints(lua)?.speed_percent) / 100.0));
        fields.add_field_method_set("speed", |lua, this, speed: f32| {
            check_range("speed", speed, 0.0..=1.0).map_err(refused)?;
            this.restrain(lua, |restraints| restraints.speed_percent = (speed * 100.0 + 0.5) as u8)
        });
        fields.add_field_method_get("frozen", |lua, this| Ok(this.restraints(lua)?.is_frozen));
        fields.add_field_method_set("frozen", |lua, this, is_frozen| this.restrain(lua, |it| it.is_frozen = is_frozen));
        fields.add_field_method_get("disarmed", |lua, this| Ok(this.restraints(lua)?.is_disarmed));
        fields.add_field_method_set("disarmed", |lua, this, is_set| this.restrain(lua, |it| it.is_disarmed = is_set));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(
            methods,
            "a player",
            &[
                ("position", "call `teleport`"),
                ("weapons", "call `equip`"),
                ("weapon", "call `equip`"),
                ("", "keep your own values in its `data`"),
            ],
        );
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.name.clone()));
        methods.add_method("spawn", |lua, this, place: Value| {
            let place = match (&place, team_in(&place)) {
                (Value::Nil, _) => SpawnPlace::Own,
                (Value::Vector(_), _) => SpawnPlace::At(Point::from_lua(place, lua)?.0),
                (_, Some(team)) => SpawnPlace::OfTeam(team),
                _ => return Err(expected("a vector, a team or nothing", &place)),
            };
            this.apply(lua, |id| Effect::Spawn(id, place))
        });
        methods.add_method("despawn", |lua, this, ()| {
            this.apply(lua, Effect::CancelRespawn).and_then(|()| this.apply(lua, Effect::Despawn))
        });
        methods.add_method("teleport", |lua, this, Point(feet)| this.apply(lua, |id| Effect::Teleport(id, feet)));
        methods.add_method("push", |lua, this, Point(velocity)| this.apply(lua, |id| Effect::Push(id, velocity)));
        methods.add_method("hurt", |lua, this, (Amount(damage), attacker): (Amount, Option<PlayerHandle>)| {
            let attacker = attacker.map_or(Ok(None), |attacker| attacker.id(lua))?;
            this.apply(lua, |id| Effect::Hurt(id, damage, attacker))
        });
        methods.add_method("heal", |lua, this, Amount(amount)| {
            let before = this.health(lua)?;
            let full = with_game(lua, |game| game.content().rules().health)?;
            let healed = if before == 0 { 0 } else { amount.min(full.saturating_sub(before)) };
            if healed > 0 {
                this.apply(lua, |id| Effect::SetHealth(id, before + healed))?;
            }
            Ok(healed)
        });

        methods.add_method("equip", |lua, this, weapons: Vec<Weapon>| {
            this.change_weapons(lua, |kit| *kit = weapons.into_iter().map(|Weapon(id)| id).collect())
        });
        methods.add_method("give", |lua, this, Weapon(weapon)| {
            this.change_weapons(lua, |kit| kit.extend(Some(weapon).filter(|_| !kit.contains(&weapon))))
        });
        methods.add_method("take", |lua, this, Weapon(weapon)| {
            this.change_weapons(lua, |kit| kit.retain(|&id| id != weapon))
        });
        methods.add_method("ammo", |lua, this, Weapon(weapon)| {
            let (rounds, reserve) = this.read(lua, |player| player.ammo(weapon))?.flatten().unzip();
            Ok((rounds, reserve.flatten()))
        });
        methods.add_method(
            "set_ammo",
            |lua, this, (Weapon(weapon), Amount(rounds), reserve): (_, _, Option<Amount>)| {
                this.apply(lua, |id| Effect::SetAmmo(id, weapon, rounds, reserve.map(|Amount(reserve)| reserve.into())))
            },
        );

        methods.add_method("carried", |lua, this, ()| {
            let id = this.id(lua)?;
            let carried: Vec<_> = with_game(lua, |game| {
                game.entities().filter(|it| id.is_some() && it.entity.carrier() == id).map(|it| it.id).collect()
            })?;
            Ok(Vec::from_iter(carried.into_iter().filter_map(|id| handles::entity(lua, id))))
        });
        methods.add_method("menu", |lua, this, items: Vec<Value>| {
            let items = items.into_iter().map(menu_item).collect::<Result<_>>()?;
            this.apply(lua, |id| Effect::SetMenu(id, items))
        });
        methods.add_method("set", |lua, this, assignment: Assignment| {
            this.id(lua)?.map_or(Ok(()), |id| set_variable(lua, Owner::Player(id), assignment, Audience::OwnersTeam))
        });
        methods.add_method("get", |lua, this, Text(name)| {
            this.id(lua)?.map_or(Ok(Value::Nil), |id| get_variable(lua, Owner::Player(id), &name))
        });
    }
}

fn menu_item(value: Value) -> Result<MenuItem> {
    let Value::Table(table) = value else {
        return Err(expected("each item as { label = ..., message = ... }", &value));
    };
    let options = Options::new(Some(table), &["label", "message", "enabled", "bots"])?;
    let mut item = MenuItem::new(&options.require::<Text>("label")?.0, &options.require::<Text>("message")?.0);
    item.is_enabled = options.get("enabled")?.unwrap_or(true);
    item.is_for_bots = options.get("bots")?.unwrap_or(true);
    Ok(item)
}
