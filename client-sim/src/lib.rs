//! Headless Boresight bots and the swarm that runs them.

#[doc(hidden)]
pub mod human;
