//! Game modes: the API of scripts, their errors, their secrets, and the modes that ship.

mod bomb;
mod commands;
mod entities;
mod errors;
mod players;
mod secrets;
mod shipped;

use std::sync::Arc;
use std::time::Duration;

use crate::stage::hatch;
use boresight::simulation::Simulation;
use boresight_client::{Angles, Buttons, Client, Event, Input, Profile, Vec3};
use boresight_client_sim::bot::Pilot;
use boresight_replay::{Effect, Frame, Header, Reader, Recorder};
use boresight_server::content::{Content, Level, LevelBuilder, Marker, Rules, Surface, Zone};
use boresight_server::host::Venue;
use boresight_server::{Verification, VerifyMethod, verify};
use boresight_shared::level::{FixtureData, MoverData, MoverStart, Travel};
use serde_json::Value;

use crate::stage::bad_link;

/// A player whom a test steers. It keeps all that its client tells it.
#[derive(Debug, Default)]
struct Puppet {
    input: Input,
    events: Vec<Event>,
}

impl Pilot for Puppet {
    fn next_frame(&self) -> Option<Duration> {
        None
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        client.edit_input(now, |input| *input = self.input);
        self.events.extend(std::iter::from_fn(|| client.poll_event()));
    }
}

/// A floor of 60 m with a wall across x = 15, a zone `pad` ahead of the origin, a marker `post` and a far `hatch`.
fn floor() -> Level {
    let mut level = LevelBuilder::new("floor");
    level.block(Vec3::new(-30.0, -1.0, -30.0), Vec3::new(30.0, 0.0, 30.0), Surface::Solid);
    level.block(Vec3::new(15.0, 0.0, -30.0), Vec3::new(15.5, 6.0, 30.0), Surface::Solid);
    for x in [0.0, 4.0, -4.0, 8.0] {
        level.spawn(Vec3::new(x, 0.0, 0.0), None);
    }
    let pad = Zone::new("pad", Vec3::new(-1.0, 0.0, -5.0), Vec3::new(1.0, 2.0, -3.0));
    let hatch = MoverData {
        start: MoverStart::Mode,
        ..hatch([[-29.0, 0.0, -29.0], [-28.0, 1.0, -28.0]], Travel::Slide(Vec3::UP))
    };
    let level = level.build().unwrap().with_fixtures(FixtureData { movers: vec![hatch], ..FixtureData::default() });
    level.unwrap().with_places(vec![pad], vec![Marker::new("post", Vec3::new(0.0, 0.0, -10.0))])
}

fn venue(script: &str, rules: &str) -> Venue {
    let rules = Rules::from_toml(&format!("tick_rate = 64\nfixed_spawns = true\n{rules}")).unwrap();
    Venue::new(Content::with_builtin_weapons(rules, Arc::new(floor())).unwrap().with_script("mine.luau", script))
}

/// A match of puppets named `p0`, `p1` and so on, with a round trip of 100 ms.
struct Scene {
    simulation: Simulation<Puppet>,
    frames: Vec<Frame>,
}

impl Scene {
    /// The script is preceded by a line that spawns players at once and lists them in `p`, from 0. An admin's
    /// message calls the global function of that name.
    fn new(script: &str, players: u8) -> Self {
        let preamble = "p, call = {}, {} game:on('joined', function(it) p[tonumber(it.name:sub(2))] = it it:spawn() end) \
                        game:on('admin_message', function(name) call[name]() end)";
        Self::on(&venue(&format!("{preamble}\n{script}"), "netcode.culling = false"), players)
    }

    fn on(venue: &Venue, players: u8) -> Self {
        let mut scene = Self { simulation: Simulation::new(venue, 1), frames: Vec::new() };
        for number in 0..players {
            scene.connect(number);
        }
        scene.play(1500);
        scene
    }

    fn connect(&mut self, number: u8) -> usize {
        let mut profile = Profile::new(&format!("p{number}"), [number; 32]);
        profile.levels = self.simulation.levels.clone();
        self.simulation.add(Puppet::default(), profile, bad_link(100, 0, 0.0))
    }

    /// Plays on, and fails if the script does, as by an `assert` of its own.
    #[track_caller]
    fn play(&mut self, ms: u64) {
        self.simulation.run(Duration::from_millis(ms), |frame| self.frames.push(frame.clone()));
        assert_eq!(self.simulation.host.mode_error(), None);
    }

    /// Sends an admin's message, and plays until the clients have heard what came of it.
    #[track_caller]
    fn call(&mut self, name: &str) {
        self.simulation.host.send_admin_message(name);
        self.play(400);
    }

    fn input(&mut self, number: usize) -> &mut Input {
        &mut self.simulation.participants[number].pilot.input
    }

    fn client(&mut self, number: usize) -> &mut Client {
        &mut self.simulation.participants[number].client
    }

    fn events(&self, number: usize) -> &[Event] {
        &self.simulation.participants[number].pilot.events
    }

    #[track_caller]
    fn hold(&mut self, number: usize, buttons: Buttons, ms: u64) {
        self.input(number).buttons = buttons;
        self.play(ms);
        self.input(number).buttons = Buttons::NONE;
        self.play(300);
    }

    fn aim(&mut self, number: usize, point: Vec3) {
        self.input(number).look = Angles::towards(point - self.client(number).camera().unwrap().eye);
    }

    fn records(&self) -> Vec<(String, Value)> {
        records_in(&self.frames)
    }

    fn record_names(&self) -> Vec<String> {
        self.records().into_iter().map(|(name, _)| name).collect()
    }

    #[track_caller]
    fn assert_verifies(&self) {
        let verification = verified(self.simulation.host.header(), &self.frames);
        assert_eq!((verification.method, verification.mismatch), (VerifyMethod::Resimulated, None));
        assert_eq!(verification.state_hash, self.simulation.host.game().state_hash());
    }
}

fn records_in(frames: &[Frame]) -> Vec<(String, Value)> {
    let records = frames.iter().flat_map(|frame| &frame.events).filter_map(|event| {
        let boresight_replay::Event::Effect(applied) = event else { return None };
        let Effect::Record(name, data) = &applied.effect else { return None };
        Some((name.clone(), serde_json::from_str(data).unwrap()))
    });
    records.collect()
}

/// Verifies the frames by way of a file, which holds no script.
fn verified(header: &Header, frames: &[Frame]) -> Verification {
    let mut recorder = Recorder::new(Vec::new(), header).unwrap();
    for frame in frames {
        recorder.record(frame).unwrap();
    }
    verify(&mut Reader::new(&recorder.finish().unwrap()[..]).unwrap()).unwrap()
}
