//! The admin API's connections: a bounded number of them, each with one request.
//!
//! At the limit, a new connection replaces the oldest that has not shown the token. So stalled connections can
//! neither keep a health check waiting nor break an event stream.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

/// For a request's head to come, for its body to come, and for a batch of events to be taken.
pub const DEADLINE: Duration = Duration::from_secs(5);
/// For a request's head, and again for its body.
pub const MAX_REQUEST_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
const MAX_CONNECTIONS: usize = 256;
/// The system's queue of connections. When it is full, a client's next try comes a second later.
const BACKLOG: u32 = 1024;
const ACCEPT_RETRY: Duration = Duration::from_millis(50);
/// How long clients have to take the last events and answers when the server stops.
const STOP_DEADLINE: Duration = Duration::from_secs(1);
const TIMED_OUT: &[u8] = b"HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/// Whether a connection is spared when room is made. Each request carries its connection's as an extension.
#[derive(Clone, Default)]
pub struct Priority(Arc<AtomicBool>);

impl Priority {
    pub fn set_high(&self, is_high: bool) {
        self.0.store(is_high, Ordering::Relaxed);
    }

    fn is_high(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

struct Connection {
    task: JoinHandle<()>,
    priority: Priority,
}

pub struct Connections {
    router: Router,
    /// The oldest comes first.
    open: Vec<Connection>,
}

/// Call this within a runtime.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restarted server gets its port back at once. On Windows, the option would let two servers share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    if address.is_ipv6() {
        // Systems differ in their default. One that has no dual stack still serves IPv6.
        _ = socket2::SockRef::from(&socket).set_only_v6(false);
    }
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

impl Connections {
    pub fn new(router: Router) -> Self {
        Self { router, open: Vec::new() }
    }

    /// Serves whoever connects, until the future is dropped.
    pub async fn accept(&mut self, listener: &TcpListener) {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // The process may be out of file descriptors for the moment.
                sleep(ACCEPT_RETRY).await;
                continue;
            };
            self.make_room();
            let priority = Priority::default();
            let task = tokio::spawn(serve(stream, self.router.clone(), priority.clone()));
            self.open.push(Connection { task, priority });
            // A request that has already come is read before the connections behind it can push it out.
            tokio::task::yield_now().await;
        }
    }

    /// Waits a moment for the open connections to end.
    pub async fn finish(self) {
        let all_ended = async {
            for connection in self.open {
                _ = connection.task.await;
            }
        };
        _ = timeout(STOP_DEADLINE, all_ended).await;
    }

    fn make_room(&mut self) {
        self.open.retain(|connection| !connection.task.is_finished());
        if self.open.len() >= MAX_CONNECTIONS {
            let oldest = self.open.iter().position(|connection| !connection.priority.is_high());
            self.open.remove(oldest.unwrap_or(0)).task.abort();
        }
    }
}

async fn serve(mut stream: TcpStream, router: Router, priority: Priority) {
    let service = TowerToHyperService::new(router.layer(Extension(priority)));
    let served = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(DEADLINE)
        .max_header_size(MAX_REQUEST_BYTES)
        .max_headers(MAX_HEADERS)
        .keep_alive(false)
        // Probes made with netcat close their sending side before they read the answer.
        .half_close(true)
        .title_case_headers(true)
        .serve_connection(TokioIo::new(&mut stream), service)
        .await;
    if served.is_err_and(|error| error.is_timeout()) {
        _ = stream.try_write(TIMED_OUT);
    }
}
