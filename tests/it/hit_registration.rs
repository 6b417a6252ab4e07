//! What the shooter saw is what the server judges.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use boresight_client::{Agreement, Angles, Buttons, Surface, Vec3};
use boresight_replay::{Event, Frame, ShownPose, Team};
use boresight_shared::rng::Seed;
use boresight_shared::weapon::{self, Weapon};

use crate::stage::{BLUE, LASER, RED, Script, Set, Stage, bad_link, gun, link};

const UNCOMPENSATED: &str = "netcode.lag_compensation = false";
const BULLET: &str = "fire = { mode = 'semi', time_s = 0.05 }\nammo = { magazine = 9999, reload_s = 1 }\ndamage = { near = 1 }\n\
                      projectile = { speed_mps = 914, gravity_mps2 = 0 }";

/// Red fires along the edge of a wall, and blue runs behind it. Returns the milliseconds from the last tick in which
/// blue was in the line of fire to the last shot that hit.
fn cover_to_last_hit_ms(rtt_ms: u64, rules: &str) -> f32 {
    let set = Set::new(10.0, gun(LASER), rules).with_block([0.05, 0.0, -8.9], [9.0, 3.0, -9.0], Surface::Solid);
    let shooter = Script::new(|now, input| {
        input.look = now.look_at(Vec3::new(0.0, 1.2, -10.0));
        input.buttons = Buttons::FIRE;
    });
    let runner = Script::new(|now, input| input.right = f32::from((1.0..2.0).contains(&now.at_s)));
    let mut stage = set.cast((shooter, link(rtt_ms)), (runner, link(0)));
    stage.play(3.0);
    let last_hit = *stage.shots(RED).iter().rfind(|shot| shot.pellets[0].victim.is_some()).unwrap();
    let is_exposed = |frame: &&Frame| {
        let pose = frame.poses.get(BLUE).unwrap().shown();
        stage.content().skeleton().ray(&pose, last_hit.origin, last_hit.pellets[0].direction, 99.0).is_some()
    };
    stage.ms(last_hit.moment.since(stage.frames.iter().rfind(is_exposed).unwrap().tick.end()))
}

#[test]
fn nobody_is_hit_later_than_the_cap_after_reaching_cover() {
    // The cap, and the tick within which the runner left the line.
    let most_ms = 251.25 + 7.82;
    for rtt_ms in [0, 20, 50, 100, 150, 200, 250, 300, 400, 500] {
        let late_ms = cover_to_last_hit_ms(rtt_ms, "");
        println!("round trip {rtt_ms} ms: hit up to {late_ms:.0} ms after reaching cover");
        assert!((rtt_ms.min(240) as f32..=most_ms).contains(&late_ms), "{late_ms} ms at {rtt_ms} ms");
    }
    assert!(cover_to_last_hit_ms(500, "netcode.rewind_cap_ms = 1000") > 500.0);
}

#[test]
fn a_peeker_sees_first_by_little_more_than_the_round_trip() {
    for rtt_ms in [0, 20, 50, 100, 150, 200] {
        let seen_at_s = [(); 2].map(|()| Rc::new(Cell::new(f32::NAN)));
        let [holder, peeker] = [0, 1].map(|who| {
            let seen_at_s = seen_at_s[who].clone();
            let watch = Script::new(move |now, input| {
                input.right = f32::from(who == 1 && now.at_s > 1.0);
                let level = now.client.content().unwrap().level();
                if seen_at_s.get().is_nan()
                    && now.enemy().is_some_and(|pose| level.in_sight(now.camera.eye, pose.eye()))
                {
                    seen_at_s.set(now.at_s);
                }
            });
            (watch.at_frame_rate(1000), link(rtt_ms))
        });
        let set = Set::new(10.0, gun(LASER), "netcode.culling = true").with_block(
            [-9.0, 0.0, -8.9],
            [3.0, 3.0, -9.0],
            Surface::Solid,
        );
        set.cast(holder, peeker).play(3.0);
        let advantage_ms = (seen_at_s[0].get() - seen_at_s[1].get()) * 1000.0;
        println!("round trip {rtt_ms} ms for both: the peeker sees {advantage_ms:.0} ms sooner");
        assert!((0.0..20.0).contains(&(advantage_ms - rtt_ms as f32)), "{advantage_ms} ms at {rtt_ms} ms");
    }
}

