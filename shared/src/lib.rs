//! What a Boresight server and its clients must compute alike, bit for bit, on every platform.
//!
//! Nothing here does I/O or reads a clock. This crate is plumbing between Boresight's own crates: the types that
//! games need are re-exported by `boresight-client`, `boresight-server` and `boresight-replay`.

#[doc(hidden)]
pub mod adjustment;
#[doc(hidden)]
pub mod animation;
#[doc(hidden)]
pub mod assist;
#[doc(hidden)]
pub mod ballistics;
#[doc(hidden)]
pub mod command;
#[doc(hidden)]
pub mod content;
#[doc(hidden)]
pub mod extreme;
#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod game;
#[doc(hidden)]
pub mod history;
#[doc(hidden)]
pub mod hitbox;
#[doc(hidden)]
pub mod hitscan;
#[doc(hidden)]
pub mod ids;
#[doc(hidden)]
pub mod level;
#[doc(hidden)]
pub mod local_bot;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod movement;
#[doc(hidden)]
pub mod phase;
#[doc(hidden)]
pub mod player;
#[doc(hidden)]
pub mod pose;
#[doc(hidden)]
pub mod pose_detail;
#[doc(hidden)]
pub mod prefetch;
#[doc(hidden)]
pub mod projectile;
#[doc(hidden)]
pub mod protocol;
#[doc(hidden)]
pub mod recoil;
#[doc(hidden)]
pub mod rig;
#[doc(hidden)]
pub mod rng;
#[doc(hidden)]
pub mod rotation;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod shot;
#[doc(hidden)]
pub mod spread;
#[doc(hidden)]
pub mod stature;
#[doc(hidden)]
pub mod sway;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod time;
#[doc(hidden)]
pub mod toml_file;
mod value_check;
#[doc(hidden)]
pub mod weapon;
#[doc(hidden)]
pub mod weapon_state;
