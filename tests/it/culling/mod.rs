//! Visibility culling in whole matches, and the cache of its bakes.

mod cache;
mod judge;

use std::sync::Arc;
use std::time::Duration;

use boresight_server::content::{Content, Level, Rules, Sources, arena};
use boresight_server::host::Venue;

use self::judge::Tally;
use crate::large_levels::{terrain, tower};
use crate::weapon_workbench::real_data;

fn judged(content: Content, bots: u32, seconds: u64) -> Tally {
    let tally = Tally::of(&Venue::new(content), 1, bots, Duration::from_secs(seconds));
    println!("{tally}");
    assert!(tally.visible > 2_000 && tally.long_hidden > 10_000);
    tally
}

fn on(level: Level, is_culled: bool) -> Content {
    let mut rules = Rules::default();
    rules.netcode.culling = is_culled;
    Content::with_builtin_weapons(rules, Arc::new(level)).unwrap()
}

fn assert_culled(content: Content, bots: u32, seconds: u64) {
    let tally = judged(content, bots, seconds);
    assert!(tally.withheld_share() >= 0.8 && tally.missing_share() <= 1e-4, "{tally}");
}

#[test]
fn hidden_enemies_are_withheld_and_nobody_pops_in() {
    assert_culled(on(arena(), true), 16, 40);
    let unculled = judged(on(arena(), false), 10, 20);
    assert_eq!((unculled.withheld_share(), unculled.missing_share()), (0.0, 0.0));
}

#[test]
fn nobody_pops_in_among_doors_lifts_pads_and_smoke_with_sprint_and_lean() {
    let tally = judged(crate::moving::depot_with("human"), 16, 60);
    // Less is withheld here: sprint and lean widen every reach, and looping movers hide nobody.
    assert!(tally.withheld_share() >= 0.5 && tally.missing_share() <= 1e-4, "{tally}");
}

#[test]
fn so_it_is_on_a_terrain() {
    assert_culled(on(terrain(400.0, 100, 60), true), 10, 10);
}

#[test]
fn so_it_is_in_a_tower() {
    assert_culled(on(tower(12), true), 12, 15);
}

#[test]
#[ignore = "needs other people's levels"]
fn real_levels_withhold_four_in_five_hidden_enemies() {
    for name in ["zdm2.glb", "dungeon.obj"] {
        let mut sources = Sources::default();
        sources.map = Some(real_data("maps").join(name));
        assert_culled(sources.load(|_| ()).unwrap(), 16, 90);
    }
}
