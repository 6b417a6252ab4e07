//! Level files, the `extras` that say the same, and the commands that start and draw them.

use std::fs::{self, File};
use std::io::BufReader;

use boresight_replay::Reader;
use boresight_server::content::Sources;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{fixture, fixtures, folder, gltf_with, wall_distances, warnings};
use crate::command::{assert_refused_in, json_in, printed_in};

/// To the centimetre.
fn places(info: &Value) -> Value {
    match info {
        Value::Number(number) => json!((number.as_f64().unwrap() * 100.0).round() / 100.0 + 0.0),
        Value::Array(items) => items.iter().map(places).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), places(value))).collect(),
        other => other.clone(),
    }
}

fn edited(from: &str, to: &str) -> tempfile::TempDir {
    let text = fixture("level-1.toml");
    assert!(text.contains(from), "{from}");
    folder(&[("a.toml", &text.replacen(from, to, 1)), ("level-1.obj", &fixture("level-1.obj"))])
}

#[test]
fn a_level_file_of_version_1_reads_as_it_always_has() {
    let info = places(&json_in(fixtures(), "map info level-1.toml --json"));
    let spawns = json!([
        { "at": [-8.0, 0.0, 4.0], "team": "red", "yaw_deg": -90.0 },
        { "at": [8.0, 0.0, -5.0], "team": "blue", "yaw_deg": null },
        { "at": [8.0, 0.0, 5.0], "team": "blue", "yaw_deg": null },
    ]);
    let zones = json!([
        { "name": "hill", "min": [-3.0, 0.0, -3.0], "max": [3.0, 3.0, 3.0] },
        { "name": "base", "min": [6.0, 0.0, -6.0], "max": [10.0, 2.5, 6.0] },
    ]);
    let markers =
        json!([{ "name": "flag_red", "at": [-9.0, 0.0, 0.0] }, { "name": "flag_blue", "at": [9.0, 0.0, 0.0] }]);
    assert_eq!([&info["spawn_points"], &info["zones"], &info["markers"]], [&spawns, &zones, &markers]);
    assert_eq!(info["warnings"], json!([]));
    // Neither the trigger nor the zone's shape stops a bullet.
    assert_eq!(wall_distances(fixtures(), "level-1.toml"), [4.0, f32::INFINITY, f32::INFINITY]);
}

#[test]
fn a_match_on_a_level_file_verifies_and_its_replay_keeps_the_places() {
    let dir = edited("version", "version");
    printed_in(dir.path(), "simulate --map a.toml --bots 2 --light --duration 2s --no-culling --replay a.replay");
    printed_in(dir.path(), "replay verify a.replay");
    let reader = Reader::new(BufReader::new(File::open(dir.path().join("a.replay")).unwrap())).unwrap();
    let stored = &reader.header().level;
    let mut sources = Sources::default();
    sources.map = Some(dir.path().join("a.toml"));
    let content = sources.load(|_| ()).unwrap();
    let loaded = content.level();
    assert_eq!(
        (stored.spawns(), stored.zones(), stored.markers()),
        (loaded.spawns(), loaded.zones(), loaded.markers())
    );
    assert_eq!((stored.spawns()[0].yaw_deg, stored.zones().len(), stored.markers().len()), (Some(-90.0), 2, 2));
}

#[test]
fn a_fault_in_a_level_file_is_named_with_its_line() {
    for (from, to, line, cause) in [
        ("version = 1", "version = 2\nwarp = 1", 2, "version 2"),
        ("\"level-1.obj", "\"../level-1.obj", 3, "leads out"),
        ("\"level-1.obj", "\"other.obj", 3, "cannot be read"),
        ("0.01", "0", 4, "above zero"),
        ("\"z\"", "\"w\"", 5, "`y` or `z`"),
        ("ignore", "ignor", 6, "ignor"),
        ("[-8, 1, 4]", "[-8, 1, 4,5]", 10, "three numbers"),
        ("[-8, 1, 4]", "[4, 0, 0]", 9, "wall"),
        ("[-8, 1, 4]", "[-18, 0, 4]", 9, "no floor"),
        ("[-8, 1, 4]", "[-8, 1, 4]\nnode = 'Flag'", 9, "either `at` or `node`"),
        ("\"red\"", "\"purple\"", 11, "`red`, `blue`, `green`, `yellow`"),
        ("yaw_deg", "yaw", 12, "yaw_deg"),
        ("-90", "nan", 9, "finite"),
        ("Start_*", "Begin", 15, "no node \"Begin\""),
        ("[-3, 0, -3]", "[-3, 2, -3]", 18, "no floor"),
        ("[3, 3, 3]", "[3, 3, -4]", 18, "less than"),
        ("\"base\"", "\"Hill\"", 23, "already taken"),
        ("[-9, 0, 0]", "[-9e9, 0, 0]", 27, "not within"),
        ("\"Flag\"", "\"Start_?\"", 31, "2 nodes"),
    ] {
        assert_refused_in(edited(from, to).path(), "map info a.toml", &[&format!("a.toml: line {line}: "), cause]);
    }
    assert_refused_in(fixtures(), "map info level-1.toml --map-scale 2", &["line 4", "--map-scale"]);
    assert!(warnings(edited("\"Water*\"", "\"Water*\",\n\"Wtr\"").path(), "a.toml")[0].starts_with("line 8: "));

    let sealed = "mesh = 'a.obj'\nignore = ['spawn_*']\n[[spawn]]\nat = [0, 0, 0]";
    let dir = folder(&[("a.toml", sealed), ("a.obj", &fixture("spawn-in-crate.obj"))]);
    assert_refused_in(dir.path(), "map info a.toml", &["a.toml: line 3", "sealed"]);
}

