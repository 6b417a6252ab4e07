use base64::Engine;
use boresight_shared::ids::Team;
use boresight_shared::level::{Spawn, Surface};
use proptest::prelude::*;

use super::names::Role;
use super::*;

const FLOOR: &str = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<LoadedLevel, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_level(&folder.path().join(name), None, &Rules::default()).map_err(|error| error.to_string())
}

fn gltf(nodes: &str) -> String {
    let floor = [-9.0f32, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0].map(f32::to_le_bytes);
    let data = base64::engine::general_purpose::STANDARD.encode(floor.as_flattened());
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":{nodes},"materials":[{{"name":"Wood_Thin"}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"material":0}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[-9,0,-9],"max":[9,0,9]}}],
        "bufferViews":[{{"buffer":0,"byteLength":36}}],"buffers":[{{"byteLength":36,"uri":"data:application/octet-stream;base64,{data}"}}]}}"#
    )
}

#[test]
fn names_give_roles_by_whole_words() {
    for (name, role) in [
        ("SpawnRed.001", Some(Role::Spawn(Some(Team::Red)))),
        ("spawn_12", Some(Role::Spawn(None))),
        ("spawn_room", None),
        ("Eclipse something", None),
        ("PlayerClip", Some(Role::Surface(Surface::Clip))),
        ("fence-see-through-shoot-through", Some(Role::Surface(Surface::ThinGlass))),
        ("sky_IGNORE", Some(Role::Ignored)),
    ] {
        assert_eq!(names::role_of(name), role, "{name}");
    }
}

#[test]
fn obj_names_mark_spawns_and_surfaces() {
    let shapes =
        "o spawn_blue\nv 2 1 2\nv 3 1 2\nv 2 2 3\nf -3 -2 -1\no pane\nusemtl glass\nf 1 2 7\no ignore\nf 1 2 6\n";
    let file = load("a.obj", format!("\u{feff}{FLOOR}{shapes}").replace('\n', "\r\n")).unwrap();
    assert_eq!(file.triangles, 5);
    assert_eq!(file.level.spawns(), [Spawn::new(Vec3::new(2.5, 0.0, 2.5), Some(Team::Blue))]);
    let surfaces: Vec<_> = file.level.triangles().map(|triangle| triangle.surface).collect();
    assert_eq!(surfaces, [Surface::Solid, Surface::Solid, Surface::Glass]);
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let level = load("l.obj", "v 9 0 4\nv 9 0 0\nv 0 0 0\nv 0 0 9\nv 4 0 9\nv 4 0 4\nf 1 2 3 4 5 6\n").unwrap().level;
    let covers = |x, z| level.ray(Vec3::new(x, 1.0, z), -Vec3::UP, 2.0, |_| true).is_some();
    assert!(covers(8.0, 1.0) && covers(1.0, 8.0) && !covers(5.0, 5.0));
    assert!(level.triangles().all(|triangle| triangle.normal().y > 0.0) && !level.spawns().is_empty());
}

#[test]
fn gltf_nodes_place_meshes_and_markers() {
    let nodes = r#"[{"translation":[100,5,0],"scale":[-2,1,2],"children":[1,2]},{"mesh":0},{"name":"Spawn","translation":[1,1,0]}]"#;
    let file = load("a.gltf", gltf(nodes)).unwrap();
    assert_eq!(file.bounds, (Vec3::new(82.0, 5.0, -18.0), Vec3::new(118.0, 5.0, 18.0)));
    assert_eq!(file.level.spawns(), [Spawn::new(Vec3::new(98.0, 5.0, 0.0), None)]);
    assert!(file.level.triangles().all(|triangle| triangle.surface == Surface::Thin && triangle.normal().y > 0.0));
}

#[test]
fn broken_files_are_named_with_the_place_and_the_cause() {
    for (name, bytes, expected) in [
        ("a.obj", format!("{FLOOR}f 1 2 9\n"), "a.obj: line 6: the face names vertex 9"),
        ("a.obj", "v 1 nan 2\n".into(), "line 1: \"nan\" is not a number"),
        ("a.obj", "hello\n".into(), "no triangles"),
        ("a.obj", format!("{FLOOR}o spawn\nv 50 0 0\nf 5 5 5\n"), "no floor"),
        ("a.fbx", FLOOR.into(), ".gltf, .glb and .obj"),
        ("a.glb", "glTF\x02\0\0\0\0\0\0\0".into(), "cut short"),
        ("a.gltf", gltf(r#"[{"children":[0]}]"#), "contains itself"),
        ("a.gltf", gltf(r#"[{"mesh":0}]"#).replace("\"count\":3", "\"count\":4"), "past its buffer"),
        (
            "a.gltf",
            gltf(r#"[{"mesh":0}]"#).replacen('{', r#"{"extensionsRequired":["KHR_draco_mesh_compression"],"#, 1),
            "Draco",
        ),
    ] {
        let error = load(name, bytes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn a_gltf_with_any_digit_changed_loads_or_is_refused_by_name(at: prop::sample::Index, digit in b'0'..=b'9') {
        let mut bytes = gltf(r#"[{"children":[1,2]},{"mesh":0},{"name":"spawn"}]"#).into_bytes();
        let digits: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
        bytes[*at.get(&digits)] = digit;
        prop_assert!(load("a.gltf", bytes).err().is_none_or(|error| error.contains("a.gltf: ")));
    }
}
