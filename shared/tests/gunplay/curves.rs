//! Recoil by curves, and by the spiral.

use boresight_shared::math::Angles;

use crate::shooter::{Shooter, TICK_US, assert_near, weapon};

fn with_curves(curves: &str) -> Shooter {
    Shooter::new([weapon(0.1, &format!("reset_s = 0.3\n[curves]\n{curves}"))])
}

fn pitches(shooter: &Shooter) -> Vec<f32> {
    shooter.shots.iter().map(|shot| shot.offset().pitch).collect()
}

#[test]
fn kicks_add_up_along_keyframes_while_spread_does_not() {
    let mut shooter = with_curves("pitch_deg = [[2, 1], [4, 3]]\nyaw_deg = [0.5, -1]\nspread_deg = [[1, 0], [3, 1]]");
    let shots = shooter.spray(6, TICK_US);
    assert_eq!(pitches(&shooter), [0.0, 1.0, 2.0, 4.0, 7.0, 10.0]);
    assert_eq!(shots[3].offset().yaw, -1.5);
    assert_eq!(shots.iter().map(|shot| shot.cone_deg).collect::<Vec<_>>(), [0.0, 0.5, 1.0, 1.0, 1.0, 1.0]);
}

#[test]
fn after_the_loops_end_comes_its_start() {
    let mut shooter = with_curves("pitch_deg = [1, 2, 3, 4, 9]\nloop_start = 2\nloop_end = 4");
    shooter.spray(10, TICK_US);
    let kicks: Vec<_> = pitches(&shooter).windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert_eq!(kicks, [1.0, 2.0, 3.0, 4.0, 2.0, 3.0, 4.0, 2.0, 3.0]);
}

#[test]
fn tapping_within_the_reset_delay_continues_the_pattern() {
    let mut shooter = with_curves("spread_deg = [1, 2, 3, 4]");
    for pause_ms in [290, 290, 300, 10] {
        shooter.tap_and_wait_ms(pause_ms);
    }
    assert_eq!(shooter.shots.iter().map(|shot| shot.cone_deg).collect::<Vec<_>>(), [1.0, 2.0, 3.0, 1.0]);
}

#[test]
fn at_factor_one_the_bullet_leaves_twice_as_far_out_as_the_crosshair() {
    let mut shooter = with_curves("pitch_deg = [1]\nyaw_deg = [-0.5]\nprojectile_factor = 1");
    shooter.spray(3, TICK_US);
    assert_near(shooter.sights().view, -1.5, 3.0);
    assert_near(shooter.spray(1, TICK_US)[0].offset(), -3.0, 6.0);
}

#[test]
fn static_recoil_stays_and_is_handed_over_to_the_look() {
    let mut shooter = with_curves("pitch_deg = [1]\nprojectile_factor = 1");
    shooter.spray(5, TICK_US);
    for _ in 0..300 {
        shooter.step(TICK_US);
        assert_near(shooter.sights().view + shooter.sights().handed_over, 0.0, 5.0);
    }
    assert_eq!(shooter.sights().pattern, Angles::ZERO);
}

#[test]
fn dynamic_recoil_levels_off_and_returns() {
    let mut shooter = with_curves("pitch_deg = [1]\nrecovery = { per_s = 2 }");
    // Each shot's offset is e^−0.2 times the last one's plus a degree, which tends to 1 / (e^0.2 − 1).
    assert_near(shooter.spray(80, TICK_US)[79].offset(), 0.0, 4.5167);
    shooter.wait_ms(8000);
    assert_eq!((shooter.sights().view, shooter.sights().handed_over), (Angles::ZERO, Angles::ZERO));
}

#[test]
fn a_pull_that_counts_as_recovery_leaves_the_aim_where_it_began() {
    let final_pitch = |counts_pull| {
        let mut shooter =
            with_curves(&format!("pitch_deg = [4]\nrecovery = {{ speed_dps = 5, counts_pull = {counts_pull} }}"));
        shooter.input.turn = Angles::new(0.0, -0.3);
        shooter.tap_and_wait_ms(100);
        shooter.input.turn = Angles::ZERO;
        shooter.wait_ms(4000);
        Angles::new(0.0, -3.0) + shooter.sights().handed_over + shooter.sights().view
    };
    assert_near(final_pitch(true), 0.0, 0.0);
    assert_near(final_pitch(false), 0.0, -3.0);
}

#[test]
fn jitter_is_the_random_part() {
    let shot = with_curves("pitch_deg = [1]\njitter_deg = [0.3, 0.3]\nprojectile_factor = 0.5").spray(5, TICK_US)[4];
    assert_near(shot.pattern, 0.0, 6.0);
    assert!((0.01..2.6).contains(&shot.random.size()));
}

#[test]
fn firing_another_weapon_does_not_jolt_the_camera() {
    let slow_return = "[kick.hip]\nview = { pitch_dps = [40, 40], centre_dps2 = 100 }";
    let mut shooter = Shooter::new([weapon(0.1, slow_return), weapon(0.1, "[curves]")]);
    shooter.tap_and_wait_ms(10);
    shooter.input.slot = 1;
    shooter.wait_ms(500);
    let before = shooter.sights().view;
    shooter.tap_and_wait_ms(10);
    assert!(before.pitch > 5.0 && shooter.shots.len() == 2);
    assert_near(shooter.sights().view, before.yaw, before.pitch);
}

const SPIRAL: &str = "[spiral]\ndirections = [[0, 1], [-1, 1]]\nstart_deg = 1\ngrowth_deg = 1\ngrowth_deg_per_mps = 1";

#[test]
fn the_spirals_amplitudes_are_the_square_roots() {
    let shots = Shooter::new([weapon(0.1, SPIRAL)]).spray(4, TICK_US);
    let root_2 = 2.0_f32.sqrt();
    let root_3 = 3.0_f32.sqrt();
    assert_near(shots[0].offset(), 0.0, 0.0);
    assert_near(shots[1].offset(), 0.0, root_2);
    assert_near(shots[2].offset(), -root_3, root_2 + root_3);
    assert_near(shots[3].offset(), -root_3, root_2 + root_3 + 2.0);

    let mut moving = Shooter::new([weapon(0.1, SPIRAL)]);
    moving.input.speed_mps = 2.0;
    assert_near(moving.spray(2, TICK_US)[1].offset(), 0.0, 10.0_f32.sqrt());
}

#[test]
fn when_firing_ends_the_spiral_resets_and_the_camera_eases_back() {
    let mut shooter = Shooter::new([weapon(0.1, &format!("{SPIRAL}\ncamera_share = 0.25"))]);
    let first = shooter.spray(5, TICK_US);
    let firing = shooter.sights();
    assert_near(firing.view * 4.0, firing.gun.yaw, firing.gun.pitch);
    shooter.wait_ms(300);
    assert_eq!(shooter.sights().gun, Angles::ZERO);
    assert!((0.3..0.9).contains(&(shooter.sights().view.pitch / firing.view.pitch)));
    shooter.wait_ms(2000);
    assert_eq!(shooter.spray(5, TICK_US)[4].offset(), first[4].offset());
}
