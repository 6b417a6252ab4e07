//! `check`, `replay view` and the test bots, through the command.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use boresight_replay::Reader;
use serde_json::Value;
use tempfile::TempDir;

use crate::command::{assert_refused_in, json_in, printed_in, run_in};

/// A match of four bots, of which bot-4 snaps.
static MATCH: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let dir = TempDir::new().unwrap();
    printed_in(dir.path(), "simulate --bots 4 --duration 150s --weapon rifle --cheat snap@1=1 --replay m.replay");
    fs::read(dir.path().join("m.replay")).unwrap()
});

fn folder_with_match() -> TempDir {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("m.replay"), &*MATCH).unwrap();
    dir
}

/// The exit status, the report and what went to stderr.
fn check(dir: &Path, arguments: &str) -> (i32, Value, String) {
    let output = run_in(dir, &format!("check --json {arguments}"));
    let stderr = String::from_utf8(output.stderr).unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).expect(&stderr), stderr)
}

fn players(report: &Value) -> &[Value] {
    report["players"].as_array().unwrap()
}

fn named<'a>(report: &'a Value, name: &str) -> &'a Value {
    players(report).iter().find(|player| player["name"] == name).unwrap()
}

#[test]
fn each_kind_of_cheat_is_found_by_its_own_check_and_nobody_else_is_flagged() {
    let dir = TempDir::new().unwrap();
    let kinds = [
        ("snap@1", "snapping"),
        ("smooth@1", "precision"),
        ("silent@1", "silent-aim"),
        ("trigger@1", "trigger"),
        ("no-recoil", "recoil"),
        ("wallhack", "walls"),
        ("backtrack", "view-time"),
        ("speed", "fast-clock"),
        ("rapid-fire", "hoarding"),
    ];
    let cheats: String = kinds.iter().map(|(kind, _)| format!(" --cheat {kind}=1")).collect();
    printed_in(dir.path(), &format!("simulate --bots 11 --duration 5m --rtt 40ms --no-culling --replay m{cheats}"));
    let (status, report, _) = check(dir.path(), "m");
    assert_eq!(status, 1);
    for (number, (kind, check)) in (3..).zip(kinds) {
        let player = named(&report, &format!("bot-{number}"));
        assert!(player["findings"].as_array().unwrap().iter().any(|one| one["check"] == check), "{kind}: {player:#}");
    }
    assert!(players(&report)[9..].iter().all(|player| player["verdict"] == "clear"));
}

#[test]
fn a_reported_player_is_shown_in_full_even_when_clear() {
    let dir = folder_with_match();
    let (status, report, _) = check(dir.path(), "m.replay --player BOT-1");
    let [player] = players(&report) else { panic!("{report}") };
    assert_eq!((status, &player["verdict"], &player["source"]), (0, &"clear".into(), &"m.replay".into()));
    assert!(player["encounters"].as_array().unwrap().len() > 10);
    let text = printed_in(dir.path(), &format!("check m.replay --player {}", player["id"].as_str().unwrap()));
    assert!(text.contains("(people: ") && text.contains("first shot"), "{text}");
    assert_refused_in(dir.path(), "check m.replay --player nobody", &["nobody", "bot-1"]);
}

#[test]
fn matches_add_up_by_identity_and_a_copy_counts_once() {
    let dir = folder_with_match();
    printed_in(dir.path(), "simulate --bots 2 --duration 60s --replay other.replay");
    fs::write(dir.path().join("copy"), &*MATCH).unwrap();
    let shots = |files| named(&check(dir.path(), files).1, "bot-1")["shots"].as_u64().unwrap();
    assert_eq!(shots("m.replay other.replay copy"), shots("m.replay") + shots("other.replay"));
    assert!(check(dir.path(), ".").2.contains("counted once"));
}

#[test]
fn one_bad_file_does_not_stop_a_folder_and_the_order_does_not_depend_on_threads() {
    let dir = folder_with_match();
    fs::create_dir(dir.path().join("traces")).unwrap();
    for (name, text) in [
        ("a.replay", "BSREPLAY\x01\0\0\0"),
        ("notes.txt", "nothing to see"),
        ("traces/ada.csv", "time_s,yaw_deg,pitch_deg,fire\n0,1,2,0\n"),
        ("traces/bad.csv", "time_s,yaw_deg,pitch_deg,fire\n0,1,2,0\n1,left,2,0\n"),
    ] {
        fs::write(dir.path().join(name), text).unwrap();
    }
    let (status, report, stderr) = check(dir.path(), ". --jobs 4");
    assert_eq!((status, players(&report).len(), &players(&report)[0]["name"]), (2, 5, &"bot-4".into()));
    assert_eq!(named(&report, "ada")["verdict"], "too_little_data");
    assert!(
        ["a.replay: the header", "bad.csv: line 3: yaw_deg", "skipped: 1"].iter().all(|it| stderr.contains(it)),
        "{stderr}"
    );
    assert_eq!(report, check(dir.path(), ". --jobs 1").1);
}

