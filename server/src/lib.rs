//! The Boresight match authority and dedicated server.

pub mod content;
