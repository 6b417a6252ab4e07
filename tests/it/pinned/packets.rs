//! Golden packets: a transcript of a short match. Given the clients' bytes, the host must answer with the same ones.

use std::fmt::Write;
use std::time::Duration;

use boresight_client::Client;
use boresight_client_sim::bot::{Bot, Pilot, Spec};
use boresight_server::host::{Host, Message, PlayerId, Setup};
use boresight_shared::protocol::bits::BitWriter;
use boresight_shared::protocol::commands::CommandPacket;
use boresight_shared::protocol::{PROTOCOL_VERSION, SIMULATION_REVISION};
use boresight_shared::rng::Seed;

use super::{pinned_folder, read_or_record, yard};

const TICKS: u32 = 160;

/// A host that writes down all that goes in and out: a line each, of the kind, the slot and the bytes.
struct Transcript {
    host: Host,
    sent: Vec<(PlayerId, Message)>,
    text: String,
}

impl Transcript {
    fn new() -> Self {
        let venue = yard("tick_rate = 20\nhealth = 60\nrespawn_s = 0.3\nnetcode.culling = false");
        Self { host: Host::new(&venue, &Setup::new([1; 32], [2; 32])), sent: Vec::new(), text: String::new() }
    }

    /// Gives the host one input, and returns what it answers.
    fn feed(&mut self, kind: &str, player: PlayerId, bytes: &[u8]) -> Vec<(PlayerId, Message)> {
        self.write(kind, player, bytes);
        match kind {
            // The welcome is left out of the transcript, since it holds the rules as text, and those gain keys.
            "hello" => {
                assert_eq!(self.host.connect(bytes, &mut self.sent), Ok(Some(player)));
                return std::mem::take(&mut self.sent);
            }
            "commands" => self.host.receive_datagram(player, bytes, self.host.next_step_us() - 1),
            "stream" => self.host.receive_stream(player, bytes, &mut self.sent),
            _ => _ = self.host.step(&mut self.sent),
        }
        let sent = std::mem::take(&mut self.sent);
        for (to, message) in &sent {
            match message {
                Message::Datagram(bytes) => self.write(">snapshot", *to, bytes),
                Message::Stream(bytes) => self.write(">stream", *to, bytes),
                Message::Close(reason) => panic!("{reason}"),
            }
        }
        sent
    }

    fn write(&mut self, kind: &str, player: PlayerId, bytes: &[u8]) {
        writeln!(self.text, "{kind},{},{}", player.0, hex::encode(bytes)).unwrap();
    }
}

fn record() -> Vec<u8> {
    let mut transcript = Transcript::new();
    let levels = boresight_client::LevelCache::default();
    levels.add(transcript.host.venue().content().level().clone());
    let mut players = Vec::new();
    let mut waiting = Vec::new();
    for (slot, weapon) in (0..).zip(["rifle", "launcher"]) {
        let spec = Spec { weapon: Some(weapon.into()), ..Spec::numbered(u32::from(slot) + 1, &Seed::from_number(1)) };
        let mut client = Client::new(spec.profile(&levels));
        waiting.extend(transcript.feed("hello", PlayerId(slot), &client.take_stream()));
        players.push((PlayerId(slot), Bot::new(spec), client));
    }
    for _ in 0..TICKS {
        let now = Duration::from_micros(transcript.host.next_step_us() as u64 - 1);
        for (to, message) in waiting.drain(..) {
            let (.., client) = &mut players[to.index()];
            match message {
                Message::Datagram(bytes) => client.receive_datagram(now, &bytes),
                Message::Stream(bytes) => client.receive_stream(&bytes).unwrap(),
                Message::Close(reason) => panic!("{reason}"),
            }
        }
        for (player, bot, client) in &mut players {
            bot.act(client, now);
            let stream = client.take_stream();
            if !stream.is_empty() {
                waiting.extend(transcript.feed("stream", *player, &stream));
            }
            if let Some(datagram) = client.take_datagram() {
                transcript.feed("commands", *player, datagram);
            }
        }
        waiting.extend(transcript.feed("step", PlayerId(0), &[]));
    }
    transcript.text.into_bytes()
}

#[test]
fn both_ends_write_the_golden_packets() {
    let path = pinned_folder().join(format!("revision-{SIMULATION_REVISION}/protocol-{PROTOCOL_VERSION}.csv"));
    let golden = String::from_utf8(read_or_record(&path, record)).unwrap();
    let mut transcript = Transcript::new();
    for line in golden.lines().filter(|line| !line.starts_with('>')) {
        let [kind, slot, bytes] = line.split(',').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let bytes = hex::decode(bytes).unwrap();
        if kind == "commands" {
            let mut packet = CommandPacket::default();
            packet.read(&bytes, transcript.host.tick()).unwrap();
            let mut rewritten = BitWriter::default();
            packet.write(&mut rewritten);
            assert_eq!(rewritten.finish(), bytes, "clients write other bytes now, so raise PROTOCOL_VERSION");
        }
        transcript.feed(kind, PlayerId(slot.parse().unwrap()), &bytes);
    }
    for (written, golden) in transcript.text.lines().zip(golden.lines()) {
        assert_eq!(written, golden, "the host writes other bytes now, so raise PROTOCOL_VERSION");
    }
    assert_eq!(transcript.text.lines().count(), golden.lines().count());
    assert!(transcript.host.scores().iter().any(|score| score.kills > 0), "the transcript should hold a kill");
}
