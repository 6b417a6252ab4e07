//! What the `boresight` command needs both a server and clients for.
//!
//! This is plumbing for the command and its tests. Games use `boresight-client` and `boresight-server`.

#[doc(hidden)]
pub mod flags;
#[doc(hidden)]
pub mod simulation;
