//! The objects that stand for players, entities, teams, zones and movers in a script.
//!
//! Each thing has one object, so that a script can compare two and use one as a key.

use std::collections::BTreeMap;

use boresight_shared::game::EntityId;
use boresight_shared::ids::{MAX_PLAYERS, PlayerId, Team};
use mlua::{AnyUserData, Lua, Result, Table, UserData};

use super::context::{Handles, state, with_game};
use crate::mode::{Game, PlayerView};

/// Everybody in a match, and as many of those who have left as the match remembers.
const MAX_DATA_TABLES: usize = MAX_PLAYERS + 256;

/// A player. It stands for nobody once the player has left, also if another gets its slot.
#[derive(Clone, Debug)]
pub struct PlayerHandle {
    pub slot: PlayerId,
    serial: u32,
    pub name: String,
    pub identity: String,
    pub data: Table,
}

impl PlayerHandle {
    pub fn view<'a>(&self, game: &'a Game) -> Option<PlayerView<'a>> {
        game.player(self.slot).filter(|player| player.entrant().serial == self.serial)
    }

    /// Something of the player, unless it has left.
    pub fn read<R>(&self, lua: &Lua, read: impl FnOnce(PlayerView) -> R) -> Result<Option<R>> {
        with_game(lua, |game| self.view(game).map(read))
    }

    /// Its slot, unless it has left.
    pub fn id(&self, lua: &Lua) -> Result<Option<PlayerId>> {
        self.read(lua, |player| player.id())
    }
}

#[derive(Clone, Debug)]
pub struct EntityHandle {
    pub id: EntityId,
    pub kind: String,
    pub data: Table,
}

#[derive(Clone, Copy, Debug)]
pub struct TeamHandle(pub Team);

/// A zone, by its place in the level's list.
#[derive(Clone, Copy, Debug)]
pub struct ZoneHandle(pub usize);

/// A mover, by its place in the level's list.
#[derive(Clone, Copy, Debug)]
pub struct MoverHandle(pub u8);

/// The object of the player in a slot, if there is one.
pub fn player(lua: &Lua, slot: PlayerId) -> Result<Option<AnyUserData>> {
    let Some(serial) = with_game(lua, |game| game.player(slot).map(|player| player.entrant().serial))? else {
        return Ok(None);
    };
    let known = state(lua, |state| state.handles.players.get(&slot).cloned());
    if let Some((_, object)) = known.filter(|&(known_serial, _)| known_serial == serial) {
        return Ok(Some(object));
    }
    let Some(entrant) = with_game(lua, |game| game.player(slot).map(|player| player.entrant().clone()))? else {
        return Ok(None);
    };
    let data = data_table(lua, &entrant.identity)?;
    let handle = PlayerHandle { slot, serial, name: entrant.name, identity: entrant.identity, data };
    let object = lua.create_userdata(handle)?;
    state(lua, |state| state.handles.players.insert(slot, (serial, object.clone())));
    Ok(Some(object))
}

/// The objects of these players, as a list.
pub fn players(lua: &Lua, slots: impl IntoIterator<Item = PlayerId>) -> Result<Vec<AnyUserData>> {
    slots.into_iter().filter_map(|slot| player(lua, slot).transpose()).collect()
}

pub fn optional_player(lua: &Lua, slot: Option<PlayerId>) -> Result<Option<AnyUserData>> {
    slot.map_or(Ok(None), |slot| player(lua, slot))
}

/// The object of an entity, unless it has been removed.
pub fn entity(lua: &Lua, id: EntityId) -> Option<AnyUserData> {
    state(lua, |state| state.handles.entities.get(&id).cloned())
}

pub fn team(lua: &Lua, team: Team) -> Result<AnyUserData> {
    cached(lua, |handles| &mut handles.teams, team, TeamHandle(team))
}

pub fn zone(lua: &Lua, index: usize) -> Result<AnyUserData> {
    cached(lua, |handles| &mut handles.zones, index, ZoneHandle(index))
}

pub fn mover(lua: &Lua, index: u8) -> Result<AnyUserData> {
    cached(lua, |handles| &mut handles.movers, index, MoverHandle(index))
}

fn cached<K: Ord>(
    lua: &Lua,
    cache: fn(&mut Handles) -> &mut BTreeMap<K, AnyUserData>,
    key: K,
    handle: impl UserData + Send + Sync + 'static,
) -> Result<AnyUserData> {
    if let Some(object) = state(lua, |state| cache(&mut state.handles).get(&key).cloned()) {
        return Ok(object);
    }
    let object = lua.create_userdata(handle)?;
    state(lua, |state| cache(&mut state.handles).insert(key, object.clone()));
    Ok(object)
}

/// A player who comes back gets its `data` again, so that it loses and gains nothing by leaving.
fn data_table(lua: &Lua, identity: &str) -> Result<Table> {
    let blank = lua.create_table()?;
    Ok(state(lua, |state| {
        let tables = &mut state.handles.data_tables;
        let kept = tables.iter().position(|(known, _)| known == identity).and_then(|index| tables.remove(index));
        let data = kept.map_or(blank, |(_, data)| data);
        if tables.len() >= MAX_DATA_TABLES {
            tables.pop_front();
        }
        tables.push_back((identity.to_owned(), data.clone()));
        data
    }))
}
