//! One QUIC connection as both ends use it: datagrams and a single stream, on quinn's core and without a socket.

mod window;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_shared::prefetch::prefetch;
use boresight_shared::protocol::MAX_DATAGRAM_BYTES;
use boresight_shared::protocol::close::CloseCode;
use boresight_shared::text::printable;
use bytes::{Buf, Bytes, BytesMut};
use quinn_proto::{
    Connection, ConnectionError, ConnectionHandle, DatagramEvent, Dir, Endpoint, Event, FrameStats, Side, StreamId,
    TransportConfig, VarInt,
};
use sha2::{Digest, Sha256};

/// The name of the protocol in TLS. Versions are compared later, where a mismatch can be explained.
pub const ALPN: &[u8] = b"boresight";
/// Silence for this long ends a connection. It outlasts a 10 s outage with QUIC's backing off.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
/// The TLS exporter label of RFC 9266.
const CHANNEL_BINDING_LABEL: &[u8] = b"EXPORTER-Channel-Binding";
/// The most stream bytes that wait for a peer who does not read them.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closed {
    /// The peer ended it, with this code and reason.
    ByPeer(CloseCode, String),
    /// Nothing came for too long.
    TimedOut,
    /// The peer sent a stateless reset: it does not know the connection.
    Reset,
    /// The handshake or the transport failed.
    Failed(String),
}

/// The transport settings of one side. quinn's defaults suit downloads, and few of them suit a game.
pub fn transport(side: Side) -> Arc<TransportConfig> {
    let receive_window = VarInt::from_u32(if side.is_server() { 16 << 10 } else { 1 << 20 });
    let mut config = TransportConfig::default();
    config
        .congestion_controller_factory(Arc::new(window::DelayWindow::default()))
        .max_concurrent_bidi_streams(u8::from(side.is_server()).into())
        .max_concurrent_uni_streams(0u8.into())
        .receive_window(receive_window)
        .stream_receive_window(receive_window)
        .send_window(1 << 20)
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok())
        .keep_alive_interval(side.is_client().then_some(Duration::from_secs(1)))
        .initial_rtt(Duration::from_millis(100))
        // Packets never pass the 1,200 bytes that QUIC may assume, so a path that shrinks costs nothing.
        .mtu_discovery_config(None)
        .datagram_receive_buffer_size(Some(64 << 10))
        .datagram_send_buffer_size(MAX_DATAGRAM_BYTES + 64);
    Arc::new(config)
}

/// A connection with an endpoint of its own, so that it shares nothing and can move between threads.
pub struct QuicConnection {
    endpoint: Endpoint,
    handle: ConnectionHandle,
    connection: Connection,
    stream: Option<StreamId>,
    readable: bool,
    backlog: VecDeque<Bytes>,
    backlog_bytes: usize,
    closed: Option<Closed>,
    has_connected: bool,
    /// The peer's latest address that has answered from where it claims to be.
    validated_peer: SocketAddr,
}

impl QuicConnection {
    /// Wraps a connection that `endpoint` has just made or accepted.
    pub fn new(endpoint: Endpoint, (handle, connection): (ConnectionHandle, Connection)) -> Self {
        Self {
            endpoint,
            handle,
            stream: None,
            readable: false,
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            closed: None,
            has_connected: false,
            validated_peer: connection.remote_address(),
            connection,
        }
    }

    /// Begins to load what every packet reads on the heap, as far as quinn shows where that is.
    pub fn prefetch_heap(&self) {
        prefetch(self.endpoint.config());
        prefetch(self.connection.congestion_state());
    }

