//! The folders for replays and state, when they go missing or cannot be written.

use std::fs;

use super::guests::{Guest, profile, wait_until};
use super::process::Process;
use crate::command::json_in;

#[test]
fn a_removed_replays_folder_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let replays = folder.path().join("replays");
    let server = Process::start(folder.path(), "", &[]);
    fs::remove_dir_all(&replays).unwrap();
    let _guest = Guest::join(server.address, profile("a"));
    server.terminate();
    let replay = replays.read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(json_in(folder.path(), &format!("replay info {} --json", replay.display()))["complete"], true);
}

#[test]
fn a_removed_state_folder_comes_back_with_its_bans_token_and_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("boresight-state");
    let server = Process::start(folder.path(), "", &[]);
    server.admin("ban --address 127.0.0.1");
    let read_all = || ["bans.toml", "admin-token", "self-signed.pem"].map(|name| fs::read(state.join(name)).ok());
    let before = read_all();
    fs::rename(&state, folder.path().join("moved-away")).unwrap();
    wait_until("the files are back", || read_all() == before);
    Guest::knock(server.address, profile("a")).is_told("you are banned");

    // One file that is deleted on purpose stays so, and the next start makes a new one.
    fs::remove_file(state.join("admin-token")).unwrap();
    assert!(server.terminate().contains("the state folder was removed"));
    assert!(!state.join("admin-token").exists());
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_named() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65_534;
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let set_mode = |name: &str, mode| fs::set_permissions(folder.join(name), PermissionsExt::from_mode(mode)).unwrap();
    fs::create_dir(folder.join("locked")).unwrap();
    set_mode("locked", 0o555);
    set_mode("", 0o777);
    // Root may write anywhere, so another user runs the program, from a place that it can reach.
    let is_root = folder.metadata().unwrap().uid() == 0;
    let mut program = std::path::PathBuf::from(env!("CARGO_BIN_EXE_boresight"));
    if is_root {
        // A copy made in this process could be held open by another test's child, and then not be run.
        assert!(std::process::Command::new("cp").arg(&program).arg(folder).status().unwrap().success());
        program = folder.join("boresight");
    }
    for (config, cause) in [
        ("[replays]\nfolder = 'locked'", "locked: replays cannot be kept here"),
        ("[replays]\nfolder = 'locked/new/replays'", "locked/new/replays: replays cannot be kept here"),
        ("[server]\nstate = 'locked'", "locked: the server's state cannot be kept here"),
    ] {
        fs::write(folder.join("server.toml"), config).unwrap();
        let mut command = std::process::Command::new(&program);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.current_dir(folder).args(["config", "check", "server.toml"]).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && stderr.contains(cause), "{config}: {stderr}");
    }
}
