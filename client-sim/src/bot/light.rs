//! A bot that only has to load a server as a player would: it moves, and shoots at the nearest enemy.
//!
//! Without a goal, light bots all make for the middle of the level, so that even a few of them meet. With nobody in sight they fire
//! now and then anyway, so that the load of shots does not depend on the level.

use std::time::Duration;

use boresight_client::{Angles, Buttons, Device, Event, Input, PlayerId, Vec3};
use boresight_shared::assist::body;
use boresight_shared::rng::Draws;

use super::legs::Legs;
use super::objective::Objective;
use super::stride::Stride;
use super::tactics::reachable_near;
use super::{BotContext, Spec, gun};

/// Light bots decide this often, on a tick, and draw no frames of their own.
pub const PERIOD: Duration = Duration::from_millis(90);
const SHOTS_PER_S: f32 = 3.0;
/// The most shots by which a bot gets ahead of that pace, or falls behind it.
const MOST_OWED: f32 = 20.0;
const SLIP_DEG: f32 = 2.5;
/// How many of the nearest enemies are checked for a line of sight.
const MOST_CHECKED: usize = 3;

#[derive(Debug)]
pub struct LightBot {
    draws: Draws,
    legs: Legs,
    objective: Objective,
    target: Option<PlayerId>,
    slot: u8,
    shots_owed: f32,
    last_frame: Option<Duration>,
    was_firing: bool,
    enemies: Vec<(u32, PlayerId)>,
}

impl LightBot {
    pub fn new(spec: &Spec) -> Self {
        Self {
            draws: spec.seed.derive(1).stream(),
            legs: Legs::default(),
            objective: Objective::default(),
            target: None,
            slot: 0,
            shots_owed: 0.0,
            last_frame: None,
            was_firing: false,
            enemies: Vec::new(),
        }
    }

    pub fn target(&self) -> Option<PlayerId> {
        self.target
    }

    pub fn forget(&mut self) {
        self.legs = Legs::default();
        self.objective = Objective::default();
    }

    pub fn hear(&mut self, event: &Event) {
        match event {
            Event::Spawned => self.forget(),
            Event::Fired(_) => self.shots_owed -= 1.0,
            _ => {}
        }
    }

    pub fn play(&mut self, context: &BotContext, input: &mut Input) {
        let Some(weapon) = context.content.weapon(context.camera.weapon) else { return };
        let elapsed_s = self.last_frame.replace(context.now).map_or(0.0, |last| (context.now - last).as_secs_f32());
        self.shots_owed = (self.shots_owed + SHOTS_PER_S * elapsed_s).clamp(-MOST_OWED, MOST_OWED);
        let stride = self.walk(context);
        let seen = self.nearest_in_sight(context).filter(|_| !context.is_blinded());
        let aim = seen.and_then(|(_, feet, point)| Some(point + gun::lead(context, weapon, feet, point, Vec3::ZERO)?));
        let aim = aim.or(self.objective.aim_at);
        self.target = seen.map(|seen| seen.0);
        input.look = match aim {
            Some(aim) => {
                let slip = Angles::new(self.draws.between(-1.0, 1.0), self.draws.between(-1.0, 1.0)) * SLIP_DEG;
                Angles::towards(aim - context.camera.eye) + slip - context.camera.sights.accumulated
            }
            None => Angles::new(stride.yaw.unwrap_or(input.look.yaw), 0.0),
        };
        // Blind fire with explosives would mostly kill the bot itself.
        let is_harmless = weapon.projectile().is_none_or(|projectile| projectile.blast.is_none());
        let wants_fire =
            if aim.is_some() { self.shots_owed > 1.0 - MOST_OWED } else { is_harmless && self.shots_owed > 0.0 };
        self.was_firing = wants_fire && (weapon.is_automatic() || !self.was_firing);
        self.slot = gun::best_slot(context, self.slot, |_| false, 10.0);
        input.slot = self.slot;
        input.buttons = Buttons::NONE.with(Buttons::FIRE, self.was_firing).with(Buttons::USE, self.objective.is_using);
        stride.press(input.look.yaw, Device::Controller, input);
    }

    fn walk(&mut self, context: &BotContext) -> Stride {
        if context.camera.restraints.is_frozen {
            self.legs.stray();
            return Stride::default();
        }
        if let Some(stride) = self.legs.pass_link(context) {
            return stride;
        }
        self.objective.choose(context, &mut self.draws);
        if let Some(stride) = self.objective.pursue(context, &mut self.legs, &mut self.draws) {
            return stride;
        }
        let footing = context.footing();
        if let Some((mesh, place)) = footing.filter(|_| self.legs.goal().is_none()) {
            let spawns = context.content.level().spawns();
            let middle = spawns.iter().fold(Vec3::ZERO, |sum, spawn| sum + spawn.feet) * (1.0 / spawns.len() as f32);
            let aside = Angles::new(self.draws.between(-180.0, 180.0), 0.0).direction() * self.draws.between(0.0, 18.0);
            self.legs.go_to(reachable_near(mesh, place, middle + aside, &mut self.draws));
        }
        self.legs.follow(context, footing, &mut self.draws)
    }

    /// The enemy, its feet, and the point to aim at.
    fn nearest_in_sight(&mut self, context: &BotContext) -> Option<(PlayerId, Vec3, Vec3)> {
        let client = context.client;
        let eye = context.camera.eye;
        let enemies = client.players().filter(|(_, pose)| pose.is_enemy_of(client.team()));
        self.enemies.clear();
        self.enemies.extend(enemies.map(|(id, pose)| (pose.feet.distance(eye).to_bits(), id)));
        self.enemies.sort_unstable();
        self.enemies.iter().take(MOST_CHECKED).find_map(|&(_, id)| {
            let pose = client.pose_of(id)?;
            body::is_open(context.level, eye, pose.chest()).then_some((id, pose.feet, pose.chest()))
        })
    }
}
