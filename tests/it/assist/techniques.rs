//! What each technique does, and that none does it through a wall or without a grant.

use boresight_client::assist::{Aids, Technique, Tuning};
use boresight_client::{Angles, BodyPart, Buttons, Device, PlayerId, Surface, Vec3};
use boresight_shared::ballistics::Flight;
use boresight_shared::math::Limit;
use proptest::prelude::*;

use super::range::{Enemy, Range, enemy};
use crate::stage::LASER;

const ARROW: &str = "projectile = { speed_mps = 60, drag = { model = 'g1', bc = 0.05 } }\n";

#[track_caller]
fn assert_near(value: f32, expected: f32) {
    assert!((value - expected).abs() < 0.1, "{value} is not {expected}");
}

#[test]
fn magnetism_draws_the_crosshair_at_its_rate_and_only_from_nearby() {
    let mut range = Range::new("magnetism = { radius_deg = 4, rate_dps = 4 }", &[enemy(3.0, 20.0)]);
    assert_near(range.wait(0.25).crosshair(), 0.95);
    assert!(!range.hits());
    assert_near(range.wait(1.0).crosshair(), 3.0);
    assert!(range.hits());
    assert_eq!(range.turn_to(-2.0).crosshair(), -2.0);
}

#[test]
fn sticky_aim_holds_a_target_that_was_touched_until_the_look_leaves_its_radius() {
    let mut range = Range::new("sticky_aim = { radius_deg = 3 }", &[enemy(0.0, 20.0)]);
    assert!(!range.turn_to(2.5).hits(), "it draws nothing in");
    assert!(range.turn_to(0.0).turn_to(2.5).hits());
    assert!(range.crosshair() < 0.5);
    assert!(!range.turn_to(4.5).hits());
    assert_eq!(range.crosshair(), 4.5);
}

#[test]
fn the_area_cursor_is_wider_for_fast_and_far_targets_and_gives_no_headshots() {
    let grant = "area_cursor = { margin_m = 0.1, per_mps = 0.05, per_m = 0.005, most_m = 1 }";
    let hit_from = |beside_m: f32, distance_m: f32, speed_mps: f32| {
        let mut range = Range::new(
            grant,
            &[Enemy { velocity: Vec3::new(0.0, 0.0, speed_mps), ..enemy(0.0, distance_m + speed_mps / 2.0) }],
        );
        range.look = Angles::towards(Vec3::new(beside_m, 1.3 - 1.66, -distance_m));
        range.wait(0.5).fire().1
    };
    assert_eq!((hit_from(0.4, 10.0, 0.0), hit_from(0.6, 10.0, 0.0)), (Some(BodyPart::Torso), None));
    assert_eq!((hit_from(0.6, 10.0, 5.0), hit_from(0.6, 50.0, 0.0)), (Some(BodyPart::Torso), Some(BodyPart::Torso)));

    let mut range = Range::new(grant, &[enemy(0.0, 20.0)]);
    for (pitch, part) in [(0.0, BodyPart::Head), (0.6, BodyPart::Torso)] {
        range.look.pitch = pitch;
        assert_eq!(range.wait(0.1).fire().1, Some(part));
    }
    assert_eq!(range.crosshair(), 0.0);
}

#[test]
fn weapon_tracking_turns_the_gun_by_a_few_degrees_and_leaves_the_view() {
    let mut range = Range::new("weapon_tracking = { most_deg = 3 }", &[enemy(0.0, 20.0)]);
    assert!(range.turn_to(2.8).hits());
    assert_eq!(range.crosshair(), 2.8);
    let (shot, part) = range.turn_to(6.0).fire();
    assert_near(shot.assist.yaw, -3.0);
    assert_eq!(part, None);
}

#[test]
fn a_projectile_fired_at_the_lead_point_meets_a_running_target() {
    let runner = Enemy { velocity: Vec3::new(5.0, 0.0, 0.0), ..enemy(4.0, 40.0) };
    let mut range = Range::with("prediction = true", &[runner], &format!("{LASER}{ARROW}"), None);
    let lead_point = range.wait(0.75).aids().lead_point.unwrap();
    let eye = range.state.body.eye();
    let chest = range.enemies[0].feet + Vec3::UP * 1.22;
    let projectile = *range.actor.kit.weapons()[0].projectile().unwrap();
    let miss_m = |aim: Vec3| {
        let mut flight = Flight::launch(&projectile, eye, aim - eye);
        let gaps = (1..1500u16).map(|ms| {
            flight.step(&projectile, Vec3::ZERO, 0.001);
            flight.position.distance(chest + runner.velocity * (f32::from(ms) / 1000.0))
        });
        gaps.fold(f32::MAX, f32::at_most)
    };
    assert!(miss_m(lead_point) < 0.15 && miss_m(chest) > 3.0, "{} {}", miss_m(lead_point), miss_m(chest));
    assert_eq!(range.crosshair(), 0.0);
}

