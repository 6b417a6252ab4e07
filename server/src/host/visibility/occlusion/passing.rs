//! Cover that comes and goes: shut doors and smoke. It hides an enemy only if it lasts for the whole pass.

use boresight_shared::level::{Level, LevelData, LevelHistory, MoverId, MoverStart, SMOKE_DEPTH_M, ShownSmoke};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::time::Tick;

use super::blockers::Blockers;

/// A larger level is not held a second time for the sake of its doors.
const MAX_TRIANGLES: usize = 100_000;

/// The level with every door shut, since it takes a door and its frame together to stop a shaft.
#[derive(Debug)]
pub struct ShutDoors {
    pub level: Level,
    /// The door of each triangle after the still ones.
    owners: Vec<MoverId>,
}

impl ShutDoors {
    /// `None` if there is no door that stays shut.
    pub fn new(still: &Level) -> Option<Self> {
        let movers = (0..).map(MoverId).zip(still.movers());
        let mut doors = movers.filter(|(_, it)| it.start() != MoverStart::Loop && !it.is_platform()).peekable();
        doors.peek().filter(|_| still.triangles().len() <= MAX_TRIANGLES)?;
        let mut data = LevelData { spawns: Vec::new(), ..still.data().clone() };
        let mut owners = Vec::new();
        for (id, triangle) in doors.flat_map(|(id, door)| door.triangles().map(move |triangle| (id, triangle))) {
            let first = data.vertices.len() as u32;
            data.vertices.extend(triangle.corners);
            data.faces.push(([first, first + 1, first + 2], triangle.surface));
            owners.push(id);
        }
        Some(Self { level: Level::new(data).ok()?, owners })
    }

    /// Whether all doors among `blockers` are shut through `span`. A cue comes further ahead than a pass lasts.
    pub fn stay_shut(&self, blockers: &Blockers, history: &LevelHistory, span: [Tick; 2]) -> bool {
        let still = history.level().triangles().len();
        let mut doors =
            blockers.triangles().iter().filter_map(|&index| self.owners.get((index as usize).checked_sub(still)?));
        // Blockers that were too many to keep may have had any door among them.
        !blockers.triangles().is_empty()
            && doors.all(|&door| span.into_iter().all(|tick| history.progress(door, tick.end()).moments == 0))
    }
}

/// Whether one cloud hides every point of one ball from every point of another, all through `span`.
pub fn is_smoke_between(history: &LevelHistory, span: [Tick; 2], eye: (Vec3, f32), body: (Vec3, f32)) -> bool {
    // A line between the balls stays this near to the one between their centres, and is at least this share as long.
    let margin_m = eye.1.at_least(body.1);
    let least_share = 1.0 - (eye.1 + body.1) / eye.0.distance(body.0);
    history.clouds().iter().any(|cloud| {
        let [first_m, last_m] = span.map(|tick| cloud.radius_at(tick.end(), history.rate()));
        let core = ShownSmoke::new(cloud.centre, (first_m.at_most(last_m) - margin_m).at_least(0.0));
        core.depth_m(eye.0, body.0) * least_share > SMOKE_DEPTH_M
    })
}
