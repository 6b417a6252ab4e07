//! Weapons in a live match: patterns, cover, blasts and hybrid bullets.

use std::fs;
use std::path::Path;

use boresight_client::{Angles, Buttons, Surface, Vec3};
use boresight_replay::Event;
use boresight_shared::weapon::{self, Weapon};

use crate::command::{json_in, number, printed_in};
use crate::stage::{BLUE, RED, Script, Set, Stage, gun, link};
use crate::weapon_workbench::{assert_same_hits, builtin_names, pattern, real_data};

fn builtin(name: &str) -> Weapon {
    weapon::builtin().into_iter().find(|weapon| weapon.name() == name).unwrap()
}

/// The `[yaw, pitch]` of a held trigger's first shots, in ADS, as the server fired them.
fn live_spray(weapon: Weapon, hz: u32, shots: usize) -> Vec<[f32; 2]> {
    let holder = Script::new(|now, input| input.buttons = Buttons::AIM.with(Buttons::FIRE, now.at_s > 0.0));
    let set = Set::new(500.0, weapon, &format!("tick_rate = {hz}"));
    let mut stage = set.cast((holder, link(80)), (Script::still(), link(0)));
    let fired = stage.play(8.0).shots(RED);
    fired[..shots].iter().map(|shot| Angles::towards(shot.pellets[0].direction)).map(|to| [to.yaw, to.pitch]).collect()
}

#[test]
fn live_shots_land_where_pattern_says() {
    // Kicks from a range of one value, so that no seed comes into it.
    let kicking = "fire = { time_s = 0.077 }\nammo = { magazine = 30, reload_s = 2 }\ndamage = { near = 1 }\n\
                   kick.ads.view = { yaw_dps = [33, 33], pitch_dps = [60, 60], centre_dps2 = 900 }\n\
                   kick.ads.gun = { yaw_dps = [-20, -20], pitch_dps = [30, 30], accel_dps2 = 500, speed_decay_per_s = 9 }";
    let mut weapons = vec![gun(kicking)];
    for name in ["carbine", "machine-gun", "spiral"] {
        let mut spec = builtin(name).spec().clone();
        (spec.spread, spec.kick, spec.sway) = Default::default();
        if let Some(curves) = &mut spec.curves {
            (curves.jitter_deg, curves.spread_deg) = Default::default();
        }
        if let Some(spiral) = &mut spec.spiral {
            spiral.jitter_deg = [0.0; 2];
        }
        weapons.push(Weapon::new(spec).unwrap());
    }
    let dir = tempfile::tempdir().unwrap();
    for weapon in weapons {
        fs::write(dir.path().join("gun.toml"), weapon.to_toml()).unwrap();
        let plotted = pattern(dir.path(), "gun.toml --shots 25 --groups 1 --aim ads");
        assert!(plotted.iter().any(|hit| hit[0].abs() > 0.3), "{}", weapon.name());
        for hz in [128, 64, 20] {
            assert_same_hits(&live_spray(weapon.clone(), hz, 25), &plotted, 0.01);
        }
    }
}

#[test]
fn a_random_weapon_sprays_in_a_match_as_on_the_bench() {
    let tapper = Script::new(|now, input| {
        input.buttons = Buttons::AIM
            .with(Buttons::FIRE, now.at_s > 0.0 && now.at_s % 4.0 < 0.95)
            .with(Buttons::RELOAD, now.at_s % 4.0 > 1.0 && now.at_s % 4.0 < 1.1);
    });
    let mut stage =
        Set::new(500.0, builtin("rifle"), "tick_rate = 20").cast((tapper, link(50)), (Script::still(), link(0)));
    let shots = stage.play(1200.0).shots(RED);
    let live: Vec<_> =
        shots.iter().map(|shot| Angles::towards(shot.pellets[0].direction)).map(|to| [to.yaw, to.pitch]).collect();
    let plotted = pattern(Path::new("."), "rifle --shots 10 --groups 3000 --aim ads");
    assert_eq!(live.len(), 3000);
    let mean_and_deviation = |hits: &[[f32; 2]], shot: usize, axis: usize| {
        let values: Vec<_> = hits.chunks(10).map(|group| group[shot][axis]).collect();
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        (mean, (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / values.len() as f32).sqrt())
    };
    for (shot, axis) in (0..10).flat_map(|shot| [(shot, 0), (shot, 1)]) {
        let [(mean, deviation), (wanted_mean, wanted)] =
            [&live, &plotted].map(|hits| mean_and_deviation(hits, shot, axis));
        // Four standard errors of 300 groups.
        assert!(
            (mean - wanted_mean).abs() < 0.25 * wanted && (deviation / wanted - 1.0).abs() < 0.25,
            "{shot}, {axis}"
        );
    }
}

