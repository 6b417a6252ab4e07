//! Takes handshakes and hellos, away from the ticks, and hands each connection to its match's worker.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use boresight_shared::protocol::messages::Hello;
use boresight_shared::protocol::stream::{Frames, MAX_CLIENT_FRAME_BYTES};
use boresight_transport::quic::QuicConnection;
use bytes::BytesMut;
use quinn_proto::{DatagramEvent, Endpoint, EndpointConfig, ServerConfig};

use super::Shared;
use super::connection_id::{Header, RouteId};
use super::join_error::{JoinError, refuse};
use super::limits::Permit;
use super::matchmaker::{JoinRequest, Matchmaker, Reservation};
use super::reset;
use super::route_table::Owner;
use super::router::{Packet, Route};
use super::runner::{ClientConnection, NewClient};
use super::socket::Path;
use crate::host::Refused;

/// With this many handshakes under way, a new one pushes the oldest out.
const MAX_PENDING: usize = 1024;
/// A client must first prove its address, so that forged ones cost no memory. With fewer under way, an exempt one need not.
const PROVE_ADDRESS_FROM: usize = 64;
const HELLO_DEADLINE: Duration = Duration::from_secs(10);
/// A returning client's hello can overtake its old connection's goodbye, which waits for a worker's tick.
const GOODBYE_GRACE: Duration = Duration::from_millis(250);
/// On a shared core, a worker's tick goes first after this long. Giving way at every packet would starve joins.
const LONGEST_TURN: Duration = Duration::from_millis(1);
const TIMER_PERIOD: Duration = Duration::from_millis(25);

struct Handshake {
    quic: QuicConnection,
    route: Route,
    frames: Frames,
    since: Instant,
    /// The address that the handshake proved. A later packet could name any other.
    address: IpAddr,
    /// Its hello, and when that came.
    hello: Option<(Hello, Instant)>,
}

pub struct Lobby {
    shared: Arc<Shared>,
    matchmaker: Matchmaker,
    /// The way to each worker.
    worker_channels: Vec<SyncSender<Box<NewClient>>>,
    server_config: Arc<ServerConfig>,
    pending: BTreeMap<u16, Handshake>,
    buffer: Vec<u8>,
}

impl Lobby {
    pub fn new(
        shared: Arc<Shared>,
        worker_channels: Vec<SyncSender<Box<NewClient>>>,
        server_config: Arc<ServerConfig>,
    ) -> Self {
        Self {
            matchmaker: Matchmaker::new(shared.config.matches),
            shared,
            worker_channels,
            server_config,
            pending: BTreeMap::new(),
            buffer: Vec::new(),
        }
    }

    pub async fn run(mut self) {
        let shared = self.shared.clone();
        let mut timers_run = Instant::now();
        loop {
            let period = if self.pending.is_empty() { Duration::from_secs(3600) } else { TIMER_PERIOD };
            _ = tokio::time::timeout(period, shared.router.lobby_has_packets.notified()).await;
            let mut turn_began = Instant::now();
            for packet in shared.router.take_lobby_packets() {
                match self.receive(packet) {
                    Some(route) => self.drive(route),
                    None => shared.stats.packets_dropped.add(1),
                }
                if turn_began.elapsed() >= LONGEST_TURN {
                    std::thread::yield_now();
                    turn_began = Instant::now();
                }
            }
            if timers_run.elapsed() >= TIMER_PERIOD {
                timers_run = Instant::now();
                for route in self.pending.keys().copied().collect::<Vec<_>>() {
                    self.drive(route);
                }
            }
            shared.stats.handshakes_pending.set(self.pending.len() as u64);
        }
    }

    /// Returns the route that the packet was for.
    fn receive(&mut self, Packet { route, path, bytes, .. }: Packet) -> Option<u16> {
        let from = path.peer;
        let now = Instant::now();
        if let Some(route) = route {
            return self.pending.get_mut(&route)?.quic.receive(now, from, bytes).then_some(route);
        }
        if let Some(Header::Short(id)) = Header::of(&bytes) {
            self.send_reset(id, path, bytes);
            return None;
        }
        for (&route, pending) in self.pending.iter_mut().filter(|(_, pending)| pending.quic.peer() == from) {
            if pending.quic.receive(now, from, bytes.clone()) {
                return Some(route);
            }
        }
        let route = self.shared.router.open_route(path.local_ip)?;
        let number = route.number();
        let mut endpoint = self.endpoint(route.id(), path);
        self.buffer.clear();
        let must_prove = self.pending.len() >= PROVE_ADDRESS_FROM || !self.shared.config.limits.exempts(from.ip());
        let answer = match endpoint.handle(now, from, None, None, bytes, &mut self.buffer)? {
            DatagramEvent::NewConnection(incoming) if must_prove && incoming.may_retry() => {
                endpoint.retry(incoming, &mut self.buffer).ok()
            }
            DatagramEvent::NewConnection(incoming) if !self.shared.accounts().allows_handshake(from.ip(), now) => {
                self.shared.stats.handshakes_limited.add(1);
                Some(endpoint.refuse(incoming, &mut self.buffer))
            }
            DatagramEvent::NewConnection(incoming) => match endpoint.accept(incoming, now, &mut self.buffer, None) {
                Ok(accepted) => {
                    self.make_room();
                    let quic = QuicConnection::new(endpoint, accepted);
                    let frames = Frames::new(MAX_CLIENT_FRAME_BYTES);
                    self.pending
                        .insert(number, Handshake { quic, route, frames, since: now, address: from.ip(), hello: None });
                    return Some(number);
                }
                Err(error) => error.response,
            },
            DatagramEvent::Response(answer) => Some(answer),
            DatagramEvent::ConnectionEvent(..) => None,
        }?;
        self.shared.router.socket.send(path, &self.buffer[..answer.size]);
        Some(number)
    }

