//! The server against a stand-in for the Agones sidecar, which answers as that one's HTTP API is documented to.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use boresight_server::admin::{Agones, AgonesOptions};
use boresight_server::net::Fault;
use serde_json::{Value, json};

use super::guests::{Guest, profile, serve, wait_until};
use super::http::admin_of;
use super::process::{FLOOR_OBJ, Process, get};
use super::running::is_on;

#[derive(Default)]
struct Pod {
    /// Until this is set, calls fail, as they do while the sidecar starts.
    is_up: bool,
    calls_failed: u32,
    state: &'static str,
    annotations: serde_json::Map<String, Value>,
    labels: serde_json::Map<String, Value>,
    /// While this is set, annotations are accepted and only queued.
    queued_annotations: Option<serde_json::Map<String, Value>>,
    players: BTreeSet<String>,
    /// The statuses for the next changes to the list, none of which is made.
    failing_list_changes: Vec<u16>,
    health_pings: u32,
}

struct Sidecar {
    port: u16,
    pod: Arc<Mutex<Pod>>,
}

impl Sidecar {
    fn start(is_up: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let pod = Arc::new(Mutex::new(Pod { is_up, state: "Scheduled", ..Pod::default() }));
        let sidecar = Self { port: listener.local_addr().unwrap().port(), pod: pod.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                _ = answer(&stream, &pod);
            }
        });
        sidecar
    }

    fn pod(&self) -> MutexGuard<'_, Pod> {
        self.pod.lock().unwrap()
    }

    #[track_caller]
    fn becomes(&self, state: &str) {
        wait_until(state, || self.pod().state == state);
    }

    /// Waits for the server to go through this many more rounds.
    fn wait_rounds(&self, rounds: u32) {
        let before = self.pod().health_pings;
        wait_until("rounds pass", || self.pod().health_pings > before + rounds);
    }

    fn allocate(&self, stamp: &str, map: &str) {
        let mut pod = self.pod();
        pod.annotations.insert("agones.dev/last-allocated".into(), stamp.into());
        pod.annotations.insert("boresight/map".into(), map.into());
        pod.state = "Allocated";
    }

    fn serve<'a>(&self, folder: &'a Path, idle: &str) -> Process<'a> {
        std::fs::write(folder.join("floor.obj"), FLOOR_OBJ).unwrap();
        let config = format!("[match]\nmaps = ['arena', 'floor.obj']\n[agones]\nenabled = true\nidle = '{idle}'");
        Process::start(folder, &config, &[("AGONES_SDK_HTTP_PORT", &self.port.to_string())])
    }

    fn options(&self, single_match: bool) -> AgonesOptions {
        AgonesOptions { port: self.port, idle: Duration::from_secs(600), single_match }
    }
}

fn answer(mut stream: &TcpStream, pod: &Mutex<Pod>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body: Option<Value> = serde_json::from_reader(reader.take(length.unwrap_or(0))).ok();
    let pod = &mut *pod.lock().unwrap();
    let mut answer = json!({});
    let mut status = 200;
    if !pod.is_up {
        pod.calls_failed += 1;
        return None;
    }
    match (head.first()?.strip_suffix(" HTTP/1.1")?, body) {
        ("POST /health", Some(_)) => pod.health_pings += 1,
        ("POST /ready", Some(_)) => pod.state = "Ready",
        ("POST /allocate", Some(_)) => pod.state = "Allocated",
        ("POST /shutdown", Some(_)) => pod.state = "Shutdown",
        ("PUT /metadata/annotation", Some(body)) => {
            let annotations = pod.queued_annotations.as_mut().unwrap_or(&mut pod.annotations);
            annotations.insert(format!("agones.dev/sdk-{}", body["key"].as_str()?), body["value"].clone());
        }
        ("PUT /metadata/label", Some(body)) => {
            pod.labels.insert(format!("agones.dev/sdk-{}", body["key"].as_str()?), body["value"].clone());
        }
        (route, _) if route.contains("/lists/") && !pod.failing_list_changes.is_empty() => {
            status = pod.failing_list_changes.remove(0);
        }
        ("POST /v1beta1/lists/players:addValue", Some(body)) => {
            assert!(pod.players.insert(body["value"].as_str()?.into()))
        }
        ("POST /v1beta1/lists/players:removeValue", Some(body)) => assert!(pod.players.remove(body["value"].as_str()?)),
        ("GET /gameserver", None) => {
            answer = json!({
                "object_meta": { "annotations": pod.annotations, "labels": pod.labels },
                "status": { "state": pod.state, "lists": { "players": { "capacity": "64", "values": pod.players } } },
            });
        }
        (route, _) => panic!("the sidecar has no {route}"),
    }
    let answer = answer.to_string();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{answer}\r\n0\r\n\r\n",
        answer.len()
    )
    .ok()
}

#[test]
fn a_server_gets_ready_is_allocated_lists_its_players_and_shuts_down_when_they_have_gone() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(false);
    let server = sidecar.serve(folder.path(), "5s");
    wait_until("it tries again", || sidecar.pod().calls_failed > 1);
    sidecar.pod().is_up = true;
    sidecar.becomes("Ready");
    assert_eq!(sidecar.pod().annotations["agones.dev/sdk-fingerprint"], server.fingerprint);

    sidecar.allocate("first", "floor");
    let [a, b] = ["a", "b"].map(|name| Guest::knock(server.address, profile(name)));
    a.until("it is on the allocation's map", |client| is_on(client, "floor"));
    wait_until("both are listed", || sidecar.pod().players.len() == 2);
    drop(a);
    wait_until("one is listed", || sidecar.pod().players.len() == 1);
    assert_eq!(sidecar.pod().state, "Allocated");
    drop(b);
    server.exits();
    let pod = sidecar.pod();
    assert_eq!((pod.state, pod.players.len()), ("Shutdown", 0));
}

