//! Packets that carry a player's source address, and are not the player's.

use std::time::Duration;

use boresight_server::net::Server;

use super::guests::{Guest, profile, serve, wait_until};
use super::relay::Relay;

fn limited_to(packets_per_s: u32) -> Server {
    serve("", |config| {
        config.limits.exempt.clear();
        config.limits.packets_per_s = packets_per_s;
    })
}

/// Sends the server 10,000 copies, over four seconds, of what `forge` makes of one of the player's packets.
fn assert_is_heard_through(forge: impl FnOnce(&mut Vec<u8>)) {
    let server = limited_to(100);
    let relay = Relay::start(server.address(), "127.0.0.1");
    let player = Guest::join(relay.address, profile("a"));
    player.plays_on();
    let mut packet = relay.last_from_client();
    forge(&mut packet);
    let on_time = || player.client(|client| client.stats().commands_on_time);
    let before = on_time();
    let ticks_before = server.stats().ticks.get();
    for _ in 0..400 {
        for _ in 0..25 {
            relay.inject(&packet);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let heard = on_time() - before;
    let ticks = server.stats().ticks.get() - ticks_before;
    // A player whose limit is used up is heard in about one tick of ten.
    assert!(heard * 3 > ticks, "it was heard in {heard} of {ticks} ticks");
}

#[test]
fn a_guessed_connection_id_does_not_silence_a_player() {
    assert_is_heard_through(|packet| packet[3..].fill(0));
}

#[test]
fn an_overheard_connection_id_does_not_silence_a_player() {
    assert_is_heard_through(|packet| packet[9..].fill(0));
}

#[test]
fn copies_of_its_own_packet_do_not_silence_a_player() {
    assert_is_heard_through(|_| ());
}

#[test]
fn a_players_own_packets_are_still_limited() {
    let server = limited_to(10);
    let _player = Guest::knock(server.address(), profile("a"));
    wait_until("it has joined", || server.stats().joins.get() == 1);
    wait_until("its packets are dropped", || server.stats().packets_limited.get() > 20);
}
