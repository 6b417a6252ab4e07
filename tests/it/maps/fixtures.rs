//! Movers, ladders and pads in a level file.

use serde_json::json;
use tempfile::TempDir;

use super::{FLOOR, block, folder};
use crate::command::{assert_refused_in, json_in, printed_in, run_in};

fn level(tables: &str) -> TempDir {
    let door = block([2.0, 0.0, -1.0], [2.2, 3.0, 1.0]);
    let wall = block([-6.0, 0.0, -6.0], [-5.0, 4.0, 6.0]);
    let mesh = format!("o floor\n{FLOOR}o Door\n{door}o wall\n{wall}");
    folder(&[("a.obj", &mesh), ("a.toml", &format!("version = 1\nmesh = 'a.obj'\n{tables}"))])
}

#[test]
fn a_level_file_declares_movers_ladders_and_pads() {
    let dir = level(
        "[[mover]]\nnode = 'door'\nmove = [0, 3, 0]\nstart = 'Use'\n\
         [[ladder]]\nmin = [-5, 0, 0]\nmax = [-4.9, 4, 1]\n[[pad]]\nmin = [5, 0, 5]\nmax = [6, 0.1, 6]\nto = [-5.5, 4, 0]",
    );
    let info = json_in(dir.path(), "map info a.toml --json");
    assert_eq!(info["movers"], json!([{ "name": "Door", "start": "use", "triangles": 12, "time_s": 1.0 }]));
    assert_eq!((&info["ladders"][0]["max"][1], &info["pads"][0]["to"]), (&json!(4.0), &json!([-5.5, 4.0, 0.0])));
    assert!(printed_in(dir.path(), "map info depot").contains("mover      lift_red"));
}

#[test]
fn a_faulty_fixture_is_named_with_its_line() {
    for (tables, words) in [
        ("[[mover]]\nnode = 'gate'\nmove = [0, 3, 0]", ["line 4", "\"gate\""]),
        ("[[mover]]\nnode = 'door'\nmove = [0, 30, 0]", ["line 3", "10 m/s"]),
        ("[[mover]]\nnode = 'door'", ["line 3", "`turn_deg`"]),
        ("[[mover]]\nnode = 'door'\nturn_deg = 90", ["line 3", "`hinge`"]),
        ("[[ladder]]\nmin = [0, 0, 5]\nmax = [1, 4, 5.1]", ["line 3", "`yaw_deg`"]),
        ("[[pad]]\nmin = [5, 0, 5]\nmax = [6, 0.1, 6]\nto = [500, 0, 0]", ["line 3", "100 m"]),
    ] {
        assert_refused_in(level(tables).path(), "map info a.toml", &words);
    }
}

#[test]
fn a_mode_opens_a_mover() {
    let dir = level("[[mover]]\nnode = 'door'\nmove = [0, 3, 0]\nstart = 'mode'");
    let script = "local door = game:mover('Door')\ngame:after(1, function() assert(door.openness == 0) door:open() end)\n\
                  game:after(3, function() error(`{door.name} is at {door.openness}`) end)";
    std::fs::write(dir.path().join("a.luau"), script).unwrap();
    let output = run_in(dir.path(), "simulate --map a.toml --mode a.luau --bots 1 --duration 4s");
    assert!(String::from_utf8_lossy(&output.stderr).contains("Door is at 1"), "{output:?}");
}
