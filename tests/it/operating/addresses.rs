//! Servers that listen on every address, and names that have several.

use std::net::{SocketAddr, UdpSocket};
use std::path::Path;

use boresight_server::net::Server;

use super::guests::{Guest, profile, serve};
use super::namespace::{in_namespace, run};
use super::process::Process;
use crate::command::{json, printed_in};

fn listening_on(address: &str) -> Server {
    serve("", |config| {
        config.listen = address.parse().unwrap();
        // Now each handshake begins with a retry, which has to leave from the right address too.
        config.limits.exempt.clear();
    })
}

/// Has one player at each of the server's addresses, all at once, until the server stops.
fn play_at(mut server: Server, ips: &[&str]) {
    let port = server.address().port();
    let guests: Vec<_> =
        ips.iter().map(|ip| Guest::join(SocketAddr::new(ip.parse().unwrap(), port), profile(ip))).collect();
    for guest in &guests {
        guest.plays_on();
    }
    server.stop();
    for guest in &guests {
        guest.is_told("shutting down");
    }
}

fn use_hosts_file(folder: &Path, text: &str) {
    let path = folder.join("hosts");
    std::fs::write(&path, text).unwrap();
    run(&format!("mount --bind {} /etc/hosts", path.display()));
}

#[test]
fn replies_leave_from_the_address_that_was_asked() {
    in_namespace(|| play_at(listening_on("0.0.0.0:0"), &["127.0.0.2", "127.0.0.1", "127.0.0.3"]));
}

#[test]
fn the_ipv6_wildcard_is_dual_stack_whatever_the_system_prefers() {
    in_namespace(|| {
        std::fs::write("/proc/sys/net/ipv6/bindv6only", "1").unwrap();
        play_at(listening_on("[::]:0"), &["::1", "127.0.0.1", "127.0.0.2"]);
    });
}

#[test]
fn a_swarm_tries_every_address_of_a_name() {
    in_namespace(|| {
        let folder = tempfile::tempdir().unwrap();
        use_hosts_file(folder.path(), "127.0.0.1 game.test\n127.0.0.2 game.test\n::1 game.test\n");
        let server = listening_on("[::1]:0");
        let port = server.address().port();
        // One address refuses, one swallows packets, and the last has the server.
        let _silent = UdpSocket::bind(("127.0.0.2", port)).unwrap();
        let report = json(&format!("swarm game.test:{port} --bots 2 --duration 5s --json"));
        assert_eq!(report["connected"], 2, "{report}");
        assert_eq!(report["servers"][0]["name"], server.address().to_string());
    });
}

#[test]
fn the_admin_command_tries_every_address_of_a_name() {
    in_namespace(|| {
        let folder = tempfile::tempdir().unwrap();
        use_hosts_file(folder.path(), "127.0.0.2 game.test\n::1 game.test\n");
        let server = Process::start(folder.path(), "[admin]\nlisten = '[::1]:0'", &[]);
        let command = format!("admin status --json --config server.toml --admin game.test:{}", server.admin.port());
        assert!(printed_in(folder.path(), &command).contains("capacity"));
    });
}
