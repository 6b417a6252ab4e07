//! A stored replay of each format version, which every later release must read as its own did.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::Device;
use boresight_client_sim::bot::Spec;
use boresight_replay::{Event, FORMAT_VERSION, Reader, Recorder, Vec3};
use boresight_server::content::{Content, LevelBuilder, Rules, Surface};
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;
use boresight_shared::weapon::{Weapon, builtin_text};

use crate::command::{json_in, printed_in, run_in};
use crate::stage::bad_link;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// Sums over all that a replay holds, in thousandths, so that any part that is misread changes one of them.
fn sums(path: &Path) -> BTreeMap<String, i64> {
    let mut reader = Reader::new(BufReader::new(File::open(path).unwrap())).unwrap();
    let mut sums = BTreeMap::<String, i64>::new();
    let mut add = |name: &str, values: &[f64]| {
        let weighted = (1..).zip(values).map(|(place, value)| place * (value * 1000.0).round() as i64);
        *sums.entry(name.to_owned()).or_default() += weighted.sum::<i64>();
    };
    let point = |point: Vec3| point.to_array().map(f64::from);
    let header = reader.header().clone();
    add("header", &[header.started_unix_ms as f64, header.tick_rate.hz().into(), header.weapons.concat().len() as f64]);
    for &vertex in &header.level.data().vertices {
        add("level", &point(vertex));
    }
    for bone in header.skeleton.bones() {
        add("bones", &point(bone.crouched[1]));
    }
    for frame in reader.by_ref() {
        add("ticks", &[frame.tick.0 as f64, frame.state_hash.into()]);
        for applied in &frame.commands {
            let command = applied.command;
            add("keys", &[command.buttons.0.into(), command.forward.into(), command.right.into(), command.slot.into()]);
            add("looks", &[command.look.yaw.into(), command.look.pitch.into(), command.view.moment().0 as f64]);
            add("presses", &[command.press.map_or(0, |press| press.fraction).into(), applied.guessed.into()]);
        }
        for (_, pose) in frame.poses.iter() {
            add("feet", &pose.feet.map(f64::from));
            add("stances", &[pose.yaw.into(), pose.pitch.into(), pose.crouch.into(), pose.health.into()]);
        }
        for link in &frame.links {
            add("links", &[link.rtt_ms.into(), link.loss_percent.into(), link.lead_ticks.into(), link.sent.0 as f64]);
        }
        for event in &frame.events {
            match event {
                Event::Joined(entrant) => add("joined", &[entrant.serial.into(), (entrant.device as u8).into()]),
                Event::Left(player) => add("left", &[1.0, player.0.into()]),
                Event::Spawned(player) => add("spawned", &[1.0, player.0.into()]),
                Event::Shot(shot) => {
                    let parts = [shot.look, shot.pattern, shot.random, shot.flinch, shot.assist];
                    add("shots", &parts.map(|part| f64::from(part.yaw + part.pitch)));
                    for pellet in &shot.pellets {
                        add("pellets", &point(pellet.direction * pellet.distance_m));
                    }
                }
                Event::Hit(hit) => add("hits", &[hit.damage.into(), (hit.part as u8).into(), hit.victim.0.into()]),
                Event::Kill(kill) => add("kills", &[1.0, kill.by.map_or(0, |by| by.1.0).into()]),
                Event::Blast(centre) => add("blasts", &point(*centre)),
                Event::Refusal(refusal) => {
                    add(refusal.reason.name(), &[refusal.count.into(), refusal.off_by_us.into()])
                }
                Event::WeaponChanged(id, text) => add("weapon_changes", &[id.0.into(), text.len() as f64]),
                Event::Phase(phase) => add(&format!("{phase:?}"), &[1.0]),
                Event::Hindered(_, hindrance) => add(hindrance.name(), &[1.0]),
                Event::Stalled(duration) => add("stalls", &[duration.as_secs_f64()]),
                Event::SlotHeld(player) => add("held", &[1.0, player.0.into()]),
                Event::SlotReleased(player) => add("released", &[1.0, player.0.into()]),
                other => panic!("the sums leave out {other:?}"),
            }
        }
    }
    assert!(reader.is_complete());
    sums
}

