//! Commands, snapshots and stream messages: into their decoders, and into a live host and client.

use std::time::Duration;

use boresight_replay::{Event, Frame, Reader, Recorder};
use boresight_shared::pose::{Pose, Poses};
use boresight_shared::protocol::bits::BitWriter;
use boresight_shared::protocol::commands::{CommandPacket, MAX_COMMANDS};
use boresight_shared::protocol::messages::{ClientMessage, Hello, ServerMessage};
use boresight_shared::protocol::snapshot::Snapshot;
use boresight_shared::protocol::{MAX_DATAGRAM_BYTES, stream};
use boresight_shared::rng::Seed;
use boresight_shared::time::Tick;

use super::duel::{Channel, Duel};
use super::tape::Tape;

/// Enough for both clients to fetch the level, set their clocks and spawn.
const JOINING_TICKS: usize = 14;
const MAX_TICKS: usize = 120;
const MAX_MOVES: usize = 64;

/// Panics on a finding. It returns the frames that a live host played, if one did.
pub fn run(input: &[u8]) -> Vec<Frame> {
    let mut tape = Tape(input);
    match tape.byte() % 8 {
        0..=4 => decode(tape.0),
        5 => return meddle(Duel::new(), &mut tape),
        _ => {
            let mut duel = Duel::new();
            for _ in 0..JOINING_TICKS {
                duel.step(1, |_, _| ());
            }
            return meddle(duel, &mut tape);
        }
    }
    Vec::new()
}

/// What a decoder takes is bounded, and is the same once it has been written and read again.
fn decode(bytes: &[u8]) {
    const NOW: Tick = Tick(1 << 32);
    let rewritten = |packet: &CommandPacket| {
        let mut bits = BitWriter::default();
        let mut read = CommandPacket::default();
        packet.write(&mut bits);
        read.read(bits.finish(), NOW).expect("a packet that was written can be read");
        read
    };
    let mut packet = CommandPacket::default();
    if packet.read(bytes, NOW).is_ok() {
        assert!(packet.commands.len() <= MAX_COMMANDS);
        // The first writing clamps views that are absurdly old.
        let written = rewritten(&packet);
        assert_eq!(rewritten(&written), written);
    }

    let mut snapshot = Snapshot::default();
    let mut baseline = Poses::default();
    baseline.set(boresight_client::PlayerId(3), Pose { feet: [i32::MAX, 0, i32::MIN], ..Pose::default() });
    _ = snapshot.read(bytes, NOW, Default::default(), |_| Some(&baseline));
    assert!(snapshot.reliable_events.len() + snapshot.unreliable_events.len() <= bytes.len() * 8);

    if let Ok(message) = stream::decode::<ServerMessage>(bytes) {
        assert_eq!(stream::decode(&stream::encode(&message)), Ok(message));
    }
    if let Ok(message) = stream::decode::<ClientMessage>(bytes) {
        assert_eq!(stream::decode(&stream::encode(&message)), Ok(message));
    }
    if let Ok(hello) = Hello::read(&hello_of(bytes)[4..]) {
        assert!(!hello.tidy_name().chars().any(char::is_control) && hello.grant.is_none());
    }
}

/// A first message with the right magic word and versions.
fn hello_of(body: &[u8]) -> Vec<u8> {
    framed(&[&Hello::new(String::new(), Seed([0; 32])).frame()[4..16], body].concat())
}

fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_le_bytes(), body].concat()
}

/// Whatever one client sends or is sent, the other plays on, and the match's replay verifies.
fn meddle(mut duel: Duel, tape: &mut Tape) -> Vec<Frame> {
    let keys = tape.byte();
    let verifies = tape.byte().is_multiple_of(4);
    let mut keys = keys;
    for _ in 0..MAX_MOVES {
        if tape.is_empty() || duel.frames.len() >= MAX_TICKS {
            break;
        }
        make_move(&mut duel, tape, &mut keys);
    }
    for _ in 0..3 {
        duel.step(keys, |_, _| ());
    }

    let bystander = &duel.players[1];
    assert!(!bystander.is_gone && bystander.client.stats().malformed == 0);
    let is_its_refusal = |event: &Event| matches!(event, Event::Refusal(refusal) if refusal.player == bystander.slot && refusal.reason.moves_view());
    assert!(!duel.frames.iter().flat_map(|frame| &frame.events).any(is_its_refusal));
    for (_, message) in &duel.sent {
        assert!(
            !matches!(message, boresight_server::host::Message::Datagram(bytes) if bytes.len() > MAX_DATAGRAM_BYTES)
        );
    }
    if verifies {
        let mut recorder = Recorder::new(Vec::new(), duel.host.header()).unwrap();
        for frame in &duel.frames {
            recorder.record(frame).unwrap();
        }
        let file = recorder.finish().unwrap();
        let verification = boresight_server::verify(&mut Reader::new(&file[..]).unwrap()).unwrap();
        assert_eq!((verification.mismatch, verification.ticks), (None, duel.frames.len() as u64));
    }
    duel.frames
}

