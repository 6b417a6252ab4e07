//! Rules, levels and weapons, read from files.

mod file;
#[doc(hidden)]
pub mod weapon_files;

pub use file::{ContentError, read_limited};
