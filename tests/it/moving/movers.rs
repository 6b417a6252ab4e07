//! Doors, lifts, turntables, ladders and pads, each in a scene of its own.

use boresight_client::{Angles, Buttons, Vec3};
use boresight_replay::Event;
use boresight_server::content::Surface;
use boresight_shared::level::{Ladder, MoverStart, Pad, Travel};

use super::{running, span};
use crate::stage::{BLUE, LASER, RED, Script, Set, Stage, gun, link};

const UNDERFOOT: [[f32; 3]; 2] = [[-2.0, -0.2, -2.0], [2.0, 0.1, 2.0]];
const DOOR: [[f32; 3]; 2] = [[-1.5, 0.0, -8.2], [1.5, 3.0, -8.0]];
const ASIDE: Travel = Travel::Slide(Vec3::new(3.2, 0.0, 0.0));

fn set(rules: &str) -> Set {
    Set::new(20.0, gun(LASER), rules)
}

fn on_a_lift() -> Set {
    set("").with_mover(UNDERFOOT, Travel::Slide(Vec3::UP * 4.0), |lift| lift.start = MoverStart::Near)
}

fn on_a_turntable() -> Set {
    let spin = Travel::Turn { hinge: Vec3::new(2.0, 0.0, 0.0), axis: Vec3::UP, angle_deg: 360.0 };
    set("").with_mover([[-2.0, -0.2, -4.0], [6.0, 0.1, 4.0]], spin, |table| table.time_s = 8.0)
}

fn alone(set: Set, script: Script, rtt_ms: u64) -> Stage {
    set.cast((script, link(rtt_ms)), (Script::still(), link(0)))
}

#[track_caller]
fn assert_agreed(stage: &mut Stage) {
    let (agreed, compared) = stage.agreement();
    assert!(agreed == compared && compared > 500, "{agreed} of {compared}");
}

#[test]
fn both_ends_agree_on_shots_past_a_closing_door() {
    let mut stage = alone(set("").with_mover(DOOR, ASIDE, |_| ()), Script::tracking(|pose| pose.chest()), 150);
    stage.play(8.0);
    assert_agreed(&mut stage);
    let hit_share = stage.hits_on(BLUE).len() as f32 / stage.shots(RED).len() as f32;
    assert!((0.4..0.6).contains(&hit_share), "{hit_share}");
}

#[test]
fn verdicts_at_a_closing_door_change_unless_it_is_rewound() {
    let mut stage = alone(set("").with_mover(DOOR, ASIDE, |_| ()), Script::tracking(|pose| pose.chest()), 150);
    let mut changed = 0;
    for _ in 0..8 * 128 {
        stage.step();
        changed += super::matches::changed_verdicts(stage.simulation.host.world(), false, true);
    }
    assert!(changed >= 40, "{changed}");
}

#[test]
fn both_ends_agree_on_shots_from_a_rising_lift() {
    let set = on_a_lift().with_block([-5.0, 0.0, -6.2], [5.0, 3.0, -6.0], Surface::Solid);
    let mut stage = alone(set, Script::tracking(|pose| pose.eye()), 150);
    stage.play(8.0);
    assert_agreed(&mut stage);
    assert!((100..700).contains(&stage.hits_on(BLUE).len()));
}

#[test]
fn a_rider_is_never_corrected_whether_it_stands_walks_or_jumps() {
    let scripts: [fn() -> Script; 3] = [
        Script::still,
        || Script::strafing(0.25),
        || Script::new(|now, input| input.buttons = Buttons::NONE.with(Buttons::JUMP, now.swing(0.6) > 0.0)),
    ];
    for (set, script) in [on_a_lift, on_a_turntable].into_iter().flat_map(|set| scripts.map(|script| (set, script))) {
        let mut stage = alone(set(), script(), 150);
        assert_eq!(stage.corrections_in(6.0), 0);
        let path = stage.path(RED);
        assert!(span(&path, |feet| feet.distance(path[0])).1 > 2.0);
    }
}

#[test]
fn a_rider_has_the_platforms_speed_once_on_it_and_in_the_air() {
    let rim_mps = 2.0 * std::f32::consts::TAU / 8.0;
    for jumps in [false, true] {
        let script =
            Script::new(move |now, input| input.buttons = Buttons::NONE.with(Buttons::JUMP, jumps && now.at_s > 0.2));
        let mut stage = alone(on_a_turntable(), script, 100);
        let marks: Vec<_> = stage.play(1.5).path(RED).into_iter().step_by(16).collect();
        let strides: Vec<_> = marks.windows(2).map(|pair| (pair[1] - pair[0]).flat() * 8.0).collect();
        let (least_mps, most_mps) = span(&strides, Vec3::length);
        assert!(least_mps > 0.85 * rim_mps && most_mps < 1.25 * rim_mps, "{least_mps} to {most_mps}");
    }
}

#[test]
fn a_run_at_a_door_that_opens_on_approach_is_never_corrected() {
    let set = set("").with_mover(DOOR, ASIDE, |door| (door.start, door.time_s) = (MoverStart::Near, 0.5));
    let mut stage = alone(set, running(0.0, Buttons::NONE), 200);
    assert_eq!(stage.corrections_in(3.0), 0);
    assert!(stage.path(RED).last().unwrap().z < -10.0);
}

