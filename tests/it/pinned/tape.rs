//! Pins what a client predicts, shows and sends. `.ci/platforms` plays the same tape under wasm.

use std::path::Path;
use std::time::Duration;

use boresight_client::{Angles, Buttons, Client};
use boresight_server::content::{Sources, TickRate};
use boresight_server::host::{Fill, Host, Message, Setup, Venue};
use boresight_shared::protocol::SIMULATION_REVISION;
use boresight_tape::{Entry, FrameInput, count_mismatches, decode, encode, new_client, play_frame};

use super::{pinned_folder, read_or_record};

const TICKS: u32 = 800;

/// A player among bots on the depot, with the built-in character.
fn record() -> Vec<u8> {
    let mut sources = Sources::default();
    sources.rules = Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/moving.toml"));
    sources.map = Some("depot".into());
    sources.character = Some("human".into());
    let content = sources.load(|rules| {
        rules.tick_rate = TickRate::try_from(32).unwrap();
        rules.netcode.culling = false;
    });
    let mut host = Host::new(&Venue::new(content.unwrap()), &Setup::new([1; 32], [2; 32]));
    host.set_fill(Some(Fill::new(5, boresight_client_sim::bots(Some(0.2), [3; 32]))));
    let mut client = new_client();
    let mut outbox = Vec::new();
    let mut tape = Vec::new();
    let mut player = None;
    for tick in 0..TICKS {
        let now_us = host.next_step_us();
        let now = Duration::from_micros(now_us as u64);
        let input = chase(&mut client, now, tick);
        let output = play_frame(&mut client, input);
        tape.push(Entry::Frame(input, output.hash));
        match player {
            Some(player) => host.receive_stream(player, &output.stream, &mut outbox),
            None => player = host.connect(&output.stream, &mut outbox).unwrap(),
        }
        if let Some(datagram) = output.datagram {
            host.receive_datagram(player.unwrap(), &datagram, now_us);
        }
        host.step(&mut outbox);
        for (_, message) in outbox.drain(..) {
            match message {
                Message::Stream(bytes) => {
                    client.receive_stream(&bytes).unwrap();
                    tape.push(Entry::Stream(bytes));
                }
                Message::Datagram(bytes) => {
                    client.receive_datagram(now, &bytes);
                    tape.push(Entry::Datagram(now, bytes));
                }
                Message::Close(reason) => panic!("{reason}"),
            }
        }
    }
    assert!(client.stats().shots_compared >= 30, "{:?}", client.stats());
    encode(&tape).unwrap()
}

/// Runs at whoever is shown, and now and then fires, jumps and leans.
fn chase(client: &mut Client, at: Duration, tick: u32) -> FrameInput {
    let aim = client.camera().zip(client.players().next()).map(|(camera, (_, pose))| pose.chest() - camera.eye);
    let look = aim.map_or(Angles::ZERO, Angles::towards);
    let buttons = Buttons::NONE
        .with(Buttons::FIRE, tick % 64 < 40)
        .with(Buttons::JUMP, tick.is_multiple_of(50))
        .with(Buttons::LEAN_LEFT, tick % 90 < 20);
    FrameInput { at, look: [look.yaw, look.pitch], forward: 1.0, buttons: buttons.0 }
}

#[test]
fn a_client_makes_the_same_of_a_taped_match() {
    let path = pinned_folder().join(format!("revision-{SIMULATION_REVISION}/client.tape"));
    let tape = decode(&read_or_record(&path, record)).unwrap();
    assert_eq!(tape.iter().filter(|entry| matches!(entry, Entry::Frame(..))).count(), TICKS as usize);
    assert_eq!(count_mismatches(&tape), Ok(0));
}
