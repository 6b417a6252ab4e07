//! What a script can do to players, and what it is told of them.

use boresight_client::{Buttons, Event, Owner, PlayerId, Team, Value, Vec3};
use boresight_server::content::{Content, Rules};
use boresight_server::host::Venue;
use boresight_server::mode::{Effect, Game, GameEvent, GameMode, ModeError, Side, SpawnPlace, Wound};
use serde_json::json;

use super::{Scene, floor, venue};

const CHEST_OF_P1: Vec3 = Vec3::new(4.0, 1.2, 0.0);

#[test]
fn a_script_reads_its_own_changes_at_once_and_the_client_follows() {
    let mut scene = Scene::new(
        r#"function call.change()
            p[0]:equip({ "pistol" })
            p[0]:give("shotgun")
            p[0]:set_ammo("pistol", 3, 7)
            p[0].health = 150
            p[0]:hurt(70, p[0])
            assert(p[0]:heal(50) == 20 and p[0].health == 100)
            p[0]:hurt(1)
            p[0].team = "yellow"
            p[0]:teleport(vector.create(-20, 0, 9))
            assert(table.concat(p[0].weapons, " ") == "pistol shotgun" and p[0].weapon == "pistol")
            assert(select(2, p[0]:ammo("pistol")) == 7 and p[0].position.x == -20 and p[0].team == "yellow")
            assert(game:team("yellow"):players()[1] == p[0])
        end"#,
        2,
    );
    scene.call("change");
    let camera = scene.client(0).camera().unwrap();
    assert_eq!((camera.rounds, camera.reserve, camera.health), (3, Some(7), 99));
    assert_eq!(camera.body.feet, Vec3::new(-20.0, 0.0, 9.0));
    assert_eq!((scene.client(0).weapons().len(), scene.client(0).team()), (2, Some(Team::Yellow)));
    assert_eq!(scene.client(1).pose_of(PlayerId(0)).unwrap().team, Some(Team::Yellow));
    scene.assert_verifies();
}

#[test]
fn a_player_who_dies_before_a_change_takes_hold_is_still_read_with_it() {
    let mut scene = Scene::new(
        r#"function call.die()
            p[0]:equip({ "shotgun" })
            p[0]:set_ammo("shotgun", 3, 7)
            p[0]:hurt(1000)
        end
        game:on("killed", function(victim)
            assert(victim.weapons[1] == "shotgun" and victim.weapon == "shotgun" and victim:ammo("shotgun") == 3)
            game:record("read", {})
        end)"#,
        2,
    );
    scene.call("die");
    assert_eq!(scene.record_names(), ["read"]);
    scene.assert_verifies();
}

#[test]
fn restraints_hold_and_are_never_mispredicted() {
    let mut scene = Scene::new(
        "function call.slow() p[0].speed = 0.5 end
         function call.freeze() p[0].frozen = true p[0].disarmed = true end",
        1,
    );
    scene.input(0).forward = 1.0;
    scene.play(500);
    let speed = |scene: &mut Scene| scene.client(0).camera().unwrap().body.velocity.length();
    let full_mps = speed(&mut scene);
    let corrections = scene.client(0).stats().corrections;
    scene.call("slow");
    scene.play(600);
    assert!((speed(&mut scene) / full_mps - 0.5).abs() < 0.01);
    scene.call("freeze");
    scene.hold(0, Buttons::FIRE | Buttons::JUMP, 1500);
    assert!(speed(&mut scene) < 0.01 && scene.client(0).stats().shots_fired == 0);
    assert_eq!(scene.client(0).stats().corrections, corrections);
}

#[test]
fn every_shot_agrees_while_weapons_change_under_a_held_trigger() {
    let mut scene = Scene::new(
        r#"local guns, turn = { "rifle", "smg", "machine-gun", "carbine" }, 0
        game:on("damage", function() return 0 end)
        game:every(1.3, function() turn += 1 if p[0] then p[0]:equip({ guns[turn % 4 + 1] }) end end)"#,
        2,
    );
    scene.aim(0, CHEST_OF_P1);
    scene.hold(0, Buttons::FIRE, 20_000);
    let stats = *scene.client(0).stats();
    assert!(stats.shots_compared > 80 && stats.shots_hit > 10, "{stats:?}");
    assert_eq!((stats.shots_agreed, stats.shots_compared), (stats.shots_fired, stats.shots_fired));
    scene.assert_verifies();
}