#[test]
fn a_hinged_door_waits_for_use() {
    let swing = Travel::Turn { hinge: Vec3::new(-1.5, 0.0, -8.1), axis: Vec3::UP, angle_deg: 90.0 };
    let set = set("").with_mover(DOOR, swing, |door| (door.start, door.wait_s) = (MoverStart::Use, 0.0));
    let script = Script::new(|now, input| {
        input.look = Angles::ZERO;
        input.forward = f32::from(now.at_s >= 0.0);
        input.buttons = Buttons::NONE.with(Buttons::USE, now.at_s > 3.0);
    });
    let mut stage = alone(set, script, 100);
    assert!(stage.play(3.0).path(RED).last().unwrap().z > -8.0);
    assert_eq!(stage.corrections_in(2.5), 0);
    assert!(stage.path(RED).last().unwrap().z < -10.0);
}

#[test]
fn what_comes_down_on_a_player_turns_back_or_hurts_and_nobody_passes_through() {
    // The last player lives through the warm-up, after which it would spawn on top of the slab.
    for (crush_damage, rules) in [(0, "health = 100"), (30, "health = 60000"), (500, "health = 2000")] {
        let slab = [[-2.0, 3.0, -2.0], [2.0, 3.3, 2.0]];
        let set = set(rules).with_mover(slab, Travel::Slide(Vec3::UP * -3.0), |slab| slab.crush_damage = crush_damage);
        let mut stage = alone(set, Script::still(), 100);
        let corrections = stage.corrections_in(8.0);
        let (lowest_m, highest_m) = span(&stage.path(RED), |feet| feet.y);
        let count = |wanted: fn(&Event) -> bool| stage.events().filter(|(_, event)| wanted(event)).count();
        let crushes = count(|event| matches!(event, Event::Crushed(RED, ..)));
        let deaths = count(|event| matches!(event, Event::Kill(_)));
        assert_eq!((lowest_m, crushes > 0, deaths > 0), (0.0, crush_damage > 0, crush_damage == 500));
        assert!(crush_damage == 500 || highest_m == 0.0, "{highest_m}");
        assert!(crush_damage > 0 || corrections == 0, "{corrections}");
    }
}

#[test]
fn a_lift_never_presses_its_rider_through_a_ceiling() {
    let mut stage =
        alone(on_a_lift().with_block([-3.0, 4.0, -3.0], [3.0, 4.2, 3.0], Surface::Solid), Script::still(), 100);
    let (_, highest_m) = span(&stage.play(8.0).path(RED), |feet| feet.y);
    assert!((1.0..=2.21).contains(&highest_m), "{highest_m}");
}

#[test]
fn a_door_pushes_a_player_who_can_give_way() {
    let plough = [[-3.2, 0.0, -2.0], [-3.0, 3.0, 2.0]];
    let set = set("").with_mover(plough, Travel::Slide(Vec3::new(5.0, 0.0, 0.0)), |it| it.time_s = 9.0);
    let mut stage = alone(set, Script::still(), 150);
    assert_eq!(stage.corrections_in(4.0), 0);
    assert!((stage.path(RED).last().unwrap().x - 2.35).abs() < 0.05, "{:?}", stage.path(RED).last());
}

#[test]
fn a_ladder_leads_onto_a_roof() {
    let mut set = set("").with_block([-5.0, 0.0, -19.0], [5.0, 5.0, -3.0], Surface::Solid);
    set.fixtures.ladders.push(Ladder::new(
        Vec3::new(-0.5, 0.0, -3.0),
        Vec3::new(0.5, 5.0, -2.9),
        Vec3::new(0.0, 0.0, -1.0),
    ));
    let mut stage = alone(set, running(0.0, Buttons::NONE), 150);
    assert_eq!(stage.corrections_in(3.5), 0);
    assert_eq!(stage.path(RED).last().unwrap().y, 5.0);
    assert!(stage.frames.iter().any(|frame| frame.poses.shown(RED).unwrap().is_climbing));
}

#[test]
fn a_pad_throws_to_its_target() {
    let target = Vec3::new(12.0, 0.0, -3.0);
    let mut set = set("");
    set.fixtures.pads.push(Pad::new(Vec3::new(-1.0, 0.0, -4.0), Vec3::new(1.0, 0.1, -2.0), target, 3.0));
    let script = Script::new(|now, input| {
        input.look = Angles::ZERO;
        input.forward = f32::from((0.0..0.6).contains(&now.at_s) && now.camera.body.grounded);
    });
    let mut stage = alone(set, script, 150);
    assert_eq!(stage.corrections_in(2.5), 0);
    let path = stage.path(RED);
    let landing = path[path.iter().rposition(|feet| feet.y > 0.0).unwrap()];
    assert!(landing.distance(target) < 0.3 && (span(&path, |feet| feet.y).1 - 3.0).abs() < 0.05, "{landing:?}");
}
