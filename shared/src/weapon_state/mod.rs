//! All the weapon state of one living player. The server steps it, and the client predicts it with the same code.
//!
//! A step runs from event to event in whole microseconds, so nothing depends on where the ticks fall. Whatever the
//! state and the input hold, a step does a bounded amount of work and does not panic.

mod gun;
mod rearm;
mod recoil;
mod sights;
mod trigger;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::gun::{GunState, Task, TaskKind};
use self::recoil::RecoilState;
pub use self::sights::Sights;
use self::trigger::TriggerState;
use crate::ids::PlayerId;
use crate::math::{Angles, Limit};
use crate::recoil::{NEGLIGIBLE_DEG, RecoilContext};
use crate::rng::Seed;
use crate::weapon::{MAX_FLINCH_DEG, MAX_SLOTS, Weapon, micros};

/// The most shots in one step.
pub const MAX_SHOTS_PER_STEP: usize = 8;

/// A flinch is a tenth of its size after about a quarter of a second.
const FLINCH_RECOVERY_PER_S: f32 = 9.0;
const LONGEST_STEP_US: u32 = 60_000_000;
/// Each shot, a reload after each, a press, and some to spare.
const MAX_EVENTS_PER_STEP: usize = 4 * MAX_SHOTS_PER_STEP;

/// What a step needs beside the state and the input: whose weapons these are, and which.
#[derive(Clone, Copy, Debug)]
pub struct WeaponContext<'a> {
    /// The weapons, by slot.
    pub loadout: &'a [Arc<Weapon>],
    /// The player.
    pub player: PlayerId,
    /// What the player's recoil is drawn from.
    pub recoil_seed: &'a Seed,
}

impl<'a> WeaponContext<'a> {
    fn weapon(&self, slot: u8) -> Option<&'a Weapon> {
        self.loadout.get(usize::from(slot)).filter(|_| usize::from(slot) < MAX_SLOTS).map(Arc::as_ref)
    }
}

/// What the player did over one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WeaponInput {
    /// The step's length.
    pub duration_us: u32,
    /// The trigger went down this far into the step. It may be up again by the end.
    pub pressed_at_us: Option<u32>,
    /// Whether the trigger is down at the end of the step.
    pub trigger_held: bool,
    /// Whether the sights are wanted up.
    pub aim_down_sights: bool,
    /// Whether a reload is wanted.
    pub reload: bool,
    /// The wanted slot. One that holds no weapon is ignored.
    pub slot: u8,
    /// The speed over the ground.
    pub speed_mps: f32,
    /// Whether the player is crouched.
    pub crouched: bool,
    /// Whether the player is in the air.
    pub airborne: bool,
    /// The raw look's change over the step.
    pub turn: Angles,
}

/// A shot as it leaves the gun. Its direction is the look, plus [`Self::offset`], plus spread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShotFired {
    /// The slot of the weapon that fired.
    pub slot: u8,
    /// How far into the step it left.
    pub at_us: u32,
    /// How many shots the player had fired before it.
    pub number: u32,
    /// What a practised player could know: curves, the spiral, sway, bob, and the kick of mean draws.
    pub pattern: Angles,
    /// The rest of the recoil.
    pub random: Angles,
    /// What being hit added.
    pub flinch: Angles,
    /// The angle from the middle of the spread to its edge.
    pub cone_deg: f32,
    /// How far this shot's own kick will have gone, 30 ms later, beyond what other draws would give.
    pub random_kick: Angles,
    /// How long a grenade's fuse has burnt in the hand.
    pub cooked_us: u32,
}

impl ShotFired {
    /// The shot's offset from the look, before spread.
    pub fn offset(&self) -> Angles {
        self.pattern + self.random + self.flinch
    }
}

/// What keeps a gun from answering its trigger. Replays store it, so variants are only ever appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Hindrance {
    /// It is not ready again after its last shot.
    Cycling,
    /// It is being reloaded.
    Reloading,
    /// It is being raised.
    Raising,
    /// It has no rounds left.
    Empty,
    /// The game mode does not let the player fire.
    Disarmed,
}

