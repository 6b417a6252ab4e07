//! A client's UDP socket, which never blocks, and notices when its address is gone.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

/// A socket that is connected to one server, so that the system reports a port on which nobody listens.
pub(super) struct Socket {
    udp: UdpSocket,
    is_broken: bool,
}

pub(super) enum Received {
    Packet {
        length: usize,
        /// How long it has waited in the socket, where the system tells.
        age: Duration,
    },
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
        system::ask_for_time_stamps(&udp);
        Ok(Self { udp, is_broken: false })
    }

    pub(super) fn receive(&self, bytes: &mut [u8]) -> Received {
        match system::receive(&self.udp, bytes).map_err(|error| error.kind()) {
            Ok((length, age)) => Received::Packet { length, age },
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

#[cfg(not(target_os = "linux"))]
mod system {
    use super::*;

    pub fn ask_for_time_stamps(_: &UdpSocket) {}

    pub fn receive(udp: &UdpSocket, bytes: &mut [u8]) -> io::Result<(usize, Duration)> {
        Ok((udp.recv(bytes)?, Duration::ZERO))
    }
}

#[cfg(target_os = "linux")]
mod system {
    //! A client that reads once a tick would take a snapshot's wait in the socket for the link's delay, and buffer
    //! against it. The kernel's time stamps tell when each one really came.

    use std::io::IoSliceMut;
    use std::os::fd::AsRawFd;
    use std::time::SystemTime;

    use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg, setsockopt, sockopt};

    use super::*;

    /// Room for one time stamp, aligned as a control message's header has to be.
    #[repr(align(8))]
    struct ControlBuffer([u8; 64]);

    pub fn ask_for_time_stamps(udp: &UdpSocket) {
        // Without them, a packet counts as come when it is read.
        _ = setsockopt(udp, sockopt::ReceiveTimestamp, &true);
    }

    pub fn receive(udp: &UdpSocket, bytes: &mut [u8]) -> io::Result<(usize, Duration)> {
        let mut control = ControlBuffer([0; 64]);
        let mut parts = [IoSliceMut::new(bytes)];
        let message = recvmsg::<()>(udp.as_raw_fd(), &mut parts, Some(&mut control.0), MsgFlags::empty())?;
        let age = message.cmsgs().into_iter().flatten().find_map(|control| {
            let ControlMessageOwned::ScmTimestamp(time) = control else { return None };
            let stamp = Duration::new(time.tv_sec() as u64, time.tv_usec() as u32 * 1000);
            SystemTime::UNIX_EPOCH.elapsed().ok()?.checked_sub(stamp)
        });
        Ok((message.bytes, age.unwrap_or_default()))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_packet_tells_how_long_it_has_waited() {
        let server = UdpSocket::bind("127.0.0.1:0").unwrap();
        let socket = Socket::open(server.local_addr().unwrap()).unwrap();
        let wait = Duration::from_millis(20);
        // The kernel takes a moment to begin stamping.
        let has_waited = (0..50).any(|_| {
            server.send_to(b"snapshot", socket.udp.local_addr().unwrap()).unwrap();
            std::thread::sleep(wait);
            matches!(socket.receive(&mut [0; 16]), Received::Packet { length: 8, age } if age >= wait / 2)
        });
        assert!(has_waited);
    }
}
