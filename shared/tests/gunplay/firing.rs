//! Fire modes, reloading and switching.

use crate::shooter::{Shooter, TICK_US, weapon};

const SHELLS: &str = "mode = 'semi'\n[ammo]\nmagazine = 3\nreload_s = 0.5\nshells = { start_s = 0.2, end_s = 0.3 }";

#[test]
fn an_automatic_fires_at_exact_microseconds_from_the_press() {
    let mut shooter = Shooter::new([weapon(0.077, "")]);
    shooter.input.pressed_at_us = Some(1234);
    shooter.input.trigger_held = true;
    shooter.wait_ms(240);
    assert_eq!(shooter.shots.iter().map(|shot| shot.at_us).collect::<Vec<_>>(), [1234, 78_234, 155_234, 232_234]);
    assert_eq!(
        (shooter.shots[3].number, shooter.weapon_state.shots_fired(), shooter.weapon_state.rounds()),
        (3, 4, 196)
    );
}

#[test]
fn a_semi_automatic_fires_once_a_press_even_if_the_press_was_lost() {
    let mut shooter = Shooter::new([weapon(0.1, "mode = 'semi'")]);
    shooter.input.trigger_held = true;
    shooter.wait_ms(1000);
    assert_eq!(shooter.shot_times_ms(), [0]);
}

#[test]
fn a_press_just_too_early_waits_and_an_earlier_one_is_lost() {
    let mut shooter = Shooter::new([weapon(0.2, "mode = 'bolt'\nrechamber_s = 0.3")]);
    for pause_ms in [460, 440, 1000] {
        shooter.tap_and_wait_ms(pause_ms);
    }
    assert_eq!(shooter.shot_times_ms(), [0, 500]);
}

#[test]
fn a_burst_runs_to_its_end_and_then_pauses() {
    let burst = || Shooter::new([weapon(0.06, "mode = 'burst'\nburst_shots = 3\nburst_pause_s = 0.2")]);
    let mut tapped = burst();
    let mut hurried = burst();
    tapped.tap_and_wait_ms(1000);
    hurried.spray(6, TICK_US);
    assert_eq!(tapped.shot_times_ms(), [0, 60, 120]);
    assert_eq!(hurried.shot_times_ms(), [0, 60, 120, 380, 440, 500]);
}

#[test]
fn an_empty_magazine_reloads_by_itself_until_the_reserve_is_gone() {
    let mut shooter =
        Shooter::new([weapon(0.1, "[ammo]\nmagazine = 2\nreserve = 3\nreload_s = 1\nreload_empty_s = 2")]);
    shooter.input.trigger_held = true;
    shooter.wait_ms(10_000);
    assert_eq!(shooter.shot_times_ms(), [0, 100, 2100, 2200, 4200]);
    assert_eq!(
        (shooter.weapon_state.rounds(), shooter.weapon_state.reserve(), shooter.weapon_state.is_reloading()),
        (0, Some(0), false)
    );
}

#[test]
fn asking_reloads_only_a_magazine_that_is_not_full() {
    let mut shooter = Shooter::new([weapon(0.1, "")]);
    shooter.input.reload = true;
    shooter.tap_and_wait_ms(1000);
    assert_eq!((shooter.weapon_state.rounds(), shooter.weapon_state.is_reloading()), (199, true));
    shooter.wait_ms(50);
    assert_eq!((shooter.weapon_state.rounds(), shooter.weapon_state.is_reloading()), (200, false));
}

#[test]
fn shells_load_one_by_one() {
    let mut shooter = Shooter::new([weapon(0.1, SHELLS)]);
    shooter.spray(3, TICK_US);
    let states = [680, 30, 500, 500, 300].map(|pause_ms| {
        shooter.wait_ms(pause_ms);
        (shooter.weapon_state.rounds(), shooter.weapon_state.is_reloading())
    });
    assert_eq!(states, [(0, true), (1, true), (2, true), (3, true), (3, false)]);
}

#[test]
fn a_press_ends_the_loading_after_the_shell_in_hand() {
    let mut shooter = Shooter::new([weapon(0.1, SHELLS)]);
    shooter.spray(4, TICK_US);
    assert_eq!(shooter.shot_times_ms(), [0, 100, 200, 1200]);
}

#[test]
fn switching_takes_the_raise_time_drops_a_reload_and_does_not_work_the_bolt() {
    let mut shooter = Shooter::new([weapon(1.0, "mode = 'bolt'\nrechamber_s = 2"), weapon(0.1, "")]);
    shooter.tap_and_wait_ms(10);
    shooter.input.reload = true;
    shooter.wait_ms(90);
    shooter.input.reload = false;
    shooter.input.slot = 1;
    shooter.step(0);
    shooter.spray(1, TICK_US);
    shooter.input.slot = 0;
    shooter.step(0);
    shooter.spray(1, TICK_US);
    assert_eq!(shooter.shot_times_ms(), [0, 500, 3000]);
    assert_eq!(shooter.weapon_state.rounds(), 198);

    shooter.input.slot = 2;
    shooter.wait_ms(10);
    assert_eq!(shooter.weapon_state.slot(), 0);
}

#[test]
fn the_sights_rise_and_fall_in_their_times_and_slow_the_carrier() {
    let weapon = weapon(0.1, "[handling]\nads_in_s = 0.4\nads_out_s = 0\nmove_scale = 0.8\nads_move_scale = 0.5");
    assert_eq!([0.0, 1.0].map(|share| weapon.move_speed_scale(share)), [0.8, 0.4]);
    let mut shooter = Shooter::new([weapon]);
    shooter.input.aim_down_sights = true;
    shooter.wait_ms(100);
    assert!((shooter.weapon_state.ads_share() - 0.25).abs() < 1e-5);
    shooter.input.aim_down_sights = false;
    shooter.wait_ms(10);
    assert_eq!(shooter.weapon_state.ads_share(), 0.0);
}

#[test]
fn switching_away_and_back_does_not_reset_the_recoil() {
    let rifle = || weapon(0.1, "reset_s = 1\n[handling]\nraise_s = 0.02\n[curves]\npitch_deg = [1, 1, 1, 1, 1, 1]");
    let mut shooter = Shooter::new([rifle(), rifle()]);
    shooter.spray(4, TICK_US);
    for slot in [1, 0] {
        shooter.input.slot = slot;
        shooter.wait_ms(30);
    }
    let mut unswitched = Shooter::new([rifle()]);
    unswitched.spray(4, TICK_US);
    unswitched.wait_ms(60);
    let [next, usual] = [shooter, unswitched].map(|mut it| it.spray(1, TICK_US)[0].offset());
    assert!(next == usual && next.pitch > 3.0, "{next:?} and {usual:?}");
}

#[test]
fn gun_kick_adds_to_curves_and_a_weapon_without_sights_cannot_aim() {
    let curves = "[curves]\npitch_deg = [1, 1, 1]\n";
    let kick = "[kick.ads.gun]\nyaw_dps = [20, 20]\npitch_dps = [0, 0]\naccel_dps2 = 1";
    let third = Shooter::aiming(weapon(0.1, &format!("{curves}{kick}"))).spray(3, TICK_US)[2].offset();
    assert!((third.pitch - 2.0).abs() < 1e-3 && third.yaw > 1.0, "{third:?}");
    assert_eq!(Shooter::aiming(weapon(0.1, "[handling]\nads = false")).weapon_state.ads_share(), 0.0);
}
