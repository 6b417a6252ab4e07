//! A client that lies about time, or is broken, gains nothing and harms nobody.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use boresight_client::{Buttons, Client, ShownPose, Vec3};
use boresight_client_sim::cheat::{Cheat, Cheater, Kind};
use boresight_replay::{Command, Reason, Tick, ViewTime};
use boresight_shared::math::Limit;
use boresight_shared::protocol::bits::BitWriter;
use boresight_shared::protocol::commands::CommandPacket;
use boresight_shared::rng::Seed;

use crate::stage::{BLUE, LASER, Moment, RED, Script, Set, Stage, gun, link};

const SEMI: &str =
    "fire = { mode = 'semi', time_s = 0.2 }\nammo = { magazine = 9999, reload_s = 1 }\ndamage = { near = 1 }\n";

/// Makes the views in each new command older by what `age_ms` gives for the time of the scene.
fn ageing_views(mut age_ms: impl FnMut(f32, &Command) -> f32) -> impl FnMut(f32, &mut Client) {
    move |at_s, client| {
        let Some(command) = client.outgoing_packet().and_then(|packet| packet.commands.last_mut()) else { return };
        let moments = (age_ms(at_s, command) * 0.128 * 256.0) as i64;
        for view in command.press.iter_mut().map(|press| &mut press.view).chain([&mut command.view]) {
            *view = ViewTime::showing(view.moment() - moments);
        }
    }
}

/// Red fires once, three seconds in, at where it saw the running blue 150 ms before.
fn shot_at_the_past(rtt_ms: u64, age_ms: impl FnMut(f32, &Command) -> f32 + 'static) -> Stage {
    let shooter = Script::new(|now, input| {
        let past = now.enemy().map(|pose| pose.chest() - Vec3::new(5.5 * 0.15, 0.0, 0.0));
        input.look = past.map_or(input.look, |point| now.look_at(point));
        input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s > 3.0);
    });
    let mut stage = Set::new(30.0, gun(SEMI), "")
        .cast((shooter.tampering(ageing_views(age_ms)), link(rtt_ms)), (Script::strafing(9.0), link(0)));
    stage.play(4.0);
    stage
}

#[test]
fn a_backtracked_shot_misses_and_is_recorded() {
    for rtt_ms in [0, 20, 50, 100, 150, 200] {
        let rewind_ms = |stage: &Stage| stage.rewind_ms(stage.shots(RED)[0]);
        let honest = shot_at_the_past(rtt_ms, |_, _| 0.0);
        assert_eq!(honest.refusals(|_| true), 0);
        let at_once = shot_at_the_past(rtt_ms, |_, command| if command.press.is_some() { 150.0 } else { 0.0 });
        let by_stealth = shot_at_the_past(rtt_ms, |at_s, _| (at_s * 50.0).at_least(0.0));
        let gained_ms = [&at_once, &by_stealth].map(|stage| rewind_ms(stage) - rewind_ms(&honest));
        println!("round trip {rtt_ms} ms: rewind {:.0} ms; backtracking adds {gained_ms:.1?} ms", rewind_ms(&honest));
        for stage in [at_once, by_stealth] {
            assert!(stage.hits_on(BLUE).is_empty() && stage.refusals(Reason::moves_view) > 0, "{rtt_ms} ms");
        }
        assert!(gained_ms[0] < 8.0 && gained_ms[1] < 20.0, "{gained_ms:?} at {rtt_ms} ms");
    }
}

#[test]
fn sudden_fake_latency_grows_the_rewind_slowly_and_never_past_the_cap() {
    let shooter = (Script::tracking(ShownPose::chest), link(20));
    let mut stage = Set::new(10.0, gun(LASER), "").cast(shooter, (Script::strafing(0.6), link(0)));
    stage.play(1.0);
    // The client holds snapshots back, so that its commands stay in time.
    stage.red().down.conditions = link(20 + 2 * 400);
    stage.play(8.0);
    let shots = stage.shots(RED);
    let before_ms = stage.rewind_ms(shots[50]);
    let added_at = stage.frames[127].tick.end();
    for shot in &shots {
        let since_s = stage.ms(shot.moment.since(added_at)).at_least(0.0) / 1000.0;
        assert!(stage.rewind_ms(shot) <= (before_ms + 25.0 + 80.0 * since_s).at_most(251.3), "after {since_s} s");
    }
    assert!(stage.rewind_ms(shots[shots.len() - 1]) > 245.0 && stage.refusals(Reason::moves_view) > 500);
}

