//! A small replay cannot make its reader take much memory.

use std::path::Path;
use std::process::Command;

use boresight_replay::{Event, FORMAT_VERSION, Frame, PlayerId, Reader, Recorder};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

#[test]
#[cfg(target_os = "linux")]
fn millions_of_events_are_refused_in_little_memory_and_the_next_file_is_checked() {
    // `ulimit -d` counts the heap, in KiB. The file's events would take 4 GB.
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -d 1500000 && exec "$0" check many-events.replay replay-1.replay --json"#])
        .arg(env!("CARGO_BIN_EXE_boresight"))
        .current_dir(Path::new(FIXTURES))
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).expect("it did not abort");
    assert_eq!(report["players"].as_array().unwrap().len(), 4);
    let problem = &report["problems"][0];
    assert_eq!(problem["source"], "many-events.replay");
    assert!(problem["message"].as_str().unwrap().contains("cannot be decoded"), "{problem}");
}

#[test]
fn todays_format_has_the_same_limit_on_events() {
    let file = std::fs::read(format!("{FIXTURES}/replay-{FORMAT_VERSION}.replay")).unwrap();
    let header = Reader::new(&file[..]).unwrap().header().clone();
    let frames_read = |event_count: usize| {
        let mut frame = Frame::default();
        frame.tick = header.start_tick + 1;
        frame.events = vec![Event::Left(PlayerId(0)); event_count];
        let mut recorder = Recorder::new(Vec::new(), &header).unwrap();
        recorder.record(&frame).unwrap();
        Reader::new(&recorder.finish().unwrap()[..]).unwrap().count()
    };
    assert_eq!(frames_read(50_000), 1);
    assert_eq!(frames_read(600_000), 0);
}
