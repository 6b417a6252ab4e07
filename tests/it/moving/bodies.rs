//! Sprint, lean, size and collision, and what a client learns of other bodies.

use boresight_client::{Angles, Buttons, Clip, Event, Vec3};
use boresight_server::content::Surface;
use boresight_shared::level::Ladder;
use boresight_shared::math::Limit;

use super::{running, span};
use crate::stage::{BLUE, LASER, RED, Script, Set, gun, link};

const ALL_ON: &str = "movement = { sprint_mps = 8, lean_m = 0.5, collision = true, footsteps_m = 15 }";

#[test]
fn sprint_and_lean_need_their_rules() {
    for (rules, speed_mps, lean_m) in [("", 5.5, 0.0), (ALL_ON, 8.0, 0.5)] {
        let leaning = Script::new(|_, input| input.buttons = Buttons::LEAN_RIGHT);
        let mut stage =
            Set::new(20.0, gun(LASER), rules).cast((running(90.0, Buttons::SPRINT), link(100)), (leaning, link(0)));
        assert_eq!(stage.corrections_in(2.0), 0);
        let poses = &stage.frames.last().unwrap().poses;
        assert_eq!((poses.shown(RED).unwrap().velocity.x, poses.shown(BLUE).unwrap().lean_m), (-speed_mps, lean_m));
    }
}

#[test]
fn a_small_body_passes_where_the_usual_one_cannot() {
    for (rules, passes) in
        [("", false), ("movement = { radius_m = 0.25, height_m = 1.2, crouched_height_m = 0.9 }", true)]
    {
        let set = Set::new(20.0, gun(LASER), rules)
            .with_block([-9.0, 0.0, -4.0], [-0.3, 3.0, -3.0], Surface::Solid)
            .with_block([0.3, 0.0, -4.0], [9.0, 3.0, -3.0], Surface::Solid)
            .with_block([-1.0, 1.3, -4.0], [1.0, 3.0, -3.0], Surface::Solid);
        let mut stage = set.cast((running(0.0, Buttons::NONE), link(50)), (Script::still(), link(0)));
        assert_eq!(stage.play(2.0).path(RED).last().unwrap().z < -5.0, passes);
    }
}

#[test]
fn players_who_push_each_other_stay_apart_and_are_never_corrected() {
    let mut stage = Set::new(6.0, gun(LASER), ALL_ON)
        .cast((running(0.0, Buttons::WALK), link(150)), (running(180.0, Buttons::WALK), link(50)));
    assert_eq!(stage.corrections_in(1.0), 0);
    let mut ghosts =
        Set::new(6.0, gun(LASER), "").cast((running(0.0, Buttons::NONE), link(150)), (Script::still(), link(50)));
    assert!(ghosts.play(1.6).path(RED).last().unwrap().z < -7.0);
    assert_eq!(stage.corrections_in(1.0), 0);

    let mut stage =
        Set::new(6.0, gun(LASER), ALL_ON).cast((running(0.0, Buttons::NONE), link(150)), (Script::still(), link(50)));
    assert_eq!(stage.corrections_in(1.6), 0);
    let gaps: Vec<_> = stage.path(RED).into_iter().zip(stage.path(BLUE)).map(|(red, blue)| red - blue).collect();
    assert!((0.3..0.7).contains(&span(&gaps, Vec3::length).0), "{:?}", span(&gaps, Vec3::length));
}

#[test]
fn a_player_who_lands_on_another_slides_off_and_is_never_corrected() {
    let mut set = Set::new(5.0, gun(LASER), ALL_ON).with_block([-2.0, 0.0, -4.0], [2.0, 3.0, -2.0], Surface::Solid);
    set.fixtures.ladders.push(Ladder::new(
        Vec3::new(-0.5, 0.0, -2.0),
        Vec3::new(0.5, 3.0, -1.9),
        Vec3::new(0.0, 0.0, -1.0),
    ));
    let script = Script::new(|now, input| {
        input.look = Angles::ZERO;
        input.forward = if now.at_s >= 0.0 && now.camera.body.feet.z > -4.4 { 0.6 } else { 0.0 };
        input.buttons = Buttons::WALK;
    });
    let mut stage = set.cast((script, link(150)), (Script::still(), link(50)));
    assert_eq!(stage.corrections_in(8.0), 0);
    let gaps: Vec<_> = stage.path(RED).into_iter().zip(stage.path(BLUE)).map(|(red, blue)| red - blue).collect();
    assert!(gaps.iter().any(|gap| gap.y > 1.0 && gap.flat().length() < 0.4), "{:?}", gaps.last());
    assert!(gaps.last().is_some_and(|gap| gap.y == 0.0 && gap.length() > 0.5), "{:?}", gaps.last());
}

