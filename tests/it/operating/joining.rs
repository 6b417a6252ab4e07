//! Who gets in, and where.

use std::time::Duration;

use boresight_client::{Credential, Profile, Team};
use boresight_server::net::{Claims, Config, Gate, Secret, TokenKey};

use super::guests::{Guest, TOKEN_SECRET, bearing, profile, serve, token, wait_until, with};

fn by_token(config: &mut Config) {
    config.gate = Gate::Token(TokenKey::from_secret(TOKEN_SECRET.as_bytes()).unwrap());
}

fn asking(name: &str, room: &str) -> Profile {
    with(name, |profile| profile.room = Some(room.to_owned()))
}

fn watching(name: &str) -> Profile {
    with(name, |profile| profile.is_spectator = true)
}

#[test]
fn a_password_must_be_right() {
    let server = serve("", |config| config.gate = Gate::Password(Secret::new("swordfish")));
    let saying = |word: &str| with("a", |profile| profile.credential = Credential::Password(word.to_owned()));
    Guest::knock(server.address(), profile("a")).is_told("needs a password");
    Guest::knock(server.address(), saying("swordfis")).is_told("the password is wrong");
    Guest::join(server.address(), saying("swordfish"));
}

#[test]
fn a_token_must_be_signed_fresh_and_used_by_one_connection() {
    let server = serve("", by_token);
    let knock = |name, token: &str| Guest::knock(server.address(), bearing(name, token));
    Guest::knock(server.address(), profile("a")).is_told("needs a token");
    knock("a", "hello").is_told("not a JWT");
    knock("a", &Claims::new("ada", Duration::from_secs(60)).sign(&[7; 32])).is_told("signature is wrong");
    knock("a", &Claims::new("ada", Duration::ZERO).sign(TOKEN_SECRET.as_bytes())).is_told("has expired");
    knock("a", &"x".repeat(9000)).is_told("larger than 8192 bytes");

    let good = token("ada", |_| ());
    let first = Guest::join(server.address(), bearing("a", &good));
    knock("b", &good).is_told("already connected");
    knock("a", &good).is_told("already connected");
    first.plays_on();
    drop(first);
    wait_until("the first has left", || server.occupancy() == (0, 0));
    Guest::join(server.address(), bearing("b", &good));
}

#[test]
fn a_token_sets_name_team_loadout_and_a_match_that_nobody_else_enters() {
    let server = serve("mode = 'team-deathmatch'\nteam_size = 2", |config| {
        by_token(config);
        config.matches = 2;
        config.max_spectators = 1;
    });
    let finalist = |subject: &str| {
        let token = token(subject, |claims| {
            claims.name = Some(subject.to_uppercase());
            claims.room = Some("final".to_owned());
            claims.team = Some(Team::Blue);
            claims.loadout = Some("scout".to_owned());
        });
        let mut profile = bearing("own name", &token);
        profile.loadout = Some("assault".to_owned());
        profile.room = Some("2".to_owned());
        profile
    };
    let [ada, bo] = ["ada", "bo"].map(|subject| Guest::join(server.address(), finalist(subject)));
    ada.until("both are listed", |client| client.scores().len() == 2);
    assert_eq!(ada.names(), ["ADA", "BO"]);
    assert_eq!(bo.client(|client| client.team()), Some(Team::Blue));
    assert!(bo.client(|client| client.content().unwrap().weapon_named("marksman") == Some(client.weapons()[0])));
    Guest::knock(server.address(), finalist("cy")).is_told("the team is full");

    let mut outsider = bearing("di", &token("di", |_| ()));
    let knock = |profile: &Profile, adjust: &dyn Fn(&mut Profile)| {
        let mut profile = profile.clone();
        adjust(&mut profile);
        Guest::knock(server.address(), profile)
    };
    knock(&outsider, &|profile| profile.room = Some("1".to_owned())).is_told("private");
    knock(&outsider, &|profile| profile.is_spectator = true).is_told("not for watching");
    let di = Guest::join(server.address(), outsider.clone());
    assert_eq!(di.names(), ["di"]);
    outsider.credential = Credential::Token(token("ed", |claims| claims.room = Some("semi".to_owned())));
    Guest::knock(server.address(), outsider).is_told("no free match");
}

#[test]
fn players_are_placed_together_or_where_they_ask_until_the_server_is_full() {
    let server = serve("", |config| {
        config.matches = 2;
        config.max_players = 2;
    });
    let join = |profile| Guest::join(server.address(), profile);
    let a = join(asking("a", "2"));
    let b = join(profile("b"));
    b.until("it meets a", |client| client.scores().len() == 2);
    Guest::knock(server.address(), asking("c", "2")).is_told("that match is full (2 players)");
    Guest::knock(server.address(), asking("c", "3")).is_told("the matches here are 1 to 2");
    Guest::knock(server.address(), watching("c")).is_told("takes no spectators");
    Guest::knock(server.address(), with("c", |it| it.loadout = Some("spoon".into()))).is_told("no weapon \"spoon\"");
    let long = join(profile(&"c".repeat(40)));
    let _d = join(profile("d"));
    assert_eq!(long.names()[0], "c".repeat(32));
    Guest::knock(server.address(), profile("e")).is_told("the server is full (4 players)");
    drop(a);
    wait_until("a's slot is free", || server.occupancy().0 == 3);
    join(profile("e"));
}

