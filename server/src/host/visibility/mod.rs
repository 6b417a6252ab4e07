//! Visibility culling: a client is sent only the enemies that it could see before a newer snapshot reaches it.
//!
//! An enemy is withheld if either of two stages rules it out. The potentially visible set (`pvs`) is a baked table,
//! which is quick to look up but fits only a compact level. `occlusion` tests the remaining pairs against the level
//! itself, at any size. `safety_rays` then catch what both have missed.

mod occlusion;
mod pvs;
mod safety_rays;
mod subject;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use boresight_shared::content::Content;
use boresight_shared::game::{EntityHistory, EntityId};
use boresight_shared::ids::{MAX_PLAYERS, MAX_TEAMS, PlayerId, PlayerSet, Team};
use boresight_shared::level::LevelHistory;
use boresight_shared::math::Vec3;
use boresight_shared::prefetch::prefetch;
use boresight_shared::time::Tick;

use self::occlusion::{BodyHull, EntitySight, Occluders, Occlusion, SearchBudget, ShutDoors, Terrain};
pub use self::pvs::Pvs;
use self::pvs::{Lookup, Scratch};
use self::safety_rays::SafetyRays;
pub use self::subject::Subject;

const TICKS_PER_SAFETY_RAY: u64 = 2;

/// What culling has worked out about a level. All of its matches share that.
#[derive(Debug)]
pub struct LevelVisibility {
    /// `None` if the level is too large, too tall or too open for a table.
    pub pvs: Option<Pvs>,
    terrain: Option<Terrain>,
    doors: Option<ShutDoors>,
}

impl LevelVisibility {
    pub fn new(content: &Content) -> Self {
        let pvs = Pvs::new(content);
        let terrain = pvs.is_none().then(|| Terrain::new(content.level())).flatten();
        Self { pvs, terrain, doors: ShutDoors::new(content.level()) }
    }
}

/// Which players each client of one match may be sent.
#[derive(Debug)]
pub struct Visibility {
    /// `None` if culling is off.
    level: Option<Arc<LevelVisibility>>,
    /// By slot: what each player sees, and where its eye is or was when it died.
    viewers: Vec<Viewer>,
    eyes: Vec<Option<Vec3>>,
    /// How many players had an eye in the last tick.
    viewer_count: u32,
    /// By slot, for each dead player who has a team: its living team-mates. It perceives only through them.
    proxies: Vec<Option<PlayerSet>>,
    scratch: Scratch,
}

#[derive(Debug, Default)]
struct Viewer {
    team: Option<Team>,
    lookup: Lookup,
    /// The enemies that the PVS rules out.
    outside_pvs: PlayerSet,
    occlusion: Occlusion,
    safety_rays: SafetyRays,
    entities: EntitySight,
}

impl Viewer {
    fn withheld(&self) -> PlayerSet {
        PlayerSet(self.outside_pvs.0 | self.occlusion.hidden.0)
    }
}

/// The players of one tick.
#[derive(Default)]
struct Census<'a> {
    /// The living in slot order, each with where its body can get once a test has needed that.
    targets: Vec<(Subject<'a>, Option<BodyHull>)>,
    with_eye: PlayerSet,
    /// The dead, by team.
    dead: [PlayerSet; MAX_TEAMS],
    living: PlayerSet,
    spawned: PlayerSet,
    /// Those whose cells have been found anew.
    refreshed: PlayerSet,
    /// The living, by team.
    members: [PlayerSet; MAX_TEAMS],
}

impl Census<'_> {
    fn hull_of(&mut self, content: &Content, player: PlayerId, descent_m: f32) -> Option<&BodyHull> {
        let lower_slots = PlayerSet(self.living.0 & !(u128::MAX << player.0));
        let (subject, hull) = self.targets.get_mut(lower_slots.count() as usize)?;
        let body = subject.body?;
        Some(hull.get_or_insert_with(|| occlusion::body_hull(content, subject, body, descent_m)))
    }
}

