//! Aim assist: choosing a target, and helping the aim towards it.
//!
//! The rules grant it by device. It is a part of the player's step, so both ends compute it, from the raw look and
//! the poses that the command names. A client sends no offset, only a [`Tuning`] that can decline what was granted.
//! Only enemies in the open count, and those are in every snapshot, so culling does not make the two ends differ.

pub mod body;
pub mod context;
mod grant;
mod hits;
pub mod lead;
pub mod select;
pub mod state;
mod tuning;

pub use self::grant::{AreaCursor, AssistRules, Grant, Magnetism, StickyAim, TargetLock, WeaponTracking};
pub use self::hits::Hits;
pub use self::select::SwitchOrder;
pub use self::tuning::{Technique, Tuning};
