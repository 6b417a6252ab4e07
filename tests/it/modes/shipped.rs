//! Bots play the shipped modes to their ends.

use std::fs;
use std::path::Path;
use std::time::Duration;

use boresight::simulation::{Simulation, soak};
use boresight_client_sim::bot::Bot;
use boresight_replay::{Effect, Event, Frame, Value, WeaponId};
use boresight_server::Mismatch;
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_server::mode::shipped::MODES;

use super::{records_in, verified};
use crate::bots::survey::{bots, data};
use crate::stage::bad_link;

const HOUR: Duration = Duration::from_secs(3600);

fn venue(mode: &str, map: Option<&Path>) -> Venue {
    let mut sources = Sources::default();
    sources.mode = Some(mode.into());
    sources.map = map.map(Path::to_owned);
    let content = sources.load(|rules| {
        rules.tick_rate = 20.try_into().unwrap();
        rules.netcode.culling = false;
    });
    Venue::new(content.unwrap())
}

fn played(venue: &Venue, duration: Duration) -> (Simulation<Bot>, Vec<Frame>) {
    let mut simulation = Simulation::new(venue, 1);
    for spec in bots(10, |_| ()) {
        simulation.add_bot(spec, bad_link(80, 0, 0.0));
    }
    let mut frames = Vec::new();
    simulation.run(duration, |frame| frames.push(frame.clone()));
    assert_eq!(simulation.host.mode_error(), None);
    (simulation, frames)
}

/// Plays a mode to its end, and returns its records.
#[track_caller]
fn finished(mode: &str, map: Option<&Path>, objective: &str) -> Vec<(String, serde_json::Value)> {
    let (simulation, frames) = played(&venue(mode, map), HOUR);
    let records = records_in(&frames);
    assert!(simulation.host.winner().is_some() && records.iter().any(|(name, _)| name == objective), "{mode}");
    assert_eq!(verified(simulation.host.header(), &frames).mismatch, None);
    let report = simulation.report();
    assert!(report.shots.compared > 500 && report.shots.agreed == report.shots.compared, "{:?}", report.shots);
    assert_eq!(report.commands.on_time, report.commands.sent);
    records
}

#[test]
fn capture_the_flag() {
    finished("capture-the-flag", None, "flag_captured");
}

#[test]
fn domination() {
    finished("domination", None, "point_captured");
}

#[test]
fn gun_game() {
    finished("gun-game", None, "ladder_climbed");
}

#[test]
fn in_twenty_rounds_of_bomb_both_sides_win_and_bombs_are_planted_defused_and_exploded() {
    let records = finished("bomb", None, "bomb_planted");
    let first_rounds: Vec<_> = records.iter().filter(|(_, data)| data["round"].as_u64() <= Some(20)).collect();
    for outcome in ["bomb_planted", "bomb_defused", "bomb_exploded"] {
        assert!(first_rounds.iter().any(|(name, _)| name == outcome), "{outcome}");
    }
    for side in ["attackers", "defenders"] {
        assert!(first_rounds.iter().any(|(_, data)| data["side"] == side), "{side}");
    }
}

#[test]
#[ignore = "needs other people's levels"]
fn bots_finish_each_on_a_real_level_with_a_level_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(data("maps/zdm2.glb"), folder.path().join("zdm2.glb")).unwrap();
    let level = folder.path().join("zdm2.toml");
    fs::write(&level, include_str!("../../fixtures/levels/zdm2.toml")).unwrap();
    for ((mode, _), objective) in
        MODES.into_iter().zip(["bomb_planted", "flag_captured", "point_captured", "ladder_climbed"])
    {
        finished(mode, Some(&level), objective);
    }
}

#[test]
fn one_seed_gives_one_hash_and_any_changed_effect_is_found_at_its_tick() {
    let venue = venue("bomb", None);
    let (simulation, frames) = played(&venue, Duration::from_secs(45));
    assert_eq!(simulation.host.game().state_hash(), played(&venue, Duration::from_secs(45)).0.host.game().state_hash());

    let changes: [fn(&Effect) -> Option<Effect>; 4] = [
        |effect| match effect {
            Effect::SetVariable(owner, name, Some((Value::Number(number), audience))) => {
                Some(Effect::SetVariable(*owner, name.clone(), Some((Value::Number(number + 1.0), *audience))))
            }
            _ => None,
        },
        |effect| if let Effect::SetDamage(damage) = effect { Some(Effect::SetDamage(damage + 0.01)) } else { None },
        |effect| if let Effect::Announce(to, _) = effect { Some(Effect::Announce(*to, "forged".into())) } else { None },
        |effect| {
            if let Effect::Equip(player, _) = effect { Some(Effect::Equip(*player, vec![WeaponId(9)])) } else { None }
        },
    ];
    for change in changes {
        let mut forged = frames.clone();
        let tick = forged.iter_mut().rev().find_map(|frame| {
            let mut effects = frame
                .events
                .iter_mut()
                .filter_map(|event| if let Event::Effect(applied) = event { Some(&mut applied.effect) } else { None });
            effects.find_map(|effect| change(effect).map(|changed| *effect = changed)).map(|()| frame.tick)
        });
        let mismatch = verified(simulation.host.header(), &forged).mismatch;
        assert!(tick.is_some() && mismatch.map(|(at, _)| at) == tick, "{mismatch:?} for {tick:?}");
        assert_ne!(mismatch.map(|(_, what)| what), Some(Mismatch::Damaged));
    }
}

#[test]
fn each_stays_within_its_limits_with_a_full_server() {
    for (mode, _) in MODES {
        let mut simulation = Simulation::new(&venue(mode, None), 1);
        for spec in bots(128, |spec| spec.light = true) {
            simulation.add_bot(spec, bad_link(0, 0, 0.0));
        }
        simulation.run(Duration::from_secs(if mode == "bomb" { 100 } else { 15 }), |_| ());
        assert_eq!(simulation.host.mode_error(), None);
    }
}

#[test]
fn the_soak_plays_each() {
    for (seed, (mode, _)) in (1..).zip(MODES) {
        if let Err(failure) = soak::play(&venue(mode, None), seed, Duration::from_secs(90)) {
            panic!("{mode}: {failure}");
        }
    }
}
