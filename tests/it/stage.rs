//! Scripted scenes in virtual time: a flat floor, a red spawn at the origin and a blue one down the −Z axis.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use boresight::simulation::{self, Participant, Simulation};
use boresight_client::{Angles, Buttons, Camera, Client, Conditions, Event as ClientEvent, Input, JudgedShot, Profile};
use boresight_client_sim::bot::Pilot;
use boresight_replay::{Event, Frame, Hit, PlayerId, Reason, Shot, ShownPose, Team, Tick, Vec3};
use boresight_server::content::{Content, LevelBuilder, Rules, Surface};
use boresight_server::host::Venue;
use boresight_shared::level::{FixtureData, MoverData, MoverStart, Travel};
use boresight_shared::rig::Rig;
use boresight_shared::weapon::Weapon;

/// The time that clients get to join and settle. A script's time is negative until it is over.
const WARM_UP: Duration = Duration::from_secs(5);

/// A ray without recoil or spread, 100 times a second.
pub const LASER: &str = "fire = { time_s = 0.01 }\nammo = { magazine = 9999, reload_s = 0.1 }\ndamage = { near = 1 }\n";

pub fn link(rtt_ms: u64) -> Conditions {
    bad_link(rtt_ms, 0, 0.0)
}

pub fn bad_link(rtt_ms: u64, jitter_ms: u64, loss: f32) -> Conditions {
    let mut link = Conditions::default();
    link.rtt = Duration::from_millis(rtt_ms);
    link.jitter = Duration::from_millis(jitter_ms);
    link.loss = loss;
    link
}

/// A weapon from the tables of a file.
pub fn gun(tables: &str) -> Weapon {
    Weapon::from_toml(&format!("format = 1\nname = 'gun'\n{tables}")).unwrap()
}

/// What a script knows in one frame.
pub struct Moment<'a> {
    /// Seconds since the scene began.
    pub at_s: f32,
    pub client: &'a Client,
    pub camera: &'a Camera,
}

impl Moment<'_> {
    pub fn enemy(&self) -> Option<ShownPose> {
        self.client.players().map(|(_, pose)| pose).find(|pose| pose.is_enemy_of(self.client.team()))
    }

    pub fn look_at(&self, point: Vec3) -> Angles {
        Angles::towards(point - self.camera.eye)
    }

    /// 1 and −1 in turn, each for `seconds`, and 0 before the scene.
    pub fn swing(&self, seconds: f32) -> f32 {
        let side = if ((self.at_s / seconds + 0.5) as u32).is_multiple_of(2) { 1.0 } else { -1.0 };
        if self.at_s < 0.0 { 0.0 } else { side }
    }
}

type Play = Box<dyn FnMut(&Moment, &mut Input)>;
type Tamper = Box<dyn FnMut(f32, &mut Client)>;

/// A player who follows a closure.
pub struct Script {
    pub judged: Vec<JudgedShot>,
    /// Its client's other events.
    pub events: Vec<ClientEvent>,
    /// Changes of forward, right and the buttons, each with its own time, as a window system queues them.
    pub timed_keys: VecDeque<(Duration, f32, f32, Buttons)>,
    play: Play,
    tamper: Tamper,
    frame: Duration,
    next_frame: Duration,
    begins: Duration,
}

impl Script {
    pub fn new(play: impl FnMut(&Moment, &mut Input) + 'static) -> Self {
        let play = Box::new(play);
        let tamper = Box::new(|_, _: &mut Client| ());
        let frame = Duration::from_secs(1) / 144;
        Self {
            judged: Vec::new(),
            events: Vec::new(),
            timed_keys: VecDeque::new(),
            play,
            tamper,
            frame,
            next_frame: Duration::ZERO,
            begins: Duration::ZERO,
        }
    }

    pub fn still() -> Self {
        Self::new(|_, _| ())
    }

    /// Runs from side to side.
    pub fn strafing(seconds: f32) -> Self {
        Self::new(move |now, input| input.right = now.swing(seconds))
    }

    /// Holds the trigger from the start of the scene, and the look on a point of the enemy as it is shown.
    pub fn tracking(mut point: impl FnMut(&ShownPose) -> Vec3 + 'static) -> Self {
        Self::new(move |now, input| {
            input.look = now.enemy().map_or(input.look, |pose| now.look_at(point(&pose)));
            input.buttons = Buttons::NONE.with(Buttons::FIRE, now.at_s >= 0.0);
        })
    }

    pub fn at_frame_rate(self, rate: u32) -> Self {
        Self { frame: Duration::from_secs(1) / rate, ..self }
    }

    /// Has `tamper` at the client each time that it wakes, just before it sends.
    pub fn tampering(self, tamper: impl FnMut(f32, &mut Client) + 'static) -> Self {
        Self { tamper: Box::new(tamper), ..self }
    }
}

