//! The engine: it moves bodies and judges shots. It knows no score and no winner.
//!
//! A world is a pure function of its seeds, its commands and the calls made on it. That is what lets a replay be
//! verified, so nothing else may enter a step.

mod animator;
mod assist;
mod bodies;
mod bursts;
mod damage;
mod entities;
mod fire;
mod game_event;
mod leaving;
mod movers;
mod player;
mod projectiles;
mod spawn;
mod state_hash;
mod triggers;
mod weapon_change;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use boresight_shared::command::{Buttons, Command};
use boresight_shared::content::Content;
use boresight_shared::frame::{Applied, Entrant, Event, Frame};
use boresight_shared::game::{EntityHistory, EntityId};
use boresight_shared::history::History;
use boresight_shared::ids::{MAX_PLAYERS, PlayerId, PlayerSet, Team, are_enemies};
use boresight_shared::level::LevelHistory;
use boresight_shared::player::{Actor, Scenery};
use boresight_shared::prefetch::prefetch;
use boresight_shared::rng::Seed;
use boresight_shared::shot::AimedShot;
use boresight_shared::time::Tick;
use boresight_shared::weapon_state::Hindrance;

pub use self::damage::{DamageRule, DamageSource, Wound};
pub use self::game_event::GameEvent;
use self::movers::MoverControl;
pub use self::player::{Life, Player};
pub use self::projectiles::LiveProjectile;
pub use self::state_hash::StateHash;

/// The most events that wait for the mode. Only a mode that answers events with ever more of them gets near it.
const MAX_GAME_EVENTS: usize = 1 << 16;

/// The two keys from which a match draws all its random numbers.
#[derive(Clone, Copy, Debug)]
pub struct MatchSeeds {
    /// For recoil, flinch and spawn points. Each client gets its own recoil seed.
    pub seed: Seed,
    /// For spread. Keep it secret: a client that knows it can predict and cancel spread.
    pub spread_key: Seed,
}

impl MatchSeeds {
    /// The recoil seed of the entrant with this serial.
    pub fn recoil_seed(&self, serial: u32) -> Seed {
        self.seed.derive(serial)
    }

    /// The spread seed of the entrant with this serial.
    pub fn spread_seed(&self, serial: u32) -> Seed {
        self.spread_key.derive(serial)
    }
}

/// The bodies, projectiles and pose history of one match.
#[derive(Debug)]
pub struct World {
    content: Arc<Content>,
    seeds: MatchSeeds,
    /// By slot, up to the highest that has been used.
    players: Vec<Option<Player>>,
    /// The spawns in each slot, whoever held it, so that a newcomer is never blended with the one before.
    spawn_counts: [u32; MAX_PLAYERS],
    spawn_spacing_m: f32,
    /// The players who are expected back.
    held_slots: Vec<Entrant>,
    projectiles: Vec<LiveProjectile>,
    history: History,
    level: LevelHistory,
    /// By mover.
    mover_controls: Vec<MoverControl>,
    entities: EntityHistory,
    /// Who touches each entity, and who is in each zone. Deathmatch follows no zones.
    touching: BTreeMap<EntityId, PlayerSet>,
    zone_members: Vec<PlayerSet>,
    frame: Frame,
    /// Whether the frame's tick has begun, and is not finished.
    is_in_tick: bool,
    /// What the mode has yet to be told.
    game_events: VecDeque<GameEvent>,
    /// What has happened since the last step, such as joins. It goes first in the next frame.
    queued_events: Vec<Event>,
    /// The shots of this tick that are yet to be judged.
    shots: Vec<(PlayerId, AimedShot)>,
}

impl World {
    /// An empty world, about to play the tick after `start_tick`.
    pub fn new(content: Arc<Content>, seeds: MatchSeeds, start_tick: Tick) -> Self {
        let mut frame = Frame::default();
        frame.tick = start_tick;
        let zone_count = content.rules().mode_name().map_or(0, |_| content.level().zones().len());
        Self {
            level: LevelHistory::new(content.level().clone(), content.rules().tick_rate),
            mover_controls: vec![MoverControl::default(); content.level().movers().len()],
            content,
            seeds,
            players: Vec::new(),
            spawn_counts: [0; MAX_PLAYERS],
            spawn_spacing_m: spawn::SPAWN_SPACING_M,
            held_slots: Vec::new(),
            projectiles: Vec::new(),
            history: History::default(),
            entities: EntityHistory::default(),
            touching: BTreeMap::new(),
            zone_members: vec![PlayerSet::EMPTY; zone_count],
            frame,
            is_in_tick: false,
            game_events: VecDeque::new(),
            queued_events: Vec::new(),
            shots: Vec::new(),
        }
    }

