//! Headless Boresight bots and the swarm that runs them.