#[test]
fn both_ends_name_the_same_part_at_the_edge_of_one_who_leans_sprints_and_climbs() {
    let mut set =
        Set::new(12.0, gun(LASER), ALL_ON).animated().with_block([8.0, 0.0, -14.0], [9.0, 9.0, -10.0], Surface::Solid);
    set.fixtures.ladders.push(Ladder::new(
        Vec3::new(7.9, 0.0, -14.0),
        Vec3::new(8.0, 9.0, -10.0),
        Vec3::new(1.0, 0.0, 0.0),
    ));
    let blue = Script::new(|now, input| {
        let lean = if now.swing(0.4) > 0.0 { Buttons::LEAN_LEFT } else { Buttons::LEAN_RIGHT };
        (input.look, input.forward, input.buttons) = if now.at_s < 3.0 {
            (Angles::new(180.0, 0.0), 0.0, lean)
        } else {
            (Angles::new(-90.0, 0.0), 1.0, Buttons::SPRINT)
        };
    });
    let mut frame = 0.0f32;
    let red = Script::tracking(move |pose| {
        frame += 1.0;
        pose.feet + Vec3::new(frame * 0.037 % 0.8 - 0.4, frame * 0.13 % 1.8, 0.0)
    });
    let mut stage = set.cast((red, link(150)), (blue, link(50)));
    let (agreed, compared) = stage.play(7.0).agreement();
    assert!(agreed == compared && compared > 600, "{agreed} of {compared}");
    assert!((150..500).contains(&stage.hits_on(BLUE).len()), "{}", stage.hits_on(BLUE).len());
    let clips: Vec<_> =
        stage.frames.iter().map(|frame| frame.poses.shown(BLUE).unwrap().animation.unwrap().clip).collect();
    assert!([Clip::Idle, Clip::Sprint, Clip::Climb].iter().all(|clip| clips.contains(clip)));
}

#[test]
fn nobody_sees_or_shoots_through_a_wall_by_leaning_into_it_or_pressing_a_muzzle_to_it() {
    let bullet = format!("{LASER}projectile = {{ speed_mps = 800, sight_height_m = 0.12 }}");
    for weapon in [LASER, &bullet] {
        let set =
            Set::new(10.0, gun(weapon), ALL_ON).with_block([-30.0, 0.0, -1.01], [30.0, 4.0, -1.0], Surface::Solid);
        let red = Script::new(|now, input| {
            assert!(now.camera.eye.z > -0.9, "{:?}", now.camera.eye);
            // It turns on the spot, with its keys always towards the wall.
            let yaw = 180.0 * now.at_s.at_least(0.0);
            let wall = Angles::new(-yaw, 0.0).direction();
            input.look = Angles::new(yaw, 0.0);
            (input.forward, input.right) = (-wall.z, wall.x);
            input.buttons = Buttons::FIRE | if now.at_s < 4.0 { Buttons::LEAN_LEFT } else { Buttons::LEAN_RIGHT };
        });
        let mut stage = set.cast((red, link(100)), (Script::still(), link(0)));
        stage.play(8.0);
        let ends = stage
            .shots(RED)
            .into_iter()
            .map(|shot| shot.origin + shot.pellets[0].direction * shot.pellets[0].distance_m)
            // A shot along the wall passes its end.
            .filter(|end| end.x.abs() < 30.0);
        assert!(span(&ends.collect::<Vec<_>>(), |end| end.z).0 > -1.02);
        assert!(stage.hits_on(BLUE).is_empty() && span(&stage.path(RED), |feet| feet.z).0 < -0.6);
    }
}

