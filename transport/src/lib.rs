//! What carries Boresight's bytes at both ends: the QUIC connection, and a link conditioner to test it with.
//!
//! This crate is plumbing between Boresight's own crates. `boresight-client` re-exports what games need.

#[doc(hidden)]
pub mod link;
#[cfg(feature = "quic")]
#[doc(hidden)]
pub mod quic;
