//! `boresight replay explain`, on scenes whose misses have one known cause.

use std::time::Duration;

use boresight_client::{Buttons, Conditions};
use boresight_replay::{Recorder, Vec3};
use boresight_server::content::Surface;
use boresight_shared::level::Travel;
use serde_json::Value;
use tempfile::TempDir;

use crate::command::{assert_refused_in, json_in, number, printed_in};
use crate::stage::{LASER, Script, Set, Stage, bad_link, gun, link};

/// A scene's first three seconds.
const EXPLAIN: &str = "replay explain scene.replay --player red --at 6500ms --window 1500ms";
const SINGLE: &str = "fire = { time_s = 0.1 }\nammo = { magazine = 9999, reload_s = 0.1 }\ndamage = { near = 1 }\n";

/// Clicks four times a second, with the look so far off the enemy's head as it is shown.
fn clicking(offset: [f32; 3]) -> Script {
    Script::new(move |now, input| {
        input.look = now.enemy().map_or(input.look, |pose| now.look_at(pose.feet + Vec3::UP * 1.645 + offset.into()));
        input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s >= 0.1 && (now.at_s - 0.1) % 0.25 < 0.03);
    })
}

fn recorded(stage: &mut Stage) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    stage.play(5.0 - stage.at_s());
    let file = std::fs::File::create(dir.path().join("scene.replay")).unwrap();
    let mut recorder = Recorder::new(file, stage.simulation.host.header()).unwrap();
    for frame in stage.warm_up.iter().chain(&stage.frames) {
        recorder.record(frame).unwrap();
    }
    recorder.finish().unwrap();
    dir
}

/// The presses, and the explanation in words.
fn explained(stage: &mut Stage) -> (Vec<Value>, String) {
    let dir = recorded(stage);
    let presses = json_in(dir.path(), &format!("{EXPLAIN} --json"))["presses"].as_array().unwrap().clone();
    (presses, printed_in(dir.path(), EXPLAIN))
}

fn duel(set: Set, red: (Script, Conditions), blue: Script) -> (Vec<Value>, String) {
    let (presses, words) = explained(&mut set.cast(red, (blue, link(0))));
    (presses.iter().flat_map(|press| press["shots"].as_array().unwrap().clone()).collect(), words)
}

fn count(items: &[Value], key: &str, value: &str) -> usize {
    items.iter().filter(|item| item[key] == value).count()
}

#[test]
fn a_miss_is_measured_from_the_hitbox_as_it_was_shown() {
    let set = || Set::new(20.0, gun(SINGLE), "");
    let head_m = f64::from(boresight_server::content::Rules::default().hitboxes.head_radius_m);
    let (shots, words) = duel(set(), (clicking([0.0, 0.4, 0.0]), link(100)), Script::strafing(0.6));
    assert_eq!((shots.len(), count(&shots, "outcome", "aim")), (12, 12), "{words}");
    for shot in &shots {
        assert!(shot["nearest"]["hitbox"] == "head" && (100.0..160.0).contains(&number(&shot["rewind_ms"])));
        assert!((number(&shot["nearest"]["clearance_m"]) - (0.4 - 0.025 - head_m)).abs() < 0.01, "{shot}");
    }
    assert!(words.contains("cm above the head of blue, at 20.") && words.contains("round trip 10"), "{words}");
    assert!(duel(set(), (clicking([0.2, 0.0, 0.0]), link(0)), Script::still()).1.contains("right of the head"));
    let (shots, words) = duel(set(), (clicking([0.0; 3]), link(100)), Script::strafing(0.6));
    assert!(count(&shots, "outcome", "hit") == 12 && words.contains("in the head"), "{words}");
}

#[test]
fn each_cause_of_a_miss_is_named() {
    let bullet = "projectile = { speed_mps = 100 }\n";
    let scenes = [
        ("spread", Set::new(40.0, gun(&format!("{SINGLE}spread.hip.least_deg = 2")), ""), 0, Script::still()),
        ("recoil", Set::new(40.0, gun(&format!("{SINGLE}curves = {{ pitch_deg = [0.5] }}")), ""), 0, Script::still()),
        ("flight", Set::new(40.0, gun(&format!("{SINGLE}{bullet}")), ""), 0, Script::strafing(1.5)),
        ("view_moved", Set::new(20.0, gun(SINGLE), ""), 500, Script::strafing(1.5)),
        ("view_moved", Set::new(20.0, gun(SINGLE), "netcode.lag_compensation = false"), 150, Script::strafing(1.5)),
        (
            "blocked",
            Set::new(20.0, gun(SINGLE), "netcode.culling = false").with_block(
                [-3.0, 0.0, -9.0],
                [3.0, 3.0, -10.0],
                Surface::Solid,
            ),
            0,
            Script::still(),
        ),
    ];
    for (cause, set, rtt_ms, blue) in scenes {
        let (shots, words) = duel(set, (clicking([0.0; 3]), link(rtt_ms)), blue);
        let named = count(&shots, "outcome", cause);
        assert!(named >= 6 && named + count(&shots, "outcome", "hit") == shots.len(), "{cause}: {words}");
    }
}

