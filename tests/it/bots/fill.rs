//! Bots that fill a match over an in-memory link.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use boresight::simulation::setup;
use boresight_client::{Connection, Options, Profile, Team};
use boresight_replay::{Event, PlayerId};
use boresight_server::host::{Fill, Host, Message, Venue};
use boresight_shared::protocol::messages::Hello;
use boresight_shared::rng::Seed;

use super::{builtin, yard};

struct Filled {
    host: Host,
    /// What the host has said to those who are not bots.
    outside: Vec<(PlayerId, Message)>,
}

impl Filled {
    fn new(players: usize, max_players: usize, rules: &str) -> Self {
        let mut setup = setup(1);
        setup.max_players = max_players;
        let mut host = Host::new(&Venue::new(yard(12.0, builtin("rifle"), rules)), &setup);
        host.set_fill(Some(Fill::new(players, boresight_client_sim::bots(None, Seed::from_number(1).0))));
        Self { host, outside: Vec::new() }
    }

    /// Gives the kills, and the commands that had to be guessed.
    fn play(&mut self, seconds: u32) -> (usize, usize) {
        (0..32 * seconds).fold((0, 0), |(kills, guessed), _| {
            let frame = self.host.step(&mut self.outside);
            let killed = frame.events.iter().filter(|event| matches!(event, Event::Kill(_))).count();
            (kills + killed, guessed + frame.commands.iter().filter(|applied| applied.guessed).count())
        })
    }

    fn admit(&mut self, number: u64) -> PlayerId {
        let hello = Hello::new("ada".into(), Seed::from_number(number));

        self.host.admit(hello).unwrap()
    }
}

#[test]
fn bots_fill_a_match_fight_give_way_to_people_and_come_back() {
    let mut filled = Filled::new(9, 4, "");
    filled.play(5);
    let (kills, guessed) = filled.play(30);
    assert!(kills >= 3 && guessed == 0 && filled.outside.is_empty(), "{kills} kills, {guessed} guessed");
    assert!(filled.host.world().players().all(|seat| seat.entrant.identity.starts_with("bot:")));

    let people = [1, 2, 3, 4].map(|number| filled.admit(number));
    filled.play(1);
    assert_eq!(filled.host.bots().count(), 0);
    filled.host.disconnect(people[1]);
    filled.play(3);
    assert_eq!((filled.host.bots().count(), filled.host.scores().len()), (1, 1));
}

#[test]
fn neither_a_refused_client_nor_a_stall_disturbs_the_bots() {
    let mut filled = Filled::new(4, 4, "");
    filled.play(5);
    let hello = Hello { loadout: Some("no such gun".into()), ..Hello::new("ada".into(), Seed::from_number(1)) };
    assert!(filled.host.admit(hello).is_err());
    assert_eq!(filled.host.bots().count(), 4);

    filled.host.note_stall(Duration::from_secs(2));
    let (_, guessed) = filled.play(1);
    assert_eq!(guessed, 0);
}

#[test]
fn people_are_spread_over_the_teams_of_a_filled_match() {
    let mut filled = Filled::new(64, 64, "mode = 'team-deathmatch'\nteam_size = 3");
    filled.play(4);
    assert_eq!(filled.host.bots().count(), 6);
    for number in 1..=4 {
        _ = filled.admit(number);
    }
    filled.play(1);
    let bots_on = |team| filled.host.world().players().filter(|seat| seat.entrant.team == Some(team)).count();
    assert_eq!([bots_on(Team::Red), bots_on(Team::Blue)], [1, 1]);
}

#[test]
fn serve_fills_the_match_that_a_client_joins() {
    let dir = tempfile::tempdir().unwrap();
    let mut server = Command::new(env!("CARGO_BIN_EXE_boresight"));
    server.args("serve --listen 127.0.0.1:0 --fill 4 --max-players 4 --tick-rate 32 --duration 60s --json".split(' '));
    let mut server = server.current_dir(dir.path()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let address =
        serde_json::from_str::<serde_json::Value>(&line).unwrap()["address"].as_str().unwrap().parse().unwrap();

    let mut people = Vec::new();
    let mut rosters = Vec::new();
    for (name, bots) in [("ada", 3), ("bob", 2)] {
        people.push(Connection::open(address, Profile::new(name, [bots; 32]), &Options::default()).unwrap());
        let deadline = Instant::now() + Duration::from_secs(25);
        let mut roster = Vec::new();
        while Instant::now() < deadline && !(roster.len() == 4 && roster.contains(&name.to_owned())) {
            for person in &mut people {
                if let Ok(now) = person.receive() {
                    person.client_mut().advance(now);
                    person.send();
                }
            }
            roster = people[0].client().scores().iter().map(|score| score.name.clone()).collect();
            std::thread::sleep(Duration::from_millis(5));
        }
        rosters.push(roster.iter().filter(|name| name.starts_with("bot-")).count());
    }
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(rosters, [3, 2]);
}
