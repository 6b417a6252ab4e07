//! Aim traces: one player's look over time as CSV, from any game.

mod columns;
pub mod delay;
mod error;
mod players;
mod read;
mod unzip;
mod write;

pub use error::TraceError;
pub use read::TraceReader;
pub(crate) use unzip::peek;
pub use write::{ExportError, export};
