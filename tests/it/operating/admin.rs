//! The `serve`, `config` and `admin` commands, as an operator uses them.

use std::io::BufRead;
use std::net::TcpListener;

use boresight_client::Credential;
use serde_json::Value;

use super::guests::{Guest, TOKEN_SECRET, bearing, profile, wait_until, with};
use super::http::{ADMIN_TOKEN, WITH_TOKEN, answer, authorised, follow, send};
use super::process::{FLOOR_OBJ, Process};
use super::running::is_on;
use crate::command::{assert_refused_in, json_in, printed_in};

#[test]
fn the_default_config_checks_and_a_misspelt_key_names_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let default = printed_in(folder.path(), "config default");
    let folder = folder.path();
    std::fs::write(folder.join("good.toml"), &default).unwrap();
    assert!(printed_in(folder, "config check good.toml").contains("the config is fine"));
    let line = default.lines().position(|line| line.starts_with("max_players")).unwrap() + 1;
    std::fs::write(folder.join("bad.toml"), default.replace("max_players", "max_palyers")).unwrap();
    assert_refused_in(folder, "config check bad.toml", &["bad.toml", &format!("line {line}"), "max_palyers"]);
    std::fs::write(folder.join("bad.toml"), "[match]\nmaps = ['lost.glb']").unwrap();
    assert_refused_in(folder, "config check bad.toml", &["lost.glb", "cannot be read"]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let serve = format!("serve --listen 127.0.0.1:0 --admin {} --duration 1s", taken.local_addr().unwrap());
    assert_refused_in(folder, &serve, &["the admin API cannot listen", "in use"]);
}

#[test]
fn flags_override_the_environment_which_overrides_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let environment = [("BORESIGHT_SERVER_MAX_PLAYERS", "7"), ("BORESIGHT_MATCH_TICK_RATE", "64")];
    let server = Process::start(folder.path(), "[server]\nmatches = 3\nmax_players = 5", &environment);
    assert_eq!(json_in(folder.path(), &server.admin_arguments("status --json"))["capacity"], 21);
    let guest = Guest::join(server.address, profile("a"));
    assert_eq!(guest.client(|client| client.content().unwrap().rules().tick_rate.hz()), 20);
}

#[test]
fn all_but_metrics_and_health_needs_the_token() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", WITH_TOKEN);
    let guest = Guest::join(server.address, profile("a"));
    let reads = ["status", "players", "bans", "events"].map(|route| format!("GET /v1/{route}"));
    let writes = ["kick", "ban", "unban", "map", "message", "reload", "drain"].map(|route| format!("POST /v1/{route}"));
    for route in reads.iter().chain(&writes) {
        let without = format!("{route} HTTP/1.1\r\n\r\n");
        let wrong = authorised(route, "").replace("of-the", "of-a");
        for (request, reason) in [(without, "needs the admin token"), (wrong, "token is wrong")] {
            let answer = answer(&server, &request);
            assert!(answer.starts_with("HTTP/1.1 401") && answer.contains(reason), "{route}: {answer}");
        }
    }
    guest.plays_on();
    assert_eq!(server.get("/healthz").body.trim(), r#"{"draining":false,"ok":true}"#);
    wait_until("a round trip is counted", || {
        let metrics = server.get("/metrics").body;
        metrics.contains("\nboresight_players 1\n") && !metrics.contains("boresight_round_trip_seconds_count 0")
    });
}

