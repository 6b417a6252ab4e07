//! Entities: touched, carried, used, shot and culled.

use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::{Buttons, Conditions, Owner, Vec3};
use boresight_server::host::Venue;

use super::{Scene, records_in, venue};
use crate::bots::survey::bots;

const TELL_ALL: &str = r#"for _, name in { "touched", "dropped", "use", "used", "use_stopped" } do
    game:on(name, function(player, entity) game:record(`{name} {player.name} {entity}`) end)
end"#;

#[test]
fn of_two_who_touch_a_thing_at_once_one_carries_it_until_it_dies() {
    let mut scene = Scene::new(
        &format!(
            r#"{TELL_ALL}
            local ball
            game:on("touched", function(player, entity) entity:attach(player) end)
            function call.place() ball = game:create({{ kind = "ball", position = vector.create(2, 0, 0), radius = 2 }}) end
            function call.away() p[0]:teleport(vector.create(-9, 5, 0)) assert(p[0]:carried()[1] == ball) end
            function call.kill() p[0]:hurt(500) assert(ball.carrier == nil and ball.position.y < 0.01) end"#
        ),
        2,
    );
    scene.call("place");
    scene.call("away");
    let shown: Vec<_> = scene.client(1).entities().map(|shown| (shown.entity.carrier(), shown.position.x)).collect();
    assert_eq!(shown, [(scene.client(0).player(), -9.0)]);
    scene.call("kill");
    assert_eq!(scene.record_names(), ["touched p0 ball", "dropped p0 ball"]);
    scene.assert_verifies();
}

#[test]
fn use_has_to_be_held_within_reach_and_can_be_refused() {
    let mut scene = Scene::new(
        &format!(
            r#"{TELL_ALL}
            local is_allowed = false
            game:create({{ kind = "lever", position = vector.create(0, 1, -1.8), use_time = 1 }})
            game:on("use", function() return is_allowed end)
            function call.allow() is_allowed = true end"#
        ),
        1,
    );
    scene.hold(0, Buttons::USE, 1300);
    scene.call("allow");
    scene.hold(0, Buttons::USE, 500);
    scene.input(0).buttons = Buttons::USE;
    scene.play(650);
    assert!(scene.client(0).use_progress().is_some_and(|progress| (0.4..0.7).contains(&progress)));
    scene.hold(0, Buttons::USE, 650);
    scene.input(0).forward = -1.0;
    scene.hold(0, Buttons::USE, 1300);
    scene.hold(0, Buttons::USE, 100);
    let expected =
        ["use", "use", "use_stopped", "use", "used", "use", "use_stopped"].map(|it| format!("{it} p0 lever"));
    assert_eq!(scene.record_names(), [&expected[..], &["use p0 nil".to_owned()]].concat());
    scene.assert_verifies();
}

/// A duck that passes before player 0 at 20 m/s, so it is 2 m further on by the time that a command arrives.
fn duck_hunt(lag_compensation: bool) -> Scene {
    let script = r#"game:auto_respawn(0)
        local side = 1
        local duck = game:create({ kind = "duck", position = vector.create(-10, 1, -1.5), shootable = true, use_time = 0 })
        game:every(1, function() duck:move(vector.create(10 * side, 1, -1.5), 1) side = -side end)
        game:on("used", function() game:record("used") end)
        game:on("entity_hit", function(_, _, damage, weapon) assert(damage > 0) game:record(weapon) end)"#;
    Scene::on(&venue(script, &format!("netcode.lag_compensation = {lag_compensation}")), 1)
}

/// How often pressing `buttons` on the duck as it is shown, once in each pass, has an effect.
fn successes(mut scene: Scene, buttons: Buttons) -> usize {
    for _ in 0..10 {
        let duck = |scene: &mut Scene| scene.client(0).entities().next().unwrap().centre();
        while duck(&mut scene).x.abs() > 0.3 {
            scene.play(16);
        }
        let centre = duck(&mut scene);
        scene.aim(0, centre);
        scene.hold(0, buttons, 16);
    }
    scene.assert_verifies();
    scene.records().len()
}

#[test]
fn shots_and_use_are_judged_against_the_entity_as_it_was_shown() {
    for buttons in [Buttons::FIRE, Buttons::USE] {
        assert_eq!([true, false].map(|is_on| successes(duck_hunt(is_on), buttons)), [10, 0], "{buttons:?}");
    }
}

