//! Boresight's client and listen server as a C library. `include/boresight.h` is generated from these sources.
//!
//! `result` and `memory` are the border: all pointers are read and written there, and no panic passes it. The header's
//! opening comment, in `cbindgen.toml`, is the contract that makes each `unsafe` block here sound.

mod assist;
mod client;
mod convert;
mod enums;
mod event;
mod host;
mod joining;
mod level;
mod match_settings;
mod math;
mod memory;
mod mode;
mod players;
mod result;
mod server;
mod status;
mod text;
mod transport;