#[test]
fn a_projectile_is_followed_to_where_the_server_found_it() {
    let weapon = gun(&format!("{SINGLE}projectile = {{ speed_mps = 150 }}\n"));
    let (shots, words) =
        duel(Set::new(12.0, weapon, ""), (clicking([0.3, -0.4, 0.0]), link(80)), Script::strafing(0.7));
    assert!((2..11).contains(&count(&shots, "outcome", "hit")), "{words}");
    for shot in &shots {
        assert_eq!(number(&shot["nearest"]["clearance_m"]) < 0.0, shot["outcome"] == "hit", "{shot}");
        assert!(shot["outcome"] != "hit" || shot["nearest"]["hitbox"] == shot["hits"][0]["part"], "{shot}");
    }
}

#[test]
fn a_press_that_fired_nothing_says_why() {
    let weapon = gun("fire = { time_s = 0.4 }\nammo = { magazine = 2, reload_s = 1.0 }\ndamage = { near = 1 }\n");
    let (presses, words) =
        explained(&mut Set::new(20.0, weapon, "").cast((clicking([0.0; 3]), link(0)), (Script::still(), link(0))));
    let hindrances: Vec<_> = presses.iter().take(4).map(|press| press["hindrance"].as_str()).collect();
    assert_eq!(hindrances, [None, Some("cycling"), None, Some("reloading")]);
    assert!(words.contains("NO SHOT: the gun was being reloaded"), "{words}");

    // A script gets no frames while it is dead, so these clicks are queued.
    let mut clicks = Script::still();
    let click = |step: u64| {
        (Duration::from_millis(5000 + 100 * step), 0.0, 0.0, Buttons::NONE.with(Buttons::FIRE, step.is_multiple_of(2)))
    };
    clicks.timed_keys.extend((0..30).map(click));
    let killer = (Script::tracking(|pose| pose.chest()), link(0));
    let mut stage = Set::new(20.0, gun(LASER), "health = 50").cast((clicks, link(0)), killer);
    let (presses, words) = explained(&mut stage);
    assert!(count(&presses, "hindrance", "dead") > 0 && words.contains("killed by blue"), "{words}");
}

#[test]
fn late_and_lost_presses_are_found() {
    let mut stage = Set::new(20.0, gun(LASER), "").cast((clicking([0.0; 3]), link(20)), (Script::still(), link(0)));
    stage.play(0.55).red().up.conditions = link(300);
    stage.play(0.1).red().up.conditions = bad_link(20, 0, 1.0);
    stage.play(0.1).red().up.conditions = link(20);
    let (presses, words) = explained(&mut stage);
    let late = presses.iter().find(|press| press["status"] == "late").expect(&words);
    assert!((100.0..150.0).contains(&number(&late["off_by_ms"])) && late["shots"] == serde_json::json!([]), "{words}");
    assert!(number(&late["pointed"]["clearance_m"]) < 0.0 && late["link"].is_object());
    assert!(words.contains("REFUSED: it reached the server") && words.contains("no command came in time"), "{words}");

    let holding = (Script::tracking(|pose| pose.chest()).at_frame_rate(60), link(20));
    let mut stage = Set::new(20.0, gun(LASER), "").cast(holding, (Script::still(), link(0)));
    stage.red().up.conditions = bad_link(20, 0, 1.0);
    stage.play(0.5).red().up.conditions = link(20);
    let (presses, words) = explained(&mut stage);
    assert!(presses.len() == 1 && presses[0]["status"] == "lost" && words.contains("LOST"), "{words}");
}

#[test]
fn a_time_that_is_off_gets_a_hint() {
    let dir =
        recorded(&mut Set::new(20.0, gun(SINGLE), "").cast((clicking([0.0; 3]), link(0)), (Script::still(), link(0))));
    let explain = "replay explain scene.replay --player red --at";
    assert!(
        printed_in(dir.path(), &format!("{explain} 00:00:01")).contains("first press after that was at 00:00:05.1")
    );
    assert_eq!(json_in(dir.path(), &format!("{explain} 02:00+02:00 --json"))["presses"].as_array().unwrap().len(), 20);
    assert_refused_in(dir.path(), &format!("{explain} 02:00"), &["outside the match", "1970-01-01T00:00:10", "UTC"]);
}

#[test]
fn a_mover_that_was_in_the_way_is_named() {
    let door = [[-1.5, 0.0, -8.2], [1.5, 3.0, -8.0]];
    let set = Set::new(20.0, gun(SINGLE), "").with_mover(door, Travel::Slide(Vec3::new(3.2, 0.0, 0.0)), |_| ());
    let (shots, words) = duel(set, (clicking([0.0; 3]), link(100)), Script::still());
    let blocked = count(&shots, "outcome", "blocked");
    assert!(
        blocked > 2 && blocked == count(&shots, "mover", "hatch") && blocked + count(&shots, "outcome", "hit") == 12,
        "{words}"
    );
    assert!(words.contains("but the mover \"hatch\" stopped it after 8.0 m"), "{words}");
}

#[test]
fn smoke_that_hid_the_target_is_named() {
    let smoke = "projectile = { speed_mps = 40, gravity_mps2 = 0, lifetime_s = 0.25, bounce = 0, smoke = { radius_m = 3, duration_s = 9 } }";
    let (shots, words) = duel(
        Set::new(20.0, gun(&format!("{SINGLE}ray.range_m = 25\n{smoke}")), ""),
        (clicking([0.6, 0.0, 0.0]), link(100)),
        Script::still(),
    );
    assert!(shots[0]["through_smoke"] == false && shots[11]["through_smoke"] == true, "{words}");
    assert!(words.contains("smoke    hid blue from the shooter"), "{words}");
}
