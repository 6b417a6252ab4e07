//! One match after another, with the connections of those who play them.
//!
//! A match begins when its first client comes, and ends at its limit or when its last client goes.

mod commands;
mod connection;
mod membership;

use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::prefetch::prefetch;
use boresight_shared::protocol::messages::Hello;
use boresight_shared::time::Tick;
use boresight_transport::quic::QuicConnection;

pub use self::connection::ClientConnection;
use super::Shared;
use super::journal::Ending;
use super::matchmaker::{PrivateMatch, Reservation};
use super::router::{Packet, Route};
use super::running_match::RunningMatch;
use super::socket::Outgoing;
use crate::host::{CloseCode, Outbox};

/// Level pieces are added to a stream only while less than this waits in it.
const STREAM_BACKLOG_BYTES: usize = 512 << 10;

/// A client that the lobby has let in.
pub struct NewClient {
    pub connection: ClientConnection,
    pub hello: Hello,
}

/// What a match runner needs of its worker during one tick.
pub struct TickContext<'a> {
    pub shared: &'a Shared,
    /// The tick that is played.
    pub tick: Tick,
    pub now: Instant,
    /// When the match clock read zero.
    pub epoch: Instant,
    pub buffer: &'a mut Vec<u8>,
    pub outgoing: &'a mut Outgoing,
    /// Connections that were closed here, and still have to tell their clients why.
    pub closing: &'a mut Vec<(QuicConnection, Route)>,
}

#[derive(Default)]
pub struct MatchRunner {
    /// Its place among all of the server's match runners.
    index: usize,
    running: Option<RunningMatch>,
    /// By slot.
    clients: Vec<Option<ClientConnection>>,
    /// The reservations of the slots that the host holds. They keep the lobby from giving those slots away.
    held: Vec<Arc<Reservation>>,
    /// The private match that is running, if it is one.
    private: Option<Arc<PrivateMatch>>,
    /// Where in the rotation the next match is.
    next_venue: usize,
    /// Whether somebody came or went since the last report.
    has_changed: bool,
}

struct ConnectionOutbox<'a> {
    clients: &'a mut [Option<ClientConnection>],
    now: Instant,
}

