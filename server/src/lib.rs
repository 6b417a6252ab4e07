//! The Boresight match authority and dedicated server.
