//! Rules, levels and weapons: made in code or, with the `files` feature, read from files.

#[cfg(feature = "files")]
pub use boresight_content::{ContentError, Sources, arena, depot, read_weapon};
pub use boresight_shared::content::{Content, WeaponId};
pub use boresight_shared::ids::Team;
pub use boresight_shared::level::{
    Ladder, Level, LevelBuilder, LevelView, Marker, Mover, MoverId, MoverStart, MoverTransform, Pad, ShownMover,
    ShownSmoke, Surface, Zone,
};
pub use boresight_shared::math::Vec3;
pub use boresight_shared::rules::{Loadout, Mode, Rules};
pub use boresight_shared::text::TextError;
pub use boresight_shared::time::TickRate;
pub use boresight_shared::weapon::Weapon;
