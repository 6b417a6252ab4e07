//! What the fuzz targets do with an input. The workspace's property tests run the same code, so CI keeps it building.
//!
//! Random bytes rarely get past a handshake or a checksum. So an input is mostly read as a list of changes to the
//! traffic of a real match, or to a real replay.

pub mod client;
mod duel;
pub mod packets;
pub mod replays;
mod sparring;
mod tape;