#[test]
fn both_ends_name_the_same_part_through_jumps_landings_and_crouches() {
    let scene = |rules| {
        let mut draws = Seed::from_number(1).stream();
        let all_over = move |pose: &ShownPose| {
            pose.feet + Vec3::new(draws.between(-0.35, 0.35), draws.between(0.0, pose.height() + 0.05), 0.0)
        };
        let acrobat = Script::new(|now, input| {
            let phase = now.at_s.rem_euclid(1.5);
            input.buttons =
                Buttons::NONE.with(Buttons::JUMP, phase < 0.1).with(Buttons::CROUCH, phase > 0.6 && phase < 1.2);
            input.look = Angles::new(now.at_s * 200.0, 0.0);
        });
        let mut stage =
            Set::new(8.0, gun(LASER), rules).cast((Script::tracking(all_over), link(150)), (acrobat, link(30)));
        stage.play(15.0);
        stage
    };
    let mut stage = scene("");
    let parts: BTreeSet<_> = stage.hits_on(BLUE).iter().map(|hit| hit.part as u8).collect();
    let (agreed, compared) = stage.agreement();
    assert!(agreed == compared && compared > 1400 && parts.len() == 4, "{agreed} of {compared}, {parts:?}");
    let (agreed, compared) = scene(UNCOMPENSATED).agreement();
    assert!(agreed * 10 < compared * 8, "{agreed} of {compared}");
}

/// Taps the trigger at the enemy's chest, so that each shot has the look of its own frame.
fn tapping() -> Script {
    let mut frames = 0u32;
    Script::new(move |now, input| {
        frames += 1;
        input.look = now.enemy().map_or(input.look, |pose| now.look_at(pose.chest()));
        input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s >= 0.0 && frames.is_multiple_of(17));
    })
}

const TAP_GUN: &str =
    "fire = { mode = 'semi', time_s = 0.05 }\nammo = { magazine = 9999, reload_s = 1 }\ndamage = { near = 1 }\n";

#[test]
fn the_fastest_runner_stays_hittable_at_every_tick_rate() {
    for hz in [20, 64, 128] {
        let rules = format!("tick_rate = {hz}\nmovement = {{ run_mps = 30, acceleration_mps2 = 1000 }}");
        let mut stage =
            Set::new(20.0, gun(TAP_GUN), &rules).cast((tapping(), link(60)), (Script::strafing(1.0), link(20)));
        stage.play(6.0);
        assert!(stage.distance_m(BLUE) > 130.0);
        let shots = stage.shots(RED).len();
        let hits = stage.hits_on(BLUE).len();
        assert!(shots > 45 && hits == shots, "{hits} of {shots} at {hz} Hz");
    }
}

#[test]
fn a_respawn_a_metre_away_is_never_blended() {
    let mut set = Set::new(10.0, gun(LASER), "health = 10\nrespawn_s = 0");
    set.level.spawn(Vec3::new(1.0, 0.0, -10.0), Some(Team::Blue));
    let mut stage = set.cast((Script::tracking(ShownPose::chest), bad_link(60, 10, 0.2)), (Script::still(), link(0)));
    stage.play(20.0);
    let shown = stage.red().pilot.judged.iter().flat_map(|shot| &shot.shown);
    let places: BTreeSet<_> = shown.map(|(_, pose)| pose.feet.x.to_bits()).collect();
    assert_eq!(places, [0f32, 1.0].map(f32::to_bits).into());
    assert!(stage.events().filter(|(_, event)| matches!(event, Event::Kill(_))).count() > 30);
}

