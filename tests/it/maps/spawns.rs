//! Found spawn points lie in the built part of a level, and sealed ones are not used.

use std::path::Path;

use super::{FLOOR, block, fixture, fixtures, folder, warnings};
use crate::command::{json_in, number};
use crate::weapon_workbench::real_data;

fn spawns(dir: &Path, level: &str) -> Vec<[f64; 3]> {
    let info = json_in(dir, &format!("map info {level} --json"));
    let points = info["spawn_points"].as_array().unwrap();
    points.iter().map(|spawn| [0, 1, 2].map(|axis| number(&spawn["at"][axis]))).collect()
}

/// Many spawns lie on the ground, in a square ring around the origin.
#[track_caller]
fn assert_found_in_ring(dir: &Path, level: &str, inner_m: f64, outer_m: f64) {
    let spawns = spawns(dir, level);
    assert!(spawns.len() >= 32, "{level}: {spawns:?}");
    for [x, y, z] in spawns {
        let is_outside_inner = x.abs() > inner_m || z.abs() > inner_m;
        assert!(y.abs() < 0.01 && is_outside_inner && x.abs() < outer_m && z.abs() < outer_m, "{level}: {x} {y} {z}");
    }
}

fn marker(name: &str, [x, y, z]: [f32; 3]) -> String {
    format!("o {name}\n{}", block([x - 0.1, y, z - 0.1], [x + 0.1, y + 0.1, z + 0.1]))
}

#[test]
fn found_spawns_lie_in_the_arena_the_yard_or_the_street() {
    assert_found_in_ring(fixtures(), "sunken-arena.obj", 2.0, 12.0);
    assert_found_in_ring(fixtures(), "skybox.obj", 2.0, 15.0);
    assert_found_in_ring(fixtures(), "water.obj", 2.0, 15.0);
    assert_found_in_ring(fixtures(), "closed-building.obj", 11.0, 15.0);
}

#[test]
fn a_yard_is_found_in_a_wide_sea_that_laps_at_its_walls() {
    let dir = folder(&[("a.obj", &fixture("water.obj").replace("150", "1000").replace("000 -2 ", "000 -0.7 "))]);
    assert_found_in_ring(dir.path(), "a.obj", 2.0, 15.0);
}

#[test]
fn a_village_on_a_wide_plain_keeps_the_spawns_near_it() {
    let houses = [-12.0, 4.0].map(|x| block([x, 0.0, -6.0], [x + 8.0, 4.0, 6.0])).concat();
    let dir = folder(&[("a.obj", &format!("{}{houses}", fixture("flat-200m.obj")))]);
    assert_found_in_ring(dir.path(), "a.obj", 0.0, 42.0);
    assert!(spawns(fixtures(), "flat-200m.obj").iter().any(|[x, ..]| *x > 90.0));
}

#[test]
fn a_spawn_in_a_crate_is_warned_of_and_not_used() {
    assert_eq!(spawns(fixtures(), "spawn-in-crate.obj"), [[-10.0, 0.0, -10.0], [10.0, 0.0, 10.0], [-10.0, 0.0, 10.0]]);
    assert!(warnings(fixtures(), "spawn-in-crate.obj")[0].contains("\"spawn_4\""));
}

#[test]
fn spawns_in_a_closed_level_or_a_hut_with_a_door_are_used() {
    let room = block([-5.0, 0.0, -5.0], [5.0, 3.0, 5.0]);
    let indoors = [room, marker("spawn1", [1.0, 0.0, 1.0]), marker("spawn2", [-2.0, 0.0, 1.0])].concat();
    let with_roof = format!("{indoors}{}", marker("spawn3", [0.0, 3.0, 0.0]));
    let hut = [
        ([-2.0, 2.5, -2.0], [2.0, 2.7, 2.0]),
        ([-2.0, 0.0, -2.0], [-1.8, 2.5, 2.0]),
        ([1.8, 0.0, -2.0], [2.0, 2.5, 2.0]),
        ([-2.0, 0.0, -2.0], [2.0, 2.5, -1.8]),
        ([-2.0, 0.0, 1.8], [1.0, 2.5, 2.0]),
    ];
    let hut = hut.map(|(min, max)| block(min, max)).concat();
    let yard = format!("{FLOOR}{hut}{}{}", marker("spawn1", [0.0; 3]), marker("spawn2", [7.0, 0.0, 7.0]));
    for (mesh, count) in [(indoors, 2), (with_roof, 3), (yard, 2)] {
        assert_eq!(spawns(folder(&[("a.obj", &mesh)]).path(), "a.obj").len(), count);
    }
}

#[test]
#[ignore = "needs other people's levels"]
fn a_real_carved_level_is_played_below_its_bare_ground() {
    let spawns = spawns(&real_data("maps"), "ot.obj --map-scale 0.125");
    assert!(spawns.len() >= 32 && spawns.iter().all(|[_, y, _]| *y < 83.0), "{spawns:?}");
}