fn make_move(duel: &mut Duel, tape: &mut Tape, keys: &mut u8) {
    let slot = duel.players[0].slot;
    let now = duel.now(0);
    let tick = duel.host.tick();
    match tape.byte() % 16 {
        0..=2 => {
            *keys = tape.byte();
            for _ in 0..=tape.byte() % 16 {
                duel.step(*keys, |_, _| ());
            }
        }
        choice @ 3..=6 => {
            let chosen = [Channel::DatagramUp, Channel::DatagramDown, Channel::StreamUp, Channel::StreamDown]
                [usize::from(choice - 3)];
            duel.step(*keys, |channel, bytes| {
                if channel == chosen {
                    tape.mangle(bytes);
                }
            });
        }
        7 | 8 => duel.step(*keys, |channel, bytes| {
            if channel == Channel::DatagramUp {
                forge_commands(bytes, tick, tape);
            }
        }),
        9 | 10 => duel.host.receive_datagram(slot, tape.bytes(255), duel.host.next_step_us()),
        11 => duel.players[0].client.receive_datagram(now, tape.bytes(255)),
        12 => duel.host.receive_stream(slot, &framed(tape.bytes(255)), &mut duel.sent),
        13 => {
            let player = &mut duel.players[0];
            player.is_gone = player.is_gone || player.client.receive_stream(&framed(tape.bytes(255))).is_err();
        }
        14 => {
            let mut hello = Hello::new("third".into(), Seed([3; 32])).frame()[16..].to_vec();
            tape.mangle(&mut hello);
            _ = duel.host.connect(&hello_of(&hello), &mut duel.sent);
        }
        _ => duel.skew += Duration::from_millis(1 << (tape.byte() % 28)),
    }
}

/// Changes one field of a packet, and keeps it well formed.
fn forge_commands(bytes: &mut Vec<u8>, now: Tick, tape: &mut Tape) {
    let mut packet = CommandPacket::default();
    if packet.read(bytes, now).is_err() {
        return;
    }
    let shifted = |tick: Tick, tape: &mut Tape| {
        Tick(tick.0.saturating_add_signed(i64::from(tape.byte() as i8) << (tape.byte() % 12)))
    };
    match (tape.byte() % 8, packet.commands.last_mut()) {
        (0, _) => packet.newest = shifted(packet.newest, tape),
        (1, _) => {
            packet.ack.newest = shifted(packet.ack.newest, tape);
            packet.ack.earlier = tape.long();
        }
        (2, Some(command)) => {
            command.view.from = shifted(command.view.from, tape);
            command.view.to = shifted(command.view.to, tape);
            command.view.fraction = tape.byte();
        }
        (3, Some(command)) => {
            command.look.yaw = tape.word() as i16;
            command.look.pitch = tape.word() as i16;
        }
        (4, Some(command)) => {
            command.buttons.0 = tape.word();
            command.slot = tape.byte();
            command.forward = tape.byte() as i8;
            command.right = tape.byte() as i8;
        }
        (5 | 6, Some(command)) => {
            let press = command.press.get_or_insert_default();
            press.fraction = tape.byte();
            press.look.pitch = tape.word() as i16;
            press.view.from = shifted(command.view.from, tape);
            press.view.to = shifted(press.view.from, tape);
            press.view.fraction = tape.byte();
        }
        _ => {
            packet.number = tape.byte();
            packet.wants_state = true;
        }
    }
    let mut bits = BitWriter::default();
    packet.write(&mut bits);
    *bytes = bits.finish().to_vec();
}
