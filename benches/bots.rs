//! Prints the figures of `docs/bots.md`: coverage, the stuck share, the pace of fire, and likeness to real players.
//!
//! `cargo bench --bench bots` needs the real levels, which `BORESIGHT_DATA` points to.

#[path = "../tests/it/bots/survey.rs"]
mod survey;

use boresight_audit::likeness::{Likeness, PEOPLE};

use self::survey::{bots, data, level, survey};

/// The level, how many bots, whether they are light, and the seconds that they play.
const RUNS: [(&str, u32, bool, u64); 6] = [
    ("arena", 10, false, 600),
    ("dungeon.obj", 10, false, 600),
    ("zdm2.glb", 10, false, 600),
    ("zdm2.glb", 64, false, 30),
    ("zdm2.glb", 10, true, 120),
    ("zdm2.glb", 64, true, 30),
];

fn main() {
    if !data("maps").is_dir() {
        return eprintln!("{} is missing: set BORESIGHT_DATA to the folder of real data", data("maps").display());
    }
    println!("| Level | Bots | Minutes | Floor reached | Stuck | Shots a second | Hitscan hits | Kills |");
    println!("|---|---|---|---|---|---|---|---|");
    let mut aims = Vec::new();
    for (name, count, light, seconds) in RUNS {
        let found = survey(level(name), bots(count, |spec| spec.light = light), seconds, seconds == 600, |_| ());
        println!(
            "| {name} | {count} {} | {} | {:.1}% | {:.2}% | {:.1} | {:.0}% | {} |",
            if light { "light" } else { "full" },
            seconds as f32 / 60.0,
            100.0 * found.coverage,
            100.0 * found.stuck_share,
            found.shots_per_s,
            100.0 * found.hit_share,
            found.kills.values().sum::<u32>(),
        );
        aims.extend(found.likeness);
    }
    println!("\n| Least, median, greatest | People | Bots |\n|---|---|---|");
    for ((name, people), bots) in Likeness::NAMES.into_iter().zip(PEOPLE).zip(Likeness::ranges(&aims)) {
        let cell =
            |range: [f32; 3]| range.map(|value| format!("{value:.*}", if people[2] > 50.0 { 0 } else { 2 })).join(", ");
        println!("| {name} | {} | {} |", cell(people), cell(bots));
    }
}