#[test]
fn a_damaged_replay_says_where_and_loses_no_player() {
    let dir = TempDir::new().unwrap();
    // The first second holds the players' entries.
    let mut rest = &MATCH[..];
    Reader::new(&mut rest).unwrap();
    let mut bytes = MATCH.clone();
    let first_second = MATCH.len() - rest.len();
    bytes[first_second + 30] ^= 1;
    fs::write(dir.path().join("m"), &bytes[..bytes.len() - 100]).unwrap();
    let (status, report, stderr) = check(dir.path(), "m");
    assert!(stderr.contains(&format!("damaged at byte {first_second}")) && stderr.contains("incomplete"), "{stderr}");
    assert_eq!((status, players(&report).len()), (1, 4));
}

#[test]
fn an_exported_trace_gets_the_verdict_of_its_replay() {
    let dir = folder_with_match();
    for player in players(&check(dir.path(), "m.replay").1) {
        let mut trace = Vec::new();
        let identity = player["id"].as_str().unwrap();
        boresight_audit::trace::export(&mut Reader::new(&MATCH[..]).unwrap(), identity, &mut trace).unwrap();
        fs::write(dir.path().join("t.csv"), trace).unwrap();
        let report = check(dir.path(), "t.csv").1;
        assert_eq!(
            (&players(&report)[0]["verdict"], &players(&report)[0]["shots"]),
            (&player["verdict"], &player["shots"])
        );
    }
}

#[test]
fn an_old_replay_is_checked_alike_after_the_weapon_files_have_changed() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("guns/rifle.toml");
    let rifle = boresight_shared::weapon::builtin_text("rifle").unwrap();
    fs::create_dir(dir.path().join("guns")).unwrap();
    fs::write(&file, rifle.replace("[-42, 42]", "[-90, 90]")).unwrap();
    printed_in(dir.path(), "simulate --bots 6 --duration 60s --weapons guns --replay m");
    let before = json_in(dir.path(), "check m --json");
    fs::write(&file, rifle.replace("time_s = 0.1", "time_s = 0.9")).unwrap();
    assert_eq!(json_in(dir.path(), "check m --json"), before);
    assert!(players(&before).iter().any(|player| player["verdict"] == "clear"));
}

#[test]
fn a_page_stands_alone_and_never_replaces_its_replay() {
    let dir = folder_with_match();
    printed_in(dir.path(), "replay view m.replay --html page.html");
    let page = fs::read_to_string(dir.path().join("page.html")).unwrap();
    assert!(page.contains("bot-4") && !page.contains("://") && !page.contains("src="));
    assert_refused_in(dir.path(), "replay view m.replay --html ./m.replay", &["another name"]);
    assert_refused_in(dir.path(), "replay view absent --html page.html", &["absent", "cannot be read"]);
    assert_eq!(fs::read(dir.path().join("m.replay")).unwrap(), *MATCH);
}

#[test]
fn reading_takes_no_more_of_a_file_than_the_second_in_hand() {
    let mut rest = &MATCH[..];
    assert_eq!(Reader::new(&mut rest).unwrap().take(128 * 10).count(), 1280);
    assert!(rest.len() > MATCH.len() * 8 / 10);
}

/// The data that a page holds.
fn page_data(dir: &Path, name: &str) -> Value {
    let page = fs::read_to_string(dir.join(name)).unwrap();
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn shots_on_page<'a>(page: &'a Value, name: &str) -> &'a [Value] {
    let tracks = page["scenes"][0]["tracks"].as_array().unwrap();
    tracks.iter().find(|track| track["name"] == name).unwrap()["shots"].as_array().unwrap()
}

