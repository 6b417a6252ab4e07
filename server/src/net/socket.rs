//! The server's one UDP socket, which never blocks.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Instant;

/// The default of 208 KB overflows between two ticks at a few hundred clients. The system may grant less.
const BUFFER_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub struct Socket(UdpSocket);

/// A packet's length, its sender and when it reached the machine.
pub type Received = (usize, SocketAddr, Instant);

impl Socket {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let options = socket2::SockRef::from(&socket);
        // A system that refuses large buffers still works with its own.
        _ = options.set_recv_buffer_size(BUFFER_BYTES);
        _ = options.set_send_buffer_size(BUFFER_BYTES);
        #[cfg(unix)]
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

    /// Hands over up to `limit` waiting packets.
    ///
    /// The socket is read only once a tick. The kernel's time stamps still tell how early each command came, so
    /// clients' buffers need not be a whole tick longer.
    #[cfg(unix)]
    pub fn drain(&self, limit: usize, mut take: impl FnMut(&[u8], SocketAddr, Instant)) {
        use std::os::fd::AsRawFd;
        use std::time::{Duration, SystemTime};

        use nix::sys::socket::{ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg};

        let (now, unix_now) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let (mut bytes, mut control) = ([0; 2048], [0; 64]);
        let receive = |bytes: &mut [u8], control: &mut [u8]| -> Option<Received> {
            let mut parts = [io::IoSliceMut::new(bytes)];
            let message =
                recvmsg::<SockaddrStorage>(self.0.as_raw_fd(), &mut parts, Some(control), MsgFlags::empty()).ok()?;
            let stamp = message.cmsgs().into_iter().flatten().find_map(|control| match control {
                ControlMessageOwned::ScmTimestamp(time) => {
                    Some(Duration::new(time.tv_sec() as u64, time.tv_usec() as u32 * 1000))
                }
                _ => None,
            });
            // The stamp is on the wall clock, which may be set; that can only spoil the packets of one tick.
            let age = stamp.and_then(|stamp| unix_now.checked_sub(stamp)).filter(|age| age.as_secs() < 1);
            let address = message.address?;
            let from = address
                .as_sockaddr_in()
                .map(|v4| SocketAddr::from(*v4))
                .or_else(|| Some((*address.as_sockaddr_in6()?).into()))?;
            Some((message.bytes, from, age.and_then(|age| now.checked_sub(age)).unwrap_or(now)))
        };
        for _ in 0..limit {
            let Some((length, from, at)) = receive(&mut bytes, &mut control) else { break };
            take(&bytes[..length], from, at);
        }
    }

    /// Hands over up to `limit` waiting packets.
    #[cfg(not(unix))]
    pub fn drain(&self, limit: usize, mut take: impl FnMut(&[u8], SocketAddr, Instant)) {
        let mut bytes = [0; 2048];
        for _ in 0..limit {
            match self.0.recv_from(&mut bytes).map(|(length, from)| -> Received { (length, from, Instant::now()) }) {
                Ok((length, from, at)) => take(&bytes[..length], from, at),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier packet could not be delivered.
                Err(_) => {}
            }
        }
    }
}