#[test]
fn requests_past_a_limit_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", WITH_TOKEN);
    let long_reason = format!(r#"{{"identity":"a","reason":"{}"}}"#, "x".repeat(201));
    for (request, expected) in [
        ("POST /v1/ban HTTP/1.1\r\nContent-Length: 16385\r\n\r\n".to_owned(), "at most 16384 bytes"),
        (format!("GET /healthz HTTP/1.1\r\n{}\r\n", "a: b\r\n".repeat(65)), "HTTP/1.1 431"),
        ("\u{1}\r\n\r\n".to_owned(), "HTTP/1.1 400"),
        (authorised("POST /v1/ban", &long_reason), "at most 200 characters"),
        (authorised("POST /v1/ban", "{}"), "give a connected"),
        (authorised("POST /v1/kick", r#"{"playr":"a"}"#), "unknown field `playr`"),
        (authorised("GET /v1/drain", ""), "no route"),
    ] {
        assert!(answer(&server, &request).contains(expected), "{expected}");
    }
    let mut streams: Vec<_> = (0..16).map(|_| send(&server, &authorised("GET /v1/events", ""))).collect();
    for stream in &mut streams {
        assert!(stream.lines().next().unwrap().unwrap().contains("200"));
    }
    assert!(answer(&server, &authorised("GET /v1/events", "")).contains("16 streams"));
    // The deadline ends idle connections.
    let mut idle: Vec<_> = (0..128).map(|_| send(&server, "GET /hea")).collect();
    assert_eq!(server.get("/healthz").status, 200);
    assert!((&mut idle[0]).lines().next().unwrap().unwrap().contains("408"));
}

#[test]
fn a_kick_ends_a_connection_and_a_ban_outlasts_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", &[]);
    let [rude, cheat, fair] = ["rude", "cheat", "fair"].map(|name| Guest::join(server.address, profile(name)));
    assert_eq!(server.admin("players").lines().count(), 4);
    assert_refused_in(folder.path(), &server.admin_arguments("kick nobody"), &["no player \"nobody\""]);
    server.admin("kick rude --reason language");
    rude.is_told("you were kicked: language");
    let identity = server.admin("ban cheat --reason aimbot").trim().replace("banned ", "");
    cheat.is_told("you are banned: aimbot");
    fair.plays_on();
    let fingerprint = server.fingerprint.clone();
    server.terminate();

    let server = Process::start(folder.path(), "", &[]);
    assert_eq!(server.fingerprint, fingerprint);
    Guest::knock(server.address, with("cheat", |profile| profile.name = "angel".into())).is_told("banned: aimbot");
    assert!(server.admin("bans").contains(&identity));
    server.admin(&format!("unban {identity}"));
    let forgiven = Guest::join(server.address, profile("cheat"));
    server.admin("ban --address 127.0.0.0/24 --duration 1h");
    forgiven.is_told("you are banned for");
    Guest::knock(server.address, profile("new")).is_told("you are banned for");
    server.admin("unban 127.0.0.0/24");
    let edited_out = Guest::join(server.address, profile("new"));
    std::fs::write(folder.path().join("boresight-state/bans.toml"), "[[ban]]\naddress = '127.0.0.1'").unwrap();
    edited_out.is_told("you are banned");
}

#[test]
fn a_map_change_a_reload_and_a_drain_show_in_the_events() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let rifle = include_str!("../../../shared/weapons/rifle.toml");
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).unwrap();
    std::fs::create_dir(folder.join("weapons")).unwrap();
    write("floor.obj", FLOOR_OBJ);
    write("rules.toml", "[phases]\nintermission_s = 0.1");
    write("weapons/rifle.toml", rifle);
    let config = "[match]\nmaps = ['arena', 'floor.obj']\nweapons = 'weapons'\nrules = 'rules.toml'";
    let server = Process::start(folder, &format!("{config}\n[admin]\ntoken = '{ADMIN_TOKEN}'"), &[]);
    let guest = Guest::join(server.address, profile("a"));
    let events = follow(&server, "?since=0");

    write("weapons/new.toml", "nonsense");
    assert_refused_in(folder, &server.admin_arguments("reload"), &["new.toml", "nothing has changed"]);
    write("weapons/new.toml", &rifle.replace("\"rifle\"", "\"prototype\""));
    server.admin("reload");
    let has_prototype = || guest.client(|client| client.content().unwrap().weapon_named("prototype").is_some());
    guest.plays_on();
    assert!(!has_prototype());
    assert_refused_in(folder, &server.admin_arguments("map moon"), &["the maps are arena, floor"]);
    server.admin("map floor --match 1");
    guest.until("the map has changed", |client| is_on(client, "floor") && client.camera().is_some());
    assert!(has_prototype() && server.admin("status").contains("floor"));
    server.admin("drain --within 1s --wait");
    guest.is_told("shutting down");
    server.exits();

    let events: Vec<Value> = events.filter(|event| event["event"] != "heartbeat").collect();
    let kinds: Vec<_> = events.iter().map(|event| event["event"].as_str().unwrap()).collect();
    let expected = "match_started player_joined match_ended match_started player_joined draining match_ended";
    assert_eq!(kinds.join(" "), expected);
    assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
    for (result, cause) in [(&events[2], "map_change"), (&events[6], "shutdown")] {
        assert_eq!((&result["cause"], &result["players"][0]["name"]), (&cause.into(), &"a".into()));
        let verify = format!("replay verify replays/{} --json", result["replay"].as_str().unwrap());
        assert_eq!(json_in(folder, &verify)["ok"], true);
    }
}

