//! Spawns players when the game mode has said, away from their enemies, and kills those who fall out of the level.

use boresight_shared::frame::{Entrant, Event};
use boresight_shared::game::SpawnPlace;
use boresight_shared::ids::{PlayerId, PlayerSet, Team, are_enemies};
use boresight_shared::level::MAX_SPAWN_OFFSET_M;
use boresight_shared::math::{Angles, Limit, Vec3};
use boresight_shared::movement::{Body, MoveContext, Nearby};
use boresight_shared::player::PlayerState;
use boresight_shared::rng::Purpose;
use boresight_shared::time::Tick;

use super::animator::Animator;
use super::{Life, Player, World};

/// How far below the level a player falls before it dies.
const KILL_PLANE_DEPTH_M: f32 = 5.0;
/// A spawn is drawn among those at least this share as far from enemies as the farthest, so it cannot be foreseen.
const MIN_CLEARANCE_SHARE: f32 = 0.7;
/// Nobody spawns nearer than this to another player, while there is room.
pub(super) const SPAWN_SPACING_M: f32 = 0.95;
/// Less than a body's width, so that the search for room passes through no wall.
const SIDESTEP_M: f32 = 0.5;
const SIDESTEP_DIRECTIONS: usize = 8;

impl World {
    /// Has a dead player spawn in tick `at`, or not at all.
    pub fn set_respawn(&mut self, id: PlayerId, at: Option<Tick>) {
        if let Some(player) = self.player_mut(id) {
            player.respawn_at = at;
        }
    }

    /// Lets players spawn in one place, as revision 1 did. It is for comparing with that revision's replays.
    pub fn allow_stacked_spawns(&mut self) {
        self.spawn_spacing_m = 0.0;
    }

    /// Removes every body, projectile and cloud of smoke. Nobody counts as killed.
    pub fn clear_level(&mut self) {
        self.projectiles.clear();
        self.clear_smoke();
        for id in self.players().map(|player| player.entrant.player).collect::<PlayerSet>().iter() {
            self.remove_body(id);
        }
        for player in self.players.iter_mut().flatten() {
            player.forget_kept_weapons();
        }
    }

    pub(super) fn respawn_players(&mut self) {
        let kill_plane_m = self.content.level().bounds().0.y - KILL_PLANE_DEPTH_M;
        for slot in 0..self.players.len() {
            let Some(player) = &self.players[slot] else { continue };
            let is_due = player.respawn_at.is_some_and(|at| at <= self.tick());
            match &player.life {
                Some(life) if life.state.body.feet.y < kill_plane_m => self.kill(player.entrant.player, None, None),
                None if is_due => self.spawn(player.entrant.player, SpawnPlace::Own),
                _ => {}
            }
        }
    }

    /// Gives a player a new body, in place of any that it has.
    pub fn spawn(&mut self, id: PlayerId, place: SpawnPlace) {
        let Some(Entrant { team, kit, .. }) = self.player(id).map(|player| &player.entrant) else { return };
        let team = *team;
        let Some(kit) = self.content.kit(kit) else { return };
        self.remove_body(id);
        let point = match place {
            SpawnPlace::At(point) => point,
            SpawnPlace::OfTeam(owner) => self.choose_spawn_point(id, team, Some(owner)),
            _ => self.choose_spawn_point(id, team, team),
        };
        let feet = if self.is_vacant(point) { point } else { self.vacant_place_beside(point).unwrap_or(point) };

        let now = self.now();
        let health = self.content.rules().health;
        let animator = self.content.skeleton().rig().map(|_| Animator::default());
        let body = Body::at(feet).sized(self.content.rules().movement.stature());
        self.spawn_counts[id.index()] = self.spawn_counts[id.index()].wrapping_add(1);
        let Some(player) = self.player_mut(id) else { return };
        let mut state = PlayerState::spawned(&kit, body, now, &player.command, player.shots_fired);
        state.restraints = player.restraints;
        if let Some(kept) = player.kept_weapons.take() {
            state.weapon_state.take_ammunition_from(&kept);
        }
        player.actor.kit = kit;
        player.life =
            Some(Life { state, digest: 0, health, since: now, placed_at: now, last_attacker: None, animator });
        player.respawn_at = None;
        self.emit(Event::Spawned(id));
    }