fn exported(dir: &Path, what: &str) -> Vec<Value> {
    let rows = printed_in(dir, &format!("replay export m.replay {what} --json"));
    rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

#[test]
fn every_killing_shots_caption_says_what_explain_says() {
    let dir = TempDir::new().unwrap();
    printed_in(dir.path(), "simulate --bots 8 --duration 45s --weapon rifle --rtt 80ms --replay m.replay");
    printed_in(dir.path(), "replay view m.replay --html page.html");
    let page = page_data(dir.path(), "page.html");
    let hits = exported(dir.path(), "hits");
    let kills = exported(dir.path(), "kills");
    assert!(kills.len() >= 20);
    for kill in &kills {
        let is_fatal = |hit: &&Value| ["tick", "player", "victim"].iter().all(|&key| hit[key] == kill[key]);
        let number = &hits.iter().rfind(is_fatal).unwrap()["shot"];
        let killer = kill["player"].as_str().unwrap();
        let explain = format!("replay explain m.replay --player {killer} --at {}s --json", kill["time_s"]);
        let explained = json_in(dir.path(), &explain);
        let mut shots = explained["presses"].as_array().unwrap().iter().flat_map(|it| it["shots"].as_array().unwrap());
        let shot = shots.find(|shot| shot["number"] == *number).unwrap_or_else(|| panic!("{explained}"));

        let caption = shots_on_page(&page, killer).iter().find(|caption| caption["number"] == *number).unwrap();
        let [victim, part] =
            ["victim", "part"].map(|key| shot["hits"][0][key].as_str().unwrap_or_else(|| panic!("{shot}")));
        assert!(caption["outcome"].as_str().unwrap().starts_with(&format!("hit {victim} in the {part}")), "{caption}");
        assert_eq!((&caption["enemy"], &kill["victim"]), (&victim.into(), &victim.into()));
        // The caption measures to the eye, and `explain` to the wound.
        let apart_m = caption["distance_m"].as_f64().unwrap() - shot["nearest"]["distance_m"].as_f64().unwrap();
        assert!(apart_m.abs() < 1.0, "{caption} {shot}");
    }
}

#[test]
fn hit_totals_and_shot_numbers_are_those_of_export_wherever_the_page_begins() {
    let dir = folder_with_match();
    let hits = exported(dir.path(), "hits");
    for player in players(&check(dir.path(), "m.replay").1) {
        assert_eq!(player["hits"], hits.iter().filter(|hit| hit["player"] == player["name"]).count());
    }
    printed_in(dir.path(), "replay view m.replay --html page.html --from 1:10.0");
    let page = page_data(dir.path(), "page.html");
    let first = shots_on_page(&page, "bot-1").iter().find(|shot| shot["ms"].as_f64() > Some(70_000.0)).unwrap();
    assert_eq!(first["number"], exported(dir.path(), "shots --player bot-1 --from 1:10.0")[0]["shot"]);
    assert_refused_in(dir.path(), "replay view m.replay --html page.html --from 10m", &["it ends after 150"]);
}

#[test]
fn traces_of_one_person_add_up_by_their_player_column() {
    let dir = folder_with_match();
    let rows_of = |bot: &str, name: &str| {
        let trace = printed_in(dir.path(), &format!("replay export m.replay aim --player {bot}"));
        let cells = std::iter::once("player").chain(std::iter::repeat(name));
        trace.lines().zip(cells).map(|(row, cell)| format!("{row},{cell}\n")).collect::<Vec<_>>()
    };
    let [monday, friday, cheat] = [rows_of("bot-1", "Ada"), rows_of("bot-2", "ada"), rows_of("bot-4", "Eve")];
    fs::write(dir.path().join("monday.csv"), monday.concat()).unwrap();
    fs::write(dir.path().join("copy.csv"), monday.concat()).unwrap();
    fs::write(dir.path().join("friday.csv"), [&friday[..], &cheat[1..]].concat().concat()).unwrap();
    let (_, report, stderr) = check(dir.path(), "monday.csv friday.csv copy.csv");
    let in_replay = check(dir.path(), "m.replay").1;
    let shots = |name| named(&in_replay, name)["shots"].as_u64().unwrap();
    assert_eq!(named(&report, "Ada")["shots"], shots("bot-1") + shots("bot-2"));
    assert!(named(&report, "Eve")["verdict"] == "cheating" && stderr.contains("counted once"), "{stderr}");

    check(dir.path(), "friday.csv --player eve --html page.html");
    assert_eq!(shots_on_page(&page_data(dir.path(), "page.html"), "Eve").len() as u64, shots("bot-4"));
}

#[test]
fn a_trace_whose_players_cannot_be_told_apart_is_refused() {
    let dir = TempDir::new().unwrap();
    for (names, words) in [(2, "line 4: the players take turns"), (300, "line 258: a trace has at most 256")] {
        let rows: String = (0..300).map(|row| format!("{row},0,0,0,p{}\n", row % names)).collect();
        fs::write(dir.path().join("t.csv"), format!("time_s,yaw_deg,pitch_deg,fire,player\n{rows}")).unwrap();
        assert_refused_in(dir.path(), "check t.csv --html page.html", &[words]);
        assert!(!dir.path().join("page.html").exists());
    }
}

#[test]
fn a_script_on_a_fixed_spray_is_charged_with_that_and_a_practised_hand_is_not() {
    let dir = TempDir::new().unwrap();
    let flags = "--bots 6 --duration 150s --weapon carbine --skill professional --cheat no-recoil=2";
    printed_in(dir.path(), &format!("simulate {flags} --replay m.replay"));
    for player in players(&check(dir.path(), "m.replay").1) {
        let charges: Vec<_> = player["findings"].as_array().unwrap().iter().map(|finding| &finding["check"]).collect();
        let is_script = player["name"] == "bot-5" || player["name"] == "bot-6";
        assert_eq!(charges, if is_script { vec!["recoil-pattern"] } else { Vec::new() }, "{player:#}");
        assert!(player["measures"].as_array().unwrap().iter().all(|it| it["moments"].get(0).is_some()));
    }
}
