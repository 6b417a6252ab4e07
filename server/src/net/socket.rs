//! The server's one UDP socket, which never blocks.

use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::time::Instant;

use socket2::{Domain, Type};

/// The default of 208 KB overflows between two ticks at a few hundred clients. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;
const PACKETS_PER_CALL: usize = 32;
/// The most that QUIC lets a peer send.
const PACKET_BYTES: usize = 1472;

#[derive(Debug)]
pub struct Socket {
    udp: UdpSocket,
    address: SocketAddr,
}

/// The two ends of a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    pub peer: SocketAddr,
    /// The address that the peer asked, if the socket has several. The peer takes replies from no other.
    pub local_ip: Option<IpAddr>,
}

/// Room for the packets that one call reads.
#[derive(Debug)]
pub struct ReceiveBuffers(Vec<[u8; PACKET_BYTES]>);

/// Packets that wait to leave in one call.
#[derive(Debug, Default)]
pub struct Outgoing {
    bytes: Vec<u8>,
    packets: Vec<(Path, Range<usize>)>,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            // Systems differ in their default. One that has no dual stack still serves IPv6.
            _ = socket.set_only_v6(false);
        }
        socket.set_nonblocking(true)?;
        // A system that refuses large buffers still works with its own.
        _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        _ = socket.set_send_buffer_size(BUFFER_BYTES);
        #[cfg(target_os = "linux")]
        system::ask_for_control_messages(&socket, address)?;
        socket.bind(&address.into())?;
        let udp = UdpSocket::from(socket);
        Ok(Self { address: udp.local_addr()?, udp })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    /// The server's end of `path`.
    pub fn local_address(&self, path: Path) -> SocketAddr {
        SocketAddr::new(path.local_ip.unwrap_or(self.address.ip()), self.address.port())
    }

    /// A packet that cannot be sent is lost like any other.
    pub fn send(&self, path: Path, packet: &[u8]) {
        self.send_all(packet, &[(path, 0..packet.len())]);
    }

    /// Hands over up to `limit` waiting packets, each with its path and when it reached the machine.
    pub fn drain(&self, buffers: &mut ReceiveBuffers, limit: usize, take: impl FnMut(&[u8], Path, Instant)) {
        system::receive(&self.udp, &mut buffers.0, limit, take);
    }

    /// All `packets` leave from the same address.
    fn send_all(&self, bytes: &[u8], packets: &[(Path, Range<usize>)]) {
        system::send(&self.udp, bytes, packets);
    }
}

impl Default for ReceiveBuffers {
    fn default() -> Self {
        Self(vec![[0; PACKET_BYTES]; PACKETS_PER_CALL])
    }
}

impl Outgoing {
    /// Adds a packet. It leaves once there are enough for a call, or at the next [`Self::flush`].
    pub fn push(&mut self, socket: &Socket, path: Path, packet: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(packet);
        self.packets.push((path, start..self.bytes.len()));
        if self.packets.len() == PACKETS_PER_CALL {
            self.flush(socket);
        }
    }