/// Runs in circles and holds the trigger.
fn run_and_gun(now: &Moment, input: &mut boresight_client::Input) {
    input.look.yaw = now.at_s * 90.0;
    input.forward = f32::from(now.at_s > -1.0);
    input.buttons = Buttons::FIRE;
}

fn distance_and_shots(stage: &Stage) -> (f32, usize) {
    (stage.distance_m(RED), stage.shots(RED).len())
}

fn open_field(weapon: &str) -> Set {
    Set::new(20.0, gun(weapon), "").with_block(
        [-400.0, -1.0, -400.0],
        [400.0, 0.0, 400.0],
        boresight_client::Surface::Solid,
    )
}

#[test]
fn hoarded_commands_gain_no_distance_and_no_shots() {
    let outcome = |hoards: bool| {
        let mut stage = open_field(LASER).cast((Script::new(run_and_gun), link(0)), (Script::still(), link(0)));
        for tick in 0..1280u32 {
            // What is sent in 24 of every 128 ticks arrives at the end of them.
            let held_ticks = if hoards { 24u32.saturating_sub(tick % 128) } else { 0 };
            stage.red().up.conditions.rtt = 2 * held_ticks * Duration::from_secs(1) / 128;
            stage.step();
        }
        (distance_and_shots(&stage), stage.refusals(|reason| reason == Reason::Late))
    };
    let (honest, _) = outcome(false);
    let (hoarded, late) = outcome(true);
    assert!(hoarded.0 <= honest.0 + 0.05 && hoarded.1 <= honest.1 && late >= 20, "{honest:?}, {hoarded:?}, {late}");
}

/// A script with one of the test bots' cheats laid over it.
fn cheating(cheat: Option<Cheat>, mut play: impl FnMut(&Moment, &mut boresight_client::Input) + 'static) -> Script {
    let cheater = Rc::new(RefCell::new(cheat.map(Cheater::new)));
    let in_frames = cheater.clone();
    let script = Script::new(move |now, input| {
        play(now, input);
        for cheater in in_frames.borrow_mut().iter_mut() {
            cheater.alter_input(now.client, now.camera, input);
        }
    });
    script.tampering(move |_, client| {
        for cheater in cheater.borrow_mut().iter_mut() {
            cheater.alter_client(client);
        }
    })
}

#[test]
fn a_fast_clock_gains_no_distance_and_no_shots() {
    let outcome = |cheat| {
        let mut stage = open_field(LASER).cast((cheating(cheat, run_and_gun), link(40)), (Script::still(), link(0)));
        (distance_and_shots(stage.play(60.0)), stage.refusals(|reason| reason == Reason::Early))
    };
    let (honest, _) = outcome(None);
    assert!(honest.0 > 300.0 && honest.1 == 6000, "{honest:?}");
    // 1.01, 1.1 and 2 times as fast.
    for strength in [0.1, 1.0, 10.0] {
        let (fast, early) = outcome(Some(Cheat { strength, ..Cheat::new(Kind::Speed) }));
        // A guessed command runs straight, which is a little faster than in a circle, and no faster than running.
        assert!(
            fast.0 <= 5.5 * 60.0 * 1.005 && fast.1 <= honest.1 && early > 0,
            "{strength}: {fast:?}, {honest:?}, {early}"
        );
    }
}

#[test]
fn rapid_fire_is_no_faster_than_the_weapon() {
    for weapon in [SEMI, &SEMI.replace("semi", "automatic")] {
        let tapping = |now: &Moment, input: &mut boresight_client::Input| {
            input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s > 0.0 && now.at_s % 0.06 < 0.04);
        };
        let [honest, rapid] = [None, Some(Cheat::new(Kind::RapidFire))].map(|cheat| {
            let mut stage = open_field(weapon).cast((cheating(cheat, tapping), link(40)), (Script::still(), link(0)));
            stage.play(20.0).shots(RED).len()
        });
        assert_eq!((honest, rapid), (100, 100));
    }
}

/// The share of at least 10,000 shots that hit, for a shooter whose aim trails a strafing target by `lag_s`.
fn hit_rate(weapon: &str, rules: &str, lag_s: f32, cheat: Option<Cheat>) -> f32 {
    let mut aimed = Vec3::ZERO;
    let play = move |now: &Moment, input: &mut boresight_client::Input| {
        aimed = now.enemy().map_or(aimed, |pose| aimed.lerp(pose.chest(), 1.0 / (1.0 + lag_s * 144.0)));
        input.look = now.look_at(aimed);
        input.buttons = Buttons::FIRE;
    };
    let mut stage =
        Set::new(20.0, gun(weapon), rules).cast((cheating(cheat, play), link(50)), (Script::strafing(0.6), link(0)));
    while stage.red().client.stats().shots_fired < 10_000 {
        stage.simulation.step();
    }
    let stats = stage.red().client.stats();
    stats.shots_hit as f32 / stats.shots_fired as f32
}

