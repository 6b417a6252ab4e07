//! View kick and gun kick, against reference figures from an independent solver and against their rules.

use boresight_shared::math::{Angles, Limit};
use boresight_shared::weapon::Weapon;
use boresight_shared::weapon_state::WeaponState;
use proptest::prelude::*;

use crate::shooter::{Shooter, TICK_US, assert_near, weapon};

const GROUPS: u32 = 20_000;
const A_VIEW: &str = "view = { yaw_dps = [-40, 40], pitch_dps = [-20, 50], centre_dps2 = 1350 }";
const B_VIEW: &str = "view = { yaw_dps = [-20, 20], pitch_dps = [35, 50], centre_dps2 = 1400 }";
const B_GUN: &str = "[kick.ads.gun]\nyaw_dps = [-40, 60]\npitch_dps = [40, 45]\naccel_dps2 = 500\n\
    speed_max_dps = 2000\nspeed_decay_per_s = 30\nstatic_decay_dps2 = 10\nyaw_max_deg = 5\npitch_max_deg = 5";

fn aimed(time_s: f32, kick: &str) -> Weapon {
    weapon(time_s, &format!("[kick.ads]\n{kick}"))
}

/// Twelve shots of each group.
fn groups(weapon: Weapon) -> Vec<Vec<Angles>> {
    let mut shooter = Shooter::aiming(weapon);
    let group = |group| {
        shooter.weapon_state = WeaponState::new(&shooter.loadout, group * 16);
        shooter.now_us = 0;
        shooter.shots = Vec::new();
        shooter.step(1_000_000);
        shooter.spray(12, 200_000).iter().map(|shot| shot.offset()).collect()
    };
    (0..GROUPS).map(group).collect()
}

/// The figures are the mean and deviation of shot 2's pitch, shot 12's pitch and shot 12's yaw.
#[track_caller]
fn assert_reference(weapon: Weapon, figures: [(f64, f64); 3], percent_below: f64) {
    let groups = groups(weapon);
    let columns: [fn(&Vec<Angles>) -> f32; 3] = [|it| it[1].pitch, |it| it[11].pitch, |it| it[11].yaw];
    for (column, (reference_mean, reference_deviation)) in columns.into_iter().zip(figures) {
        let values = || groups.iter().map(|group| f64::from(column(group)));
        let mean = values().sum::<f64>() / f64::from(GROUPS);
        let deviation = (values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / f64::from(GROUPS)).sqrt();
        // The reference is rounded to two places, and both sides are samples: three standard errors of the difference.
        let allowed = 0.005 + 3.0 * deviation * (2.0 / f64::from(GROUPS)).sqrt();
        assert!((mean - reference_mean).abs() <= allowed, "mean {mean}, not {reference_mean}");
        assert!((deviation - reference_deviation).abs() <= allowed, "deviation {deviation}, not {reference_deviation}");
    }
    let below = groups.iter().filter(|group| group[11].pitch < 0.0).count() as f64 * 100.0 / f64::from(GROUPS);
    assert!((below - percent_below).abs() <= 2.0, "{below}% below the horizontal, not {percent_below}%");
}

#[test]
fn reference_weapon_a_has_its_figures() {
    assert_reference(aimed(0.077, A_VIEW), [(0.16, 0.25), (0.91, 0.81), (0.0, 0.29)], 0.0);
    assert_reference(aimed(0.077, &A_VIEW.replace("-20", "0")), [(0.22, 0.27), (1.91, 0.99), (0.0, 0.29)], 0.0);
}

#[test]
fn reference_weapon_b_has_its_figures() {
    assert_reference(aimed(0.067, &format!("{B_VIEW}\n{B_GUN}")), [(1.19, 0.15), (10.26, 0.5), (0.26, 0.58)], 0.0);
    assert_reference(aimed(0.067, B_VIEW), [(0.59, 0.14), (6.52, 0.47), (0.0, 0.0)], 0.0);
}

#[test]
fn the_gun_kick_of_reference_weapon_b_has_its_figures_under_each_change() {
    let changed = |from, to| aimed(0.067, &B_GUN.replace(from, to));
    assert_reference(aimed(0.067, B_GUN), [(0.59, 0.04), (3.74, 0.16), (0.27, 0.58)], 0.0);
    assert_reference(changed("[40, 45]", "[0, 45]"), [(0.17, 0.22), (0.19, 0.27), (0.27, 0.58)], 8.0);
    assert_reference(changed("per_s = 30", "per_s = 45"), [(0.39, 0.03), (2.48, 0.11), (0.18, 0.36)], 0.0);
    assert_reference(changed("per_s = 30", "per_s = 15"), [(0.97, 0.06), (4.54, 0.15), (0.5, 1.2)], 0.0);
    assert_reference(changed("dps2 = 10", "dps2 = 0"), [(0.59, 0.04), (3.64, 0.16), (0.26, 0.57)], 0.0);
    assert_reference(changed("dps2 = 10", "dps2 = 30"), [(0.6, 0.04), (3.94, 0.15), (0.28, 0.59)], 0.0);
    let undamped = B_GUN.replace("= 500", "= 1400").replace("= 30", "= 0").replace("= 10", "= 0");
    assert_reference(aimed(0.067, &undamped), [(-0.23, 0.06), (-0.08, 0.38), (0.21, 2.25)], 65.0);
}