#[test]
fn visual_aids_name_the_target_and_point_to_the_nearest_enemy_even_behind() {
    let mut range = Range::new("visual_aids = true", &[enemy(5.0, 20.0), enemy(180.0, 8.0)]);
    let Aids { highlighted, nearest_enemy, .. } = range.wait(0.1).aids();
    assert_eq!((highlighted, nearest_enemy.unwrap().0), (Some(PlayerId(1)), PlayerId(2)));
    assert!(nearest_enemy.unwrap().1.z > 0.99);
    assert_eq!(range.fire().0.assist, Angles::ZERO);
}

#[test]
fn a_lock_follows_switches_and_breaks_away_without_a_jump() {
    let mut range = Range::new("target_lock = true", &[enemy(8.0, 20.0), enemy(-12.0, 20.0)]);
    assert_eq!(range.wait(0.5).crosshair(), 0.0);
    assert_near(range.press_lock().crosshair(), 8.0);
    assert_near(range.press_lock().crosshair(), -12.0);
    range.enemies[1].velocity = Vec3::new(8.0, 0.0, 4.0);
    assert!(range.wait(4.0).hits() && range.crosshair() < -80.0 && range.look.yaw == 0.0);
    assert_eq!(range.aids().locked, Some(PlayerId(2)));

    range.forward = 127;
    let walked = range.wait(0.3).state.body.feet;
    assert!(walked.x > 0.8 && walked.z.abs() < 0.2, "the body faces the target too: {walked:?}");
    let before = range.crosshair();
    assert_near(range.turn_to(20.0).wait(0.5).crosshair(), before + 20.0);
    assert_eq!((range.aids().locked, range.crosshair()), (None, range.look.yaw));
}

#[test]
fn a_lock_ends_when_the_target_goes_behind_a_wall() {
    let runner = Enemy { velocity: Vec3::new(-5.0, 0.0, 0.0), ..enemy(-40.0, 25.0) };
    let mut range = Range::with("target_lock = true", &[runner], LASER, Some(Surface::Solid));
    assert!(range.turn_to(-35.0).press_lock().aids().locked.is_some());
    assert!(
        (-28.0..-26.0).contains(&range.wait(2.0).crosshair()),
        "it stays at the wall's edge: {}",
        range.crosshair()
    );
    assert_eq!((range.aids().locked, range.target()), (None, None));
}

/// Whether a technique does anything for a player who aims at an enemy, presses the lock, and drifts off.
fn has_effect(technique: Technique, prepare: impl Fn(&mut Range), wall: Option<Surface>) -> bool {
    let mut range = Range::with(&format!("{} = true", technique.name()), &[enemy(0.0, 20.0)], LASER, wall);
    prepare(&mut range);
    range.press_lock().turn_to(1.05).fire().0.assist != Angles::ZERO || range.aids() != Aids::default()
}

#[test]
fn no_technique_works_through_a_wall_without_a_grant_or_against_the_players_wish() {
    for &technique in Technique::ALL {
        assert!(
            has_effect(technique, |_| (), None) && has_effect(technique, |_| (), Some(Surface::Clip)),
            "{technique:?}"
        );
        for wall in [Surface::Solid, Surface::Thin, Surface::Glass, Surface::ThinGlass] {
            assert!(!has_effect(technique, |_| (), Some(wall)), "{technique:?} through {wall:?}");
        }
        assert!(!has_effect(technique, |range| range.actor.device = Device::Mouse, None), "{technique:?}");
        assert!(!has_effect(
            technique,
            |range| range.tuning = Tuning::default().with_technique(technique, false),
            None
        ));
    }
}

proptest! {
    #[test]
    fn no_settings_or_input_get_more_than_the_grant(moves in prop::collection::vec((any::<u32>(), -9f32..9.0, -4f32..2.0, 0u16..128), 1..40)) {
        let grant = "magnetism = { radius_deg = 2, rate_dps = 200 }\nweapon_tracking = { most_deg = 1, rate_dps = 200 }";
        let mut range = Range::new(grant, &[enemy(3.0, 20.0), enemy(-4.0, 20.0)]);
        for (tuning, yaw, pitch, buttons) in moves {
            (range.tuning, range.look) = (Tuning(tuning), Angles::new(yaw, pitch));
            for shot in (0..6).filter_map(|_| range.step(Buttons(buttons) | Buttons::FIRE)) {
                // The two limits, and half a body's width at that distance.
                prop_assert!(shot.assist.size() <= 2.0 + 1.0 + 0.75, "{:?}", shot.assist);
            }
            prop_assert_eq!(range.aids(), Aids::default());
        }
    }
}