#[test]
fn a_replay_of_each_format_is_read_whole() {
    for version in 1..=FORMAT_VERSION {
        assert_read_whole(version);
    }
}

fn assert_read_whole(version: u32) {
    let file = format!("replay-{version}.replay");
    let dir = Path::new(FIXTURES);
    let stored: BTreeMap<String, i64> =
        serde_json::from_reader(File::open(dir.join(&file).with_extension("json")).unwrap()).unwrap();
    assert_eq!(sums(&dir.join(&file)), stored);
    let kinds = [
        "joined",
        "left",
        "spawned",
        "shots",
        "hits",
        "kills",
        "blasts",
        "late",
        "weapon_changes",
        "Play",
        "reloading",
    ];
    assert!(kinds.iter().all(|kind| stored.contains_key(*kind)), "{stored:?}");

    let verified = json_in(dir, &format!("replay verify {file} --json"));
    assert!(verified["ok"] == true && verified["mode"] == "recast");
    assert_eq!(json_in(dir, &format!("replay info {file} --json"))["format_version"], version);
    // The verdicts, and so the exit status, are for the checks to change.
    let checked: serde_json::Value =
        serde_json::from_slice(&run_in(dir, &format!("check {file} --json")).stdout).unwrap();
    assert_eq!(checked["players"].as_array().unwrap().len(), 4);
    assert!(printed_in(dir, &format!("replay explain {file} --player bot-1 --at 21:04")).contains("rifle shot"));
}

/// Run it once when the format gets a new version. It never replaces a stored replay.
#[test]
#[ignore = "writes a fixture"]
fn store_a_replay_of_this_format() {
    let path = Path::new(FIXTURES).join(format!("replay-{FORMAT_VERSION}.replay"));
    if path.exists() {
        return;
    }
    let mut level = LevelBuilder::new("yard");
    level.block(Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, 0.0, 9.0), Surface::Solid);
    level.block(Vec3::new(-2.0, 0.0, -0.1), Vec3::new(2.0, 2.0, 0.1), Surface::Thin);
    for [x, z] in [[-6.0, -6.0], [6.0, -6.0], [-6.0, 6.0], [6.0, 6.0]] {
        level.spawn(Vec3::new(x, 0.0, z), None);
    }
    let names = ["rifle", "marksman", "shotgun", "launcher"];
    let weapons = names.map(|name| Weapon::from_toml(builtin_text(name).unwrap()).unwrap());
    let rules =
        Rules::from_toml("tick_rate = 32\nrespawn_s = 0.5\nphases.warmup_s = 2\nassist.controller.magnetism = true")
            .unwrap();
    let content = Content::new(rules, weapons.to_vec(), Arc::new(level.build().unwrap())).unwrap();
    let mut simulation = Simulation::new(&Venue::new(content), 1);
    for (number, name) in (1..).zip(names) {
        let weapon = Some(name.to_owned());
        let device = if number == 1 { Device::Controller } else { Device::Mouse };
        let spec = Spec { weapon, device, light: number > 2, ..Spec::numbered(number, &Seed::from_number(1)) };
        simulation.add_bot(spec, bad_link(40, 10, 0.02));
    }

    // No release has simulation revision 0, so the file stays valid however the simulation changes.
    let mut header = simulation.host.header().clone();
    header.simulation_revision = 0;
    header.started_unix_ms = 1_773_522_240_000;
    let mut recorder = Recorder::new(File::create_new(&path).unwrap(), &header).unwrap();
    let mut play = |simulation: &mut Simulation<_>, seconds| {
        simulation.run(Duration::from_secs(seconds), |frame| recorder.record(frame).unwrap());
    };
    play(&mut simulation, 10);
    simulation.participants[1].set_link(bad_link(500, 0, 0.0));
    play(&mut simulation, 2);
    simulation.stall(Duration::from_secs(1));
    let dropped = simulation.participants[1].slot.unwrap();
    simulation.drop_out(1);
    simulation.host.disconnect(dropped);
    simulation.host.change_weapon(weapons[0].clone(), &mut Vec::new()).unwrap();
    play(&mut simulation, 1);
    recorder.finish().unwrap();
    std::fs::write(path.with_extension("json"), format!("{:#}\n", serde_json::json!(sums(&path)))).unwrap();
}