    /// Takes in a UDP packet. It returns false if the packet is not for this connection.
    pub fn receive(&mut self, now: Instant, from: SocketAddr, packet: BytesMut) -> bool {
        match self.endpoint.handle(now, from, None, None, packet, &mut Vec::new()) {
            Some(DatagramEvent::ConnectionEvent(_, event)) => {
                self.connection.handle_event(event);
                // quinn keeps only the latest cause, so a reset that follows would hide the peer's reason.
                if self.connection.is_closed() {
                    self.poll_events();
                }
                return true;
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.endpoint.ignore(incoming),
            Some(DatagramEvent::Response(_)) | None => {}
        }
        false
    }

    /// Like [`Self::receive`], but it returns true only for a packet that the peer made, and that is no copy.
    pub fn receive_authentic(&mut self, now: Instant, from: SocketAddr, packet: BytesMut) -> bool {
        // quinn gives no verdict, but it counts frames only once their packet is decrypted and found to be new.
        let frames_before = self.connection.stats().frame_rx;
        self.receive(now, from, packet) && total(&self.connection.stats().frame_rx) != total(&frames_before)
    }

    /// Runs timers and takes note of what the packets brought. Call it before reading.
    pub fn advance(&mut self, now: Instant) {
        if self.connection.poll_timeout().is_some_and(|due| due <= now) {
            self.connection.handle_timeout(now);
        }
        while let Some(event) = self.connection.poll_endpoint_events() {
            if let Some(answer) = self.endpoint.handle_event(self.handle, event) {
                self.connection.handle_event(answer);
            }
        }
        self.poll_events();
    }

    fn poll_events(&mut self) {
        while let Some(event) = self.connection.poll() {
            match event {
                Event::Connected => {
                    self.has_connected = true;
                    if self.connection.side().is_client() {
                        self.stream = self.connection.streams().open(Dir::Bi);
                    }
                }
                Event::Stream(_) => {
                    self.stream = self.stream.or_else(|| self.connection.streams().accept(Dir::Bi));
                    self.readable = true;
                }
                Event::ConnectionLost { reason } if self.closed.is_none() => self.closed = Some(reason.into()),
                _ => {}
            }
        }
    }

    /// The next datagram that has come.
    pub fn datagram(&mut self) -> Option<Bytes> {
        self.connection.datagrams().recv()
    }

    /// Hands over the stream's bytes that have come, in order.
    pub fn read(&mut self, mut take: impl FnMut(&[u8])) {
        let Some(stream) = self.stream.filter(|_| std::mem::take(&mut self.readable)) else { return };
        if let Ok(mut chunks) = self.connection.recv_stream(stream).read(true) {
            while let Ok(Some(chunk)) = chunks.next(usize::MAX) {
                take(&chunk.bytes);
            }
            // `transmit` runs every tick anyway.
            _ = chunks.finalize();
        }
    }

    /// Sends a datagram. One that finds no room in the window gives way to later ones.
    pub fn send_datagram(&mut self, bytes: &[u8]) {
        // It fails only if the peer takes no datagrams, and such a peer just gets none.
        _ = self.connection.datagrams().send(Bytes::copy_from_slice(bytes), true);
    }

    /// Queues bytes for the stream. A peer that lets too many pile up is dropped.
    pub fn write(&mut self, now: Instant, bytes: &[u8]) {
        if self.backlog_bytes + bytes.len() > MAX_BACKLOG_BYTES {
            return self.close(now, CloseCode::TimedOut, "the stream is not being read");
        }
        self.backlog_bytes += bytes.len();
        self.backlog.push_back(Bytes::copy_from_slice(bytes));
    }

    /// How many bytes wait for room in the stream.
    pub fn backlog_bytes(&self) -> usize {
        self.backlog_bytes
    }

    /// Hands out the UDP packets that are due. `buffer` is scratch space.
    pub fn transmit(&mut self, now: Instant, buffer: &mut Vec<u8>, mut send: impl FnMut(SocketAddr, &[u8])) {
        while let (Some(stream), Some(bytes)) = (self.stream, self.backlog.front_mut()) {
            let Ok(written @ 1..) = self.connection.send_stream(stream).write(bytes) else { break };
            bytes.advance(written);
            self.backlog_bytes -= written;
            self.backlog.pop_front_if(|bytes| bytes.is_empty());
        }
        loop {
            buffer.clear();
            let challenges_before = (!self.is_path_validated()).then(|| self.challenges_sent());
            let Some(packet) = self.connection.poll_transmit(now, 1, buffer) else { break };
            // quinn does not say when a new path is validated, but until then it puts a challenge in each packet.
            let is_unchallenged = challenges_before.is_some_and(|before| before == self.challenges_sent());
            if is_unchallenged && packet.destination == self.peer() {
                self.validated_peer = packet.destination;
            }
            send(packet.destination, &buffer[..packet.size]);
        }
    }

    /// Ends the connection, and tells the peer why.
    pub fn close(&mut self, now: Instant, code: CloseCode, reason: &str) {
        self.connection.close(now, code.number().into(), Bytes::copy_from_slice(reason.as_bytes()));
    }

    /// Why the peer or the network ended the connection, if one did.
    pub fn closed(&self) -> Option<&Closed> {
        self.closed.as_ref()
    }

    /// Whether either side has ended the connection.
    pub fn is_closed(&self) -> bool {
        self.connection.is_closed()
    }

    /// Whether the connection has ended and has nothing more to say.
    pub fn is_drained(&self) -> bool {
        self.connection.is_drained()
    }

    /// Whether the TLS handshake is still under way.
    pub fn is_handshaking(&self) -> bool {
        self.connection.is_handshaking()
    }

    /// Whether the handshake has succeeded, and the connection has not ended since.
    pub fn is_established(&self) -> bool {
        self.has_connected && !self.is_closed()
    }

    /// A value that only the two ends of this TLS session know, once it is established.
    pub fn channel_binding(&self) -> Option<[u8; 32]> {
        let mut binding = [0; 32];
        let session = self.is_established().then(|| self.connection.crypto_session())?;
        session.export_keying_material(&mut binding, CHANNEL_BINDING_LABEL, &[]).ok()?;
        Some(binding)
    }

    /// Tells the server at once that the client sends from a new socket.
    pub fn local_address_changed(&mut self) {
        self.connection.local_address_changed();
    }

    /// False from a migration until the peer has shown that it receives at its new address.
    pub fn is_path_validated(&self) -> bool {
        self.validated_peer == self.peer()
    }

    /// The peer's address.
    pub fn peer(&self) -> SocketAddr {
        self.connection.remote_address()
    }

    /// QUIC's smoothed round trip.
    pub fn rtt(&self) -> Duration {
        self.connection.rtt()
    }

    fn challenges_sent(&self) -> u64 {
        self.connection.stats().frame_tx.path_challenge
    }
}

/// The frames of which nearly every packet has one.
fn total(frames: &FrameStats) -> u64 {
    frames.datagram + frames.acks + frames.stream + frames.ping + frames.path_response + frames.connection_close
}

impl From<ConnectionError> for Closed {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::ApplicationClosed(close) => Self::ByPeer(
                CloseCode::from_number(close.error_code.into()),
                printable(&String::from_utf8_lossy(&close.reason)),
            ),
            ConnectionError::TimedOut => Self::TimedOut,
            ConnectionError::Reset => Self::Reset,
            ConnectionError::ConnectionClosed(close)
                if close.error_code == quinn_proto::TransportErrorCode::CONNECTION_REFUSED =>
            {
                Self::ByPeer(
                    CloseCode::RateLimited,
                    "too many handshakes have come from this address; try again shortly".to_owned(),
                )
            }
            ConnectionError::TransportError(error) if !error.reason.is_empty() => {
                // rustls puts these words before a verifier's own.
                Self::Failed(printable(error.reason.trim_start_matches("unexpected error: ")))
            }
            other => Self::Failed(printable(&other.to_string())),
        }
    }
}

/// The SHA-256 of a certificate, by which a client can know a server that no authority vouches for.
pub fn fingerprint(certificate: &[u8]) -> [u8; 32] {
    Sha256::digest(certificate).into()
}

/// The cryptography of both ends.
// rustls would rather have post-quantum key exchange, whose library needs CMake to build.
#[allow(deprecated)]
pub fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    let mut provider = rustls::crypto::ring::default_provider();
    // AES-128 is what QUIC's own first packets use, and takes fewer rounds than the AES-256 that rustls prefers.
    provider.cipher_suites.sort_by_key(|suite| suite.suite() != rustls::CipherSuite::TLS13_AES_128_GCM_SHA256);
    Arc::new(provider)
}
