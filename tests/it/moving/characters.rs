//! `boresight character`, on a model that the tests make and on real ones.

use std::fs;
use std::path::PathBuf;

use boresight_content::{Viewpoint, read_character};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{assert_refused_in, json_in, printed_in, run_in};
use crate::weapon_workbench::real_data;

/// Each joint's name, its parent, where it is, and the half size of the box that it carries about that point.
const JOINTS: [(&str, usize, [f32; 3], f32); 9] = [
    ("Hips", 0, [0.0, 0.95, 0.0], 0.16),
    ("Spine", 0, [0.0, 1.3, 0.0], 0.19),
    ("Head", 1, [0.0, 1.68, 0.0], 0.12),
    ("LeftUpLeg", 0, [0.12, 0.75, 0.0], 0.1),
    ("LeftLeg", 3, [0.12, 0.45, 0.03], 0.1),
    ("LeftFoot", 4, [0.12, 0.08, 0.0], 0.08),
    ("RightUpLeg", 0, [-0.12, 0.75, 0.0], 0.1),
    ("RightLeg", 6, [-0.12, 0.45, 0.03], 0.1),
    ("RightFoot", 7, [-0.12, 0.08, 0.0], 0.08),
];

/// A folder with `doll.gltf`, which has a box on each joint and no animation.
fn doll(change: impl FnOnce(&mut Value)) -> TempDir {
    const FACES: [[u8; 4]; 6] = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let mut vertices = Vec::<f32>::new();
    let mut joints = Vec::<u8>::new();
    let mut nodes = Vec::new();
    for (index, (name, parent, at, half_m)) in JOINTS.into_iter().enumerate() {
        for corner in FACES.iter().flat_map(|face| [0, 1, 2, 0, 2, 3].map(|at| face[at])) {
            vertices.extend([4, 2, 1].map(|bit| if corner & bit == 0 { -half_m } else { half_m }));
            vertices.extend([1.0, 0.0, 0.0, 0.0]);
            joints.extend([index as u8, 0, 0, 0]);
        }
        let translation = [0, 1, 2].map(|axis| at[axis] - if index == 0 { 0.0 } else { JOINTS[parent].2[axis] });
        let children: Vec<_> = (1..JOINTS.len()).filter(|&child| JOINTS[child].1 == index).collect();
        nodes.push(json!({ "name": name, "translation": translation, "children": children }));
    }
    nodes.push(json!({ "mesh": 0, "skin": 0 }));
    let count = joints.len() / 4;
    let mut gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, JOINTS.len()] }],
        "nodes": nodes,
        "skins": [{ "joints": Vec::from_iter(0..JOINTS.len()) }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 2 } }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": count, "type": "VEC4" },
            { "bufferView": 1, "componentType": 5121, "count": count, "type": "VEC4" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 28 * count, "byteStride": 28 },
            { "buffer": 0, "byteOffset": 28 * count, "byteLength": 4 * count },
        ],
        "buffers": [{ "byteLength": 32 * count, "uri": "doll.bin" }],
    });
    change(&mut gltf);
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("doll.gltf"), gltf.to_string()).unwrap();
    let bytes = vertices.into_iter().flat_map(f32::to_le_bytes).chain(joints);
    fs::write(dir.path().join("doll.bin"), bytes.collect::<Vec<_>>()).unwrap();
    dir
}

/// The character file that `import` gives for a real model.
pub fn imported(name: &str) -> (TempDir, PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    let model = real_data("characters").join(format!("{name}.glb"));
    let file = dir.path().join(format!("{name}.toml"));
    fs::write(&file, printed_in(dir.path(), &format!("character import {}", model.display()))).unwrap();
    (dir, file)
}

#[test]
fn an_imported_model_is_plotted_played_and_verified_without_its_file() {
    let dir = doll(|_| ());
    let output = run_in(dir.path(), "character import doll.gltf");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("crouch"), "{said}");
    fs::write(dir.path().join("doll.toml"), output.stdout).unwrap();
    assert!(printed_in(dir.path(), "character plot doll.toml --out doll.png").contains("idle, crouched: they overlap"));
    let report =
        json_in(dir.path(), "simulate --character doll.toml --duration 10s --no-culling --replay a.replay --json");
    assert!(report["shots"]["hits"].as_u64() > Some(10) && report["shots"]["agreed"] == report["shots"]["compared"]);
    fs::remove_file(dir.path().join("doll.gltf")).unwrap();
    assert_eq!(json_in(dir.path(), "replay verify a.replay --json")["mode"], "resimulated");
}

#[test]
fn what_is_missing_or_too_large_is_named() {
    let skinless = doll(|gltf| gltf["nodes"][JOINTS.len()] = json!({ "mesh": 0 }));
    assert_refused_in(skinless.path(), "character import doll.gltf", &["doll.gltf", "no skinned mesh"]);
    let looped = doll(|gltf| gltf["nodes"][2]["children"] = json!([0]));
    assert_refused_in(looped.path(), "character import doll.gltf", &["limit of 1024 nodes"]);

    let dir = doll(|_| ());
    let text = printed_in(dir.path(), "character import doll.gltf");
    let last_capsule = &text[text.rfind("[[capsule]]").unwrap()..];
    for (text, words) in [
        (text.replace("spine = \"Spine\"", "spine = \"Neck\""), ["line 6", "\"Neck\""]),
        (text.replace("# run = \"\"", "run = \"Dash\""), ["line ", "\"Dash\""]),
        (text.clone() + &last_capsule.repeat(64), ["capsule", "32"]),
    ] {
        fs::write(dir.path().join("doll.toml"), text).unwrap();
        assert_refused_in(dir.path(), "simulate --character doll.toml", &words);
    }
    assert_refused_in(dir.path(), "simulate --character doll.gltf", &["character import"]);
}

#[test]
#[ignore = "needs other people's characters"]
fn capsules_and_mesh_overlap_by_three_quarters_through_every_clip() {
    for name in ["mannequiny", "robot"] {
        let (_dir, file) = imported(name);
        let character = read_character(&file, Default::default()).unwrap();
        for (clip, is_crouched) in character.distinct_clips() {
            for (viewpoint, frame) in
                [Viewpoint::Front, Viewpoint::Side].into_iter().flat_map(|it| (0..16u8).map(move |frame| (it, frame)))
            {
                let [mesh, capsules] =
                    character.silhouettes(clip, is_crouched, f32::from(frame) / 16.0, viewpoint, 200);
                let overlap = mesh.overlap(&capsules);
                assert!(overlap >= 0.75, "{name}: {clip:?}, {is_crouched}, {viewpoint:?}, {frame}: {overlap}");
            }
        }
    }
}
