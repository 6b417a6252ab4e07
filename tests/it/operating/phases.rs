//! Warm-up and rounds, in virtual time.

use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Conditions, Phase, Side};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_replay::{Event, Frame, Reader, Recorder};
use boresight_server::verify;
use boresight_shared::rng::Seed;

use super::guests::venue;

fn spec(number: u32) -> Spec {
    Spec::numbered(number, &Seed::from_number(1))
}

fn gather(rules: &str, bots: u32) -> Simulation<Bot> {
    let mut simulation = Simulation::new(&venue(rules), 1);
    for number in 1..=bots {
        _ = simulation.add_bot(spec(number), Conditions::default());
    }
    simulation
}

fn play(simulation: &mut Simulation<Bot>, seconds: u64) -> Vec<Frame> {
    let mut frames = Vec::new();
    simulation.run(Duration::from_secs(seconds), |frame| frames.push(frame.clone()));
    frames
}

#[test]
fn warm_up_waits_for_players_and_counts_neither_kills_nor_time() {
    let mut simulation = gather("time_limit_s = 10\nscore_limit = 500\n[phases]\nmin_players = 9\nwarmup_s = 5", 8);
    play(&mut simulation, 40);
    let kills = |simulation: &Simulation<Bot>| simulation.host.scores().iter().map(|line| line.kills).sum::<u32>();
    assert!(kills(&simulation) > 0 && !simulation.host.is_over());
    let watcher = |simulation: &Simulation<Bot>| {
        let client = &simulation.participants[0].client;
        (client.standing().phase, client.time_left().map(|left| left.as_secs()))
    };
    assert_eq!(watcher(&simulation), (Phase::Warmup, None));
    simulation.add_bot(spec(9), Conditions::default());
    play(&mut simulation, 3);
    assert!(matches!(watcher(&simulation), (Phase::Warmup, Some(2..=4))), "{:?}", watcher(&simulation));
    while !simulation.step().events.contains(&Event::Phase(Phase::Play)) {}
    assert_eq!(kills(&simulation), 0);
    assert_eq!(simulation.step().poses.players().count(), 9);
    assert_eq!(play(&mut simulation, 60).len(), 10 * 20 - 1);
}

#[test]
fn in_rounds_the_dead_stay_dead_and_the_last_side_standing_wins() {
    for mode in ["team-deathmatch", "free-for-all"] {
        let mut simulation =
            gather(&format!("mode = '{mode}'\n[phases]\nwarmup_s = 3\nrounds_to_win = 2\nround_s = 60"), 4);
        let mut recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
        let mut began = None;
        let mut winners = Vec::new();
        for frame in play(&mut simulation, 900) {
            recorder.record(&frame).unwrap();
            for event in &frame.events {
                match *event {
                    Event::Phase(Phase::Round(_)) => began = Some(frame.tick),
                    Event::Spawned(_) => assert!(began.is_none_or(|began| frame.tick == began + 1)),
                    Event::Phase(Phase::RoundOver(_, winner)) => {
                        let side = |player| {
                            frame.poses.get(player).unwrap().shown().team.map_or(Side::Player(player), Side::Team)
                        };
                        let is_timed_out = frame.tick == began.unwrap() + 60 * 20;
                        assert!(
                            is_timed_out || frame.poses.players().iter().all(|player| Some(side(player)) == winner)
                        );
                        winners.extend(winner);
                    }
                    _ => {}
                }
            }
        }
        let champion = simulation.host.game().scoreboard().winner;
        assert!(simulation.host.is_over(), "{mode}: {winners:?}");
        assert_eq!(winners.iter().filter(|&&winner| Some(winner) == champion).count(), 2);
        assert_eq!(simulation.host.scores().iter().map(|line| line.rounds).max(), Some(2));
        let replay = recorder.finish().unwrap();
        assert_eq!(verify(&mut Reader::new(&replay[..]).unwrap()).unwrap().mismatch, None);
    }
}

#[test]
fn a_round_that_runs_out_of_time_with_even_sides_is_drawn_and_a_newcomer_waits() {
    let mut simulation = gather("health = 60000\n[phases]\nrounds_to_win = 1\nround_s = 10", 2);
    play(&mut simulation, 4);
    simulation.add_bot(spec(3), Conditions::default());
    assert_eq!(
        play(&mut simulation, 4).pop().map(|frame| (frame.commands.len(), frame.poses.players().count())),
        Some((3, 2))
    );
    let frames = play(&mut simulation, 9);
    assert!(frames.iter().any(|frame| frame.events.contains(&Event::Phase(Phase::RoundOver(1, None)))));
    assert_eq!(frames.last().unwrap().poses.players().count(), 3);
}

#[test]
fn a_player_who_comes_back_has_its_score() {
    let mut simulation = gather("", 8);
    play(&mut simulation, 40);
    let before = simulation.host.scores().into_iter().max_by_key(|line| line.kills + line.deaths).unwrap();
    let index = simulation.participants.iter().position(|it| it.slot == Some(before.player)).unwrap();
    simulation.remove(index);
    simulation.add_bot(spec(index as u32 + 1), Conditions::default());
    while !simulation.step().events.iter().any(|event| matches!(event, Event::Joined(_))) {}
    assert!(before.kills + before.deaths > 0 && simulation.host.scores().contains(&before));
}
