//! Whole matches through the command: `simulate`, `demo` and `replay verify`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use boresight_replay::{Frame, Header, Reader, Recorder};
use boresight_shared::math::Limit;
use serde_json::Value;

use crate::command::{assert_refused_in, json, json_in, number, printed_in, run_in};
use crate::weapon_workbench::real_data;

#[test]
fn a_seed_decides_the_whole_match() {
    let report = |seed| {
        json(&format!("simulate --seed {seed} --bots 6 --duration 10s --rtt 60ms --jitter 9ms --loss 3% --json"))
    };
    let first = report(1);
    assert_eq!(first, report(1));
    assert_ne!(first["state_hash"], report(2)["state_hash"]);
}

#[test]
fn the_report_holds_the_kill_that_ends_the_match() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("rules.toml"), "score_limit = 2").unwrap();
    let flags = "--rules rules.toml --no-culling --bots 6 --duration 60s --rtt 100ms --replay m.replay";
    let report = json_in(dir.path(), &format!("simulate {flags} --json"));
    let recorded = json_in(dir.path(), "replay info m.replay --json");
    assert_eq!((&report["kills"], &report["shots"]["fired"]), (&recorded["kills"], &recorded["shots"]));
    assert!(report["bots"].as_array().unwrap().iter().any(|bot| bot["kills"] == 2));
}

#[test]
fn a_simulation_that_nobody_got_into_is_an_error() {
    let output = run_in(Path::new("."), "simulate --map arena --no-culling --bots 2 --duration 2s --loss 100%");
    assert!(String::from_utf8_lossy(&output.stderr).contains("no bot got into the match"));
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_loadout_with_an_unknown_weapon_is_refused_with_its_line() {
    let dir = tempfile::tempdir().unwrap();
    let rules = "[[loadout]]\nname = 'a'\nweapons = ['Rifle']\n\n[[loadout]]\nname = 'b'\nweapons = ['rifel']\n";
    fs::write(dir.path().join("rules.toml"), rules).unwrap();
    assert_refused_in(dir.path(), "simulate --rules rules.toml", &["rules.toml: line 7", "rifel"]);
}

#[test]
fn random_networks_and_clients_break_no_invariant() {
    for hz in [20, 128] {
        let printed =
            printed_in(Path::new("."), &format!("simulate --soak 4 --seed {hz} --duration 20s --tick-rate {hz}"));
        assert!(printed.starts_with("4 of 4"), "{printed}");
    }
}

/// Plays a demo over real QUIC, and returns what it printed and its replay.
fn demo(dir: &Path, flags: &str) -> (String, PathBuf) {
    let printed = printed_in(dir, &format!("demo --out out {flags}"));
    let mut files = fs::read_dir(dir.join("out")).unwrap().map(|entry| entry.unwrap().path());
    (printed, files.find(|path| path.extension().is_some_and(|extension| extension == "replay")).unwrap())
}

fn rewrite(from: &Path, to: &Path, change_header: impl FnOnce(&mut Header), mut change: impl FnMut(&mut Frame)) {
    let reader = Reader::new(File::open(from).unwrap()).unwrap();
    let mut header = reader.header().clone();
    change_header(&mut header);
    let mut recorder = Recorder::new(File::create(to).unwrap(), &header).unwrap();
    for mut frame in reader {
        change(&mut frame);
        recorder.record(&frame).unwrap();
    }
    recorder.finish().unwrap();
}

fn verified(dir: &Path, file: &str) -> (Option<i32>, Value) {
    let output = run_in(dir, &format!("replay verify {file} --json"));
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_real_match_verifies_and_one_changed_command_is_found_at_its_tick() {
    let dir = tempfile::tempdir().unwrap();
    let (printed, replay) = demo(dir.path(), "--bots 4 --duration 4s --light");
    assert!(printed.contains("verified"), "{printed}");
    let mut seen = 0;
    let mut changed_tick = None;
    let turn_once = |frame: &mut Frame| {
        let Some(applied) = frame.commands.iter_mut().find(|applied| !applied.guessed) else { return };
        seen += 1;
        if seen == 100 {
            applied.command.look.yaw ^= 1;
            changed_tick = Some(frame.tick.0);
        }
    };
    rewrite(&replay, &dir.path().join("same"), |_| (), |_| ());
    rewrite(&replay, &dir.path().join("changed"), |_| (), turn_once);
    let (same_status, same) = verified(dir.path(), "same");
    let (status, changed) = verified(dir.path(), "changed");
    assert_eq!(
        (same_status, &same["mode"], &same["first_mismatch_tick"]),
        (Some(0), &"resimulated".into(), &Value::Null)
    );
    assert_eq!(
        (status, &changed["ok"], changed["first_mismatch_tick"].as_u64()),
        (Some(1), &false.into(), changed_tick)
    );
}

#[test]
fn a_replay_of_another_revision_has_its_shots_cast_again() {
    let dir = tempfile::tempdir().unwrap();
    json_in(dir.path(), "simulate --bots 12 --duration 15s --weapon rifle --rtt 50ms --replay new --json");
    let age = |header: &mut Header| header.simulation_revision = 0;
    let lift_everyone = |frame: &mut Frame| {
        let poses: Vec<_> = frame.poses.iter().map(|(player, pose)| (player, *pose)).collect();
        for (player, mut pose) in poses {
            pose.feet[1] += 256;
            frame.poses.set(player, pose);
        }
    };
    rewrite(&dir.path().join("new"), &dir.path().join("old"), age, |_| ());
    rewrite(&dir.path().join("new"), &dir.path().join("moved"), age, lift_everyone);
    let (status, old) = verified(dir.path(), "old");
    assert_eq!((status, &old["mode"], verified(dir.path(), "moved").0), (Some(0), &"recast".into(), Some(1)));
}

#[test]
fn rules_set_teams_loadouts_and_the_score_limit() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("rules.toml"), include_str!("../fixtures/rules-1.toml")).unwrap();
    json_in(dir.path(), "simulate --rules rules.toml --bots 8 --duration 10m --replay match --json");
    let info = json_in(dir.path(), "replay info match --json");
    let kills_of = |team: &str| -> f64 {
        let players = info["players"].as_array().unwrap().iter();
        players.filter(|player| player["team"] == team).map(|player| number(&player["kills"])).sum()
    };
    assert_eq!((kills_of("red").at_least(kills_of("blue")), number(&info["tick_rate"])), (10.0, 64.0));
    assert_refused_in(dir.path(), "simulate --rules rules.toml --weapon launcher", &["launcher", "breacher"]);
}

