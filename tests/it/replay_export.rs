//! `boresight replay export`, against the same match's report and summary.

use std::collections::BTreeMap;
use std::path::Path;

use boresight_replay::{Angles, Event, Reader, Recorder};
use serde_json::Value;

use crate::command::{assert_refused_in, json_in, number, printed_in};
use crate::weapon_workbench::records;

fn simulated(dir: &Path) -> Value {
    json_in(
        dir,
        "simulate --no-culling --bots 6 --duration 20s --rtt 40ms --loss 20% --loss-burst 30 --replay match.replay --json",
    )
}

fn lines(dir: &Path, arguments: &str) -> Vec<Value> {
    let printed = printed_in(dir, &format!("replay export match.replay {arguments} --json"));
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn tables_hold_what_the_match_did_alike_in_both_forms() {
    let dir = tempfile::tempdir().unwrap();
    simulated(dir.path());
    let info = json_in(dir.path(), "replay info match.replay --json");
    let shots = lines(dir.path(), "shots");
    let kills = lines(dir.path(), "kills");
    assert_eq!(info["shots"], shots.iter().filter(|shot| shot["pellet"] == 0).count());
    assert_eq!(
        info["kills"],
        kills.iter().filter(|kill| kill["player"].is_string() && kill["player"] != kill["victim"]).count()
    );
    assert_eq!(
        number(&info["refusals"]["late"]),
        lines(dir.path(), "refusals")
            .iter()
            .filter(|row| row["reason"] == "late")
            .map(|row| number(&row["count"]))
            .sum::<f64>()
    );
    for shot in &shots {
        let part = |name: &str| {
            Angles::new(
                number(&shot[format!("{name}yaw_deg")]) as f32,
                number(&shot[format!("{name}pitch_deg")]) as f32,
            )
        };
        let sum = ["look_", "pattern_", "random_", "flinch_", "assist_", "spread_"]
            .map(part)
            .into_iter()
            .fold(Angles::ZERO, |sum, part| sum + part);
        assert!(sum.turn_to(part("")).size() < 0.001, "{shot}");
    }
    for table in ["shots", "hits", "kills", "poses --every 64", "links --every 64", "refusals"] {
        let json = lines(dir.path(), table);
        let csv = records(&printed_in(dir.path(), &format!("replay export match.replay {table}")));
        assert!(!json.is_empty() && json.len() == csv.len(), "{table}");
        for (object, row) in json.iter().zip(&csv) {
            assert_eq!(object.as_object().unwrap().len(), row.len());
            assert!(row.iter().all(|(column, cell)| match &object[column] {
                Value::Number(value) => cell.parse().ok() == value.as_f64(),
                other => cell == other.as_str().unwrap_or_default(),
            }));
        }
    }
}

#[test]
fn rows_are_chosen_by_player_and_time() {
    let dir = tempfile::tempdir().unwrap();
    simulated(dir.path());
    let all = lines(dir.path(), "poses");
    let wanted = all.iter().filter(|pose| pose["player"] == "bot-2" && (5.0..15.0).contains(&number(&pose["time_s"])));
    let chosen = lines(dir.path(), "poses --player BOT-2 --from 5s --to 00:00:15");
    assert!(!chosen.is_empty() && chosen.iter().eq(wanted));

    printed_in(dir.path(), "replay export match.replay aim --player bot-2 --out aim.csv");
    assert_eq!(json_in(dir.path(), "check aim.csv --json")["players"].as_array().unwrap().len(), 1);
    assert_refused_in(dir.path(), "replay export match.replay --player nobody", &["\"nobody\"", "bot-1, bot-2"]);
    assert_refused_in(dir.path(), "replay export match.replay --out match.replay", &["must not overwrite"]);
    assert_eq!(lines(dir.path(), "poses"), all);
}

#[test]
fn names_stay_text_and_namesakes_are_told_apart() {
    let dir = tempfile::tempdir().unwrap();
    simulated(dir.path());
    let path = dir.path().join("match.replay");
    let name = "=1+1,\"x\"";
    let bytes = std::fs::read(&path).unwrap();
    let reader = Reader::new(&bytes[..]).unwrap();
    let mut recorder = Recorder::new(std::fs::File::create(&path).unwrap(), reader.header()).unwrap();
    for mut frame in reader {
        for event in &mut frame.events {
            if let Event::Joined(entrant) = event {
                entrant.name = name.to_owned();
            }
        }
        recorder.record(&frame).unwrap();
    }
    recorder.finish().unwrap();

    let rows: Vec<BTreeMap<_, _>> = records(&printed_in(dir.path(), "replay export match.replay shots --csv"));
    assert_eq!((&rows[0]["player"], &lines(dir.path(), "shots")[0]["player"]), (&format!("'{name}"), &name.into()));
    let id = &rows[0]["player_id"];
    assert_refused_in(dir.path(), &format!("replay export match.replay --player {name}"), &["several players", id]);
    assert!(lines(dir.path(), &format!("shots --player {id}")).iter().all(|shot| shot["player_id"] == **id));
}

#[test]
fn sent_lists_each_player_in_each_snapshot() {
    let dir = tempfile::tempdir().unwrap();
    json_in(dir.path(), "simulate --bots 6 --duration 5s --replay match.replay --json");
    let sent = lines(dir.path(), "sent --every 16");
    let links = lines(dir.path(), "links --every 16");
    for link in &links {
        let rows = sent.iter().filter(|row| row["tick"] == link["tick"] && row["player"] == link["player"]);
        assert_eq!(link["players_sent"], rows.count());
    }
    assert!(sent.iter().all(|row| row["other"].is_string() && row["other_id"] != row["player_id"]));
    assert!((1..4 * links.len()).contains(&sent.len()), "{} in {} snapshots", sent.len(), links.len());
}

#[test]
fn assist_settings_are_exported_for_each_player() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("rules.toml"), "assist.controller = { magnetism = true, sticky_aim = true }")
        .unwrap();
    printed_in(
        dir.path(),
        "simulate --rules rules.toml --no-culling --bots 2 --controllers 1 --duration 2s --replay match.replay",
    );
    let rows: Vec<_> = lines(dir.path(), "assist")
        .iter()
        .map(|row| format!("{} {} {}", row["player"], row["device"], row["in_use"]))
        .collect();
    assert_eq!(rows.len(), 2);
    for row in [r#""bot-1" "controller" "magnetism sticky_aim""#, r#""bot-2" "mouse" """#] {
        assert!(rows.iter().any(|it| it == row), "{rows:?}");
    }
}
