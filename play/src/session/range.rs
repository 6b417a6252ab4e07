//! The practice range. The player stands at the origin, with the wall straight ahead and the targets to both sides.

use std::time::Duration;

use boresight_client::{Angles, Client, LevelCache, Profile, Vec3};
use boresight_client_sim::bot::Pilot;
use boresight_server::content::{Level, LevelBuilder, Mode, Rules, Surface};

/// From the firing mark to the wall.
pub const WALL_M: f32 = 10.0;
pub const WALL_HALF_WIDTH_M: f32 = 3.0;
pub const WALL_HEIGHT_M: f32 = 7.0;
/// How far a running target goes to each side of its mark.
const RUN_M: f32 = 2.5;

/// Where a target stands.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub distance_m: f32,
    yaw_deg: f32,
    /// Whether it runs to and fro.
    pub runs: bool,
}

pub const MARKS: [Mark; 8] = [
    Mark { distance_m: 5.0, yaw_deg: -46.0, runs: false },
    Mark { distance_m: 10.0, yaw_deg: -38.0, runs: false },
    Mark { distance_m: 25.0, yaw_deg: -32.0, runs: false },
    Mark { distance_m: 50.0, yaw_deg: -27.5, runs: false },
    Mark { distance_m: 100.0, yaw_deg: -23.5, runs: false },
    Mark { distance_m: 200.0, yaw_deg: -19.5, runs: false },
    Mark { distance_m: 15.0, yaw_deg: 40.0, runs: true },
    Mark { distance_m: 40.0, yaw_deg: 23.0, runs: true },
];

impl Mark {
    pub fn feet(&self) -> Vec3 {
        Angles::new(self.yaw_deg, 0.0).direction() * self.distance_m
    }

    pub fn label(&self) -> String {
        format!("{} m", self.distance_m)
    }
}

/// The player has the first spawn, and each target the next.
pub fn level() -> Level {
    let mut level = LevelBuilder::new("range");
    let blocks = [
        ([-30.0, -1.0, -200.0], [80.0, 0.0, 8.0]),
        ([-WALL_HALF_WIDTH_M, 0.0, -WALL_M - 0.5], [WALL_HALF_WIDTH_M, WALL_HEIGHT_M, -WALL_M]),
        // The walls around it.
        ([-31.0, 0.0, -201.0], [81.0, 12.0, -200.0]),
        ([-31.0, 0.0, 8.0], [81.0, 3.0, 9.0]),
        ([-31.0, 0.0, -200.0], [-30.0, 3.0, 8.0]),
        ([80.0, 0.0, -200.0], [81.0, 3.0, 8.0]),
    ];
    for (one, other) in blocks {
        level.block(one.into(), other.into(), Surface::Solid);
    }
    for feet in [Vec3::ZERO].into_iter().chain(MARKS.iter().map(Mark::feet)) {
        level.spawn(feet, None);
    }
    level.build().expect("the range is within every limit")
}

/// Keeps what shapes a gun's feel, and takes out what would end or interrupt the practice.
pub fn adjust(rules: &mut Rules) {
    rules.mode = Mode::FreeForAll;
    rules.phases = Default::default();
    rules.fixed_spawns = true;
    rules.score_limit = 0;
    rules.time_limit_s = 0.0;
    rules.respawn_s = 0.7;
    rules.netcode.culling = false;
}

/// The targets, in the order in which they must join after the player.
pub fn targets(levels: &LevelCache) -> impl Iterator<Item = (Profile, Box<dyn Pilot + Send>)> {
    (1..).zip(MARKS).map(|(number, mark)| {
        let name = format!("{} at {}", if mark.runs { "runner" } else { "target" }, mark.label());
        let mut profile = Profile::new(&name, [number; 32]);
        profile.levels = levels.clone();
        (profile, Box::new(Target { mark, right: f32::from(u8::from(mark.runs)) }) as _)
    })
}

/// Faces the firing mark, and never shoots.
struct Target {
    mark: Mark,
    right: f32,
}

impl Pilot for Target {
    fn next_frame(&self) -> Option<Duration> {
        None
    }

    fn act(&mut self, client: &mut Client, now: Duration) {
        let look = Angles::new(self.mark.yaw_deg + 180.0, 0.0);
        if let Some(camera) = self.mark.runs.then(|| client.camera()).flatten() {
            let gone_m = (camera.body.feet - self.mark.feet()).dot(Angles::new(look.yaw - 90.0, 0.0).direction());
            if gone_m * self.right > RUN_M {
                self.right = -self.right;
            }
        }
        client.edit_input(now, |input| {
            input.look = look;
            input.right = self.right;
        });
    }
}
