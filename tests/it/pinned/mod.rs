//! Recordings that pin what a tick computes and what goes over the wire.
//!
//! If one of these tests fails after a deliberate change, raise `SIMULATION_REVISION` or `PROTOCOL_VERSION`, and run
//! `BORESIGHT_RECORD_PINS=1 cargo test --test it pinned`. That records what is missing, and never replaces a file.

mod packets;
mod replays;
mod tape;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use boresight_server::content::{Content, LevelBuilder, Rules, Surface, Vec3};
use boresight_server::host::Venue;

fn pinned_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/pinned")
}

/// The stored file, after recording it if it is missing and recording was asked for.
fn read_or_record(path: &Path, record: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    if !path.exists() && std::env::var_os("BORESIGHT_RECORD_PINS").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, record()).unwrap();
    }
    std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}; set BORESIGHT_RECORD_PINS=1", path.display()))
}

/// An open yard with a thin wall, a crate and a step, played under these rules.
fn yard(rules: &str) -> Venue {
    let mut level = LevelBuilder::new("yard");
    level.block(Vec3::new(-12.0, -1.0, -12.0), Vec3::new(12.0, 0.0, 12.0), Surface::Solid);
    level.block(Vec3::new(-2.0, 0.0, -0.1), Vec3::new(2.0, 2.0, 0.1), Surface::Thin);
    level.block(Vec3::new(4.0, 0.0, -1.0), Vec3::new(6.0, 2.5, 1.0), Surface::Solid);
    level.block(Vec3::new(-7.0, 0.0, -2.0), Vec3::new(-4.0, 0.3, 2.0), Surface::Solid);
    for [x, z] in [[-9.0, -9.0], [9.0, -9.0], [-9.0, 9.0], [9.0, 9.0], [0.0, -9.0], [0.0, 9.0]] {
        level.spawn(Vec3::new(x, 0.0, z), None);
    }
    let level = Arc::new(level.build().unwrap());
    Venue::new(Content::with_builtin_weapons(Rules::from_toml(rules).unwrap(), level).unwrap())
}
