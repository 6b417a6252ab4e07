//! Clocks, counters and frame rates never change an outcome.

use std::time::Duration;

use boresight_client::{Buttons, ShownPose};
use boresight_replay::{Reason, Tick};

use crate::stage::{BLUE, LASER, RED, Script, Set, Stage, bad_link, gun, link};

fn duel(set: Set, rtt_ms: u64) -> Stage {
    set.cast((Script::tracking(ShownPose::chest), link(rtt_ms)), (Script::strafing(0.6), link(rtt_ms)))
}

#[test]
fn no_command_is_late_without_latency() {
    for hz in [20, 64, 128] {
        let mut stage = duel(Set::new(10.0, gun(LASER), &format!("tick_rate = {hz}")), 0);
        stage.play(20.0);
        assert_eq!((stage.guessed_in_last(20.0), stage.refusals(|_| true)), (0, 0), "{hz} Hz");
        assert!(stage.red().client.delays().unwrap().command_buffer < Duration::from_millis(3));
    }
}

#[test]
fn commands_count_again_within_a_second_of_a_freeze() {
    let mut stage = duel(Set::new(10.0, gun(LASER), ""), 40);
    stage.red().frozen_until_us = stage.simulation.now_us() + 5_000_000;
    assert!(stage.play(5.0).guessed_in_last(5.0) > 600);
    let hits_before = stage.play(1.0).hits_on(BLUE).len();
    assert_eq!(stage.play(3.0).guessed_in_last(3.0), 0);
    assert!(stage.hits_on(BLUE).len() - hits_before > 290);
}

#[test]
fn commands_count_again_within_a_second_of_a_step_in_the_round_trip() {
    let mut stage = duel(Set::new(10.0, gun(LASER), ""), 20);
    for rtt_ms in [200, 20] {
        stage.red().set_link(link(rtt_ms));
        assert_eq!(stage.play(15.0).guessed_in_last(14.0), 0, "{rtt_ms} ms");
        let rewind = stage.red().client.delays().unwrap().rewind;
        assert!(rewind < Duration::from_millis(rtt_ms + 20), "{rewind:?} at {rtt_ms} ms");
    }
}

#[test]
fn a_match_plays_alike_across_every_wrap_and_on_day_30() {
    let outcome = |start_s: u64| {
        let mut set = Set::new(10.0, boresight_shared::weapon::builtin().remove(0), "health = 100");
        set.start_tick = Tick(start_s * 128);
        let lossy = bad_link(60, 10, 0.05);
        let mut stage = set.cast((Script::tracking(ShownPose::chest), lossy), (Script::strafing(0.6), lossy));
        stage.play(10.0);
        let directions: Vec<_> = stage.shots(RED).iter().map(|shot| shot.pellets[0].direction).collect();
        (stage.path(BLUE), directions, stage.hits_on(BLUE), *stage.red().client.stats())
    };
    let from_zero = outcome(0);
    assert!(from_zero.2.len() > 5);
    // Eight seconds before the ticks on the wire wrap, before microseconds outgrow 32 bits, and before ticks do.
    for start_s in [(1 << 16) / 128 - 8, (1 << 32) / 1_000_000 - 8, (1 << 32) / 128 - 8, 30 * 86_400] {
        assert!(outcome(start_s) == from_zero, "from {start_s} s");
    }
}

#[test]
fn counters_of_commands_events_and_shots_wrap_unnoticed() {
    let mut stage = duel(Set::new(10.0, gun(LASER), ""), 30);
    stage.simulation.run(Duration::from_secs(520), |_| ());
    let stats = *stage.red().client.stats();
    assert!(stats.commands_sent > 1 << 16 && stats.shots_fired + stats.shots_hit > 1 << 16);
    assert_eq!((stats.commands_on_time, stats.shots_agreed), (stats.commands_sent, stats.shots_compared));
    assert!(stats.shots_compared + 10 > stats.shots_fired && stats.shots_hit + 10 > stats.shots_fired);
}

#[test]
fn timed_input_gives_the_same_path_at_any_frame_rate() {
    /// When each change of keys happens, on the player's own clock: forward, right and jump.
    const KEYS: [(f32, f32, f32, bool); 6] = [
        (6.0, 1.0, 0.0, false),
        (6.515_625, 1.0, 1.0, false),
        (7.257_812_5, 0.0, 1.0, true),
        (7.265_625, 0.0, -1.0, false),
        (8.601_562_5, -1.0, 0.0, false),
        (9.0, 0.0, 0.0, false),
    ];
    let path = |frame_rate| {
        let mut stage = Set::new(30.0, gun(LASER), "")
            .cast((Script::still().at_frame_rate(frame_rate), link(40)), (Script::still(), link(0)));
        let keys = KEYS.map(|(at_s, forward, right, jump)| {
            (Duration::from_secs_f64(10.0 + f64::from(at_s)), forward, right, Buttons::NONE.with(Buttons::JUMP, jump))
        });
        stage.red().pilot.timed_keys = keys.into();
        stage.red().wakes_between_frames = false;
        stage.play(16.0);
        assert_eq!(stage.guessed_in_last(5.0), 0, "{frame_rate} frames a second");
        let mut path = stage.path(RED);
        path.dedup();
        path
    };
    let at_1000 = path(1000);
    assert!(at_1000.len() > 350 && at_1000.iter().any(|feet| feet.y > 0.8));
    for frame_rate in [30, 144] {
        assert!(path(frame_rate) == at_1000, "{frame_rate}: {:?}, {:?}", path(frame_rate).last(), at_1000.last());
    }
}

#[test]
fn an_honest_drift_loses_no_command_and_is_never_refused() {
    for clock_speed in [0.9998, 1.0002] {
        let shooter = (Script::tracking(ShownPose::chest), link(40));
        let mut stage = Set::new(10.0, gun(LASER), "")
            .cast_with(shooter, (Script::still(), link(0)), |red| red.clock_speed = clock_speed);
        stage.play(60.0);
        assert_eq!((stage.guessed_in_last(60.0), stage.refusals(|_: Reason| true)), (0, 0), "{clock_speed}");
    }
}
