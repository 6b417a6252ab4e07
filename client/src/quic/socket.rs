//! A client's UDP socket, which never blocks, and notices when its address is gone.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

/// A socket that is connected to one server, so that the system reports a port on which nobody listens.
pub(super) struct Socket {
    udp: UdpSocket,
    is_broken: bool,
}

pub(super) enum Received {
    /// With its length.
    Packet(usize),
    /// The network says that nobody listens. Anyone can forge that.
    Refusal,
    Nothing,
}

impl Socket {
    /// Takes a new port, at the address from which the system reaches `server` now.
    pub(super) fn open(server: SocketAddr) -> io::Result<Self> {
        let any: SocketAddr =
            if server.is_ipv4() { (Ipv4Addr::UNSPECIFIED, 0).into() } else { (Ipv6Addr::UNSPECIFIED, 0).into() };
        let udp = UdpSocket::bind(any)?;
        udp.connect(server)?;
        udp.set_nonblocking(true)?;
        Ok(Self { udp, is_broken: false })
    }

    pub(super) fn receive(&self, bytes: &mut [u8]) -> Received {
        match self.udp.recv(bytes).map_err(|error| error.kind()) {
            Ok(length) => Received::Packet(length),
            Err(ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset) => Received::Refusal,
            Err(_) => Received::Nothing,
        }
    }

    /// A packet that cannot be sent is lost like any other.
    pub(super) fn send(&mut self, packet: &[u8]) {
        self.is_broken = self.udp.send(packet).is_err_and(|error| means_no_route(error.kind()));
    }

    /// Whether the last packet found its address or its network gone.
    pub(super) fn is_broken(&self) -> bool {
        self.is_broken
    }
}

/// Systems differ in what they report for a source address that is gone.
fn means_no_route(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::AddrNotAvailable
            | ErrorKind::BrokenPipe
            | ErrorKind::HostUnreachable
            | ErrorKind::InvalidInput
            | ErrorKind::NetworkDown
            | ErrorKind::NetworkUnreachable
            | ErrorKind::NotConnected
    )
}