#[test]
fn a_player_who_just_walks_in_allocates_the_server_which_can_end_with_the_match() {
    let server = serve("time_limit_s = 4\n[phases]\nintermission_s = 0.2", |_| ());
    let sidecar = Sidecar::start(true);
    let _agones = Agones::start(&server, sidecar.options(true)).unwrap();
    sidecar.becomes("Ready");
    let guest = Guest::knock(server.address(), profile("a"));
    sidecar.becomes("Allocated");
    guest.is_told("now that the match is over");
    wait_until("it is drained", || server.is_drained());
}

#[test]
fn health_stops_while_the_tick_does() {
    let server = serve("", |_| ());
    let sidecar = Sidecar::start(true);
    let _agones = Agones::start(&server, sidecar.options(false)).unwrap();
    let admin = admin_of(&server);
    let health = || get(admin.address(), "/healthz").status;
    sidecar.becomes("Ready");
    server.inject(Fault::Stall { runner: 0, duration: Duration::from_secs(7) });
    wait_until("it is unhealthy", || health() == 503);
    let pings = sidecar.pod().health_pings;
    let mut pings_while_stalled = pings;
    wait_until("it is healthy again", || {
        let so_far = sidecar.pod().health_pings;
        let is_healthy = health() == 200;
        pings_while_stalled = if is_healthy { pings_while_stalled } else { so_far };
        is_healthy
    });
    // One may have been on its way.
    assert!(pings_while_stalled <= pings + 1);
    wait_until("pings go on", || sidecar.pod().health_pings > pings + 1);
}

#[test]
fn the_allocations_map_holds_until_the_next_allocation() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(true);
    let server = sidecar.serve(folder.path(), "10m");
    sidecar.becomes("Ready");
    for (stamp, map) in [("first", "floor"), ("second", "arena")] {
        sidecar.allocate(stamp, map);
        sidecar.wait_rounds(2);
        for name in ["early", "late"] {
            let guest = Guest::join(server.address, profile(name));
            assert!(guest.client(|client| is_on(client, map)), "{name} is not on {map}");
            drop(guest);
            wait_until("the match has ended", || server.get("/metrics").body.contains("\nboresight_matches 0\n"));
        }
    }
}

#[test]
fn a_server_is_ready_only_once_its_fingerprint_shows() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(true);
    sidecar.pod().queued_annotations = Some(Default::default());
    let server = sidecar.serve(folder.path(), "10m");
    sidecar.wait_rounds(3);
    assert_eq!(sidecar.pod().state, "Scheduled");
    let queued = sidecar.pod().queued_annotations.take().unwrap();
    assert_eq!(queued["agones.dev/sdk-fingerprint"], server.fingerprint);
    sidecar.pod().annotations = queued;
    sidecar.becomes("Ready");
}

#[test]
fn each_allocation_restarts_the_idle_timer() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(true);
    let server = sidecar.serve(folder.path(), "2s");
    sidecar.becomes("Ready");
    // Eight rounds take twice the idle time, and each finds a new allocation.
    let first = sidecar.pod().health_pings;
    wait_until("eight rounds pass", || {
        assert_ne!(sidecar.pod().state, "Shutdown");
        sidecar.allocate(&format!("{:?}", std::time::Instant::now()), "arena");
        sidecar.pod().health_pings > first + 8
    });
    server.exits();
}

#[test]
fn the_player_list_converges_after_refused_and_lost_changes() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(true);
    let server = sidecar.serve(folder.path(), "10m");
    sidecar.pod().players.insert("reserved by the matchmaker".into());
    sidecar.pod().failing_list_changes = vec![500];
    let guest = Guest::join(server.address, profile("a"));
    wait_until("a refused addition is made", || sidecar.pod().players.len() == 2);
    sidecar.pod().failing_list_changes = vec![200];
    drop(guest);
    wait_until("a lost removal is made", || sidecar.pod().players.len() == 1);
    assert!(sidecar.pod().players.contains("reserved by the matchmaker"));
}

#[test]
fn a_draining_server_is_not_picked() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(true);
    let server = sidecar.serve(folder.path(), "10m");
    let _guest = Guest::join(server.address, profile("a"));
    sidecar.becomes("Allocated");
    assert!(sidecar.pod().labels.is_empty());
    server.admin("drain");
    wait_until("it is labelled", || !sidecar.pod().labels.is_empty());
    let label = sidecar.pod().labels.keys().next().unwrap().clone();
    let selector = format!("{{ key: {label}, operator: DoesNotExist }}");
    assert!(include_str!("../../../deploy/allocation.yaml").contains(&selector));
}

#[test]
fn a_ready_server_that_drains_is_ready_no_longer() {
    let server = serve("", |_| ());
    let sidecar = Sidecar::start(true);
    let _agones = Agones::start(&server, sidecar.options(false)).unwrap();
    sidecar.becomes("Ready");
    server.drain(None);
    sidecar.becomes("Allocated");
}
