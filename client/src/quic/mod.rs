//! Carries a client's bytes over QUIC. It never blocks and needs no runtime, so it fits into any game loop.

mod key_file;
mod trust;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_shared::rng::Seed;
use boresight_shared::time::micros;
use boresight_transport::link::{Conditioner, Conditions};
use boresight_transport::quic::{Closed, QuicConnection};
use quinn_proto::{Endpoint, EndpointConfig};

pub use self::trust::{Authority, Trust};
use crate::{Client, CloseCode, Credential, Error, Profile};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);
/// How often to look at the socket while no tick sets the pace.
const IDLE_PERIOD: Duration = Duration::from_millis(4);
const MAX_PACKETS_AT_ONCE: usize = 1024;

/// How to connect.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How the server is known.
    pub trust: Trust,
    /// A bad network to put between the client and its socket, for tests.
    pub link: Conditions,
}

/// A [`Client`] and its connection to a server. Dropping it says goodbye.
pub struct Connection {
    client: Client,
    profile: Profile,
    options: Options,
    socket: UdpSocket,
    server: SocketAddr,
    quic: QuicConnection,
    opened: Instant,
    /// Towards the server, and from it.
    link: Option<[Conditioner; 2]>,
    buffer: Vec<u8>,
    bytes_received: u64,
    /// What came before the last reconnection.
    earlier_bytes: u64,
    bytes_sent: u64,
}

impl Connection {
    /// Begins to connect. Whether that works shows in [`Connection::receive`].
    ///
    /// # Errors
    /// If there is no socket to be had, or the server cannot be trusted as `options` say.
    pub fn open(server: SocketAddr, profile: Profile, options: &Options) -> Result<Self, Error> {
        let config = options.trust.quic_config(server)?;
        let name = options.trust.server_name();
        let local: SocketAddr =
            if server.is_ipv4() { (Ipv4Addr::UNSPECIFIED, 0).into() } else { (Ipv6Addr::UNSPECIFIED, 0).into() };
        let socket = UdpSocket::bind(local).map_err(failed)?;
        socket.connect(server).and_then(|()| socket.set_nonblocking(true)).map_err(failed)?;
        let opened = Instant::now();
        let mut endpoint = Endpoint::new(Arc::new(EndpointConfig::default()), None, false, None);
        let connection = endpoint.connect(opened, config, server, name).map_err(failed)?;
        let mut seed = Seed([0; 32]);
        getrandom::fill(&mut seed.0).map_err(failed)?;
        let link = (options.link != Conditions::default())
            .then(|| [0, 1].map(|way| Conditioner::new(options.link, &seed.derive(way))));
        let client = Client::new(profile.clone());
        let quic = QuicConnection::new(endpoint, connection);
        Ok(Self {
            client,
            profile,
            options: options.clone(),
            socket,
            server,
            quic,
            opened,
            link,
            buffer: Vec::new(),
            bytes_received: 0,
            earlier_bytes: 0,
            bytes_sent: 0,
        })
    }

    /// Connects again, from a new socket. The server gives the player its slot and its score back, if it is in time.
    ///
    /// The client's clock starts again from zero. A token must still be valid: pass a fresh one if it is not.
    ///
    /// # Errors
    /// If there is no socket to be had.
    pub fn reconnect(&mut self, credential: Option<Credential>) -> Result<(), Error> {
        if let Some(credential) = credential {
            self.profile.credential = credential;
        }
        let mut next = Self::open(self.server, self.profile.clone(), &self.options)?;
        self.say_goodbye(CloseCode::Reconnecting, "the player is reconnecting");
        std::mem::swap(&mut next.client, &mut self.client);
        next.client.restart(self.profile.clone());
        next.bytes_sent = self.bytes_sent;
        next.earlier_bytes = self.bytes_received();
        *self = next;
        Ok(())
    }