#[test]
fn the_rewound_poses_are_the_drawn_ones_while_the_delay_changes() {
    let shooter = (Script::tracking(ShownPose::chest), link(50));
    let mut stage = Set::new(10.0, gun(LASER), "").cast(shooter, (Script::strafing(0.4), link(0)));
    for (jitter_ms, loss) in [(0, 0.0), (25, 0.1), (0, 0.0), (0, 0.0)] {
        stage.red().down.conditions = bad_link(50, jitter_ms, loss);
        stage.play(3.0);
    }
    let judged = std::mem::take(&mut stage.red().pilot.judged);
    let mut history = boresight_replay::History::default();
    let mut compared = 0;
    let mut rewinds_ms = BTreeSet::new();
    for frame in &stage.frames {
        for event in &frame.events {
            let Event::Shot(shot) = event else { continue };
            let Some(rewound) = history.view(shot.view).and_then(|view| view.get(BLUE)) else { continue };
            let Some(drawn) = judged.iter().find(|judged| judged.shot.number == shot.number) else { continue };
            assert_eq!(drawn.shown, [(BLUE, rewound)], "shot {}", shot.number);
            compared += 1;
            rewinds_ms.insert(stage.rewind_ms(shot) as u32);
        }
        history.record(frame.tick, &frame.poses);
    }
    assert!(
        compared > 1100 && rewinds_ms.last().unwrap() - rewinds_ms.first().unwrap() > 25,
        "{compared}, {rewinds_ms:?}"
    );
}

#[test]
fn flinch_moves_the_shot_alike_at_both_ends() {
    let weapon =
        gun("fire = { time_s = 0.09 }\nammo = { magazine = 999, reload_s = 1 }\ndamage = { near = 1, flinch_deg = 1 }");
    let duellist = || (Script::tracking(ShownPose::chest), link(100));
    let mut stage = Set::new(4.0, weapon, "").cast(duellist(), duellist());
    stage.play(10.0);
    let judged = std::mem::take(&mut stage.red().pilot.judged);
    let flinched = stage.shots(RED).into_iter().filter(|shot| shot.flinch.size() > 0.1);
    let pairs: Vec<_> = flinched.filter_map(|shot| Some((shot, judged.get(shot.number as usize)?))).collect();
    assert!(pairs.len() > 80);
    assert!(pairs.iter().all(|(shot, judged)| judged.directions == [shot.pellets[0].direction]));
}

/// Red fires once down the middle, when it sees blue, who crosses at a run, pass `lead_m`. Returns the damage.
fn damage_to_a_crosser(set: Set, rtt_ms: u64, aim: Vec3, lead_m: f32) -> u32 {
    let shooter = Script::new(move |now, input| {
        let is_due = now.at_s > 1.5 && now.enemy().is_some_and(|pose| (0.0..0.1).contains(&(pose.feet.x + lead_m)));
        input.look = now.look_at(aim);
        input.buttons = Buttons::AIM.with(Buttons::FIRE, is_due);
    });
    let crosser = Script::new(|now, input| {
        input.right = f32::from((1.5..6.0).contains(&now.at_s)) - f32::from((0.0..1.3).contains(&now.at_s));
    });
    let mut stage = set.cast((shooter.at_frame_rate(1000), link(rtt_ms)), (crosser, link(0)));
    stage.play(7.0).hits_on(BLUE).iter().map(|hit| u32::from(hit.damage)).sum()
}

#[test]
fn a_projectile_meets_a_crossing_target_as_it_would_without_latency() {
    let slow = "fire = { time_s = 1 }\nammo = { magazine = 9, reload_s = 1 }\ndamage = { near = 1 }\n\
                projectile = { speed_mps = 100, gravity_mps2 = 0 }";
    let outcomes = |rtt_ms, rules| {
        [0.0, 0.3, 0.55, 0.8, 1.1].map(|lead_m| {
            damage_to_a_crosser(Set::new(10.0, gun(slow), rules), rtt_ms, Vec3::new(0.0, 1.2, -10.0), lead_m)
        })
    };
    assert_eq!(outcomes(0, ""), [0, 1, 1, 1, 0]);
    assert_eq!(outcomes(150, ""), outcomes(0, ""));
    assert_ne!(outcomes(150, UNCOMPENSATED), outcomes(0, ""));
}

#[test]
fn a_knife_is_compensated() {
    let knife = || weapon::builtin().into_iter().find(Weapon::is_melee).unwrap();
    let damage =
        |rtt_ms, rules| damage_to_a_crosser(Set::new(1.3, knife(), rules), rtt_ms, Vec3::new(0.0, 1.15, -1.3), -0.5);
    assert_eq!([damage(0, ""), damage(150, ""), damage(150, UNCOMPENSATED)], [120, 120, 0]);
}

