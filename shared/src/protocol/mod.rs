//! The wire format. Datagrams carry what goes stale, bit-packed; one stream carries what must arrive, in bincode.

pub mod bits;
pub mod close;
pub mod coder;
pub mod commands;
pub mod detail_code;
pub mod events;
pub mod identity;
pub mod messages;
pub mod pose_code;
pub mod schedule;
pub mod snapshot;
pub mod stream;
pub mod updates;

/// Raised with every change to the wire format.
pub const PROTOCOL_VERSION: u32 = 2;
/// Raised with every change to what the simulation computes.
pub const SIMULATION_REVISION: u32 = 2;
/// The most bytes in a datagram. With QUIC's own bytes it fits the 1,200 that every path carries.
pub const MAX_DATAGRAM_BYTES: usize = 1100;

/// Bytes that are not what they should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a malformed packet")]
pub struct Malformed;
