//! Tells the Agones sidecar how the server is doing, and follows what it says.
//!
//! Each round compares what the sidecar knows with what is so. A call that fails is simply due again in the next.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use minreq::Method;
use serde_json::{Value, json};

use crate::net::Server;
use crate::net::control::Control;

const PERIOD: Duration = Duration::from_millis(500);
const CALL_DEADLINE_S: u64 = 2;
/// A crowd that joins at once is listed over several rounds, so that health is never late.
const LISTING_TIME: Duration = Duration::from_secs(1);
/// An allocation may name the map in this annotation.
const MAP_ANNOTATION: &str = "boresight/map";

/// How a server behaves in a fleet.
#[derive(Clone, Copy, Debug)]
pub struct AgonesOptions {
    /// The sidecar's HTTP port on loopback.
    pub port: u16,
    /// An allocated server that is empty for this long shuts down.
    pub idle: Duration,
    /// Whether it shuts down after the first match that reaches its limit.
    pub single_match: bool,
}

/// The link to the sidecar. Dropping it tells Agones that the server has shut down.
pub struct Agones(Option<(Sender<()>, JoinHandle<()>)>);

struct Sidecar {
    control: Arc<Control>,
    options: AgonesOptions,
    fingerprint: String,
    is_ready: bool,
    /// Set once it is allocated: when it last had anybody in it.
    busy_at: Option<Instant>,
    listed: BTreeSet<String>,
}

impl Agones {
    /// Begins to report. The sidecar need not be there yet.
    ///
    /// # Errors
    /// If the system gives no thread.
    pub fn start(server: &Server, options: AgonesOptions) -> io::Result<Self> {
        let control = server.control.clone();
        let fingerprint = server.fingerprint().to_owned();
        if options.single_match {
            control.drain_after_a_match();
        }
        let mut sidecar =
            Sidecar { control, options, fingerprint, is_ready: false, busy_at: None, listed: BTreeSet::new() };
        let (stop, stopped) = channel();
        let thread = std::thread::Builder::new().name("agones".into()).spawn(move || {
            let mut was_failing = false;
            loop {
                let failure = sidecar.round().err();
                if let Some(cause) = failure.as_ref().filter(|_| !was_failing) {
                    tracing::warn!(cause, "a call to the Agones sidecar failed, and will be tried again");
                }
                was_failing = failure.is_some();
                if stopped.recv_timeout(PERIOD) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            if let Err(cause) = sidecar.post("/shutdown").or_else(|_| sidecar.post("/shutdown")) {
                tracing::warn!(cause, "Agones could not be told of the shutdown");
            }
        })?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for Agones {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

impl Sidecar {
    fn round(&mut self) -> Result<(), String> {
        // Silence is how Agones learns that a server hangs.
        if !self.control.is_healthy() {
            return Ok(());
        }
        self.post("/health")?;
        let game_server = self.call(Method::Get, "/gameserver", None)?;
        let state = game_server["status"]["state"].as_str().unwrap_or_default();
        if !self.is_ready {
            let fingerprint = json!({ "key": "fingerprint", "value": self.fingerprint });
            self.call(Method::Put, "/metadata/annotation", Some(fingerprint))?;
            // Ready would undo an allocation.
            if state != "Allocated" {
                self.post("/ready")?;
            }
            self.is_ready = true;
        }
        let reports = self.control.reports();
        match (state, self.busy_at) {
            ("Shutdown", _) => self.control.drain(None),
            ("Allocated", None) => self.begin_allocation(&game_server["object_meta"]["annotations"]),
            // Somebody came without an allocation, and must not be scaled away.
            ("Ready", None) if !reports.is_empty() => self.post("/allocate")?,
            (_, Some(_)) if !reports.is_empty() => self.busy_at = Some(Instant::now()),
            (_, Some(busy_at)) if busy_at.elapsed() >= self.options.idle => self.control.drain(None),
            _ => {}
        }
        let players = reports.iter().flat_map(|report| &report.clients).filter(|client| !client.spectator);
        self.list(&players.map(|client| client.identity.clone()).collect())
    }

    fn begin_allocation(&mut self, annotations: &Value) {
        tracing::info!("Agones has allocated this server");
        self.busy_at = Some(Instant::now());
        let Some(map) = annotations[MAP_ANNOTATION].as_str() else { return };
        let is_on_another = self.control.reports().iter().any(|report| !report.map.eq_ignore_ascii_case(map));
        if let Err(cause) = self.control.map_command(map, None, is_on_another).and_then(|it| self.control.send(it)) {
            tracing::warn!(cause, "the allocation's map cannot be played");
        }
    }

    fn list(&mut self, players: &BTreeSet<String>) -> Result<(), String> {
        let began = Instant::now();
        let gone = self.listed.difference(players).map(|identity| ("removeValue", identity.clone()));
        let changes: Vec<_> =
            gone.chain(players.difference(&self.listed).map(|new| ("addValue", new.clone()))).collect();
        for (verb, identity) in changes.into_iter().take_while(|_| began.elapsed() < LISTING_TIME) {
            let path = format!("/v1beta1/lists/players:{verb}");
            let answer = self.send(Method::Post, &path, Some(json!({ "value": identity })))?;
            // The list may be full, or missing from the Fleet. Asking again would change nothing.
            if answer.status_code != 200 {
                tracing::warn!(status = answer.status_code, path, "Agones did not change the player list");
            }
            if !self.listed.remove(&identity) {
                self.listed.insert(identity);
            }
        }
        Ok(())
    }

    fn post(&self, path: &str) -> Result<(), String> {
        self.call(Method::Post, path, Some(json!({}))).map(drop)
    }

    fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, String> {
        match self.send(method, path, body)? {
            answer if answer.status_code == 200 => Ok(serde_json::from_slice(answer.as_bytes()).unwrap_or_default()),
            answer => Err(format!("{path}: status {}", answer.status_code)),
        }
    }

    fn send(&self, method: Method, path: &str, body: Option<Value>) -> Result<minreq::Response, String> {
        let request = minreq::Request::new(method, format!("http://127.0.0.1:{}{path}", self.options.port));
        let request = request.with_timeout(CALL_DEADLINE_S).with_max_redirects(0);
        let request = body.into_iter().fold(request, |request, body| {
            request.with_header("Content-Type", "application/json").with_body(body.to_string())
        });
        request.send().map_err(|error| format!("{path}: {error}"))
    }
}
