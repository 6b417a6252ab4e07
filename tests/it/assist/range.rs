//! One assisted player at the origin, stepped tick by tick against enemies that the test places.

use std::sync::Arc;

use boresight_client::assist::{Aids, Tuning};
use boresight_client::{Angles, Body, BodyPart, Buttons, Device, PlayerId, Vec3};
use boresight_server::content::{Content, LevelBuilder, Rules, Surface};
use boresight_shared::command::{Command, Look};
use boresight_shared::content::WeaponId;
use boresight_shared::history::History;
use boresight_shared::level::LevelHistory;
use boresight_shared::player::{Actor, PlayerState, Scenery};
use boresight_shared::pose::{Pose, Poses};
use boresight_shared::rng::Seed;
use boresight_shared::shot::AimedShot;
use boresight_shared::time::{Tick, ViewTime};

use crate::stage::{LASER, gun};

/// Level with the chest of an enemy 20 m away.
pub const PITCH: f32 = -1.25;

#[derive(Clone, Copy, Debug)]
pub struct Enemy {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub health: f32,
}

/// An enemy who stands `yaw` to the left.
pub fn enemy(yaw: f32, distance_m: f32) -> Enemy {
    Enemy { feet: Angles::new(yaw, 0.0).direction() * distance_m, velocity: Vec3::ZERO, health: 1.0 }
}

pub struct Range {
    /// The first is player 1.
    pub enemies: Vec<Enemy>,
    pub look: Angles,
    pub forward: i8,
    pub tuning: Tuning,
    pub content: Content,
    pub actor: Actor,
    pub state: PlayerState,
    pub tick: Tick,
    poses: Poses,
    history: History,
    level: LevelHistory,
}

impl Range {
    /// `grant` is the body of the table `[assist.controller]`.
    pub fn new(grant: &str, enemies: &[Enemy]) -> Self {
        Self::with(grant, enemies, LASER, None)
    }

    /// The wall stands 10 m ahead, from `x` = −5 to 5.
    pub fn with(grant: &str, enemies: &[Enemy], weapon: &str, wall: Option<Surface>) -> Self {
        let mut level = LevelBuilder::new("range");
        level.block(Vec3::new(-90.0, -1.0, -90.0), Vec3::new(90.0, 0.0, 90.0), Surface::Solid).spawn(Vec3::ZERO, None);
        if let Some(wall) = wall {
            _ = level.block(Vec3::new(-5.0, 0.0, -10.1), Vec3::new(5.0, 4.0, -10.0), wall);
        }
        let rules = Rules::from_toml(&format!("[assist.controller]\n{grant}")).unwrap();
        let content = Content::new(rules, vec![gun(weapon)], Arc::new(level.build().unwrap())).unwrap();
        let actor = Actor::new(PlayerId(0), content.kit(&[WeaponId(0)]).unwrap(), Seed::from_number(1))
            .playing(None, Device::Controller);
        let state = PlayerState::spawned(&actor.kit, Body::at(Vec3::ZERO), Tick(0), &Command::default(), 0);
        let look = Angles::new(0.0, PITCH);
        let tuning = Tuning::default();
        let poses = Poses::default();
        let history = History::with_capacity(8);
        let level = LevelHistory::new(content.level().clone(), content.rules().tick_rate);
        Self {
            history,
            level,
            enemies: enemies.to_vec(),
            look,
            forward: 0,
            tuning,
            content,
            actor,
            state,
            tick: Tick(0),
            poses,
        }
    }

    pub fn step(&mut self, buttons: Buttons) -> Option<AimedShot> {
        for (slot, enemy) in (1..).zip(&mut self.enemies) {
            enemy.feet += enemy.velocity * (1.0 / 128.0);
            self.poses.set(PlayerId(slot), Pose::of(enemy.feet, 0.0, Look::default(), enemy.health, 0, None));
        }
        let look = self.look.into();
        let view = ViewTime::at(self.tick);
        let forward = self.forward;
        let assist = self.tuning;
        let command = Command { buttons, look, view, forward, assist, ..Command::default() };
        let handed_before = self.state.handed_over();
        self.history.record(self.tick, &self.poses);
        let mut shot = None;
        self.tick = self.tick + 1;
        let scenery = Scenery { content: &self.content, poses: &self.history, level: &self.level };
        self.actor.step(scenery, &mut self.state, self.tick, &command, [].into_iter(), |fired| shot = Some(fired));
        self.look += self.state.handed_over() - handed_before;
        shot
    }

    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        for _ in 0..(seconds * 128.0) as u32 {
            _ = self.step(Buttons::NONE);
        }
        self
    }

    pub fn turn_to(&mut self, yaw: f32) -> &mut Self {
        self.look.yaw = yaw;
        self.wait(0.5)
    }

    pub fn press_lock(&mut self) -> &mut Self {
        self.step(Buttons::LOCK);
        self.wait(0.5)
    }

    /// Fires once, and gives the shot and what its ray hits.
    pub fn fire(&mut self) -> (AimedShot, Option<BodyPart>) {
        let shot = self.step(Buttons::FIRE).unwrap();
        let meets = |(_, pose): (_, &Pose)| {
            self.content.skeleton().ray(&pose.shown(), shot.origin, shot.aim().direction(), 500.0)
        };
        let part = self.poses.iter().find_map(meets).map(|(_, part)| part);
        self.wait(0.02);
        (shot, part)
    }

    pub fn hits(&mut self) -> bool {
        self.fire().1.is_some()
    }

    /// The yaw of the camera.
    pub fn crosshair(&self) -> f32 {
        self.look.yaw + self.state.assist.map_or(0.0, |assist| assist.view().yaw)
    }

    pub fn target(&self) -> Option<u8> {
        self.state.assist?.target().map(|player| player.0)
    }

    pub fn aids(&self) -> Aids {
        let scenery = Scenery { content: &self.content, poses: &self.history, level: &self.level };
        let scene = self.actor.assist_context(scenery, self.tuning, self.state.body.eye(), self.state.view, false);
        self.state.assist.map(|assist| assist.aids(&scene)).unwrap_or_default()
    }
}
