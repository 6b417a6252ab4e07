//! Clients whose address changes while they play.

use std::time::Duration;

use boresight_client::CloseCode;
use boresight_server::net::Fault;

use super::guests::{Guest, profile, serve, wait_until};
use super::namespace::{in_namespace, run};
use super::process::Process;
use super::relay::Relay;

/// Waits for more than could still be under way, in both directions.
#[track_caller]
fn is_heard_again(guest: &Guest) {
    let before = guest.client(|client| client.stats().commands_on_time);
    guest.until("its commands count", |client| client.stats().commands_on_time > before + 20);
}

#[test]
fn a_connection_follows_a_nat_to_another_port_and_address() {
    let server = serve("", |config| config.limits.exempt.clear());
    let relay = Relay::start(server.address(), "127.0.0.1");
    let guest = Guest::join(relay.address, profile("a"));
    for ip in ["127.0.0.1", "127.0.0.2"] {
        relay.move_to(ip);
        is_heard_again(&guest);
    }
    assert_eq!(server.stats().joins.get(), 1);
}

#[test]
fn a_client_leaves_a_port_from_which_nothing_gets_through() {
    let server = serve("", |_| ());
    let relay = Relay::start(server.address(), "127.0.0.1");
    let guest = Guest::join(relay.address, profile("a"));
    relay.block_the_clients_port();
    is_heard_again(&guest);
    assert_eq!(server.stats().joins.get(), 1);
}

#[test]
fn a_client_whose_own_address_goes_away_plays_on_from_its_new_one() {
    in_namespace(|| {
        let send_from = |ip: &str| {
            run(&format!("ip address add {ip}/32 dev lo"));
            run(&format!("ip route replace local 127.0.0.1 dev lo src {ip} table local"));
        };
        // With the whole range on the device, no address in it could go away.
        run("ip address del 127.0.0.1/8 dev lo");
        run("ip address add 127.0.0.1/32 dev lo");
        send_from("127.0.1.1");
        let server = serve("", |_| ());
        let guest = Guest::join(server.address(), profile("a"));
        send_from("127.0.2.1");
        run("ip address del 127.0.1.1/32 dev lo");
        is_heard_again(&guest);
        assert_eq!(server.stats().joins.get(), 1);
    });
}

#[test]
fn a_client_that_moved_while_the_server_stalled_still_hears_its_goodbye() {
    let mut server = serve("", |_| ());
    let guest = Guest::join(server.address(), profile("a"));
    server.inject(Fault::Stall { runner: 0, duration: Duration::from_secs(4) });
    std::thread::sleep(Duration::from_secs(1));
    server.stop();
    guest.is_closed_with(CloseCode::Shutdown);
}

#[test]
fn moving_dodges_no_ban_of_an_address() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", &[]);
    server.admin("ban --address 127.0.0.2");
    let relay = Relay::start(server.address, "127.0.0.1");
    let arriving = Guest::join(relay.address, profile("arriving"));
    relay.move_to("127.0.0.2");
    arriving.is_closed_with(CloseCode::Banned);

    let relay = Relay::start(server.address, "127.0.0.3");
    let fleeing = Guest::join(relay.address, profile("fleeing"));
    relay.move_to("127.0.0.4");
    wait_until("it is listed at its new address", || server.admin("players").contains("127.0.0.4"));
    server.admin("ban --address 127.0.0.3");
    fleeing.is_closed_with(CloseCode::Banned);
}

#[test]
fn moving_dodges_no_limit_on_connections() {
    let server = serve("", |config| {
        config.limits.exempt.clear();
        config.limits.connections = 1;
    });
    let knock_from = |ip| {
        let relay = Relay::start(server.address(), ip);
        (Guest::knock(relay.address, profile(ip)), relay)
    };
    let (first, first_relay) = knock_from("127.0.0.2");
    first.spawn();
    first_relay.move_to("127.0.0.3");
    is_heard_again(&first);
    for ip in ["127.0.0.2", "127.0.0.3"] {
        let (refused, _relay) = knock_from(ip);
        refused.is_closed_with(CloseCode::RateLimited);
    }

    let (second, second_relay) = knock_from("127.0.0.4");
    second.spawn();
    second_relay.move_to("127.0.0.3");
    second.is_closed_with(CloseCode::RateLimited);
    first_relay.move_to("127.0.0.2");
    is_heard_again(&first);
}