#[test]
fn spread_can_be_cancelled_only_with_the_shared_seed() {
    let weapon = LASER.replace("0.01", "0.03") + "spread.hip.least_deg = 2";
    let no_spread = Some(Cheat::new(Kind::NoSpread));
    let [honest, guessing] = [None, no_spread].map(|cheat| hit_rate(&weapon, "", 0.0, cheat));
    let knowing = hit_rate(&weapon, "netcode.share_spread_seed = true", 0.0, no_spread);
    println!("hit rates: honest {honest}, no-spread {guessing}, with the seed shared {knowing}");
    assert!(guessing <= honest && knowing > honest + 0.3);
}

#[test]
fn the_backtracking_bot_hits_no_more_than_an_honest_one() {
    let [honest, backtracking] =
        [None, Some(Cheat::new(Kind::Backtrack))].map(|cheat| hit_rate(LASER, "", 0.07, cheat));
    println!("hit rates: honest {honest}, backtrack {backtracking}");
    assert!((0.2..0.8).contains(&honest) && backtracking < honest + 0.02);
}

#[test]
fn impossible_fields_are_refused_and_counted_and_take_no_memory() {
    let mut draws = Seed::from_number(3).stream();
    let spoil = move |at_s: f32, client: &mut Client| {
        let Some(packet) = client.outgoing_packet().filter(|_| at_s > 0.0) else { return };
        let newest = packet.newest;
        let command = packet.commands.last_mut().unwrap();
        match draws.below(7) {
            0 => packet.newest = newest + 20_000,
            1 => packet.ack.newest = newest + 300,
            2 => packet.ack.newest = newest - 500,
            3 => {
                command.forward = i8::MIN;
                command.look.pitch = i16::MAX;
                command.slot = u8::MAX;
            }
            4 => command.view = ViewTime::at(newest + 900_000),
            5 => command.view = ViewTime { from: Tick(0), to: newest + 900_000, fraction: 255 },
            _ => command.buttons = Buttons(u16::MAX),
        }
    };
    let mut stage =
        open_field(LASER).cast((Script::still().tampering(spoil), link(20)), (Script::strafing(1.0), link(20)));
    let mut noise = Seed::from_number(4).stream();
    let mut held_after = |stage: &mut Stage, ticks| {
        for _ in 0..ticks {
            let bytes: Vec<_> = (0..noise.below(60)).map(|_| noise.bits() as u8).collect();
            let now_us = stage.simulation.now_us();
            stage.simulation.host.receive_datagram(RED, &bytes, now_us);
            stage.step();
        }
        // Each element of each collection in the host adds a comma.
        format!("{:?}", stage.simulation.host).matches(',').count()
    };
    let early = held_after(&mut stage, 1280);
    let late = held_after(&mut stage, 6400);
    assert!(late < early + early / 20, "{early}, then {late}");
    for reason in
        [Reason::Malformed, Reason::Early, Reason::UnsentAck, Reason::StaleAck, Reason::BadField, Reason::ViewUnseen]
    {
        assert!(stage.refusals(|given| given == reason) > 100, "{reason:?}");
    }
    assert!(stage.frames.iter().all(|frame| !frame.commands[1].guessed));
}

#[test]
fn commands_before_joining_and_floods_are_refused() {
    let mut stage = open_field(LASER).cast((Script::still(), link(0)), (Script::still(), link(0)));
    stage.simulation.remove(0);
    let newcomer = stage.simulation.add(Script::still(), boresight_client::Profile::new("slow", [9; 32]), link(400));
    while stage.simulation.participants[newcomer].slot.is_none() {
        stage.step();
    }
    let mut packet = CommandPacket::default();
    let mut bits = BitWriter::default();
    packet.newest = stage.simulation.host.tick() + 1;
    packet.commands = vec![Command::default()];
    packet.write(&mut bits);
    let bytes = bits.finish();
    let now_us = stage.simulation.now_us();
    for _ in 0..600 {
        stage.simulation.host.receive_datagram(RED, bytes, now_us);
    }
    assert!(stage.step().poses.get(RED).is_none());
    assert_eq!([Reason::NotReady, Reason::Flood].map(|reason| stage.refusals(|given| given == reason)), [512, 88]);
}