impl Hindrance {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cycling => "cycling",
            Self::Reloading => "reloading",
            Self::Raising => "raising",
            Self::Empty => "empty",
            Self::Disarmed => "disarmed",
        }
    }
}

/// All the weapon state of one living player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WeaponState {
    /// The time since the spawn.
    clock_us: u64,
    shots_fired: u32,
    slot: u8,
    guns: [GunState; MAX_SLOTS],
    task: Option<Task>,
    trigger: TriggerState,
    /// How long the fuse of the grenade in hand has burnt.
    cooked_us: Option<u32>,
    ads_share: f32,
    bloom: f32,
    stride_share: f32,
    speed_mps: f32,
    crouched: bool,
    airborne: bool,
    flinch: Angles,
    /// The slot that fired last, whose weapon governs the recoil's recovery.
    recoil_slot: u8,
    recoil: RecoilState,
}

/// What happens next within a step. At the same moment, the first listed comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum StepEvent {
    Press,
    TaskDone,
    PullPin,
    Fire,
}

impl WeaponState {
    /// Full magazines at a spawn, with the first slot ready to fire. The shot counter goes on across lives.
    pub fn new(loadout: &[Arc<Weapon>], shots_fired: u32) -> Self {
        Self {
            clock_us: 0,
            shots_fired,
            slot: 0,
            guns: std::array::from_fn(|slot| {
                loadout.get(slot).map_or(GunState::default(), |weapon| GunState::full(weapon))
            }),
            task: None,
            trigger: TriggerState::default(),
            cooked_us: None,
            ads_share: 0.0,
            bloom: 0.0,
            stride_share: 0.0,
            speed_mps: 0.0,
            crouched: false,
            airborne: false,
            flinch: Angles::ZERO,
            recoil_slot: 0,
            recoil: RecoilState::REST,
        }
    }

    /// Advances by one step, and calls `on_shot` for each shot in it, in order.
    pub fn step(&mut self, context: &WeaponContext, input: &WeaponInput, mut on_shot: impl FnMut(ShotFired)) {
        self.switch(context, input.slot);
        let Some(weapon) = context.weapon(self.slot) else { return };
        let duration_us = input.duration_us.min(LONGEST_STEP_US);
        self.speed_mps = input.speed_mps.at_least(0.0);
        self.crouched = input.crouched;
        self.airborne = input.airborne;

        let unseen_press = (input.trigger_held && !self.trigger.held).then_some(0);
        let mut press_us = input.pressed_at_us.or(unseen_press).map(|at_us| at_us.min(duration_us.saturating_sub(1)));
        // The moment of a release is not known, so it counts from the start of its step.
        self.trigger.held = input.trigger_held && press_us.is_none();
        self.reload_if(weapon, input.reload && !self.trigger.in_burst() && !self.is_cooking());

        let mut now_us = 0;
        let mut shots = 0;
        for _ in 0..MAX_EVENTS_PER_STEP {
            let next = self.next_event(weapon, press_us.map(|at_us| at_us - now_us), shots < MAX_SHOTS_PER_STEP);
            let Some((wait_us, event)) = next.filter(|&(wait_us, _)| wait_us < duration_us - now_us) else { break };
            self.advance(context, weapon, input, wait_us);
            now_us += wait_us;
            match event {
                StepEvent::Press => {
                    press_us = None;
                    self.press(input.trigger_held);
                }
                StepEvent::TaskDone => self.task = self.task.and_then(|task| self.gun_mut().finish(weapon, task.kind)),
                StepEvent::PullPin => self.cooked_us = Some(0),
                StepEvent::Fire => {
                    shots += 1;
                    on_shot(self.fire(context, weapon, now_us));
                }
            }
            self.reload_if(weapon, false);
        }
        self.advance(context, weapon, input, duration_us - now_us);
        let last_fired = context.weapon(self.recoil_slot).unwrap_or(weapon);
        self.recoil.end_step(last_fired, input.turn, duration_us as f32 / 1e6);
    }

