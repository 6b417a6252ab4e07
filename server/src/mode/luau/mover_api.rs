//! What a script can do with a door, a lift or a platform.

use boresight_shared::game::Effect;
use boresight_shared::level::{MoverId, MoverStart, ShownMover};
use mlua::{Error, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods};

use super::context::{apply, with_game};
use super::errors::refuse_unknown_fields;
use super::handles::MoverHandle;

impl MoverHandle {
    fn read<R>(self, lua: &Lua, read: impl FnOnce(ShownMover) -> R) -> Result<Option<R>> {
        with_game(lua, |game| game.level().mover(MoverId(self.0)).map(read))
    }

    fn hold_open(self, lua: &Lua, is_open: bool) -> Result<()> {
        if self.read(lua, |shown| shown.mover.start())? == Some(MoverStart::Loop) {
            return Err(Error::runtime("this mover always runs: give it `start = \"mode\"` in the level file"));
        }
        apply(lua, Effect::OpenMover(MoverId(self.0), is_open))
    }
}

impl UserData for MoverHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "Mover");
        fields.add_field_method_get("name", |lua, this| this.read(lua, |shown| shown.mover.name().to_owned()));
        fields.add_field_method_get("openness", |lua, this| this.read(lua, |shown| shown.open_share));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        refuse_unknown_fields(methods, "a mover", &[("openness", "call `open` or `close`")]);
        methods.add_method("open", |lua, this, ()| this.hold_open(lua, true));
        methods.add_method("close", |lua, this, ()| this.hold_open(lua, false));
    }
}
