//! Knives, smoke, flashes, cooking, arming, zeroing, and blasts that push.

use boresight_client::{Angles, Buttons, Vec3};
use boresight_replay::Event;
use boresight_server::content::{Surface, Weapon};
use boresight_shared::level::Travel;
use boresight_shared::math::Limit;
use boresight_shared::weapon::builtin_text;

use super::span;
use crate::stage::{BLUE, RED, Script, Set, Stage, gun, link};

const ONE_ROUND: &str = "fire = { mode = 'semi', time_s = 1 }\nammo = { magazine = 1, reserve = 0, reload_s = 1 }\n";

fn builtin(name: &str) -> Weapon {
    Weapon::from_toml(builtin_text(name).unwrap()).unwrap()
}

/// Holds the trigger from the start of the scene for so long.
fn firing(look: Angles, seconds: f32) -> Script {
    Script::new(move |now, input| {
        input.look = look;
        input.buttons = Buttons::NONE.with(Buttons::FIRE, (0.0..seconds).contains(&now.at_s));
    })
}

fn facing(yaw: f32) -> Script {
    firing(Angles::new(yaw, 0.0), 0.0)
}

fn played(set: Set, red: Script, blue: Script, seconds: f32) -> Stage {
    let mut stage = set.cast((red, link(100)), (blue, link(50)));
    assert_eq!(stage.corrections_in(seconds), 0);
    stage
}

/// When the first blast went off, in seconds into the scene.
fn blast_s(stage: &Stage) -> Option<f32> {
    let has_blast = |frame: &boresight_replay::Frame| frame.events.iter().any(|event| matches!(event, Event::Blast(_)));
    stage.frames.iter().position(has_blast).map(|ticks| ticks as f32 / 128.0)
}

#[test]
fn a_knife_reaches_over_its_arc_and_does_triple_damage_from_behind() {
    let damage = |range_m, yaw, victims_yaw| {
        let set = Set::new(range_m, builtin("knife"), "");
        let mut stage = played(set, firing(Angles::new(yaw, -15.0), 0.1), facing(victims_yaw), 1.0);
        assert_eq!(stage.agreement(), (1, 1));
        stage.hits_on(BLUE).first().map(|hit| hit.damage)
    };
    assert_eq!(
        [damage(1.5, 0.0, 180.0), damage(1.5, 28.0, 180.0), damage(1.5, 0.0, 0.0)],
        [Some(40), Some(40), Some(120)]
    );
    assert_eq!([damage(1.5, 45.0, 180.0), damage(2.2, 0.0, 180.0)], [None, None]);
}

#[test]
fn a_cooked_grenade_goes_off_when_its_fuse_ends_in_the_air_or_in_the_hand() {
    for held_s in [0.05, 1.0, 3.0] {
        let stage = played(Set::new(40.0, builtin("flash"), ""), firing(Angles::ZERO, held_s), Script::still(), 2.5);
        // The fuse runs from the time that the thrower was shown.
        assert!((1.4..1.6).contains(&blast_s(&stage).unwrap()), "{:?}", blast_s(&stage));
        let thrown_s =
            stage.events().find(|(_, event)| matches!(event, Event::Shot(_))).unwrap().0.since(stage.frames[0].tick)
                as f32
                / 128.0;
        assert!((thrown_s - held_s.at_most(1.5)).abs() < 0.15, "{thrown_s}");
    }
}

#[test]
fn a_flash_is_strongest_in_view_weak_from_behind_and_nothing_behind_a_wall() {
    let blind_s = |victims_yaw, wall_m| {
        let set =
            Set::new(8.0, builtin("flash"), "").with_block([-9.0, -0.5, -6.2], [9.0, wall_m, -6.0], Surface::Solid);
        let mut stage = played(set, firing(Angles::new(0.0, -89.0), 0.05), facing(victims_yaw), 2.0);
        let blind_s = stage.events().find_map(|(_, event)| match event {
            Event::Flashed(BLUE, duration) => Some(duration.as_secs_f32()),
            _ => None,
        });
        assert_eq!(stage.simulation.participants[1].client.camera().unwrap().blindness > 0.0, blind_s.is_some());
        blind_s.unwrap_or(0.0)
    };
    let [in_view, from_behind, covered] = [blind_s(180.0, 0.0), blind_s(0.0, 0.0), blind_s(180.0, 9.0)];
    assert!(in_view > 2.5 && (from_behind / in_view - 0.2).abs() < 0.02 && covered == 0.0, "{in_view} {from_behind}");
}

#[test]
fn smoke_withholds_an_enemy_until_it_clears() {
    let set = Set::new(30.0, builtin("smoke"), "netcode.culling = true").with_block(
        [-9.0, 0.0, -14.2],
        [9.0, 1.0, -14.0],
        Surface::Solid,
    );
    let mut stage = played(set, firing(Angles::new(0.0, -10.0), 0.05), Script::still(), 1.0);
    let mut is_sent_after = |seconds| stage.play(seconds).red().client.pose_of(BLUE).is_some();
    assert_eq!(
        [is_sent_after(0.0), is_sent_after(4.0), is_sent_after(10.0), is_sent_after(2.0)],
        [true, false, false, true]
    );
}

#[test]
fn a_shut_door_withholds_an_enemy_and_shelters_it_from_a_blast() {
    let rocket = format!(
        "{ONE_ROUND}damage.near = 0\nprojectile = {{ speed_mps = 50, gravity_mps2 = 0, blast = {{ radius_m = 6, inner_damage = 50 }} }}"
    );
    let set = Set::new(12.0, gun(&rocket), "netcode.culling = true").with_mover(
        [[-30.0, 0.0, -10.2], [30.0, 9.0, -10.0]],
        Travel::Slide(Vec3::UP * 5.0),
        |door| door.start = boresight_shared::level::MoverStart::Mode,
    );
    let mut stage = played(set, firing(Angles::ZERO, 0.05), Script::still(), 1.0);
    assert!(blast_s(&stage).is_some() && stage.hits_on(BLUE).is_empty());
    assert_eq!(stage.red().client.pose_of(BLUE), None);
}

#[test]
fn a_round_goes_off_only_beyond_its_arming_distance_and_then_pushes() {
    let blast = "blast = { radius_m = 4, inner_damage = 50, push_mps = 12 }";
    let round = format!(
        "{ONE_ROUND}damage.near = 5\nprojectile = {{ speed_mps = 40, gravity_mps2 = 0, arming_m = 10, {blast} }}"
    );
    for (range_m, is_armed) in [(8.0, false), (14.0, true)] {
        let stage =
            played(Set::new(range_m, gun(&round), ""), firing(Angles::new(0.0, -2.0), 0.05), Script::still(), 1.5);
        let (_, pushed_m) = span(&stage.path(BLUE), |feet| -feet.z - range_m);
        assert_eq!((blast_s(&stage).is_some(), pushed_m > 1.0, stage.hits_on(BLUE)[0].damage), (is_armed, is_armed, 5));
    }
}

#[test]
fn a_zeroed_rifle_hits_the_head_that_an_unzeroed_one_drops_below() {
    let part = |zero: &str| {
        let rifle =
            format!("{ONE_ROUND}damage.near = 5\nprojectile = {{ speed_mps = 400, sight_height_m = 0.07{zero} }}");
        let stage = played(Set::new(100.0, gun(&rifle), ""), firing(Angles::ZERO, 0.05), facing(180.0), 1.0);
        assert_eq!(stage.shots(RED).len(), 1);
        stage.hits_on(BLUE)[0].part.name()
    };
    assert_eq!([part(", zero_m = 100"), part("")], ["head", "torso"]);
}
