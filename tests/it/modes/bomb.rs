//! The rules of `bomb`, played by hand on the arena. The shipped script is followed by a few lines that a test can call.

use boresight_client::{Buttons, Owner, Team, Value};
use boresight_server::content::{Content, Rules, arena};
use boresight_server::host::Venue;
use boresight_server::mode::{Side, shipped};

use super::Scene;

const HELPERS: &str = r#"game:on("admin_message", function(text)
    local verb, name = text:match("(%a+) (%w+)")
    for _, player in game:players() do
        if player.name == name and verb == "kill" then player:hurt(1000) end
        if player.name == name and verb == "site" then player:teleport(sites[1].position) end
        if player.name == name and verb == "rich" then player:set("money", 9000) end
    end
end)"#;

/// Red's `p0` against blue's `p1`, in the freeze time of the first round.
fn started(settings: &str) -> Scene {
    let rules = format!("tick_rate = 32\nnetcode.culling = false\n[game.settings]\nfreeze_s = 4\n{settings}");
    let content = Content::with_builtin_weapons(Rules::from_toml(&rules).unwrap(), arena().into()).unwrap();
    let script = shipped::script("bomb").unwrap().source + HELPERS;
    let mut scene = Scene::on(&Venue::new(content.with_script("bomb.luau", &script)), 2);
    scene.client(0).send_message("ready");
    scene.play(4000);
    assert_eq!(phase(&mut scene), "warmup");
    scene.client(1).send_message("ready");
    wait_for(&mut scene, "freeze");
    scene
}

fn phase(scene: &mut Scene) -> String {
    scene.client(0).game_state().unwrap().phase().to_owned()
}

#[track_caller]
fn wait_for(scene: &mut Scene, wanted: &str) {
    let has_come = (0..600).any(|_| {
        scene.play(100);
        phase(scene) == wanted
    });
    assert!(has_come, "{wanted} has not come, and it is {}", phase(scene));
    scene.play(300);
}

fn own(scene: &mut Scene, number: usize, name: &str) -> Option<f64> {
    let client = scene.client(number);
    client.game_state()?.variable(Owner::Player(client.player()?), name).and_then(Value::as_number)
}

fn weapons(scene: &mut Scene, number: usize) -> Vec<String> {
    let client = scene.client(number);
    client.weapons().iter().map(|&id| client.content().unwrap().weapon(id).unwrap().name().to_owned()).collect()
}

fn say(scene: &mut Scene, number: usize, message: &str) {
    scene.client(number).send_message(message);
    scene.play(400);
}

#[test]
fn money_buys_in_freeze_time_only_and_survivors_keep_their_weapons() {
    let mut scene = started("");
    say(&mut scene, 0, "buy rifle");
    say(&mut scene, 0, "buy armour");
    assert_eq!((weapons(&mut scene, 0), own(&mut scene, 0, "money")), (vec!["pistol".to_owned()], Some(150.0)));
    scene.call("rich p0");
    scene.call("rich p1");
    say(&mut scene, 0, "buy rifle");
    say(&mut scene, 1, "buy smg");
    wait_for(&mut scene, "round");
    say(&mut scene, 0, "buy marksman");
    scene.call("site p1");
    scene.call("kill p1");
    assert_eq!(weapons(&mut scene, 0), ["rifle", "pistol"]);

    scene.call("site p0");
    scene.hold(0, Buttons::USE, 100);
    wait_for(&mut scene, "freeze");
    assert_eq!([weapons(&mut scene, 0), weapons(&mut scene, 1)], [vec!["smg", "pistol"], vec!["pistol"]]);
    assert_eq!([own(&mut scene, 0, "money"), own(&mut scene, 1, "money")], [Some(9550.0), Some(9200.0)]);
    assert_eq!(own(&mut scene, 0, "armour"), Some(100.0));
    scene.assert_verifies();
}

#[test]
fn gear_fills_two_slots_survives_a_new_gun_and_frees_its_slot_when_thrown() {
    let mut scene = started("round_s = 9");
    scene.call("rich p0");
    for ware in ["smoke", "knife", "flash", "rifle"] {
        say(&mut scene, 0, &format!("buy {ware}"));
    }
    assert_eq!(weapons(&mut scene, 0), ["rifle", "pistol", "smoke", "knife"]);
    wait_for(&mut scene, "round");
    scene.input(0).slot = 2;
    scene.play(1500);
    scene.hold(0, Buttons::FIRE, 100);
    wait_for(&mut scene, "freeze");
    assert_eq!(weapons(&mut scene, 0), ["rifle", "pistol", "knife"]);
}

#[test]
fn a_bomb_is_planted_only_on_a_site_and_explodes_unless_it_is_defused() {
    let mut scene = started("fuse_s = 12");
    for is_defused in [true, false] {
        wait_for(&mut scene, "round");
        scene.hold(0, Buttons::USE, 3500);
        assert_eq!(phase(&mut scene), "round");
        scene.call("site p0");
        scene.hold(0, Buttons::USE, 3500);
        assert_eq!(phase(&mut scene), "planted");
        scene.call("kill p0");
        scene.call("site p1");
        scene.hold(1, Buttons::USE, if is_defused { 7300 } else { 6000 });
        wait_for(&mut scene, "round over");
    }
    let expected = ["bomb_planted", "bomb_defused", "round_won", "bomb_planted", "bomb_exploded", "round_won"];
    assert_eq!(scene.record_names(), expected);
    assert!(scene.client(1).camera().is_none(), "the blast kills who stands by");
}

#[test]
fn sides_swap_at_half_time_and_a_tie_goes_to_overtime() {
    let mut scene = started("rounds_to_win = 2\novertime_half = 1");
    let mut course = Vec::new();
    for loser in ["p0", "p1", "p1", "p0", "p1", "p1"] {
        wait_for(&mut scene, "round");
        let starts_in_the_west = scene.client(0).camera().unwrap().body.feet.x < 0.0;
        course.push((starts_in_the_west, own(&mut scene, 0, "money").unwrap()));
        scene.call(&format!("kill {loser}"));
    }
    let overtime = [false, true, true, false].map(|is_attacking| (is_attacking, 10_000.0));
    assert_eq!(course, [&[(true, 800.0), (false, 800.0)], &overtime[..]].concat());
    assert_eq!(scene.simulation.host.winner(), Some(Side::Team(Team::Red)));
}

#[test]
fn a_timeout_runs_out_and_an_operators_pause_waits_for_the_round_and_for_resume() {
    let mut scene = started("timeouts = 1\ntimeout_s = 2");
    say(&mut scene, 0, "timeout");
    assert_eq!(phase(&mut scene), "pause");
    wait_for(&mut scene, "freeze");
    say(&mut scene, 0, "timeout");
    wait_for(&mut scene, "round");
    scene.call("pause");
    assert_eq!(phase(&mut scene), "round");
    scene.call("kill p1");
    wait_for(&mut scene, "pause");
    scene.play(40_000);
    assert_eq!(phase(&mut scene), "pause");
    scene.call("resume");
    assert_eq!(phase(&mut scene), "freeze");
    assert_eq!(scene.record_names(), ["paused", "round_won", "paused"]);
}
