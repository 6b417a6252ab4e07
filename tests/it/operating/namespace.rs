//! Runs a test in a network namespace of its own, where it can bind wildcards and change addresses.

use std::process::Command;

const MARKER: &str = "BORESIGHT_TEST_IN_NAMESPACE";

/// Runs the calling test again in a child process that has only a loopback device, and runs `test` there.
#[track_caller]
pub fn in_namespace(test: impl FnOnce()) {
    if std::env::var_os(MARKER).is_some() {
        run("ip link set lo up");
        return test();
    }
    let name = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let probe = Command::new("unshare").args(["-rnm", "ip", "link", "set", "lo", "up"]).output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        // The test harness hides what `eprintln!` prints.
        let notice = format!("SKIPPED {name}: it needs `unshare -rnm` and `ip`\n");
        _ = std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes());
        return;
    }
    let mut child = Command::new("unshare");
    child.arg("-rnm").arg(std::env::current_exe().unwrap()).args(["--exact", &name]).env(MARKER, "1");
    let output = child.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("ok. 1 passed"), "{printed}{}", String::from_utf8_lossy(&output.stderr));
}

/// Runs a command whose arguments hold no spaces.
#[track_caller]
pub fn run(command: &str) {
    assert!(std::env::var_os(MARKER).is_some(), "this would change the machine itself");
    let words: Vec<_> = command.split(' ').collect();
    assert!(Command::new(words[0]).args(&words[1..]).status().unwrap().success(), "{command}");
}
