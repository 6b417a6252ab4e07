//! A match: a world, the mode that is played in it, and the scoreboard.
//!
//! In each tick the world steps, the mode is told what happened, and its effects are applied.

mod effects;

use std::collections::VecDeque;
use std::sync::Arc;

use boresight_shared::command::Command;
use boresight_shared::content::{Content, WeaponId};
use boresight_shared::frame::{Entrant, Event, Frame};
use boresight_shared::ids::PlayerId;
use boresight_shared::text::TextError;
use boresight_shared::time::Tick;
use boresight_shared::weapon::Weapon;

use crate::mode::{Deathmatch, GameMode, MatchState, PlayerScore, Scoreboard};
use crate::world::{MatchSeeds, Player, StateHash, World};

/// The most players who have left and whose scores are kept.
const MAX_DEPARTED: usize = 256;
/// Effects can cause events, and those further effects. The mode is told of only so many such events in a row.
const MAX_CHAINED_EVENTS: usize = 1024;

/// A player who has left. If it comes back, it gets its score again.
#[derive(Debug)]
pub struct DepartedPlayer {
    /// What it was when it left.
    pub player: Player,
    /// Its score then.
    pub score: PlayerScore,
}

/// One match.
#[derive(Debug)]
pub struct Match {
    world: World,
    mode: Box<dyn GameMode>,
    scoreboard: Scoreboard,
    departed: VecDeque<DepartedPlayer>,
    state_hash: StateHash,
}

impl Match {
    /// An empty match of the mode that the rules describe, about to play the tick after `start_tick`.
    pub fn new(content: Arc<Content>, seeds: MatchSeeds, start_tick: Tick) -> Self {
        let mode = Deathmatch::new(content.rules(), start_tick);
        Self {
            world: World::new(content, seeds, start_tick),
            scoreboard: Scoreboard::new(mode.opening()),
            mode: Box::new(mode),
            departed: VecDeque::new(),
            state_hash: StateHash::default(),
        }
    }

    /// Adds a player, unless its slot is taken or its weapons do not exist.
    pub fn join(&mut self, entrant: Entrant) {
        if !self.world.can_join(&entrant) {
            return;
        }
        let is_same = |departed: &DepartedPlayer| departed.player.entrant.identity == entrant.identity;
        let index = self.departed.iter().position(is_same).filter(|_| !entrant.identity.is_empty());
        let previous = index.and_then(|index| self.departed.remove(index));
        let mut score = previous.as_ref().map(|previous| previous.score).unwrap_or_default();
        if previous.as_ref().is_some_and(|previous| previous.player.entrant.team != entrant.team) {
            // Those rounds were the other team's.
            score.rounds = 0;
        }
        *self.scoreboard.of_mut(entrant.player) = score;
        self.world.join(entrant.clone(), previous.as_ref().map(|previous| &previous.player));
        self.tell_mode(&Event::Joined(entrant));
    }

    /// Takes a player out. If it is wounded, it dies first.
    pub fn leave(&mut self, id: PlayerId) {
        if self.world.player(id).is_none() {
            return;
        }
        if let Some(kill) = self.world.kill_if_wounded(id) {
            self.tell_mode(&Event::Kill(kill));
        }
        self.tell_mode(&Event::Left(id));
        let Some(player) = self.world.leave(id) else { return };
        if self.departed.len() >= MAX_DEPARTED {
            self.departed.pop_front();
        }
        player.hash_state(&mut self.state_hash);
        self.scoreboard.hash_state([id].into_iter(), &mut self.state_hash);
        self.departed.push_back(DepartedPlayer { player, score: self.scoreboard.of(id) });
    }

    /// Notes that the player who last left this slot is expected back.
    pub fn hold_slot(&mut self, id: PlayerId) {
        if let Some(departed) = self.last_to_leave(id) {
            self.world.hold_slot(departed.clone());
        }
    }

    /// Stops expecting a player back in this slot.
    pub fn release_slot(&mut self, id: PlayerId) {
        self.world.release_slot(id);
    }

    /// The player who last left this slot.
    pub fn last_to_leave(&self, id: PlayerId) -> Option<&Entrant> {
        self.departed.iter().map(|departed| &departed.player.entrant).rfind(|entrant| entrant.player == id)
    }

    /// Puts `weapon` in place of the one of its name.
    ///
    /// # Errors
    /// If the match has no weapon of that name.
    pub fn change_weapon(&mut self, weapon: Weapon) -> Result<WeaponId, TextError> {
        let id = self.world.change_weapon(weapon)?;
        self.forget_kept_weapons();
        Ok(id)
    }

    /// Plays one tick. `commands` are in slot order; a player without one goes on as before and fires nothing.
    pub fn step(&mut self, commands: &[(PlayerId, Command)]) -> &Frame {
        // The mode has been told of the queued events already.
        let first_event = self.world.queued_events().len();
        self.world.step(commands, &mut |world, wound| {
            self.mode.damage(MatchState { world, scoreboard: &self.scoreboard }, wound)
        });
        let next_event = self.tell_mode_of_events(first_event);

        let effects = self.mode.on_tick(MatchState { world: &self.world, scoreboard: &self.scoreboard });
        self.apply_effects(effects);
        self.tell_mode_of_events(next_event);

        self.world.finish_tick();
        self.hash_state();
        self.world.frame_mut().state_hash = self.state_hash.0 as u32;
        self.world.frame()
    }

    /// The bodies, the history and the last frame.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The rules of the game.
    pub fn mode(&self) -> &dyn GameMode {
        &*self.mode
    }

    /// The scores, the phase and the result.
    pub fn scoreboard(&self) -> &Scoreboard {
        &self.scoreboard
    }

    /// The latest of those who have left.
    pub fn departed(&self) -> impl Iterator<Item = &DepartedPlayer> {
        self.departed.iter()
    }

    /// A hash of all state since the start.
    pub fn state_hash(&self) -> u64 {
        self.state_hash.0
    }

    /// The last frame, for the host to add what it knows. Nothing that it adds affects the match.
    pub(crate) fn frame_mut(&mut self) -> &mut Frame {
        self.world.frame_mut()
    }

    /// Mixes the state at the end of the tick into the hash. Those who have left were hashed as they left.
    fn hash_state(&mut self) {
        let hash = &mut self.state_hash;
        self.world.hash_state(hash);
        self.scoreboard.hash_state(self.world.players().map(|player| player.entrant.player), hash);
        self.mode.hash_state(hash);
    }

    /// Those who have left come back with full weapons, as everybody else has now.
    fn forget_kept_weapons(&mut self) {
        for departed in &mut self.departed {
            departed.player.forget_kept_weapons();
        }
    }

    fn tell_mode(&mut self, event: &Event) {
        let effects = self.mode.on_event(MatchState { world: &self.world, scoreboard: &self.scoreboard }, event);
        self.apply_effects(effects);
    }

    /// Tells the mode of the frame's events from index `first` on, and returns the index after the last.
    fn tell_mode_of_events(&mut self, first: usize) -> usize {
        for index in first..self.world.frame().events.len() + MAX_CHAINED_EVENTS {
            let Some(event) = self.world.frame().events.get(index) else { break };
            let effects = self.mode.on_event(MatchState { world: &self.world, scoreboard: &self.scoreboard }, event);
            self.apply_effects(effects);
        }
        self.world.frame().events.len()
    }
}
