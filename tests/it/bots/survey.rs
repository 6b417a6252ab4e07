//! Plays a match of bots and measures it from the server's frames alone, with nothing of the bots' own mesh or mind.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use boresight::simulation::Simulation;
use boresight_audit::likeness::Likeness;
use boresight_audit::sample::Sample;
use boresight_audit::sampler::Sampler;
use boresight_client::{Conditions, Vec3};
use boresight_client_sim::bot::Spec;
use boresight_replay::{Event, Frame};
use boresight_server::content::{Content, Sources};
use boresight_server::host::Venue;
use boresight_shared::level::walk::Region;
use boresight_shared::rng::Seed;

/// A place counts as reached once a bot's feet have come this near.
const REACH_M: f32 = 1.0;

/// A file among the real data.
pub fn data(path: &str) -> PathBuf {
    std::env::var_os("BORESIGHT_DATA").map_or_else(|| "../shared/data".into(), PathBuf::from).join(path)
}

/// The default rules on one of the real levels, or on the built-in arena.
pub fn level(name: &str) -> Content {
    let mut sources = Sources::default();
    sources.map = (name != "arena").then(|| data(&format!("maps/{name}")));
    sources.load(|_| ()).unwrap()
}

/// Bots as `simulate` makes them.
pub fn bots(count: u32, adjust: impl Fn(&mut Spec)) -> Vec<Spec> {
    let mut specs: Vec<_> = (1..=count).map(|number| Spec::numbered(number, &Seed::from_number(1))).collect();
    for each in &mut specs {
        adjust(each);
    }
    specs
}

/// What a match showed.
#[derive(Debug, Default)]
pub struct Survey {
    /// The share of the floor that connects on foot with the spawn points, and that a bot reached.
    pub coverage: f32,
    /// The share of their lives for which bots were stuck.
    pub stuck_share: f32,
    /// For each bot, dead or alive.
    pub shots_per_s: f32,
    /// The share of hitscan shots that hit.
    pub hit_share: f32,
    /// Kills of others, by weapon.
    pub kills: BTreeMap<String, u32>,
    /// Each bot's aim, if that was asked for.
    pub likeness: Vec<Likeness>,
}

/// Plays for `seconds`, and shows each frame to `watch` too.
pub fn survey(
    content: Content,
    specs: Vec<Spec>,
    seconds: u64,
    with_aim: bool,
    mut watch: impl FnMut(&Frame),
) -> Survey {
    let venue = Venue::new(content);
    let count = specs.len();
    let mut simulation = Simulation::new(&venue, 1);
    for spec in specs {
        _ = simulation.add_bot(spec, Conditions::default());
    }
    let content = venue.content();
    let mut sampler = Sampler::new(simulation.host.header());
    let mut floor = Floor::of(content);
    let mut tracks = vec![Track::default(); count];
    let mut survey = Survey::default();
    let mut samples = vec![Vec::<Sample>::new(); count];
    let mut shots = 0;
    let mut rays = 0;
    let mut hits = 0;
    let hz = content.rules().tick_rate.hz() as usize;
    simulation.run(Duration::from_secs(seconds), |frame| {
        watch(frame);
        for applied in &frame.commands {
            let track = &mut tracks[applied.player.index()];
            let feet = frame.poses.get(applied.player).map(|pose| pose.shown().feet);
            track.note(feet, applied.command.forward != 0 || applied.command.right != 0, hz);
            if let Some(feet) = feet.filter(|_| frame.tick.0 % 4 == 0) {
                floor.reach(feet);
            }
        }
        for event in &frame.events {
            match event {
                Event::Shot(shot) => {
                    shots += 1;
                    rays += u32::from(shot.ray_range_m.is_some());
                    hits += u32::from(shot.pellets.iter().any(|pellet| pellet.victim.is_some()));
                }
                Event::Kill(kill) => {
                    if let Some((_, weapon)) = kill.by.filter(|by| by.0 != kill.victim) {
                        *survey.kills.entry(content.weapon(weapon).unwrap().name().to_owned()).or_default() += 1;
                    }
                }
                _ => {}
            }
        }
        if with_aim {
            sampler.push(frame, |entrant, sample, _| samples[entrant.player.index()].push(*sample));
        }
    });
    for track in &mut tracks {
        track.note(None, false, hz);
    }
    let ticks = |of: fn(&Track) -> usize| tracks.iter().map(of).sum::<usize>() as f32;
    Survey {
        coverage: 1.0 - floor.unreached.values().map(Vec::len).sum::<usize>() as f32 / floor.places as f32,
        stuck_share: ticks(|track| track.stuck) / ticks(|track| track.alive),
        shots_per_s: shots as f32 / count as f32 / seconds as f32,
        hit_share: hits as f32 / rays as f32,
        likeness: samples.iter().filter(|_| with_aim).map(|samples| Likeness::of(samples)).collect(),
        ..survey
    }
}

/// The places of the half-metre grid on which the move step lets a player stand.
struct Floor {
    places: usize,
    unreached: BTreeMap<(i32, i32), Vec<Vec3>>,
}

fn square_of(point: Vec3) -> (i32, i32) {
    ((point.x / REACH_M).floor() as i32, (point.z / REACH_M).floor() as i32)
}

impl Floor {
    fn of(content: &Content) -> Self {
        let has_spawn = |region: &Region| {
            content
                .level()
                .spawns()
                .iter()
                .any(|spawn| region.places.iter().any(|place| place.distance(spawn.feet) < 0.5))
        };
        let mut floor = Self { places: 0, unreached: BTreeMap::new() };
        for region in Region::survey(content.level(), &content.rules().movement).into_iter().filter(has_spawn) {
            floor.places += region.places.len();
            for place in region.places {
                floor.unreached.entry(square_of(place)).or_default().push(place);
            }
        }
        floor
    }

    fn reach(&mut self, feet: Vec3) {
        let (x, z) = square_of(feet);
        for x in x - 1..=x + 1 {
            for (_, places) in self.unreached.range_mut((x, z - 1)..=(x, z + 1)) {
                places.retain(|place| place.distance(feet) > REACH_M);
            }
        }
    }
}

/// One bot's lives.
#[derive(Clone, Default)]
struct Track {
    /// For each tick of this life, the feet and whether a movement key was down.
    life: Vec<(Vec3, bool)>,
    alive: usize,
    stuck: usize,
}

impl Track {
    /// A bot is stuck through a second in which it mostly presses a key and stays within 0.3 m, and through ten
    /// seconds in which it stays within 2 m for whatever reason.
    fn note(&mut self, feet: Option<Vec3>, is_pressing: bool, hz: usize) {
        if let Some(feet) = feet {
            return self.life.push((feet, is_pressing));
        }
        let stays_within =
            |ticks: &[(Vec3, bool)], reach_m| ticks.iter().all(|tick| (tick.0 - ticks[0].0).flat().length() < reach_m);
        let is_blocked = |second: &&[(Vec3, bool)]| {
            stays_within(second, 0.3) && second.iter().filter(|tick| tick.1).count() > hz / 2
        };
        for stretch in self.life.chunks(10 * hz) {
            let is_trapped = stretch.len() == 10 * hz && stays_within(stretch, 2.0);
            self.stuck +=
                if is_trapped { stretch.len() } else { stretch.chunks_exact(hz).filter(is_blocked).count() * hz };
        }
        self.alive += std::mem::take(&mut self.life).len();
    }
}
