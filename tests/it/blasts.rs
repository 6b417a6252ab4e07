//! A blast never reaches through a wall.

use std::path::Path;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_client::Conditions;
use boresight_client_sim::bot::Spec;
use boresight_replay::{Event, Vec3};
use boresight_server::content::Sources;
use boresight_server::host::Venue;
use boresight_shared::rng::Seed;

#[test]
fn a_blast_in_a_sharp_corner_stays_on_its_own_side() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/blast-corner");
    let mut sources = Sources::default();
    sources.map = Some(folder.join("leaning-wall.obj"));
    sources.rules = Some(folder.join("rules.toml"));
    sources.weapons = Some(folder.join("weapons"));
    let content = sources.load(|rules| rules.tick_rate = 64.try_into().unwrap()).unwrap();
    let mut simulation = Simulation::new(&Venue::new(content), 1);
    for number in 1..=4 {
        let spec = Spec { light: true, ..Spec::numbered(number, &Seed::from_number(1)) };
        simulation.add_bot(spec, Conditions::default());
    }

    // The even slots are sealed in on one side of the leaning wall, and the odd ones on the other.
    let is_below_wall = |point: Vec3| point.y < point.x + 1.25;
    let mut blasts = 0;
    simulation.run(Duration::from_secs(120), |frame| {
        for event in &frame.events {
            match event {
                Event::Blast(_) => blasts += 1,
                Event::Hit(hit) => {
                    assert_eq!(hit.shooter.0 % 2, hit.victim.0 % 2, "{hit:?}");
                    assert_eq!(is_below_wall(hit.source), hit.shooter.0 % 2 == 1, "{hit:?}");
                }
                _ => {}
            }
        }
    });
    assert!(blasts > 10_000, "{blasts} blasts");
}