impl Visibility {
    pub fn new(level: Option<Arc<LevelVisibility>>) -> Self {
        Self {
            level,
            viewers: Vec::new(),
            eyes: vec![None; MAX_PLAYERS],
            viewer_count: 0,
            proxies: vec![None; MAX_PLAYERS],
            scratch: Scratch::default(),
        }
    }

    /// The players that a client may be sent, and its eye. It has no eye before its first spawn.
    ///
    /// A dead player who has a team is sent what its living team-mates are sent, so that it can tell them nothing new.
    pub fn of(&self, player: PlayerId) -> (PlayerSet, Option<Vec3>) {
        let eye = self.eyes[player.index()];
        match self.proxies[player.index()] {
            _ if self.level.is_none() => (PlayerSet(u128::MAX), eye),
            Some(mates) => (PlayerSet(mates.iter().fold(0, |all, mate| all | self.seen_by(mate).0)), None),
            None => (self.seen_by(player), eye),
        }
    }

    /// Whether a client may be sent an entity that nobody carries.
    pub fn sends_entity(&self, player: PlayerId, entity: EntityId) -> bool {
        let sees = |viewer: PlayerId| self.viewers.get(viewer.index()).is_some_and(|it| it.entities.contains(entity));
        match self.proxies[player.index()] {
            _ if self.level.is_none() => true,
            Some(mates) => mates.iter().any(sees),
            None => sees(player),
        }
    }

    /// Clears a slot for its next player.
    pub fn forget(&mut self, player: PlayerId) {
        self.eyes[player.index()] = None;
        self.proxies[player.index()] = None;
        if let Some(viewer) = self.viewers.get_mut(player.index()) {
            *viewer = Viewer::default();
        }
    }