#[test]
fn a_shield_stops_bullets_and_rockets_and_the_client_expects_that() {
    let mut scene = Scene::new(
        r#"game:create({ kind = "shield", position = vector.create(-12, 0, 0), radius = 1.3, shootable = true })
        game:on("entity_hit", function(_, _, _, weapon) game:record(weapon) end)
        function call.place() p[1]:teleport(vector.create(-24, 0, 0)) end
        function call.arm() p[0]:equip({ "launcher" }) end"#,
        2,
    );
    scene.call("place");
    scene.aim(0, Vec3::new(-24.0, 1.2, 0.0));
    scene.hold(0, Buttons::FIRE, 30);
    scene.call("arm");
    scene.play(1500);
    scene.hold(0, Buttons::FIRE, 30);
    scene.play(1500);
    let mut weapons = scene.record_names();
    weapons.dedup();
    assert_eq!(weapons, ["rifle", "launcher"]);
    assert_eq!((scene.client(1).camera().unwrap().health, scene.client(0).stats().shots_agreed), (100, 1));
    scene.assert_verifies();
}

#[test]
fn an_entity_behind_a_wall_is_withheld_with_its_variables_until_it_could_be_seen() {
    let script = r#"game:auto_respawn(0)
        game:create({ kind = "near", position = vector.create(10, 0, 0) })
        game:create({ kind = "hidden", position = vector.create(25, 0, 0) }):set("worth", 9)
        game:create({ kind = "public", position = vector.create(25, 0, 5), audience = "all" })
        game:on("admin_message", function() game:players()[1]:teleport(vector.create(20, 0, 0)) end)"#;
    let mut scene = Scene::on(&venue(script, ""), 1);
    let known = |scene: &mut Scene| {
        let client = &*scene.client(0);
        let variables = |id| client.game_state().unwrap().variables(Owner::Entity(id)).count();
        client.entities().map(|shown| format!("{} {}", shown.entity.kind, variables(shown.id))).collect::<Vec<_>>()
    };
    assert_eq!(known(&mut scene), ["near 0", "public 0"]);
    scene.call("cross");
    scene.play(1200);
    assert_eq!(known(&mut scene), ["hidden 1", "public 0"]);
}

fn play_bots(venue: &Venue, is_light: bool) -> Vec<String> {
    let mut simulation = Simulation::new(venue, 1);
    for spec in bots(1, |spec| spec.light = is_light) {
        simulation.add_bot(spec, Conditions::default());
    }
    let mut frames = Vec::new();
    simulation.run(Duration::from_secs(90), |frame| frames.push(frame.clone()));
    assert_eq!(simulation.host.mode_error(), None);
    records_in(&frames).into_iter().map(|(name, _)| name).collect()
}

#[test]
fn bots_do_what_each_kind_of_goal_and_a_menu_ask() {
    let script = r#"game:auto_respawn(0)
        local steps = { "touch", "use", "shoot", "heal" }
        local step, thing = 0, nil
        local function advance(name)
            if steps[step] ~= name then return end
            if thing then game:record(name) thing:remove() end
            step += 1
            local player, action = game:players()[1], steps[step]
            if action == nil then return game:goal(game:zone("pad")) end
            local position = if action == "heal" then player.position + vector.create(0, 0, 6) else vector.create(-20, 0, 12 * step - 24)
            thing = game:create({ kind = action, position = position, use_time = 1, shootable = action == "shoot" })
            game:goal(thing, { action = action })
            player.health = 20
        end
        game:on("joined", function(player) player:menu({ { label = "No", message = "no", bots = false }, { label = "Go", message = "go" } }) end)
        game:on("message", function(player, text) game:record(text) player:menu({}) advance(nil) end)
        game:on("touched", function(_, entity) if entity.kind == "touch" or entity.kind == "heal" then advance(entity.kind) end end)
        game:on("used", function() advance("use") end)
        game:on("entity_hit", function() advance("shoot") end)
        game:on("entered", function() if step > 4 then game:record("hold") game:finish() end end)"#;
    for is_light in [false, true] {
        let done = play_bots(&venue(script, "netcode.culling = false"), is_light);
        assert_eq!(done, ["go", "touch", "use", "shoot", "heal", "hold"], "light: {is_light}");
    }
}
