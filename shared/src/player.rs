//! One tick of one living player: the part of the simulation that the client predicts.

use serde::{Deserialize, Serialize};

use crate::adjustment::{Adjustment, Restraints};
use crate::assist::context::AssistContext;
use crate::assist::state::Assist;
use crate::assist::{Hits, Tuning};
use crate::command::{Buttons, Command, Look};
use crate::content::{Content, Kit, KitIds};
use crate::history::History;
use crate::ids::{Device, PlayerId, Team};
use crate::level::{LevelHistory, MoverId};
use crate::math::{Angles, Limit, Vec3};
use crate::movement::{Body, MoveContext, Nearby, Surroundings};
use crate::pose::dequantise;
use crate::protocol::stream;
use crate::rng::Seed;
use crate::shot::AimedShot;
use crate::time::{MOMENTS_PER_TICK, Tick, TickRate, ViewTime};
use crate::weapon_state::{WeaponContext, WeaponInput, WeaponState};

const FLINCH_UNITS_PER_DEG: f32 = 16.0;
/// Sight returns over the last this much of a flash's time, so a weak flash never blinds fully.
const FLASH_FADE_S: f32 = 1.5;
/// A player who is blinder than this gets no aim assist.
pub const BLINDED_FROM: f32 = 0.5;

/// All that the next step of a living player depends on. A correction sends it whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerState {
    /// Where it is.
    pub body: Body,
    /// Its weapons.
    pub weapon_state: WeaponState,
    /// The look of the last command.
    pub look: Look,
    /// The view of the last command.
    pub view: ViewTime,
    /// Hits up to this tick have pushed its view.
    pub flinched_through: Tick,
    /// Its aim assist, if it is granted any.
    pub assist: Option<Assist>,
    /// Which weapons it carries.
    pub kit: KitIds,
    /// What the mode keeps it from doing.
    pub restraints: Restraints,
    /// The mode's adjustments up to this tick have taken hold.
    pub adjusted_through: Tick,
    /// For how many more ticks a flash blinds it.
    pub blind_ticks: u16,
}

/// The world beyond a player, as far as its step needs it.
#[derive(Clone, Copy, Debug)]
pub struct Scenery<'a> {
    /// The rules, weapons and level.
    pub content: &'a Content,
    /// The poses that its commands were shown.
    pub poses: &'a History,
    /// The movers and the smoke.
    pub level: &'a LevelHistory,
}

/// A hit's push on the victim's view. It starts once the victim's view has reached the hit, so it can be predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flinch {
    /// When the hit landed.
    pub tick: Tick,
    /// Yaw and pitch, in 16ths of a degree.
    pub push: [i8; 2],
}

impl Flinch {
    /// The flinch nearest to `push`.
    pub fn new(tick: Tick, push: Angles) -> Self {
        Self { tick, push: [push.yaw, push.pitch].map(|degrees| libm::roundf(degrees * FLINCH_UNITS_PER_DEG) as i8) }
    }

    fn angles(self) -> Angles {
        Angles::new(self.push[0].into(), self.push[1].into()) * (1.0 / FLINCH_UNITS_PER_DEG)
    }
}

/// What stays the same about a player from tick to tick, and its cache.
#[derive(Clone, Debug)]
pub struct Actor {
    /// Its slot.
    pub player: PlayerId,
    /// Its weapons.
    pub kit: Kit,
    /// The seed of its recoil.
    pub recoil_seed: Seed,
    /// Its team.
    pub team: Option<Team>,
    /// What it aims with, which decides its aim assist.
    pub device: Device,
    /// Whom it has lately hit.
    pub hits: Hits,
    nearby: Nearby,
}

impl Actor {
    /// Begins to load the triangles that its next step reads.
    pub fn prefetch(&self) {
        self.nearby.prefetch();
    }

    /// A player who is new to a level.
    pub fn new(player: PlayerId, kit: Kit, recoil_seed: Seed) -> Self {
        Self {
            player,
            kit,
            recoil_seed,
            team: None,
            device: Device::Mouse,
            hits: Hits::default(),
            nearby: Nearby::default(),
        }
    }

    /// The same player, on a team and with a device.
    pub fn playing(self, team: Option<Team>, device: Device) -> Self {
        Self { team, device, ..self }
    }

