//! Nobody gains by dropping out, and no side loses a match for it while its slots are held.

use std::time::Duration;

use boresight_client::{Buttons, Profile, ShownPose, Side, Team};
use boresight_replay::{Event, Phase, Reader, Recorder};
use boresight_server::host::JoinGrant;

use crate::stage::{BLUE, RED, Script, Set, Stage, gun, link};

const RIFLE: &str = "fire = { time_s = 0.2 }\nammo = { magazine = 99, reload_s = 9 }\ndamage = { near = 30 }";
const ROUNDS: &str = "phases = { rounds_to_win = 3, round_s = 30, round_pause_s = 1 }";

fn duel(rules: &str, red: Script, blue: Script) -> Stage {
    let set = Set::new(10.0, gun(RIFLE), &format!("tick_rate = 32\nhealth = 100\nrespawn_s = 3\n{rules}"));
    set.cast((red, link(0)), (blue, link(0)))
}

/// Fires straight ahead, which from red's spawn is at blue's, for the first tenth of a second.
fn one_shot() -> Script {
    Script::new(|now, input| input.buttons = Buttons::NONE.with(Buttons::FIRE, (0.0..0.1).contains(&now.at_s)))
}

/// Has red (0) or blue (1) connect again, and returns its place among the participants.
fn rejoin(stage: &mut Stage, who: u8, script: Script, team: Option<Team>) -> usize {
    let mut profile = Profile::new(["red", "blue"][usize::from(who)], [who; 32]);
    profile.levels = stage.simulation.levels.clone();
    let index = stage.simulation.add(script, profile, link(0));
    let mut grant = JoinGrant::default();
    grant.team = team;
    stage.simulation.participants[index].grant = Some(grant);
    index
}

fn team_rounds(stage: &Stage) -> [u16; 2] {
    stage.simulation.host.game().scoreboard().standing.team_rounds
}

fn assert_verifies(stage: &Stage) {
    let mut recorder = Recorder::new(Vec::new(), stage.simulation.host.header()).unwrap();
    for frame in stage.warm_up.iter().chain(&stage.frames) {
        recorder.record(frame).unwrap();
    }
    let replay = recorder.finish().unwrap();
    assert_eq!(boresight_server::verify(&mut Reader::new(&replay[..]).unwrap()).unwrap().mismatch, None);
}

#[test]
fn a_wounded_player_who_drops_out_or_leaves_dies_by_its_attacker() {
    for is_crash in [true, false] {
        let mut stage = duel("", one_shot(), Script::still());
        assert_eq!(stage.play(1.0).hits_on(BLUE).len(), 1);
        if is_crash {
            stage.simulation.drop_out(1)
        } else {
            stage.simulation.remove(1)
        }
        rejoin(&mut stage, 1, Script::still(), None);

        assert!(stage.play(2.9).path(BLUE).len() == 32, "it stays dead for the respawn delay");
        assert!(stage.play(0.5).path(BLUE).len() > 32);
        let scores: Vec<_> = stage.simulation.host.scores().iter().map(|score| (score.kills, score.deaths)).collect();
        assert_eq!(scores, [(1, 0), (0, 1)]);
        assert_verifies(&stage);
    }
}

#[test]
fn an_unhurt_player_comes_back_without_a_death_but_no_sooner_and_with_no_more_rounds() {
    let mut stage = duel("", one_shot(), Script::still());
    stage.play(1.0).simulation.drop_out(0);
    let red = rejoin(&mut stage, 0, Script::still(), None);
    assert_eq!(stage.play(2.9).path(RED).len(), 32);
    stage.play(1.0);
    assert_eq!(stage.simulation.participants[red].client.camera().unwrap().rounds, 98);
    assert_eq!(stage.simulation.host.scores()[0].deaths, 0);
    assert_verifies(&stage);
}

#[test]
fn rounds_that_a_player_won_in_the_other_team_end_no_match() {
    let mut stage = duel(ROUNDS, Script::tracking(ShownPose::chest), Script::still());
    while team_rounds(&stage) != [2, 0] {
        stage.step();
    }
    // The two swap teams during the pause, and the same player goes on winning.
    for (who, script, team) in [(0, Script::tracking(ShownPose::chest), Team::Blue), (1, Script::still(), Team::Red)] {
        stage.simulation.remove(who.into());
        rejoin(&mut stage, who, script, Some(team));
    }
    stage.play(60.0);
    let scoreboard = stage.simulation.host.game().scoreboard();
    assert_eq!((team_rounds(&stage), scoreboard.winner), ([2, 3], Some(Side::Team(Team::Blue))));
    assert_verifies(&stage);
}

#[test]
fn a_match_waits_for_a_side_whose_slots_are_held() {
    let mut stage = duel(&format!("time_limit_s = 20\n{ROUNDS}"), Script::still(), Script::still());
    stage.simulation.drop_out(1);
    stage.play(25.0);
    assert_eq!(team_rounds(&stage), [1, 0], "only the round that it dropped out of is lost");
    assert!(!stage.simulation.host.is_over(), "the wait does not count towards the time limit");

    rejoin(&mut stage, 1, Script::still(), None);
    stage.play(2.0);
    assert!(stage.events().any(|(_, event)| *event == Event::Phase(Phase::Round(2))));
    assert_eq!((team_rounds(&stage), stage.step().poses.players().count()), ([1, 0], 2));
    assert_verifies(&stage);
}

#[test]
fn the_wait_ends_with_the_hold_however_often_the_player_reconnects_without_playing() {
    let mut stage = duel(ROUNDS, Script::still(), Script::still());
    stage.simulation.drop_out(1);
    // The simulation holds a slot for 30 s.
    for _ in 0..4 {
        stage.play(7.0);
        let blue = rejoin(&mut stage, 1, Script::still(), None);
        stage.simulation.run(Duration::from_millis(60), |frame| stage.frames.push(frame.clone()));
        assert_eq!(stage.simulation.participants[blue].slot, Some(BLUE));
        stage.simulation.drop_out(blue);
    }
    assert_eq!(team_rounds(&stage), [1, 0]);
    stage.play(5.0);
    assert_eq!(team_rounds(&stage), [3, 0]);
    assert_verifies(&stage);
}
