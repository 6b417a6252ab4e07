//! The match, as a mode reads it.

use std::time::Duration;

use boresight_shared::content::Content;
use boresight_shared::game::{
    Effect, EffectError, Entity, EntityId, Goal, GoalId, Owner, ShownEntity, Value, nearest_shootable,
};
use boresight_shared::hitscan::Beam;
use boresight_shared::ids::PlayerId;
use boresight_shared::level::{LevelView, MAX_REACH_M, Zone};
use boresight_shared::math::Vec3;
use boresight_shared::movement::{MoveContext, Nearby};
use boresight_shared::time::Tick;
use serde::de::DeserializeOwned;

use super::board::Board;
use super::error::ModeError;
use super::player_view::PlayerView;
use crate::world::World;

/// A match, lent to its mode for one call. [`Game::apply`] changes it.
#[derive(Debug)]
pub struct Game<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) board: &'a mut Board,
}

/// Where a ray ended. With neither a player nor an entity, it met the level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayEnd {
    /// The point.
    pub position: Vec3,
    /// The player that it met.
    pub player: Option<PlayerId>,
    /// The entity that it met, among those that can be shot.
    pub entity: Option<EntityId>,
}

impl Game<'_> {
    /// The rules, the weapons, and the level with its zones and markers.
    pub fn content(&self) -> &Content {
        self.world.content()
    }

    /// The level with its movers and smoke, as they are now.
    pub fn level(&self) -> LevelView<'_> {
        self.world.level().at(self.tick().end())
    }

    /// The rules' `[game.settings]`, as a `T`.
    ///
    /// # Errors
    /// If they do not fit it.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T, ModeError> {
        let settings = self.content().rules().game.settings_as();
        settings.map_err(|error| ModeError::new(format_args!("`[game.settings]`: {error}")))
    }

    /// The tick that is being played. Between two ticks, as at a join, it is the next.
    pub fn tick(&self) -> Tick {
        self.world.now()
    }

    /// The tick this long from now, and at least the next.
    pub fn tick_after(&self, delay: Duration) -> Tick {
        let ticks = self.content().rules().tick_rate.ticks_in(delay.as_secs_f32());
        self.tick() + ticks.clamp(1, u32::MAX.into())
    }

    /// The tick to which clients count down.
    pub fn clock(&self) -> Option<Tick> {
        self.board.scoreboard.standing.ends_at
    }

    /// Whether the match has been finished.
    pub fn is_over(&self) -> bool {
        self.board.scoreboard.is_over
    }

    /// The player in a slot.
    pub fn player(&self, id: PlayerId) -> Option<PlayerView<'_>> {
        PlayerView::new(self.world, self.board, id)
    }

    /// Every player, in slot order.
    pub fn players(&self) -> impl Iterator<Item = PlayerView<'_>> {
        self.world.players().filter_map(|player| self.player(player.entrant.player))
    }

    /// The living players in a zone, in slot order.
    pub fn players_in(&self, zone: &Zone) -> impl Iterator<Item = PlayerId> + use<> {
        self.world.players_in(zone).iter()
    }

    /// The living players who touch an entity, in slot order.
    pub fn players_touching(&self, entity: EntityId) -> impl Iterator<Item = PlayerId> + use<> {
        self.entity(entity).map(|shown| self.world.players_touching(&shown)).unwrap_or_default().iter()
    }

    /// An entity, with its position.
    pub fn entity(&self, id: EntityId) -> Option<ShownEntity<'_>> {
        self.world.entity(id)
    }

    /// Every entity, oldest first.
    pub fn entities(&self) -> impl Iterator<Item = ShownEntity<'_>> {
        self.world.entities().iter().filter_map(|(id, _)| self.entity(id))
    }

    /// A goal.
    pub fn goal(&self, id: GoalId) -> Option<&Goal> {
        self.board.goals.get(&id)
    }

    /// A variable. Clients take the one named `score` for the score of a player or a team.
    pub fn variable(&self, owner: Owner, name: &str) -> Option<&Value> {
        self.board.variables.get(&(owner, name.to_owned())).map(|(value, _)| value)
    }

    /// Adds an entity under a new ID.
    ///
    /// # Errors
    /// As for [`Game::apply`].
    pub fn add_entity(&mut self, entity: Entity) -> Result<EntityId, EffectError> {
        let id = EntityId(self.take_id());
        self.apply(Effect::SetEntity(id, Some(entity))).map(|()| id)
    }

    /// Adds a goal under a new ID.
    ///
    /// # Errors
    /// As for [`Game::apply`].
    pub fn add_goal(&mut self, goal: Goal) -> Result<GoalId, EffectError> {
        let id = GoalId(self.take_id());
        self.apply(Effect::SetGoal(id, Some(goal))).map(|()| id)
    }

    /// What a bullet would first meet between two points now, if anything. It passes through `ignored`.
    pub fn ray(&self, from: Vec3, to: Vec3, ignored: Option<PlayerId>) -> Option<RayEnd> {
        let range_m = Some(from.distance(to)).filter(|range_m| range_m.is_normal())?;
        let mut beam = Beam { origin: from, direction: (to - from).normalized(), range_m, thin_faces: 0 };
        let entity = nearest_shootable(&beam, self.entities().filter_map(|shown| shown.target()));
        beam.range_m = entity.map_or(range_m, |(distance_m, _)| distance_m);

        let others = self.players().filter(|player| Some(player.id()) != ignored);
        let poses = others.filter_map(|player| Some((player.id(), player.pose()?)));
        let trace = beam.cast(self.level(), self.content().skeleton(), poses);
        let is_stopped = trace.victim.is_some() || trace.wall.is_some();
        let entity = entity.filter(|_| !is_stopped).map(|(_, id)| id);
        let player = trace.victim.map(|(player, _)| player);
        (is_stopped || entity.is_some()).then(|| RayEnd { position: beam.at(trace.distance_m), player, entity })
    }

    /// The floor under a point, or the point itself if there is none.
    pub fn floor_under(&self, point: Vec3) -> Vec3 {
        self.world.floor_under(point)
    }

    /// Where a player who is put at a point would come to stand, unless a wall is in the way or no floor is below.
    pub fn ground(&self, near: Vec3) -> Option<Vec3> {
        let level = self.content().level();
        let rules = &self.content().rules().movement;
        let floor = self.floor_under(near);
        // From within a closed block, the first face overhead is its top, seen from behind.
        let overhead = level.ray(floor + Vec3::UP * rules.step_m, Vec3::UP, MAX_REACH_M, |_| true);
        let is_buried = overhead.is_some_and(|hit| hit.is_back_face);
        MoveContext { level, rules, nearby: &mut Nearby::default() }.settle(floor, rules.step_m).filter(|_| !is_buried)
    }

    /// A number from 0 up to 1, drawn from the match's seed.
    pub fn random(&mut self) -> f64 {
        f64::from(self.board.draws.bits()) / (f64::from(u32::MAX) + 1.0)
    }

    fn take_id(&mut self) -> u32 {
        self.board.next_id = self.board.next_id.wrapping_add(1);
        self.board.next_id
    }
}
