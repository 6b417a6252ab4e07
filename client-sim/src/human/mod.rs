//! How people aim: a seeded model of eye and hand, fitted to real players' traces. It does no I/O and reads no clock.
//!
//! The eye reports the enemy late and guesses the rest from its speed. The hand follows that guess smoothly, and
//! corrects in separate strokes that each miss a little. So nothing that the enemy or the recoil does shows in the
//! look before a person could have seen it.

mod aimer;
mod device;
mod eye;
mod stroke;
mod traits;

pub use aimer::{Aim, Aimer, Focus, Frame};
pub use device::Device;
pub use traits::Skill;
