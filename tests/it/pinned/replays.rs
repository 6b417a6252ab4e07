//! Small matches of each simulation revision. Those of this one must re-simulate to their recorded hashes.

use std::collections::BTreeSet;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Conditions, Device};
use boresight_client_sim::bot::{Bot, Spec};
use boresight_replay::{Angles, Effect, Event, Phase, Reader, Recorder};
use boresight_server::content::{Content, Rules, arena};
use boresight_server::game::Match;
use boresight_server::host::Venue;
use boresight_server::world::MatchSeeds;
use boresight_server::{VerifyMethod, verify};
use boresight_shared::level::LevelChange;
use boresight_shared::protocol::SIMULATION_REVISION;
use boresight_shared::rng::Seed;

use super::{pinned_folder, read_or_record, yard};
use crate::stage::bad_link;

/// A match of bots that is being recorded.
struct Recording {
    simulation: Simulation<Bot>,
    recorder: Recorder<Vec<u8>>,
}

impl Recording {
    fn new(rules: &str) -> Self {
        let simulation = Simulation::new(&yard(rules), 1);
        let recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
        Self { simulation, recorder }
    }

    fn add(&mut self, number: u32, weapon: &str, device: Device, link: Conditions) -> usize {
        let spec = Spec { weapon: Some(weapon.to_owned()), device, ..Spec::numbered(number, &Seed::from_number(1)) };
        self.simulation.add_bot(spec, link)
    }

    fn play(&mut self, seconds: u64) {
        self.simulation.run(Duration::from_secs(seconds), |frame| self.recorder.record(frame).unwrap());
    }

    fn play_out(mut self, seconds: u64) -> Vec<u8> {
        self.play(seconds);
        self.recorder.finish().unwrap()
    }
}

/// Re-simulates the pinned replay of this name, and returns its events.
fn resimulated(name: &str, record: impl FnOnce() -> Vec<u8>) -> Vec<Event> {
    let file = read_or_record(&pinned_folder().join(format!("revision-{SIMULATION_REVISION}/{name}.replay")), record);
    let verification = verify(&mut Reader::new(&file[..]).unwrap()).unwrap();
    assert_eq!(verification.method, VerifyMethod::Resimulated);
    assert_eq!(verification.mismatch, None, "a tick computes something else now, so raise SIMULATION_REVISION");
    Reader::new(&file[..]).unwrap().flat_map(|frame| frame.events).collect()
}

#[test]
fn every_weapon() {
    let weapons = boresight_shared::weapon::builtin();
    let events = resimulated("every-weapon", || {
        let mut recording = Recording::new("tick_rate = 32\nrespawn_s = 0.5\nhealth = 300\nwind_mps = [3, 0, 1]");
        for (number, weapon) in (1..).zip(&weapons) {
            recording.add(number, weapon.name(), Device::Mouse, bad_link(40, 0, 0.0));
        }
        recording.play_out(20)
    });
    let fired: BTreeSet<u8> = events
        .iter()
        .filter_map(|event| if let Event::Shot(shot) = event { Some(shot.weapon.0) } else { None })
        .collect();
    assert_eq!(fired.len(), weapons.len());
    assert!(events.iter().any(|event| matches!(event, Event::Blast(_))));
}

#[test]
fn rounds() {
    let events = resimulated("rounds", || {
        let mut recording = Recording::new(
            "tick_rate = 32\nmode = 'team-deathmatch'\nfriendly_fire = true\n\
             phases = { warmup_s = 2, rounds_to_win = 3, round_s = 8, round_pause_s = 1 }",
        );
        for number in 1..=4 {
            recording.add(number, "rifle", Device::Mouse, Conditions::default());
        }
        recording.play_out(60)
    });
    assert!(events.iter().any(|event| matches!(event, Event::Phase(Phase::RoundOver(3, _)))));
}

#[test]
fn aim_assist() {
    let events = resimulated("aim-assist", || {
        let mut recording = Recording::new(
            "tick_rate = 64\n[assist.controller]\nmagnetism = true\narea_cursor = true\nprediction = true\n\
             sticky_aim = true\ntarget_lock = true\nweapon_tracking = true",
        );
        for (number, weapon) in (1..).zip(["rifle", "marksman", "smg"]) {
            recording.add(number, weapon, Device::Controller, bad_link(60, 0, 0.0));
        }
        recording.play_out(15)
    });
    assert!(events.iter().any(|event| matches!(event, Event::Shot(shot) if shot.assist != Angles::ZERO)));
}

