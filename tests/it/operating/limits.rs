//! The limits of `docs/limits.md` that no other test reaches.

use std::fs::{self, File};
use std::path::Path;

use boresight_client::{Angles, Buttons};
use boresight_replay::{Entrant, PlayerId, WeaponId};
use boresight_server::content::{Content, LevelBuilder, Rules, Surface, arena};
use boresight_server::game::Match;
use boresight_server::host::{Host, Setup};
use boresight_shared::math::Vec3;
use boresight_shared::weapon::{self, Weapon};

use super::guests::venue;
use super::process::FLOOR_OBJ;
use crate::command::assert_refused_in;
use crate::stage::{Script, Set, gun, link};

const GUN: &str =
    "format = 1\nname = 'gun'\nammo = { magazine = 9 , reload_s = 1 }\ndamage = { near = 1 }\nfire = { time_s = 1 }\n";

fn write(folder: &Path, name: &str, text: &str) {
    fs::write(folder.join(name), text).unwrap();
}

#[test]
fn a_file_one_byte_past_its_limit_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "floor.obj", FLOOR_OBJ);
    write(folder.path(), "key.toml", "[join]\npassword_file = 'password'");
    for (name, limit, command) in [
        ("big.obj", 512u64 << 20, "map info big.obj"),
        ("rules.toml", 1 << 20, "simulate --rules rules.toml"),
        ("gun.toml", 1 << 20, "weapon show gun.toml"),
        ("rays.csv", 256 << 20, "map ray floor.obj --rays rays.csv"),
        ("scenario.toml", 1 << 20, "swarm --scenario scenario.toml"),
        ("report.json", 64 << 20, "swarm merge report.json"),
        ("password", 64 << 10, "config check key.toml"),
        ("boresight-state/bans.toml", 64 << 20, "serve --listen 127.0.0.1:0 --duration 1s"),
    ] {
        fs::create_dir_all(folder.path().join("boresight-state")).unwrap();
        File::create(folder.path().join(name)).unwrap().set_len(limit + 1).unwrap();
        assert_refused_in(folder.path(), command, &[name, &format!("limit of {limit} bytes")]);
    }
}

#[test]
fn levels_past_a_limit_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (text, words) in [
        (format!("{FLOOR_OBJ}f{}\n", " 1".repeat(4097)), "3 to 4096 corners"),
        (FLOOR_OBJ.replace("v 20 0 20", "v 8001 0 20"), "8000 m"),
        (FLOOR_OBJ.to_owned() + &"f 1 2 3\n".repeat(2_000_000), "2000000 triangles"),
    ] {
        write(folder.path(), "level.obj", &text);
        assert_refused_in(folder.path(), "map info level.obj", &["level.obj", words]);
    }
    let mut level = LevelBuilder::new("crowded");
    level.block(Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, 0.0, 9.0), Surface::Solid);
    for _ in 0..1025 {
        _ = level.spawn(Vec3::ZERO, None);
    }
    assert!(level.build().unwrap_err().to_string().contains("1024 spawn points"));
}

#[test]
fn weapons_and_rules_past_a_limit_are_refused() {
    let refusal = |text: String| Weapon::from_toml(&text).unwrap_err().to_string();
    assert!(refusal(GUN.replace("time_s = 1", "time_s = 1, pellets = 33")).contains("32"));
    assert!(refusal(GUN.replace("'gun'", &format!("'{}'", "g".repeat(65)))).contains("64"));
    assert!(refusal(format!("{GUN}cover = {{ surfaces = 9 }}")).contains('8'));
    let weapons = vec![weapon::builtin().remove(0); 257];
    assert!(Content::new(Rules::default(), weapons, arena().into()).unwrap_err().cause.contains("1 to 256 weapons"));
    let loadouts: String = (0..257).map(|n| format!("[[loadout]]\nname = '{n}'\nweapons = ['rifle']\n")).collect();
    for (text, words) in [
        (&*loadouts, "more than 256 loadouts"),
        ("team_size = 65", "1 to 64"),
        ("netcode.rewind_cap_ms = 1001", "0 to 1000"),
        ("phases.rounds_to_win = 1001", "0 to 1000"),
        ("phases.warmup_s = 3601", "0 to 3600"),
    ] {
        assert!(Rules::from_toml(text).unwrap_err().cause.contains(words), "{words}");
    }
}

#[test]
fn folders_and_flags_past_a_limit_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir_all(folder.join("deep/".repeat(10))).unwrap();
    fs::create_dir(folder.join("wide")).unwrap();
    for number in 0..20_001 {
        _ = File::create(folder.join(format!("wide/{number}")));
    }
    write(folder, "spray.csv", &format!("yaw,pitch\n{}", "0,1\n".repeat(2001)));
    for (command, words) in [
        ("simulate --weapons deep", "8 folders deep"),
        ("simulate --weapons wide", "20000"),
        ("weapon import spray.csv", "2000 rows"),
        ("weapon trajectory marksman --step 0.001 --to 200", "100000 rows"),
        ("simulate --bots 129", "128"),
        ("simulate --bots 20001", "20000"),
        ("simulate --rtt 3s", "2s"),
        ("simulate --duration 11y", "ten years"),
        ("serve --listen 127.0.0.1:0 --duration 1s --matches 4097", "4096 matches"),
        ("serve --listen 127.0.0.1:0 --duration 1s --max-players 100 --max-spectators 29", "128"),
    ] {
        assert_refused_in(folder, command, &[words]);
    }
}

#[test]
fn projectiles_in_flight_stop_at_their_limit() {
    let fountain = gun("fire = { time_s = 0.01, pellets = 32 }\nammo = { magazine = 9999, reload_s = 1 }\n\
                        damage = { near = 1 }\nprojectile = { speed_mps = 30, lifetime_s = 10, bounce = 0.5 }");
    let skywards = Script::new(|now, input| {
        input.look = Angles::new(0.0, 80.0);
        input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s >= 0.0);
    });
    let mut stage = Set::new(20.0, fountain, "tick_rate = 20").cast((skywards, link(0)), (Script::still(), link(0)));
    assert_eq!(stage.play(3.5).simulation.host.world().projectiles().len(), 8192);
}

#[test]
fn a_match_remembers_only_the_latest_who_have_left() {
    let venue = venue("");
    let host = Host::new(&venue, &Setup::new([1; 32], [2; 32]));
    let mut game = Match::new(venue.content().clone(), *host.world().seeds(), host.tick());
    for number in 0..300 {
        let mut entrant = Entrant::default();
        entrant.identity = number.to_string();
        entrant.kit = vec![WeaponId(0)];
        game.join(entrant);
        game.leave(PlayerId(0));
    }
    assert_eq!((game.departed().count(), &*game.departed().next().unwrap().player.entrant.identity), (256, "44"));
}

#[test]
fn a_client_that_holds_a_slot_and_does_nothing_is_dropped_after_a_minute() {
    let mut host = Host::new(&venue(""), &Setup::new([1; 32], [2; 32]));
    let mut out = Vec::new();
    host.admit(boresight_shared::protocol::messages::Hello::new("idle".into(), boresight_shared::rng::Seed([1; 32])))
        .unwrap();
    let mut clients_after = |seconds: u32| {
        for _ in 0..seconds * 20 {
            _ = host.step(&mut out);
        }
        host.client_count()
    };
    assert_eq!([clients_after(59), clients_after(2)], [1, 0]);
}
