//! Occlusion tests, which need no bake: an enemy is hidden if a hill, smoke or a few triangles stop its whole shaft.
//!
//! Several times a second, a *pass* tests the enemies of one viewer. Its answers hold until the next pass.

mod blockers;
mod entities;
mod hull;
mod passing;
mod shaft;
mod terrain;

use boresight_shared::content::Content;
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::level::{LevelHistory, Surface};
use boresight_shared::movement::{Body, Reach};
use boresight_shared::prefetch::prefetch;
use boresight_shared::time::{Tick, TickRate};

use self::blockers::Blockers;
pub use self::entities::EntitySight;
pub use self::hull::BodyHull;
use self::hull::EyeHull;
pub use self::passing::ShutDoors;
use self::terrain::Hill;
pub use self::terrain::Terrain;
use super::subject::Subject;

const PASS_PERIOD_S: f32 = 1.0 / 16.0;
/// An enemy that could not be shown to be hidden is sent for this long before it is tested again.
const RETRY_S: f32 = 0.1;
/// Finding no hill takes a walk along the whole shaft, so the next walk waits for this long.
const HILL_RETRY_S: f32 = 0.25;

/// Searches are most of the cost, so a match's viewers share some for each pass. Other enemies are sent untested.
#[derive(Clone, Copy, Debug)]
pub struct SearchBudget {
    for_the_match: u32,
    least_for_each: u32,
    most_for_each: u32,
}

impl SearchBudget {
    pub const WITHOUT_PVS: Self = Self { for_the_match: 192, least_for_each: 3, most_for_each: u32::MAX };
    /// The enemies that a PVS leaves are nearly in sight, so few searches for them succeed.
    pub const WITH_PVS: Self = Self { for_the_match: 96, least_for_each: 1, most_for_each: 3 };

    pub fn for_each_of(self, viewers: u32) -> u32 {
        (self.for_the_match / viewers.max(1)).clamp(self.least_for_each, self.most_for_each)
    }
}

/// All that can hide one player from another.
#[derive(Clone, Copy, Debug)]
pub struct Occluders<'a> {
    pub level: &'a LevelHistory,
    pub terrain: Option<&'a Terrain>,
    pub doors: Option<&'a ShutDoors>,
}

/// What one viewer's passes have found.
#[derive(Debug, Default)]
pub struct Occlusion {
    /// The enemies that it cannot see before its next pass.
    pub hidden: PlayerSet,
    /// The enemies that this pass has dealt with.
    tested: PlayerSet,
    /// Those that the last pass hid, whose blockers can be tried without a search.
    hidden_before: PlayerSet,
    next_pass: Tick,
    searches_left: u32,
    /// The last enemy that was searched for. The next pass goes on from there, so that each gets its turn.
    last_searched: u8,
    /// Its body as this pass began, and how far ahead its eye may be.
    body: Body,
    reach: Option<Reach>,
    lookahead_s: f32,
    /// How far stairs or a slope can take its own body down, until its next pass and one more have ended.
    pub descent_m: f32,
    /// Made when the pass first needs it.
    eye_hull: Option<EyeHull>,
    /// By the enemy's slot.
    pairs: Vec<Pair>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Pair {
    retry_at: Tick,
    blockers: Blockers,
    /// Those in the level with its doors shut.
    door_blockers: Blockers,
    /// Where a hill last stopped the shaft.
    hill: Option<Hill>,
    hill_retry_at: Tick,
}

impl Occlusion {
    /// Begins a new pass if one is due. A dead player looks on from where it last was.
    pub fn follow(&mut self, content: &Content, tick: Tick, subject: &Subject, searches: u32) {
        if !subject.has_just_spawned && tick < self.next_pass {
            return;
        }
        let rate = content.rules().tick_rate;
        let period = rate.ticks_in(PASS_PERIOD_S).max(1);
        self.next_pass = subject.next_turn(tick, period);
        self.hidden_before = std::mem::take(&mut self.hidden);
        for pair in self.hidden_before.iter().filter_map(|enemy| self.pairs.get(enemy.index())) {
            prefetch(pair);
        }
        self.tested = PlayerSet::EMPTY;
        self.searches_left = searches;
        if let Some(body) = subject.body {
            self.body = *body;
            self.lookahead_s = subject.lookahead_s(rate, period);
            self.reach = Some(subject.reach(content, body, self.lookahead_s));
            // Another player's pass can begin at the end of this one.
            self.descent_m =
                hull::descent_m(content.level(), content.rules(), body, 2.0 * period as f32 * rate.tick_s());
            self.eye_hull = None;
        }
        if subject.has_just_spawned {
            self.pairs.clear();
            // Every enemy is new to it.
            self.searches_left = u32::MAX;
        }
    }

