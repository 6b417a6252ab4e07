//! Meshes as tools export them are read as their authors see them, or else get a warning.

use serde_json::{Value, json};

use super::{FLOOR, block, fixture, fixtures, folder, gltf_with, wall_distances, warnings};
use crate::command::{assert_refused_in, json_in, printed_in, run_in};

const INF: f32 = f32::INFINITY;

#[test]
fn instances_are_placed_like_nodes() {
    assert_eq!(wall_distances(fixtures(), "instances_on.glb"), [4.0; 3]);
    assert_eq!(wall_distances(fixtures(), "instances_off.glb"), [4.0; 3]);
}

#[test]
fn what_collision_does_not_need_cannot_refuse_a_gltf() {
    for (file, triangles) in
        [("second_empty_scene.glb", 14), ("custom_attribute.glb", 2), ("primitive_without_positions.gltf", 2)]
    {
        assert_eq!(json_in(fixtures(), &format!("map info {file} --json"))["triangles"], triangles, "{file}");
    }
    let animated = gltf_with(json!({
        "extensionsRequired": ["KHR_animation_pointer"],
        "animations": [{ "samplers": [], "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }],
    }));
    assert_eq!(warnings(animated.path(), "a.gltf"), [""; 0]);
}

#[test]
fn sparse_and_quantised_positions_are_read() {
    let mut sparse: Value = serde_json::from_str(&fixture("sparse.gltf")).unwrap();
    assert_eq!(json_in(fixtures(), "map info sparse.gltf --json")["triangles"], 2);
    // The replacement is then (-9, 0, 9) for the last corner, which leaves the second triangle without area.
    sparse["bufferViews"][2]["byteOffset"] = 12.into();
    let dir = folder(&[("a.gltf", &sparse.to_string()), ("rays.csv", "8,1,8,0,-1,0\n-8,1,-8,0,-1,0")]);
    assert_eq!(printed_in(dir.path(), "map ray a.gltf --rays rays.csv"), "distance\ninf\n1\n");

    let quantised = gltf_with(json!({
        "extensionsRequired": ["KHR_mesh_quantization"],
        "nodes": [{ "mesh": 0, "scale": [12, 12, 12] }],
        "accessors": [{ "bufferView": 0, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 24, "byteStride": 8 }],
    }));
    let corners = [-32768i16, 0, -32767, 0, 0, 0, 32767, 0, 32767, 0, -32767, 0];
    std::fs::write(quantised.path().join("a.bin"), corners.map(i16::to_le_bytes).concat()).unwrap();
    let info = json_in(quantised.path(), "map info a.gltf --json");
    assert_eq!([&info["min"], &info["max"]], [&json!([-12.0, 0.0, -12.0]), &json!([12.0, 0.0, 12.0])]);
}

#[test]
fn skins_shape_keys_and_mesh_names_count() {
    for (file, distance) in [("skinned.glb", 4.0), ("shape_key.glb", INF), ("mesh_name.glb", INF)] {
        assert_eq!(wall_distances(fixtures(), file), [distance, INF, INF], "{file}");
    }
}

#[test]
fn an_unknown_required_extension_is_named() {
    assert!(warnings(fixtures(), "unknown_required_extension.gltf")[0].contains("ACME_moves_vertices"));
}

#[test]
fn a_small_gltf_cannot_ask_for_endless_work() {
    let instances = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    for (count, primitives, cause) in [(2_000_000, 1, "1000000 nodes"), (900_000, 1000, "too many meshes")] {
        let dir = gltf_with(json!({
            "nodes": [{ "mesh": 0, "extensions": instances }],
            "meshes": [{ "primitives": vec![json!({ "attributes": {}, "targets": vec![json!({}); 50] }); primitives] }],
            "accessors": [{ "componentType": 5126, "count": count, "type": "VEC3" }],
        }));
        assert_refused_in(dir.path(), "map info a.gltf", &[cause]);
    }
}

#[test]
fn a_decals_material_does_not_silently_take_the_next_wall() {
    assert_eq!(wall_distances(fixtures(), "blender_material_leak.obj")[0], 4.0);
    // Other exporters name a material only when it changes, so there it stays in force.
    let dir = folder(&[("a.obj", &fixture("blender_material_leak.obj").replace("# Blender", "# Other"))]);
    assert_eq!(wall_distances(dir.path(), "a.obj")[0], INF);
    assert!(warnings(dir.path(), "a.obj")[0].contains("\"B_Wall\""));
}

#[test]
fn helpers_of_other_engines_are_solid_with_a_warning() {
    let named = |name: &str| format!("{FLOOR}o {name}\n{}", block([4.0, 0.0, -0.5], [4.5, 1.5, 0.5]));
    for (mesh, name) in [
        (fixture("trenchbroom_trigger.obj"), "trigger"),
        (fixture("godot_Wall-noimp.obj"), "Wall-noimp"),
        (fixture("spawn_groups.obj"), "spawn_red_Cube"),
        (named("ladder_01"), "ladder_01"),
        (named("spawn_ct_1"), "spawn_ct_1"),
    ] {
        let ignoring = format!("mesh = 'a.obj'\nignore = ['{name}']");
        let keeping = format!("mesh = 'a.obj'\nsolid = ['{name}']");
        let dir = folder(&[("a.obj", &mesh), ("ignoring.toml", &ignoring), ("keeping.toml", &keeping)]);
        let warned = warnings(dir.path(), "a.obj");
        assert!(warned.len() == 1 && warned[0].contains(name) && warned[0].contains("`ignore`"), "{warned:?}");
        assert_eq!(wall_distances(dir.path(), "ignoring.toml"), [INF; 3]);
        assert_eq!(wall_distances(dir.path(), "keeping.toml"), wall_distances(dir.path(), "a.obj"));
        assert_eq!([warnings(dir.path(), "ignoring.toml"), warnings(dir.path(), "keeping.toml")], [[""; 0]; 2]);
    }
}

#[test]
fn a_match_logs_the_levels_warnings() {
    let output = run_in(fixtures(), "simulate --map godot_Wall-noimp.obj --bots 1 --light --duration 1s --no-culling");
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("Wall-noimp"));
}

#[test]
fn a_building_named_spawn_stays() {
    let dir = folder(&[("a.obj", &fixture("hut-named-spawn.obj")), ("rays.csv", "10,5,0,0,-1,0\n-10,5,0,0,-1,0")]);
    assert_eq!(printed_in(dir.path(), "map ray a.obj --rays rays.csv"), "distance\n2.2\n2.2\n");
    assert!(warnings(dir.path(), "a.obj")[0].contains("\"BlueSpawn\", \"RedSpawn\""));
}

#[test]
fn a_wrong_axis_or_scale_gets_a_hint() {
    assert!(warnings(fixtures(), "yard-z-up.obj")[0].contains("up = \"z\""));
    assert!(warnings(fixtures(), "closed-building.obj --map-scale 0.01")[0].contains("--map-scale"));
    let yard = |size: f32| {
        format!(
            "{}{}",
            block([0.0, -size, 0.0], [30.0 * size, 0.0, 30.0 * size]),
            block([0.0; 3], [size, 3.0 * size, 9.0 * size])
        )
    };
    let dir = folder(&[("m.obj", &yard(1.0)), ("cm.obj", &yard(100.0)), ("mm.obj", &yard(1000.0))]);
    assert!(warnings(dir.path(), "cm.obj")[0].contains("0.01 for centimetres"));
    assert_refused_in(dir.path(), "map info mm.obj", &["--map-scale"]);
    for (dir, sound) in [(dir.path(), "m.obj"), (fixtures(), "flat-200m.obj"), (fixtures(), "closed-building.obj")] {
        assert_eq!(warnings(dir, sound), [""; 0]);
    }
}