#[test]
fn jumping_gains_no_height_in_a_corner_on_a_steep_slope_or_under_a_ledge() {
    let set = || Set::new(20.0, gun(LASER), ALL_ON);
    let corner = set().with_block([-3.0, 0.0, -3.0], [3.0, 9.0, -2.0], Surface::Solid).with_block(
        [-3.0, 0.0, -3.0],
        [-2.0, 9.0, 3.0],
        Surface::Solid,
    );
    let mut slope = set();
    slope
        .level
        .triangle([[-60.0, 0.0, -2.0], [30.0, 0.0, -2.0], [-15.0, 17.32, -12.0]].map(Vec3::from), Surface::Solid);
    let ledge = set().with_block([-60.0, 1.6, -9.0], [9.0, 1.8, -2.0], Surface::Solid).with_block(
        [-60.0, 0.0, -4.0],
        [9.0, 1.6, -3.0],
        Surface::Solid,
    );
    for set in [corner, slope, ledge] {
        let script = Script::new(|now, input| {
            input.look = Angles::new(if now.at_s < 6.0 { 30.0 } else { 210.0 }, 0.0);
            input.forward = f32::from(now.at_s >= 0.0);
            let jump = Buttons::NONE.with(Buttons::JUMP, now.swing(0.05) > 0.0);
            input.buttons = jump
                .with(Buttons::CROUCH, now.swing(0.33) > 0.0)
                .with(Buttons::JUMP, jump != Buttons::NONE && now.at_s < 6.0);
        });
        let mut stage = set.cast((script, link(50)), (Script::still(), link(0)));
        let (_, highest_m) = span(&stage.play(6.0).path(RED), |feet| feet.y);
        assert!(highest_m < 0.92, "{highest_m}");
        let end = *stage.play(2.0).path(RED).last().unwrap();
        assert!(end.y == 0.0 && end.z > 0.0, "{end:?}");
    }
}

#[test]
fn an_unseen_runner_is_heard_within_range_and_a_walker_is_not() {
    let heard = |range_m, buttons| {
        let rules = format!("netcode.culling = true\n{ALL_ON}");
        let set =
            Set::new(range_m, gun(LASER), &rules).with_block([-60.0, 0.0, -4.5], [60.0, 9.0, -4.0], Surface::Solid);
        let blue = Script::new(move |now, input| (input.right, input.buttons) = (now.swing(0.8), buttons));
        let mut stage = set.cast((Script::still(), link(50)), (blue, link(0)));
        let steps = stage.play(4.0).red().pilot.events.iter().filter_map(|event| match *event {
            Event::Footstep { player, from_yaw_deg, .. } => Some((player, from_yaw_deg)),
            _ => None,
        });
        steps.collect::<Vec<_>>()
    };
    let steps = heard(10.0, Buttons::NONE);
    assert!(steps.len() >= 6, "{steps:?}");
    for (player, yaw_deg) in steps {
        assert!(
            player.is_none() && yaw_deg % 22.5 == 0.0 && Angles::new(yaw_deg, 0.0).direction().z < -0.9,
            "{yaw_deg}"
        );
    }
    assert_eq!((heard(20.0, Buttons::NONE), heard(10.0, Buttons::WALK)), (vec![], vec![]));
}

#[test]
fn a_client_is_told_what_another_does_how_far_a_reload_has_come_and_where_a_kill_hit() {
    let weapon = gun("fire.time_s = 0.1\nammo = { magazine = 3, reload_s = 1 }\ndamage.near = 20");
    let mut progress = 0.0;
    let red = Script::new(move |now, input| {
        input.look = now.enemy().map_or(input.look, |pose| now.look_at(pose.eye()));
        input.buttons = Buttons::AIM.with(Buttons::FIRE, now.at_s >= 0.0);
        assert_eq!(now.camera.reload_progress.is_some(), now.camera.is_reloading);
        let share = now.camera.reload_progress.unwrap_or(0.0);
        assert!(
            (progress..progress + 0.05).contains(&share) || (share == 0.0 && progress > 0.95),
            "{progress} to {share}"
        );
        progress = share;
    });
    let mut stage = Set::new(10.0, weapon, "health = 100").cast((red, link(50)), (Script::still(), link(50)));
    let red_as_shown = |stage: &crate::stage::Stage| stage.simulation.participants[1].client.pose_of(RED).unwrap();
    assert!(red_as_shown(&stage).is_aiming && !red_as_shown(&stage).is_reloading);
    assert!(red_as_shown(stage.play(0.8)).is_reloading);
    let is_head_shot = |event: &Event| matches!(event, Event::Killed { part: Some(part), .. } if part.name() == "head");
    assert!(stage.play(1.2).red().pilot.events.iter().any(is_head_shot));
}
