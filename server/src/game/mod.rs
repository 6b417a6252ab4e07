//! The authority: commands go in, and what happened comes out.
//!
//! A match is a pure function of its header, its joins, leaves and changes of weapons, and its commands. That is what
//! lets a replay be verified, so nothing else may enter a step.

mod assist;
mod damage;
mod fire;
mod phases;
mod projectile;
mod recast;
mod spawn;
mod verify;
mod weapon_change;

use std::collections::VecDeque;
use std::sync::Arc;

use boresight_replay::{Applied, Entrant, Event, Frame, Header, History};
use boresight_shared::command::Command;
use boresight_shared::content::Content;
use boresight_shared::ids::{MAX_PLAYERS, PlayerId, Team};
use boresight_shared::math::Vec3;
use boresight_shared::phase::Standing;
use boresight_shared::player::{Actor, AimedShot, Flinch, PlayerState};
use boresight_shared::pose::{Pose, Poses};
use boresight_shared::rng::Seed;
use boresight_shared::time::{Tick, ViewTime};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::projectile::Missile;
pub use self::verify::{Mode, Verification, verify};

/// The most players who have left and whose scores are kept.
const MAX_DEPARTED: usize = 256;

/// A player in the match.
#[derive(Debug)]
pub struct Seat {
    /// Who it is.
    pub entrant: Entrant,
    /// Its body and health, while it lives.
    pub life: Option<Life>,
    /// Enemies that it killed.
    pub kills: u32,
    /// Its deaths.
    pub deaths: u32,
    /// The rounds that its side has won with it.
    pub rounds: u16,
    actor: Actor,
    spread_seed: Seed,
    command: Command,
    shots_fired: u32,
    respawn_at: Tick,
    /// Hits that its view has not reached yet.
    flinches: Vec<Flinch>,
}

/// One life of a player.
#[derive(Clone, Copy, Debug)]
pub struct Life {
    /// What its client predicts.
    pub state: PlayerState,
    /// The digest of `state` at the end of the last tick.
    pub digest: u64,
    /// Never zero.
    pub health: u16,
    /// The tick of the spawn.
    pub since: Tick,
}

/// One match.
#[derive(Debug)]
pub struct Match {
    content: Arc<Content>,
    seed: Seed,
    spread_key: Seed,
    standing: Standing,
    /// The end of warm-up.
    play_began: Tick,
    /// The last fresh start.
    phase_began: Tick,
    /// Those who have left. One who comes back gets its score again.
    departed: VecDeque<Seat>,
    /// By slot, up to the highest that has been used.
    seats: Vec<Option<Seat>>,
    /// The spawns in each slot, whoever held it, so that a newcomer is never blended with the one before.
    lives: [u32; MAX_PLAYERS],
    team_kills: [u32; 2],
    missiles: Vec<Missile>,
    history: History,
    frame: Frame,
    /// Joins, leaves and changes of weapons since the last step.
    comings_and_goings: Vec<Event>,
    shots: Vec<(PlayerId, AimedShot)>,
    state_hash: u64,
    over: bool,
}

impl Match {
    /// An empty match, about to play the tick after `header.start_tick`.
    pub fn new(content: Arc<Content>, header: &Header) -> Self {
        let mut frame = Frame::default();
        frame.tick = header.start_tick;
        Self {
            standing: phases::opening(content.rules(), header.start_tick),
            content,
            seed: header.seed,
            spread_key: header.spread_key,
            play_began: header.start_tick,
            phase_began: header.start_tick,
            departed: VecDeque::new(),
            seats: Vec::new(),
            lives: [0; MAX_PLAYERS],
            team_kills: [0; 2],
            missiles: Vec::new(),
            history: History::default(),
            frame,
            comings_and_goings: Vec::new(),
            shots: Vec::new(),
            state_hash: 0,
            over: false,
        }
    }

