//! One match after another, with the connections of those who play them.
//!
//! A match begins when its first client comes, and ends at its limit or when its last client goes.

mod comings;
mod orders;

use std::sync::Arc;
use std::time::Instant;

use boresight_shared::ids::PlayerId;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::quic::Pipe;
use boresight_shared::time::Tick;

use super::Shared;
use super::journal::Ending;
use super::limits::Permit;
use super::playing::Playing;
use super::router::{Line, Packet};
use super::seating::Seat;
use super::socket::Outgoing;
use crate::host::Outbox;

/// Level pieces are added to a stream only while less than this waits in it.
const STREAM_BACKLOG_BYTES: usize = 32 << 10;

pub struct Connection {
    pub pipe: Pipe,
    pub line: Line,
    pub seat: Arc<Seat>,
    pub _permit: Permit,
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
    pub outgoing: &'a mut Outgoing,
    /// Connections that were closed here, and still have to tell their clients why.
    pub parting: &'a mut Vec<(Pipe, Line)>,
}

#[derive(Default)]
pub struct Table {
    /// Its place among all of the server's tables.
    index: usize,
    playing: Option<Playing>,
    /// By slot.
    connections: Vec<Option<Connection>>,
    /// The seats of players who may reconnect, and until when.
    held: Vec<(Arc<Seat>, Tick)>,
    /// Where in the rotation the next match is.
    next_venue: usize,
    /// Whether somebody came or went since the last report.
    has_changed: bool,
}

struct Wires<'a> {
    connections: &'a mut [Option<Connection>],
    now: Instant,
}

impl Table {
    pub fn new(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    /// Takes in `packets`, which are sorted by line, plays the tick and sends what it gave.
    pub fn play(&mut self, packets: &mut [Packet], turn: &mut Turn) {
        self.receive(packets, turn);
        let Some(playing) = &mut self.playing else { return };
        playing.step(turn.shared, &mut Wires { connections: &mut self.connections, now: turn.now });
        let hz = u64::from(playing.host.header().tick_rate.hz());
        // A tick's wait lets the last scores leave before a close could overtake them.
        if playing.intermission_end.is_some_and(|end| turn.tick > end) {
            self.next_match(turn);
        }
        let mut bytes_sent = 0;
        for Connection { pipe, .. } in self.connections.iter_mut().flatten() {
            pipe.transmit(turn.now, turn.buffer, |to, packet| {
                bytes_sent += packet.len() as u64;
                turn.outgoing.push(&turn.shared.router.socket, to, packet);
            });
        }
        turn.outgoing.flush(&turn.shared.router.socket);
        turn.shared.stats.bytes_sent.add(bytes_sent);
        let is_due = (turn.tick.0 + self.index as u64).is_multiple_of(hz);
        if is_due {
            self.take_roll(turn);
        }
        if is_due || self.has_changed {
            self.review(turn);
        }
    }

    /// Ends the match and every connection.
    pub fn close(&mut self, cause: Ending, reason: &str, turn: &mut Turn) {
        for Connection { mut pipe, line, .. } in self.connections.drain(..).flatten() {
            pipe.close(turn.now, reason);
            turn.parting.push((pipe, line));
        }
        self.held.clear();
        turn.shared.control.publish(self.index, None);
        if let Some(mut playing) = self.playing.take() {
            playing.end(turn.shared, cause);
        }
    }

    fn receive(&mut self, packets: &mut [Packet], turn: &mut Turn) {
        for slot in 0..self.connections.len() {
            let (Some(Playing { host, .. }), Some(Connection { pipe, line, .. })) =
                (&mut self.playing, &mut self.connections[slot])
            else {
                continue;
            };
            let player = PlayerId(slot as u8);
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
            if self.connections[slot].as_ref().is_some_and(|connection| connection.pipe.is_closed()) {
                self.see_out(player, turn);
            }
        }
    }
}

impl Wires<'_> {
    fn pipe(&mut self, player: PlayerId) -> Option<&mut Pipe> {
        Some(&mut self.connections.get_mut(player.index())?.as_mut()?.pipe)
    }
}

impl Outbox for Wires<'_> {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        for pipe in self.pipe(to) {
            pipe.send_datagram(bytes);
        }
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        let now = self.now;
        for pipe in self.pipe(to) {
            pipe.write(now, bytes);
        }
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        let now = self.now;
        for pipe in self.pipe(to) {
            pipe.close(now, reason);
        }
    }

    fn has_room(&self, to: PlayerId) -> bool {
        let connection = self.connections.get(to.index()).and_then(Option::as_ref);
        connection.is_some_and(|connection| connection.pipe.backlog_bytes() < STREAM_BACKLOG_BYTES)
    }
}