#[test]
fn every_main_weapon_is_compensated() {
    for weapon in weapon::builtin().into_iter().filter(Weapon::is_main_weapon) {
        let is_thrown = weapon.projectile().is_some_and(|kind| kind.bounce.is_some());
        // A grenade is dropped at the thrower's feet, and goes off as the runner draws away.
        let (aim, lead_m) =
            if is_thrown { (Vec3::new(0.0, 0.0, -0.01), 6.5) } else { (Vec3::new(0.0, 1.15, -3.0), 0.1) };
        let lead_m = lead_m + weapon.projectile().filter(|_| !is_thrown).map_or(0.0, |kind| 5.5 * 2.7 / kind.speed_mps);
        let damage = |rtt_ms, rules| damage_to_a_crosser(Set::new(3.0, weapon.clone(), rules), rtt_ms, aim, lead_m);
        let [at_0, at_75, at_150] = [0, 75, 150].map(|rtt_ms| damage(rtt_ms, ""));
        let name = weapon.name();
        assert!(at_0 > 0 && at_0.abs_diff(at_75).max(at_0.abs_diff(at_150)) <= 1, "{name}: {at_0}, {at_75}, {at_150}");
        assert!(damage(150, UNCOMPENSATED) + 5 < at_0, "{name}");
    }
}

fn bullets_at_a_runner(hz: u32, rtt_ms: u64, set: impl FnOnce(Set) -> Set) -> Stage {
    let rules = format!("tick_rate = {hz}\nnetcode.culling = false");
    // Each shot leaves at another time within its tick, and the range changes as the runner goes.
    let mut stage =
        set(Set::new(12.0, gun(BULLET), &rules)).cast((tapping(), link(rtt_ms)), (Script::strafing(4.0), link(0)));
    stage.play(8.0);
    stage
}

#[test]
fn a_fast_bullet_meets_a_thin_wall_and_a_runner_wherever_its_steps_fall() {
    for (hz, rtt_ms) in [20, 33, 64, 100, 128].into_iter().flat_map(|hz| [(hz, 0), (hz, 100)]) {
        let mut open = bullets_at_a_runner(hz, rtt_ms, |set| set);
        let shots = open.shots(RED).len();
        open.step();
        let landed = open.hits_on(BLUE).len();
        assert!(shots > 60 && landed >= shots, "{landed} of {shots} at {hz} Hz and {rtt_ms} ms");
        let walled = bullets_at_a_runner(hz, rtt_ms, |set| {
            set.with_block([-60.0, 0.0, -11.0], [60.0, 4.0, -11.01], Surface::Solid)
        });
        assert!(walled.shots(RED).len() > 60 && walled.hits_on(BLUE).is_empty(), "{hz} Hz and {rtt_ms} ms");
    }
}

#[test]
fn with_the_seed_shared_both_ends_compute_each_direction_bit_for_bit() {
    for weapon in weapon::builtin() {
        let dancer = Script::new(|now, input| {
            input.look += Angles::new(0.31, now.swing(0.7) * 0.1);
            input.right = now.swing(0.5);
            input.buttons = Buttons::NONE
                .with(Buttons::FIRE, now.at_s > 0.0 && now.at_s % 0.7 < 0.5)
                .with(Buttons::AIM, now.at_s % 3.0 < 1.5)
                .with(Buttons::JUMP, now.at_s % 2.3 < 0.1);
        });
        let set = Set::new(50.0, weapon.clone(), "netcode.share_spread_seed = true");
        let mut stage = set.cast((dancer, link(80)), (Script::still(), link(0)));
        stage.play(12.0);
        let judged = std::mem::take(&mut stage.red().pilot.judged);
        assert!(judged.len() >= if weapon.is_utility() { 2 } else { 4 }, "{}", weapon.name());
        for (judged, fired) in judged.iter().zip(stage.shots(RED)) {
            let bits = |direction: Vec3| direction.to_array().map(f32::to_bits);
            assert_eq!(judged.shot.direction.map(bits), Some(bits(fired.pellets[0].direction)), "{}", weapon.name());
            assert!(judged.shot.origin == fired.origin && judged.agreement != Agreement::Disagreed);
        }
    }
}
