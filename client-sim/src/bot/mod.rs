//! A bot: it plays through a [`Client`] as a person would, and knows only what that client knows.

mod roam;
mod senses;

use std::time::Duration;

use boresight_client::{Angles, Buttons, Camera, Client, Device, Event, Input, LevelCache, Profile, Vec3};
use boresight_shared::rng::{Draws, Seed};

use self::roam::Roam;
use self::senses::{Senses, Target};
use crate::cheat::{Cheat, Cheater};
use crate::human::{self, Aimer, Focus, Frame, Skill};

/// Light bots decide this often, on a tick, and draw no frames of their own.
const LIGHT_PERIOD: Duration = Duration::from_millis(60);
const ADS_FROM_M: f32 = 8.0;

/// Whatever plays through a client.
pub trait Pilot {
    /// When it next wants to act, if sooner than the next tick will do.
    fn next_frame(&self) -> Option<Duration>;

    /// Advances the client to `now`, and plays a frame if one is due.
    fn act(&mut self, client: &mut Client, now: Duration);
}

/// What sets one bot apart.
#[derive(Clone, Debug)]
pub struct Spec {
    /// Its name.
    pub name: String,
    /// All that it leaves to chance follows from this.
    pub seed: Seed,
    /// The weapon or loadout that it asks for.
    pub weapon: Option<String>,
    /// How well it aims.
    pub skill: Skill,
    /// What it aims with.
    pub device: Device,
    /// Frames a second.
    pub frame_rate: f32,
    /// Whether it costs as little as possible instead of playing like a person.
    pub light: bool,
    /// How it cheats.
    pub cheat: Option<Cheat>,
}

impl Spec {
    /// The bot with this number, counted from 1, in a run with this seed.
    pub fn numbered(number: u32, run_seed: &Seed) -> Self {
        let seed = run_seed.derive(number);
        let mut draws = seed.stream();
        let (skill, frame_rate) = (Skill::new(draws.unit()), if draws.chance(0.5) { 60.0 } else { 144.0 });
        Self {
            name: format!("bot-{number}"),
            seed,
            weapon: None,
            skill,
            device: Device::Mouse,
            frame_rate,
            light: false,
            cheat: None,
        }
    }

    /// Its profile. Bots that share `levels` fetch a level only once.
    pub fn profile(&self, levels: &LevelCache) -> Profile {
        let mut profile = Profile::new(&self.name, self.seed.derive(0).0);
        (profile.device, profile.loadout, profile.levels) = (self.device, self.weapon.clone(), levels.clone());
        profile
    }
}

/// A bot.
#[derive(Debug)]
pub struct Bot {
    spec: Spec,
    draws: Draws,
    aimer: Aimer,
    senses: Senses,
    roam: Roam,
    cheater: Option<Cheater>,
    last_frame: Duration,
    next_frame: Duration,
    /// The look as the bot last left it. The client moves it on when static recoil settles.
    look_set: Angles,
    strafe: (f32, Duration),
    last_feet: Option<Vec3>,
    distance_m: f64,
}

impl Bot {
    /// A bot that has yet to join.
    pub fn new(spec: Spec) -> Self {
        let mut draws = spec.seed.derive(1).stream();
        let device = if spec.device == Device::Mouse { human::Device::Mouse } else { human::Device::Stick };
        Self {
            aimer: Aimer::new(&spec.seed.derive(2), spec.skill, device),
            senses: Senses::default(),
            roam: Roam::default(),
            cheater: spec.cheat.map(Cheater::new),
            last_frame: Duration::ZERO,
            next_frame: Duration::from_secs_f32(draws.unit() / spec.frame_rate),
            look_set: Angles::ZERO,
            strafe: (0.0, Duration::ZERO),
            last_feet: None,
            distance_m: 0.0,
            draws,
            spec,
        }
    }

    /// What sets it apart.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// How far it has moved, spawns aside.
    pub fn distance_m(&self) -> f64 {
        self.distance_m
    }

