//! One match after another, with the connections of those who play them.
//!
//! A match begins when its first client comes, and ends at its limit or when its last client goes.

use std::time::{Instant, SystemTime};

use boresight_shared::ids::{MAX_PLAYERS, PlayerId};
use boresight_shared::protocol::messages::Hello;
use boresight_shared::quic::Pipe;
use boresight_shared::time::Tick;

use super::Shared;
use super::recorder::Recording;
use super::router::{Line, Packet};
use super::seating::Seat;
use crate::host::{Host, Outbox, Setup};

/// How long the last scores stay up before the next match.
const INTERMISSION_S: f32 = 3.0;
/// Level pieces are added to a stream only while less than this waits in it.
const STREAM_BACKLOG_BYTES: usize = 32 << 10;

pub struct Connection {
    pub pipe: Pipe,
    pub line: Line,
    pub seat: Seat,
}

/// A client that the lobby has let in.
pub struct Arrival {
    pub connection: Connection,
    pub hello: Hello,
}

/// What a table needs of its worker during one tick.
pub struct Turn<'a> {
    pub shared: &'a Shared,
    /// The tick that is played.
    pub tick: Tick,
    pub now: Instant,
    /// When the match clock read zero.
    pub epoch: Instant,
    pub buffer: &'a mut Vec<u8>,
    /// Connections that were closed here, and still have to tell their clients why.
    pub parting: &'a mut Vec<(Pipe, Line)>,
}

struct Playing {
    host: Host,
    recording: Option<Recording>,
    ended_at: Option<Tick>,
}

#[derive(Default)]
pub struct Table {
    playing: Option<Playing>,
    /// By slot.
    connections: Vec<Option<Connection>>,
}

struct Wires<'a> {
    connections: &'a mut [Option<Connection>],
    now: Instant,
}

impl Table {
    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn admit(&mut self, Arrival { mut connection, hello }: Arrival, turn: &mut Turn) {
        let admitted = self.playing(turn).and_then(|playing| Ok((playing.host.admit(hello)?, playing)));
        match admitted {
            Ok((player, _)) => {
                tracing::debug!(address = %connection.pipe.peer(), slot = player.0, "a client came");
                self.connections.resize_with(self.connections.len().max(player.index() + 1).min(MAX_PLAYERS), || None);
                self.connections[player.index()] = Some(connection);
                if let Some(playing) = &self.playing {
                    playing.host.welcome(player, &mut Wires { connections: &mut self.connections, now: turn.now });
                }
            }
            Err(reason) => {
                tracing::info!(address = %connection.pipe.peer(), reason, "refused a client");
                connection.pipe.close(turn.now, &reason);
                turn.parting.push((connection.pipe, connection.line));
            }
        }
    }

    /// Takes in `packets`, which are sorted by line, plays the tick and sends what it gave.
    pub fn play(&mut self, packets: &mut [Packet], turn: &mut Turn) {
        self.receive(packets, turn);
        let Some(playing) = &mut self.playing else { return };
        if playing.ended_at.is_none() {
            let frame = playing.host.step(&mut Wires { connections: &mut self.connections, now: turn.now });
            turn.shared.stats.count_frame(frame);
            playing.recording.iter_mut().for_each(|recording| recording.push(frame));
            if playing.host.is_over() {
                (playing.ended_at, playing.recording) = (Some(turn.tick), None);
                turn.shared.stats.matches_ended.add(1);
            }
        }
        let intermission = playing.host.header().tick_rate.ticks_in(INTERMISSION_S);
        if playing.host.client_count() == 0 {
            self.playing = None;
        } else if playing.ended_at.is_some_and(|ended_at| turn.tick >= ended_at + intermission) {
            self.next_match(turn);
        }
        let mut bytes_sent = 0;
        for Connection { pipe, .. } in self.connections.iter_mut().flatten() {
            pipe.transmit(turn.now, turn.buffer, |to, packet| {
                bytes_sent += packet.len() as u64;
                turn.shared.router.socket.send(to, packet);
            });
        }
        turn.shared.stats.bytes_sent.add(bytes_sent);
    }

