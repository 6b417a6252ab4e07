//! Replays: damaged as files, damaged behind valid checksums and compression, and well formed but untrue.

use std::sync::LazyLock;

use boresight_audit::{Audit, examine};
use boresight_replay::{Event, Frame, Header, Reader, Recorder, Tick};
use boresight_shared::protocol::stream;

use super::duel::Duel;
use super::tape::Tape;

const START_BYTES: usize = 12;
const HEAD_BYTES: usize = 21;
const MAX_CHANGES: usize = 16;

/// A short match with every kind of weapon in use.
static ORIGINAL: LazyLock<(Header, Vec<Frame>)> = LazyLock::new(|| {
    let mut duel = Duel::new();
    for step in 0..110u8 {
        let keys = (step / 28) << 6 | (step / 5 % 3) << 4 | u8::from(step % 6 == 0);
        duel.step(keys, |_, bytes| bytes.truncate(if step == 40 { 1 } else { usize::MAX }));
    }
    (duel.host.header().clone(), duel.frames)
});

static ORIGINAL_FILE: LazyLock<Vec<u8>> = LazyLock::new(|| recorded(&ORIGINAL.0, &ORIGINAL.1));

/// Panics on a finding. It returns how many frames were read and whether they verified, if the file opened.
pub fn run(input: &[u8]) -> Option<(usize, bool)> {
    let file = file_of(input);
    let mut reader = Reader::new(&file[..]).ok()?;
    let frames: Vec<_> = reader.by_ref().collect();
    assert!(frames.is_sorted_by(|one, next| one.tick < next.tick));
    assert!(reader.damage().iter().all(|damage| damage.at_byte < file.len() as u64));

    let verification = boresight_server::verify(&mut Reader::new(&file[..]).ok()?);
    let verifies = verification.is_ok_and(|verification| verification.mismatch.is_none());
    assert!(!verifies || reader.damage().is_empty());

    // These take longest, so only some inputs get them.
    if input.first().is_none_or(|first| first >> 6 == 0) {
        let mut audit = Audit::default();
        audit.add("fuzzed", examine(&file[..]));
        boresight_audit::page::write(&audit.report(), 0.0, |_| Ok(&file[..]), std::io::sink()).unwrap();
    }
    Some((frames.len(), verifies))
}

/// The file that an input stands for. The empty input stands for the original.
pub fn file_of(input: &[u8]) -> Vec<u8> {
    let mut tape = Tape(input);
    let mut file = ORIGINAL_FILE.clone();
    match tape.byte() % 8 {
        0 => repeat(&mut tape, |tape| tape.mangle(&mut file)),
        1..=3 => {
            let mut chunks = unpack(&file);
            repeat(&mut tape, |tape| {
                let one = tape.below(chunks.len());
                let other = tape.below(chunks.len());
                match tape.byte() % 16 {
                    0 => chunks[one] = chunks[other].clone(),
                    1 => chunks[one].0 = tape.byte() % 5,
                    _ => tape.mangle(&mut chunks[one].1),
                }
            });
            file = pack(&file[..START_BYTES], &chunks);
        }
        4 => {
            // A record of tracks that begins at the first tick, and runs to the end of the input.
            let tracks = [&[0][..], &(tape.0.len() as u32 + 1).to_le_bytes(), &[1], tape.0].concat();
            file = pack(&file[..START_BYTES], &[unpack(&file).remove(0), (2, tracks)]);
        }
        _ => {
            let (mut header, mut frames) = ORIGINAL.clone();
            repeat(&mut tape, |tape| forge(&mut header, &mut frames, tape));
            file = recorded(&header, &frames);
        }
    }
    file
}

fn repeat(tape: &mut Tape, mut change: impl FnMut(&mut Tape)) {
    for _ in 0..MAX_CHANGES {
        if !tape.is_empty() {
            change(tape);
        }
    }
}

/// Changes one record, and keeps it well formed.
fn forge(header: &mut Header, frames: &mut [Frame], tape: &mut Tape) {
    let choice = tape.byte() % 12;
    let place = tape.below(frames.len());
    let events: Vec<_> = frames
        .iter()
        .enumerate()
        .flat_map(|(at, frame)| (0..frame.events.len()).map(move |index| (at, index)))
        .collect();
    let mut text = |text: &mut String| {
        let mut bytes = std::mem::take(text).into_bytes();
        tape.mangle(&mut bytes);
        *text = String::from_utf8_lossy(&bytes).into_owned();
    };
    match choice {
        0 => header.simulation_revision ^= 1,
        1 => text(&mut header.rules),
        2 => text(&mut header.weapons[place % 4]),
        3..=8 if !events.is_empty() => {
            let (at, index) = events[tape.below(events.len())];
            let mut bytes = stream::encode(&frames[at].events[index]);
            match choice {
                3 => _ = frames[at].events.remove(index),
                4 => frames[place].events.extend(stream::decode::<Event>(&bytes)),
                5 => frames[place].events.extend(stream::decode::<Event>(tape.bytes(255))),
                _ => {
                    tape.mangle(&mut bytes);
                    if let Ok(event) = stream::decode(&bytes) {
                        frames[at].events[index] = event;
                    }
                }
            }
        }
        9 => {
            let player = boresight_replay::PlayerId(tape.byte() % 128);
            let mut pose = frames[place].poses.get(player).copied().unwrap_or_default();
            pose.feet[tape.below(3)] = tape.long() as i32;
            pose.yaw = tape.word() as i16;
            pose.life = tape.byte() % 8;
            frames[place].poses.set(player, pose);
        }
        _ => {
            let Some(command) = frames[place].commands.first_mut().map(|applied| &mut applied.command) else { return };
            command.buttons.0 = tape.word();
            command.slot = tape.byte();
            command.look.pitch = tape.word() as i16;
            let mut shifted =
                |tick: Tick| Tick(tick.0.saturating_add_signed(i64::from(tape.byte() as i8) << (tape.byte() % 24)));
            command.view.from = shifted(command.view.from);
            command.view.to = shifted(command.view.to);
        }
    }
}

fn recorded(header: &Header, frames: &[Frame]) -> Vec<u8> {
    let mut recorder = Recorder::new(Vec::new(), header).unwrap();
    for frame in frames {
        recorder.record(frame).unwrap();
    }
    recorder.finish().unwrap()
}

/// The kind and the plain body of each chunk of a sound file.
fn unpack(file: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let mut rest = &file[START_BYTES..];
    let mut chunks = Vec::new();
    while let Some(head) = rest.split_off(..HEAD_BYTES) {
        let [packed, plain] = [5, 9].map(|at| u32::from_le_bytes(head[at..at + 4].try_into().unwrap()) as usize);
        chunks.push((head[4], zstd::bulk::decompress(rest.split_off(..packed).unwrap(), plain).unwrap()));
    }
    chunks
}

fn pack(start: &[u8], chunks: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = start.to_vec();
    for (kind, plain) in chunks {
        let packed = zstd::bulk::compress(plain, 1).unwrap();
        let mut head = vec![0xB5, b'C', b'K', 0x1A, *kind];
        head.extend(
            [packed.len() as u32, plain.len() as u32, crc32fast::hash(&packed)].into_iter().flat_map(u32::to_le_bytes),
        );
        head.extend(crc32fast::hash(&head).to_le_bytes());
        file.extend(head.into_iter().chain(packed));
    }
    file
}