    fn frame(&mut self, client: &mut Client, now: Duration) {
        let elapsed_s = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32();
        while let Some(event) = client.poll_event() {
            if event == Event::Spawned {
                self.last_feet = None;
                self.aimer.reset(self.aimer.look());
            }
        }
        self.aimer.hand_over(self.look_set.turn_to(client.input().look));
        let mut input = Input::default();
        input.look = client.input().look;
        if let Some(camera) = client.camera() {
            self.distance_m +=
                f64::from(self.last_feet.replace(camera.body.feet).map_or(0.0, |last| last.distance(camera.body.feet)));
            self.play(client, &camera, now, elapsed_s, &mut input);
            self.cheater.iter_mut().for_each(|cheater| cheater.alter_input(client, &camera, &mut input));
        }
        client.edit_input(now, |current| *current = input);
        self.look_set = client.input().look;
    }

    fn play(&mut self, client: &Client, camera: &Camera, now: Duration, elapsed_s: f32, input: &mut Input) {
        let Some(content) = client.content() else { return };
        let target = self.senses.target(client, camera, now);
        let (heading, jump) = self.roam.heading(content.level(), &camera.body, now, &mut self.draws);
        let wants_fire;
        (input.look, wants_fire) = self.aim(client, target.as_ref(), camera, heading, elapsed_s);
        if now >= self.strafe.1 {
            self.strafe =
                ([-1.0, 1.0, 0.0][self.draws.below(3)], now + Duration::from_secs_f32(self.draws.between(0.3, 0.9)));
        }
        let (sin, cos) = boresight_shared::math::sin_cos_deg(heading - input.look.yaw);
        (input.forward, input.right) =
            if target.is_some() && self.strafe.0 != 0.0 { (0.0, self.strafe.0) } else { (cos.round(), -sin.round()) };
        let is_automatic = content.weapon(camera.weapon).is_some_and(|weapon| weapon.is_automatic());
        let is_finger_down = is_automatic || now.as_millis() % 200 < 100;
        input.buttons = Buttons::NONE
            .with(Buttons::FIRE, wants_fire && is_finger_down)
            .with(Buttons::AIM, target.is_some_and(|target| target.distance_m > ADS_FROM_M))
            .with(Buttons::JUMP, jump);
    }

    fn aim(
        &mut self,
        client: &Client,
        target: Option<&Target>,
        camera: &Camera,
        heading: f32,
        elapsed_s: f32,
    ) -> (Angles, bool) {
        let heading = Angles::new(heading, 0.0);
        if self.spec.light {
            let slip = Angles::new(self.draws.between(-2.0, 2.0), self.draws.between(-2.0, 2.0));
            return (target.map_or(heading, |target| target.angles + slip), target.is_some());
        }
        let focus = target.map_or(Focus::Heading(heading), |target| Focus::Enemy {
            id: target.id,
            angles: target.angles,
            radius_deg: (0.25 / target.distance_m).to_degrees(),
        });
        let (pattern_offset, random_offset) = (camera.sights.pattern, camera.sights.random + camera.sights.flinch);
        let mut frame = Frame { elapsed_s, focus, pattern_offset, random_offset };
        self.cheater.iter_mut().for_each(|cheater| cheater.alter_frame(client, camera, &mut frame));
        let aim = self.aimer.step(&frame);
        (aim.look, aim.wants_fire)
    }
}

impl Pilot for Bot {
    fn next_frame(&self) -> Option<Duration> {
        (!self.spec.light).then_some(self.next_frame)
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        client.advance(now);
        if now >= self.next_frame {
            let period =
                if self.spec.light { LIGHT_PERIOD } else { Duration::from_secs_f32(1.0 / self.spec.frame_rate) };
            self.next_frame = (self.next_frame + period).max(now + period / 2);
            self.frame(client, now);
        }
        self.cheater.iter_mut().for_each(|cheater| cheater.alter_client(client));
    }
}
