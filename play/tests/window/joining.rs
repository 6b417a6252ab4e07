//! Joining a real server over QUIC.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use boresight_client::{Buttons, Connection, Credential, Options, PlayerId, Profile, Surface, Vec3};
use boresight_replay::Event;
use boresight_server::content::{Content, LevelBuilder, Rules};
use boresight_server::host::Venue;
use boresight_server::net::{Claims, Config, Gate, Secret, Server, TokenKey};

use crate::failures::failure;
use crate::screen::{PATIENCE, SIZE, Screen};

const DUMMY: PlayerId = PlayerId(0);
const PLAYER: PlayerId = PlayerId(1);
const PASSWORD: &str = "sesame";

/// An open floor. The second player to join finds the first 10 m away, 44° to its right.
fn server(adjust: impl FnOnce(&mut Config)) -> Server {
    let mut level = LevelBuilder::new("floor");
    // A player spawns facing the middle, which is then straight ahead.
    level.block(Vec3::new(-45.0, -1.0, -55.0), Vec3::new(45.0, 0.0, 45.0), Surface::Solid);
    level.spawn(boresight_client::Angles::new(-44.0, 0.0).direction() * 10.0, None).spawn(Vec3::ZERO, None);
    let rules = Rules::from_toml("fixed_spawns = true\nhealth = 5000\ntick_rate = 64").unwrap();
    let mut config =
        Config::new(Venue::new(Content::with_builtin_weapons(rules, Arc::new(level.build().unwrap())).unwrap()));
    config.listen.set_port(0);
    config.gate = Gate::Password(Secret::new(PASSWORD));
    adjust(&mut config);
    Server::start(config).unwrap()
}

/// A player who stands still until what is returned is dropped.
fn dummy(server: &Server) -> Sender<()> {
    let mut profile = Profile::new("dummy", [1; 32]);
    profile.credential = Credential::Password(PASSWORD.into());
    let mut connection = Connection::open(server.address(), profile, &Options::default()).unwrap();
    let (keep, kept) = channel();
    let (spawned, has_spawned) = channel();
    std::thread::spawn(move || {
        while kept.recv_timeout(Duration::from_millis(4)) == Err(RecvTimeoutError::Timeout)
            && let Ok(now) = connection.receive()
        {
            connection.client_mut().advance(now);
            connection.send();
            if connection.client_mut().camera().is_some() {
                _ = spawned.send(());
            }
        }
    });
    has_spawned.recv_timeout(PATIENCE).unwrap();
    keep
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_person_joins_moves_fires_and_hits_and_the_replay_verifies() {
    let replays = tempfile::tempdir().unwrap();
    let mut server = server(|config| config.replays = Some(replays.path().to_owned()));
    let _dummy = dummy(&server);
    let address = server.address().to_string();
    let joining = [&address, "--fingerprint", server.fingerprint(), "--password", PASSWORD];
    let screen = Screen::play(&[&joining[..], &["--weapon", "rifle", "--rtt", "60ms"]].concat());

    // 44° to the right and 2.64° down, at 0.044° a count.
    screen.act("mousemove_relative 1000 60");
    screen.wait_to_show("the dummy under the crosshair", |pixel| {
        let [red, _, blue] = pixel(SIZE[0] / 2 + 3, SIZE[1] / 2 + 3);
        red / 3 > blue
    });
    screen.act("keydown w sleep 0.7 keyup w mousedown 3 sleep 0.5 mousedown 1");
    screen.wait_for("hit dummy");
    screen.act("mouseup 1 mouseup 3 key r key space keydown c sleep 0.7 keyup c");
    screen.quit();
    server.stop();

    let frames = crate::verified_replay(replays.path());
    let walked_m =
        frames.iter().filter_map(|frame| frame.poses.get(PLAYER)).map(|pose| pose.shown().feet.flat().length());
    assert!(walked_m.fold(0.0, f32::max) > 1.0);
    let mut events = frames.iter().flat_map(|frame| &frame.events);
    assert!(events.any(|event| matches!(event, Event::Hit(hit) if (hit.shooter, hit.victim) == (PLAYER, DUMMY))));
    let commands = frames.iter().flat_map(|frame| &frame.commands).filter(|applied| applied.player == PLAYER);
    let pressed = commands.fold(Buttons::NONE, |all, applied| all | applied.command.buttons);
    assert!(pressed.has(Buttons::FIRE | Buttons::AIM | Buttons::CROUCH), "{pressed:?}");
}

/// Without a display, a player who has been let in fails only at the window.
fn is_let_in(flags: &[&str]) -> bool {
    let said = failure(flags);
    said.contains("no display") || said.contains("the window failed")
}

#[test]
#[cfg(target_os = "linux")]
fn a_password_a_fingerprint_a_match_and_a_place_to_watch_are_passed_on() {
    let server = server(|config| {
        config.matches = 2;
        config.max_spectators = 1;
    });
    let address = server.address().to_string();
    assert!(failure(&[&address]).contains("needs a password"));
    assert!(failure(&[&address, "--password", "guess"]).contains("password is wrong"));
    assert!(failure(&[&address, "--password", PASSWORD, "--fingerprint", &"0".repeat(64)]).contains("fingerprint"));
    assert!(!is_let_in(&[&address, "--password", PASSWORD, "--match", "3"]));
    assert!(is_let_in(&[&address, "--password", PASSWORD, "--match", "2", "--fingerprint", server.fingerprint()]));
    assert!(is_let_in(&[&address, "--password", PASSWORD, "--spectate"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_token_and_an_authority_are_passed_on() {
    let folder = tempfile::tempdir().unwrap();
    let secret = [b's'; 32];
    let made = rcgen::generate_simple_self_signed(["game.test".to_owned()]).unwrap();
    let [certificate, key] = ["certificate.pem", "key.pem"].map(|name| folder.path().join(name));
    std::fs::write(&certificate, made.cert.pem()).unwrap();
    std::fs::write(&key, made.signing_key.serialize_pem()).unwrap();
    let gate = Gate::Token(TokenKey::from_secret(&secret).unwrap());
    let server = server(|config| {
        config.gate = gate;
        config.tls = Some((certificate.clone(), key));
    });

    let address = server.address().to_string();
    let token = Claims::new("account-1", PATIENCE).sign(&secret);
    let trusting = [&address, "--ca", certificate.to_str().unwrap(), "--server-name"];
    assert!(failure(&[&trusting[..], &["game.test"]].concat()).contains("needs a token"));
    assert!(failure(&[&trusting[..], &["other.test", "--token", &token]].concat()).contains("certificate"));
    assert!(is_let_in(&[&trusting[..], &["game.test", "--token", &token]].concat()));
}
