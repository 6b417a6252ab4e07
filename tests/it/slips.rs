//! Slips at the shell, which must cost neither a file nor a verdict.

use std::fs;
use std::process::{Command, Stdio};

use crate::command::{assert_refused_in, json_in, printed_in, run_in};

fn folder_with_replay(flags: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    printed_in(dir.path(), &format!("simulate --no-culling --bots 4 --duration 30s --replay a.replay {flags}"));
    dir
}

#[test]
fn a_page_overwrites_only_a_page() {
    let dir = folder_with_replay("");
    let replay = fs::read(dir.path().join("a.replay")).unwrap();
    fs::write(dir.path().join("b.replay"), &replay).unwrap();
    for command in ["check --html a.replay b.replay", "replay view b.replay --html a.replay"] {
        assert_refused_in(dir.path(), command, &["a.replay: is not a page"]);
    }
    assert!(fs::read(dir.path().join("a.replay")).unwrap() == replay);
    fs::write(dir.path().join("misnamed.html"), &replay).unwrap();
    assert_refused_in(dir.path(), "replay view misnamed.html --html misnamed.html", &["one of the files to read"]);
    for _ in 0..2 {
        printed_in(dir.path(), "check a.replay --html page");
    }
}

#[test]
fn a_reader_that_has_gone_does_not_change_the_verdict() {
    let dir = folder_with_replay("--cheat speed=1");
    let mut replay = fs::read(dir.path().join("a.replay")).unwrap();
    let middle = replay.len() / 2;
    replay[middle] ^= 1;
    fs::write(dir.path().join("damaged.replay"), replay).unwrap();
    for (arguments, status) in [
        ("check a.replay", 1),
        ("check a.replay --json", 1),
        ("replay verify damaged.replay", 1),
        ("simulate --no-culling --duration 1s --weapon nosuch", 2),
        ("replay export a.replay poses", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_boresight"));
        command.current_dir(&dir).args(arguments.split(' ')).stdin(Stdio::null());
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn exports_and_weapons_in_a_folder_of_replays_are_skipped_but_a_broken_trace_is_not() {
    let dir = folder_with_replay("");
    for what in ["kills", "shots", "poses"] {
        printed_in(dir.path(), &format!("replay export a.replay {what} --out {what}.csv"));
    }
    fs::write(dir.path().join("gun.toml"), printed_in(dir.path(), "weapon import rifle")).unwrap();
    assert_eq!(json_in(dir.path(), "check . --json")["players"].as_array().unwrap().len(), 4);
    fs::write(dir.path().join("trace.csv"), "time_s,yaw_deg,pitch,shot\n0,0,0,0\n").unwrap();
    let output = run_in(dir.path(), "check .");
    assert!(String::from_utf8_lossy(&output.stderr).contains("trace.csv: line 1: the header lacks pitch_deg, fire"));
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn an_export_from_past_the_end_says_so() {
    let output = run_in(folder_with_replay("").path(), "replay export a.replay poses --from 100s");
    assert!(String::from_utf8_lossy(&output.stderr).contains("--from is after the end of the match"));
}
