//! The server's one UDP socket, which never blocks.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::ops::Range;

/// The default of 208 KB overflows between two ticks at a few hundred clients. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;
const PACKETS_PER_CALL: usize = 32;
/// The most that QUIC lets a peer send.
const PACKET_BYTES: usize = 1472;

#[derive(Debug)]
pub struct Socket(UdpSocket);

/// Room for the packets that one call reads.
#[derive(Debug)]
pub struct ReceiveBuffers(Vec<[u8; PACKET_BYTES]>);

/// Packets that wait to leave in one call.
#[derive(Debug, Default)]
pub struct Outgoing {
    bytes: Vec<u8>,
    packets: Vec<(SocketAddr, Range<usize>)>,
}

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let options = socket2::SockRef::from(&socket);
        // A system that refuses large buffers still works with its own.
        _ = options.set_recv_buffer_size(BUFFER_BYTES);
        _ = options.set_send_buffer_size(BUFFER_BYTES);
        #[cfg(target_os = "linux")]
        nix::sys::socket::setsockopt(&socket, nix::sys::socket::sockopt::ReceiveTimestamp, &true)?;
        Ok(Self(socket))
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// A packet that cannot be sent is lost like any other.
    pub fn send(&self, to: SocketAddr, packet: &[u8]) {
        _ = self.0.send_to(packet, to);
    }
}

impl Default for ReceiveBuffers {
    fn default() -> Self {
        Self(vec![[0; PACKET_BYTES]; PACKETS_PER_CALL])
    }
}

impl Outgoing {
    /// Adds a packet. It leaves once there are enough for a call, or at the next [`Self::flush`].
    pub fn push(&mut self, socket: &Socket, to: SocketAddr, packet: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(packet);
        self.packets.push((to, start..self.bytes.len()));
        if self.packets.len() == PACKETS_PER_CALL {
            self.flush(socket);
        }
    }

    pub fn flush(&mut self, socket: &Socket) {
        socket.send_all(self);
        self.bytes.clear();
        self.packets.clear();
    }
}

#[cfg(target_os = "linux")]
mod many_at_once {
    use std::io::{IoSlice, IoSliceMut};
    use std::net::SocketAddr;
    use std::os::fd::AsRawFd;
    use std::time::{Duration, Instant, SystemTime};

    use nix::sys::socket::{ControlMessageOwned, MsgFlags, MultiHeaders, RecvMsg, SockaddrStorage, recvmmsg, sendmmsg};
    use nix::sys::time::TimeVal;

    use super::{Outgoing, PACKETS_PER_CALL, ReceiveBuffers, Socket};

    impl Socket {
        /// Hands over up to `limit` waiting packets, each with its sender and when it reached the machine.
        ///
        /// The socket is read only once a tick. The kernel's time stamps still tell how early each command came, so
        /// clients' buffers need not be a whole tick longer.
        pub fn drain(
            &self,
            buffers: &mut ReceiveBuffers,
            limit: usize,
            mut take: impl FnMut(&[u8], SocketAddr, Instant),
        ) {
            let now = Instant::now();
            let unix_now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            let mut found = Vec::with_capacity(PACKETS_PER_CALL);
            for _ in 0..limit.div_ceil(PACKETS_PER_CALL) {
                // The kernel shortens the lengths in these, so they cannot be used twice.
                let mut headers = MultiHeaders::preallocate(PACKETS_PER_CALL, Some(nix::cmsg_space!(TimeVal)));
                let mut parts: Vec<_> = buffers.0.iter_mut().map(|bag| [IoSliceMut::new(bag)]).collect();
                let messages = recvmmsg(self.0.as_raw_fd(), &mut headers, &mut parts, MsgFlags::empty(), None);
                found.clear();
                found.extend(messages.into_iter().flatten().map(|one| (one.bytes, sender_of(&one), stamp_of(&one))));
                for (bag, &(length, from, stamp)) in buffers.0.iter().zip(&found) {
                    // The stamp is on the wall clock, which may be set; that can only spoil the packets of one tick.
                    let age = stamp.and_then(|stamp| unix_now.checked_sub(stamp)).filter(|age| age.as_secs() < 1);
                    if let Some((bytes, from)) = bag.get(..length).zip(from) {
                        take(bytes, from, age.and_then(|age| now.checked_sub(age)).unwrap_or(now));
                    }
                }
                if found.len() < PACKETS_PER_CALL {
                    break;
                }
            }
        }

        pub(super) fn send_all(&self, outgoing: &Outgoing) {
            let (addresses, parts): (Vec<_>, Vec<_>) = (outgoing.packets.iter())
                .map(|(to, at)| (Some(SockaddrStorage::from(*to)), [IoSlice::new(&outgoing.bytes[at.clone()])]))
                .unzip();
            let mut headers = MultiHeaders::preallocate(parts.len(), None);
            let mut next = 0;
            while next < parts.len() {
                let socket = self.0.as_raw_fd();
                let flags = MsgFlags::empty();
                let sent = sendmmsg(socket, &mut headers, &parts[next..], &addresses[next..], [], flags);
                // A call stops at a packet that cannot be sent. That one is lost, and must not hold up the others.
                next += sent.map_or(0, Iterator::count).max(1);
            }
        }
    }

    fn sender_of(message: &RecvMsg<SockaddrStorage>) -> Option<SocketAddr> {
        let address = message.address?;
        address.as_sockaddr_in().map(|v4| SocketAddr::from(*v4)).or_else(|| Some((*address.as_sockaddr_in6()?).into()))
    }

    fn stamp_of(message: &RecvMsg<SockaddrStorage>) -> Option<Duration> {
        message.cmsgs().ok()?.find_map(|control| match control {
            ControlMessageOwned::ScmTimestamp(time) => {
                Some(Duration::new(time.tv_sec() as u64, time.tv_usec() as u32 * 1000))
            }
            _ => None,
        })
    }
}

#[cfg(not(target_os = "linux"))]
impl Socket {
    /// Hands over up to `limit` waiting packets, each with its sender and the time.
    pub fn drain(
        &self,
        buffers: &mut ReceiveBuffers,
        limit: usize,
        mut take: impl FnMut(&[u8], SocketAddr, std::time::Instant),
    ) {
        for _ in 0..limit {
            match self.0.recv_from(&mut buffers.0[0]) {
                Ok((length, from)) => take(&buffers.0[0][..length], from, std::time::Instant::now()),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier packet could not be delivered.
                Err(_) => {}
            }
        }
    }

    fn send_all(&self, outgoing: &Outgoing) {
        for (to, at) in outgoing.packets.iter() {
            self.send(*to, &outgoing.bytes[at.clone()]);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn packets_come_in_order_past_one_that_cannot_be_sent() {
        let [sender, receiver] = [(); 2].map(|()| Socket::bind(([127, 0, 0, 1], 0).into()).unwrap());
        let to = receiver.address().unwrap();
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
            receiver.drain(&mut ReceiveBuffers::default(), 1000, |bytes, from, _| {
                assert_eq!(from, sender.address().unwrap());
                came.push(bytes.to_vec());
            });
        }
        assert_eq!(came, sent);
    }
}
