//! One match after another: rotation, failure, draining and retention.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use boresight_client::{Client, Event, Phase, Vec3};
use boresight_server::content::{Content, LevelBuilder, Rules, Surface};
use boresight_server::host::Venue;
use boresight_server::net::Fault;

use super::guests::{Guest, profile, serve, venue, wait_until, with};
use super::http::metric;
use super::process::Process;
use crate::command::json;

const SHORT: &str = "time_limit_s = 2\n[phases]\nintermission_s = 0.2";

pub fn is_on(client: &Client, map: &str) -> bool {
    client.content().is_some_and(|content| content.level().name() == map)
}

#[test]
fn maps_rotate_with_their_players_and_each_replay_verifies() {
    let mut level = LevelBuilder::new("yard");
    level.block(Vec3::new(-9.0, -1.0, -9.0), Vec3::new(9.0, 0.0, 9.0), Surface::Solid).spawn(Vec3::ZERO, None);
    let rules = Rules::from_toml(&format!("tick_rate = 20\n{SHORT}\nwarmup_s = 0.5")).unwrap();
    let yard = Venue::new(Content::with_builtin_weapons(rules, Arc::new(level.build().unwrap())).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let mut server = serve(SHORT, |config| {
        config.rotation = vec![yard];
        config.replays = Some(folder.path().into());
    });
    // The yard offers no such loadout, which must not cost the player its place.
    let guest = Guest::knock(server.address(), with("a", |profile| profile.loadout = Some("scout".into())));
    for map in ["arena", "yard", "arena"] {
        guest.until(map, |client| is_on(client, map));
    }
    let events = guest.seen().events.clone();
    assert!(
        [Event::Phase(Phase::Warmup), Event::Phase(Phase::Play), Event::MatchEnded]
            .iter()
            .all(|it| events.contains(it))
    );
    let replays = server.stop();
    guest.is_told("shutting down");
    assert!(replays.len() >= 3);
    for path in &replays {
        assert_eq!(json(&format!("replay verify {} --json", path.display()))["ok"], true);
    }
}

#[test]
fn a_client_that_is_refused_its_loadout_starts_no_match() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = serve("", |config| config.replays = Some(folder.path().into()));
    Guest::knock(server.address(), with("a", |profile| profile.loadout = Some("nosuch".into()))).is_told("nosuch");
    assert!(server.stop().is_empty());
}

#[test]
fn a_failure_ends_only_its_own_match() {
    let server = serve("", |config| {
        config.matches = 2;
        config.workers = 1;
    });
    let join = |name, room: &str| Guest::join(server.address(), with(name, |profile| profile.room = Some(room.into())));
    let unlucky = join("a", "1");
    let neighbour = join("b", "2");
    server.inject(Fault::Panic { runner: 0 });
    unlucky.is_told("the match failed");
    neighbour.plays_on();
    assert_eq!((server.stats().matches_failed.get(), neighbour.seen().events.contains(&Event::MatchEnded)), (1, false));
    join("a", "1").plays_on();
}

#[test]
fn the_replay_of_a_match_that_failed_is_incomplete() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = serve("", |config| config.replays = Some(folder.path().into()));
    let guest = Guest::join(server.address(), profile("a"));
    server.inject(Fault::Panic { runner: 0 });
    guest.is_told("the match failed");
    let replay = std::fs::File::open(&server.stop()[0]).unwrap();
    let mut reader = boresight_replay::Reader::new(replay).unwrap();
    assert!(reader.by_ref().count() > 0);
    assert!(!reader.is_complete() && reader.damage().is_empty());
}

#[test]
fn fill_bots_are_not_counted_in_the_metrics() {
    let folder = tempfile::tempdir().unwrap();
    let server = Process::start(folder.path(), "[bots]\nfill = 4", &[]);
    let guest = Guest::join(server.address, profile("a"));
    wait_until("the bots have come", || metric(&server.get("/metrics").body, "bots") == 3.0);
    guest.plays_on();
    let page = server.get("/metrics").body;
    // A tick counts its players before it counts itself.
    assert!(metric(&page, "player_ticks_total") <= metric(&page, "ticks_total") + 1.0, "{page}");
    assert!(metric(&page, "commands_on_time_total") > 0.0);
}

#[test]
fn draining_lets_the_match_end_and_its_players_reconnect_but_nobody_new_in() {
    let server = serve("time_limit_s = 8\n[phases]\nintermission_s = 0.5", |_| ());
    let guest = Guest::join(server.address(), profile("a"));
    server.drain(None);
    Guest::knock(server.address(), profile("b")).is_told("draining");
    guest.seen().connection.reconnect(None).unwrap();
    guest.spawn();
    assert!(!server.is_drained());
    guest.is_told("now that the match is over");
    assert!(guest.seen().events.contains(&Event::MatchEnded));
    wait_until("it is drained", || server.is_drained());
}

#[test]
fn draining_waits_neither_for_players_who_cannot_come_nor_past_its_deadline() {
    for (rules, within) in [("[phases]\nmin_players = 2", None), ("", Some(Duration::from_millis(100)))] {
        let server = serve(rules, |_| ());
        let _guest = Guest::join(server.address(), profile("a"));
        server.drain(within);
        wait_until("it is drained", || server.is_drained());
    }
}

#[test]
fn a_server_keeps_one_tick_rate() {
    let server = serve("", |_| ());
    let faster = boresight_server::content::Sources::default().load(|_| ()).unwrap();
    assert!(server.set_rotation(vec![venue(""), Venue::new(faster)]).unwrap_err().contains("one tick rate"));
    assert!(server.set_rotation(Vec::new()).is_err());
}

#[test]
fn old_replays_go_only_if_retention_is_on() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("20200101T000000Z-0123456789abcdef.replay");
    std::fs::File::create(&old).unwrap().set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
    for max_age in [None, Some(Duration::from_secs(3600))] {
        serve("", |config| {
            config.replays = Some(folder.path().into());
            config.retention.max_age = max_age;
        })
        .stop();
        assert_eq!(old.exists(), max_age.is_none());
    }
}
