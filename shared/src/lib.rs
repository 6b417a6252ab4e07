//! What a Boresight server and its clients must compute alike, bit for bit, on every platform.
//!
//! Nothing here does I/O or reads a clock. This crate is plumbing between Boresight's own crates: the types that
//! games need are re-exported by `boresight-client`, `boresight-server` and `boresight-replay`.

#[doc(hidden)]
pub mod ids;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod rng;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod toml_file;
