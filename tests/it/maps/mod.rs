//! `boresight map`, on small files and against the tables of real levels.

mod fixtures;
mod level_file;
mod meshes;
mod spawns;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{assert_refused_in, json_in, number, printed_in};
use crate::weapon_workbench::{real_data, records};

const FLOOR: &str = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf -4 -3 -2 -1\n";

fn fixtures() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/levels"))
}

fn fixture(name: &str) -> String {
    fs::read_to_string(fixtures().join(name)).unwrap()
}

/// A folder with these files, and the rays that `wall_distances` casts.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("wall_rays.csv"), fixture("wall_rays.csv")).unwrap();
    for (name, text) in files {
        fs::write(dir.path().join(name), text).unwrap();
    }
    dir
}

/// A closed box in OBJ, with its faces outwards.
fn block(min: [f32; 3], max: [f32; 3]) -> String {
    let mut text = String::new();
    for corner in 0..8 {
        let [x, y, z] = [0, 1, 2].map(|axis| if corner & (4 >> axis) == 0 { min[axis] } else { max[axis] });
        text += &format!("v {x} {y} {z}\n");
    }
    text + "f -8 -7 -5 -6\nf -4 -2 -1 -3\nf -8 -4 -3 -7\nf -6 -5 -1 -2\nf -8 -6 -2 -4\nf -7 -3 -1 -5\n"
}

/// A folder with `a.gltf`: one triangle of floor, with these top-level keys in place of its own.
fn gltf_with(changes: Value) -> TempDir {
    let mut gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": "a.bin" }],
    });
    for (key, value) in changes.as_object().unwrap() {
        gltf[key] = value.clone();
    }
    let dir = folder(&[("a.gltf", &gltf.to_string())]);
    let floor = [-9.0f32, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0];
    fs::write(dir.path().join("a.bin"), floor.map(f32::to_le_bytes).concat()).unwrap();
    dir
}

/// How far three rays fly along +X, 1 m up, at z of 0, 4 and -4.
#[track_caller]
fn wall_distances(dir: &Path, level: &str) -> Vec<f32> {
    let printed = printed_in(dir, &format!("map ray {level} --rays wall_rays.csv"));
    printed.lines().skip(1).map(|line| (line.parse::<f32>().unwrap() * 1000.0).round() / 1000.0).collect()
}

#[track_caller]
fn warnings(dir: &Path, level: &str) -> Vec<String> {
    serde_json::from_value(json_in(dir, &format!("map info {level} --json"))["warnings"].take()).unwrap()
}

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