    /// A point for a player of `team`, among those of `side`.
    fn choose_spawn_point(&self, id: PlayerId, team: Option<Team>, side: Option<Team>) -> Vec3 {
        let spawns = self.content.level().spawns();
        // A team's own spawns come first, then the common ones, then any.
        let has_spawns = |owner: &Option<Team>| side.is_some() && spawns.iter().any(|spawn| spawn.team == *owner);
        let owner = [side, None].into_iter().find(has_spawns);
        let allowed = spawns.iter().filter(|spawn| owner.is_none_or(|owner| spawn.team == owner));
        let mut points: Vec<_> = allowed.map(|spawn| spawn.feet).collect();

        if self.content.rules().fixed_spawns {
            let has_own_spawns = owner.flatten().is_some();
            let mates_before = self.players().filter(|mate| mate.entrant.team == team && mate.entrant.player < id);
            let place = if has_own_spawns { mates_before.count() } else { id.index() };
            points[place % points.len()]
        } else {
            let drawn = self.draw_far_from_enemies(points.clone(), id, team);
            points.retain(|&point| self.is_vacant(point));
            if self.is_vacant(drawn) || points.is_empty() {
                drawn
            } else {
                self.draw_far_from_enemies(points, id, team)
            }
        }
    }

    fn draw_far_from_enemies(&self, mut points: Vec<Vec3>, id: PlayerId, team: Option<Team>) -> Vec3 {
        let enemies = self.players().filter(|player| are_enemies(team, player.entrant.team));
        let enemy_feet: Vec<_> = enemies.filter_map(feet_of).collect();
        let clearance_m = |feet: &Vec3| enemy_feet.iter().map(|enemy| enemy.distance(*feet)).fold(1e6, f32::at_most);
        let best_clearance_m = points.iter().map(clearance_m).fold(0.0, f32::at_least);
        points.retain(|point| clearance_m(point) >= best_clearance_m * MIN_CLEARANCE_SHARE);

        let mut draws = self.seeds.seed.draws(id, self.spawn_counts[id.index()], Purpose::Spawn);
        points[draws.below(points.len())]
    }

    fn is_vacant(&self, point: Vec3) -> bool {
        self.players().filter_map(feet_of).all(|feet| feet.distance(point) >= self.spawn_spacing_m)
    }

    /// The nearest vacant place that a player could walk to from `point` in a straight line.
    fn vacant_place_beside(&self, point: Vec3) -> Option<Vec3> {
        let rules = &self.content.rules().movement;
        let mut mover = MoveContext { level: self.content.level(), rules, nearby: &mut Nearby::default() };
        let mut walkers = [Some(point); SIDESTEP_DIRECTIONS];
        for _ in 0..(MAX_SPAWN_OFFSET_M / SIDESTEP_M) as usize {
            for (index, walker) in walkers.iter_mut().enumerate() {
                let yaw_deg = index as f32 * 360.0 / SIDESTEP_DIRECTIONS as f32;
                let step = Angles::new(yaw_deg, 0.0).direction() * SIDESTEP_M;
                *walker = walker.and_then(|feet| mover.settle(feet + step, rules.step_m));
                if walker.is_some_and(|feet| feet.distance(point) <= MAX_SPAWN_OFFSET_M && self.is_vacant(feet)) {
                    return *walker;
                }
            }
        }
        None
    }
}

fn feet_of(player: &Player) -> Option<Vec3> {
    Some(player.life.as_ref()?.state.body.feet)
}