    /// Drops what is known of an enemy who has just spawned.
    pub fn forget(&mut self, enemy: PlayerId) {
        self.hidden.remove(enemy);
        self.tested.remove(enemy);
        self.searches_left = self.searches_left.max(1);
        if let Some(pair) = self.pairs.get_mut(enemy.index()) {
            *pair = Pair::default();
        }
    }

    /// If a pass has just begun, this begins to load the hills that it will try first.
    pub fn prefetch_hills(&self, terrain: &Terrain) {
        if self.tested == PlayerSet::EMPTY {
            for hill in self.hidden_before.iter().filter_map(|enemy| self.pairs.get(enemy.index())?.hill) {
                terrain.prefetch(hill);
            }
        }
    }

    /// Those of `enemies` that this pass has yet to test.
    pub fn untested(&self, enemies: PlayerSet) -> impl Iterator<Item = PlayerId> + use<> {
        let untested = enemies.0 & !self.tested.0;
        let later = (u128::MAX << 1) << self.last_searched;
        PlayerSet(untested & later).iter().chain(PlayerSet(untested & !later).iter())
    }

    /// Counts `enemy` as dealt with in this pass, and returns whether a test has a chance of hiding it.
    pub fn claim_test(&mut self, occluders: Occluders, tick: Tick, enemy: PlayerId) -> bool {
        self.tested.insert(enemy);
        self.pairs.resize(self.pairs.len().max(enemy.index() + 1), Pair::default());
        let pair = &self.pairs[enemy.index()];
        let has_means = self.searches_left > 0
            || self.hidden_before.contains(enemy)
            || (occluders.terrain.is_some() && tick >= pair.hill_retry_at)
            || !occluders.level.clouds().is_empty();
        has_means && tick >= pair.retry_at
    }

    /// Adds `enemy` to the hidden ones, if it is. Call [`Self::claim_test`] first.
    pub fn test(&mut self, occluders: Occluders, tick: Tick, enemy: PlayerId, hull: &BodyHull) {
        let pair = &mut self.pairs[enemy.index()];
        let Some(reach) = &self.reach else { return };
        let history = occluders.level;
        let level = history.level();
        let eye_hull = self.eye_hull.get_or_insert_with(|| EyeHull::new(level, &self.body, reach, self.lookahead_s));
        let shaft = eye_hull.shaft_to(level, hull);
        if pair.blockers.stop(level, &shaft) {
            return self.hidden.insert(enemy);
        }
        if let Some(terrain) = occluders.terrain.filter(|_| tick >= pair.hill_retry_at) {
            pair.hill = terrain.stops(&shaft, pair.hill);
            if pair.hill.is_none() {
                pair.hill_retry_at = tick + history.rate().ticks_in(HILL_RETRY_S);
            }
        }
        let span = [tick, tick + shown_ticks(history.rate())];
        let is_in_smoke =
            || !history.clouds().is_empty() && passing::is_smoke_between(history, span, eye_hull.ball(), hull.ball());
        let mut is_behind_door = |doors: &ShutDoors| {
            pair.door_blockers.stop(&doors.level, &shaft) && doors.stay_shut(&pair.door_blockers, history, span)
        };
        if pair.hill.is_some() || is_in_smoke() || occluders.doors.is_some_and(&mut is_behind_door) {
            return self.hidden.insert(enemy);
        }

        let Some(searches_left) = self.searches_left.checked_sub(1) else { return };
        self.searches_left = searches_left;
        self.last_searched = enemy.0;
        let [eye, head] = [eye_hull.eye, hull.head];
        let finds_door = |doors: &ShutDoors| {
            let ahead = (head - eye).normalized();
            history.at(tick.end()).mover_ray(eye, ahead, eye.distance(head), Surface::stops_sight).is_some()
                && pair.door_blockers.search(&doors.level, &shaft, eye, head)
                && doors.stay_shut(&pair.door_blockers, history, span)
        };
        if pair.blockers.search(level, &shaft, eye, head) || occluders.doors.is_some_and(finds_door) {
            self.hidden.insert(enemy);
        } else {
            pair.retry_at = tick + history.rate().ticks_in(RETRY_S);
        }
    }
}

/// Where a player's body can get during another player's pass that begins now.
pub fn body_hull(content: &Content, subject: &Subject, body: &Body, descent_m: f32) -> BodyHull {
    let rate = content.rules().tick_rate;
    // With fewer packets than ticks, a snapshot is shown for longer.
    let seconds = (shown_ticks(rate) + content.rules().ticks_per_packet() - 1) as f32 * rate.tick_s();
    BodyHull::new(content, body, &subject.reach(content, body, seconds), descent_m, seconds)
}

/// How long a pass's answer is on screen: one tick more than the pass, since a snapshot is shown into the next tick.
fn shown_ticks(rate: TickRate) -> u64 {
    rate.ticks_in(PASS_PERIOD_S).max(1) + 1
}
