//! Honest play that other games' detectors have accused. None of it may be flagged.

use std::cell::Cell;
use std::rc::Rc;

use boresight_audit::{Audit, Check, PlayerReport, Verdict};
use boresight_client::{Angles, Buttons, Input, Vec3};
use boresight_client_sim::human::{Aim, Aimer, Device, Focus, Frame, Skill};
use boresight_replay::{Batcher, Event, Reason, Writer};
use boresight_server::content::Surface;
use boresight_shared::rng::{Draws, Seed};
use boresight_shared::weapon::{self, Weapon};

use crate::stage::{BLUE, Moment, RED, Script, Set, Stage, bad_link, gun, link};

const ENDLESS: &str = "ammo = { magazine = 9999, reload_s = 0.1 }\ndamage = { near = 1 }\n";

fn builtin(name: &str) -> Weapon {
    weapon::builtin().into_iter().find(|weapon| weapon.name() == name).unwrap()
}

fn pistol() -> Weapon {
    gun(&format!("fire = {{ mode = 'semi', time_s = 0.05 }}\n{ENDLESS}"))
}

/// The best of the human-like players, who looks aside now and then, so that there are many encounters.
struct Person {
    aimer: Aimer,
    draws: Draws,
    last_s: f32,
    look_set: Angles,
}

impl Person {
    fn new(device: Device) -> Self {
        let seed = Seed::from_number(5);
        let aimer = Aimer::new(&seed, Skill::PROFESSIONAL, device);
        Self { aimer, draws: seed.derive(1).stream(), last_s: 0.0, look_set: Angles::ZERO }
    }

    fn play(&mut self, now: &Moment, input: &mut Input) -> Aim {
        let enemy = now.enemy().filter(|_| now.at_s.rem_euclid(2.3) < 1.5);
        let focus = enemy.map_or(Focus::Place(Angles::new(40.0, 0.0)), |pose| Focus::Enemy {
            id: BLUE,
            angles: now.look_at(pose.chest()),
            radius_deg: 1.2,
        });
        self.attend(focus, now, input)
    }

    fn attend(&mut self, focus: Focus, now: &Moment, input: &mut Input) -> Aim {
        let sights = now.camera.sights;
        let elapsed_s = now.at_s - std::mem::replace(&mut self.last_s, now.at_s);
        self.aimer.hand_over(self.look_set.turn_to(input.look));
        let pattern_offset = sights.pattern;
        let random_offset = sights.random + sights.flinch + sights.assist;
        let aim = self.aimer.step(&Frame { elapsed_s, focus, pattern_offset, random_offset });
        input.look = aim.look;
        self.look_set = aim.look;
        hold_fire(input, aim.wants_fire);
        aim
    }

    fn script(mut self) -> Script {
        Script::new(move |now, input| _ = self.play(now, input))
    }
}

fn hold_fire(input: &mut Input, is_down: bool) {
    input.buttons = input.buttons.with(Buttons::FIRE, is_down);
}

fn duel(weapon: Weapon, red: Script) -> Stage {
    Set::new(12.0, weapon, "").cast((red, link(40)), (Script::strafing(0.83), link(40)))
}

fn check_red(stage: &Stage) -> PlayerReport {
    let header = stage.simulation.host.header();
    let mut writer = Writer::new(Vec::new(), header).unwrap();
    let mut batcher = Batcher::new(header.tick_rate);
    let batches: Vec<_> = stage.frames.iter().filter_map(|frame| batcher.push(frame)).collect();
    for batch in batches.into_iter().chain(batcher.flush()) {
        writer.write(&batch).unwrap();
    }
    let mut audit = Audit::default();
    audit.add("stage", boresight_audit::examine(&writer.finish().unwrap()[..]));
    // A stage keeps no frames from before the scene, so the players' entries are missing.
    audit.report().players.into_iter().find(|player| player.name == "unknown in slot 0").unwrap()
}

/// Red is not flagged, although each of `checks` had enough encounters to do so.
#[track_caller]
fn assert_cleared(stage: &Stage, checks: &[Check]) {
    let red = check_red(stage);
    assert_eq!(red.findings, []);
    for &check in checks {
        let measure = red.measures.iter().find(|measure| measure.check == check);
        assert_eq!(measure.map(|measure| measure.verdict), Some(Verdict::Clear), "{check:?} of {:#?}", red.measures);
    }
}

