//! Tests of the `boresight-play` program. Those that are ignored need Xvfb and xdotool, which `.ci/play` installs.

mod failures;
mod joining;
mod modes;
mod range;
mod screen;

use std::fs::File;
use std::path::Path;

use boresight_replay::{Frame, Reader};
use boresight_server::{VerifyMethod, verify};

/// The frames of the one replay in a folder, which must be complete and must verify.
fn verified_replay(folder: &Path) -> Vec<Frame> {
    let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [path] = &paths[..] else { panic!("{paths:?}") };
    let open = || Reader::new(File::open(path).unwrap()).unwrap();
    let mut reader = open();
    let verification = verify(&mut reader).unwrap();
    assert_eq!(
        (verification.method, verification.mismatch, reader.is_complete()),
        (VerifyMethod::Resimulated, None, true)
    );
    open().collect()
}
