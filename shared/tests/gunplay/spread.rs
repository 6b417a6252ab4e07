//! Spread, bloom, sway, bob and flinch.

use boresight_shared::ids::PlayerId;
use boresight_shared::math::Angles;
use boresight_shared::rng::Seed;
use boresight_shared::spread::ShotSeed;

use crate::shooter::{Shooter, TICK_US, assert_near, weapon};

#[track_caller]
fn assert_cone(shooter: &Shooter, expected_deg: f32) {
    let cone_deg = shooter.sights().cone_deg;
    assert!((cone_deg - expected_deg).abs() < 1e-3, "the cone is {cone_deg}, not {expected_deg}");
}

#[test]
fn pellets_fill_the_cone_evenly_and_each_has_its_own_draw() {
    let seeds = (0..2500).map(|shot| ShotSeed::draw(&Seed::from_number(3), PlayerId(1), shot));
    let hits: Vec<_> = seeds.flat_map(|seed| (0..8).map(move |pellet| seed.offset(pellet, 2.0))).collect();
    let share = |test: fn(&&Angles) -> bool| hits.iter().filter(test).count() as f32 / hits.len() as f32;
    assert_eq!(share(|hit| hit.size() <= 2.0001), 1.0);
    assert!((share(|hit| hit.size() < 1.0) - 0.25).abs() < 0.01);
    assert!((share(|hit| hit.yaw > 0.0 && hit.pitch > 0.0) - 0.25).abs() < 0.01);
    assert!(hits.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn the_cone_follows_the_first_shot_the_stance_the_speed_and_the_air() {
    let spread = "[spread]\nair_deg = 5\nhip = { first_shot_deg = 1, least_deg = 2, crouched_scale = 0.5 }\n\
        ads = { least_deg = 0.1 }\nmoving = { threshold_mps = 3.8, deg_per_mps = 2 }";
    let mut shooter = Shooter::new([weapon(0.1, spread)]);
    assert_eq!(shooter.spray(2, TICK_US).iter().map(|shot| shot.cone_deg).collect::<Vec<_>>(), [1.0, 2.0]);
    for (speed_mps, crouched, airborne, aim_down_sights, cone_deg) in [
        (3.8, false, false, false, 1.0),
        (4.8, false, false, false, 3.0),
        (0.0, true, false, false, 0.5),
        (0.0, false, true, false, 6.0),
        (0.0, false, false, true, 0.1),
    ] {
        let input = &mut shooter.input;
        input.speed_mps = speed_mps;
        input.crouched = crouched;
        input.airborne = airborne;
        input.aim_down_sights = aim_down_sights;
        shooter.wait_ms(500);
        assert_cone(&shooter, cone_deg);
    }
}

#[test]
fn bloom_grows_with_shots_moving_and_turning_and_decays() {
    let spread = "[spread]\nhip = { least_deg = 1, greatest_deg = 11 }\n\
        bloom = { per_shot = 0.5, per_m = 0.5, per_deg = 0.02, decay_per_s = 1 }";
    let mut shooter = Shooter::new([weapon(0.1, spread)]);
    shooter.tap_and_wait_ms(200);
    assert_cone(&shooter, 4.0);
    shooter.input.speed_mps = 4.0;
    shooter.wait_ms(200);
    assert_cone(&shooter, 6.0);
    shooter.input.speed_mps = 0.0;
    shooter.input.turn = Angles::new(1.0, 0.0);
    shooter.wait_ms(200);
    assert_cone(&shooter, 8.0);
    shooter.wait_ms(1000);
    assert_cone(&shooter, 11.0);
    shooter.input.turn = Angles::ZERO;
    shooter.wait_ms(1100);
    assert_cone(&shooter, 1.0);
}

#[test]
fn sway_is_two_sines_in_ads_and_nothing_from_the_hip() {
    let swaying = weapon(0.1, "[sway]\namount_deg = 2\nfrequency_hz = 0.25");
    let mut shooter = Shooter::aiming(swaying.clone());
    assert_near(shooter.sights().view, 1.782, 2.0);
    assert_near(shooter.spray(1, TICK_US)[0].pattern, 1.782, 2.0);
    assert_eq!(Shooter::new([swaying]).spray(5, TICK_US)[4].offset(), Angles::ZERO);
}

#[test]
fn bob_moves_the_sights_only_while_walking_in_ads() {
    let mut shooter = Shooter::aiming(weapon(0.1, "[bob]\nyaw_deg = 1\npitch_deg = 0.5\nstride_m = 2.4"));
    assert_eq!(shooter.sights().gun, Angles::ZERO);
    shooter.input.speed_mps = 3.0;
    shooter.wait_ms(100);
    assert_near(shooter.sights().gun, 0.5_f32.sqrt(), 0.5);
    assert_eq!((shooter.sights().pattern, shooter.sights().view), (shooter.sights().gun, Angles::ZERO));
    shooter.input.aim_down_sights = false;
    shooter.wait_ms(250);
    assert_eq!(shooter.sights().gun, Angles::ZERO);
}

#[test]
fn flinch_moves_the_view_and_the_shots_within_a_bound_and_recovers() {
    let mut shooter = Shooter::new([weapon(0.1, "[handling]\nflinch_scale = 0.5")]);
    shooter.flinch(Angles::new(2.0, 4.0));
    assert_near(shooter.sights().view, 1.0, 2.0);
    assert_near(shooter.spray(1, TICK_US)[0].flinch, 1.0, 2.0);
    shooter.flinch(Angles::new(0.0, 1000.0));
    assert!((shooter.sights().flinch.size() - 10.0).abs() < 1e-3);
    shooter.wait_ms(2000);
    assert_eq!(shooter.sights().view, Angles::ZERO);
}
