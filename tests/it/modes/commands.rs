//! Modes on the command line, and in the files that users write.

use std::fs;

use serde_json::json;

use crate::command::{assert_refused_in, json_in, printed_in, run_in};

const QUICK: &str = "--tick-rate 20 --no-culling --bots 3 --duration 10m";

/// The script that the manual builds: the code of its steps, one after another.
fn manuals_script() -> String {
    let (guide, _) = include_str!("../../../docs/modes.md").split_once("# Reference").unwrap();
    guide.split("```lua\n").skip(1).filter_map(|block| block.split("```").next()).collect()
}

#[test]
fn a_check_counts_the_kill_that_ends_the_match() {
    let folder = tempfile::tempdir().unwrap();
    let script = "game:auto_respawn(1) game:on('killed', function(victim, killer) game:finish(killer) end)";
    fs::write(folder.path().join("duel.luau"), script).unwrap();
    let printed = printed_in(folder.path(), "mode check duel.luau --bots 2");
    assert!(printed.contains("with 2 bots and 1 kill,"), "{printed}");
}

#[test]
fn the_manuals_mode_plays_to_its_end_and_its_replay_needs_no_script() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    fs::write(dir.join("hill.luau"), manuals_script()).unwrap();
    fs::write(dir.join("rules.toml"), "[game]\nmode = 'hill.luau'\n[game.settings]\ntarget = 7").unwrap();
    let report = json_in(dir, &format!("simulate --rules rules.toml {QUICK} --replay hill.replay --json"));
    assert_eq!(report["result"]["finished"], true);
    assert!(printed_in(dir, "mode check hill.luau").contains(" won"));

    fs::remove_file(dir.join("hill.luau")).unwrap();
    assert_eq!(json_in(dir, "replay verify hill.replay --json")["state_hash"], report["state_hash"]);
    let rows = printed_in(dir, "replay export hill.replay game --json");
    let rows = rows.lines().map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap());
    let held_by_winner = rows.filter(|row| row["event"] == "held" && row["player"] == report["result"]["winner"]);
    assert_eq!(held_by_winner.filter(|row| row["data"]["player"]["name"] == row["player"]).count(), 7);
    assert!(
        printed_in(dir, "replay export hill.replay game").starts_with("tick,time_s,utc,player,player_id,event,data\n")
    );
}

#[test]
fn a_copy_of_a_shipped_mode_plays_like_it_however_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    assert!(printed_in(dir, "mode list").contains("gun-game          Gun game: "));
    let source = printed_in(dir, "mode show Gun-Game");
    let play = |mode: &str| json_in(dir, &format!("simulate --mode {mode} --tick-rate 20 --no-culling --json"));
    let shipped = play("gun-game");
    assert_eq!(shipped["result"], json!({ "finished": false, "winner": null }));
    let utf16: Vec<u8> = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [source.clone().into_bytes(), format!("\u{feff}{}", source.replace('\n', "\r\n")).into_bytes(), utf16]
    {
        fs::write(dir.join("copy.luau"), bytes).unwrap();
        assert_eq!(play("copy.luau")["state_hash"], shipped["state_hash"]);
    }
    assert_ne!(play("team-deathmatch")["state_hash"], play("free-for-all")["state_hash"]);
}

#[test]
fn a_mistake_makes_each_command_exit_with_2_and_name_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    fs::write(dir.join("early.luau"), "\ngame:zone('moon')").unwrap();
    fs::write(dir.join("late.luau"), "game:after(1, function()\nerror('too late') end)").unwrap();
    fs::write(dir.join("server.toml"), "[match]\nmode = 'early.luau'").unwrap();
    fs::write(dir.join("outside.toml"), "\n[game]\nmode = '../early.luau'").unwrap();
    for command in ["simulate --no-culling --mode early.luau", "mode check early.luau", "config check server.toml"] {
        assert_refused_in(dir, command, &["early.luau:2: ", r#"no zone "moon""#]);
    }
    assert_refused_in(dir, "mode check late.luau", &["late.luau:2: too late"]);
    assert_refused_in(dir, "simulate --no-culling --mode late.luau --replay late.replay", &["late.luau:2: too late"]);
    assert_eq!(json_in(dir, "replay verify late.replay --json")["ok"], true);
    assert_refused_in(dir, "simulate --mode bmob", &[r#"no mode "bmob""#, "bomb, capture-the-flag"]);
    assert_refused_in(dir, "simulate --mode lost.luau", &["lost.luau: cannot be read"]);
    assert_refused_in(dir, "simulate --rules outside.toml", &["outside.toml: line 3", "leads out"]);

    fs::write(dir.join("typo.toml"), "[game.settings]\ntargte = 5\ntarget = 5").unwrap();
    let warnings = run_in(dir, "mode check domination --rules typo.toml --duration 1s").stderr;
    let warnings = String::from_utf8(warnings).unwrap();
    assert!(warnings.contains("\"targte\"") && !warnings.contains("\"target\""), "{warnings}");
}

#[test]
fn a_check_shows_what_a_script_prints_and_warns_of_likely_mistakes() {
    let folder = tempfile::tempdir().unwrap();
    let script = "print('hello', 1) game:columns({ 'scor' }) game:goal(vector.create(500, 0, 0))
        game:goal(game:create({ kind = 'core', position = vector.zero }), { action = 'shoot' })
        assert(game:ground(vector.create(1, 0.5, 0)) == nil and game:ground(vector.create(1, 4, 0)).y == 2.5)";
    fs::write(folder.path().join("mine.luau"), script).unwrap();
    let output = run_in(folder.path(), "mode check mine.luau --duration 3s");
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for words in ["hello 1", "nobody ever spawned", "\"scor\" stayed empty", "outside the level", "not `shootable`"] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert!(!printed_in(folder.path(), "mode check capture-the-flag --tick-rate 20").contains("warning"));
}
