//! A QUIC connection to one address of a server, with its socket. It migrates to a new socket when that goes bad.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_shared::rng::Seed;
use boresight_shared::time::micros;
use boresight_transport::link::{Conditioner, Conditions};
use boresight_transport::quic::{Closed, QuicConnection};
use quinn_proto::{Endpoint, EndpointConfig};

use super::options::Options;
use super::socket::{Received, Socket};
use super::trust::failed;
use crate::{CloseCode, Error};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);
const MAX_PACKETS_AT_ONCE: usize = 1024;
/// A server answers a keep-alive each second, so this much silence may mean that the path is dead.
const SILENCE_BEFORE_REBIND: Duration = Duration::from_millis(2500);
/// How often to look for a network while there is none.
const REBIND_PERIOD: Duration = Duration::from_millis(100);

/// Dropping it says goodbye.
pub(super) struct Channel {
    pub(super) server: SocketAddr,
    pub(super) quic: QuicConnection,
    pub(super) bytes_received: u64,
    pub(super) bytes_sent: u64,
    socket: Socket,
    /// Where the server was last heard, until it answers on the new socket. A stalled one may say its goodbye here.
    previous_socket: Option<Socket>,
    link: Option<Link>,
    buffer: Vec<u8>,
    opened: Instant,
    last_read: Instant,
    last_heard: Instant,
    last_rebind: Instant,
    is_refused: bool,
}

/// A simulated network, whose clock starts when the channel opens.
struct Link {
    up: Conditioner,
    down: Conditioner,
}

impl Link {
    fn new(conditions: Conditions) -> Result<Self, Error> {
        let mut seed = Seed([0; 32]);
        getrandom::fill(&mut seed.0).map_err(failed)?;
        let up = Conditioner::new(conditions, &seed.derive(0));
        let down = Conditioner::new(conditions, &seed.derive(1));
        Ok(Self { up, down })
    }
}

impl Channel {
    pub(super) fn open(server: SocketAddr, options: &Options, now: Instant) -> Result<Self, Error> {
        let config = options.trust.quic_config(server)?;
        let socket = Socket::open(server).map_err(failed)?;
        let mut endpoint = Endpoint::new(Arc::new(EndpointConfig::default()), None, false, None);
        let connection = endpoint.connect(now, config, server, options.trust.server_name()).map_err(failed)?;
        let link = (options.link != Conditions::default()).then(|| Link::new(options.link)).transpose()?;
        Ok(Self {
            server,
            quic: QuicConnection::new(endpoint, connection),
            bytes_received: 0,
            bytes_sent: 0,
            socket,
            previous_socket: None,
            link,
            buffer: Vec::new(),
            opened: now,
            last_read: now,
            last_heard: now,
            last_rebind: now,
            is_refused: false,
        })
    }

    /// Takes in the packets that have come, and hands over each datagram with the time of its arrival.
    pub(super) fn receive(&mut self, now: Instant, mut deliver: impl FnMut(Instant, &[u8])) {
        let now_us = micros(now - self.opened);
        let mut bytes = [0; 2048];
        for _ in 0..MAX_PACKETS_AT_ONCE {
            let (length, age) = match self.next_packet(&mut bytes) {
                Received::Packet { length, age } => (length, age),
                Received::Refusal => {
                    self.is_refused = true;
                    continue;
                }
                Received::Nothing => break,
            };
            // The stamp is on the wall clock, which may be set. The packet cannot have come before the last read.
            let arrived = now - age.min(now.saturating_duration_since(self.last_read));
            self.last_read = arrived;
            match &mut self.link {
                Some(link) => link.down.send(micros(arrived - self.opened), &bytes[..length], length),
                None => self.take(arrived, &bytes[..length], |datagram| deliver(arrived, datagram)),
            }
        }
        self.last_read = now;
        while let Some((arrival_us, packet)) = self.link.as_mut().and_then(|link| link.down.receive(now_us)) {
            let arrived = self.instant_of(arrival_us);
            self.take(arrived, &packet, |datagram| deliver(arrived, datagram));
        }
        self.quic.advance(now);
        if self.needs_new_socket(now) {
            self.rebind(now);
        }
    }

