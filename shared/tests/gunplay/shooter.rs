//! One player with a loadout, and weapons made from a few lines of TOML.

use std::sync::Arc;

use boresight_shared::ids::PlayerId;
use boresight_shared::math::Angles;
use boresight_shared::rng::Seed;
use boresight_shared::weapon::Weapon;
use boresight_shared::weapon_state::{ShotFired, Sights, WeaponContext, WeaponInput, WeaponState};

pub const TICK_US: u32 = 10_000;

/// The text of a plain automatic weapon, with `tables` after it. Lines before the first table go into `[fire]`.
pub fn weapon_text(time_s: f32, tables: &str) -> String {
    let ammo = if tables.contains("[ammo]") { "" } else { "ammo = { magazine = 200, reload_s = 1 }" };
    format!("name = 'test'\n{ammo}\ndamage.near = 10\n[fire]\ntime_s = {time_s}\n{tables}")
}

pub fn weapon(time_s: f32, tables: &str) -> Weapon {
    Weapon::from_toml(&weapon_text(time_s, tables)).unwrap()
}

#[track_caller]
pub fn assert_near(actual: Angles, yaw: f32, pitch: f32) {
    assert!((actual - Angles::new(yaw, pitch)).size() < 2e-3, "{actual:?} is not at yaw {yaw}, pitch {pitch}");
}

pub struct Shooter {
    pub loadout: Vec<Arc<Weapon>>,
    pub weapon_state: WeaponState,
    pub seed: Seed,
    /// What holds until it is changed. A press lasts for one step.
    pub input: WeaponInput,
    pub now_us: u32,
    /// Every shot so far, with `at_us` counted from the spawn.
    pub shots: Vec<ShotFired>,
}

impl Shooter {
    pub fn new(loadout: impl IntoIterator<Item = Weapon>) -> Self {
        let loadout: Vec<_> = loadout.into_iter().map(Arc::new).collect();
        let weapon_state = WeaponState::new(&loadout, 0);
        Self {
            loadout,
            weapon_state,
            seed: Seed::from_number(1),
            input: WeaponInput::default(),
            now_us: 0,
            shots: Vec::new(),
        }
    }

    /// With the sights fully up.
    pub fn aiming(weapon: Weapon) -> Self {
        let mut shooter = Self::new([weapon]);
        shooter.input.aim_down_sights = true;
        shooter.step(1_000_000);
        shooter
    }

    pub fn step(&mut self, duration_us: u32) {
        let context = WeaponContext { loadout: &self.loadout, player: PlayerId(0), recoil_seed: &self.seed };
        self.weapon_state.step(&context, &WeaponInput { duration_us, ..self.input }, |shot| {
            self.shots.push(ShotFired { at_us: self.now_us + shot.at_us, ..shot });
        });
        self.input.pressed_at_us = None;
        self.now_us += duration_us;
    }

    pub fn wait_ms(&mut self, milliseconds: u32) {
        for _ in 0..milliseconds * 1000 / TICK_US {
            self.step(TICK_US);
        }
    }

    /// Presses and releases the trigger at the start of the next step.
    pub fn tap_and_wait_ms(&mut self, milliseconds: u32) {
        self.input.pressed_at_us = Some(0);
        self.wait_ms(milliseconds);
    }

    /// Fires as fast as the weapon can, in steps of `step_us`, and returns those shots.
    pub fn spray(&mut self, shots: usize, step_us: u32) -> Vec<ShotFired> {
        let before = self.shots.len();
        let automatic = self.loadout[usize::from(self.weapon_state.slot())].is_automatic();
        let start_us = self.now_us;
        while self.shots.len() < before + shots {
            assert!(self.now_us - start_us < 200_000_000, "the weapon has stopped firing");
            self.input.trigger_held = automatic;
            self.input.pressed_at_us = (!automatic).then_some(0);
            self.step(step_us);
        }
        self.input.trigger_held = false;
        self.shots[before..before + shots].to_vec()
    }

    pub fn sights(&self) -> Sights {
        self.weapon_state.sights(&WeaponContext {
            loadout: &self.loadout,
            player: PlayerId(0),
            recoil_seed: &self.seed,
        })
    }

    pub fn flinch(&mut self, push: Angles) {
        self.weapon_state
            .flinch(&WeaponContext { loadout: &self.loadout, player: PlayerId(0), recoil_seed: &self.seed }, push);
    }

    pub fn shot_times_ms(&self) -> Vec<u32> {
        self.shots.iter().map(|shot| shot.at_us / 1000).collect()
    }
}
