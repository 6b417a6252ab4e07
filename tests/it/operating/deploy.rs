//! The files in `deploy/`, as far as they can be tried without Docker or a cluster.

use std::fs;

use serde_json::Value;

use super::process::Process;
use crate::command::{assert_refused_in, json_in, printed_in};

/// The Dockerfile's variables, with `data` in place of the volume.
fn image_environment(data: &str) -> Vec<(&'static str, String)> {
    let variables = include_str!("../../../deploy/Dockerfile").lines().filter_map(|line| line.strip_prefix("ENV "));
    let pairs = variables.map(|variable| variable.split_once('=').unwrap());
    pairs.map(|(name, value)| (name, value.replace("/data", data))).collect()
}

#[test]
fn in_the_image_a_mounted_config_counts_and_state_goes_to_the_volume() {
    let [mounted, data] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let environment = image_environment(data.path().to_str().unwrap());
    let environment: Vec<_> = environment.iter().map(|(name, value)| (*name, value.as_str())).collect();
    for (config, listen) in [("", "0.0.0.0:27500"), ("[server]\nlisten = '127.0.0.1:7777'", "127.0.0.1:7777")] {
        fs::write(mounted.path().join("server.toml"), config).unwrap();
        let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_boresight"));
        check.current_dir(mounted.path()).args(["config", "check", "server.toml"]).envs(environment.clone());
        let printed = String::from_utf8(check.output().unwrap().stdout).unwrap();
        assert!(printed.starts_with(&format!("listen   {listen}\n")), "{printed}");
    }
    Process::start(mounted.path(), &printed_in(mounted.path(), "config default"), &environment).terminate();
    for name in ["boresight-state/admin-token", "boresight-state/self-signed.pem", "replays"] {
        assert!(data.path().join(name).exists() && !mounted.path().join(name).exists(), "{name}");
    }
}

#[test]
fn the_fleets_size_is_left_to_its_autoscaler() {
    let manifests = include_str!("../../../deploy/fleet.yaml");
    let fleet = manifests.split("\n---\n").find(|manifest| manifest.contains("\nkind: Fleet\n")).unwrap();
    assert!(!fleet.contains("\n  replicas:") && manifests.contains("\nkind: FleetAutoscaler\n"));
}

#[test]
fn the_swarm_jobs_log_merges() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let server = Process::start(folder, "", &[]);
    let swarm = format!("swarm {} --bots 1 --light --duration 1s --json", server.address);
    let [first, second] = [(); 2].map(|()| printed_in(folder, &swarm));
    let progress = "10 s: 1 bots, 0 failed, 100% on time, round trip 1 ms, p99 2 ms\n";
    fs::write(folder.join("pod.log"), format!("{progress}{first}warning: the swarm fell behind\n")).unwrap();
    let merged = json_in(folder, "swarm merge pod.log --json");
    assert_eq!(merged["commands"], serde_json::from_str::<Value>(&first).unwrap()["commands"]);

    let prefix = "[pod/boresight-swarm-x7k2p/swarm] 2026-03-01T20:15:00.000000000Z";
    let job = format!("{prefix} {progress}{prefix} {first}{prefix} {second}");
    fs::write(folder.join("job.log"), &job).unwrap();
    assert_eq!(json_in(folder, "swarm merge job.log --json")["connected"], 2);
    fs::write(folder.join("cut.log"), &job[..job.len() - 10]).unwrap();
    assert_refused_in(folder, "swarm merge cut.log", &["cut.log: line 3"]);
}
