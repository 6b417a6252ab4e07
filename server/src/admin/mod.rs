//! The admin HTTP API, the metrics, posting results, and Agones.
//!
//! All run on threads of their own, and none can hold up a tick.

mod actions;
mod agones;
mod api;
mod connections;
mod events;
mod metrics;
mod moderation;
mod response;
mod results;
mod routes;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;

use tokio::sync::oneshot;

pub use self::agones::{Agones, AgonesOptions};
use self::api::Api;
pub use self::api::{Reload, Reloaded};
use self::connections::Connections;
pub use self::results::{Backend, BackendError, ResultPoster};
use crate::net::{Secret, Server};

/// For the routes that read or write files.
const MAX_BLOCKING_THREADS: usize = 4;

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
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(MAX_BLOCKING_THREADS)
            .build()?;
        let listener = {
            let _entered = runtime.enter();
            connections::listen(listen)?
        };
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            tracing::warn!(%address, "the admin API is plain HTTP: keep it on a private network");
        }
        let api = Arc::new(Api::new(server, token, reload));
        let (stop, stopped) = oneshot::channel();
        let serve = async move {
            let mut connections = Connections::new(routes::router(api.clone()));
            tokio::select! {
                () = connections.accept(&listener) => {}
                _ = stopped => {}
            }
            drop(listener);
            api.end_streams();
            connections.finish().await;
        };
        let thread = std::thread::Builder::new().name("admin".into()).spawn(move || {
            runtime.block_on(serve);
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
