//! Sorts the socket's packets into one inbox for each worker and one for the lobby.
//!
//! No thread waits on the socket. Each worker drains it when its tick is due, which saves a wake-up for every packet.
//! It keeps its own packets and passes on the others. Nothing here has a lock, so a worker that stands still holds up
//! no other.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use bytes::BytesMut;
use crossbeam_queue::SegQueue;
use tokio::sync::Notify;

use super::connection_id::{Header, RouteId};
use super::limits::{Limits, PacketMeter};
use super::reset;
use super::route_table::{Owner, RouteTable};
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

/// Packets that wait for one thread. Workers that add at the same moment can each pass its limit by one.
type Inbox = SegQueue<Packet>;

#[derive(Debug)]
pub struct Router {
    pub socket: Socket,
    pub lobby_has_packets: Notify,
    routes: RouteTable,
    meter: PacketMeter,
    lobby: Inbox,
    workers: Vec<Inbox>,
    stats: Arc<Stats>,
}

/// One worker's own means of reading the socket.
#[derive(Debug)]
pub struct Intake {
    worker: usize,
    buffers: ReceiveBuffers,
    block: BytesMut,
}

/// One connection's place in the router. Dropping it frees the number.
#[derive(Debug)]
pub struct Route {
    id: RouteId,
    /// The address that the client asked.
    local_ip: Option<IpAddr>,
    router: Arc<Router>,
}

impl Intake {
    pub fn new(worker: usize) -> Self {
        Self { worker, buffers: ReceiveBuffers::default(), block: BytesMut::new() }
    }
}

impl Router {
    pub fn new(socket: Socket, workers: usize, limits: Limits, stats: Arc<Stats>) -> Self {
        Self {
            socket,
            lobby_has_packets: Notify::new(),
            routes: RouteTable::default(),
            meter: PacketMeter::new(limits, Instant::now()),
            lobby: Inbox::new(),
            workers: std::iter::repeat_with(Inbox::new).take(workers).collect(),
            stats,
        }
    }

    /// A free route, which the lobby owns at first.
    pub fn open_route(self: &Arc<Self>, local_ip: Option<IpAddr>) -> Option<Route> {
        Some(Route { id: self.routes.open()?, local_ip, router: self.clone() })
    }

    /// Adds to `own` the packets that other workers have read for this one, and then those in the socket.
    pub fn collect(&self, intake: &mut Intake, own: &mut Vec<Packet>) {
        let Intake { worker, buffers, block } = intake;
        own.extend(take_waiting(&self.workers[*worker]));
        let mut bytes_in = 0;
        self.socket.drain(buffers, MAX_PACKETS, |bytes, path, arrived| {
            bytes_in += bytes.len() as u64;
            let header = Header::of(bytes);
            let found = header.and_then(Header::route).and_then(|id| Some((id.number, self.routes.owner_of(id)?)));
            let (route, owner) = found.unzip();
            let mut copy = || Packet { route, path, arrived, bytes: cut_from(block, bytes) };
            // Senders can be forged, so a connection's packets are not metered here. Its worker can tell which are real.
            let is_limited = found.is_none() && !self.meter.allows(path.peer.ip(), arrived);
            let (inbox, limit) = match owner {
                Some(Owner::Worker(owner)) if owner == *worker => return own.push(copy()),
                Some(Owner::Worker(other)) => (&self.workers[other], MAX_PACKETS),
                Some(Owner::Lobby) => (&self.lobby, MAX_LOBBY_PACKETS),
                None => (&self.lobby, lobby_share(header, bytes.len(), is_limited)),
            };
            if inbox.len() < limit {
                inbox.push(copy());
            } else if is_limited {
                self.stats.packets_limited.add(1);
            } else {
                self.stats.packets_dropped.add(1);
            }
        });
        self.stats.bytes_received.add(bytes_in);
        if !self.lobby.is_empty() {
            self.lobby_has_packets.notify_one();
        }
    }

    pub fn take_lobby_packets(&self) -> Vec<Packet> {
        take_waiting(&self.lobby).collect()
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
        self.router.routes.assign(self.id, owner);
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        self.router.routes.free(self.id);
    }
}

/// Leaves what is added meanwhile, so that a flood cannot keep the reader here.
fn take_waiting(inbox: &Inbox) -> impl Iterator<Item = Packet> {
    (0..inbox.len()).map_while(|_| inbox.pop())
}

fn cut_from(block: &mut BytesMut, bytes: &[u8]) -> BytesMut {
    if block.capacity() < bytes.len() {
        block.reserve(BLOCK_BYTES);
    }
    block.extend_from_slice(bytes);
    block.split()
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

#[cfg(test)]
mod tests {
    use std::net::UdpSocket;
    use std::time::Duration;

    use quinn_proto::ConnectionIdGenerator;

    use super::*;

    #[test]
    fn a_worker_gets_its_packets_in_order_whichever_worker_read_them() {
        let socket = Socket::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let client = UdpSocket::bind("127.0.0.1:0").unwrap();
        client.connect(socket.address().unwrap()).unwrap();
        let router = Arc::new(Router::new(socket, 2, Limits::default(), Arc::default()));
        let routes = [0, 1].map(|worker| {
            let route = router.open_route(None).unwrap();
            route.hand_to(Owner::Worker(worker));
            route
        });
        let mut workers = [0, 1].map(|worker| (Intake::new(worker), Vec::new()));

        for number in 0..60 {
            for route in &routes {
                client.send(&[&[0x40], &route.id().generate_cid()[..], &[number]].concat()).unwrap();
            }
            let (intake, own) = &mut workers[usize::from(number % 3 == 0)];
            router.collect(intake, own);
        }

        let deadline = Instant::now() + Duration::from_secs(5);
        for ((mut intake, mut own), route) in workers.into_iter().zip(&routes) {
            while own.len() < 60 && Instant::now() < deadline {
                router.collect(&mut intake, &mut own);
            }
            assert!(own.iter().all(|packet| packet.route == Some(route.number())));
            assert!(own.iter().filter_map(|packet| packet.bytes.last().copied()).eq(0..60));
        }
    }
}
