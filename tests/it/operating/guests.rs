//! Servers in this process, and clients that each keep themselves going on a thread.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use boresight_client::{Client, CloseCode, Connection, Credential, Event, Options, Profile};
use boresight_server::content::{Rules, Sources};
use boresight_server::host::Venue;
use boresight_server::net::{Claims, Config, Server};

pub const TOKEN_SECRET: &str = "a secret of more than thirty-two bytes";

/// The deadline is for a busy machine. A test that passes never waits for it.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The arena at 20 Hz, which spares the machine.
pub fn venue(rules: &str) -> Venue {
    let rules = Rules::from_toml(&format!("tick_rate = 20\n{rules}")).unwrap();
    Venue::new(Sources::default().load(|default| *default = rules).unwrap())
}

pub fn serve(rules: &str, adjust: impl FnOnce(&mut Config)) -> Server {
    let mut config = Config::new(venue(rules));
    config.listen.set_port(0);
    adjust(&mut config);
    Server::start(config).unwrap()
}

/// The same name always has the same key.
pub fn profile(name: &str) -> Profile {
    Profile::new(name, boresight_transport::quic::fingerprint(name.as_bytes()))
}

pub fn with(name: &str, adjust: impl FnOnce(&mut Profile)) -> Profile {
    let mut profile = profile(name);
    adjust(&mut profile);
    profile
}

pub fn token(subject: &str, adjust: impl FnOnce(&mut Claims)) -> String {
    let mut claims = Claims::new(subject, Duration::from_secs(600));
    adjust(&mut claims);
    claims.sign(TOKEN_SECRET.as_bytes())
}

pub fn bearing(name: &str, token: &str) -> Profile {
    with(name, |profile| profile.credential = Credential::Token(token.to_owned()))
}

pub struct Seen {
    pub connection: Connection,
    pub events: Vec<Event>,
    pub error: Option<String>,
    /// While this is set, it neither sends nor receives, like a process that was killed.
    pub is_frozen: bool,
}

pub struct Guest {
    seen: Arc<Mutex<Seen>>,
    is_leaving: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Guest {
    pub fn knock_with(server: SocketAddr, profile: Profile, options: &Options) -> Self {
        let connection = Connection::open(server, profile, options).unwrap();
        let seen = Arc::new(Mutex::new(Seen { connection, events: Vec::new(), error: None, is_frozen: false }));
        let is_leaving = Arc::<AtomicBool>::default();
        let own = seen.clone();
        let leaves = is_leaving.clone();
        let thread = std::thread::spawn(move || {
            while !leaves.load(Ordering::Relaxed) {
                own.lock().unwrap().attend();
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        Self { seen, is_leaving, thread: Some(thread) }
    }

    pub fn knock(server: SocketAddr, profile: Profile) -> Self {
        Self::knock_with(server, profile, &Options::default())
    }

    /// Joins, and waits to be alive in the match.
    #[track_caller]
    pub fn join(server: SocketAddr, profile: Profile) -> Self {
        let guest = Self::knock(server, profile);
        guest.spawn();
        guest
    }

    #[track_caller]
    pub fn spawn(&self) {
        self.until("it is alive", |client| client.camera().is_some() && !client.scores().is_empty());
    }

    pub fn seen(&self) -> std::sync::MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }

    pub fn client<T>(&self, look: impl FnOnce(&mut Client) -> T) -> T {
        look(self.seen().connection.client_mut())
    }

    #[track_caller]
    pub fn until(&self, what: &str, mut is_so: impl FnMut(&mut Client) -> bool) {
        wait_until(what, || self.client(&mut is_so) || self.seen().error.is_some());
        let error = self.seen().error.clone();
        assert_eq!(error, None, "while waiting until {what}");
    }

    /// Waits for snapshots to go on coming.
    #[track_caller]
    pub fn plays_on(&self) {
        let before = self.client(|client| client.stats().snapshots);
        self.until("snapshots come", |client| client.stats().snapshots > before + 5);
    }

    pub fn names(&self) -> Vec<String> {
        self.client(|client| client.scores().iter().map(|line| line.name.clone()).collect())
    }

    #[track_caller]
    pub fn is_told(&self, words: &str) {
        wait_until(&format!("it is told {words:?}"), || self.seen().error.is_some());
        let error = self.seen().error.clone().unwrap();
        assert!(error.contains(words), "expected {words:?}, got {error:?}");
    }

    #[track_caller]
    pub fn is_closed_with(&self, code: CloseCode) {
        wait_until(&format!("it is closed with {code:?}"), || self.seen().error.is_some());
        let seen = self.seen();
        assert_eq!(seen.connection.close_code(), Some(code), "{:?}", seen.error);
    }
}

impl Seen {
    fn attend(&mut self) {
        if self.is_frozen || self.error.is_some() {
            return;
        }
        match self.connection.receive() {
            Ok(now) => self.connection.client_mut().advance(now),
            Err(error) => self.error = Some(error.to_string()),
        }
        self.connection.send();
        self.events.extend(std::iter::from_fn(|| self.connection.client_mut().poll_event()));
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.is_leaving.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}
