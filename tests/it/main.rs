//! Tests of the `boresight` command and of whole matches, as one binary.

mod agreement;
mod assist;
mod bots;
mod clocks;
mod command;
mod congestion;
mod culling;
mod dishonest_clients;
mod embedding;
mod fuzzed;
mod hit_registration;
mod live_gunplay;
mod maps;
mod matches;
mod operating;
mod replay_explain;
mod replay_export;
mod replay_fixture;
mod stage;
mod swarm;
mod transport;
mod weapon_change;
mod weapon_import;
mod weapon_workbench;