    /// Ends the match and every connection.
    pub fn close(&mut self, reason: &str, turn: &mut Turn) {
        for Connection { mut pipe, line, .. } in self.connections.drain(..).flatten() {
            pipe.close(turn.now, reason);
            turn.parting.push((pipe, line));
        }
        self.playing = None;
    }

    fn playing(&mut self, turn: &Turn) -> Result<&mut Playing, String> {
        match &mut self.playing {
            Some(playing) => Ok(playing),
            vacant => Ok(vacant.insert(Playing::begin(turn.shared, turn.tick - 1)?)),
        }
    }

    fn receive(&mut self, packets: &mut [Packet], turn: &mut Turn) {
        let Some(Playing { host, .. }) = &mut self.playing else { return };
        for slot in 0..self.connections.len() {
            let (player, Some(Connection { pipe, line, .. })) = (PlayerId(slot as u8), &mut self.connections[slot])
            else {
                continue;
            };
            let number = Some(line.number());
            let first = packets.partition_point(|packet| packet.line < number);
            for packet in packets[first..].iter_mut().take_while(|packet| packet.line == number) {
                if !pipe.receive(turn.now, packet.from, std::mem::take(&mut packet.bytes)) {
                    turn.shared.stats.packets_dropped.add(1);
                }
                let arrival_us = packet.arrived.saturating_duration_since(turn.epoch).as_micros() as i64;
                while let Some(datagram) = pipe.datagram() {
                    host.receive_datagram(player, &datagram, arrival_us);
                }
            }
            pipe.advance(turn.now);
            let mut stream = Vec::new();
            pipe.read(|bytes| stream.extend_from_slice(bytes));
            if !stream.is_empty() {
                host.receive_stream(player, &stream, &mut Wires { connections: &mut self.connections, now: turn.now });
            }
            if let Some(Connection { pipe, line, .. }) =
                self.connections[slot].take_if(|connection| connection.pipe.is_closed())
            {
                tracing::debug!(address = %pipe.peer(), slot, cause = ?pipe.closed(), "a client went");
                host.disconnect(player);
                turn.parting.push((pipe, line));
            }
        }
    }

    fn next_match(&mut self, turn: &mut Turn) {
        let Some(last) = self.playing.take() else { return };
        let mut next_turn = Turn { tick: turn.tick + 1, buffer: turn.buffer, parting: turn.parting, ..*turn };
        for (slot, connection) in std::mem::take(&mut self.connections).into_iter().enumerate() {
            if let (Some(connection), Some(hello)) = (connection, last.host.hello_of(PlayerId(slot as u8))) {
                self.admit(Arrival { connection, hello: hello.clone() }, &mut next_turn);
            }
        }
    }
}

impl Playing {
    fn begin(shared: &Shared, start_tick: Tick) -> Result<Self, String> {
        let mut keys = [[0; 32]; 2];
        getrandom::fill(keys.as_flattened_mut())
            .map_err(|error| format!("the server has no source of randomness: {error}"))?;
        let mut setup = Setup::new(keys[0], keys[1]);
        (setup.max_players, setup.start_tick) = (shared.config.max_players, start_tick);
        setup.started_unix_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let host = Host::new(&shared.config.venue, &setup);
        tracing::info!(id = %host.header().match_id, "a match began");
        Ok(Self {
            recording: shared.recorder.as_ref().map(|recorder| recorder.begin(host.header())),
            host,
            ended_at: None,
        })
    }
}

impl Wires<'_> {
    fn pipe(&mut self, player: PlayerId) -> Option<&mut Pipe> {
        Some(&mut self.connections.get_mut(player.index())?.as_mut()?.pipe)
    }
}

impl Outbox for Wires<'_> {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        self.pipe(to).into_iter().for_each(|pipe| pipe.send_datagram(bytes));
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        let now = self.now;
        self.pipe(to).into_iter().for_each(|pipe| pipe.write(now, bytes));
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        let now = self.now;
        self.pipe(to).into_iter().for_each(|pipe| pipe.close(now, reason));
    }

    fn has_room(&self, to: PlayerId) -> bool {
        let connection = self.connections.get(to.index()).and_then(Option::as_ref);
        connection.is_some_and(|connection| connection.pipe.backlog_bytes() < STREAM_BACKLOG_BYTES)
    }
}