    /// Hands all that has come to the client, and returns the time to give to its methods.
    ///
    /// # Errors
    /// Once the connection has ended, with the cause.
    pub fn receive(&mut self) -> Result<Duration, Error> {
        let instant = Instant::now();
        let mut bytes = [0; 2048];
        let now = instant - self.opened;
        for _ in 0..MAX_PACKETS_AT_ONCE {
            match (self.socket.recv(&mut bytes), &mut self.link) {
                (Ok(length), Some([_, down])) => down.send(micros(now), &bytes[..length], length),
                (Ok(length), None) => self.take(instant, now, &bytes[..length]),
                (Err(error), _)
                    if matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset) =>
                {
                    // Anyone can forge that word from the network, so only a first hello takes it for an answer.
                    if self.bytes_received == 0 {
                        return Err(Error::NoServer(self.server));
                    }
                }
                (Err(_), _) => break,
            }
        }
        while let Some((at_us, packet)) = self.link.as_mut().and_then(|[_, down]| down.receive(micros(now))) {
            self.take(instant, Duration::from_micros(at_us as u64), &packet);
        }
        self.quic.advance(instant);
        let mut read = Ok(());
        self.quic
            .read(|bytes| read = std::mem::replace(&mut read, Ok(())).and_then(|()| self.client.receive_stream(bytes)));
        read?;
        match self.quic.closed() {
            Some(Closed::ByPeer(_, reason)) => Err(Error::Closed(reason.clone())),
            Some(Closed::Failed(cause)) => Err(Error::Failed(cause.clone())),
            Some(Closed::TimedOut) => Err(Error::Lost),
            None if self.quic.is_handshaking() && now > HANDSHAKE_DEADLINE => Err(Error::NoServer(self.server)),
            None => Ok(now),
        }
    }

    /// Why the server closed the connection, once [`Connection::receive`] has returned [`Error::Closed`].
    pub fn close_code(&self) -> Option<CloseCode> {
        if let Closed::ByPeer(code, _) = self.quic.closed()? { Some(*code) } else { None }
    }

    /// Says goodbye now, as dropping it would. The server frees the player's slot.
    pub fn close(&mut self) {
        self.say_goodbye(CloseCode::Left, "the player left");
    }

    /// Sends what the client has to say.
    pub fn send(&mut self) {
        let instant = Instant::now();
        let stream = self.client.take_stream();
        if !stream.is_empty() {
            self.quic.write(instant, &stream);
        }
        let datagram = self.client.take_datagram().map(|datagram| self.quic.send_datagram(datagram));
        // In play, acknowledgements wait for the next tick's packet instead of taking one of their own.
        let now = instant - self.opened;
        let is_playing = self.client.next_tick().is_some_and(|due| due < now + Duration::from_millis(60));
        if datagram.is_some() || !stream.is_empty() || !is_playing {
            self.transmit(instant);
        }
        while let Some((_, packet)) = self.link.as_mut().and_then(|[up, _]| up.receive(micros(now))) {
            // A packet that cannot be sent is lost like any other.
            _ = self.socket.send(&packet);
        }
    }

    /// When to receive, advance the client and send again, at the latest.
    pub fn next_wake(&self) -> Instant {
        let tick = self.client.next_tick().map_or_else(|| Instant::now() + IDLE_PERIOD, |due| self.instant_of(due));
        let held = self.link.as_ref().and_then(|[up, _]| up.next_arrival_us());
        held.map_or(tick, |held_us| tick.min(self.instant_of(Duration::from_micros(held_us as u64))))
    }

    /// The instant at which the client's clock reads `time`.
    pub fn instant_of(&self, time: Duration) -> Instant {
        self.opened + time
    }

    /// The client.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The client, to give it input.
    pub fn client_mut(&mut self) -> &mut Client {
        &mut self.client
    }

    /// The smoothed round trip.
    pub fn round_trip(&self) -> Duration {
        self.quic.rtt()
    }

    /// The UDP payload that has come, in bytes.
    pub fn bytes_received(&self) -> u64 {
        self.earlier_bytes + self.bytes_received
    }

    /// The UDP payload that has been sent, in bytes.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }

    fn take(&mut self, instant: Instant, at: Duration, packet: &[u8]) {
        self.bytes_received += packet.len() as u64;
        self.quic.receive(instant, self.server, packet.into());
        while let Some(datagram) = self.quic.datagram() {
            self.client.receive_datagram(at, &datagram);
        }
    }

    /// The goodbye goes straight out, since nothing will be here to release it later.
    fn say_goodbye(&mut self, code: CloseCode, reason: &str) {
        self.link = None;
        self.quic.close(Instant::now(), code, reason);
        self.transmit(Instant::now());
    }

    fn transmit(&mut self, instant: Instant) {
        self.quic.transmit(instant, &mut self.buffer, |_, packet| {
            self.bytes_sent += packet.len() as u64;
            match &mut self.link {
                Some([up, _]) => up.send(micros(instant - self.opened), packet, packet.len()),
                None => _ = self.socket.send(packet),
            }
        });
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
    }
}

impl std::fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Connection({})", self.server)
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Failed(error.to_string())
}
