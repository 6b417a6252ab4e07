//! Sorts the socket's packets into one inbox for each worker and one for the lobby.
//!
//! No thread waits on the socket. Each worker drains it when its tick is due, which saves a wake-up for every packet.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bytes::BytesMut;
use tokio::sync::Notify;

use super::connection_id::{Header, RouteId};
use super::limits::{Limits, PacketMeter};
use super::reset;
use super::socket::{Path, ReceiveBuffers, Socket};
use super::stats::Stats;

/// The most packets that wait for one thread, and that are read in one go.
const MAX_PACKETS: usize = 16_384;
const MAX_LOBBY_PACKETS: usize = 2048;
/// What the lobby has to spare for packets that must not crowd out handshakes.
const SPARE_LOBBY_PACKETS: usize = MAX_LOBBY_PACKETS / 2;
/// Packets are cut from blocks of this size, to save an allocation each.
const BLOCK_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub struct Packet {
    /// `None` if it belongs to no connection: it begins a handshake, or its connection is gone.
    pub route: Option<u16>,
    pub path: Path,
    pub arrived: Instant,
    pub bytes: BytesMut,
}

/// Whose inbox a route's packets go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Lobby,
    Worker(usize),
}

#[derive(Debug)]
struct RoutingState {
    meter: PacketMeter,
    owners: Vec<Option<(RouteId, Owner)>>,
    lobby: Vec<Packet>,
    workers: Vec<Vec<Packet>>,
    buffers: ReceiveBuffers,
    block: BytesMut,
}

#[derive(Debug)]
pub struct Router {
    pub socket: Socket,
    pub lobby_has_packets: Notify,
    state: Mutex<RoutingState>,
    stats: Arc<Stats>,
}

/// One connection's place in the router. Dropping it frees the number.
#[derive(Debug)]
pub struct Route {
    id: RouteId,
    /// The address that the client asked.
    local_ip: Option<IpAddr>,
    router: Arc<Router>,
}

impl Router {
    pub fn new(socket: Socket, workers: usize, limits: Limits, stats: Arc<Stats>) -> Self {
        let state = RoutingState {
            workers: std::iter::repeat_with(Vec::new).take(workers).collect(),
            meter: PacketMeter::new(limits, Instant::now()),
            owners: Vec::new(),
            lobby: Vec::new(),
            buffers: ReceiveBuffers::default(),
            block: BytesMut::new(),
        };
        Self { socket, lobby_has_packets: Notify::new(), state: Mutex::new(state), stats }
    }

    /// A free route, which the lobby owns at first.
    pub fn open_route(self: &Arc<Self>, local_ip: Option<IpAddr>) -> Option<Route> {
        let owners = &mut self.state().owners;
        let number = u16::try_from(owners.iter().position(Option::is_none).unwrap_or(owners.len())).ok()?;
        owners.resize(owners.len().max(usize::from(number) + 1), None);
        let id = RouteId::new(number);
        owners[usize::from(number)] = Some((id, Owner::Lobby));
        Some(Route { id, local_ip, router: self.clone() })
    }

    /// Drains the socket, and swaps the worker's inbox for `empty`.
    pub fn collect(&self, worker: usize, empty: &mut Vec<Packet>) {
        let RoutingState { meter, owners, lobby, workers, buffers, block } = &mut *self.state();
        let mut bytes_in = 0;
        let mut strays = 0;
        let mut limited = 0;
        meter.set_time(Instant::now());
        self.socket.drain(buffers, MAX_PACKETS, |bytes, path, arrived| {
            bytes_in += bytes.len() as u64;
            let header = Header::of(bytes);
            let find = |id: RouteId| owners.get(usize::from(id.number))?.filter(|(known, _)| *known == id);
            let found = header.and_then(Header::route).and_then(find);
            // Senders can be forged, so a connection's packets are not metered here. Its worker can tell which are real.
            let is_limited = found.is_none() && !meter.allows(path.peer.ip());
            let (inbox, limit) = match (found, header) {
                (Some((_, Owner::Worker(worker))), _) => (&mut workers[worker], MAX_PACKETS),
                (Some((_, Owner::Lobby)), _) => (&mut *lobby, MAX_LOBBY_PACKETS),
                (None, header) => (&mut *lobby, lobby_share(header, bytes.len(), is_limited)),
            };
            if inbox.len() >= limit {
                if is_limited {
                    limited += 1;
                } else {
                    strays += 1;
                }
                return;
            }
            let route = found.map(|(id, _)| id.number);
            if block.capacity() < bytes.len() {
                block.reserve(BLOCK_BYTES);
            }
            block.extend_from_slice(bytes);
            inbox.push(Packet { route, path, arrived, bytes: block.split() });
        });
        self.stats.bytes_received.add(bytes_in);
        self.stats.packets_dropped.add(strays);
        self.stats.packets_limited.add(limited);
        std::mem::swap(&mut workers[worker], empty);
        if !lobby.is_empty() {
            self.lobby_has_packets.notify_one();
        }
    }

    pub fn take_lobby_packets(&self) -> Vec<Packet> {
        std::mem::take(&mut self.state().lobby)
    }

    fn state(&self) -> MutexGuard<'_, RoutingState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Route {
    pub fn id(&self) -> RouteId {
        self.id
    }

    pub fn number(&self) -> u16 {
        self.id.number
    }

    /// The way to the client, who is at `peer` now.
    pub fn path_to(&self, peer: SocketAddr) -> Path {
        Path { peer, local_ip: self.local_ip }
    }

    pub fn hand_to(&self, owner: Owner) {
        self.router.state().owners[usize::from(self.number())] = Some((self.id, owner));
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        self.router.state().owners[usize::from(self.number())] = None;
    }
}

/// How full the lobby's inbox may be for it to take a packet that belongs to no connection.
fn lobby_share(header: Option<Header>, length: usize, is_limited: bool) -> usize {
    match header {
        Some(Header::Initial) if !is_limited => MAX_LOBBY_PACKETS,
        // Forged packets may have used up the limit, and must not keep the address's real owner from joining.
        Some(Header::Initial) => SPARE_LOBBY_PACKETS,
        Some(Header::Short(_)) if !is_limited && length >= reset::MIN_PACKET_BYTES => SPARE_LOBBY_PACKETS,
        _ => 0,
    }
}