impl Pilot for Script {
    fn next_frame(&self) -> Option<Duration> {
        Some(self.next_frame)
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        let at_s = (now.as_secs_f64() - self.begins.as_secs_f64()) as f32;
        while let Some((at, forward, right, buttons)) = self.timed_keys.pop_front_if(|keys| keys.0 <= now) {
            client.edit_input(at, |input| {
                input.forward = forward;
                input.right = right;
                input.buttons = buttons;
            });
        }
        client.advance(now);
        if now >= self.next_frame {
            self.next_frame = (self.next_frame + self.frame).max(now + self.frame / 2);
            let mut input = *client.input();
            if let Some(camera) = client.camera() {
                (self.play)(&Moment { at_s, client, camera: &camera }, &mut input);
            }
            client.edit_input(now, |current| *current = input);
        }
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Judged(shot) => self.judged.push(*shot),
                event => self.events.push(event),
            }
        }
        (self.tamper)(at_s, client);
    }
}

/// The place, the rules and the weapon of a scene.
pub struct Set {
    pub level: LevelBuilder,
    pub fixtures: FixtureData,
    character: Option<Arc<Rig>>,
    rules: Rules,
    weapon: Weapon,
    pub start_tick: Tick,
}

impl Set {
    /// Teams whose players do not die unless `rules` give them less health.
    pub fn new(range_m: f32, weapon: Weapon, rules: &str) -> Self {
        let mut level = LevelBuilder::new("stage");
        level.block(Vec3::new(-60.0, -1.0, 5.0), Vec3::new(60.0, 0.0, -range_m - 5.0), Surface::Solid);
        level.spawn(Vec3::ZERO, Some(Team::Red)).spawn(Vec3::new(0.0, 0.0, -range_m), Some(Team::Blue));
        let health = if rules.contains("health") { "" } else { "health = 60000" };
        // Culling takes a while to work out an open floor, so only scenes with walls ask for it.
        let culling = if rules.contains("culling") { "" } else { "netcode.culling = false" };
        let rules = Rules::from_toml(&format!("mode = 'team-deathmatch'\n{health}\n{culling}\n{rules}")).unwrap();
        Self { level, fixtures: FixtureData::default(), character: None, rules, weapon, start_tick: Tick(0) }
    }

    pub fn with_block(mut self, one: [f32; 3], other: [f32; 3], surface: Surface) -> Self {
        self.level.block(one.into(), other.into(), surface);
        self
    }

    /// Adds a block that waits a second at either end of its way. `change` has the last word on it.
    pub fn with_mover(mut self, corners: [[f32; 3]; 2], travel: Travel, change: impl FnOnce(&mut MoverData)) -> Self {
        let mut mover = hatch(corners, travel);
        change(&mut mover);
        self.fixtures.movers.push(mover);
        self
    }

    /// Both play the built-in character.
    pub fn animated(self) -> Self {
        let human = boresight_content::read_character("human".as_ref(), self.rules.movement.stature()).unwrap();
        Self { character: Some(human.rig().clone()), ..self }
    }

    /// Has red and blue join, and plays up to the start of the scene.
    pub fn cast(self, red: (Script, Conditions), blue: (Script, Conditions)) -> Stage {
        self.cast_with(red, blue, |_| ())
    }

    /// The same, with `prepare` changing red before it connects.
    pub fn cast_with(
        self,
        red: (Script, Conditions),
        blue: (Script, Conditions),
        prepare: impl FnOnce(&mut Participant<Script>),
    ) -> Stage {
        let level = Arc::new(self.level.build().unwrap().with_fixtures(self.fixtures).unwrap());
        let content =
            Content::new(self.rules, vec![self.weapon], level).unwrap().with_character(self.character).unwrap();
        let mut setup = simulation::setup(1);
        setup.start_tick = self.start_tick;
        let mut simulation = Simulation::with_setup(&Venue::new(content), 1, &setup);
        let begins_us = simulation.now_us() + WARM_UP.as_micros() as i64;
        let mut prepare = Some(prepare);
        let mut warm_up = Vec::new();
        for (number, (mut script, link)) in [red, blue].into_iter().enumerate() {
            script.begins = Duration::from_micros((begins_us - simulation.now_us()) as u64);
            let mut profile = Profile::new(["red", "blue"][number], [number as u8; 32]);
            profile.levels = simulation.levels.clone();
            let index = simulation.add(script, profile, link);
            if let Some(prepare) = prepare.take() {
                prepare(&mut simulation.participants[index]);
            }
            while simulation.participants[index].slot.is_none() {
                warm_up.push(simulation.step().clone());
            }
        }
        while simulation.now_us() < begins_us {
            warm_up.push(simulation.step().clone());
        }
        Stage { simulation, warm_up, frames: Vec::new(), begins_us }
    }
}

