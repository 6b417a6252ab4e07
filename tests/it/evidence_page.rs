//! The evidence page, with names that try to be more than text.

use std::fs;
use std::process::Command;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client_sim::bot::Spec;
use boresight_client_sim::cheat::{Cheat, Kind};
use boresight_replay::{Batcher, Writer};
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;
use tempfile::TempDir;

use crate::command::{printed_in, run_in};
use crate::stage::link;

const NAMES: [&str; 5] =
    ["</script><script>hit=1</script>", "<img src onerror=hit=1>", "=1+1", "<!--@DATA@", "<script>"];

/// Holds `page.html`, of a match whose first player cheats and of one aim trace. Also gives what `check` printed.
fn checked() -> (TempDir, String) {
    let mut simulation = Simulation::new(&Venue::new(Sources::default().load(|_| ()).unwrap()), 1);
    for (number, name) in (1..).zip(NAMES) {
        let mut spec = Spec::numbered(number, &Seed::from_number(1));
        spec.name = name.to_owned();
        spec.cheat = (number == 1).then_some(Cheat { kind: Kind::Snap, strength: 1.0 });
        simulation.add_bot(spec, link(30));
    }
    let header = simulation.host.header().clone();
    let mut writer = Writer::new(Vec::new(), &header).unwrap();
    let mut batcher = Batcher::new(header.tick_rate);
    simulation.run(Duration::from_secs(120), |frame| {
        if let Some(it) = &batcher.push(frame) {
            writer.write(it).unwrap();
        }
    });

    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("m.replay"), writer.finish().unwrap()).unwrap();
    let row = |row| format!("{},{row},0,{},30,0,9\n", f64::from(row) / 30.0, u8::from(row == 28));
    let trace = "time_s,yaw_deg,pitch_deg,fire,target_yaw_deg,target_pitch_deg,target_dist_m\n".to_owned();
    fs::write(dir.path().join("ada.csv"), trace + &(0..60).map(row).collect::<String>()).unwrap();
    let output = run_in(dir.path(), "check m.replay ada.csv --html page.html");
    assert_eq!(output.status.code(), Some(1));
    (dir, String::from_utf8(output.stdout).unwrap())
}

#[test]
fn names_stay_text() {
    let (dir, printed) = checked();
    assert!(NAMES.iter().all(|name| printed.contains(name)), "{printed}");
    let page = fs::read_to_string(dir.path().join("page.html")).unwrap();
    let counts = ["<script", "</script", "<img", "<!--"].map(|tag| page.matches(tag).count());
    assert_eq!(counts, [2, 2, 0, 0]);
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn browser_shows_the_findings_and_plays_the_match() {
    let (dir, _) = checked();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/evidence_page.js");
    printed_in(dir.path(), "simulate --mode bomb --bots 6 --tick-rate 20 --duration 4m --replay bomb.replay");
    printed_in(dir.path(), "replay view bomb.replay --html bomb.html");
    let pages = ["page.html", "bomb.html"].map(|name| dir.path().join(name));
    assert!(Command::new("node").arg(script).args(pages).args(NAMES).status().unwrap().success());
}