#[test]
fn respawning_face_to_face_and_killing_at_once() {
    let ambusher = |starts: bool| {
        let mut last_s = f32::MAX;
        let mut spawned_s = if starts { 0.0 } else { f32::MIN };
        Script::new(move |now, input| {
            if now.at_s - std::mem::replace(&mut last_s, now.at_s) > 0.5 {
                spawned_s = now.at_s;
            }
            let is_fresh = (0.0..0.3).contains(&(now.at_s - spawned_s));
            input.look = Angles::new(if starts { 0.0 } else { 180.0 } + if is_fresh { 0.0 } else { 70.0 }, 0.0);
            hold_fire(input, is_fresh);
        })
    };
    let weapon = gun("fire = { time_s = 0.1 }\nammo = { magazine = 99, reload_s = 1 }\ndamage = { near = 200 }");
    let set = Set::new(3.0, weapon, "health = 100\nrespawn_s = 1");
    let mut stage = set.cast((ambusher(true), link(20)), (ambusher(false), link(20)));
    stage.play(60.0);
    assert!(
        stage.events().filter(|(_, event)| matches!(event, Event::Kill(kill) if kill.victim == BLUE)).count() >= 20
    );
    assert_cleared(&stage, &[]);
}

#[test]
fn fire_on_the_scroll_wheel() {
    let mut person = Person::new(Device::Mouse);
    let wheel = Script::new(move |now, input| {
        let was_down = input.buttons.has(Buttons::FIRE);
        let wants_fire = person.play(now, input).wants_fire;
        hold_fire(input, wants_fire && !was_down && person.draws.chance(0.2));
    });
    assert_cleared(duel(pistol(), wheel).play(90.0), &[Check::Trigger, Check::ViewTime, Check::ImpossibleFields]);
}

#[test]
fn spinning_at_very_high_sensitivity() {
    let mut draws = Seed::from_number(1).stream();
    let spinner = Script::new(move |now, input| {
        input.look.yaw += draws.between(1450.0, 2200.0) / 144.0;
        hold_fire(input, now.at_s.rem_euclid(0.83) < 0.05);
    });
    assert_cleared(duel(pistol(), spinner).play(20.0), &[Check::ViewTime]);
}

#[test]
fn turning_about_in_one_step_and_then_hitting() {
    let mut draws = Seed::from_number(1).stream();
    let mut turns = 0;
    let mut delay_s = 0.0;
    let turner = Script::new(move |now, input| {
        let turn = now.at_s.floor() as i32;
        let since_s = now.at_s.rem_euclid(1.0);
        if std::mem::replace(&mut turns, turn) != turn {
            input.look = Angles::new(if turn % 2 == 0 { 0.0 } else { 175.0 } + 3.0 * draws.normal(), -8.0);
            delay_s = draws.between(0.0, 0.25);
        }
        hold_fire(input, turn % 2 == 0 && since_s > delay_s);
    });
    let mut stage = Set::new(3.0, pistol(), "").cast((turner, link(40)), (Script::still(), link(40)));
    assert!(stage.play(120.0).hits_on(BLUE).len() >= 40);
    assert_cleared(&stage, &[Check::Trigger]);
}

#[test]
fn switching_away_for_ten_seconds() {
    let mut stage = duel(builtin("rifle"), Person::new(Device::Mouse).script());
    for _ in 0..6 {
        stage.red().frozen_until_us = stage.simulation.now_us() + 10_000_000;
        stage.play(21.0);
    }
    assert!(stage.guessed_in_last(21.0) > 1200);
    assert_cleared(&stage, &[Check::Snapping, Check::FastClock, Check::Hoarding]);
}

#[test]
fn an_outage_of_ten_seconds_and_then_the_backlog() {
    let mut stage = duel(builtin("rifle"), Person::new(Device::Mouse).script());
    for _ in 0..6 {
        // Every packet of the outage is delayed until its end.
        for tick in (1..=1280).rev() {
            stage.red().set_link(link(2 * tick * 1000 / 128));
            stage.step();
        }
        stage.red().set_link(link(40));
        stage.play(13.0);
    }
    assert!(stage.refusals(|reason| reason == Reason::Late) > 1000);
    assert_cleared(&stage, &[Check::Snapping, Check::FastClock, Check::ImpossibleFields]);
}