/// Red fires once at `point`, down the sights.
fn one_shot(set: Set, point: [f32; 3]) -> Stage {
    let shooter = Script::new(move |now, input| {
        input.look = now.look_at(point.into());
        input.buttons = Buttons::AIM.with(Buttons::FIRE, (0.0..0.02).contains(&now.at_s));
    });
    let mut stage = set.cast((shooter, link(50)), (Script::still(), link(0)));
    stage.play(3.0);
    stage
}

fn damage(stage: &Stage) -> Vec<u16> {
    stage.hits_on(BLUE).iter().map(|hit| hit.damage).collect()
}

#[test]
fn thin_cover_costs_damage_and_other_walls_stop_the_shot() {
    let through = |walls: &[Surface]| {
        let set = walls.iter().zip([3.0, 5.0]).fold(Set::new(10.0, builtin("rifle"), ""), |set, (&surface, z)| {
            set.with_block([-5.0, 0.0, -z], [5.0, 3.0, -z - 0.1], surface)
        });
        damage(&one_shot(set, [0.0, 1.2, -10.0]))
    };
    assert_eq!([through(&[]), through(&[Surface::Clip]), through(&[Surface::Thin])], [[26], [26], [17]]);
    for walls in [&[Surface::Solid][..], &[Surface::Glass], &[Surface::Thin, Surface::ThinGlass]] {
        assert_eq!(through(walls), [0; 0], "{walls:?}");
    }
}

#[test]
fn a_rocket_hurts_less_from_further_off_and_not_through_a_wall() {
    let set = || Set::new(10.0, builtin("launcher"), "");
    let [near, far, beyond] = [1.0, 3.0, 6.0].map(|x| damage(&one_shot(set(), [x, 0.0, -10.0])));
    assert!(near[0] > far[0] + 20 && beyond.is_empty(), "{near:?}, {far:?}, {beyond:?}");
    let shielded = one_shot(set().with_block([0.5, 0.0, -9.0], [0.6, 3.0, -14.0], Surface::Solid), [3.0, 0.0, -10.0]);
    assert!(damage(&shielded).is_empty() && shielded.events().any(|(_, event)| matches!(event, Event::Blast(_))));
}

#[test]
fn a_grenade_bounces_back_off_a_wall_and_waits_for_its_fuse() {
    let set = Set::new(10.0, builtin("grenade"), "").with_block([-9.0, 0.0, -3.0], [9.0, 9.0, -3.01], Surface::Solid);
    let stage = one_shot(set, [0.0, 1.6, -3.0]);
    let blast =
        stage.events().find_map(|(tick, event)| if let Event::Blast(at) = event { Some((tick, *at)) } else { None });
    let (tick, Vec3 { y, z, .. }) = blast.unwrap();
    assert!((stage.ms(tick.end().since(stage.shots(RED)[0].view.moment())) - 2000.0).abs() < 9.0);
    assert!(
        z > -2.5 && (0.0..0.2).contains(&y) && damage(&stage).is_empty() && stage.hits_on(RED).len() == 1,
        "{y}, {z}"
    );
}

#[test]
fn a_hybrid_bullet_is_a_ray_nearby_and_flies_beyond_and_counts_once() {
    for (range_m, is_ray) in [(30.0, true), (100.0, false)] {
        let stage = one_shot(Set::new(range_m, builtin("burst-rifle"), ""), [0.0, 1.2, -range_m]);
        let first_hits = stage.hits_on(BLUE).iter().filter(|hit| hit.shot == 0).count();
        assert_eq!((stage.shots(RED)[0].pellets[0].victim.is_some(), first_hits), (is_ray, 1), "{range_m} m");
    }
}

fn assert_bots_kill_with(dir: &Path, flags: &str) {
    let report = json_in(dir, &format!("simulate --bots 12 --duration 20s --rtt 40ms --replay match {flags} --json"));
    assert!(number(&report["kills"]) > 0.0, "{flags}");
    printed_in(dir, "replay verify match");
}

#[test]
fn bots_kill_with_every_built_in_weapon_and_the_replays_verify() {
    let dir = tempfile::tempdir().unwrap();
    for name in builtin_names().iter().filter(|name| !builtin(name).is_utility()) {
        assert_bots_kill_with(dir.path(), &format!("--weapon {name}"));
    }
}

#[test]
#[ignore = "needs other people's weapon files"]
fn real_weapon_files_get_kills_in_matches_that_verify() {
    let within = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut played = 0;
    for file in within(&real_data("weapon-files")).flat_map(|game| within(&game)) {
        let dir = tempfile::tempdir().unwrap();
        let copy = dir.path().join("guns").join(file.file_name().unwrap());
        fs::create_dir(dir.path().join("guns")).and_then(|()| fs::copy(&file, &copy)).unwrap();
        if crate::command::run_in(dir.path(), &format!("weapon show {}", copy.display())).status.success() {
            assert_bots_kill_with(dir.path(), "--weapons guns");
            played += 1;
        }
    }
    assert_eq!(played, 18);
}