#[test]
fn sigterm_tells_the_clients_and_finishes_the_replay() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "", &[]);
    let guest = Guest::join(server.address, profile("a"));
    server.terminate();
    guest.is_told("the server is shutting down");
    let replay = folder.path().join("replays").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!(json_in(folder.path(), &format!("replay info {} --json", replay.display()))["complete"], true);
}

#[test]
fn a_swarm_joins_by_password_and_by_token_and_no_secret_reaches_the_log() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let config = "[log]\nformat = 'json'\n[join]\n";
    let swarm = |server: &Process, flags: &str| {
        let swarm = format!(
            "swarm {} --fingerprint {} --bots 2 --light --duration 2s --json",
            server.address, server.fingerprint
        );
        assert_eq!(json_in(folder, &format!("{swarm} {flags}"))["connected"], 2);
    };
    let server = Process::start(folder, &format!("{config}password = 'swordfish'"), WITH_TOKEN);
    let guess = with("a\n{\"forged\":1}", |profile| profile.credential = Credential::Password("hunter2".into()));
    Guest::knock(server.address, guess).is_told("wrong");
    swarm(&server, "--password swordfish");
    answer(&server, &authorised("POST /v1/reload", ""));
    answer(&server, &authorised("GET /v1/status", "").replace(ADMIN_TOKEN, "a-mistyped-admin-token"));
    let mut log = server.terminate();

    std::fs::write(folder.join("secret"), format!("{TOKEN_SECRET}\r\n")).unwrap();
    let server = Process::start(folder, &format!("{config}token_secret_file = 'secret'"), &[]);
    let token = server.admin("token ada --name Ada").trim().to_owned();
    let ada = Guest::join(server.address, bearing("a", &token));
    assert_eq!(ada.names(), ["Ada"]);
    Guest::knock(server.address, bearing("b", &token)).is_told("already connected");
    Guest::knock(server.address, bearing("b", &format!("{token}A"))).is_told("signature");
    swarm(&server, "--token-secret secret");
    server.admin("kick ada");
    log += &server.terminate();

    let made = std::fs::read_to_string(folder.join("boresight-state/admin-token")).unwrap();
    let pem = std::fs::read_to_string(folder.join("boresight-state/self-signed.pem")).unwrap();
    let key = pem.lines().skip_while(|line| !line.contains("PRIVATE")).nth(2).unwrap();
    let signature = token.rsplit('.').next().unwrap();
    for secret in ["swordfish", "hunter2", ADMIN_TOKEN, "a-mistyped", TOKEN_SECRET, signature, made.trim(), key] {
        assert!(!log.contains(secret), "{secret} is in the log");
    }
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.iter().filter(|line| line["message"] == "client refused").count(), 3);
}
