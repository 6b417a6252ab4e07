//! The steps that a server repeats most: `cargo bench --bench engine`.

// criterion's macros make public items without documentation.
#![allow(missing_docs)]

use std::hint::black_box;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use boresight::simulation::Simulation;
use boresight_client::Conditions;
use boresight_client_sim::bot::{Bot, Spec};
use boresight_replay::{Angles, Command, PlayerSet, Vec3, ViewTime};
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_shared::hitscan::Beam;
use boresight_shared::movement::{Body, MoveContext, Nearby};
use boresight_shared::protocol::pose_code::{BaselineAge, PoseCode};
use boresight_shared::protocol::snapshot::{Head, Snapshot, SnapshotWriter};
use boresight_shared::rng::Seed;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const PLAYERS: u32 = 64;

/// A match on the built-in arena, or on the level that `BORESIGHT_MAP` names, five seconds in.
fn busy_match() -> Simulation<Bot> {
    let mut sources = Sources::default();
    sources.map = std::env::var_os("BORESIGHT_MAP").map(Into::into);
    let mut simulation = Simulation::new(&Venue::new(sources.load(|_| ()).expect("the level loads")), 1);
    let mut link = Conditions::default();
    link.rtt = Duration::from_millis(50);
    for number in 1..=PLAYERS {
        _ = simulation.add_bot(Spec::numbered(number, &Seed::from_number(1)), link);
    }
    simulation.run(Duration::from_secs(5), |_| ());
    simulation
}

fn move_step(criterion: &mut Criterion, simulation: &Simulation<Bot>) {
    let content = simulation.host.world().content();
    let level = content.level();
    let rules = content.rules();
    let mut mover = MoveContext { level, rules: &rules.movement, nearby: &mut Nearby::default() };
    let mut body = Body::at(level.spawns()[0].feet);
    let mut draws = Seed::from_number(2).stream();
    let mut command = Command { forward: 127, ..Command::default() };
    criterion.bench_function("move step", |bencher| {
        bencher.iter(|| {
            if draws.chance(0.01) {
                command.look = Angles::new(draws.between(-180.0, 180.0), 0.0).into();
            }
            mover.step(black_box(&mut body), &command, 1.0, rules.tick_rate.tick_s());
        });
    });
}

fn rewound_shot(criterion: &mut Criterion, simulation: &Simulation<Bot>) {
    let world = simulation.host.world();
    let time = ViewTime::showing((world.tick() - 10).moment(100));
    let poses: Vec<_> = world.frame().poses.iter().map(|(player, pose)| (player, pose.shown())).collect();
    let mut draws = Seed::from_number(3).stream();
    criterion.bench_function("rewound shot among 64", |bencher| {
        bencher.iter(|| {
            let [(shooter, from), (_, to)] = [(); 2].map(|()| poses[draws.below(poses.len())]);
            let direction = (to.chest() + Vec3::UP * 0.01 - from.eye()).normalized();
            let targets = world.history().view(time).into_iter().flat_map(|view| view.iter());
            Beam { origin: from.eye(), direction, range_m: 1000.0, thin_faces: 2 }.cast(
                world.level().at(time.moment()),
                world.content().skeleton(),
                targets.filter(|(player, _)| *player != shooter),
            )
        });
    });
}

fn snapshot(criterion: &mut Criterion, simulation: &Simulation<Bot>) {
    let world = simulation.host.world();
    let tick = world.tick();
    let rate = world.content().rules().tick_rate;
    let poses = &world.frame().poses;
    let baseline = world.history().at(tick - 7).expect("the history reaches back");
    let both = PlayerSet(poses.players().0 & baseline.players().0);
    let mut writer = SnapshotWriter::default();
    let mut write = || {
        writer.head(&Head { tick, baseline: Some(tick - 7), own: None, timing: None });
        writer.reliable_events(0, [].iter());
        writer.poses(both, baseline.players(), |player, _| {
            let both = baseline.whole(player).zip(poses.whole(player));
            both.map(|(base, pose)| PoseCode::new(base, pose, BaselineAge { ticks: 7, rate })).unwrap_or_default()
        });
        writer.finish(std::iter::empty()).to_vec()
    };
    let bytes = write();
    let mut read = Snapshot::default();
    criterion.bench_function("snapshot of 64, written with no code shared", |bencher| bencher.iter(&mut write));
    criterion.bench_function("snapshot of 64, read", |bencher| {
        bencher.iter(|| read.read(black_box(&bytes), tick, rate, |_| Some(baseline)).expect("it is well formed"));
    });
}

/// The server's side alone: reading commands, the match, visibility and snapshots. The bots play off the clock.
fn whole_tick(criterion: &mut Criterion, simulation: &mut Simulation<Bot>) {
    let mut group = criterion.benchmark_group("whole tick");
    group.throughput(Throughput::Elements(PLAYERS.into())).sample_size(20).measurement_time(Duration::from_secs(2));
    group.bench_function("64 players", |bencher| {
        bencher.iter_custom(|ticks| {
            let timed_tick = |_| {
                simulation.play_clients();
                let began = Instant::now();
                black_box(simulation.play_server());
                began.elapsed()
            };
            (0..ticks).map(timed_tick).sum()
        });
    });
}

/// The floor under any server: one plain `recv` and `send` for each client, on loopback.
fn bare_udp(criterion: &mut Criterion) {
    let bind = || UdpSocket::bind("127.0.0.1:0").expect("loopback has a free port");
    let server = bind();
    let clients: Vec<_> = (0..PLAYERS).map(|_| bind()).collect();
    let address = server.local_addr().expect("it is bound");
    let mut bytes = [0; 150];
    let mut timed_tick = || -> std::io::Result<Duration> {
        clients.iter().try_for_each(|client| client.send_to(&bytes[..40], address).map(drop))?;
        let began = Instant::now();
        for _ in &clients {
            let (_, from) = server.recv_from(&mut bytes)?;
            server.send_to(&bytes, from)?;
        }
        let took = began.elapsed();
        clients.iter().try_for_each(|client| client.recv(&mut bytes).map(drop)).map(|()| took)
    };
    criterion.bench_function("bare UDP, 64 clients", |bencher| {
        bencher.iter_custom(|ticks| (0..ticks).map(|_| timed_tick().expect("loopback works")).sum());
    });
}

fn engine(criterion: &mut Criterion) {
    bare_udp(criterion);
    let mut simulation = busy_match();
    move_step(criterion, &simulation);
    rewound_shot(criterion, &simulation);
    snapshot(criterion, &simulation);
    whole_tick(criterion, &mut simulation);
}

criterion_group!(benches, engine);
criterion_main!(benches);
