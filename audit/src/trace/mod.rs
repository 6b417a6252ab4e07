//! Aim traces: one player's look over time as CSV, from any game.

mod columns;
mod read;
mod text;

pub use read::{TraceError, TraceReader};
