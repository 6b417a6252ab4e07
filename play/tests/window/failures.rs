//! What cannot run says why, in one line.

use std::net::UdpSocket;
use std::process::Command;

/// No display can have this name.
const NO_SUCH_DISPLAY: &str = "nonsense";

/// The one line with which the program fails, before or as it opens its window.
pub fn failure(flags: &[&str]) -> String {
    failure_on(NO_SUCH_DISPLAY, flags)
}

fn failure_on(display: &str, flags: &[&str]) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_boresight-play"));
    let output = command.args(flags).env("DISPLAY", display).env("XDG_DATA_HOME", home.path()).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), said.lines().count(), output.stdout.len()), (Some(2), 1, 0), "{said}");
    said
}

#[test]
#[cfg(target_os = "linux")]
fn no_display() {
    assert!(failure_on("", &[]).contains("no display"));
    let said = failure(&["--range"]);
    assert!(said.contains("no display at \"nonsense\"") || said.contains("LibraryNotFound"), "{said}");
}

#[test]
fn no_server() {
    // A socket that listens only to itself keeps the port from others, and refuses all else.
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    socket.connect(address).unwrap();
    assert_eq!(failure(&[&address.to_string()]), format!("error: no server answers at {address}\n"));
}

#[test]
fn an_unknown_or_broken_weapon() {
    assert!(failure(&["--weapon", "rifel"]).contains("the weapons are rifle,"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gun.toml");
    std::fs::write(&path, "name = 'gun'\nfyre = 1").unwrap();
    assert!(failure(&["--range", "--weapon", path.to_str().unwrap()]).contains("gun.toml: line 2"));
}
