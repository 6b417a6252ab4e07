//! Replays outlive a killed server, and matches outlive a full disk.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::command::{json_in, number, printed_in, run_in};

const PROGRAM: &str = env!("CARGO_BIN_EXE_boresight");

/// A server with four bots at play. Both end with the test.
struct Match {
    server: Child,
    swarm: Child,
    address: String,
}

impl Match {
    /// `setup` runs in the shell that becomes the server.
    fn start(dir: &Path, setup: &str) -> Self {
        let script = format!("{setup}\nexec \"$0\" serve --listen 127.0.0.1:0 --replays r --duration 3m --json");
        let mut shell = Command::new("sh");
        shell.current_dir(dir).args(["-c", &script, PROGRAM]);
        let mut server = shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let address = serde_json::from_str::<Value>(&line).unwrap()["address"].as_str().unwrap().to_owned();
        let mut swarm = Command::new(PROGRAM);
        swarm.args(["swarm", &address, "--bots", "4", "--light", "--duration", "3m"]);
        Self { server, swarm: swarm.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(), address }
    }

    /// Only a match that is being played sends snapshots.
    fn assert_goes_on(&self, dir: &Path) {
        let report = json_in(dir, &format!("swarm {} --bots 1 --light --duration 5s --json", self.address));
        assert!(number(&report["snapshots"]["received"]) > 10.0, "{report}");
    }

    /// Sends the server SIGKILL, and gives its log.
    fn kill(mut self) -> String {
        self.server.kill().unwrap();
        std::io::read_to_string(self.server.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        for process in [&mut self.server, &mut self.swarm] {
            _ = process.kill();
            _ = process.wait();
        }
    }
}

/// Waits for a replay of at least `bytes`, and gives its path within `dir`.
fn await_replay(dir: &Path, bytes: u64) -> String {
    for _ in 0..1200 {
        let mut files = fs::read_dir(dir.join("r")).into_iter().flatten().flatten();
        if let Some(file) = files.find(|file| file.metadata().is_ok_and(|facts| facts.len() >= bytes)) {
            return format!("r/{}", file.file_name().display());
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("no replay grew to {bytes} bytes");
}

/// The size of a replay after a few seconds of play, in whole blocks of 512 bytes.
fn few_seconds_bytes(dir: &Path) -> u64 {
    printed_in(dir, "simulate --bots 4 --light --duration 5s --replay sample");
    fs::metadata(dir.join("sample")).unwrap().len().next_multiple_of(512)
}

/// Makes writes beyond `bytes` fail, as they do on a full disk.
fn small_disk(bytes: u64) -> String {
    format!("trap '' XFSZ; ulimit -f {}", bytes / 512)
}

/// The replay must open, verify, and say that it is incomplete.
fn assert_intact_but_incomplete(dir: &Path, replay: &str) {
    let info = json_in(dir, &format!("replay info {replay} --json"));
    assert!(info["complete"] == false && number(&info["ticks"]) >= 256.0, "{info}");
    assert_eq!(json_in(dir, &format!("replay verify {replay} --json"))["ok"], true);
    assert!(String::from_utf8_lossy(&run_in(dir, &format!("check {replay}")).stderr).contains("incomplete"));
}

#[test]
fn a_killed_server_leaves_the_seconds_that_it_played() {
    let dir = TempDir::new().unwrap();
    let bytes = few_seconds_bytes(dir.path());
    let playing = Match::start(dir.path(), "");
    let replay = await_replay(dir.path(), bytes);
    playing.kill();
    assert_intact_but_incomplete(dir.path(), &replay);
}

#[test]
fn a_full_disk_is_reported_once_and_the_match_goes_on() {
    let dir = TempDir::new().unwrap();
    let bytes = few_seconds_bytes(dir.path());
    let playing = Match::start(dir.path(), &small_disk(bytes));
    let replay = await_replay(dir.path(), bytes);
    playing.assert_goes_on(dir.path());
    let log = playing.kill();
    assert_eq!(log.matches("a replay cannot be written").count(), 1, "{log}");
    assert_intact_but_incomplete(dir.path(), &replay);
}

#[test]
#[cfg(target_os = "linux")]
fn the_match_goes_on_when_the_log_is_on_the_full_disk_too() {
    let dir = TempDir::new().unwrap();
    let bytes = few_seconds_bytes(dir.path());
    let playing = Match::start(dir.path(), &(small_disk(bytes) + "; exec 2>/dev/full"));
    await_replay(dir.path(), bytes);
    playing.assert_goes_on(dir.path());
}
