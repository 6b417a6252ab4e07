//! A server that is killed and started again at once.

use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use boresight_client::Error;
use serde_json::Value;

use super::guests::{Guest, profile, serve, wait_until};
use super::process::get;
use crate::command::json;

/// `boresight serve`, which is killed when this is dropped.
struct Killable {
    address: SocketAddr,
    admin: SocketAddr,
    child: Child,
}

impl Killable {
    fn start(folder: &Path, port: u16) -> Self {
        let arguments =
            format!("serve --listen 127.0.0.1:{port} --admin 127.0.0.1:0 --tick-rate 20 --duration 2m --json");
        let mut command = Command::new(env!("CARGO_BIN_EXE_boresight"));
        command.current_dir(folder).args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let listening: Value = serde_json::from_str(&line).unwrap();
        let address_of = |key: &str| listening[key].as_str().unwrap().parse().unwrap();
        Self { address: address_of("address"), admin: address_of("admin"), child }
    }

    fn restart(self, folder: &Path) -> Self {
        let port = self.address.port();
        drop(self);
        Self::start(folder, port)
    }

    #[track_caller]
    fn wait_for_players(&self, count: usize) {
        let line = format!("\nboresight_players {count}\n");
        wait_until("the players are in", || get(self.admin, "/metrics").body.contains(&line));
    }
}

impl Drop for Killable {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn a_client_learns_of_a_restart_without_timing_out_and_reconnects() {
    let folder = tempfile::tempdir().unwrap();
    let server = Killable::start(folder.path(), 0);
    let guest = Guest::join(server.address, profile("a"));
    let killed = Instant::now();
    let server = server.restart(folder.path());
    // The newcomer takes the route that the old connection had.
    let newcomer = Guest::join(server.address, profile("b"));
    guest.is_told(&Error::Lost.to_string());
    assert!(killed.elapsed() < Duration::from_secs(18), "it waited for the idle timeout");

    let mut seen = guest.seen();
    seen.connection.reconnect(None).unwrap();
    seen.error = None;
    drop(seen);
    guest.spawn();
    newcomer.until("they meet", |client| client.scores().len() == 2);
}

#[test]
fn a_swarm_rejoins_a_restarted_server() {
    let folder = tempfile::tempdir().unwrap();
    let server = Killable::start(folder.path(), 0);
    let arguments = format!("swarm {} --bots 3 --duration 15s --timeout 12s --json", server.address);
    let swarm = std::thread::spawn(move || json(&arguments));
    server.wait_for_players(3);
    std::thread::sleep(Duration::from_secs(1));
    let server = server.restart(folder.path());
    server.wait_for_players(3);
    let report = swarm.join().unwrap();
    assert_eq!(report["runs"][0]["ended"], "finished");
    assert_eq!(report["connected"], 3);
}

#[test]
fn a_reset_is_smaller_than_its_cause_and_causes_no_other() {
    let server = serve("", |_| ());
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server.address()).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let answer_to = |packet: &[u8]| {
        let mut bytes = [0; 2048];
        socket.send(packet).unwrap();
        let length = socket.recv(&mut bytes).unwrap();
        bytes[..length].to_vec()
    };
    let token_of = |reset: &[u8]| reset[reset.len() - 16..].to_vec();
    for length in [29, 100, 1200] {
        let reset = answer_to(&vec![0x41; length]);
        assert!(reset.len() < 29, "{} bytes answer {length}", reset.len());
        // Answers come in order, so one to the reset would come in place of the one that is expected.
        socket.send(&reset).unwrap();
        assert_eq!(token_of(&answer_to(&vec![0x41; length])), token_of(&reset));
    }
}
