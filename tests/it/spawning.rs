//! Where players spawn, and which way they face.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Angles, Conditions, ShownPose, Vec3};
use boresight_replay::{Event, Frame};
use boresight_server::content::{Content, Level, LevelBuilder, Rules, Surface, Team, arena};
use boresight_server::host::Venue;

use crate::bots::survey::bots;

const ROUNDS: &str = "phases = { min_players = 8, rounds_to_win = 50, round_s = 2, round_pause_s = 0.5 }";

/// For each tick in which players spawned: everybody's pose then, and the look of each a few ticks later.
fn starts(level: Level, rules: &str) -> Vec<Vec<(ShownPose, Angles)>> {
    let rules = Rules::from_toml(&format!("tick_rate = 32\nnetcode.culling = false\n{rules}\n{ROUNDS}")).unwrap();
    let venue = Venue::new(Content::with_builtin_weapons(rules, Arc::new(level)).unwrap());
    let mut simulation = Simulation::new(&venue, 1);
    for spec in bots(8, |_| ()) {
        simulation.add_bot(spec, Conditions::default());
    }
    let mut frames = Vec::new();
    simulation.run(Duration::from_secs(12), |frame| frames.push(frame.clone()));
    let is_start = |events: &[Event]| events.iter().filter(|event| matches!(event, Event::Spawned(_))).count() == 8;
    // The last to join ends the warm-up, so a round can start just after everybody's first spawn.
    let lasts = |frames: &[Frame]| !frames[1..].iter().any(|frame| is_start(&frame.events));
    let starts = frames.windows(5).filter(|frames| is_start(&frames[0].events) && lasts(frames)).map(|frames| {
        let looks: BTreeMap<_, _> = frames[4].poses.iter().map(|(player, pose)| (player, pose.shown().look)).collect();
        frames[0].poses.iter().map(|(player, pose)| (pose.shown(), looks[&player])).collect()
    });
    let starts: Vec<_> = starts.collect();
    assert!(starts.len() >= 3);
    starts
}

/// A closed room, 10 m wide.
fn room(spawns: &[([f32; 2], Option<Team>)]) -> Level {
    let mut level = LevelBuilder::new("room");
    level.block(Vec3::new(-5.0, 0.0, -5.0), Vec3::new(5.0, 3.0, 5.0), Surface::Solid);
    for &([x, z], team) in spawns {
        level.spawn(Vec3::new(x, 0.0, z), team);
    }
    level.build().unwrap()
}

#[track_caller]
fn assert_apart(start: &[(ShownPose, Angles)]) {
    for (index, (one, _)) in start.iter().enumerate() {
        assert!(start[..index].iter().all(|(other, _)| one.feet.distance(other.feet) > 0.9), "{start:?}");
    }
}

#[test]
fn with_fixed_spawns_each_team_starts_in_its_own_base() {
    for start in starts(arena(), "mode = 'team-deathmatch'\nfixed_spawns = true") {
        assert_apart(&start);
        assert!(start.iter().all(|(pose, _)| (pose.feet.x < 0.0) == (pose.team == Some(Team::Red))), "{start:?}");
    }
}

#[test]
fn eight_players_on_four_points_start_apart_within_the_room_and_face_into_it() {
    let corners = [[-4.0, -4.0], [4.0, 4.0], [-4.0, 4.0], [4.0, -4.0]].map(|at| (at, None));
    for rules in ["", "fixed_spawns = true"] {
        for start in starts(room(&corners), rules) {
            assert_apart(&start);
            for (pose, look) in start {
                assert!(pose.feet.x.abs() < 4.7 && pose.feet.z.abs() < 4.7, "{pose:?}");
                assert!(look.direction().dot(-pose.feet.normalized()) > 0.7, "{pose:?} {look:?}");
            }
        }
    }
}

#[test]
fn team_mates_take_a_point_each_while_there_are_enough() {
    let side = |x: f32, team| [-3.0, -1.0, 1.0, 3.0].map(|z| ([x, z], Some(team)));
    let points = [side(-4.0, Team::Red), side(4.0, Team::Blue)].concat();
    for start in starts(room(&points), "mode = 'team-deathmatch'") {
        assert_apart(&start);
        assert!(start.iter().all(|(pose, _)| points.iter().any(|(at, _)| *at == [pose.feet.x, pose.feet.z])));
    }
}