    /// Whether the entrant's slot is free and its weapons exist.
    pub fn can_join(&self, entrant: &Entrant) -> bool {
        entrant.player.index() < MAX_PLAYERS
            && self.player(entrant.player).is_none()
            && self.content.kit(&entrant.kit).is_some()
    }

    /// Adds a player without a body, if it [can join](Self::can_join). `previous` is what it was when it last left.
    pub fn join(&mut self, entrant: Entrant, previous: Option<&Player>) {
        let Some(kit) = self.content.kit(&entrant.kit).filter(|_| self.can_join(&entrant)) else { return };
        let slot = entrant.player.index();
        let recoil_seed = self.seeds.recoil_seed(entrant.serial);
        let spread_seed = self.seeds.spread_seed(entrant.serial);
        let actor = Actor::new(entrant.player, kit, recoil_seed).playing(entrant.team, entrant.device);
        self.emit(Event::Joined(entrant.clone()));

        let mut player = Player::new(entrant, actor, spread_seed, self.tick());
        if let Some(previous) = previous {
            player.resume(previous);
        }
        self.held_slots.retain(|held| held.player.index() != slot);
        self.players.resize_with(self.players.len().max(slot + 1), || None);
        self.players[slot] = Some(player);
    }

    /// Plays one tick. Call [`World::finish_tick`] after applying the game mode's effects.
    ///
    /// `commands` are in slot order. A player without one goes on as before and fires nothing.
    pub fn step(&mut self, commands: &[(PlayerId, Command)], damage_rule: &mut DamageRule) {
        self.begin_frame();
        let users = self.move_players(commands);
        self.fire_shots(damage_rule);
        self.fly_projectiles(damage_rule);
        self.respawn_players();
        self.run_movers(users);
        if self.content.rules().mode_name().is_some() {
            self.check_triggers();
        }
    }

    /// Ends the tick, once the game mode's effects have been applied.
    pub fn finish_tick(&mut self) {
        self.record_poses();
        for life in self.players.iter_mut().flatten().filter_map(|player| player.life.as_mut()) {
            life.digest = life.state.digest();
        }
        self.is_in_tick = false;
    }

    /// Adds an event to the tick that is being played, or else to the next.
    pub fn emit(&mut self, event: Event) {
        if let Some(game_event) = GameEvent::of(&event) {
            self.tell(game_event);
        }
        if self.is_in_tick { self.frame.events.push(event) } else { self.queued_events.push(event) }
    }

    /// The next event for the mode. What the mode has made void since, such as a second touch of a pick-up, is skipped.
    pub fn next_game_event(&mut self) -> Option<GameEvent> {
        while let Some(event) = self.game_events.pop_front() {
            let (player, entity, may_carry) = match event {
                GameEvent::Touched(player, entity) => (player, entity, false),
                GameEvent::Used(player, entity) => (player, entity, true),
                GameEvent::EntityHit(hit) if self.entities.get(hit.entity).is_none() => continue,
                _ => return Some(event),
            };
            let is_free = |carrier: Option<PlayerId>| carrier.is_none_or(|carrier| may_carry && carrier == player);
            if self.feet_of(player).is_some() && self.entities.get(entity).is_some_and(|it| is_free(it.carrier())) {
                return Some(event);
            }
        }
        None
    }

    /// The tick that is being played, or else the next. What changes now shows first in that tick's snapshot.
    pub fn now(&self) -> Tick {
        self.frame.tick + u64::from(!self.is_in_tick)
    }

    /// The last tick that was played.
    pub fn tick(&self) -> Tick {
        self.frame.tick
    }

    /// What happened in that tick.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The same, to add what the world does not know. Nothing that is added affects the world.
    pub(crate) fn frame_mut(&mut self) -> &mut Frame {
        &mut self.frame
    }

    /// The rules, weapons and level.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The keys of its random numbers.
    pub fn seeds(&self) -> &MatchSeeds {
        &self.seeds
    }