pub const RED: PlayerId = PlayerId(0);
pub const BLUE: PlayerId = PlayerId(1);

/// A scene under way, with all that the server has recorded of it.
pub struct Stage {
    pub simulation: Simulation<Script>,
    /// The frames before the scene began.
    pub warm_up: Vec<Frame>,
    pub frames: Vec<Frame>,
    begins_us: i64,
}

impl Stage {
    pub fn play(&mut self, seconds: f32) -> &mut Self {
        self.simulation.run(Duration::from_secs_f32(seconds), |frame| self.frames.push(frame.clone()));
        self
    }

    pub fn step(&mut self) -> &Frame {
        self.frames.push(self.simulation.step().clone());
        &self.frames[self.frames.len() - 1]
    }

    /// Seconds since the scene began.
    pub fn at_s(&self) -> f32 {
        (self.simulation.now_us() - self.begins_us) as f32 / 1e6
    }

    pub fn red(&mut self) -> &mut Participant<Script> {
        &mut self.simulation.participants[0]
    }

    pub fn content(&self) -> &Content {
        self.simulation.host.world().content()
    }

    pub fn events(&self) -> impl Iterator<Item = (Tick, &Event)> {
        self.frames.iter().flat_map(|frame| frame.events.iter().map(|event| (frame.tick, event)))
    }

    pub fn shots(&self, shooter: PlayerId) -> Vec<&Shot> {
        let shots =
            self.events().filter_map(|(_, event)| if let Event::Shot(shot) = event { Some(shot) } else { None });
        shots.filter(|shot| shot.shooter == shooter).collect()
    }

    pub fn hits_on(&self, victim: PlayerId) -> Vec<Hit> {
        let hits = self.events().filter_map(|(_, event)| if let Event::Hit(hit) = event { Some(*hit) } else { None });
        hits.filter(|hit| hit.victim == victim).collect()
    }

    /// How often the server refused something of red's for a reason that `counts`.
    pub fn refusals(&self, counts: impl Fn(Reason) -> bool) -> u32 {
        let count = |(_, event): (_, &Event)| match event {
            Event::Refusal(refusal) if refusal.player == RED && counts(refusal.reason) => u32::from(refusal.count),
            _ => 0,
        };
        self.events().map(count).sum()
    }

    /// How many of red's commands the server had to guess in the last `seconds`.
    pub fn guessed_in_last(&self, seconds: f32) -> usize {
        let ticks = self.content().rules().tick_rate.ticks_in(seconds) as usize;
        self.frames.iter().rev().take(ticks).filter(|frame| frame.commands[0].guessed).count()
    }

    /// Where a player's feet were in each tick of its life.
    pub fn path(&self, player: PlayerId) -> Vec<Vec3> {
        self.frames.iter().filter_map(|frame| Some(frame.poses.get(player)?.shown().feet)).collect()
    }

    /// In strides of eight ticks, so that the rounding of poses adds nothing.
    pub fn distance_m(&self, player: PlayerId) -> f32 {
        let marks: Vec<_> = self.path(player).into_iter().step_by(8).collect();
        marks.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// A span of 256ths of a tick, in milliseconds.
    pub fn ms(&self, moments: i64) -> f32 {
        self.content().rules().tick_rate.us_in_moments(moments) as f32 / 1000.0
    }

    pub fn rewind_ms(&self, shot: &Shot) -> f32 {
        self.ms(shot.moment.since(shot.view.moment()))
    }

    /// Plays on, and returns how often red's and blue's predictions were corrected meanwhile.
    pub fn corrections_in(&mut self, seconds: f32) -> u64 {
        let so_far =
            |stage: &Self| stage.simulation.participants.iter().map(|it| it.client.stats().corrections).sum::<u64>();
        let before = so_far(self);
        so_far(self.play(seconds)) - before
    }

    /// Red's shots that both ends agreed on, and those compared.
    pub fn agreement(&mut self) -> (u64, u64) {
        let stats = self.red().client.stats();
        (stats.shots_agreed, stats.shots_compared)
    }
}

/// A box that loops.
pub fn hatch(corners: [[f32; 3]; 2], travel: Travel) -> MoverData {
    let mut shape = LevelBuilder::new("");
    shape.block(corners[0].into(), corners[1].into(), Surface::Solid);
    let triangles = shape.build().unwrap().triangles().map(|triangle| (triangle.corners, triangle.surface)).collect();
    let start = MoverStart::Loop;
    MoverData { name: "hatch".into(), triangles, travel, time_s: 1.0, wait_s: 1.0, start, near_m: 3.0, crush_damage: 0 }
}