    /// The recoil seed and the spread seed of the entrant with this serial.
    pub fn seeds(&self, serial: u32) -> [Seed; 2] {
        [self.seed.derive(serial), self.spread_key.derive(serial)]
    }

    /// Adds a player, who spawns in the next step. It returns false if the slot is taken or the kit is impossible.
    pub fn join(&mut self, entrant: Entrant) -> bool {
        let player = entrant.player;
        let free = player.index() < MAX_PLAYERS && self.seat(player).is_none();
        let Some(kit) = self.content.kit(&entrant.kit).filter(|_| free) else { return false };
        let [recoil_seed, spread_seed] = self.seeds(entrant.serial);
        let actor = Actor::new(player, kit, recoil_seed).playing(entrant.team, entrant.device);
        self.seats.resize_with(self.seats.len().max(player.index() + 1), || None);
        self.comings_and_goings.push(Event::Joined(entrant.clone()));
        let earlier = self.departed.iter().position(|seat| seat.entrant.identity == entrant.identity);
        let earlier = earlier.and_then(|at| self.departed.remove(at));
        let (kills, deaths, rounds) = earlier.as_ref().map_or((0, 0, 0), |seat| (seat.kills, seat.deaths, seat.rounds));
        self.seats[player.index()] = Some(Seat {
            entrant,
            life: None,
            kills,
            deaths,
            rounds,
            actor,
            spread_seed,
            command: Command { view: ViewTime::at(self.tick()), ..Command::default() },
            shots_fired: 0,
            respawn_at: earlier.map_or(self.tick(), |seat| seat.respawn_at),
            flinches: Vec::new(),
        });
        true
    }

    /// Takes a player out, and its projectiles too, which would otherwise count for the next holder of the slot.
    pub fn leave(&mut self, player: PlayerId) {
        if let Some(seat) = self.seats.get_mut(player.index()).and_then(Option::take) {
            self.departed.drain(..(self.departed.len() + 1).saturating_sub(MAX_DEPARTED));
            self.departed.extend(Some(seat).filter(|seat| !seat.entrant.identity.is_empty()));
            self.missiles.retain(|missile| missile.source.shooter != player);
            self.comings_and_goings.push(Event::Left(player));
        }
    }

    /// Plays one tick. `commands` are in slot order; a player without one goes on as before and fires nothing.
    pub fn step(&mut self, commands: &[(PlayerId, Command)]) -> &Frame {
        self.begin_frame();
        self.move_players(commands);
        self.fire_shots();
        self.fly_missiles();
        self.respawn();
        self.advance_phase();
        self.record();
        &self.frame
    }

    /// The last tick that was played.
    pub fn tick(&self) -> Tick {
        self.frame.tick
    }

    /// What happened in that tick.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The same, for the host to add what it knows. Nothing that it adds affects the match.
    pub(crate) fn frame_mut(&mut self) -> &mut Frame {
        &mut self.frame
    }

    /// The rules, weapons and level.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The poses of the recent past.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The player in a slot.
    pub fn seat(&self, player: PlayerId) -> Option<&Seat> {
        self.seats.get(player.index())?.as_ref()
    }

    /// Every player, in slot order.
    pub fn seats(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().flatten()
    }

    /// The latest of those who have left.
    pub fn departed(&self) -> impl Iterator<Item = &Seat> {
        self.departed.iter()
    }

    /// The projectiles in flight.
    pub fn missiles(&self) -> &[Missile] {
        &self.missiles
    }

    /// A hash of all state since the start.
    pub fn state_hash(&self) -> u64 {
        self.state_hash
    }

    /// Whether the score limit or the time limit has been reached.
    pub fn is_over(&self) -> bool {
        self.over
    }

    fn seat_mut(&mut self, player: PlayerId) -> Option<&mut Seat> {
        self.seats.get_mut(player.index())?.as_mut()
    }