    /// Pushes the view, which then recovers by itself. It is called between steps.
    pub fn flinch(&mut self, context: &WeaponContext, push: Angles) {
        let scale = context.weapon(self.slot).map_or(1.0, |weapon| weapon.spec().handling.flinch_scale);
        let flinch = self.flinch + push * scale;
        if flinch.size().is_finite() {
            self.flinch = flinch * (MAX_FLINCH_DEG / flinch.size()).at_most(1.0);
        }
    }

    /// The active slot.
    pub fn slot(&self) -> u8 {
        self.slot
    }

    /// The rounds in the active weapon's magazine.
    pub fn rounds(&self) -> u16 {
        self.gun().rounds
    }

    /// The spare rounds for the active weapon, unless they are unlimited.
    pub fn reserve(&self) -> Option<u32> {
        self.gun().reserve
    }

    /// Whether a reload is under way.
    pub fn is_reloading(&self) -> bool {
        self.task.is_some_and(|task| task.kind != TaskKind::Raise)
    }

    /// How far a reload has come, from 0 to 1. Shell by shell, it is that of the whole magazine.
    pub fn reload_share(&self, weapon: &Weapon) -> Option<f32> {
        self.gun().reload_share(weapon, self.task?)
    }

    /// Whether the fuse of a grenade in hand is burning.
    pub fn is_cooking(&self) -> bool {
        self.cooked_us.is_some()
    }

    /// How much of that fuse has burnt, from 0 to 1.
    pub fn fuse_share(&self, weapon: &Weapon) -> Option<f32> {
        Some((self.cooked_us? as f32 / 1e6 / weapon.projectile()?.lifetime_s).at_most(1.0))
    }

    /// Why a press in the last step has not fired, given that it has not.
    pub fn hindrance(&self) -> Hindrance {
        match self.task {
            Some(Task { kind: TaskKind::Raise, .. }) => Hindrance::Raising,
            Some(_) => Hindrance::Reloading,
            None if self.rounds() == 0 => Hindrance::Empty,
            None => Hindrance::Cycling,
        }
    }

    /// How far the sights are up, from 0 at the hip to 1.
    pub fn ads_share(&self) -> f32 {
        self.ads_share
    }

    /// The shots fired in this life and all earlier ones. It wraps.
    pub fn shots_fired(&self) -> u32 {
        self.shots_fired
    }

    /// [`Sights::handed_over`], without the cost of the other offsets.
    pub fn handed_over(&self) -> Angles {
        self.recoil.handed_over()
    }

    /// Takes over the rounds that `other`, which has the same weapons, has left in each.
    pub fn take_ammunition_from(&mut self, other: &Self) {
        self.guns = other.guns;
    }

    fn gun(&self) -> &GunState {
        &self.guns[usize::from(self.slot) % MAX_SLOTS]
    }

    fn gun_mut(&mut self) -> &mut GunState {
        &mut self.guns[usize::from(self.slot) % MAX_SLOTS]
    }

    /// Raises another weapon, dropping any reload under way. A live grenade has to be thrown first.
    fn switch(&mut self, context: &WeaponContext, slot: u8) {
        if let Some(weapon) = context.weapon(slot).filter(|_| slot != self.slot && !self.is_cooking()) {
            self.slot = slot;
            self.task = Some(Task::new(TaskKind::Raise, weapon.spec().handling.raise_s));
            self.trigger.interrupt();
            self.ads_share = 0.0;
            self.bloom = 0.0;
        }
    }

    /// Starts a reload if one is asked for or the magazine is empty, unless another task is under way.
    fn reload_if(&mut self, weapon: &Weapon, asked: bool) {
        if self.task.is_none() && (asked || self.rounds() == 0) {
            self.task = self.gun().start_reload(weapon);
        }
    }