#[test]
fn bad_files_and_flags_are_named_with_their_cause() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("guns")).unwrap();
    for (name, text) in [
        ("rules.toml", "health = 50\nhelth = 3"),
        ("broken.obj", "v 0 0 0\nv 1 0 0\nf 1 2 9"),
        ("cell.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3"),
        ("guns/bad.toml", "format = 1\nname = 'bad'\nfire = { time = 1 }"),
    ] {
        fs::write(dir.path().join(name), text).unwrap();
    }
    for (arguments, words) in [
        ("simulate --rules rules.toml", &["rules.toml", "line 2", "helth"][..]),
        ("demo --map missing.glb", &["missing.glb"]),
        ("demo --map broken.obj", &["broken.obj", "line 3"]),
        ("simulate --map cell.obj", &["cell.obj", "--map-scale"]),
        ("simulate --weapons guns", &["bad.toml", "line 3", "time"]),
        ("simulate --weapon bow", &["bow", "rifle"]),
        ("simulate --tick-rate 500", &["20 to 128"]),
        ("replay verify rules.toml", &["rules.toml", "replay"]),
    ] {
        assert_refused_in(dir.path(), arguments, words);
    }
}

#[test]
#[ignore = "needs other people's levels"]
fn real_levels_host_a_demo_with_kills_by_both_weapons() {
    for level in ["dungeon.obj", "zdm2.glb"] {
        let dir = tempfile::tempdir().unwrap();
        let (printed, _) = demo(dir.path(), &format!("--bots 32 --map {}", real_data("maps").join(level).display()));
        let kills = printed.lines().find(|line| line.starts_with("kills by")).unwrap();
        assert!(kills.contains("rifle") && kills.contains("marksman"), "{printed}");
    }
}