    /// Takes in the players as they are after `tick`, in slot order.
    pub fn update<'a>(
        &mut self,
        content: &Content,
        level: &LevelHistory,
        tick: Tick,
        subjects: impl Iterator<Item = Subject<'a>>,
    ) {
        let mut census = Census { targets: Vec::with_capacity(self.viewers.len()), ..Census::default() };
        for subject in subjects {
            if let Some(next) = self.viewers.get(subject.player.index() + 1) {
                prefetch(next);
            }
            self.follow(content, tick, &subject, &mut census);
        }
        self.viewer_count = census.with_eye.count();
        for (dead, living) in census.dead.into_iter().zip(census.members) {
            for player in dead.iter() {
                self.proxies[player.index()] = Some(living);
            }
        }
        self.prefetch_lookups(&census);
        for player in census.with_eye.iter() {
            let team = self.viewers[player.index()].team;
            let mates = team.map_or(PlayerSet::EMPTY, |team| census.members[team as usize]);
            let mut enemies = PlayerSet(census.living.0 & !mates.0);
            enemies.remove(player);
            self.look_up(player, enemies, census.refreshed);
            self.test_occlusion(content, level, tick, player, enemies, &mut census);
            if let Some(eye) = self.eyes[player.index()]
                && (tick.0 + u64::from(player.0)).is_multiple_of(TICKS_PER_SAFETY_RAY)
            {
                let viewer = &mut self.viewers[player.index()];
                viewer.safety_rays.cast(level.at(tick.end()), eye, viewer.withheld(), &self.eyes);
            }
        }
    }

    /// Takes in the entities as they are after `tick`. Call it after [`Visibility::update`], with the same players.
    pub fn update_entities<'a>(
        &mut self,
        content: &Content,
        tick: Tick,
        subjects: impl Iterator<Item = Subject<'a>>,
        entities: &EntityHistory,
    ) {
        let Some(level) = self.level.as_ref().filter(|_| content.rules().mode_name().is_some()) else { return };
        for subject in subjects {
            if let Some(viewer) = self.viewers.get_mut(subject.player.index()) {
                viewer.entities.update(content, level.terrain.as_ref(), tick, &subject, entities);
            }
        }
    }

    fn seen_by(&self, player: PlayerId) -> PlayerSet {
        let viewer = self.viewers.get(player.index()).filter(|_| self.eyes[player.index()].is_some());
        viewer.map_or(PlayerSet::EMPTY, |viewer| PlayerSet(!viewer.withheld().0 | viewer.safety_rays.reached().0))
    }

    fn follow<'a>(&mut self, content: &Content, tick: Tick, subject: &Subject<'a>, census: &mut Census<'a>) {
        let player = subject.player;
        self.proxies[player.index()] = None;
        if let (None, Some(team)) = (subject.body, subject.team) {
            return census.dead[team as usize].insert(player);
        }
        let eye = &mut self.eyes[player.index()];
        *eye = subject.body.map(|body| body.eye()).or(*eye);
        let Some(level) = self.level.as_deref().filter(|_| eye.is_some()) else { return };
        self.viewers.resize_with(self.viewers.len().max(player.index() + 1), Viewer::default);
        let viewer = &mut self.viewers[player.index()];
        viewer.team = subject.team;
        let budget = if level.pvs.is_some() { SearchBudget::WITH_PVS } else { SearchBudget::WITHOUT_PVS };
        viewer.occlusion.follow(content, tick, subject, budget.for_each_of(self.viewer_count));
        census.with_eye.insert(player);

        if subject.body.is_none() {
            return;
        }
        census.living.insert(player);
        census.targets.push((*subject, None));
        if let Some(team) = subject.team {
            census.members[team as usize].insert(player);
        }
        if subject.has_just_spawned {
            census.spawned.insert(player);
        }
        if let Some(pvs) = &level.pvs
            && viewer.lookup.refresh(pvs, content, tick, subject, &mut self.scratch)
        {
            census.refreshed.insert(player);
        }
    }

    fn prefetch_lookups(&self, census: &Census) {
        for target in census.refreshed.iter() {
            for viewer in census.with_eye.iter() {
                self.viewers[viewer.index()].lookup.prefetch_pair(&self.viewers[target.index()].lookup);
            }
        }
    }

    fn look_up(&mut self, player: PlayerId, enemies: PlayerSet, refreshed: PlayerSet) {
        // A pair's answer can change only if one of the two was refreshed.
        let stale = if refreshed.contains(player) { enemies } else { PlayerSet(enemies.0 & refreshed.0) };
        let viewer = &self.viewers[player.index()];
        let is_ruled_out = |enemy: &PlayerId| !viewer.lookup.may_see(&self.viewers[enemy.index()].lookup);
        let ruled_out: PlayerSet = stale.iter().filter(is_ruled_out).collect();
        let still_ruled_out = viewer.outside_pvs.0 & enemies.0 & !stale.0;
        self.viewers[player.index()].outside_pvs = PlayerSet(still_ruled_out | ruled_out.0);
    }

    fn test_occlusion(
        &mut self,
        content: &Content,
        level: &LevelHistory,
        tick: Tick,
        player: PlayerId,
        enemies: PlayerSet,
        census: &mut Census,
    ) {
        let Some(LevelVisibility { terrain, doors, .. }) = self.level.as_deref() else { return };
        let occluders = Occluders { level, terrain: terrain.as_ref(), doors: doors.as_ref() };
        let Viewer { occlusion, outside_pvs, .. } = &mut self.viewers[player.index()];
        if let Some(terrain) = terrain {
            occlusion.prefetch_hills(terrain);
        }
        for other in census.spawned.iter() {
            occlusion.forget(other);
        }
        for enemy in occlusion.untested(PlayerSet(enemies.0 & !outside_pvs.0)) {
            if self.viewers[player.index()].occlusion.claim_test(occluders, tick, enemy)
                && let Some(hull) = census.hull_of(content, enemy, self.viewers[enemy.index()].occlusion.descent_m)
            {
                self.viewers[player.index()].occlusion.test(occluders, tick, enemy, hull);
            }
        }
    }
}