impl MatchRunner {
    pub fn new(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    pub fn is_playing(&self) -> bool {
        self.running.is_some()
    }

    pub fn note_stall(&mut self, duration: Duration) {
        if let Some(running) = &mut self.running {
            running.host.note_stall(duration);
        }
    }

    /// Takes in `packets`, which are sorted by route, plays the tick and sends what it gave.
    pub fn play(&mut self, packets: &mut [Packet], context: &mut TickContext) {
        let is_quiet = |running: &RunningMatch| running.intermission_end.is_none() && !running.host.will_have_packets();
        self.receive(packets, self.running.as_ref().is_some_and(is_quiet), context);
        let Some(running) = &mut self.running else { return };
        running.step(context.shared, &mut ConnectionOutbox { clients: &mut self.clients, now: context.now });
        if running.host.is_over()
            && let Some(private) = &self.private
        {
            private.finish();
        }
        let hz = u64::from(running.host.header().tick_rate.hz());
        let has_packets = running.intermission_end.is_some() || running.host.has_packets();
        // A tick's wait lets the last scores leave before a close could overtake them.
        if running.intermission_end.is_some_and(|end| context.tick > end) {
            self.next_match(context);
        }
        if has_packets {
            self.transmit(context, |_| true);
        }
        let is_due = (context.tick.0 + self.index as u64).is_multiple_of(hz);
        if is_due {
            self.expire_reservations(context);
        }
        if is_due || self.has_changed {
            self.review(context);
        }
    }

    /// The clients who are fetching the level.
    pub fn fetching(&self) -> PlayerSet {
        let Some(RunningMatch { host, .. }) = &self.running else { return PlayerSet::EMPTY };
        (0..self.clients.len()).map(|slot| PlayerId(slot as u8)).filter(|&player| host.is_fetching(player)).collect()
    }

    /// Between ticks: takes in `packets`, and sends as much of the level as their acknowledgements make room for.
    pub fn send_level(&mut self, packets: &mut [Packet], context: &mut TickContext) {
        self.receive(packets, false, context);
        let fetching = self.fetching();
        self.transmit(context, |player| fetching.contains(player));
    }

    /// Ends the match and every connection.
    pub fn close(&mut self, cause: Ending, context: &mut TickContext) {
        let is_over = self.running.as_ref().is_some_and(|running| running.intermission_end.is_some());
        let (code, reason) = match cause {
            Ending::Limit => (CloseCode::MatchOver, "the match is over"),
            Ending::Failure => (CloseCode::ServerError, "the match failed on the server"),
            _ if is_over => (CloseCode::Shutdown, "the server is shutting down, now that the match is over"),
            _ => (CloseCode::Shutdown, "the server is shutting down"),
        };
        for ClientConnection { mut quic, route, .. } in self.clients.drain(..).flatten() {
            quic.close(context.now, code, reason);
            context.closing.push((quic, route));
        }
        self.held.clear();
        context.shared.control.publish(self.index, None);
        if let Some(mut running) = self.running.take() {
            running.end(context.shared, cause);
        }
    }

    fn transmit(&mut self, context: &mut TickContext, is_wanted: impl Fn(PlayerId) -> bool) {
        let mut bytes_sent = 0;
        let wanted = self.clients.iter_mut().enumerate().filter(|(slot, _)| is_wanted(PlayerId(*slot as u8)));
        for ClientConnection { quic, route, .. } in wanted.filter_map(|(_, client)| client.as_mut()) {
            quic.transmit(context.now, context.buffer, |to, packet| {
                bytes_sent += packet.len() as u64;
                context.outgoing.push(&context.shared.router.socket, route.path_to(to), packet);
            });
        }
        context.outgoing.flush(&context.shared.router.socket);
        context.shared.stats.bytes_sent.add(bytes_sent);
    }

    /// In a quiet tick nothing is sent, so a connection that has no packet is left alone.
    fn receive(&mut self, packets: &mut [Packet], is_quiet: bool, context: &mut TickContext) {
        for slot in 0..self.clients.len() {
            if let Some(Some(next)) = self.clients.get(slot + 1).filter(|_| !is_quiet) {
                prefetch(next);
            }
            let (Some(RunningMatch { host, .. }), Some(client)) = (&mut self.running, &mut self.clients[slot]) else {
                continue;
            };
            let player = PlayerId(slot as u8);
            let number = Some(client.route.number());
            let first = packets.partition_point(|packet| packet.route < number);
            if is_quiet && packets.get(first).is_none_or(|packet| packet.route != number) {
                continue;
            }
            client.quic.prefetch_heap();
            host.prefetch(player);
            for packet in packets[first..].iter_mut().take_while(|packet| packet.route == number) {
                client.receive(packet, context.shared, context.now);
                let arrival_us = packet.arrived.saturating_duration_since(context.epoch).as_micros() as i64;
                while let Some(datagram) = client.quic.datagram() {
                    host.receive_datagram(player, &datagram, arrival_us);
                }
            }
            client.quic.advance(context.now);
            client.follow_migration(context.shared, context.now);
            let mut stream = Vec::new();
            client.quic.read(|bytes| stream.extend_from_slice(bytes));
            if !stream.is_empty() {
                host.receive_stream(
                    player,
                    &stream,
                    &mut ConnectionOutbox { clients: &mut self.clients, now: context.now },
                );
            }
            if self.clients[slot].as_ref().is_some_and(|client| client.quic.is_closed()) {
                self.remove_connection(player, context);
            }
        }
    }
}

impl ConnectionOutbox<'_> {
    fn quic(&mut self, player: PlayerId) -> Option<&mut QuicConnection> {
        Some(&mut self.clients.get_mut(player.index())?.as_mut()?.quic)
    }
}

impl Outbox for ConnectionOutbox<'_> {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        if let Some(quic) = self.quic(to) {
            quic.send_datagram(bytes);
        }
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        let now = self.now;
        if let Some(quic) = self.quic(to) {
            quic.write(now, bytes);
        }
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        self.close_with_code(to, CloseCode::Unspecified, reason);
    }

    fn close_with_code(&mut self, to: PlayerId, code: CloseCode, reason: &str) {
        let now = self.now;
        if let Some(quic) = self.quic(to) {
            quic.close(now, code, reason);
        }
    }

    fn has_room(&self, to: PlayerId) -> bool {
        let client = self.clients.get(to.index()).and_then(Option::as_ref);
        client.is_some_and(|client| client.quic.backlog_bytes() < STREAM_BACKLOG_BYTES)
    }
}
