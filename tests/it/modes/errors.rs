//! Scripts with mistakes, and the sandbox.

use std::collections::BTreeSet;

use boresight::simulation::Simulation;
use boresight_server::host::{Host, Setup};
use boresight_server::mode::shipped::DEFINITIONS;
use proptest::prelude::*;

use super::{Scene, venue, verified};

/// The error with which a match of one player ends. Its replay has to verify.
#[track_caller]
fn error_of(script: &str) -> String {
    let mut scene =
        Scene { simulation: Simulation::new(&venue(script, "netcode.culling = false"), 1), frames: Vec::new() };
    scene.connect(0);
    while scene.frames.len() < 200 && (scene.frames.is_empty() || !scene.simulation.host.is_over()) {
        scene.frames.push(scene.simulation.step().clone());
    }
    let host = &scene.simulation.host;
    assert_eq!(verified(host.header(), &scene.frames).mismatch, None, "{script}");
    host.mode_error().map_or_else(|| "no error".to_owned(), ToString::to_string)
}

#[test]
fn an_error_names_its_file_its_line_and_its_cause() {
    let on_join = |code: &str| format!("game:on('joined', function(player)\n{code}\nend)");
    for (script, cause) in [
        ("\nlocal = 3".to_owned(), "Expected identifier"),
        ("\n-- \0\ngame:zone('pad')".into(), "a NUL character"),
        (
            "\ngame:zone('hill')".into(),
            r#"the level "floor" has no zone "hill": add one to its level file. It has: pad"#,
        ),
        ("\ngame:marker('flag')".into(), r#"no marker "flag""#),
        ("\ngame:on('death', print)".into(), "one of the events joined, left"),
        ("\ngame.on('joined', print)".into(), "call `on` with a colon"),
        ("\ngame:create({ kind = 'a', positon = vector.zero })".into(), r#"not "positon""#),
        ("\ngame:create({ kind = 'a', position = 5 })".into(), "`position`: expected a vector, not a number"),
        ("\ngame:after(-1, print)".into(), "argument 1 of `after`: a time in seconds is 0 to"),
        ("\ngame:after(1)".into(), "argument 2 of `after`: expected a function, not nil"),
        ("\ngame:set('x', 0 / 0)".into(), "finite"),
        ("\ngame:set('x', {})".into(), "not a table"),
        ("local t = {} t[1] = t\ngame:record('x', t)".into(), "nests at most"),
        ("\ngame:teams({ 'red', 'pink' })".into(), r#"not "pink""#),
        ("\nerror({})".into(), "table"),
        (on_join("player:equip({ 'rifel' })"), r#"no weapon "rifel"; the weapons are rifle"#),
        (on_join("player:equip({})"), "1 to 4"),
        (on_join("player.helth = 5"), "no field `helth` that can be set; keep your own values in its `data`"),
        (on_join("player.position = vector.zero"), "call `teleport`"),
        (on_join("game.phase = 'x'"), "call `game:set_phase`"),
        (on_join("player:equip('rifle')"), "expected a list in braces, not string"),
        (on_join("player:teleport(game:zone('pad'))"), "expected a vector, not an object of the type Zone"),
        (on_join("game:announce('secret', player.data.friend)"), "expected an audience"),
        ("local function pay(player)\nplayer.score += 1 end\npay(nil)".into(), "(called from line 3)"),
        (on_join("print(player.helth)"), "helth"),
        (on_join("player:spwan()"), "spwan"),
        (on_join("player.speed = 2"), "speed is 0 to 1, not 2"),
        (on_join("player:teleport(vector.create(1 / 0, 0, 0))"), "a coordinate"),
        (on_join("player.data.x += 1"), "arithmetic"),
        (on_join("game:teams({ 'red' })"), "at the top of the script"),
    ] {
        let error = error_of(&script);
        assert!(error.starts_with("mine.luau:2: ") && error.contains(cause), "{script}\ngave {error}");
    }
}

#[test]
fn endless_loops_and_memory_bombs_end_their_match_in_the_tick_in_which_they_start() {
    for (code, cause) in [
        ("while true do end", "steps"),
        ("while true do pcall(function() while true do end end) end", "steps"),
        ("local function again() return again() + 1 end again()", "stack overflow"),
        ("local text = 'x' while true do text ..= text end", "memory"),
        ("local all = {} while true do table.insert(all, table.create(1000, 0)) end", "memory"),
        ("string.rep('x', 1e9)", "memory"),
        ("local all = {} while true do table.insert(all, 1, 0) end", "steps"),
        ("table.move({}, 1, 2e9, 1)", "steps"),
        ("string.find(string.rep('(', 1e6), '%b()')", "steps"),
        ("string.rep('a', 4000):match('.-.-.-.-.-b')", "steps"),
        ("while true do game:set('x', math.random()) end", "effects in one tick"),
        ("while true do game:create({ kind = '', position = vector.zero }) end", "256 entities"),
        ("while true do game:after(9, print) end", "timers"),
        ("game:on('spawned', function(player) player:spawn() end) game:players()[1]:spawn()", "in one tick"),
    ] {
        let error = error_of(&format!("game:after(2, function()\n{code} end)"));
        let is_located =
            error.starts_with("mine.luau:2: ") || (cause == "memory" && error.starts_with("mine.luau:1: "));
        assert!(is_located && error.contains(cause), "{code}\ngave {error}");
    }
}

#[test]
fn garbage_is_no_memory_bomb() {
    assert_eq!(error_of("game:every(0, function() local _ = string.rep('x', 2e6) .. math.random() end)"), "no error");
}

#[test]
fn a_script_reaches_no_file_and_no_clock() {
    let names = "os, io, debug, require, loadstring, getfenv, collectgarbage, gcinfo, coroutine, math.randomseed";
    assert_eq!(error_of(&format!("assert(next({{ {names} }}) == nil)")), "no error");
}

#[test]
fn one_seed_gives_one_order_of_keys_and_one_run_of_draws() {
    let script = "game:every(0, function()
        local keys = {}
        for index = 1, 300 do keys[`key {math.random(1e6)}`] = table.create(100, 0) end
        game:set('first', (next(keys)))
    end)";
    let hash = |seed| {
        let mut host = Host::new(&venue(script, "netcode.culling = false"), &Setup::new([seed; 32], [0; 32]));
        let hash = (0..50).map(|_| host.step(&mut Vec::new()).state_hash).last();
        assert_eq!(host.mode_error(), None);
        hash
    };
    assert!(hash(1) == hash(1) && hash(1) != hash(2));
}

/// Each class in the definitions, with the names of its members.
fn defined_members() -> Vec<(&'static str, Vec<&'static str>)> {
    let name_in = |line: &'static str| line.trim().trim_start_matches("function ").split([':', '(', ' ']).next();
    let classes = DEFINITIONS.split("declare extern type ").skip(1).map(|class| {
        let members = class.lines().skip(1).take_while(|&line| line != "end").filter_map(name_in);
        (name_in(class).unwrap(), members.collect())
    });
    classes.collect()
}

const OBJECTS: &str = "local entity = game:create({ kind = 'a', position = vector.zero })
    local objects = { Game = game, Player = player, Entity = entity, Team = game:team('red'), Zone = game:zone('pad'),
                      Goal = game:goal(entity), Timer = game:after(9, print), Mover = game:mover('hatch') }";

#[test]
fn all_that_the_definitions_declare_exists_and_is_in_the_manual() {
    let manual = include_str!("../../../docs/modes.md");
    let words: BTreeSet<_> = manual.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let classes = defined_members();
    assert_eq!(classes.len(), 8);
    for (class, members) in classes {
        let reads: String = members.iter().map(|member| format!("local _ = objects.{class}.{member}\n")).collect();
        assert_eq!(error_of(&format!("game:on('joined', function(player) {OBJECTS}\n{reads} end)")), "no error");
        assert_eq!(Vec::from_iter(members.into_iter().filter(|member| !words.contains(member))), [""; 0], "{class}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn any_calls_with_any_arguments_panic_nowhere_and_verify(picks in prop::collection::vec(any::<[u8; 4]>(), 300)) {
        let values = [
            "nil", "true", "0", "-1", "0.5", "3", "1e300", "0 / 0", "'red'", "'rifle'", "'pad'", "'sight'", "{}", "{ 'smg' }",
            "player", "entity", "objects.Zone", "vector.one", "vector.create(9e3, -9e3, 0)", "function() end",
        ];
        let members: Vec<_> = defined_members().into_iter().flat_map(|(class, names)| names.into_iter().map(move |name| (class, name))).collect();
        let calls = picks.iter().map(|pick| {
            let (class, name) = members[usize::from(pick[0]) % members.len()];
            let [first, second, third] = [pick[1], pick[2], pick[3]].map(|byte| values[usize::from(byte) % values.len()]);
            let deed = if name == "finish" { String::new() } else { format!("objects.{class}:{name}({first}, {second}, {third})") };
            format!("function() {deed} end, function() objects.{class}.{name} = {first} end,\n")
        });
        let script = format!(
            "game:on('joined', function(player) player:spawn() {OBJECTS}
                for index, deed in {{ {} }} do game:after(index / 300, function() pcall(deed) end) end
            end)",
            calls.collect::<String>()
        );
        prop_assert_eq!(error_of(&script), "no error");
    }
}