#[test]
fn reference_weapon_a_recentres_as_its_critical_velocity_says_and_never_shoots_low() {
    let weapon = aimed(0.077, A_VIEW);
    let view = weapon.spec().kick.unwrap().ads.view.unwrap();
    assert!((view.critical_velocity_dps(0.077) - 20.79).abs() < 0.005);
    let [yaw_chance, pitch_chance] = view.recentre_chances(0.077, 1.0);
    assert!((pitch_chance - 0.58).abs() < 0.005);

    let groups = groups(weapon);
    let share = |centred: fn(Angles) -> bool| groups.iter().filter(|it| centred(it[1])).count() as f32 / GROUPS as f32;
    assert!((share(|shot| shot.pitch == 0.0) - pitch_chance).abs() < 0.012);
    assert!((share(|shot| shot == Angles::ZERO) - yaw_chance * pitch_chance).abs() < 0.012);
    assert!(groups.iter().flatten().all(|shot| shot.pitch >= 0.0));
}

#[test]
fn roll_is_half_the_yaw_velocity_and_goes_on_after_yaw_has_met_its_bound() {
    let mut shooter = Shooter::aiming(aimed(1.0, "view = { yaw_dps = [200, 200], centre_dps2 = 100 }"));
    shooter.tap_and_wait_ms(40);
    assert_near(shooter.sights().view, 7.92, 0.0);
    assert!((shooter.sights().roll_deg - 3.92).abs() < 1e-3);
    shooter.wait_ms(60);
    assert!((9.9..10.0).contains(&shooter.sights().view.yaw));
    assert!((shooter.sights().roll_deg - 9.5).abs() < 1e-3);
    shooter.wait_ms(2000);
    assert_eq!((shooter.sights().view, shooter.sights().roll_deg), (Angles::ZERO, 0.0));
}

#[test]
fn gun_kick_from_the_hip_shows_but_moves_no_shot() {
    let mut shooter = Shooter::new([weapon(0.067, &B_GUN.replace("ads", "hip"))]);
    assert!(shooter.spray(6, TICK_US).iter().all(|shot| shot.offset() == Angles::ZERO));
    assert!(shooter.sights().gun.pitch > 1.0);
}

#[test]
fn reduced_kick_softens_the_first_shots_of_each_pull() {
    let kick = "view = { pitch_dps = [10, 10], centre_dps2 = 0 }\nreduced = { shots = 2, scale = 0.5 }";
    let mut shooter = Shooter::aiming(aimed(0.1, kick));
    for _ in 0..2 {
        let shots = shooter.spray(4, TICK_US);
        let climbs: Vec<_> = shots.windows(2).map(|pair| pair[1].offset() - pair[0].offset()).collect();
        for (climb, pitch) in climbs.into_iter().zip([0.5, 0.5, 1.0]) {
            assert_near(climb, 0.0, pitch);
        }
        shooter.wait_ms(100);
    }
}

#[test]
fn the_pattern_part_is_the_kick_of_mean_draws() {
    let random = Shooter::aiming(aimed(0.067, B_VIEW)).spray(8, TICK_US);
    let mean = "view = { pitch_dps = [42.5, 42.5], centre_dps2 = 1400 }";
    for (random, mean) in random.iter().zip(Shooter::aiming(aimed(0.067, mean)).spray(8, TICK_US)) {
        assert_near(random.pattern, 0.0, mean.offset().pitch);
        assert_eq!(mean.random, Angles::ZERO);
    }
    assert!(random.iter().any(|shot| shot.random.size() > 0.1));
}

#[test]
fn visual_recoil_jumps_at_a_shot_and_falls_to_zero() {
    let mut shooter = Shooter::new([weapon(1.0, "[visual_recoil]\nhip = 2\nduration_s = 0.2")]);
    assert_eq!(shooter.sights().visual_recoil, 0.0);
    shooter.tap_and_wait_ms(100);
    assert!((shooter.sights().visual_recoil - 0.5).abs() < 1e-4);
    shooter.wait_ms(110);
    assert_eq!((shooter.sights().visual_recoil, shooter.sights().pattern), (0.0, Angles::ZERO));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn gun_kick_follows_its_rules_taken_in_tiny_steps(
        kick in -150.0..150.0_f64,
        accel in 50.0..1500.0_f64,
        drag in prop_oneof![Just(0.0), 0.0..100.0],
        static_decay in 0.0..200.0_f64,
        bound in 0.5..8.0_f64,
    ) {
        const STEP_S: f64 = 1e-6;
        let gun = format!(
            "gun = {{ pitch_dps = [{kick}, {kick}], accel_dps2 = {accel}, speed_decay_per_s = {drag}, \
             static_decay_dps2 = {static_decay}, pitch_max_deg = {bound} }}"
        );
        let mut shooter = Shooter::aiming(aimed(1.0, &gun));
        shooter.input.pressed_at_us = Some(0);
        let (mut angle, mut velocity) = (0.0_f64, kick);
        for _ in 0..30 {
            shooter.step(TICK_US);
            for _ in 0..TICK_US {
                let pull = if angle * velocity > 0.0 { accel } else { (accel - static_decay).at_least(0.0) };
                velocity -= (pull * angle.signum() + drag * velocity) * STEP_S;
                angle += velocity * STEP_S;
                if angle.abs() > bound {
                    (angle, velocity) = (angle.clamp(-bound, bound), 0.0);
                }
                if angle.abs() < 0.25 && velocity.abs() < 1.0 {
                    (angle, velocity) = (0.0, 0.0);
                }
            }
            let solved = f64::from(shooter.sights().gun.pitch);
            prop_assert!((solved - angle).abs() < 0.01, "{solved} against {angle} at {} µs", shooter.now_us);
        }
    }
}
