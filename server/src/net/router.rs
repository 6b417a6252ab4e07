//! Sorts the socket's packets into one inbox for each worker and one for the lobby.
//!
//! No thread waits on the socket. Each worker drains it when its tick is due, which saves a wake-up for every packet.
//! A connection ID begins with its connection's route number, so sorting needs no QUIC state.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::BytesMut;
use quinn_proto::{ConnectionId, ConnectionIdGenerator, RandomConnectionIdGenerator};
use tokio::sync::Notify;

use super::limits::{Limits, PacketMeter};
use super::socket::{ReceiveBuffers, Socket};
use super::stats::Stats;

const ID_BYTES: usize = 8;
/// The most packets that wait for one thread, and that are read in one go.
const MAX_PACKETS: usize = 16_384;
const MAX_LOBBY_PACKETS: usize = 2048;
/// Packets are cut from blocks of this size, to save an allocation each.
const BLOCK_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub struct Packet {
    /// `None` for the first packets of a handshake, whose connection ID the client chose.
    pub route: Option<u16>,
    pub from: SocketAddr,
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
    owners: Vec<Option<Owner>>,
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
    number: u16,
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
    pub fn open_route(self: &Arc<Self>) -> Option<Route> {
        let owners = &mut self.state().owners;
        let number = u16::try_from(owners.iter().position(Option::is_none).unwrap_or(owners.len())).ok()?;
        owners.resize(owners.len().max(usize::from(number) + 1), None);
        owners[usize::from(number)] = Some(Owner::Lobby);
        Some(Route { number, router: self.clone() })
    }

    /// Drains the socket, and swaps the worker's inbox for `empty`.
    pub fn collect(&self, worker: usize, empty: &mut Vec<Packet>) {
        let RoutingState { meter, owners, lobby, workers, buffers, block } = &mut *self.state();
        let mut bytes_in = 0;
        let mut strays = 0;
        let mut limited = 0;
        meter.set_time(Instant::now());
        self.socket.drain(buffers, MAX_PACKETS, |bytes, from, arrived| {
            bytes_in += bytes.len() as u64;
            if !meter.allows(from.ip()) {
                limited += 1;
                return;
            }
            let route = route_of(bytes);
            let (inbox, limit) = match route.map_or(Some(Owner::Lobby), |route| *owners.get(usize::from(route))?) {
                Some(Owner::Worker(worker)) => (&mut workers[worker], MAX_PACKETS),
                Some(Owner::Lobby) => (&mut *lobby, MAX_LOBBY_PACKETS),
                None => (&mut *lobby, 0),
            };
            if inbox.len() >= limit {
                strays += 1;
                return;
            }
            if block.capacity() < bytes.len() {
                block.reserve(BLOCK_BYTES);
            }
            block.extend_from_slice(bytes);
            inbox.push(Packet { route, from, arrived, bytes: block.split() });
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
    pub fn number(&self) -> u16 {
        self.number
    }

    pub fn hand_to(&self, owner: Owner) {
        self.router.state().owners[usize::from(self.number)] = Some(owner);
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        self.router.state().owners[usize::from(self.number)] = None;
    }
}

fn route_of(packet: &[u8]) -> Option<u16> {
    const LONG_HEADER: u8 = 0x80;
    const LONG_TYPE: u8 = 0x30;
    match *packet {
        [first, high, low, ..] if first & LONG_HEADER == 0 => Some(u16::from_be_bytes([high, low])),
        [first, _, _, _, _, _, high, low, ..] if first & LONG_TYPE != 0 => Some(u16::from_be_bytes([high, low])),
        _ => None,
    }
}

/// Makes the connection IDs of one route.
pub struct RouteIds(pub u16);

impl ConnectionIdGenerator for RouteIds {
    fn generate_cid(&mut self) -> ConnectionId {
        let random = RandomConnectionIdGenerator::new(ID_BYTES - 2).generate_cid();
        ConnectionId::new(&[&self.0.to_be_bytes(), &*random].concat())
    }

    fn cid_len(&self) -> usize {
        ID_BYTES
    }

    fn cid_lifetime(&self) -> Option<Duration> {
        None
    }
}
