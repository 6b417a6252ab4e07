//! The server against a stand-in for the Agones sidecar, which answers as that one's HTTP API is documented to.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use boresight_server::admin::{Admin, Agones, AgonesOptions};
use boresight_server::net::{Fault, Secret};
use serde_json::{Value, json};

use super::guests::{Guest, profile, serve, wait_until};
use super::process::{FLOOR_OBJ, Process, get};
use super::running::is_on;

#[derive(Default)]
struct Pod {
    /// Until this is set, calls fail, as they do while the sidecar starts.
    is_up: bool,
    calls_failed: u32,
    state: &'static str,
    annotations: serde_json::Map<String, Value>,
    players: BTreeSet<String>,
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

    fn options(&self, single_match: bool) -> AgonesOptions {
        AgonesOptions { port: self.port, idle: Duration::from_secs(600), single_match }
    }
}

fn answer(mut stream: &TcpStream, pod: &Mutex<Pod>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body: Option<Value> = serde_json::from_reader(reader.take(length.unwrap_or(0))).ok();
    let pod = &mut *pod.lock().unwrap();
    let mut answer = json!({});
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
            pod.annotations.insert(format!("agones.dev/sdk-{}", body["key"].as_str()?), body["value"].clone());
        }
        ("POST /v1beta1/lists/players:addValue", Some(body)) => assert!(pod.players.insert(body["value"].to_string())),
        ("POST /v1beta1/lists/players:removeValue", Some(body)) => {
            assert!(pod.players.remove(&body["value"].to_string()))
        }
        ("GET /gameserver", None) => {
            answer = json!({ "object_meta": { "annotations": pod.annotations }, "status": { "state": pod.state } });
        }
        (route, _) => panic!("the sidecar has no {route}"),
    }
    let answer = answer.to_string();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{answer}\r\n0\r\n\r\n",
        answer.len()
    )
    .ok()
}

#[test]
fn a_server_gets_ready_is_allocated_lists_its_players_and_shuts_down_when_they_have_gone() {
    let folder = tempfile::tempdir().unwrap();
    let sidecar = Sidecar::start(false);
    std::fs::write(folder.path().join("floor.obj"), FLOOR_OBJ).unwrap();
    let config = "[match]\nmaps = ['arena', 'floor.obj']\n[agones]\nenabled = true\nidle = '5s'";
    let server = Process::start(folder.path(), config, &[("AGONES_SDK_HTTP_PORT", &sidecar.port.to_string())]);
    wait_until("it tries again", || sidecar.pod().calls_failed > 1);
    sidecar.pod().is_up = true;
    sidecar.becomes("Ready");
    assert_eq!(sidecar.pod().annotations["agones.dev/sdk-fingerprint"], server.fingerprint);

    sidecar.pod().annotations.insert("boresight/map".into(), "floor".into());
    sidecar.pod().state = "Allocated";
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
    let listen = "127.0.0.1:0".parse().unwrap();
    let admin = Admin::start(&server, listen, Secret::new("unused"), Box::new(|| Ok(Vec::new()))).unwrap();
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
