//! Whole matches of bots on the depot.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use boresight::simulation::{Simulation, soak};
use boresight_client::{Conditions, Content, ShownPose, Vec3};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_replay::{Event, PlayerId, Reader, Recorder, Shot};
use boresight_server::content::{Level, LevelBuilder, Marker, Rules, Surface, depot};
use boresight_server::host::Venue;
use boresight_server::world::World;
use boresight_server::{VerifyMethod, verify};
use boresight_shared::hitscan::Beam;
use boresight_shared::level::{LevelChange, Spawn};
use boresight_shared::rng::Seed;

use super::characters::imported;
use super::{depot_at, depot_with};
use crate::agreement::{agreement, agreement_with_hits};
use crate::command::{json, number};
use crate::stage::link;

fn bots_in(content: Content, bots: u32, link: Conditions) -> Simulation<Bot> {
    let mut simulation = Simulation::new(&Venue::new(content), 1);
    for number in 1..=bots {
        simulation.add_bot(Spec::numbered(number, &Seed::from_number(1)), link);
    }
    simulation
}

fn simulate(character: &Path, flags: &str) -> serde_json::Value {
    let content = format!("--rules tests/fixtures/moving.toml --map depot --character {}", character.display());
    json(&format!("simulate {content} {flags} --json"))
}

#[test]
fn agreement_is_exact_with_the_built_in_character() {
    assert_eq!(
        agreement(&simulate("human".as_ref(), "--bots 20 --duration 40s --weapon rifle --rtt 150ms"), 1500.0),
        1.0
    );
}

fn assert_agreement_over_ten_thousand_shots(model: &str, least_hit_share: f64) {
    let (_dir, character) = imported(model);
    let agreement = |link| {
        let report = simulate(&character, &format!("--bots 24 --skill 0.8 --duration 240s --weapon rifle {link}"));
        agreement_with_hits(&report, 10_000.0, least_hit_share)
    };
    assert_eq!(["--rtt 0ms", "--rtt 50ms", "--rtt 150ms"].map(agreement), [1.0; 3]);
    assert!(agreement("--rtt 100ms --jitter 20ms --loss 5%") >= 0.999);
}

#[test]
#[ignore = "needs other people's characters"]
fn agreement_holds_with_the_robot() {
    assert_agreement_over_ten_thousand_shots("robot", 0.2);
}

#[test]
#[ignore = "needs other people's characters"]
fn agreement_holds_with_the_mannequin() {
    // It is much slimmer than the stiff capsules, so fewer shots hit it.
    assert_agreement_over_ten_thousand_shots("mannequiny", 0.15);
}

/// Whether a shot's first ray ends as it did, with the movers and the clips either rewound or as they are now.
fn ends_alike(world: &World, shot: &Shot, rewinds_movers: bool, rewinds_clips: bool) -> bool {
    let pellet = &shot.pellets[0];
    let beam = Beam {
        origin: shot.origin,
        direction: pellet.direction,
        range_m: shot.ray_range_m.unwrap(),
        thin_faces: shot.thin_faces,
    };
    let pose_of = |(player, mut pose): (PlayerId, ShownPose)| {
        let now = world.frame().poses.shown(player).filter(|_| !rewinds_clips);
        pose.animation = now.map_or(pose.animation, |now| now.animation);
        (player, pose)
    };
    let shown = || world.history().view(shot.view).unwrap().iter().filter(|&(player, _)| player != shot.shooter);
    let skeleton = world.content().skeleton();
    let level = world.level().at(if rewinds_movers { shot.view.moment() } else { shot.moment });
    beam.cast(level, skeleton, shown().map(pose_of)).victim
        == beam.cast(world.level().at(shot.view.moment()), skeleton, shown()).victim
}

/// How many of the last tick's rays would have ended otherwise.
pub fn changed_verdicts(world: &World, rewinds_movers: bool, rewinds_clips: bool) -> usize {
    let has_changed = |event: &&Event| match event {
        Event::Shot(shot @ Shot { ray_range_m: Some(_), .. }) => {
            !ends_alike(world, shot, rewinds_movers, rewinds_clips)
        }
        _ => false,
    };
    world.frame().events.iter().filter(has_changed).count()
}

#[test]
fn verdicts_change_unless_clips_are_rewound() {
    let mut simulation = bots_in(depot_with("human"), 20, link(150));
    let mut changed = 0;
    for _ in 0..simulation.ticks_in(Duration::from_secs(20)) {
        simulation.step();
        changed += changed_verdicts(simulation.host.world(), true, false);
    }
    assert!(changed >= 5, "{changed}");
}