#[test]
fn dropping_a_gun_and_picking_it_up_brings_no_shot_sooner() {
    let shots = |swaps: bool| {
        let script = r#"game:on("damage", function() return 0 end)
            function call.arm() p[0]:equip({ "marksman" }) end
            function call.drop() p[0]:equip({ "pistol" }) game:after(0.03, call.arm) end"#;
        let mut scene = Scene::new(script, 1);
        scene.call("arm");
        scene.play(1000);
        for _ in 0..40 {
            let before = scene.client(0).stats().shots_fired;
            scene.hold(0, Buttons::FIRE, 40);
            scene.play(160);
            if swaps && scene.client(0).stats().shots_fired > before {
                scene.simulation.host.send_admin_message("drop");
            }
        }
        scene.client(0).stats().shots_fired
    };
    assert!((2..=shots(false)).contains(&shots(true)));
}

#[test]
fn the_script_decides_each_wound_and_hears_of_the_death() {
    let mut scene = Scene::new(
        r#"game:on("damage", function(hit) return 30 end)
        game:on("damage", function(hit)
            hit.victim:set("armour", 0)
            game:record("hit", { by = hit.attacker.name, with = hit.weapon, damage = hit.damage })
            hit.damage *= 2
        end)
        game:on("killed", function(victim, killer, weapon)
            game:record("killed", { victim.name, killer.kills, victim.deaths, weapon, victim.position, victim.alive })
            victim:spawn(vector.create(9, 0, 9))
        end)"#,
        2,
    );
    scene.aim(0, CHEST_OF_P1);
    for _ in 0..2 {
        scene.hold(0, Buttons::FIRE, 30);
        scene.play(500);
    }
    let hit = json!({ "by": "p0", "with": "rifle", "damage": 30 });
    let data: Vec<_> = scene.records().into_iter().map(|(_, data)| data).collect();
    assert_eq!(data, [hit.clone(), hit, json!(["p1", 1, 1, "rifle", [4.0, 0.0, 0.0], false])]);
    assert_eq!(scene.events(1).iter().filter(|&event| *event == Event::Spawned).count(), 2);
    assert_eq!(scene.client(1).camera().unwrap().body.feet.z, 9.0);
    scene.assert_verifies();
}

