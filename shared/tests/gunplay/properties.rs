//! What must hold for every weapon, every input and every state.

use boresight_shared::math::Angles;
use boresight_shared::weapon::{Weapon, builtin};
use boresight_shared::weapon_state::{MAX_SHOTS_PER_STEP, WeaponInput, WeaponState};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};

use crate::files::FORMAT_1;
use crate::shooter::{Shooter, TICK_US, weapon};

fn arsenal() -> Vec<Weapon> {
    let fastest = ["", "mode = 'semi'", "mode = 'burst'\nburst_shots = 2"].map(|mode| weapon(0.01, mode));
    builtin().into_iter().chain(fastest).collect()
}

/// A smoke or a flash runs out after a few throws.
fn at_most_all(weapon: &Weapon, shots: usize) -> usize {
    let reserve = weapon.spec().ammo.reserve;
    reserve.map_or(shots, |reserve| shots.min(usize::from(weapon.magazine()) + reserve as usize))
}

fn inputs() -> impl Strategy<Value = Vec<WeaponInput>> {
    let keys = (proptest::option::of(0..60_000_u32), any::<[bool; 4]>(), proptest::bool::weighted(0.02));
    let input = (7812..=50_000_u32, keys, 0.0..8.0_f32, -5.0..5.0_f32).prop_map(
        |(
            duration_us,
            (pressed_at_us, [trigger_held, aim_down_sights, crouched, airborne], reload),
            speed_mps,
            turn,
        )| {
            let turn = Angles::new(turn, -turn.abs());
            WeaponInput {
                duration_us,
                pressed_at_us,
                trigger_held,
                aim_down_sights,
                reload,
                slot: 0,
                speed_mps,
                crouched,
                airborne,
                turn,
            }
        },
    );
    let stretch = (0..3_u8, proptest::collection::vec(input, 1..60));
    let with_slot =
        |(slot, inputs): (u8, Vec<WeaponInput>)| inputs.into_iter().map(move |it| WeaponInput { slot, ..it });
    proptest::collection::vec(stretch, 1..6).prop_map(move |all| all.into_iter().flat_map(with_slot).collect())
}

fn encode(weapon_state: &WeaponState) -> Vec<u8> {
    bincode::serde::encode_to_vec(weapon_state, bincode::config::standard()).unwrap()
}

#[test]
fn every_weapon_fires_the_same_at_20_64_and_128_hz() {
    for weapon in arsenal() {
        let spray = |step_us| {
            let mut shooter = Shooter::aiming(weapon.clone());
            shooter.input.speed_mps = 4.0;
            shooter.spray(at_most_all(&weapon, usize::from(weapon.magazine()).max(10)), step_us)
        };
        let fine = spray(7812);
        for (fine, coarse) in [15_625, 50_000].into_iter().flat_map(|step_us| fine.iter().zip(spray(step_us))) {
            assert_eq!(fine.at_us, coarse.at_us, "{}", weapon.name());
            assert!((fine.offset() - coarse.offset()).size() < 1e-3, "{}: {fine:?}, {coarse:?}", weapon.name());
            assert!((fine.cone_deg - coarse.cone_deg).abs() < 1e-3, "{}: {fine:?}, {coarse:?}", weapon.name());
        }
    }
}

#[test]
fn weapon_state_is_small_on_the_wire() {
    let mut shooter = Shooter::new(builtin().into_iter().take(4));
    assert!(encode(&shooter.weapon_state).len() <= 80);
    shooter.spray(10, TICK_US);
    assert!(encode(&shooter.weapon_state).len() <= 170);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn no_presses_and_no_switches_beat_the_rate_of_fire(loadout in subsequence(arsenal(), 2), inputs in inputs()) {
        let mut shooter = Shooter::new(loadout.clone());
        for input in inputs {
            shooter.input = input;
            shooter.step(input.duration_us);
        }
        for (weapon, slot) in loadout.iter().zip(0..) {
            let times_us: Vec<_> = shooter.shots.iter().filter(|shot| shot.slot == slot).map(|shot| shot.at_us).collect();
            prop_assert!(times_us.windows(2).all(|pair| pair[1] - pair[0] >= weapon.wait_after_shot_us(false)));
        }
        prop_assert!(shooter.shots.iter().zip(0..).all(|(shot, number)| shot.number == number));
        prop_assert!(shooter.shots.iter().all(|shot| (shot.offset().size() + shot.cone_deg).is_finite()));
    }

    #[test]
    fn a_damaged_state_still_steps(
        weapon in select(arsenal()),
        damage in proptest::collection::vec((any::<Index>(), prop_oneof![Just(0xFF_u8), Just(0x7F), any::<u8>()]), 1..8),
        inputs in inputs(),
    ) {
        let shots = at_most_all(&weapon, 3);
        let mut shooter = Shooter::aiming(weapon);
        shooter.spray(shots, TICK_US);
        let mut bytes = encode(&shooter.weapon_state);
        for (index, byte) in damage {
            let before = std::mem::replace(index.get_mut(&mut bytes), byte);
            match bincode::serde::decode_from_slice(&bytes, bincode::config::standard()) {
                Ok((weapon_state, _)) => shooter.weapon_state = weapon_state,
                Err(_) => *index.get_mut(&mut bytes) = before,
            }
        }
        for input in inputs {
            shooter.sights();
            shooter.shots.clear();
            shooter.input = input;
            shooter.step(input.duration_us);
            prop_assert!(shooter.shots.len() <= MAX_SHOTS_PER_STEP);
        }
    }

    #[test]
    fn any_value_in_a_file_is_refused_or_gives_a_weapon_that_works_and_survives_writing(
        text in select(builtin().iter().map(Weapon::to_toml).chain([FORMAT_1.to_owned()]).collect::<Vec<_>>()),
        place in any::<Index>(),
        value in prop_oneof![select(vec![0.0, -0.0, 1e-30, 1e6, f32::NAN, f32::INFINITY]), -100.0..100.0_f32, 0.0..1.0_f32],
    ) {
        let is_number = |letter: char| letter.is_ascii_digit() || letter == '.';
        let starts: Vec<_> = text.match_indices("= ").map(|(at, _)| at + 2).filter(|&at| text[at..].starts_with(is_number)).collect();
        let (before, rest) = text.split_at(*place.get(&starts));
        let changed = format!("{before}{}{}", format!("{value:?}").to_lowercase(), rest.trim_start_matches(is_number));
        match Weapon::from_toml(&changed) {
            Ok(weapon) => {
                prop_assert_eq!(&Weapon::from_toml(&weapon.to_toml()).unwrap(), &weapon);
                let count = at_most_all(&weapon, 3);
                let shots = Shooter::aiming(weapon).spray(count, 50_000);
                prop_assert!(shots.iter().all(|shot| (shot.offset().size() + shot.cone_deg).is_finite()));
            }
            Err(error) => prop_assert!(error.line.is_some(), "{error}"),
        }
    }
}
