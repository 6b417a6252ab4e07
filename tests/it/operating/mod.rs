//! The dedicated server, over real QUIC and HTTP on loopback.

mod addresses;
mod admin;
mod agones;
mod close_codes;
mod deploy;
mod folders;
mod forgery;
mod guests;
mod http;
mod identity;
mod joining;
mod keys;
mod limits;
mod migration;
mod modes;
mod namespace;
mod phases;
mod private_matches;
mod process;
mod raw;
mod relay;
mod restart;
mod results;
mod running;
mod strangers;
mod trust;