#[test]
fn a_spectator_sees_everyone_and_takes_no_part() {
    let server = serve("", |config| {
        config.max_players = 4;
        config.max_spectators = 1;
    });
    let players = ["a", "b", "c", "d"].map(|name| Guest::join(server.address(), profile(name)));
    let spectator = Guest::knock(server.address(), watching("eye"));
    spectator.until("it is shown all four", |client| client.players().count() == 4);
    spectator.plays_on();
    assert!(spectator.client(|client| client.camera().is_none()));
    assert_eq!(players[0].names(), ["a", "b", "c", "d"]);
    Guest::knock(server.address(), watching("ear")).is_told("full (1 spectators)");
}

#[test]
fn a_lost_player_gets_its_slot_back_while_others_are_kept_out_of_it() {
    let server = serve("mode = 'team-deathmatch'", |config| {
        config.max_players = 2;
        config.timeout = Duration::from_secs(3);
    });
    let [a, b] = ["a", "b"].map(|name| Guest::join(server.address(), profile(name)));
    let place = |guest: &Guest| guest.client(|client| (client.player(), client.team(), client.weapons().to_vec()));
    let before = place(&b);
    b.seen().is_frozen = true;
    wait_until("the slot is held", || server.occupancy() == (1, 1));
    Guest::knock(server.address(), profile("c")).is_told("full");
    drop(a);
    wait_until("a lower slot is free", || server.occupancy() == (0, 1));
    let back = Guest::join(server.address(), profile("b"));
    assert_eq!(place(&back), before);

    back.seen().connection.reconnect(None).unwrap();
    back.spawn();
    assert_eq!(place(&back), before);
    let restarted = Guest::join(server.address(), profile("b"));
    back.is_told("joined again");
    assert_eq!((place(&restarted), server.occupancy()), (before, (1, 0)));
}

#[test]
fn a_token_takes_over_from_its_own_silent_connection() {
    let server = serve("", by_token);
    let token = token("ada", |_| ());
    let crashed = Guest::join(server.address(), bearing("a", &token));
    crashed.seen().is_frozen = true;
    wait_until("the token gets in again", || {
        let again = Guest::knock(server.address(), bearing("a", &token));
        wait_until("it is answered", || {
            again.client(|client| client.player().is_some()) || again.seen().error.is_some()
        });
        again.client(|client| client.player().is_some())
    });
    crashed.seen().is_frozen = false;
    crashed.is_told("joined again");
}

#[test]
fn one_address_gets_only_so_many_connections_handshakes_and_packets() {
    let limited = |adjust: fn(&mut Config)| {
        serve("", |config| {
            config.limits.exempt.clear();
            adjust(config);
        })
    };
    let server = limited(|config| config.limits.connections = 1);
    let _first = Guest::join(server.address(), profile("a"));
    Guest::knock(server.address(), profile("b")).is_told("too many connections");

    let server = limited(|config| {
        config.limits.handshake_burst = 1;
        config.limits.handshakes_per_s = 1;
    });
    let crowd = ["a", "b", "c", "d", "e", "f"].map(|name| Guest::knock(server.address(), profile(name)));
    wait_until("one is refused", || {
        crowd.iter().any(|guest| guest.seen().error.as_ref().is_some_and(|error| error.contains("too many handshakes")))
    });

    let server = limited(|config| config.limits.packets_per_s = 50);
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for _ in 0..200 {
        _ = socket.send_to(b"noise", server.address());
    }
    wait_until("packets are limited", || server.stats().packets_limited.get() >= 50);

    let exempt = serve("", |config| {
        config.limits.connections = 1;
        config.limits.handshake_burst = 1;
    });
    let _all = ["a", "b", "c"].map(|name| Guest::join(exempt.address(), profile(name)));
}

#[test]
fn a_key_file_keeps_an_identity() {
    let folder = tempfile::tempdir().unwrap();
    let server = serve("", |_| ());
    let path = folder.path().join("keys/mine");
    let first = Guest::join(server.address(), Profile::with_key_file("before", &path).unwrap());
    let _second = Guest::join(server.address(), Profile::with_key_file("renamed", &path).unwrap());
    first.is_told("joined again");
    std::fs::write(&path, "oops").unwrap();
    assert!(Profile::with_key_file("a", &path).unwrap_err().to_string().contains("mine: an identity key is"));
}