    /// Why it has ended, if it has.
    pub(super) fn error(&self, now: Instant) -> Option<Error> {
        // A refusal can be forged, so it counts only until the server has answered.
        let is_refused = self.is_refused && self.bytes_received == 0;
        let is_overdue = self.quic.is_handshaking() && now > self.opened + HANDSHAKE_DEADLINE;
        match self.quic.closed() {
            Some(Closed::ByPeer(_, reason)) => Some(Error::Closed(reason.clone())),
            Some(Closed::Failed(cause)) => Some(Error::Failed(cause.clone())),
            Some(Closed::TimedOut | Closed::Reset) => Some(Error::Lost),
            None => (is_refused || is_overdue).then_some(Error::NoServer(self.server)),
        }
    }

    /// Sends the packets that are due.
    pub(super) fn transmit(&mut self, now: Instant) {
        // Packets that cannot leave would fill the congestion window, and hold up those on the next socket.
        if self.socket.is_broken() && self.quic.is_established() {
            return;
        }
        self.quic.transmit(now, &mut self.buffer, |_, packet| {
            self.bytes_sent += packet.len() as u64;
            match &mut self.link {
                Some(link) => link.up.send(micros(now - self.opened), packet, packet.len()),
                None => self.socket.send(packet),
            }
        });
    }

    /// Sends the packets that the simulated network has delayed for long enough.
    pub(super) fn release_delayed(&mut self, now: Instant) {
        let Some(link) = &mut self.link else { return };
        while let Some((_, packet)) = link.up.receive(micros(now - self.opened)) {
            self.socket.send(&packet);
        }
    }

    /// When [`Self::release_delayed`] has the next packet to send.
    pub(super) fn next_release(&self) -> Option<Instant> {
        Some(self.instant_of(self.link.as_ref()?.up.next_arrival_us()?))
    }

    /// The goodbye goes straight out, since nothing will be here to release it later.
    pub(super) fn say_goodbye(&mut self, code: CloseCode, reason: &str) {
        let now = Instant::now();
        self.link = None;
        self.quic.close(now, code, reason);
        self.transmit(now);
    }

    pub(super) fn leave(&mut self) {
        self.say_goodbye(CloseCode::Left, "the player left");
    }

    fn next_packet(&mut self, bytes: &mut [u8]) -> Received {
        if let Some(packet @ Received::Packet { .. }) =
            self.previous_socket.as_ref().map(|socket| socket.receive(bytes))
        {
            return packet;
        }
        let received = self.socket.receive(bytes);
        if matches!(received, Received::Packet { .. }) {
            self.previous_socket = None;
        }
        received
    }

    fn take(&mut self, now: Instant, packet: &[u8], mut deliver: impl FnMut(&[u8])) {
        self.bytes_received += packet.len() as u64;
        if self.quic.receive(now, self.server, packet.into()) {
            self.last_heard = now;
        }
        while let Some(datagram) = self.quic.datagram() {
            deliver(&datagram);
        }
    }

    /// QUIC allows no migration during the handshake.
    fn needs_new_socket(&self, now: Instant) -> bool {
        let is_broken = self.socket.is_broken() && now >= self.last_rebind + REBIND_PERIOD;
        let is_silent = now >= self.last_heard.max(self.last_rebind) + SILENCE_BEFORE_REBIND;
        (is_broken || is_silent) && self.quic.is_established()
    }

    fn rebind(&mut self, now: Instant) {
        self.last_rebind = now;
        // This fails while the machine has no network.
        if let Ok(socket) = Socket::open(self.server) {
            let replaced = std::mem::replace(&mut self.socket, socket);
            self.previous_socket.get_or_insert(replaced);
            self.quic.local_address_changed();
        }
    }

    fn instant_of(&self, link_us: i64) -> Instant {
        self.opened + Duration::from_micros(link_us as u64)
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.leave();
    }
}
