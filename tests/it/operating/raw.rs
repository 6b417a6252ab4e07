//! A client below the protocol.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Instant;

use boresight_client::Trust;
use boresight_shared::protocol::messages::{Hello, ServerMessage};
use boresight_shared::protocol::stream::Frames;
use boresight_shared::rng::Seed;
use boresight_transport::quic::{Closed, QuicConnection};
use quinn_proto::{Endpoint, EndpointConfig};

use super::guests::wait_until;

/// A QUIC connection that says only what a test has it say.
pub struct Raw {
    socket: UdpSocket,
    pub pipe: QuicConnection,
    frames: Frames,
    /// A hello to send once the handshake gives a channel binding.
    player: Option<u64>,
}

impl Raw {
    /// Sends the first packet of a handshake.
    pub fn open(server: SocketAddr) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut endpoint = Endpoint::new(Arc::new(EndpointConfig::default()), None, false, None);
        let config = Trust::Loopback.quic_config(server).unwrap();
        let connection = endpoint.connect(Instant::now(), config, server, "boresight").unwrap();
        let mut raw = Self {
            socket,
            pipe: QuicConnection::new(endpoint, connection),
            frames: Frames::new(8 << 20),
            player: None,
        };
        raw.attend();
        raw
    }

    pub fn saying(server: SocketAddr, bytes: &[u8]) -> Self {
        let mut raw = Self::open(server);
        raw.pipe.write(Instant::now(), bytes);
        raw
    }

    /// Says a true hello, as the player with this number.
    pub fn joining(server: SocketAddr, player: u64) -> Self {
        Self { player: Some(player), ..Self::open(server) }
    }

    pub fn attend(&mut self) -> &mut Self {
        let now = Instant::now();
        let mut bytes = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut bytes) {
            self.pipe.receive(now, from, bytes[..length].into());
        }
        self.pipe.advance(now);
        if let Some(binding) = self.pipe.channel_binding()
            && let Some(number) = self.player.take()
        {
            self.pipe.write(now, &Hello::bound(format!("raw-{number}"), Seed::from_number(number), &binding).frame());
        }
        self.pipe.read(|bytes| self.frames.push(bytes));
        self.pipe.transmit(now, &mut Vec::new(), |to, packet| _ = self.socket.send_to(packet, to));
        self
    }

    pub fn next_message(&mut self) -> ServerMessage {
        let mut message = None;
        wait_until("a message comes", || {
            message = self.attend().frames.next_message().unwrap();
            message.is_some()
        });
        message.unwrap()
    }

    pub fn last_words(&mut self) -> String {
        wait_until("it is closed", || self.attend().pipe.closed().is_some());
        match self.pipe.closed() {
            Some(Closed::ByPeer(_, words)) => words.clone(),
            other => panic!("closed without words: {other:?}"),
        }
    }
}