    pub fn flush(&mut self, socket: &Socket) {
        // One call has one source address. The sort is stable, so each peer's packets stay in order.
        self.packets.sort_by_key(|(path, _)| path.local_ip);
        for packets in self.packets.chunk_by(|(one, _), (next, _)| one.local_ip == next.local_ip) {
            socket.send_all(&self.bytes, packets);
        }
        self.bytes.clear();
        self.packets.clear();
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    //! One packet a call. The system picks the address that a reply leaves from.

    use super::*;

    pub fn receive(
        socket: &UdpSocket,
        buffers: &mut [[u8; PACKET_BYTES]],
        limit: usize,
        mut take: impl FnMut(&[u8], Path, Instant),
    ) {
        for _ in 0..limit {
            match socket.recv_from(&mut buffers[0]) {
                Ok((length, peer)) => take(&buffers[0][..length], Path { peer, local_ip: None }, Instant::now()),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier packet could not be delivered.
                Err(_) => {}
            }
        }
    }

    pub fn send(socket: &UdpSocket, bytes: &[u8], packets: &[(Path, Range<usize>)]) {
        for (path, at) in packets {
            _ = socket.send_to(&bytes[at.clone()], path.peer);
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    //! Many packets a call, each with the address that it was sent to or is to leave from.

    use std::io::{IoSlice, IoSliceMut};
    use std::os::fd::AsRawFd;
    use std::time::{Duration, SystemTime};

    use nix::libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
    use nix::sys::socket::{
        ControlMessage, ControlMessageOwned, MsgFlags, MultiHeaders, RecvMsg, SockaddrStorage, recvmmsg, sendmmsg,
        setsockopt, sockopt,
    };
    use nix::sys::time::TimeVal;

    use super::*;

    /// What the kernel says of one packet.
    struct Envelope {
        length: usize,
        peer: Option<SocketAddr>,
        local_ip: Option<IpAddr>,
        unix_time: Option<Duration>,
    }

    /// The socket is read only once a tick. The kernel's time stamps still tell how early each command came, so
    /// clients' buffers need not be a whole tick longer.
    pub fn ask_for_control_messages(socket: &socket2::Socket, address: SocketAddr) -> nix::Result<()> {
        setsockopt(socket, sockopt::ReceiveTimestamp, &true)?;
        let is_wildcard = address.ip().to_canonical().is_unspecified();
        match address {
            SocketAddr::V4(_) => setsockopt(socket, sockopt::Ipv4PacketInfo, &is_wildcard),
            // This covers IPv4 packets too, whose addresses come mapped.
            SocketAddr::V6(_) => setsockopt(socket, sockopt::Ipv6RecvPacketInfo, &is_wildcard),
        }
    }

    pub fn receive(
        socket: &UdpSocket,
        buffers: &mut [[u8; PACKET_BYTES]],
        limit: usize,
        mut take: impl FnMut(&[u8], Path, Instant),
    ) {
        let now = Instant::now();
        let unix_now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let mut envelopes = Vec::with_capacity(PACKETS_PER_CALL);
        for _ in 0..limit.div_ceil(PACKETS_PER_CALL) {
            // The kernel shortens the lengths in these, so they cannot be used twice.
            let mut headers = MultiHeaders::preallocate(PACKETS_PER_CALL, Some(nix::cmsg_space!(TimeVal, in6_pktinfo)));
            let mut parts: Vec<_> = buffers.iter_mut().map(|buffer| [IoSliceMut::new(buffer)]).collect();
            let messages = recvmmsg(socket.as_raw_fd(), &mut headers, &mut parts, MsgFlags::empty(), None);
            envelopes.clear();
            envelopes.extend(messages.into_iter().flatten().map(|message| envelope_of(&message)));
            for (buffer, envelope) in buffers.iter().zip(&envelopes) {
                let Some((bytes, peer)) = buffer.get(..envelope.length).zip(envelope.peer) else { continue };
                // The stamp is on the wall clock, which may be set; that can only spoil the packets of one tick.
                let age = envelope.unix_time.and_then(|time| unix_now.checked_sub(time));
                let arrived = age.filter(|age| age.as_secs() < 1).and_then(|age| now.checked_sub(age));
                take(bytes, Path { peer, local_ip: envelope.local_ip }, arrived.unwrap_or(now));
            }
            if envelopes.len() < PACKETS_PER_CALL {
                break;
            }
        }
    }

    pub fn send(socket: &UdpSocket, bytes: &[u8], packets: &[(Path, Range<usize>)]) {
        match packets.first().and_then(|(path, _)| path.local_ip) {
            None => send_with(socket, bytes, packets, &[], None),
            Some(IpAddr::V4(ip)) => {
                let source = in_addr { s_addr: u32::from_ne_bytes(ip.octets()) };
                let info = in_pktinfo { ipi_ifindex: 0, ipi_spec_dst: source, ipi_addr: in_addr { s_addr: 0 } };
                let control = [ControlMessage::Ipv4PacketInfo(&info)];
                send_with(socket, bytes, packets, &control, Some(nix::cmsg_space!(in_pktinfo)));
            }
            Some(IpAddr::V6(ip)) => {
                let info = in6_pktinfo { ipi6_addr: in6_addr { s6_addr: ip.octets() }, ipi6_ifindex: 0 };
                let control = [ControlMessage::Ipv6PacketInfo(&info)];
                send_with(socket, bytes, packets, &control, Some(nix::cmsg_space!(in6_pktinfo)));
            }
        }
    }

    fn send_with(
        socket: &UdpSocket,
        bytes: &[u8],
        packets: &[(Path, Range<usize>)],
        control: &[ControlMessage],
        control_space: Option<Vec<u8>>,
    ) {
        let peers: Vec<_> = packets.iter().map(|(path, _)| Some(SockaddrStorage::from(path.peer))).collect();
        let parts: Vec<_> = packets.iter().map(|(_, at)| [IoSlice::new(&bytes[at.clone()])]).collect();
        let mut headers = MultiHeaders::preallocate(parts.len(), control_space);
        let mut next = 0;
        while next < parts.len() {
            let flags = MsgFlags::empty();
            let sent = sendmmsg(socket.as_raw_fd(), &mut headers, &parts[next..], &peers[next..], control, flags);
            // A call stops at a packet that cannot be sent. That one is lost, and must not hold up the others.
            next += sent.map_or(0, Iterator::count).max(1);
        }
    }

    fn envelope_of(message: &RecvMsg<SockaddrStorage>) -> Envelope {
        let peer = message.address.as_ref().and_then(socket_address_of);
        let mut envelope = Envelope { length: message.bytes, peer, local_ip: None, unix_time: None };
        for control in message.cmsgs().into_iter().flatten() {
            match control {
                ControlMessageOwned::ScmTimestamp(time) => {
                    envelope.unix_time = Some(Duration::new(time.tv_sec() as u64, time.tv_usec() as u32 * 1000));
                }
                ControlMessageOwned::Ipv4PacketInfo(info) => {
                    envelope.local_ip = Some(info.ipi_spec_dst.s_addr.to_ne_bytes().into());
                }
                ControlMessageOwned::Ipv6PacketInfo(info) => envelope.local_ip = Some(info.ipi6_addr.s6_addr.into()),
                _ => {}
            }
        }
        envelope
    }

    fn socket_address_of(address: &SockaddrStorage) -> Option<SocketAddr> {
        address.as_sockaddr_in().map(|v4| SocketAddr::from(*v4)).or_else(|| Some((*address.as_sockaddr_in6()?).into()))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn packets_come_in_order_past_one_that_cannot_be_sent() {
        let [sender, receiver] = [(); 2].map(|()| Socket::bind(([127, 0, 0, 1], 0).into()).unwrap());
        let to = Path { peer: receiver.address().unwrap(), local_ip: None };
        let mut outgoing = Outgoing::default();
        let sent: Vec<_> = (1..=100).map(|number| vec![number; number.into()]).collect();
        for packet in &sent {
            outgoing.push(&sender, to, packet);
            if packet[0] % 10 == 0 {
                outgoing.push(&sender, to, &[0; 70_000]);
            }
        }
        outgoing.flush(&sender);
        let mut came = Vec::new();
        let deadline = Instant::now() + Duration::from_secs(5);
        while came.len() < sent.len() && Instant::now() < deadline {
            receiver.drain(&mut ReceiveBuffers::default(), 1000, |bytes, path, _| {
                assert_eq!(path.peer, sender.address().unwrap());
                came.push(bytes.to_vec());
            });
        }
        assert_eq!(came, sent);
    }
}