    /// Answers a packet whose connection is gone.
    fn send_reset(&mut self, id: RouteId, path: Path, mut bytes: BytesMut) {
        // quinn makes a reset a byte shorter than what it answers.
        bytes.truncate(reset::MIN_PACKET_BYTES);
        self.buffer.clear();
        let event = self.endpoint(id, path).handle(Instant::now(), path.peer, None, None, bytes, &mut self.buffer);
        if let Some(DatagramEvent::Response(reset)) = event {
            self.shared.send(path, &self.buffer[..reset.size]);
        }
    }

    /// An endpoint for one connection.
    fn endpoint(&self, id: RouteId, path: Path) -> Endpoint {
        let local = self.shared.router.socket.local_address(path);
        let mut config = EndpointConfig::new(self.shared.control.certificate.reset_secret().key_for(local));
        config.cid_generator(move || Box::new(id));
        Endpoint::new(Arc::new(config), Some(self.server_config.clone()), false, None)
    }

    /// Lets a client in, or gives the reason why not.
    fn authorize(
        &mut self,
        mut hello: Hello,
        address: IpAddr,
        now: Instant,
    ) -> Result<(Hello, Arc<Reservation>, Permit), JoinError> {
        let config = &self.shared.config;
        let control = &self.shared.control;
        let private = control.gate().pass(&mut hello)?;
        let mut identities = std::iter::once(hello.identity()).chain(hello.claimed_legacy_identity());
        if let Some(ban) = identities.find_map(|identity| control.bans.find(&identity, address)) {
            return Err(JoinError::Banned(ban.words()));
        }
        let permit = self.shared.accounts().permit(address, now)?;
        let capacity = if hello.is_spectator { config.max_spectators } else { control.player_capacity() };
        let reservation = self.matchmaker.reserve(JoinRequest {
            hello: &hello,
            private,
            capacity,
            is_draining: control.is_draining(),
        })?;
        Ok((hello, reservation, permit))
    }

    fn make_room(&mut self) {
        if self.pending.len() >= MAX_PENDING
            && let Some((&oldest, _)) = self.pending.iter().min_by_key(|(_, pending)| pending.since)
        {
            self.pending.remove(&oldest);
        }
    }

    fn drive(&mut self, route: u16) {
        let now = Instant::now();
        let Some(mut pending) = self.pending.remove(&route) else { return };
        pending.quic.advance(now);
        let is_overdue = now > pending.since + HELLO_DEADLINE;
        if !pending.quic.is_closed() {
            let address = pending.address;
            match pending
                .hello(now)
                .and_then(|hello| hello.map(|hello| self.authorize(hello, address, now)).transpose())
            {
                Ok(Some((hello, reservation, permit))) => {
                    let worker = reservation.runner % self.worker_channels.len();
                    pending.route.hand_to(Owner::Worker(worker));
                    let legacy_identity = hello.claimed_legacy_identity();
                    let connection =
                        ClientConnection::new(pending.quic, pending.route, reservation, legacy_identity, permit);
                    self.shared.stats.joins.add(1);
                    // This fails only if the worker has stopped or hangs, and then nothing can be done for the client.
                    _ = self.worker_channels[worker].try_send(Box::new(NewClient { connection, hello }));
                    return;
                }
                Ok(None) if is_overdue => refuse(&mut pending.quic, &JoinError::NoHello, &self.shared.stats, now),
                Ok(None) => {}
                Err(JoinError::AlreadyConnected) if pending.has_just_said_hello(now) => {}
                Err(error) => refuse(&mut pending.quic, &error, &self.shared.stats, now),
            }
        }
        pending.quic.transmit(now, &mut self.buffer, |to, packet| self.shared.send(pending.route.path_to(to), packet));
        if !is_overdue && !pending.quic.is_drained() {
            self.pending.insert(route, pending);
        }
    }
}

impl Handshake {
    fn has_just_said_hello(&self, now: Instant) -> bool {
        self.hello.as_ref().is_some_and(|(_, came)| now < *came + GOODBYE_GRACE)
    }

    fn hello(&mut self, now: Instant) -> Result<Option<Hello>, JoinError> {
        if let Some((hello, _)) = &self.hello {
            return Ok(Some(hello.clone()));
        }
        let Some(binding) = self.quic.channel_binding() else { return Ok(None) };
        self.quic.read(|bytes| self.frames.push(bytes));
        let hello = Hello::take_from(&mut self.frames, &binding).map_err(Refused::from)?;
        self.hello = hello.clone().map(|hello| (hello, now));
        Ok(hello)
    }
}