    fn begin_frame(&mut self) {
        let frame = &mut self.frame;
        frame.tick = frame.tick + 1;
        frame.commands.clear();
        frame.links.clear();
        frame.events.clear();
        frame.events.append(&mut self.comings_and_goings);
    }

    fn move_players(&mut self, commands: &[(PlayerId, Command)]) {
        let tick = self.tick();
        for seat in self.seats.iter_mut().flatten() {
            let player = seat.entrant.player;
            let given = commands.binary_search_by_key(&player, |(player, _)| *player).ok().map(|at| commands[at].1);
            seat.command = given.unwrap_or_else(|| seat.command.guess_next());
            self.frame.commands.push(Applied::new(player, seat.command, given.is_none()));
            let Some(Life { state, .. }) = &mut seat.life else { continue };
            let flinches = seat.flinches.iter().copied();
            seat.actor.step(
                &self.content,
                state,
                (tick, &seat.command),
                flinches,
                |view| self.history.view(view),
                |shot| self.shots.push((player, shot)),
            );
            seat.flinches.retain(|flinch| flinch.tick > state.flinched_through);
            if seat.command.press.is_some() && seat.shots_fired == state.weapon_state.shots_fired() {
                self.frame.events.push(Event::Hindered(player, state.weapon_state.hindrance()));
            }
            seat.shots_fired = state.weapon_state.shots_fired();
        }
    }

    /// Puts the living players' poses into the frame and the history.
    fn record_poses(&mut self) {
        let full_health = f32::from(self.content.rules().health);
        let poses: &mut Poses = &mut self.frame.poses;
        poses.clear();
        for Seat { entrant, life, .. } in self.seats.iter().flatten() {
            if let Some(Life { state, health, .. }) = life {
                let health_share = f32::from(*health) / full_health;
                let life = self.lives[entrant.player.index()];
                poses.set(
                    entrant.player,
                    Pose::of(&state.body, state.facing(state.look), health_share, life, entrant.team),
                );
            }
        }
        self.history.record(self.frame.tick, poses);
    }

    fn record(&mut self) {
        self.record_poses();
        let mut hash = self.state_hash;
        let mut mix = |words: [u64; 4]| hash = xxh3_64_with_seed(words.map(u64::to_le_bytes).as_flattened(), hash);
        for seat in self.seats.iter_mut().flatten() {
            let (digest, health) = seat.life.as_mut().map_or((0, 0), |life| {
                life.digest = life.state.digest();
                (life.digest, life.health)
            });
            // The last command is state too, since a guess repeats it.
            let Command { buttons, forward, right, slot, look, .. } = seat.command;
            let keys =
                pack([buttons.0, u16::from_le_bytes([forward as u8, right as u8]), look.yaw as u16, look.pitch as u16]);
            let standing = pack([
                health,
                seat.kills as u16,
                seat.deaths as u16,
                u16::from_le_bytes([slot, seat.entrant.player.0]),
            ]);
            mix([digest, keys, standing, seat.command.view.moment().0 as u64]);
        }
        for missile in &self.missiles {
            let [x, y, z] = missile.flight.position.to_array().map(|part| part.to_bits().into());
            mix([x, y, z, missile.flight.velocity.dot(Vec3::splat(1.0)).to_bits().into()]);
        }
        self.state_hash = hash;
        self.frame.state_hash = hash as u32;
        self.over |= self.has_reached_a_limit();
    }

    /// Whether a shot from `team` can hit `player` as it was at `shown`: it must still be in that life.
    fn can_be_hit(&self, player: PlayerId, shown: Tick, team: Option<Team>) -> bool {
        self.seat(player).is_some_and(|seat| {
            let is_spared = team.is_some() && team == seat.entrant.team && !self.content.rules().friendly_fire;
            !is_spared && seat.life.as_ref().is_some_and(|life| life.since <= shown)
        })
    }
}

fn pack(parts: [u16; 4]) -> u64 {
    parts.into_iter().fold(0, |word, part| word << 16 | u64::from(part))
}
