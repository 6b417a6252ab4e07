//! Applies a mode's effects to the world and the board, and records them.

use boresight_shared::adjustment::Adjustment;
use boresight_shared::content::KitIds;
use boresight_shared::frame::Event;
use boresight_shared::game::{
    Anchor, AppliedEffect, Audience, Effect, EffectError, Entity, EntityId, Goal, MAX_EFFECTS_PER_TICK, MAX_ENTITIES,
    MAX_GOALS, MAX_VARIABLES, Owner, check_count,
};
use boresight_shared::ids::PlayerId;
use boresight_shared::phase::{Phase, Side};

use super::board::Record;
use super::game::Game;

/// The result holds this many of the latest records. The replay holds all.
const MAX_KEPT_RECORDS: usize = 1024;

impl Game<'_> {
    /// Changes the match at once. An effect that would change nothing, as on a player who has left, is not recorded.
    ///
    /// # Errors
    /// If a value in it is out of range, or it would take the match past a limit. Nothing has changed then.
    pub fn apply(&mut self, effect: Effect) -> Result<(), EffectError> {
        effect.check()?;
        if self.is_void(&effect) {
            return Ok(());
        }
        self.check_room(&effect)?;
        if self.content().rules().mode_name().is_some() {
            self.board.effect_count += 1;
            self.world.emit(Event::Effect(Box::new(AppliedEffect::new(effect.clone(), self.board.calls))));
        }
        self.board.revision += 1;
        self.carry_out(effect);
        Ok(())
    }

    fn is_void(&self, effect: &Effect) -> bool {
        let is_gone = |player: PlayerId| self.world.player(player).is_none();
        let is_for_nobody = |audience: Audience| matches!(audience, Audience::Player(player) if is_gone(player));
        match *effect {
            Effect::Restrain(player, restraints) => {
                self.world.player(player).is_none_or(|it| it.restraints == restraints)
            }
            Effect::SetMenu(player, ref items) => is_gone(player) || self.board.menus.get(&player) == Some(items),
            Effect::Despawn(player)
            | Effect::Teleport(player, _)
            | Effect::Push(player, _)
            | Effect::Hurt(player, ..)
            | Effect::SetHealth(player, _)
            | Effect::SetAmmo(player, ..) => self.world.feet_of(player).is_none(),
            Effect::Spawn(player, _)
            | Effect::Respawn(player, _)
            | Effect::CancelRespawn(player)
            | Effect::SetTeam(player, _)
            | Effect::Equip(player, _)
            | Effect::CancelUse(player)
            | Effect::AddKill(player)
            | Effect::AddDeath(player) => is_gone(player),
            Effect::SetVariable(owner, ref name, ref variable) => {
                let is_ownerless = match owner {
                    Owner::Player(player) => is_gone(player),
                    Owner::Entity(entity) => self.entity(entity).is_none(),
                    _ => false,
                };
                is_ownerless
                    || variable.as_ref().is_some_and(|&(_, audience)| is_for_nobody(audience))
                    || self.board.variables.get(&(owner, name.clone())) == variable.as_ref()
            }
            Effect::SetEntity(id, ref entity) => {
                entity.as_ref().is_some_and(|entity| is_for_nobody(entity.audience))
                    || self.world.entities().get(id) == entity.as_ref()
            }
            Effect::SetGoal(id, ref goal) => {
                let is_adrift = |goal: &Goal| match goal.anchor {
                    Anchor::Player(player) => is_gone(player),
                    Anchor::Entity(entity) => self.entity(entity).is_none(),
                    _ => false,
                };
                goal.as_ref().is_some_and(|goal| is_adrift(goal) || is_for_nobody(goal.audience))
                    || self.board.goals.get(&id) == goal.as_ref()
            }
            Effect::Finish(_) => self.is_over(),
            _ => false,
        }
    }

    fn check_room(&self, effect: &Effect) -> Result<(), EffectError> {
        let board = &self.board;
        // A mode that has too many effects fails, and its match must still be able to end.
        if !matches!(effect, Effect::Finish(_)) {
            check_count("effects in one tick", board.effect_count + 1, MAX_EFFECTS_PER_TICK)?;
        }
        match effect {
            Effect::Equip(_, weapons) => self.content().kit(weapons).map(drop).ok_or(EffectError::BadKit),
            Effect::SetVariable(owner, name, Some(_)) if self.variable(*owner, name).is_none() => {
                check_count("variables", board.variables.len() + 1, MAX_VARIABLES)
            }
            Effect::SetEntity(id, Some(_)) if self.entity(*id).is_none() => {
                check_count("entities", self.world.entities().iter().count() + 1, MAX_ENTITIES)
            }
            Effect::SetGoal(id, Some(_)) if !board.goals.contains_key(id) => {
                check_count("goals", board.goals.len() + 1, MAX_GOALS)
            }
            _ => Ok(()),
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        let Self { world, board } = self;
        match effect {
            Effect::Spawn(player, place) => world.spawn(player, place),
            Effect::Respawn(player, at) => world.set_respawn(player, Some(at)),
            Effect::CancelRespawn(player) => world.set_respawn(player, None),
            Effect::Despawn(player) => world.remove_body(player),
            Effect::ClearLevel => {
                world.clear_level();
                board.forget_kept_weapons();
            }
            Effect::Teleport(player, feet) => world.teleport(player, feet),
            Effect::Push(player, velocity) => world.push(player, velocity),
            Effect::Hurt(victim, damage, attacker) => world.hurt(victim, damage, attacker),
            Effect::SetHealth(player, health) => world.set_health(player, health),
            Effect::SetTeam(player, team) => world.set_team(player, team),
            Effect::Equip(player, weapons) => world.adjust(player, Adjustment::Kit(KitIds::new(&weapons))),
            Effect::SetAmmo(player, weapon, rounds, reserve) => {
                world.adjust(player, Adjustment::Ammo(weapon, rounds, reserve));
            }
            Effect::Restrain(player, restraints) => world.adjust(player, Adjustment::Restraints(restraints)),
            Effect::CancelUse(player) => world.cancel_use(player),
            Effect::OpenMover(mover, is_open) => world.hold_mover_open(mover, is_open),

            Effect::AddKill(player) => self.add_kill(player),
            Effect::AddDeath(player) => board.scoreboard.of_mut(player).deaths += 1,
            Effect::AddRound(side) => self.add_round(side),
            Effect::ResetScores => {
                board.scoreboard.reset_scores();
                board.departed.clear();
            }
            Effect::SetPhase(phase) => {
                board.scoreboard.standing.phase = phase;
                world.emit(Event::Phase(phase));
            }
            Effect::NamePhase(name) => {
                board.scoreboard.standing.phase =
                    if name == Phase::Warmup.name() { Phase::Warmup } else { Phase::Play };
                board.phase_name = name;
            }
            Effect::SetClock(ends_at) => board.scoreboard.standing.ends_at = ends_at,
            Effect::Finish(winner) => board.scoreboard.finish(winner),

            Effect::SetVariable(owner, name, Some(variable)) => _ = board.variables.insert((owner, name), variable),
            Effect::SetVariable(owner, name, None) => _ = board.variables.remove(&(owner, name)),
            Effect::SetEntity(id, entity) => self.set_entity(id, entity),
            Effect::SetGoal(id, Some(goal)) => _ = board.goals.insert(id, goal),
            Effect::SetGoal(id, None) => _ = board.goals.remove(&id),
            Effect::SetMenu(player, items) => _ = board.menus.insert(player, items),
            Effect::SetColumns(names) => board.columns = names,
            Effect::Record(name, data) => {
                if board.records.len() >= MAX_KEPT_RECORDS {
                    board.records.pop_front();
                }
                board.records.push_back(Record { tick: world.now(), name, data });
            }
            // The rest act through the frame, in which the host and the match find them.
            _ => {}
        }
    }

    fn set_entity(&mut self, id: EntityId, entity: Option<Entity>) {
        if entity.is_none() {
            self.board.variables.retain(|(owner, _), _| *owner != Owner::Entity(id));
            self.board.goals.retain(|_, goal| goal.anchor != Anchor::Entity(id));
        }
        self.world.set_entity(id, entity);
    }

    fn add_kill(&mut self, id: PlayerId) {
        let scoreboard = &mut self.board.scoreboard;
        scoreboard.of_mut(id).kills += 1;
        if let Some(team) = self.world.player(id).and_then(|player| player.entrant.team) {
            scoreboard.team_kills[team as usize] += 1;
        }
    }

    fn add_round(&mut self, side: Side) {
        let scoreboard = &mut self.board.scoreboard;
        let add_one = |rounds: &mut u16| *rounds = rounds.saturating_add(1);
        if let Side::Team(team) = side
            && let Some(rounds) = scoreboard.standing.team_rounds.get_mut(team as usize)
        {
            add_one(rounds);
        }
        for entrant in self.world.players().map(|player| &player.entrant) {
            if Side::of(entrant.player, entrant.team) == side {
                add_one(&mut scoreboard.of_mut(entrant.player).rounds);
            }
        }
    }
}
