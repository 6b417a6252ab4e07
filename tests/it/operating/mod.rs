//! The dedicated server, over real QUIC and HTTP on loopback.

mod admin;
mod agones;
mod deploy;
mod folders;
mod guests;
mod http;
mod joining;
mod keys;
mod limits;
mod phases;
mod private_matches;
mod process;
mod results;
mod running;
mod strangers;
mod trust;