#[test]
fn a_lossy_link() {
    let events = resimulated("lossy-link", || {
        let mut recording = Recording::new("tick_rate = 128");
        for (number, rtt_ms) in (1..).zip([60, 150, 400]) {
            recording.add(number, "carbine", Device::Mouse, bad_link(rtt_ms, 40, 0.25));
        }
        recording.play_out(12)
    });
    assert!(events.iter().any(|event| matches!(event, Event::Refusal(refusal) if refusal.reason.moves_view())));
}

#[test]
fn a_reconnect() {
    let events = resimulated("reconnect", || {
        let mut recording = Recording::new("tick_rate = 32\nmode = 'team-deathmatch'\nhealth = 200");
        for number in 1..=4 {
            recording.add(number, "rifle", Device::Mouse, Conditions::default());
        }
        recording.play(10);
        recording.simulation.drop_out(0);
        recording.play(2);
        recording.add(1, "rifle", Device::Mouse, Conditions::default());
        recording.play_out(8)
    });
    let joins = events.iter().filter(|event| matches!(event, Event::Joined(entrant) if entrant.name == "bot-1"));
    assert_eq!(joins.count(), 2);
}

/// It also pins how effects are stored.
#[test]
fn a_scripted_mode() {
    let events = resimulated("bomb", || {
        let rules = "tick_rate = 20\nnetcode.culling = false\n[game]\nmode = 'bomb'\nsettings.freeze_s = 3";
        let content = Content::with_builtin_weapons(Rules::from_toml(rules).unwrap(), arena().into()).unwrap();
        let simulation = Simulation::new(&Venue::new(content), 1);
        let recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
        let mut recording = Recording { simulation, recorder };
        for number in 1..=4 {
            recording.add(number, "rifle", Device::Mouse, Conditions::default());
        }
        recording.play_out(90)
    });
    let is_plant = |effect: &Effect| matches!(effect, Effect::Record(name, _) if name == "bomb_planted");
    assert!(events.iter().any(|event| matches!(event, Event::Effect(applied) if is_plant(&applied.effect))));
}

/// It also pins how fixtures, a character and the details of poses are stored.
#[test]
fn a_world_that_moves() {
    let events = resimulated("depot", || {
        let simulation = Simulation::new(&Venue::new(crate::moving::depot_at("human", 32)), 1);
        let recorder = Recorder::new(Vec::new(), simulation.host.header()).unwrap();
        let mut recording = Recording { simulation, recorder };
        for (number, loadout) in (1..=6).zip(["raider", "breacher"].into_iter().cycle()) {
            recording.add(number, loadout, Device::Mouse, bad_link(80, 0, 0.0));
        }
        recording.play_out(40)
    });
    assert!(events.iter().any(|event| matches!(event, Event::LevelChanged(LevelChange::Mover(_)))));
    assert!(events.iter().any(|event| matches!(event, Event::LevelChanged(LevelChange::Smoke(_)))));
}

/// The replays of earlier revisions, which cannot be re-simulated.
#[test]
fn the_rays_of_every_earlier_revision_still_hit_what_they_hit() {
    for revision in 1..SIMULATION_REVISION {
        let files = std::fs::read_dir(pinned_folder().join(format!("revision-{revision}"))).unwrap();
        let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        assert_eq!(paths.len(), 5, "{paths:?}");
        for path in paths {
            let verification = verify(&mut Reader::new(&std::fs::read(&path).unwrap()[..]).unwrap()).unwrap();
            assert_eq!((verification.method, verification.mismatch), (VerifyMethod::Recast, None), "{path:?}");
        }
    }
}

/// Revision 2 changed the state hash, blasts beside walls, leaving, and spawns on a taken point. The rest plays as before.
#[test]
fn revision_1_plays_alike_where_nothing_was_changed() {
    for name in ["rounds", "aim-assist", "lossy-link"] {
        let file = std::fs::read(pinned_folder().join(format!("revision-1/{name}.replay"))).unwrap();
        let reader = Reader::new(&file[..]).unwrap();
        let header = reader.header();
        let content = Content::from_texts(&header.rules, &header.weapons, header.level.clone()).unwrap();
        let seeds = MatchSeeds { seed: header.seed, spread_key: header.spread_key };
        let mut game = Match::new(content.into(), seeds, header.start_tick);
        game.world_mut().allow_stacked_spawns();
        for mut recorded in reader {
            recorded.events.retain(|event| !matches!(event, Event::Refusal(_)));
            for event in &recorded.events {
                if let Event::Joined(entrant) = event {
                    game.join(entrant.clone());
                }
            }
            let received = recorded.commands.iter().filter(|applied| !applied.guessed);
            let played = game.step(&received.map(|applied| (applied.player, applied.command)).collect::<Vec<_>>());
            assert!(
                played.events == recorded.events && played.poses.iter().eq(recorded.poses.iter()),
                "{name}: {:?}",
                played.tick
            );
        }
    }
}