#[test]
fn commands_lost_in_mid_flick() {
    let mut stage = duel(builtin("rifle"), Person::new(Device::Mouse).script());
    for _ in 0..128 * 100 {
        let is_flicking = (0.15..0.45).contains(&stage.at_s().rem_euclid(2.3));
        stage.red().up.conditions = bad_link(40, 0, if is_flicking { 1.0 } else { 0.0 });
        stage.step();
    }
    assert!(stage.guessed_in_last(100.0) > 1000);
    assert_cleared(&stage, &[Check::Precision, Check::SilentAim, Check::ViewTime]);
}

#[test]
fn a_frame_rate_that_swings_between_20_and_80() {
    let mut person = Person::new(Device::Mouse);
    let mut next_s = f32::MIN;
    let uneven = Script::new(move |now, input| {
        if now.at_s >= next_s {
            next_s = now.at_s + 1.0 / if person.draws.chance(0.4) { 20.0 } else { 80.0 };
            person.play(now, input);
        }
    });
    let checks = [Check::Snapping, Check::SilentAim, Check::Trigger, Check::Tracking, Check::Recoil];
    assert_cleared(duel(builtin("rifle"), uneven.at_frame_rate(480)).play(120.0), &checks);
}

/// Holds a turn key, and fires about when the enemy comes round. A cheat turns each shot this share towards it.
fn turn_key(pull: f32) -> Script {
    let mut draws = Seed::from_number(1).stream();
    let mut early_deg = 0.0;
    let mut has_fired = false;
    Script::new(move |now, input| {
        input.look = Angles::new(now.at_s * 210.0, -2.0);
        let off = now.enemy().map_or(Angles::ZERO, |pose| input.look.turn_to(now.look_at(pose.chest())));
        if off.yaw > 90.0 {
            early_deg = 6.0 * draws.normal();
            has_fired = false;
        }
        let fires = off.yaw < early_deg && !std::mem::replace(&mut has_fired, true);
        input.look += off * if fires { pull } else { 0.0 };
        hold_fire(input, fires);
    })
}

#[test]
fn turning_at_a_constant_rate_unless_it_hides_a_cheat() {
    assert_cleared(duel(pistol(), turn_key(0.0)).play(120.0), &[Check::Trigger, Check::Snapping]);
    assert!(check_red(duel(pistol(), turn_key(1.0)).play(120.0)).verdict.is_flagged());
    let stick = Person::new(Device::Stick).script();
    assert_cleared(duel(builtin("rifle"), stick).play(90.0), &[Check::Precision, Check::Tracking, Check::Trigger]);
}

#[test]
fn a_view_moved_by_flinch_and_by_each_kind_of_recoil() {
    for name in ["rifle", "carbine", "smg", "spiral", "machine-gun"] {
        let red = Person::new(Device::Mouse).script();
        let blue = Script::tracking(|pose| pose.chest());
        let mut stage = Set::new(12.0, builtin(name), "").cast((red, link(60)), (blue, link(60)));
        assert!(stage.play(70.0).shots(RED).iter().any(|shot| shot.flinch != Angles::ZERO), "{name}");
        assert_cleared(&stage, &[Check::Trigger]);
    }
}

#[test]
fn a_view_moved_by_granted_aim_assist() {
    let grants = "[assist.mouse]\nmagnetism = { rate_dps = 60 }\nsticky_aim = true\narea_cursor = true\nweapon_tracking = true\ntarget_lock = true";
    for locks in [false, true] {
        let mut person = Person::new(Device::Stick);
        let red = Script::new(move |now, input| {
            let wants_fire = person.play(now, input).wants_fire;
            input.buttons = input.buttons.with(Buttons::LOCK, locks && wants_fire);
        });
        let mut stage =
            Set::new(12.0, builtin("rifle"), grants).cast((red, link(40)), (Script::strafing(0.83), link(40)));
        assert!(stage.play(120.0).shots(RED).iter().filter(|shot| shot.assist.size() > 1.0).count() > 100);
        assert_cleared(&stage, &[Check::Precision, Check::Snapping, Check::Recoil]);
    }
}

/// Sprays at a still enemy, taking all of the pattern off the look within about `pull_s`, and this share of the random
/// recoil at once.
fn sprayer(name: &str, pull_s: f32, random_share: f32) -> Stage {
    spray_with(name, spraying(pull_s, random_share))
}

