//! Real QUIC on loopback, through lossy and narrow paths.

use std::sync::Arc;
use std::time::{Duration, Instant};

use boresight_client::{Client, Conditions, Connection, Options, Profile, Surface, Vec3};
use boresight_server::content::{Content, LevelBuilder, Rules};
use boresight_server::host::Venue;
use boresight_server::net::{Config, Server};
use boresight_shared::rng::Seed;
use boresight_shared::weapon;

use crate::stage::bad_link;

/// Only a hung test waits this long.
const DEADLINE: Duration = Duration::from_secs(90);

/// A server with a floor of `tiles` by `tiles` blocks.
fn serve(rules: &str, tiles: u16) -> Server {
    let mut level = LevelBuilder::new("tiles");
    let mut draws = Seed::from_number(1).stream();
    for (x, z) in (0..tiles).flat_map(|x| (0..tiles).map(move |z| (f32::from(x), f32::from(z)))) {
        // Uneven blocks do not compress away.
        let least = Vec3::new(x, -1.0, z) + [(); 3].map(|()| draws.between(0.0, 0.01)).into();
        let most = Vec3::new(x + 0.99, 0.0, z + 0.99) - [(); 3].map(|()| draws.between(0.0, 0.01)).into();
        level.block(least, most, Surface::Solid);
    }
    level.spawn(Vec3::new(0.5, 0.0, 0.5), None);
    let content = Content::new(Rules::from_toml(rules).unwrap(), weapon::builtin(), Arc::new(level.build().unwrap()));
    let mut config = Config::new(Venue::new(content.unwrap()));
    config.listen.set_port(0);
    config.max_players = 128;
    Server::start(config).unwrap()
}

fn connect(server: &Server, number: u8, link: Conditions) -> Connection {
    let mut options = Options::default();
    options.link = link;
    Connection::open(server.address(), Profile::new("tester", [number; 32]), &options).unwrap()
}

/// Has every client play until `is_done` holds for all.
#[track_caller]
fn play_until(connections: &mut [Connection], is_done: impl Fn(&Client) -> bool) {
    let began = Instant::now();
    while !connections.iter().all(|connection| is_done(connection.client())) {
        assert!(began.elapsed() < DEADLINE, "{:?}", connections[0].client().stats());
        for connection in &mut *connections {
            let now = connection.receive().unwrap();
            connection.client_mut().edit_input(now, |input| input.look.yaw += 7.0);
            connection.send();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn under_loss_a_level_and_scores_arrive_while_snapshots_keep_their_rate() {
    let server = serve("", 150);
    let link = bad_link(150, 0, 0.05);
    let mut connections = vec![connect(&server, 1, link)];
    play_until(&mut connections, |client| client.stats().commands_on_time > 0);
    assert!(connections[0].bytes_received() > 400_000);
    connections.push(connect(&server, 2, link));
    play_until(&mut connections, |client| client.scores().len() == 2 && client.stats().snapshot_ticks > 640);
    for stats in connections.iter().map(|connection| connection.client().stats()) {
        // All but the lost 5% come on a quiet machine. Cubic lets fewer than half through.
        assert!(stats.snapshots * 10 > stats.snapshot_ticks * 7, "{stats:?}");
    }
}

#[test]
fn a_full_match_fits_a_path_that_drops_packets_over_1200_bytes() {
    let server = serve("tick_rate = 20\nnetcode.culling = false", 1);
    let mut link = Conditions::default();
    link.mtu = Some(1200);
    let mut connections: Vec<_> = (0..128).map(|number| connect(&server, number, link)).collect();
    play_until(&mut connections, |client| client.players().count() == 127 && client.stats().snapshots > 40);
}