    fn next_event(&self, weapon: &Weapon, press_in_us: Option<u32>, may_fire: bool) -> Option<(u32, StepEvent)> {
        let GunState { rounds, cycling_us, .. } = *self.gun();
        let fuse_us = || weapon.projectile().map_or(0, |projectile| micros(projectile.lifetime_s));
        let own = match (self.task, self.cooked_us) {
            (Some(task), _) => Some((task.left_us, StepEvent::TaskDone)),
            _ if !may_fire || rounds == 0 => None,
            (_, Some(cooked_us)) if self.trigger.held => Some((fuse_us().saturating_sub(cooked_us), StepEvent::Fire)),
            (_, Some(_)) => Some((0, StepEvent::Fire)),
            _ if !self.trigger.wants_shot_in(weapon, cycling_us) => None,
            _ => Some((cycling_us, if weapon.spec().fire.cook { StepEvent::PullPin } else { StepEvent::Fire })),
        };
        own.into_iter().chain(press_in_us.map(|wait_us| (wait_us, StepEvent::Press))).min()
    }

    fn press(&mut self, still_held: bool) {
        self.trigger.press(still_held);
        if let Some(Task { kind: kind @ TaskKind::LoadShell, .. }) = &mut self.task {
            *kind = TaskKind::LoadLastShell;
        }
    }

    fn fire(&mut self, context: &WeaponContext, weapon: &Weapon, at_us: u32) -> ShotFired {
        if self.recoil_slot != self.slot {
            self.recoil.leave(context.weapon(self.recoil_slot).unwrap_or(weapon));
            self.recoil_slot = self.slot;
        }
        // A shot leaves before its own kick.
        let Sights { pattern, random, flinch, cone_deg, .. } = self.sights(context);
        let number = self.shots_fired;
        let shot = RecoilContext {
            seed: context.recoil_seed,
            player: context.player,
            number,
            earlier_in_pull: self.trigger.fire(weapon),
            ads_share: self.ads_share,
            speed_mps: self.speed_mps,
        };
        let random_kick = self.recoil.random_kick(weapon, &shot);
        self.recoil.fire(weapon, &shot);
        self.bloom = (self.bloom + weapon.spec().spread.bloom.per_shot).at_most(1.0);
        self.shots_fired = number.wrapping_add(1);
        self.gun_mut().rounds -= u16::from(!weapon.is_melee());
        if self.rounds() == 0 {
            self.trigger.interrupt();
        }
        self.gun_mut().cycling_us = weapon.wait_after_shot_us(!self.trigger.in_burst());
        let cooked_us = self.cooked_us.take().unwrap_or(0);
        ShotFired { slot: self.slot, at_us, number, pattern, random, flinch, cone_deg, random_kick, cooked_us }
    }

    /// Advances by a time in which no event falls.
    fn advance(&mut self, context: &WeaponContext, weapon: &Weapon, input: &WeaponInput, dt_us: u32) {
        if dt_us == 0 {
            return;
        }
        self.clock_us = self.clock_us.wrapping_add(dt_us.into());
        self.trigger.advance(dt_us);
        self.cooked_us = self.cooked_us.map(|cooked_us| cooked_us.saturating_add(dt_us));
        for gun in &mut self.guns {
            gun.cycling_us = gun.cycling_us.saturating_sub(dt_us);
        }
        if let Some(task) = &mut self.task {
            task.left_us = task.left_us.saturating_sub(dt_us);
        }
        self.recoil.advance(context.weapon(self.recoil_slot).unwrap_or(weapon), dt_us);

        let spec = weapon.spec();
        let dt_s = dt_us as f32 / 1e6;
        // A time of zero, of either sign, makes the change instant.
        self.ads_share = if input.aim_down_sights && spec.handling.ads {
            (self.ads_share + dt_s / spec.handling.ads_in_s.abs()).at_most(1.0)
        } else {
            (self.ads_share - dt_s / spec.handling.ads_out_s.abs()).at_least(0.0)
        };
        let turn_dps = input.turn.size() * 1e6 / input.duration_us as f32;
        self.bloom = spec.spread.bloom.after(self.bloom, dt_s, self.speed_mps, turn_dps);
        if let Some(bob) = &spec.bob {
            self.stride_share = bob.walk(self.stride_share, self.speed_mps * dt_s);
        }
        if self.flinch != Angles::ZERO {
            let recovered = self.flinch * libm::expf(-FLINCH_RECOVERY_PER_S * dt_s);
            self.flinch = if recovered.size() > NEGLIGIBLE_DEG { recovered } else { Angles::ZERO };
        }
    }
}
