//! Runs the `boresight` command, with arguments that hold no spaces.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub fn run_in(dir: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_boresight")).current_dir(dir).args(arguments.split_whitespace()).output().unwrap()
}

#[track_caller]
pub fn printed_in(dir: &Path, arguments: &str) -> String {
    let output = run_in(dir, arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn json_in(dir: &Path, arguments: &str) -> Value {
    serde_json::from_str(&printed_in(dir, arguments)).unwrap()
}

#[track_caller]
pub fn json(arguments: &str) -> Value {
    json_in(Path::new("."), arguments)
}

/// The command must not run, and must say all of `words`.
#[track_caller]
pub fn assert_refused_in(dir: &Path, arguments: &str, words: &[&str]) {
    let output = run_in(dir, arguments);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(words.iter().all(|word| stderr.contains(word)), "{arguments}: {stderr}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