#[test]
fn zones_buttons_messages_projectiles_and_timers_are_told_in_order() {
    let mut scene = Scene::new(
        r#"for _, name in { "entered", "exited", "pressed", "released", "message", "chat", "left" } do
            game:on(name, function(player, what) game:record(name, { player.name, what }) end)
        end
        game:on("projectile_ended", function(at, _, weapon) game:record(weapon, { at.x // 1 }) end)
        function call.arm() p[0]:equip({ "launcher" }) end
        function call.throw() p[0]:push(vector.create(0, 6, -5)) end
        function call.timers()
            game:after(0.1, function() error("it was cancelled") end):cancel()
            game:set_phase("first", 0.1, function() error("it was overtaken") end)
            game:set_phase("second", 0.2, function() game:record("over", { game.phase, game.time_left }) end)
        end"#,
        1,
    );
    scene.call("throw");
    scene.play(1000);
    scene.input(0).forward = 1.0;
    scene.play(600);
    scene.input(0).forward = 0.0;
    scene.hold(0, Buttons::SPARE[3], 100);
    scene.client(0).send_message(" buy\u{1b}[2J rifle ");
    scene.client(0).say("hello");
    scene.play(300);
    scene.call("arm");
    scene.play(1500);
    scene.input(0).look.yaw = -90.0;
    scene.hold(0, Buttons::FIRE, 50);
    scene.play(1000);
    scene.call("timers");
    assert_eq!(scene.client(0).game_state().unwrap().phase(), "second");
    scene.simulation.remove(0);
    scene.play(100);
    let told: Vec<_> = scene.records().into_iter().map(|(name, data)| format!("{name} {data}")).collect();
    let expected = [
        r#"entered ["p0","pad"]"#,
        r#"exited ["p0","pad"]"#,
        r#"pressed ["p0",4]"#,
        r#"released ["p0",4]"#,
        r#"message ["p0","buy[2J rifle"]"#,
        r#"chat ["p0","hello"]"#,
        "launcher [14]",
        r#"over ["second",0]"#,
        r#"left ["p0"]"#,
    ];
    assert_eq!(told, expected);
    scene.assert_verifies();
}

#[test]
fn a_flood_of_messages_is_cut_to_a_burst_and_a_steady_pace() {
    let mut scene = Scene::new("game:on('message', function(_, text) game:record('heard', #text) end)", 1);
    for _ in 0..20 {
        for _ in 0..50 {
            scene.client(0).send_message(&"x".repeat(5000));
        }
        scene.play(100);
    }
    let records = scene.records();
    assert!((20..=25).contains(&records.len()) && records.iter().all(|(_, length)| *length == 200), "{records:?}");
}

#[test]
fn a_player_who_comes_back_has_what_it_had_and_the_next_in_its_slot_has_nothing() {
    let mut scene = Scene::new(
        r#"local old
        function call.earn()
            old = p[0]
            p[0].score = 5
            p[0].data.secret = 1
            game:set("note", "for p0", p[0])
        end
        function call.stranger()
            old:hurt(1000)
            assert(not old.present and old.name == "p0" and p[1].alive and p[1].score == 0 and p[1].data.secret == nil)
        end
        function call.back() assert(p[0] ~= old and p[0].score == 5 and p[0].data.secret == 1) end"#,
        1,
    );
    scene.call("earn");
    assert!(scene.client(0).game_state().unwrap().variable(Owner::Match, "note").is_some());
    scene.simulation.remove(0);
    scene.connect(1);
    scene.play(1500);
    scene.call("stranger");
    assert_eq!(scene.client(1).player(), Some(PlayerId(0)));
    assert_eq!(scene.client(1).game_state().unwrap().variable(Owner::Match, "note"), None);
    scene.connect(0);
    scene.play(1500);
    scene.call("back");
    let score = scene.client(1).game_state().unwrap().variable(Owner::Player(PlayerId(1)), "score").cloned();
    assert_eq!(score, Some(Value::Number(5.0)));
    scene.assert_verifies();
}

#[test]
fn four_teams_are_dealt_in_turn_and_the_leader_wins_at_the_time_limit() {
    let script = "game:teams({ 'red', 'blue', 'green', 'yellow' }) game:auto_respawn(1) game:team('green').score = 2";
    let mut scene = Scene::on(&venue(script, "time_limit_s = 2"), 5);
    let teams: Vec<_> = scene.client(0).scores().iter().filter_map(|score| score.team).collect();
    assert_eq!(teams, [Team::Red, Team::Blue, Team::Green, Team::Yellow, Team::Red]);
    scene.play(1000);
    assert_eq!(scene.simulation.host.winner(), Some(Side::Team(Team::Green)));
    scene.assert_verifies();
}

#[derive(Debug)]
struct OneShot;

impl GameMode for OneShot {
    fn damage(&mut self, _: &mut Game, _: &Wound) -> Result<f32, ModeError> {
        Ok(1000.0)
    }

    fn on_event(&mut self, game: &mut Game, event: &GameEvent) -> Result<(), ModeError> {
        match *event {
            GameEvent::Joined(player) => game.apply(Effect::Spawn(player, SpawnPlace::Own))?,
            GameEvent::Killed(kill) => game.apply(Effect::Finish(kill.by.map(|by| Side::Player(by.0))))?,
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn a_mode_in_rust_plays_and_verifies_without_its_code() {
    let content = Content::with_builtin_weapons(Rules::from_toml("fixed_spawns = true").unwrap(), floor().into());
    let mut scene = Scene::on(&Venue::with_mode(content.unwrap(), "one-shot", || Box::new(OneShot)), 2);
    scene.aim(0, CHEST_OF_P1);
    scene.hold(0, Buttons::FIRE, 30);
    assert_eq!(scene.simulation.host.winner(), Some(Side::Player(PlayerId(0))));
    scene.assert_verifies();
}
