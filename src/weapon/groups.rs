//! Fires groups of shots from rest, tick by tick, as a player who never moves the mouse would.

use std::sync::Arc;

use boresight_shared::ids::PlayerId;
use boresight_shared::math::{Angles, Limit};
use boresight_shared::recoil::Curve;
use boresight_shared::rng::Seed;
use boresight_shared::spread::{ShotSeed, Spread};
use boresight_shared::weapon::Weapon;
use boresight_shared::weapon_state::{WeaponContext, WeaponInput, WeaponState};

use super::TickRate;

const SHOOTER: PlayerId = PlayerId(0);
/// Long enough for the sights to come up and for bloom to settle, whatever the weapon.
const SETTLE_US: u32 = 60_000_000;
/// Groups begin at different times within this, so that they sample sway and bob.
const START_WINDOW_US: usize = 60_000_000;

/// One cause of a shot's offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Layer {
    ViewKick,
    GunKick,
    Curves,
    Spiral,
    Sway,
    Bob,
    Spread,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Self::ViewKick => "view kick",
            Self::GunKick => "gun kick",
            Self::Curves => "curves",
            Self::Spiral => "spiral",
            Self::Sway => "sway",
            Self::Bob => "bob",
            Self::Spread => "spread",
        }
    }
}

/// The same weapon, without the layers that are not listed.
pub fn with_only(weapon: &Weapon, layers: &[Layer]) -> Weapon {
    let has = |layer| layers.contains(&layer);
    let mut spec = weapon.spec().clone();
    for stance in spec.kick.iter_mut().flat_map(|kick| [&mut kick.hip, &mut kick.ads]) {
        stance.view = stance.view.filter(|_| has(Layer::ViewKick));
        stance.gun = stance.gun.filter(|_| has(Layer::GunKick));
    }
    // The curves table holds the spread curve too, so it is silenced and not removed.
    if let Some(curves) = &mut spec.curves {
        let silence = |curve: &mut Curve| *curve = (0..curve.last_shot()).map(|_| 0.0).collect();
        if !has(Layer::Curves) {
            silence(&mut curves.yaw_deg);
            silence(&mut curves.pitch_deg);
            curves.origin_deg = [0.0; 2];
            curves.jitter_deg = [0.0; 2];
        }
        if !has(Layer::Spread) {
            silence(&mut curves.spread_deg);
        }
    }
    spec.spiral = spec.spiral.filter(|_| has(Layer::Spiral));
    spec.sway = spec.sway.filter(|_| has(Layer::Sway));
    spec.bob = spec.bob.filter(|_| has(Layer::Bob));
    if !has(Layer::Spread) {
        spec.spread = Spread::default();
        spec.fire.pellets = 1;
    }
    Weapon::new(spec).expect("taking layers out of a weapon leaves it valid")
}

/// How the shooter stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    pub aimed: bool,
    pub speed_mps: f32,
    pub crouched: bool,
    pub airborne: bool,
}

/// One shot of a group.
#[derive(Clone, Copy, Debug)]
pub struct GroupShot {
    /// From the first press of the trigger.
    pub time_us: u64,
    /// The middle of its spread, from the first aim.
    pub aim: Angles,
    pub cone_deg: f32,
    spread: ShotSeed,
    pellets: u8,
}

impl GroupShot {
    /// Where each pellet lands, from the first aim.
    pub fn hits(self) -> impl Iterator<Item = Angles> {
        (0..self.pellets).map(move |pellet| self.aim + self.spread.offset(pellet, self.cone_deg))
    }
}

/// A weapon on the bench.
pub struct Bench {
    loadout: [Arc<Weapon>; 1],
    stance: Stance,
    tick_rate: TickRate,
    seed: Seed,
}

impl Bench {
    pub fn new(weapon: Weapon, stance: Stance, tick_rate: TickRate, seed: u64) -> Self {
        Self { loadout: [Arc::new(weapon)], stance, tick_rate, seed: Seed::from_number(seed) }
    }

    /// Fires as fast as the weapon can, reloading when it must. The group is short if the ammunition runs out.
    pub fn fire_group(&self, group: u32, shots: usize) -> Vec<GroupShot> {
        let seed = self.seed.derive(group);
        let context = WeaponContext { loadout: &self.loadout, player: SHOOTER, recoil_seed: &seed };
        let weapon = &self.loadout[0];
        let Stance { aimed, speed_mps, crouched, airborne } = self.stance;
        let idle = WeaponInput { aim_down_sights: aimed, speed_mps, crouched, airborne, ..WeaponInput::default() };
        let mut weapon_state = WeaponState::new(&self.loadout, 0);
        for duration_us in [SETTLE_US, seed.stream().below(START_WINDOW_US) as u32] {
            weapon_state.step(&context, &WeaponInput { duration_us, ..idle }, |_| {});
        }

        let mut burst = Vec::with_capacity(shots);
        for tick in 0.. {
            if burst.len() >= shots || (weapon_state.rounds() == 0 && weapon_state.reserve() == Some(0)) {
                break;
            }
            let start_us = self.tick_rate.start_us(tick);
            let input = WeaponInput {
                duration_us: (self.tick_rate.start_us(tick + 1) - start_us) as u32,
                pressed_at_us: (tick == 0 || !weapon.is_automatic()).then_some(0),
                trigger_held: weapon.is_automatic(),
                ..idle
            };
            let look = weapon_state.handed_over();
            weapon_state.step(&context, &input, |fired| {
                burst.push(GroupShot {
                    time_us: start_us + u64::from(fired.at_us),
                    aim: look + fired.offset(),
                    cone_deg: fired.cone_deg,
                    spread: ShotSeed::draw(&seed, SHOOTER, fired.number),
                    pellets: weapon.pellets(),
                });
            });
        }
        burst.truncate(shots);
        burst
    }
}

/// Where one shot of the groups lands, on average.
#[derive(Clone, Debug, Default)]
pub struct ShotSummary {
    pub time_s: f64,
    pub cone_deg: f32,
    /// The middle of the spread, as `[yaw, pitch]`.
    pub aim: [RunningStats; 2],
    /// The hits, as `[yaw, pitch]`.
    pub hits: [RunningStats; 2],
}

impl ShotSummary {
    pub fn add(&mut self, shot: GroupShot) {
        self.time_s = shot.time_us as f64 / 1e6;
        self.cone_deg = shot.cone_deg;
        let add = |[yaw, pitch]: &mut [RunningStats; 2], angles: Angles| {
            yaw.add(angles.yaw.into());
            pitch.add(angles.pitch.into());
        };
        add(&mut self.aim, shot.aim);
        for hit in shot.hits() {
            add(&mut self.hits, hit);
        }
    }
}

/// A running mean and standard deviation.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningStats {
    count: f64,
    pub mean: f64,
    squares: f64,
}

impl RunningStats {
    fn add(&mut self, value: f64) {
        let surprise = value - self.mean;
        self.count += 1.0;
        self.mean += surprise / self.count;
        self.squares += surprise * (value - self.mean);
    }

    pub fn deviation(&self) -> f64 {
        (self.squares / self.count.at_least(1.0)).sqrt()
    }
}
