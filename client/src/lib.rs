//! The Boresight client: clock, prediction and interpolation.
//!
//! A [`Client`] owns no socket, clock or thread: bytes and time go in, and bytes and things to draw come out. With
//! the `quic` feature, a `Connection` carries its bytes to a server, and a `Session` does that on a thread.
//!
//! Each frame, a game receives, calls [`Client::edit_input`], sends, and draws [`Client::camera`] and
//! [`Client::players`]. A shot fired in that frame is judged against exactly those poses.

pub mod assist {
    //! Aim assist: what a server grants, and how a player tunes it.
    //!
    //! ```
    //! use boresight_client::assist::{Criterion, Technique, Tuning};
    //! # let mut client = boresight_client::Client::new(boresight_client::Profile::new("ada", [7; 32]));
    //!
    //! let tuning = Tuning::default().with_technique(Technique::StickyAim, false);
    //! client.tune_assist(tuning.with_weight(Criterion::Health, Some(2.0)));
    //! ```

    pub use boresight_shared::assist::context::Aids;
    pub use boresight_shared::assist::select::{Criterion, Selector};
    pub use boresight_shared::assist::{Grant, SwitchOrder, Technique, Tuning};
}

mod bullet;
mod client;
mod clock;
mod event;
mod game;
mod game_state;
mod levels;
mod pending_shots;
mod prediction;
#[cfg(feature = "quic")]
mod quic;
mod snapshots;
mod stats;

pub use boresight_shared::adjustment::Restraints;
pub use boresight_shared::animation::{Animation, Clip};
pub use boresight_shared::command::Buttons;
pub use boresight_shared::content::{Content, WeaponId};
pub use boresight_shared::frame::Chat;
pub use boresight_shared::game::{
    Entity, EntityId, GoalAction, GoalId, MenuItem, Owner, Placement, ShownEntity, ShownGoal, Value,
};
pub use boresight_shared::hitbox::{Hitbox, Skeleton};
pub use boresight_shared::ids::{BodyPart, Device, PlayerId, Team};
pub use boresight_shared::level::{
    KeptLevel, Ladder, Level, LevelView, Mover, MoverId, MoverStart, MoverTransform, Pad, RayHit, ShownMover,
    ShownSmoke, Spawn, Surface, Triangle,
};
pub use boresight_shared::math::{Angles, Vec3};
pub use boresight_shared::movement::Body;
pub use boresight_shared::phase::{Phase, Side, Standing};
pub use boresight_shared::pose::ShownPose;
pub use boresight_shared::protocol::close::CloseCode;
pub use boresight_shared::protocol::messages::{Credential, Score};
pub use boresight_shared::rig::ClipSource;
pub use boresight_shared::rules::{Loadout, Mode, Rules};
pub use boresight_shared::text::TextError;
pub use boresight_shared::time::TickRate;
pub use boresight_shared::weapon::Weapon;
pub use boresight_shared::weapon_state::Sights;
pub use boresight_transport::link::{Conditions, Outage};

pub use self::bullet::{Bullet, Impact};
pub use self::client::{Client, Error, Profile};
pub use self::event::{Agreement, Event, FiredShot, JudgedShot};
pub use self::game::{Camera, Input};
pub use self::game_state::GameState;
pub use self::levels::LevelCache;
#[cfg(feature = "quic")]
pub use self::quic::session::Session;
#[cfg(feature = "quic")]
#[doc(hidden)]
pub use self::quic::{Addresses, PUMP_PERIOD, PumpThread};
#[cfg(feature = "quic")]
pub use self::quic::{Authority, Connection, Options, Trust};
pub use self::stats::{Delays, Stats};
