//! The Boresight replay format, with its writer and reader.
//!
//! A replay holds what happened, not only what was asked for, so reading one needs no simulation and works in every
//! later release. Open one with [`Reader`], and go through its [`Frame`]s.

mod chunk;
mod codes;
mod format1;
mod format2;
mod header;
mod limits;
mod reader;
mod recorder;
#[cfg(test)]
mod tests;
mod writer;

pub use boresight_shared::adjustment::Restraints;
pub use boresight_shared::animation::{Animation, Clip};
pub use boresight_shared::assist::Tuning as AssistTuning;
pub use boresight_shared::command::{Buttons, Command, Look, Press};
pub use boresight_shared::content::WeaponId;
pub use boresight_shared::frame::{
    Applied, Chat, EntityHit, Entrant, Event, Frame, Hit, Kill, Link, Pellet, Reason, Refusal, Report, Shot,
};
pub use boresight_shared::game::{
    Anchor, AppliedEffect, Audience, Effect, Entity, EntityId, Goal, GoalAction, GoalId, MenuItem, Owner, Placement,
    SpawnPlace, Value,
};
pub use boresight_shared::history::History;
pub use boresight_shared::hitbox::{Hitbox, Skeleton};
pub use boresight_shared::ids::{BodyPart, Device, PlayerId, PlayerSet, Team};
pub use boresight_shared::level::{
    Cloud, Ladder, Level, LevelChange, LevelHistory, LevelView, Mover, MoverCue, MoverId, MoverStart, MoverTransform,
    Pad, RayHit, ShownMover, ShownSmoke, Spawn, Surface, Triangle,
};
pub use boresight_shared::math::{Angles, Vec3};
pub use boresight_shared::phase::{Phase, Side};
pub use boresight_shared::pose::{Pose, Poses, ShownPose, View};
pub use boresight_shared::protocol::messages::MatchId;
pub use boresight_shared::rig::ClipSource;
pub use boresight_shared::time::{Moment, Tick, TickRate, ViewTime};
pub use boresight_shared::weapon_state::Hindrance;

#[doc(hidden)]
pub use self::chunk::MAGIC;
#[doc(hidden)]
pub use self::format2::{Batch, Batcher};
pub use self::header::Header;
pub use self::reader::{Damage, OpenError, Reader};
pub use self::recorder::Recorder;
#[doc(hidden)]
pub use self::writer::Writer;

/// The version of the format that this release writes.
pub const FORMAT_VERSION: u32 = 2;
