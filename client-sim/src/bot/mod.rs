//! A bot: it plays through a [`Client`] as a person would, and knows only what that client knows.
//!
//! Twenty times a second a full bot looks around (`senses`), decides where to be (`tactics`) and which keys take
//! it there (`legs`). In every drawn frame it moves its hand ([`crate::human`]) and its trigger finger (`gun`).
//! It plays a game mode through that mode's goals (`objective`) and its menu (`shopper`).

mod assisted;
mod full;
mod gun;
mod legs;
mod light;
mod objective;
mod passage;
mod roam;
mod senses;
mod shopper;
mod spec;
mod stride;
mod tactics;

use std::sync::Arc;
use std::time::Duration;

use boresight_client::{Camera, Client, Content, Event, Input, PlayerId, Vec3};
use boresight_shared::level::LevelView;
use boresight_shared::rng::Draws;

use self::full::FullBot;
use self::light::LightBot;
use self::shopper::Shopper;
pub use self::spec::Spec;
use crate::cheat::Cheater;
use crate::nav::{NavMesh, Place, SharedMesh};

const TAP_MS: u128 = 120;

/// Whatever plays through a client.
pub trait Pilot {
    /// When it next wants to act, if sooner than the next tick will do.
    fn next_frame(&self) -> Option<Duration>;

    /// Advances the client to `now`, and plays a frame if one is due.
    fn act(&mut self, client: &mut Client, now: Duration);
}

/// A bot.
#[derive(Debug)]
pub struct Bot {
    spec: Spec,
    brain: Brain,
    cheater: Option<Cheater>,
    shopper: Shopper,
    /// The mesh, and the content that it was looked up for.
    mesh: Option<(Arc<Content>, SharedMesh)>,
    waits_for_mesh: bool,
    next_frame: Duration,
    last_feet: Option<Vec3>,
    distance_m: f64,
}

#[derive(Debug)]
enum Brain {
    FullBot(Box<FullBot>),
    LightBot(Box<LightBot>),
}

/// What a living bot knows in one frame.
struct BotContext<'a> {
    client: &'a Client,
    content: &'a Content,
    level: LevelView<'a>,
    camera: &'a Camera,
    mesh: Option<&'a NavMesh>,
    now: Duration,
}

impl<'a> BotContext<'a> {
    /// The mesh, and the bot's place on it.
    fn footing(&self) -> Option<(&'a NavMesh, Place)> {
        Some((self.mesh?, self.mesh?.locate(self.camera.body.feet)?))
    }

    /// Whether a finger that taps a button again and again has it down.
    fn is_tap_down(&self) -> bool {
        (self.now.as_millis() / TAP_MS).is_multiple_of(2)
    }

    /// Whether a flash has left it too little to see by.
    fn is_blinded(&self) -> bool {
        self.camera.blindness >= boresight_shared::player::BLINDED_FROM
    }

    /// A moment between two spans from now.
    fn after(&self, draws: &mut Draws, least_s: f32, most_s: f32) -> Duration {
        self.now + Duration::from_secs_f32(draws.between(least_s, most_s))
    }
}

impl Bot {
    /// A bot that has yet to join. It plays the same in every run, and so waits while a level's mesh is built.
    pub fn new(spec: Spec) -> Self {
        let brain = if spec.light {
            Brain::LightBot(Box::new(LightBot::new(&spec)))
        } else {
            Brain::FullBot(Box::new(FullBot::new(&spec)))
        };
        Self {
            brain,
            cheater: spec.cheat.map(Cheater::new),
            shopper: Shopper::new(&spec.seed.derive(4)),
            mesh: None,
            waits_for_mesh: true,
            next_frame: Duration::from_secs_f32(spec.seed.derive(3).stream().unit() / spec.frame_rate),
            last_feet: None,
            distance_m: 0.0,
            spec,
        }
    }

    /// The same bot for a real clock: it feels its way about until another thread has built the level's mesh.
    pub fn in_real_time(self) -> Self {
        Self { waits_for_mesh: false, ..self }
    }

    /// Starts over for a client that has reconnected, whose clock is back at zero.
    pub fn restart(&mut self) {
        *self =
            Self { waits_for_mesh: self.waits_for_mesh, distance_m: self.distance_m, ..Self::new(self.spec.clone()) };
    }

    /// What sets it apart.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// How far it has moved, spawns aside.
    pub fn distance_m(&self) -> f64 {
        self.distance_m
    }

    /// The enemy that it is fighting.
    pub fn target(&self) -> Option<PlayerId> {
        match &self.brain {
            Brain::FullBot(full) => full.target(),
            Brain::LightBot(light) => light.target(),
        }
    }

    fn frame(&mut self, client: &mut Client, now: Duration) {
        while let Some(event) = client.poll_event() {
            if event == Event::Spawned {
                self.last_feet = None;
                face_into_level(client, now);
            }
            match &mut self.brain {
                Brain::FullBot(full) => full.hear(&event, client, now),
                Brain::LightBot(light) => light.hear(&event),
            }
        }
        self.find_mesh(client);
        self.shopper.act(client, now);
        let mut input = Input::default();
        input.look = client.input().look;
        if let (Some(camera), Some((content, mesh))) = (client.camera(), &self.mesh) {
            let feet = camera.body.feet;
            self.distance_m += f64::from(self.last_feet.replace(feet).map_or(0.0, |last| last.distance(feet)));
            let mesh = if self.waits_for_mesh { Some(mesh.wait()) } else { mesh.poll() };
            let level = client.level().unwrap_or((&**content.level()).into());
            let context = BotContext { client, content, level, camera: &camera, mesh, now };
            match &mut self.brain {
                Brain::FullBot(full) => full.play(&context, self.cheater.as_mut(), &mut input),
                Brain::LightBot(light) => light.play(&context, &mut input),
            }
            if let Some(cheater) = &mut self.cheater {
                cheater.alter_input(client, &camera, &mut input);
            }
        }
        client.edit_input(now, |current| *current = input);
        if let Brain::FullBot(full) = &mut self.brain {
            full.look_set = client.input().look;
        }
    }

    fn find_mesh(&mut self, client: &Client) {
        let is_known = |content: &Arc<Content>| self.mesh.as_ref().is_some_and(|known| Arc::ptr_eq(&known.0, content));
        if let Some(content) = client.content().filter(|content| !is_known(content)) {
            let mesh = SharedMesh::of(content);
            if self.mesh.replace((content.clone(), mesh.clone())).is_some_and(|before| before.1 == mesh) {
                return;
            }
            // Places of one mesh mean nothing on another.
            match &mut self.brain {
                Brain::FullBot(full) => full.forget(),
                Brain::LightBot(light) => light.forget(),
            }
        }
    }
}

fn face_into_level(client: &mut Client, now: Duration) {
    if let (Some(camera), Some(content)) = (client.camera(), client.content()) {
        let look = content.level().spawn_look(camera.body.feet);
        client.edit_input(now, |input| input.look = look);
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
                if self.spec.light { light::PERIOD } else { Duration::from_secs_f32(1.0 / self.spec.frame_rate) };
            self.next_frame = (self.next_frame + period).max(now + period / 2);
            self.frame(client, now);
        }
        if let Some(cheater) = &mut self.cheater {
            cheater.alter_client(client);
        }
    }
}
