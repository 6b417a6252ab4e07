//! The rounds and the winner that a replay gives, against those of the server that played it.

use std::fs::{self, File};

use boresight::simulation::Simulation;
use boresight_client_sim::bot::Spec;
use boresight_replay::{Owner, Recorder, Side, Team};
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{json_in, printed_in};
use crate::stage::link;

/// Plays for at most `seconds`. Gives the folder of `m.replay`, and the winner if the match has ended.
fn play(rules: &str, seed: u64, seconds: u64) -> (TempDir, Option<Value>, [u16; 2]) {
    let dir = TempDir::new().unwrap();
    let mut sources = Sources::default();
    fs::write(sources.rules.insert(dir.path().join("rules.toml")), format!("tick_rate = 20\n{rules}")).unwrap();
    let mut simulation =
        Simulation::new(&Venue::new(sources.load(|rules| rules.netcode.culling = false).unwrap()), seed);
    for number in 1..=6 {
        simulation.add_bot(Spec::numbered(number, &Seed::from_number(seed)), link(20));
    }
    let mut recorder =
        Recorder::new(File::create(dir.path().join("m.replay")).unwrap(), simulation.host.header()).unwrap();
    simulation.run(std::time::Duration::from_secs(seconds), |frame| recorder.record(frame).unwrap());
    recorder.finish().unwrap();

    let game = simulation.host.game();
    let winner = game.scoreboard().winner.map_or(Value::Null, |side| match side {
        Side::Team(team) => json!({ "team": team }),
        Side::Player(player) => {
            let entrant = &game.world().player(player).unwrap().entrant;
            json!({ "player": entrant.identity, "name": entrant.name })
        }
    });
    // In `bomb`, a team's score is its rounds.
    let rounds_of = |team: Team| {
        let score = game.board().variables_of(Owner::Team(team)).find(|(name, _)| *name == "score");
        let score = score.and_then(|(_, (value, _))| value.as_number());
        score.map_or(game.scoreboard().standing.team_rounds[team as usize], |score| score as u16)
    };
    (dir, simulation.host.is_over().then_some(winner), [Team::Red, Team::Blue].map(rounds_of))
}

#[test]
fn info_and_export_give_the_servers_winner_and_rounds_in_every_kind_of_match() {
    let teams = "mode = 'team-deathmatch'";
    let kinds = [
        "score_limit = 4".to_owned(),
        "time_limit_s = 15".to_owned(),
        format!("{teams}\ntime_limit_s = 15\n[phases]\nwarmup_s = 10"),
        format!("{teams}\n[phases]\nrounds_to_win = 2\nround_s = 15"),
        "[phases]\nrounds_to_win = 2".to_owned(),
        "[game]\nmode = 'gun-game'\nsettings = { weapons = ['rifle', 'smg'] }".to_owned(),
        "[game]\nmode = 'bomb'\nsettings = { rounds_to_win = 2 }".to_owned(),
    ];
    for (rules, seed) in kinds.iter().flat_map(|rules| [(rules, 1), (rules, 2)]) {
        let (dir, winner, team_rounds) = play(rules, seed, 1200);
        let info = json_in(dir.path(), "replay info m.replay --json");
        assert_eq!((&info["finished"], Some(&info["winner"])), (&json!(true), winner.as_ref()), "{rules}");
        let rounds = info["rounds"].as_array().unwrap();
        let won = ["red", "blue"].map(|team| rounds.iter().filter(|round| round["winner"]["team"] == team).count());
        assert_eq!(won, team_rounds.map(usize::from), "{rules}");

        let exported = printed_in(dir.path(), "replay export m.replay rounds --json");
        let last: Value = serde_json::from_str(exported.lines().last().unwrap()).unwrap();
        assert_eq!((exported.lines().count(), &last["round"]), (rounds.len() + 1, &json!("match")));
        assert_eq!(last["winner"], *info["winner"].get("name").unwrap_or(&info["winner"]["team"]));
    }
}

#[test]
fn a_match_that_was_stopped_has_no_winner() {
    let (dir, winner, _) = play("score_limit = 100", 1, 20);
    assert_eq!(winner, None);
    assert!(printed_in(dir.path(), "replay info m.replay").contains("not played to its end"));
}

#[test]
fn a_deathmatch_that_has_lost_a_stretch_names_no_winner() {
    let (dir, ..) = play("time_limit_s = 30", 1, 60);
    let path = dir.path().join("m.replay");
    let mut bytes = fs::read(&path).unwrap();
    let late = bytes.len() * 9 / 10;
    bytes[late] ^= 1;
    fs::write(path, bytes).unwrap();
    assert!(printed_in(dir.path(), "replay info m.replay").contains("winner     unknown"));
}
