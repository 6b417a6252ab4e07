//! The navigation mesh: stairs and floors, walls and drops, and levels that are hard to mesh.

use std::sync::LazyLock;

use boresight_client::{Level, Vec3};
use boresight_client_sim::nav::NavMesh;
use boresight_server::content::{LevelBuilder, Mode, Sources, Surface, arena};
use boresight_shared::level::walk::Region;
use boresight_shared::math::Limit;
use proptest::prelude::*;

use super::survey::{bots, survey};
use crate::large_levels::{HUT_M, ground, terrain, tower};

fn mesh_of(level: &Level) -> NavMesh {
    NavMesh::build(level, &Default::default())
}

/// An upper floor over the ground floor, with stairs of half-metre steps at the far end, or without.
fn house(has_stairs: bool) -> NavMesh {
    let mut level = LevelBuilder::new("house");
    level.block(Vec3::new(0.0, -1.0, 0.0), Vec3::new(20.0, 0.0, 10.0), Surface::Solid);
    level
        .block(Vec3::new(0.0, 2.8, 0.0), Vec3::new(10.0, 3.0, 10.0), Surface::Solid)
        .spawn(Vec3::new(2.0, 0.0, 8.0), None);
    for step in (0..5u8).filter(|_| has_stairs).map(f32::from) {
        level.block(Vec3::new(10.0 + step, 0.0, 0.0), Vec3::new(11.0 + step, 2.5 - 0.5 * step, 3.0), Surface::Solid);
    }
    mesh_of(&level.build().unwrap())
}

#[test]
fn the_way_to_the_floor_above_takes_the_stairs() {
    let route = |mesh: NavMesh| {
        let [below, above] = [0.0, 3.0].map(|y| mesh.locate(Vec3::new(2.0, y, 8.0)).unwrap());
        assert!(below.point.y < 0.2 && above.point.y > 2.8);
        assert!(
            mesh.walk(above, Vec3::new(5.0, 0.0, 0.0)).is_some()
                && mesh.walk(above, Vec3::new(10.0, 0.0, 0.0)).is_none()
        );
        mesh.route(below, above)
    };
    assert!(route(house(true)).unwrap().corners.iter().any(|corner| corner.x > 13.0 && corner.z < 4.0));
    assert_eq!(route(house(false)), None);
}

#[test]
fn vast_and_floorless_levels_are_meshed_within_bounds() {
    let mesh = |least: Vec3, most: Vec3, spawns: &[Vec3]| {
        let mut level = LevelBuilder::new("odd");
        level.block(least, most, Surface::Solid);
        for &feet in spawns {
            _ = level.spawn(feet, None);
        }
        mesh_of(&level.build().unwrap())
    };
    let ends = [Vec3::new(-7000.0, 0.0, -50.0), Vec3::new(7000.0, 0.0, 50.0)];
    let plain = mesh(Vec3::new(-7900.0, -1.0, -7900.0), Vec3::new(7900.0, 0.0, 7900.0), &ends);
    assert!(plain.route(plain.locate(ends[0]).unwrap(), plain.locate(ends[1]).unwrap()).is_some());
    assert_eq!(mesh(Vec3::ZERO, Vec3::new(0.01, 9.0, 9.0), &[Vec3::ZERO]).locate(Vec3::ZERO), None);
}

#[test]
fn routes_lead_from_hut_to_hut_through_their_doors_across_four_kilometres() {
    let level = terrain(4000.0, 200, 25);
    let mesh = mesh_of(&level);
    let huts: Vec<_> = level.spawns().iter().map(|spawn| mesh.locate(spawn.feet).unwrap()).collect();
    for &hut in &huts[1..] {
        let route = mesh.route(huts[0], hut).unwrap();
        let door = ground(hut.point.x + HUT_M, hut.point.z);
        assert!(route.corners.iter().any(|corner| (*corner - door).flat().length() < 1.5), "{door:?}");
    }
}

#[test]
fn a_route_climbs_forty_storeys() {
    let level = tower(40);
    let mesh = mesh_of(&level);
    let [bottom, top] = [0, 79].map(|spawn| mesh.locate(level.spawns()[spawn].feet).unwrap());
    assert!(mesh.route(bottom, top).unwrap().corners.len() > 2 * 39);
}

#[test]
fn bots_duck_under_a_low_ceiling_on_stairs() {
    let mut sources = Sources::default();
    sources.map = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/levels/low-stair.obj").into());
    let content = sources.load(|rules| rules.mode = Mode::TeamDeathmatch).unwrap();
    let mut longest_on_stairs = 0;
    let mut on_stairs = [0; 2];
    survey(content, bots(2, |_| ()), 120, false, |frame| {
        for (player, pose) in frame.poses.iter() {
            let ticks = &mut on_stairs[player.index()];
            *ticks = if (0.0..4.0).contains(&pose.shown().feet.x) { *ticks + 1 } else { 0 };
            longest_on_stairs = longest_on_stairs.max(*ticks);
        }
    });
    assert!((64..8 * 128).contains(&longest_on_stairs), "{longest_on_stairs} ticks");
}

fn assert_meshed(name: &str) {
    let content = super::survey::level(name);
    let level = content.level();
    let rules = &content.rules().movement;
    let mesh = NavMesh::build(level, rules);
    let spawn = level.spawns()[0].feet;
    let has_spawn = |region: &Region| region.places.iter().any(|place| place.distance(spawn) < 0.5);
    let places = Region::survey(level, rules).into_iter().find(has_spawn).unwrap().places;
    let is_joined = |&&place: &&Vec3| {
        mesh.locate(place).zip(mesh.locate(spawn)).is_some_and(|(one, other)| mesh.connects(one, other))
    };
    let joined = places.iter().filter(is_joined).count();
    assert!(joined * 100 >= places.len() * 99, "{name}: {joined} of {}", places.len());
}

#[test]
fn the_mesh_joins_all_that_the_move_step_can_walk_to() {
    assert_meshed("arena");
}

#[test]
#[ignore = "needs the real data"]
fn real_levels_are_meshed_whole() {
    for each in ["dungeon.obj", "nav_test.obj", "zdm2.glb"].into_iter() {
        assert_meshed(each);
    }
}

static ARENA: LazyLock<(Level, NavMesh)> = LazyLock::new(|| (arena(), mesh_of(&arena())));

proptest! {
    #[test]
    fn routes_join_any_two_spots_and_pass_through_no_wall(ends: [prop::sample::Index; 2]) {
        let (level, mesh) = &*ARENA;
        let spots = mesh.spots_around(mesh.locate(level.spawns()[0].feet).unwrap());
        let [from, to] = ends.map(|end| *end.get(spots));
        let mut at = from.point;
        for corner in mesh.route(from, to).unwrap().corners {
            // A leg can run up a ramp and on along its top, so it is tested at head height above the higher end.
            let y = at.y.at_least(corner.y) + 1.5;
            prop_assert!(level.in_sight(Vec3 { y, ..at }, Vec3 { y, ..corner }), "{at:?} to {corner:?}");
            at = corner;
        }
        prop_assert_eq!(at, to.point);
    }
}
