//! Aim traces: one player's look over time as CSV, from any game.

mod columns;
mod read;
mod text;
mod write;

pub use read::{TraceError, TraceReader};
pub(crate) use text::peek;
pub use write::{ExportError, export};