fn spraying(pull_s: f32, random_share: f32) -> Script {
    let mut draws = Seed::from_number(1).stream();
    let mut hand = Angles::ZERO;
    let mut pull = Angles::ZERO;
    let mut last_s = -1.0;
    Script::new(move |now, input| {
        let elapsed_s = now.at_s - std::mem::replace(&mut last_s, now.at_s);
        pull += (now.camera.sights.pattern - pull) * (elapsed_s / (pull_s + elapsed_s));
        hand = hand * 0.98 + Angles::new(draws.normal(), draws.normal()) * 0.02;
        input.look = hand - pull - now.camera.sights.random * random_share;
        hold_fire(input, now.at_s.rem_euclid(2.0) < 1.2);
    })
}

fn spray_with(name: &str, red: Script) -> Stage {
    let mut stage = Set::new(12.0, builtin(name), "").cast((red, link(40)), (Script::still(), link(40)));
    stage.play(100.0);
    stage
}

#[test]
fn a_perfect_pull_against_the_pattern_but_not_against_the_random_part() {
    // No hand is this quick, and only a script answers within the frame.
    assert_cleared(&sprayer("carbine", 0.02, 0.0), &[Check::RecoilPattern]);
    assert_eq!(check_red(&sprayer("carbine", 0.0, 0.0)).findings[0].check, Check::RecoilPattern);
    assert_cleared(&sprayer("rifle", 0.0, 0.0), &[Check::Recoil]);
    assert!(check_red(&sprayer("rifle", 0.0, 1.0)).findings.iter().any(|finding| finding.check == Check::Recoil));
}

#[test]
fn an_even_pull_in_a_game_that_draws_few_frames() {
    for frame_rate in [12, 16, 24] {
        assert_cleared(&spray_with("carbine", spraying(0.03, 0.0).at_frame_rate(frame_rate)), &[]);
    }
}

/// Blue runs to and fro behind a wall, and shows itself at each end.
fn behind_a_wall(red: Script, blue: Script) -> Stage {
    let set = Set::new(16.0, builtin("rifle"), "netcode = { culling = false }");
    set.with_block([-3.0, 0.0, -8.0], [3.0, 4.0, -8.5], Surface::Solid).cast((red, link(40)), (blue, link(40)))
}

#[test]
fn aiming_at_a_corner_before_the_enemy_comes() {
    let mut draws = Seed::from_number(1).stream();
    let mut fires_s = None;
    let holder = Script::new(move |now, input| {
        input.look = now.look_at(Vec3::new(6.6, 1.3, -16.0));
        let is_out = now.enemy().is_some_and(|pose| pose.feet.x > 5.6);
        fires_s = is_out.then(|| fires_s.unwrap_or_else(|| now.at_s + 0.2 + 0.04 * draws.normal()));
        hold_fire(input, fires_s.is_some_and(|at_s| (at_s..at_s + 0.3).contains(&now.at_s)));
    });
    assert_cleared(behind_a_wall(holder, Script::strafing(3.0)).play(200.0), &[Check::Trigger, Check::Precision]);
}

#[test]
fn turning_towards_a_sound_but_not_following_in_silence() {
    let follower = |is_heard: Rc<Cell<bool>>| {
        let mut person = Person::new(Device::Mouse);
        Script::new(move |now, input| {
            let angles = now.enemy().map_or(Angles::ZERO, |pose| now.look_at(pose.chest()));
            let focus = Focus::Enemy { id: BLUE, angles, radius_deg: 1.0 };
            person.attend(if is_heard.get() { focus } else { Focus::Place(person.look_set) }, now, input);
            hold_fire(input, false);
        })
    };
    let is_heard = Rc::new(Cell::new(false));
    let red = follower(is_heard.clone());
    let noisy = Script::new(move |now, input| {
        input.right = now.swing(1.9);
        hold_fire(input, now.at_s.rem_euclid(5.0) < 0.3);
        is_heard.set(now.at_s.rem_euclid(5.0) < 1.0 && !now.camera.is_reloading);
    });
    assert_cleared(behind_a_wall(red, noisy).play(150.0), &[Check::Walls]);

    let red = follower(Rc::new(Cell::new(true)));
    assert_eq!(check_red(behind_a_wall(red, Script::strafing(1.9)).play(100.0)).findings[0].check, Check::Walls);
}

#[test]
fn firing_while_no_snapshots_come() {
    let tapping = Script::new(|now, input| hold_fire(input, now.at_s.rem_euclid(0.3) < 0.1));
    let mut stage = Set::new(12.0, pistol(), "tick_rate = 20").cast((tapping, link(40)), (Script::still(), link(40)));
    for _ in 0..15 {
        stage.play(2.0).red().down.conditions.loss = 1.0;
        stage.play(1.5).red().down.conditions.loss = 0.0;
    }
    assert!(stage.refusals(Reason::moves_view) > 100);
    assert_cleared(&stage, &[Check::ViewTime]);
}

