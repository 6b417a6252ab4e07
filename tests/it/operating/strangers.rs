//! Clients that stall, die or speak another protocol, and addresses that are taken or empty.

use std::net::UdpSocket;
use std::time::{Duration, Instant};

use boresight_server::net::{Config, Server};
use boresight_shared::protocol::messages::{ClientMessage, Hello, ServerMessage};
use boresight_shared::protocol::stream;
use boresight_shared::rng::Seed;

use super::guests::{Guest, profile, serve, venue, wait_until};
use super::raw::Raw;

/// Whether this thread has waited for a core more than three times as long as it has had one.
fn is_starved() -> bool {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let times: Vec<u64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    matches!(times[..], [ran, waited, ..] if waited > 3 * ran)
}

fn hello(number: u64) -> Vec<u8> {
    Hello::new(format!("raw-{number}"), Seed::from_number(number)).frame()
}

#[test]
fn a_port_in_use_and_a_server_that_is_not_there_are_named() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let mut config = Config::new(venue(""));
    config.listen = address;
    let refusal = Server::start(config).unwrap_err().to_string();
    assert!(refusal.contains(&format!("cannot listen on {address}")) && refusal.contains("in use"), "{refusal}");
    // First it swallows packets. Connected to itself, it has the system refuse them.
    Guest::knock(address, profile("a")).is_told(&format!("no server answers at {address}"));
    taken.connect(address).unwrap();
    Guest::knock(address, profile("a")).is_told(&format!("no server answers at {address}"));
}

#[test]
fn another_protocol_or_no_hello_is_named() {
    let server = serve("", |_| ());
    let mut newer = hello(1);
    newer[8..12].copy_from_slice(&999u32.to_le_bytes());
    let words = Raw::saying(server.address(), &newer).last_words();
    assert!(words.contains("protocol version") && words.contains("the client has 999"), "{words}");
    assert!(Raw::saying(server.address(), &stream::frame(&"GET /")).last_words().contains("not a Boresight hello"));
    assert_eq!(Raw::open(server.address()).last_words(), "no hello came in time");
}

#[test]
fn a_stream_that_is_not_read_ends_its_connection() {
    let server = serve("", |_| ());
    let mut raw = Raw::open(server.address());
    raw.pipe.write(Instant::now(), &vec![0; 16 << 20]);
    assert!(!raw.pipe.is_closed());
    raw.pipe.write(Instant::now(), &[0]);
    assert!(raw.pipe.is_closed());
}

#[test]
fn a_client_killed_at_any_stage_gives_its_slot_back_while_others_play_on() {
    let server = serve("", |config| {
        config.max_players = 5;
        config.timeout = Duration::from_secs(4);
        config.reconnect = Duration::from_secs(1);
    });
    let address = server.address();
    let honest = Guest::join(server.address(), profile("honest"));
    let player = Guest::join(address, profile("killed"));
    let _in_the_handshake = Raw::open(address);
    let mut before_its_hello = Raw::saying(address, &hello(0)[..10]);
    wait_until("the handshake is done", || !before_its_hello.attend().pipe.is_handshaking());
    let _welcomed_fetching_and_ready = [1, 2, 3].map(|stage| {
        let mut raw = Raw::joining(address, stage);
        let ServerMessage::Welcome(welcome) = raw.next_message() else { panic!("no welcome") };
        if stage > 1 {
            let say = if stage == 2 { ClientMessage::WantLevel } else { ClientMessage::Ready };
            raw.pipe.write(Instant::now(), &stream::frame(&say(welcome.match_id)));
            raw.next_message();
        }
        raw
    });
    player.seen().is_frozen = true;
    assert!(server.occupancy().0 > 1 && server.stats().handshakes_pending() > 0);

    wait_until("all are gone", || server.occupancy() == (1, 0) && server.stats().handshakes_pending() == 0);
    honest.until("it is alone", |client| client.scores().len() == 1);
    let _successors = ["a", "b", "c", "d"].map(|name| Guest::join(address, profile(name)));
    honest.plays_on();
}

#[test]
fn five_hundred_joins_at_once_leave_the_tick_alone_and_a_real_one_gets_in() {
    let server = serve("", |config| {
        config.matches = 4;
        config.max_players = 100;
    });
    let address = server.address();
    let stats = server.stats();
    let honest = Guest::join(address, profile("honest"));
    let ticks_before = stats.ticks.get();
    let late_before = stats.ticks_late.get();
    // A third stall after one packet, a third before their hello, and a third join.
    let mut crowd: Vec<_> = (0..500)
        .map(|number| if number % 3 == 2 { Raw::joining(address, number) } else { Raw::saying(address, &[9]) })
        .collect();
    let mut real = Guest::knock(address, profile("real"));
    wait_until("all who said hello are in", || {
        for (number, raw) in (0..).zip(&mut crowd).filter(|(number, _)| number % 3 > 0) {
            // A busy machine may not give 500 handshakes their CPU within the hello's deadline.
            if raw.attend().pipe.is_closed() && number % 3 == 2 {
                *raw = Raw::joining(address, number);
            }
        }
        if real.seen().error.is_some() {
            println!("the real client tries again: {:?}", real.seen().error);
            real = Guest::knock(address, profile("real"));
        }
        server.occupancy().0 == 2 + 166
    });
    real.spawn();
    honest.plays_on();
    let ticks = stats.ticks.get() - ticks_before;
    let late = stats.ticks_late.get() - late_before;
    println!("{late} of {ticks} ticks were late");
    // Where other programs take the cores, late ticks say nothing about the server.
    assert!(late * 5 <= ticks || is_starved(), "{late} of {ticks} ticks were late");
}

#[test]
fn stalled_handshakes_beyond_the_limit_push_the_oldest_out() {
    let server = serve("", |_| ());
    let mut most = 0;
    for _ in 0..24 {
        let mut batch: Vec<_> = (0..50).map(|_| Raw::open(server.address())).collect();
        wait_until("they have shaken hands", || {
            batch.retain_mut(|raw| raw.attend().pipe.is_handshaking());
            batch.is_empty()
        });
        most = most.max(server.stats().handshakes_pending());
    }
    assert_eq!(most, 1024);
    Guest::join(server.address(), profile("real"));
}