    /// The poses of the recent past.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The player in a slot.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.players.get(id.index())?.as_ref()
    }

    /// Every player, in slot order.
    pub fn players(&self) -> impl Iterator<Item = &Player> + Clone {
        self.players.iter().flatten()
    }

    /// The projectiles in flight.
    pub fn projectiles(&self) -> &[LiveProjectile] {
        &self.projectiles
    }

    fn player_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.get_mut(id.index())?.as_mut()
    }

    fn tell(&mut self, event: GameEvent) {
        if self.game_events.len() < MAX_GAME_EVENTS {
            self.game_events.push_back(event);
        }
    }

    fn begin_frame(&mut self) {
        self.is_in_tick = true;
        let frame = &mut self.frame;
        frame.tick = frame.tick + 1;
        frame.commands.clear();
        frame.links.clear();
        frame.events.clear();
        frame.events.append(&mut self.queued_events);
    }

    /// Applies each player's command with the code that its client predicts with, and collects the shots.
    /// Returns those who have just pressed USE.
    fn move_players(&mut self, commands: &[(PlayerId, Command)]) -> PlayerSet {
        let tick = self.tick();
        let scenery = Scenery { content: &self.content, poses: &self.history, level: &self.level };
        let rules = self.content.rules();
        let mut users = PlayerSet::EMPTY;
        let mut crushes = Vec::new();
        let mut players = self.players.iter_mut().flatten().peekable();
        while let Some(player) = players.next() {
            if let Some(next) = players.peek() {
                next.actor.prefetch();
                prefetch::<Player>(next);
            }
            let id = player.entrant.player;
            let received = commands.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| commands[index].1);
            let was_using = player.command.buttons.has(Buttons::USE);
            player.command = received.unwrap_or_else(|| player.command.guess_next());
            if player.command.buttons.has(Buttons::USE) && !was_using {
                users.insert(id);
            }
            self.frame.commands.push(Applied::new(id, player.command, received.is_none()));

            let Some(Life { state, animator, .. }) = &mut player.life else { continue };
            if !player.adjustments.is_empty() {
                state.adjust_up_to(&self.content, &player.command, player.adjustments.iter().copied());
                player.adjustments.retain(|&(tick, _)| tick > state.adjusted_through);
            }
            let flinches = player.flinches.iter().copied();
            let on_shot = |shot| self.shots.push((id, shot));
            let crusher = player.actor.step(scenery, state, tick, &player.command, flinches, on_shot);
            crushes.extend(crusher.map(|mover| (id, mover)));
            if let Some((animator, rig)) = animator.as_mut().zip(self.content.skeleton().rig()) {
                let look = state.facing(state.look).angles();
                animator.step(rig, &rules.movement, &state.body, look, rules.tick_rate.tick_s());
            }
            player.flinches.retain(|flinch| flinch.tick > state.flinched_through);

            let shots_fired = state.weapon_state.shots_fired();
            if player.command.press.is_some() && shots_fired == player.shots_fired {
                let is_disarmed = state.restraints.is_disarmed;
                let hindrance = if is_disarmed { Hindrance::Disarmed } else { state.weapon_state.hindrance() };
                self.frame.events.push(Event::Hindered(id, hindrance));
            }
            player.shots_fired = shots_fired;
        }
        for (victim, mover) in crushes {
            self.crush(victim, mover);
        }
        users
    }

    /// Puts the living players' poses into the frame and the history.
    fn record_poses(&mut self) {
        let full_health = self.content.rules().health;
        let poses = &mut self.frame.poses;
        poses.clear();
        for Player { entrant, life, .. } in self.players.iter().flatten() {
            if let Some(life) = life {
                let spawn_count = self.spawn_counts[entrant.player.index()];
                poses.set_whole(entrant.player, life.pose(full_health, spawn_count, entrant.team));
            }
        }
        self.history.record(self.frame.tick, poses);
    }

    /// Whether a shot from `team` can hit `target` as it was at `shown`. The target must still be in that life.
    fn can_be_hit(&self, target: PlayerId, shown: Tick, team: Option<Team>) -> bool {
        self.player(target).is_some_and(|player| {
            let can_be_hurt = self.content.rules().friendly_fire || are_enemies(team, player.entrant.team);
            can_be_hurt && player.life.as_ref().is_some_and(|life| life.since <= shown)
        })
    }
}