    /// What its aim assist has to go by, from `eye` at `time`.
    pub fn assist_context<'a>(
        &'a self,
        scenery: Scenery<'a>,
        tuning: Tuning,
        eye: Vec3,
        time: ViewTime,
        is_blinded: bool,
    ) -> AssistContext<'a> {
        let Self { player, team, device, ref hits, .. } = *self;
        let level = scenery.level.at(time.moment());
        let view = scenery.poses.view(time).filter(|_| !is_blinded);
        AssistContext { content: scenery.content, player, team, device, hits, tuning, eye, time, level, view }
    }

    /// What its hands need to know of it.
    pub fn weapon_context(&self) -> WeaponContext<'_> {
        WeaponContext { loadout: self.kit.weapons(), player: self.player, recoil_seed: &self.recoil_seed }
    }

    /// Takes up the weapons that `state` carries, if the mode has changed them.
    pub fn follow_kit(&mut self, content: &Content, state: &PlayerState) {
        if KitIds::new(self.kit.ids()) != state.kit
            && let Some(kit) = content.kit(&state.kit.to_vec())
        {
            self.kit = kit;
        }
    }

    /// The body of `state` after `command`, held from the end of one tick to the end of another.
    /// If a mover leaves it no room, that comes too.
    pub fn moved(
        &mut self,
        scenery: Scenery,
        state: &PlayerState,
        span: [Tick; 2],
        command: &Command,
    ) -> (Body, Option<MoverId>) {
        let Scenery { content, poses, level } = scenery;
        let weapon = self.kit.in_slot(state.weapon_state.slot()).1;
        let allowed_share = f32::from(state.restraints.speed_percent.min(100)) / 100.0;
        let speed_scale = weapon.move_speed_scale(state.weapon_state.ads_share()) * allowed_share;
        let command = Command { look: state.facing(command.look), ..state.restraints.allow(*command) };
        let around =
            Surroundings { level, span: span.map(Tick::end), player: self.player, others: poses.view(command.view) };

        let mut body = state.body;
        let mut context =
            MoveContext { level: content.level(), rules: &content.rules().movement, nearby: &mut self.nearby };
        let crusher = context.step_among(&mut body, &command, speed_scale, &around);
        (body, crusher)
    }

    /// Advances `state` through `tick`. `flinches` are the player's recent ones, oldest first.
    /// If a mover leaves the player no room, that is returned.
    pub fn step(
        &mut self,
        scenery: Scenery,
        state: &mut PlayerState,
        tick: Tick,
        command: &Command,
        flinches: impl Iterator<Item = Flinch>,
        mut on_shot: impl FnMut(AimedShot),
    ) -> Option<MoverId> {
        let content = scenery.content;
        self.follow_kit(content, state);
        let command = &state.restraints.allow(*command);
        let start = Stance { at_us: 0, look: state.look, view: state.view };
        let eye_before = state.body.eye();
        let (body, crusher) = self.moved(scenery, state, [tick - 1, tick], command);
        state.body = body;
        state.blind_ticks = state.blind_ticks.saturating_sub(1);
        let is_blinded = state.is_blinded(content.rules().tick_rate);
        self.flinch(state, command.view.moment().last_tick(), flinches);

        let length_us = content.rules().tick_rate.length_us(tick);
        let end = Stance { at_us: length_us, look: command.look, view: command.view };
        let press = command.press.map(|press| Stance {
            at_us: (u32::from(press.fraction) * length_us).div_ceil(MOMENTS_PER_TICK as u32),
            look: press.look,
            view: press.view,
        });
        let input = WeaponInput {
            duration_us: length_us,
            pressed_at_us: press.map(|press| press.at_us),
            trigger_held: command.buttons.has(Buttons::FIRE),
            aim_down_sights: command.buttons.has(Buttons::AIM),
            reload: command.buttons.has(Buttons::RELOAD),
            slot: command.slot,
            speed_mps: state.body.velocity.flat().length(),
            crouched: state.body.crouch > 0.5,
            airborne: !state.body.grounded,
            turn: start.look.angles().turn_to(end.look.angles()),
        };
        let eye_after = state.body.eye();
        state.weapon_state.step(&self.weapon_context(), &input, |fired| {
            let at_us = fired.at_us.min(length_us);
            let (look, view) = match press {
                Some(press) if at_us >= press.at_us => press.blend(end, at_us),
                press => start.blend(press.unwrap_or(end), at_us),
            };
            let origin = eye_before.lerp(eye_after, at_us as f32 / length_us as f32);
            let assist = state.assist.as_ref().map_or(Angles::ZERO, |assist| {
                assist.shot_offset(
                    &self.assist_context(scenery, command.assist, origin, view, is_blinded),
                    look + fired.offset(),
                )
            });
            on_shot(AimedShot {
                weapon: self.kit.in_slot(fired.slot).0,
                moment: tick.moment(0) + i64::from(at_us) * MOMENTS_PER_TICK / i64::from(length_us),
                origin,
                look,
                view,
                fired,
                assist,
            });
        });
        state.look = command.look;
        state.view = command.view;
        if !content.rules().assist.grant(self.device).is_empty() {
            self.assist(
                &self.assist_context(scenery, command.assist, eye_after, command.view, is_blinded),
                state,
                (tick, command),
            );
        }
        crusher
    }

    fn assist(&self, context: &AssistContext, state: &mut PlayerState, step: (Tick, &Command)) {
        let sights = state.weapon_state.sights(&self.weapon_context());
        let assist = state.assist.get_or_insert_default();
        let handed_before = assist.handed_over();
        assist.step(
            context,
            step,
            self.kit.in_slot(state.weapon_state.slot()).1,
            sights.pattern + sights.random + sights.flinch,
        );
        // The next command's look will hold what was handed over, so the next tick has to start with it too.
        state.look = (state.look.angles() + assist.handed_over() - handed_before).into();
    }

    fn flinch(&self, state: &mut PlayerState, seen: Tick, flinches: impl Iterator<Item = Flinch>) {
        let felt = state.flinched_through;
        for flinch in flinches.filter(|flinch| felt < flinch.tick && flinch.tick <= seen) {
            state.weapon_state.flinch(&self.weapon_context(), flinch.angles());
            state.flinched_through = flinch.tick;
        }
    }
}

