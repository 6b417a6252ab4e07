//! `boresight map`, on small files and against the tables of real levels.

use std::fs;

use crate::command::{assert_refused_in, json_in, number, printed_in};
use crate::weapon_workbench::{real_data, records};

#[test]
fn rays_meet_both_faces_and_a_miss_is_infinite() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("floor.obj"), "v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4\n").unwrap();
    fs::write(
        dir.path().join("rays.csv"),
        "\u{feff}OX;OY;OZ;DX;DY;DZ\r\n1;2,5;0;0;-1;0\r\n\r\n1;-3;0;0;2;0\r\n1;1;0;0;1;0\r\n",
    )
    .unwrap();
    fs::write(dir.path().join("bad.csv"), "0,1,0,0,-1,0\n0,1,0,0,down,0\n").unwrap();
    assert_eq!(printed_in(dir.path(), "map ray floor.obj --rays rays.csv"), "distance\n2.5\n3\ninf\n");
    assert_refused_in(dir.path(), "map ray floor.obj --rays bad.csv", &["bad.csv", "line 2", "dy"]);
}

#[test]
#[ignore = "needs other people's levels"]
fn real_levels_have_the_triangles_and_bounds_of_their_table() {
    let maps = real_data("maps");
    for row in records(&fs::read_to_string(maps.join("maps.csv")).unwrap()) {
        let arguments = format!("map info {} --json", row["file"]);
        if row["file"].contains("draco") {
            assert_refused_in(&maps, &arguments, &["Draco"]);
            continue;
        }
        let info = json_in(&maps, &arguments);
        assert_eq!(info["triangles"].to_string(), row["triangles"]);
        for (corner, axis) in ["min", "max"].into_iter().flat_map(|corner| (0..3).map(move |axis| (corner, axis))) {
            let wanted: f64 = row[&format!("{corner}_{}", ["x", "y", "z"][axis])].parse().unwrap();
            assert!((number(&info[corner][axis]) - wanted).abs() < 1e-3, "{row:?}");
        }
    }
}

#[test]
#[ignore = "needs other people's levels"]
fn real_levels_stop_rays_within_a_millimetre_of_their_tables() {
    let maps = real_data("maps");
    for (level, rays) in [("dungeon.obj", "dungeon.rays.csv"), ("zdm2.glb", "zdm2.rays.csv")] {
        let found = records(&printed_in(&maps, &format!("map ray {level} --rays {rays}")));
        let wanted = records(&fs::read_to_string(maps.join(rays)).unwrap());
        assert_eq!(found.len(), wanted.len());
        for (found, wanted) in found.iter().zip(&wanted) {
            let [got, expected] = [found, wanted].map(|row| row["distance"].parse().unwrap_or(f64::INFINITY));
            assert!(got == expected || (got - expected).abs() < 1e-3, "{level}: {got} for {wanted:?}");
        }
    }
}
