//! A UDP relay on loopback. It stands where a NAT would, between one client and a server.

use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub struct Relay {
    /// What the client connects to.
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

struct State {
    inside: UdpSocket,
    outside: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    /// A port of the client's from which nothing gets through.
    blocked: Option<SocketAddr>,
    last_from_client: Vec<u8>,
}

impl Relay {
    /// The server sees the client at the address `ip`.
    pub fn start(server: SocketAddr, ip: &str) -> Self {
        let inside = bind("127.0.0.1");
        let address = inside.local_addr().unwrap();
        let state =
            State { inside, outside: bind(ip), server, client: None, blocked: None, last_from_client: Vec::new() };
        let state = Arc::new(Mutex::new(state));
        let weak = Arc::downgrade(&state);
        std::thread::spawn(move || {
            while let Some(state) = weak.upgrade() {
                state.lock().unwrap().forward();
                std::thread::sleep(Duration::from_millis(2));
            }
        });
        Self { address, state }
    }

    /// The server sees the client at a new port of `ip` from now on, and the old port is gone.
    pub fn move_to(&self, ip: &str) {
        self.state().outside = bind(ip);
    }

    pub fn block_the_clients_port(&self) {
        let mut state = self.state();
        state.blocked = state.client;
    }

    pub fn last_from_client(&self) -> Vec<u8> {
        self.state().last_from_client.clone()
    }

    /// Sends the server a packet from the very address and port at which it sees the client.
    pub fn inject(&self, packet: &[u8]) {
        let state = self.state();
        _ = state.outside.send_to(packet, state.server);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl State {
    fn forward(&mut self) {
        let mut bytes = [0; 2048];
        while let Ok((length, from)) = self.inside.recv_from(&mut bytes) {
            if self.blocked != Some(from) {
                self.client = Some(from);
                self.last_from_client = bytes[..length].to_vec();
                _ = self.outside.send_to(&bytes[..length], self.server);
            }
        }
        while let Ok(length) = self.outside.recv(&mut bytes) {
            if let Some(client) = self.client.filter(|_| self.client != self.blocked) {
                _ = self.inside.send_to(&bytes[..length], client);
            }
        }
    }
}

fn bind(ip: &str) -> UdpSocket {
    let socket = UdpSocket::bind((ip, 0)).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}