#[test]
fn firing_as_a_link_that_often_stalls_comes_back() {
    const CYCLE_S: f32 = 1.1;
    let firing = Script::new(|now, input| hold_fire(input, (0.9..1.0).contains(&now.at_s.rem_euclid(3.0 * CYCLE_S))));
    let mut stage = Set::new(12.0, pistol(), "tick_rate = 20").cast((firing, link(40)), (Script::still(), link(40)));
    while stage.at_s() < 60.0 {
        let is_down = (0.7..1.0).contains(&stage.at_s().rem_euclid(CYCLE_S));
        stage.red().up.conditions.loss = if is_down { 1.0 } else { 0.0 };
        stage.step();
    }
    assert!(stage.refusals(|reason| reason == Reason::Late) > 40);
    assert_cleared(&stage, &[]);
}

#[test]
fn flicking_within_one_tick_of_a_slow_server() {
    let is_flagged_at = |tick_rate: u32| {
        let flicking = Script::new(|now, input| {
            let Some(enemy) = now.enemy() else { return };
            let phase_s = now.at_s.rem_euclid(1.0);
            let flicked = ((phase_s - 0.5) / 0.04).clamp(0.0, 1.0);
            input.look = now.look_at(enemy.chest()) + Angles::new(8.0 - 4.0 * flicked, 0.0);
            hold_fire(input, (0.56..0.62).contains(&phase_s));
        });
        let set = Set::new(12.0, pistol(), &format!("tick_rate = {tick_rate}"));
        let red = check_red(set.cast((flicking.at_frame_rate(240), link(40)), (Script::still(), link(40))).play(30.0));
        let snapping = red.measures.iter().find(|measure| measure.check == Check::Snapping);
        snapping.map(|measure| measure.verdict.is_flagged())
    };
    assert_eq!(is_flagged_at(128), Some(false));
    assert_eq!(is_flagged_at(20), None, "it is not judged");
}

#[test]
fn firing_without_a_pause_through_short_outages() {
    let tapping = Script::new(|now, input| hold_fire(input, now.at_s.rem_euclid(0.1) < 0.05));
    let mut stage = Set::new(12.0, pistol(), "tick_rate = 20").cast((tapping, link(40)), (Script::still(), link(40)));
    for _ in 0..15 {
        stage.play(3.0).red().up.conditions.loss = 1.0;
        stage.play(0.8).red().up.conditions.loss = 0.0;
    }
    assert!(stage.refusals(|reason| reason == Reason::Late) > 15);
    assert_cleared(&stage, &[]);
}

#[test]
fn leaving_a_slot_to_a_cheat_within_a_gap_of_the_replay() {
    let mut stage =
        Set::new(12.0, pistol(), "tick_rate = 20").cast((Script::still(), link(0)), (Script::still(), link(0)));
    stage.play(1.2).simulation.remove(0);
    let forger = Script::still().tampering(|_, client| {
        if let Some(command) = client.outgoing_packet().and_then(|packet| packet.commands.last_mut()) {
            command.look.pitch = i16::MAX;
        }
    });
    stage.simulation.add(forger, boresight_client::Profile::new("forger", [9; 32]), link(0));
    stage.play(60.0);

    let header = stage.simulation.host.header();
    let mut writer = Writer::new(Vec::new(), header).unwrap();
    let mut batcher = Batcher::new(header.tick_rate);
    let batches = stage.warm_up.iter().chain(&stage.frames).filter_map(|frame| batcher.push(frame));
    // The scene begins 5 s into the match, so the slot changes hands in these seconds.
    for (_, batch) in batches.enumerate().filter(|(second, _)| !(6..9).contains(second)) {
        writer.write(&batch).unwrap();
    }
    let mut audit = Audit::default();
    audit.add("gap", boresight_audit::examine(&writer.finish().unwrap()[..]));
    let mut verdicts: Vec<_> =
        audit.report().players.into_iter().map(|it| (it.name, it.verdict.is_flagged())).collect();
    verdicts.sort();
    assert_eq!(verdicts, [("blue".into(), false), ("red".into(), false), ("unknown in slot 0".into(), true)]);
}
