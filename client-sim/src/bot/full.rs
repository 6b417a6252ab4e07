//! A bot that plays like a person.

use std::time::Duration;

use boresight_client::{Angles, Buttons, Client, Device, Event, Input, PlayerId, Vec3};
use boresight_shared::assist::body::HALF_WIDTH_M;
use boresight_shared::math::Limit;
use boresight_shared::rng::Draws;

use super::assisted::Assisted;
use super::gun::Gun;
use super::senses::Senses;
use super::stride::Stride;
use super::tactics::Tactics;
use super::{BotContext, Spec};
use crate::cheat::Cheater;
use crate::human::{self, Aimer, Focus, Frame};

const THINKING_PERIOD: Duration = Duration::from_millis(45);
/// Gunfire further off than this does not turn the head.
const ALARMING_M: f32 = 13.0;
/// It taps the trigger while a goal's target is this near the crosshair.
const ON_TARGET_DEG: f32 = 4.0;

#[derive(Debug)]
pub struct FullBot {
    /// The look as the bot last left it. The client moves it on when static recoil settles, or a lock ends.
    pub look_set: Angles,
    device: Device,
    draws: Draws,
    aimer: Aimer,
    senses: Senses,
    tactics: Tactics,
    gun: Gun,
    assisted: Assisted,
    /// The recoil that had settled into the look by the last frame.
    recoil_settled: Angles,
    stride: Stride,
    heading: Angles,
    last_eye: Vec3,
    last_frame: Duration,
    next_thought: Duration,
}

impl FullBot {
    pub fn new(spec: &Spec) -> Self {
        let mut draws = spec.seed.derive(1).stream();
        let hand = if spec.device == Device::Mouse { human::Device::Mouse } else { human::Device::Stick };
        Self {
            look_set: Angles::ZERO,
            device: spec.device,
            aimer: Aimer::new(&spec.seed.derive(2), spec.skill, hand),
            senses: Senses::default(),
            tactics: Tactics::new(spec.skill, &mut draws),
            gun: Gun::new(spec.skill),
            assisted: Assisted::default(),
            recoil_settled: Angles::ZERO,
            stride: Stride::default(),
            heading: Angles::ZERO,
            last_eye: Vec3::ZERO,
            last_frame: Duration::ZERO,
            next_thought: Duration::ZERO,
            draws,
        }
    }

    pub fn target(&self) -> Option<PlayerId> {
        self.senses.target.map(|target| target.id)
    }

    /// Drops all that belonged to the last life.
    pub fn forget(&mut self) {
        self.aimer.reset(self.aimer.look());
        (self.senses, self.assisted, self.recoil_settled) = Default::default();
        self.tactics.start_life();
        self.gun.start_life();
    }

    pub fn hear(&mut self, event: &Event, client: &Client, now: Duration) {
        if *event == Event::Spawned {
            self.look_set = client.input().look;
            self.heading = self.look_set;
            self.aimer.reset(self.look_set);
            self.forget();
        }
        let is_enemy = |player| client.pose_of(player).is_none_or(|pose| pose.is_enemy_of(client.team()));
        self.senses.hear(event, is_enemy, now, &mut self.draws);
    }

    pub fn play(&mut self, context: &BotContext, cheater: Option<&mut Cheater>, input: &mut Input) {
        let Some(weapon) = context.content.weapon(context.camera.weapon) else { return };
        if context.now >= self.next_thought {
            self.next_thought = context.now + THINKING_PERIOD;
            self.senses.look_around(context, self.gun.is_firing(context.now));
            self.gun.consider(context, weapon, self.senses.target.as_ref());
            self.assisted.consider(context, self.senses.target.as_ref());
            if let Some(target) = &self.senses.target {
                self.gun.lead = self.assisted.lead(context, target.point(context)).or(self.gun.lead);
            }
            self.stride = self.tactics.decide(context, &mut self.senses, &self.gun, &mut self.draws);
            let along_stride = self.stride.yaw.map(|yaw| Angles::new(yaw, 0.0));
            self.heading = self.tactics.legs.gaze(context.camera.body.feet).or(along_stride).unwrap_or(self.heading);
        }
        let sights = context.camera.sights;
        let last_frame = std::mem::replace(&mut self.last_frame, context.now);
        let settled = sights.handed_over - std::mem::replace(&mut self.recoil_settled, sights.handed_over);
        self.aimer.hand_over(settled);
        self.aimer.shift((self.look_set + settled).turn_to(input.look));
        self.allow_for_step(context);
        let mut frame = Frame {
            elapsed_s: (context.now - last_frame).as_secs_f32(),
            focus: self.focus(context),
            pattern_offset: sights.pattern,
            random_offset: sights.random + sights.flinch,
        };
        if let Some(cheater) = cheater {
            cheater.alter_frame(context.client, context.camera, &mut frame);
        }
        let aim = self.aimer.step(&frame);
        input.look = aim.look;
        self.gun.handle(context, weapon, &aim, input, &mut self.draws);
        input.buttons = input
            .buttons
            .with(Buttons::CROUCH, self.tactics.is_crouching)
            .with(Buttons::LOCK, self.assisted.presses_lock)
            .with(Buttons::USE, self.tactics.objective.is_using);
        let sprint = self.senses.target.is_none() && context.content.rules().movement.sprint_mps > 0.0;
        Stride { sprint, ..self.stride }.press(aim.look.yaw + sights.assist.yaw, self.device, input);
        if self.is_on_goal_target(context) {
            // Letting go between shots suits every kind of trigger.
            input.buttons = input.buttons.with(Buttons::FIRE, context.is_tap_down());
        }
    }

    /// Whether the crosshair is on something that a goal asks it to shoot.
    fn is_on_goal_target(&self, context: &BotContext) -> bool {
        let Some(point) = self.tactics.objective.aim_at.filter(|_| self.senses.target.is_none()) else { return false };
        context.camera.angles.turn_to(Angles::towards(point - context.camera.eye)).size() < ON_TARGET_DEG
    }

    fn allow_for_step(&mut self, context: &BotContext) {
        let before = std::mem::replace(&mut self.last_eye, context.camera.eye);
        let after = context.camera.eye;
        if let Some(point) = self
            .senses
            .target
            .filter(|_| before != after && self.assisted.aids.locked.is_none())
            .map(|target| target.point(context))
        {
            self.aimer.allow_for_step(Angles::towards(point - before).turn_to(Angles::towards(point - after)));
        }
    }

    /// What assist has turned already, the hand need not.
    fn focus(&self, context: &BotContext) -> Focus {
        let eye = context.camera.eye;
        let assist = context.camera.sights.assist;
        if let Some(target) = &self.senses.target {
            let offset = target.point(context) + self.gun.lead.unwrap_or_default() - eye;
            let radius_deg = (HALF_WIDTH_M / offset.length().at_least(0.5)).to_degrees();
            return Focus::Enemy { id: target.id, angles: Angles::towards(offset) - assist, radius_deg };
        }
        if let Some(point) = self.tactics.objective.aim_at {
            return Focus::Place(Angles::towards(point - eye) - assist);
        }
        if let Some((_, direction)) = self.assisted.aids.nearest_enemy {
            return Focus::Place(Angles::towards(direction) - assist);
        }
        match (self.senses.sound.filter(|sound| sound.hurt || sound.distance_m < ALARMING_M), self.tactics.threat()) {
            (Some(sound), _) => Focus::Place(Angles::new(sound.yaw, 0.0) - assist),
            (None, Some(threat)) => Focus::Place(Angles::towards(threat - eye) - assist),
            (None, None) => Focus::Heading(self.heading - assist),
        }
    }
}
