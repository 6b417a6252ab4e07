//! The admin HTTP API, the metrics, and Agones. All run on threads of their own, and none can hold up a tick.

mod agones;
mod http;
mod metrics;
mod routes;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

pub use self::agones::{Agones, AgonesOptions};
use self::http::{Request, Response};
use crate::host::Venue;
use crate::net::control::Control;
use crate::net::{Secret, Server};

/// More connections wait in the system's queue.
const MAX_CONNECTIONS: u32 = 128;
const MAX_STREAMS: usize = 16;
const EVENT_PERIOD: Duration = Duration::from_millis(50);
/// How long followers have to take the last events when the server stops.
const LAST_CALL: Duration = Duration::from_secs(1);

/// Reads the rotation anew from its files.
pub type Reload = Box<dyn Fn() -> Result<Vec<Venue>, String> + Send + Sync>;

struct Api {
    control: Arc<Control>,
    address: SocketAddr,
    fingerprint: String,
    token: Secret,
    /// The lock keeps two reloads from finishing out of order.
    reload: std::sync::Mutex<Reload>,
    streams: Semaphore,
    is_stopping: AtomicBool,
}

/// The running API. Dropping it hands out the last events and stops it.
pub struct Admin {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Admin {
    /// Serves the API of `server` at `listen`.
    ///
    /// # Errors
    /// If the address is in use, or not this machine's.
    pub fn start(server: &Server, listen: SocketAddr, token: Secret, reload: Reload) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind(listen)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            tracing::warn!(%address, "the admin API is plain HTTP: keep it on a private network");
        }
        let api = Arc::new(Api {
            control: server.control.clone(),
            address: server.address(),
            fingerprint: server.fingerprint().to_owned(),
            token,
            reload: reload.into(),
            streams: Semaphore::new(MAX_STREAMS),
            is_stopping: AtomicBool::new(false),
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(4).build()?;
        let listener = {
            let _entered = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
        let thread = std::thread::Builder::new().name("admin".into()).spawn(move || {
            let accepting = runtime.spawn(accept(listener, api.clone(), places.clone()));
            runtime.block_on(async {
                _ = stopped.await;
                accepting.abort();
                api.is_stopping.store(true, Ordering::Release);
                _ = timeout(LAST_CALL, places.acquire_many(MAX_CONNECTIONS)).await;
            });
            runtime.shutdown_background();
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Admin {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, api: Arc<Api>, places: Arc<Semaphore>) {
    while let Ok(label) = places.clone().acquire_owned().await {
        // The process may be out of files for the moment.
        let Ok((stream, _)) = listener.accept().await else {
            sleep(EVENT_PERIOD).await;
            continue;
        };
        let api = api.clone();
        tokio::spawn(async move {
            _ = api.serve(&stream).await;
            drop(label);
        });
    }
}

impl Api {
    async fn serve(self: Arc<Self>, stream: &TcpStream) -> io::Result<()> {
        let request = match http::read(stream).await {
            Ok(request) => request,
            Err(refusal) => return refusal.send(stream).await,
        };
        let response = match (request.method.as_str(), request.path.as_str(), &request.bearer) {
            ("GET", "/healthz", _) => self.health(),
            ("GET", "/metrics", _) => metrics::page(&self.control),
            (_, _, None) => Response::error(401, "this needs the admin token, as `Authorization: Bearer TOKEN`"),
            (_, _, Some(token)) if !self.token.is(token) => Response::error(401, "the admin token is wrong"),
            ("GET", "/v1/events", _) => return self.follow(&request, stream).await,
            // Some routes read or write files.
            _ => tokio::task::spawn_blocking(move || self.route(&request).unwrap_or_else(|refusal| refusal)).await?,
        };
        response.send(stream).await
    }

    fn health(&self) -> Response {
        match (self.control.is_healthy(), self.control.is_draining()) {
            (false, _) => Response::error(503, "a worker has stopped ticking"),
            (true, is_draining) => Response::json(&serde_json::json!({ "ok": true, "draining": is_draining })),
        }
    }

    /// Streams the events that follow `?since=N`, or else those from now on.
    async fn follow(&self, request: &Request, stream: &TcpStream) -> io::Result<()> {
        let journal = &self.control.journal;
        let Ok(_place) = self.streams.try_acquire() else {
            return Response::error(503, format!("{MAX_STREAMS} streams are open already")).send(stream).await;
        };
        let since = request.query.split('&').find_map(|pair| pair.strip_prefix("since="));
        let Ok(mut seq) = since.map_or(Ok(journal.last_seq()), str::parse) else {
            return Response::error(400, "`since` is the `seq` of an event").send(stream).await;
        };
        // A number from the future is one of an earlier run, so all of this run is news.
        seq = if seq > journal.last_seq() { 0 } else { seq };
        http::write(stream, (http::head(200, "application/x-ndjson") + "\r\n").as_bytes()).await?;
        while !http::has_hung_up(stream) {
            let is_last_call = self.is_stopping.load(Ordering::Acquire);
            let entries = journal.after(seq);
            let mut lines = Vec::new();
            for entry in &entries {
                serde_json::to_writer(&mut lines, &**entry)?;
                lines.push(b'\n');
                seq = entry.seq;
            }
            match (entries.is_empty(), is_last_call) {
                (false, _) => http::write(stream, &lines).await?,
                (true, false) => sleep(EVENT_PERIOD).await,
                (true, true) => break,
            }
        }
        Ok(())
    }
}
