//! The dedicated server, over real QUIC and HTTP on loopback.

mod admin;
mod agones;
mod guests;
mod joining;
mod limits;
mod phases;
mod process;
mod running;
mod strangers;
mod trust;
