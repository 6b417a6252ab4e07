//! Rules, levels and weapons, read from files.

mod file;

pub use file::{ContentError, read_limited};