impl PlayerState {
    /// A player who spawns in `tick`, with `last` as its latest command.
    pub fn spawned(kit: &Kit, body: Body, tick: Tick, last: &Command, shots_fired: u32) -> Self {
        let weapon_state = WeaponState::new(kit.weapons(), shots_fired);
        Self {
            body,
            weapon_state,
            look: last.look,
            view: last.view,
            flinched_through: tick,
            assist: None,
            kit: KitIds::new(kit.ids()),
            restraints: Restraints::default(),
            adjusted_through: tick,
            blind_ticks: 0,
        }
    }

    /// How much of its sight a flash has taken, from 0 to 1.
    pub fn blindness(&self, rate: TickRate) -> f32 {
        (f32::from(self.blind_ticks) * rate.tick_s() / FLASH_FADE_S).at_most(1.0)
    }

    /// Whether a flash has taken too much of its sight for aim assist.
    pub fn is_blinded(&self, rate: TickRate) -> bool {
        self.blindness(rate) > BLINDED_FROM
    }

    /// Where the body faces and walks with this look. Only a target lock turns it further.
    pub fn facing(&self, look: Look) -> Look {
        self.assist.as_ref().map_or(look, |assist| (look.angles() + assist.follow()).into())
    }

    /// All that has been handed over to the look since the spawn, by static recoil and by ended locks.
    pub fn handed_over(&self) -> Angles {
        self.weapon_state.handed_over() + self.assist.as_ref().map_or(Angles::ZERO, Assist::handed_over)
    }

    /// Whether a step could have led to it. A client takes no other state from a server, since stepping relies on this.
    pub fn is_possible(&self) -> bool {
        let ticks = [self.view.from, self.view.to, self.flinched_through, self.adjusted_through];
        self.body.is_possible()
            && (0.0..=1.0).contains(&self.weapon_state.ads_share())
            && ticks.iter().all(|&tick| tick <= Tick::MAX)
    }

    /// A hash of every bit of the state.
    pub fn digest(&self) -> u64 {
        stream::digest(self)
    }

    /// Applies those of `adjustments` that a command's view has reached for the first time. They are oldest first.
    pub fn adjust_up_to(
        &mut self,
        content: &Content,
        command: &Command,
        adjustments: impl Iterator<Item = (Tick, Adjustment)>,
    ) {
        let done = self.adjusted_through;
        let seen = command.view.moment().last_tick();
        for (tick, adjustment) in adjustments.filter(|&(tick, _)| done < tick && tick <= seen) {
            self.adjust(content, adjustment);
            self.adjusted_through = tick;
        }
    }

    /// Applies one adjustment now.
    pub fn adjust(&mut self, content: &Content, adjustment: Adjustment) {
        let Some(old) = content.kit(&self.kit.to_vec()) else { return };
        match adjustment {
            Adjustment::Kit(ids) => {
                if let Some(new) = content.kit(&ids.to_vec()) {
                    self.weapon_state.rearm(&old, &new);
                    self.kit = ids;
                }
            }
            Adjustment::Ammo(weapon, rounds, reserve) => self.weapon_state.set_ammo(&old, weapon, rounds, reserve),
            Adjustment::Restraints(restraints) => self.restraints = restraints,
            Adjustment::Push(velocity) => self.body.push(dequantise(velocity.map(i32::from))),
            Adjustment::Flash(ticks) => self.blind_ticks = self.blind_ticks.max(ticks),
        }
    }
}

/// The look and view at one moment of a tick.
#[derive(Clone, Copy)]
struct Stance {
    at_us: u32,
    look: Look,
    view: ViewTime,
}

impl Stance {
    fn blend(self, later: Self, at_us: u32) -> (Angles, ViewTime) {
        let look = self.look.angles();
        let part = at_us - self.at_us;
        let whole = later.at_us - self.at_us;
        if part == 0 {
            return (look, self.view);
        }
        let turn = look.turn_to(later.look.angles());
        (look + turn * (part as f32 / whole as f32), self.view.towards(later.view, part, whole))
    }
}