#[test]
fn a_snapshot_of_64_animated_players_takes_at_most_350_bytes() {
    let totals = |seconds: u32| {
        let report = simulate("human".as_ref(), &format!("--bots 64 --duration {seconds}s --rtt 50ms --no-culling"));
        let snapshots = number(&report["snapshots"]["received"]);
        (snapshots * number(&report["snapshots"]["mean_bytes"]), snapshots)
    };
    // The first seconds are left out, since their bytes hold the character's clips.
    let [early, late] = [2, 10].map(totals);
    let bytes = (late.0 - early.0) / (late.1 - early.1);
    println!("{bytes:.0} bytes a snapshot");
    assert!(bytes <= 350.0, "{bytes}");
}

#[test]
fn bots_use_doors_ladders_and_grenades_on_the_depot_and_the_match_verifies() {
    let mut simulation = bots_in(depot_at("human", 32), 20, link(50));
    let level = simulation.host.header().level.clone();
    let mut recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
    let mut seen = BTreeSet::new();
    simulation.run(Duration::from_secs(240), |frame| {
        recorder.record(frame).unwrap();
        for pose in frame.poses.players().iter().filter_map(|player| frame.poses.shown(player)) {
            let deeds = [("climb", pose.is_climbing), ("sprint", pose.is_sprinting), ("lean", pose.lean_m != 0.0)];
            seen.extend(deeds.into_iter().filter(|deed| deed.1).map(|deed| deed.0));
        }
        seen.extend(frame.events.iter().filter_map(|event| match event {
            Event::LevelChanged(LevelChange::Mover(cue)) => {
                level.movers()[usize::from(cue.mover.0)].name().split('_').next()
            }
            Event::LevelChanged(LevelChange::Smoke(_)) => Some("smoke"),
            Event::Flashed(..) => Some("flash"),
            _ => None,
        }));
    });
    let all = BTreeSet::from(["climb", "door", "flash", "gate", "lean", "smoke", "sprint"]);
    assert!(seen.is_superset(&all), "{seen:?}");
    let verification = verify(&mut Reader::new(&recorder.finish().unwrap()[..]).unwrap()).unwrap();
    assert_eq!((verification.method, verification.mismatch), (VerifyMethod::Resimulated, None));
}

/// The poses of a lone bot that a mode sends to `goal`, where it has to arrive.
#[track_caller]
fn way_to(goal: Vec3, level: Level) -> Vec<ShownPose> {
    let level = level.with_places(Vec::new(), vec![Marker::new("goal", goal)]);
    let content = Content::with_builtin_weapons(Rules::default(), level.into()).unwrap();
    let script = "game:auto_respawn(1) game:on('joined', function(it) it:spawn() end) game:goal(game:marker('goal'))";
    let mut simulation = bots_in(content.with_script("goal.luau", script), 1, link(50));
    let mut way = Vec::new();
    simulation.run(Duration::from_secs(9), |frame| way.extend(frame.poses.shown(PlayerId(0))));
    assert_eq!(simulation.host.mode_error(), None);
    let end = way.last().unwrap().feet;
    assert!(end.distance(goal) < 3.0, "{end:?}");
    way
}

#[test]
fn a_bot_jumps_a_gap_and_drops_off_a_ledge_where_there_is_no_other_way() {
    let mut level = LevelBuilder::new("islands");
    for (from_x, to_x, top_m) in [(0.0, 10.0, 3.0), (12.0, 22.0, 3.0), (22.0, 32.0, 0.0)] {
        level.block(Vec3::new(from_x, -1.0, 0.0), Vec3::new(to_x, top_m, 8.0), Surface::Solid);
    }
    level.spawn(Vec3::new(2.0, 3.0, 4.0), None);
    assert!(way_to(Vec3::new(28.0, 0.0, 4.0), level.build().unwrap()).iter().all(|pose| pose.feet.y >= 0.0));
}

#[test]
fn a_bot_takes_the_lift_or_the_pad_where_that_is_the_shortest_way_up() {
    let halfway_up = |start: Vec3, goal: Vec3| {
        let way = way_to(goal, depot().with_spawns(vec![Spawn::new(start, None)]));
        way.into_iter().find(|pose| pose.feet.y > 2.0).unwrap()
    };
    let riding = halfway_up(Vec3::new(-17.5, 0.0, -17.0), Vec3::new(-10.0, 4.0, -17.5));
    assert!(!riding.is_airborne && !riding.is_climbing, "{riding:?}");
    let thrown = halfway_up(Vec3::new(-7.5, 0.0, -5.0), Vec3::new(-7.5, 4.0, -17.5));
    assert!(thrown.is_airborne && thrown.velocity.y > 5.0, "{thrown:?}");
}

#[test]
fn the_soak_keeps_its_invariants_on_the_depot() {
    let venue = Venue::new(depot_at("human", 32));
    for seed in 1..=3 {
        assert_eq!(soak::play(&venue, seed, Duration::from_secs(40)).err().map(|failure| failure.to_string()), None);
    }
}
