//! What a client must not learn.

use std::time::Duration;

use boresight_client::{Buttons, Client, Event, Owner, PlayerId, Profile, Team};
use boresight_server::host::{Host, Message, Setup};

use super::{Scene, venue};

/// Every byte that the host sends to each of red, blue, red and a spectator. `script` runs after a second.
fn bytes_sent(script: &str) -> Vec<Vec<u8>> {
    let script = format!(
        "game:teams({{ 'red', 'blue' }}) game:auto_respawn(0)
         game:after(1, function() local red, blue = game:players()[1], game:players()[2]\n{script} end)"
    );
    let mut setup = Setup::new([1; 32], [2; 32]);
    setup.max_players = 3;
    setup.max_spectators = 1;
    let mut host = Host::new(&venue(&script, ""), &setup);
    let mut outbox = Vec::new();
    let mut clients = [0, 1, 2, 3].map(|number| {
        let mut profile = Profile::new("somebody", [number; 32]);
        profile.is_spectator = number == 3;
        let mut client = Client::new(profile);
        host.connect(&client.take_stream(), &mut outbox).unwrap();
        client
    });

    let mut sent = vec![Vec::new(); clients.len()];
    for tick in 0..200 {
        let now = Duration::from_micros(host.next_step_us() as u64);
        if tick == 100 {
            clients[0].say_to_team("SECRET chat");
        }
        for (slot, client) in (0..).map(PlayerId).zip(&mut clients) {
            client.advance(now);
            host.receive_stream(slot, &client.take_stream(), &mut outbox);
            if let Some(datagram) = client.take_datagram() {
                host.receive_datagram(slot, datagram, host.next_step_us());
            }
        }
        host.step(&mut outbox);
        for (to, message) in outbox.drain(..) {
            let (Message::Datagram(bytes) | Message::Stream(bytes)) = &message else { panic!("{message:?}") };
            sent[to.index()].extend(bytes);
            if matches!(message, Message::Datagram(_)) {
                clients[to.index()].receive_datagram(now, bytes);
            } else {
                clients[to.index()].receive_stream(bytes).unwrap();
            }
        }
    }
    assert_eq!(host.mode_error(), None);
    sent
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

#[test]
fn an_enemy_is_sent_the_same_bytes_whatever_a_team_keeps_to_itself() {
    let secrets = r#"game:team("red"):set("plan", "SECRET plan")
        red:set("money", "SECRET money")
        red:set("pin", "SECRET pin", "owner")
        game:set("note", "SECRET note", "red")
        game:announce("SECRET line", "red")
        game:goal(vector.zero, { label = "SECRET goal", audience = "red" })
        game:create({ kind = "SECRET mine", position = vector.zero, team = "red", audience = "team" }):set("SECRET fuse", 1)
        red:menu({ { label = "SECRET menu", message = "" } })
        game:record("SECRET record")"#;
    let with = bytes_sent(secrets);
    let without = bytes_sent("");
    assert!(with[1] == without[1] && with[3] == without[3]);
    assert!(!holds(&with[1], "SECRET") && !holds(&with[3], "SECRET"));

    let for_the_team = ["plan", "money", "note", "line", "goal", "mine", "fuse", "chat"];
    let known_to = |slot: usize| {
        let all = for_the_team.into_iter().chain(["pin", "menu", "record"]);
        all.filter(|secret| holds(&with[slot], &format!("SECRET {secret}"))).collect::<Vec<_>>()
    };
    assert_eq!(known_to(0), [&for_the_team[..], &["pin", "menu"]].concat());
    assert_eq!(known_to(2), for_the_team);
    assert!(holds(&bytes_sent("game:team('red'):set('plan', 'SECRET', 'all')")[1], "SECRET"));
}

#[test]
fn a_player_who_changes_team_loses_the_old_teams_variables() {
    let mut scene = Scene::new(
        "game:teams({ 'red', 'blue' }) game:team('red'):set('plan', 'a') function call.swap() p[0].team = 'blue' end",
        1,
    );
    let red = Owner::Team(Team::Red);
    assert!(scene.client(0).game_state().unwrap().variable(red, "plan").is_some());
    scene.call("swap");
    assert!(scene.client(0).game_state().unwrap().variable(red, "plan").is_none());
}

#[test]
fn the_dead_are_sent_what_their_living_team_mates_are() {
    // Red's first player and blue's stand together behind the wall. Red's second stands before it.
    let script = r#"game:teams({ "red", "blue" })
        local places = { p0 = vector.create(25, 0, 0), p1 = vector.create(25, 0, 5), p2 = vector.zero }
        game:create({ kind = "crate", position = vector.create(25, 0, 9) })
        game:on("joined", function(player) player:spawn(places[player.name]) end)
        game:on("admin_message", function(text)
            if text == "kill" then game:players()[1]:hurt(100) else game:players()[3]:teleport(places.p0) end
        end)"#;
    let mut scene = Scene::on(&venue(script, ""), 3);
    let known = |scene: &mut Scene| {
        let players: Vec<_> = scene.client(0).players().map(|(player, _)| player.0).collect();
        (players, scene.client(0).entities().count())
    };
    assert_eq!(known(&mut scene), (vec![1, 2], 1));
    scene.call("kill");
    scene.hold(1, Buttons::FIRE, 200);
    assert_eq!(known(&mut scene), (vec![2], 0));
    assert!(!scene.events(0).iter().any(|event| matches!(event, Event::ShotHeard { .. } | Event::ShotSeen { .. })));
    scene.call("cross");
    assert_eq!(known(&mut scene), (vec![1, 2], 1));
}

#[test]
fn a_rule_hides_the_health_of_enemies_and_not_of_team_mates() {
    let script = r#"game:teams({ "red", "blue" }) game:auto_respawn(0)
        game:on("admin_message", function(text)
            if text == "hurt" then game:players()[1]:hurt(60) else game:players()[2].team = "red" end
        end)"#;
    let seen = |scene: &mut Scene| [1, 2].map(|viewer| scene.client(viewer).pose_of(PlayerId(0)).unwrap().health);
    for (is_hidden, expected) in [(true, [1.0, 0.4]), (false, [0.4, 0.4])] {
        let mut scene = Scene::on(&venue(script, &format!("hide_enemy_health = {is_hidden}")), 3);
        scene.call("hurt");
        assert_eq!(seen(&mut scene), expected);
        scene.call("swap");
        assert_eq!(seen(&mut scene), [0.4, 0.4]);
    }
}
