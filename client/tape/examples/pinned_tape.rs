//! Plays the pinned tape. It answers by its exit code alone, since bare wasm can neither print nor read a file.

use std::process::ExitCode;

use boresight_tape::{Entry, count_mismatches, decode};

const TAPE: &[u8] = include_bytes!("../../../tests/fixtures/pinned/revision-2/client.tape");

fn main() -> ExitCode {
    let Some(mut tape) = decode(TAPE) else { return ExitCode::FAILURE };
    let is_alike = count_mismatches(&tape) == Ok(0);
    // The hashes would prove nothing if they also held for a client that gets no snapshots.
    tape.retain(|entry| !matches!(entry, Entry::Datagram(..)));
    let can_differ = count_mismatches(&tape).is_ok_and(|mismatches| mismatches > 0);
    if is_alike && can_differ { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
