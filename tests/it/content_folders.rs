//! Whatever a content file names lies within its folder.

use std::fs;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::command::{assert_refused_in, json_in, printed_in};

const WEAPON: &str = "name = 'a'\nfire.time_s = 0.1\nammo = { magazine = 4, reload_s = 1 }\ndamage.near = 9\n";

fn triangle() -> Vec<u8> {
    [-9.0f32, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0].map(f32::to_le_bytes).concat()
}

/// A folder with `name` both in it and in `pack/sub`.
fn folder_with(name: &str, bytes: &[u8]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("pack/sub")).unwrap();
    fs::write(dir.path().join(name), bytes).unwrap();
    fs::write(dir.path().join("pack/sub").join(name), bytes).unwrap();
    dir
}

/// Ways to name the outer file from within `pack`, each with a word of its refusal.
fn ways_out(dir: &Path, name: &str) -> Vec<(String, &'static str)> {
    let mut ways = vec![
        (format!("../{name}"), "leads out"),
        (format!("sub/../../{name}"), "leads out"),
        (format!("..\\{name}"), "leads out"),
        (dir.join(name).display().to_string(), "absolute"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(dir.join(name), dir.join("pack").join(name)).unwrap();
        std::os::unix::fs::symlink("..", dir.join("pack/up")).unwrap();
        ways.extend([(name.to_owned(), "leads out"), (format!("up/{name}"), "leads out")]);
    }
    ways
}

fn write_gltf(dir: &Path, uris: &[&str]) {
    let buffers: Vec<_> = uris.iter().map(|uri| json!({ "byteLength": 36, "uri": uri })).collect();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-9, 0, -9], "max": [9, 0, 9] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": buffers,
    });
    fs::write(dir.join("pack/level.gltf"), gltf.to_string()).unwrap();
}

#[test]
fn a_gltf_buffer_lies_within_the_levels_folder() {
    let dir = folder_with("a b.bin", &triangle());
    let mut ways = ways_out(dir.path(), "a b.bin");
    ways.push(("%2E%2E%2Fa%20b.bin".to_owned(), "leads out"));
    for (uri, cause) in ways {
        write_gltf(dir.path(), &[&uri]);
        assert_refused_in(dir.path(), "map info pack/level.gltf", &["level.gltf", cause]);
        assert_refused_in(&dir.path().join("pack"), "map info level.gltf", &[cause]);
    }
    write_gltf(dir.path(), &["./sub/../sub/a%20b.bin"]);
    assert_eq!(json_in(&dir.path().join("pack"), "map info level.gltf --json")["triangles"], 1);
}

#[test]
fn a_key_beside_a_level_is_no_buffer() {
    let dir = folder_with("key.pem", &triangle());
    write_gltf(dir.path(), &["sub/key.pem"]);
    assert_refused_in(dir.path(), "map info pack/level.gltf", &["key.pem", ".bin"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("sub/key.pem", dir.path().join("pack/mesh.bin")).unwrap();
        write_gltf(dir.path(), &["mesh.bin"]);
        assert_refused_in(dir.path(), "map info pack/level.gltf", &["mesh.bin", ".bin"]);
    }
}

#[test]
fn buffers_have_a_total_limit() {
    let mut bytes = triangle();
    bytes.resize(1 << 20, 0);
    let dir = folder_with("a.bin", &bytes);
    write_gltf(dir.path(), &["sub/a.bin"; 513]);
    assert_refused_in(dir.path(), "map info pack/level.gltf", &["buffers together", "limit"]);
}

#[test]
fn a_weights_file_lies_within_the_rules_folder() {
    let dir = folder_with("weights.csv", b"distance,2");
    let write_rules =
        |name: &str| fs::write(dir.path().join("pack/rules.toml"), format!("[assist]\nweights_file = '{name}'"));
    let command = "simulate --rules pack/rules.toml --bots 1 --duration 1s --no-culling --light";
    for (name, cause) in ways_out(dir.path(), "weights.csv") {
        write_rules(&name).unwrap();
        assert_refused_in(dir.path(), command, &["rules.toml: line 2", cause]);
    }
    write_rules("sub/weights.csv").unwrap();
    printed_in(dir.path(), command);
}

#[test]
fn a_curve_table_lies_within_the_weapons_folder() {
    let dir = folder_with("curve.csv", b"pitch\n1\n2");
    let write_weapon = |name: &str| fs::write(dir.path().join("pack/a.toml"), format!("{WEAPON}curves.csv = '{name}'"));
    for (name, cause) in ways_out(dir.path(), "curve.csv") {
        write_weapon(&name).unwrap();
        assert_refused_in(dir.path(), "weapon show pack/a.toml", &["a.toml: line 5", cause]);
    }
    write_weapon("sub\\curve.csv").unwrap();
    printed_in(dir.path(), "weapon show pack/a.toml");
}