#[test]
fn extras_say_what_a_level_file_can() {
    let dir = gltf_with(json!({
        "scenes": [{ "nodes": [0, 1, 2, 3, 4, 5], "extras": { "scale": 2 } }],
        "nodes": [
            { "mesh": 0, "extras": { "made_by": "someone" } },
            { "translation": [1, 1, 0], "extras": { "spawn": "Blue", "yaw_deg": 450 } },
            { "translation": [0, 1, 0], "scale": [2, 1, 3], "extras": { "zone": "hill" } },
            { "translation": [3, 0, -3], "extras": { "marker": "flag" } },
            { "mesh": 0, "translation": [0, 0.5, 0], "extras": { "ignore": 1 } },
            { "name": "Odd", "extras": { "spawn": "purple" } },
        ],
    }));
    let info = places(&json_in(dir.path(), "map info a.gltf --json"));
    assert_eq!(info["spawn_points"], json!([{ "at": [2.0, 0.0, 0.0], "team": "blue", "yaw_deg": 90.0 }]));
    assert_eq!(info["zones"], json!([{ "name": "hill", "min": [-4.0, 0.0, -6.0], "max": [4.0, 4.0, 6.0] }]));
    assert_eq!(info["markers"], json!([{ "name": "flag", "at": [6.0, 0.0, -6.0] }]));
    assert!(info["warnings"][0].as_str().unwrap().contains("`spawn` of \"Odd\""));
}

#[test]
fn a_starting_level_file_loads_and_replaces_nothing() {
    let dir = folder(&[("yard.obj", &fixture("yard-z-up.obj")), ("trap.obj", &fixture("trenchbroom_trigger.obj"))]);
    printed_in(dir.path(), "map init yard.obj");
    let info = json_in(dir.path(), "map info yard.toml --json");
    assert_eq!([&info["max"], &info["warnings"]], [&json!([15.0, 3.0, 15.0]), &json!([])]);
    assert_refused_in(dir.path(), "map init yard.obj", &["yard.toml", "--print"]);

    // Its examples work as they stand.
    let text = printed_in(dir.path(), "map init trap.obj --print");
    let is_example = |line: &&str| line.starts_with("[[") || line.split(' ').nth(1) == Some("=");
    let lines: Vec<_> = text.lines().map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line)).collect();
    fs::write(dir.path().join("trap.toml"), lines.join("\n")).unwrap();
    let info = json_in(dir.path(), "map info trap.toml --json");
    assert_eq!(
        [&info["spawns"], &info["zones"][0]["name"], &info["warnings"]],
        [&json!(1), &json!("hill"), &json!([])]
    );
}

#[test]
fn a_plot_shows_each_teams_spawns_on_its_side() {
    let dir = edited("version", "version");
    printed_in(dir.path(), "map plot a.toml --out a.png");
    let mut reader =
        png::Decoder::new(BufReader::new(File::open(dir.path().join("a.png")).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let below_legend = || pixels.chunks(3).enumerate().skip(80 * width);
    let columns_of = |colour: [u8; 3]| -> Vec<_> {
        below_legend().filter(|(_, pixel)| *pixel == colour).map(|(index, _)| index % width).collect()
    };
    let [red, blue, walkable] = [[214, 39, 40], [31, 100, 220], [120, 184, 140]].map(columns_of);
    assert!(!red.is_empty() && blue.len() > red.len() && red.iter().max() < blue.iter().min());
    assert!(walkable.len() > 100_000, "{}", walkable.len());
    assert_refused_in(dir.path(), "map plot a.toml --out a.toml", &[".png"]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_number_in_a_level_file_gives_a_level_or_an_error_with_its_name(
        from in prop::sample::select(&["-8", "-90", "-3, 0", "3, 3, 3", "-9,"][..]),
        number in "-?(0|[0-9]{1,2}|1e[0-9]{1,2}|inf|nan)",
    ) {
        let rest = from.find(',').map_or("", |comma| &from[comma..]);
        let dir = edited(from, &format!("{number}{rest}"));
        match boresight_content::read_level(&dir.path().join("a.toml"), None, &Default::default()) {
            Ok(loaded) => prop_assert_eq!(loaded.level.spawns().len(), 3),
            Err(error) => prop_assert!(error.to_string().contains("a.toml: line "), "{}", error),
        }
    }
}
