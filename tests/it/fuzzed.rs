//! The fuzz targets as property tests, and checks that their inputs reach what they are meant to.

#[path = "../../fuzz/src/lib.rs"]
mod targets;

use boresight_replay::{Event, Reason};
use proptest::prelude::*;

use self::targets::{client, packets, replays};
use crate::command::run_in;

fn input() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..200)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(600))]

    #[test]
    fn no_packet_upsets_a_decoder_a_host_or_a_client(input in input()) {
        packets::run(&input);
    }

    #[test]
    fn nothing_from_a_server_upsets_a_client(input in input()) {
        client::run(&input);
    }

    #[test]
    fn no_replay_upsets_reading_verifying_or_checking(input in input()) {
        replays::run(&input[..input.len() / 4]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn no_forged_replay_crashes_a_command(input in input()) {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("forged"), replays::file_of(&[&[5], &input[..]].concat())).unwrap();
        for command in ["info forged", "export forged shots", "export forged kills", "explain forged --player meddler --at 2s"] {
            let output = run_in(dir.path(), &format!("replay {command}"));
            prop_assert!(matches!(output.status.code(), Some(0 | 2)), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
}

#[test]
fn the_packet_target_meddles_with_a_real_fight() {
    let fight = [0, 0, 15];
    let forged_view = [7, 2, 200, 0, 200, 0, 0];
    let frames = packets::run(&[&[6, 0, 0][..], &fight, &forged_view, &fight].concat());
    let has = |is: fn(&Event) -> bool| frames.iter().flat_map(|frame| &frame.events).any(is);
    assert!(has(|event| matches!(event, Event::Kill(_))));
    assert!(has(|event| matches!(event, Event::Refusal(refusal) if refusal.reason.moves_view())));
    assert!(!has(|event| matches!(event, Event::Refusal(refusal) if refusal.reason == Reason::Malformed)));
}

#[test]
fn a_client_takes_a_corrected_state_unless_it_is_impossible() {
    // A snapshot with a state beside the crate, in which the float at this byte is 5. Then come keys that strafe.
    let with_five_at = |byte: u8, keys: u8| client::run(&[0, 0b10, 0, 1, byte, 5, 0, 100, 0, keys]);
    let velocity_x = 12;
    let crouch = 24;
    for keys in [0x11, 0x21] {
        assert_eq!(with_five_at(velocity_x, keys), 1);
        assert_eq!(with_five_at(crouch, keys), 0);
    }
}

#[test]
fn the_replay_target_gets_behind_the_checksums() {
    assert_eq!(replays::run(&[]), Some((110, true)));
    // Some bit of the first batch, flipped and packed again, is read as a frame, and only verifying notices.
    let file = |input: &[u8]| replays::run(input).unwrap();
    let mut flipped = (16..200).map(|at| file(&[1, 1, 0, 0, 0, 2, 0, 0, at, 0, 1, 1]));
    assert!(flipped.any(|found| found == (110, false)));
}
