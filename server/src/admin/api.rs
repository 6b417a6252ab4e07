//! What every route of the admin API can reach.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use boresight_content::ContentError;
use tokio::sync::Semaphore;

use crate::host::Venue;
use crate::net::control::Control;
use crate::net::{Gate, Secret, Server};

pub const MAX_STREAMS: usize = 16;

/// What a reload replaces.
pub struct Reloaded {
    pub venues: Vec<Venue>,
    pub gate: Gate,
    /// The PEM files of a certificate chain and of its key. Without them, the certificate stays.
    pub tls: Option<(PathBuf, PathBuf)>,
}

/// Reads the config and its files anew.
pub type Reload = Box<dyn Fn() -> Result<Reloaded, ContentError> + Send + Sync>;

pub struct Api {
    pub control: Arc<Control>,
    /// The game's address.
    pub address: SocketAddr,
    pub token: Secret,
    /// The lock keeps two reloads from finishing out of order.
    pub reload: Mutex<Reload>,
    /// A permit for each event stream that may still be opened.
    pub streams: Arc<Semaphore>,
    are_streams_ending: AtomicBool,
}

impl Api {
    pub fn new(server: &Server, token: Secret, reload: Reload) -> Self {
        Self {
            control: server.control.clone(),
            address: server.address(),
            token,
            reload: Mutex::new(reload),
            streams: Arc::new(Semaphore::new(MAX_STREAMS)),
            are_streams_ending: AtomicBool::new(false),
        }
    }

    /// Has each event stream end once it has sent all that there is.
    pub fn end_streams(&self) {
        self.are_streams_ending.store(true, Ordering::Release);
    }

    pub fn are_streams_ending(&self) -> bool {
        self.are_streams_ending.load(Ordering::Acquire)
    }
}
