//! A match: a world, the mode that is played in it, and the board.
//!
//! In each tick the world steps, and the mode is told what happened.

mod director;

use std::collections::VecDeque;
use std::sync::Arc;

use boresight_shared::command::Command;
use boresight_shared::content::{Content, WeaponId};
use boresight_shared::frame::{Entrant, Event, Frame};
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::phase::Standing;
use boresight_shared::text::TextError;
use boresight_shared::time::Tick;
use boresight_shared::weapon::Weapon;

use self::director::Director;
use crate::mode::{self, Board, Deathmatch, DepartedPlayer, Game, GameMode, ModeError, Scoreboard};
use crate::world::{MatchSeeds, StateHash, World};

/// One match.
#[derive(Debug)]
pub struct Match {
    world: World,
    director: Director,
    board: Board,
    state_hash: StateHash,
}

impl Match {
    /// An empty match of the mode that the content names, about to play the tick after `start_tick`.
    pub fn new(content: Arc<Content>, seeds: MatchSeeds, start_tick: Tick) -> Self {
        let Some(name) = content.rules().mode_name() else {
            let mode = Deathmatch::new(content.rules(), start_tick);
            let opening = mode.opening();
            return Self::directed(Director::Mode(Box::new(mode)), opening, content, seeds, start_tick);
        };
        Self::with_mode(mode::scripted(&content, name), content, seeds, start_tick)
    }

    /// An empty match of this mode. If there is none, or it cannot start, the match is over in its first tick.
    pub fn with_mode(
        mode: Result<Box<dyn GameMode>, ModeError>,
        content: Arc<Content>,
        seeds: MatchSeeds,
        start_tick: Tick,
    ) -> Self {
        let director = mode.map_or_else(Director::Failed, Director::Mode);
        let mut new = Self::directed(director, Standing::default(), content, seeds, start_tick);
        new.start();
        if new.mode_error().is_some() {
            _ = Game { world: &mut new.world, board: &mut new.board }.apply(mode::Effect::Finish(None));
        }
        new
    }

    /// An empty match that plays a replay again. Unless it is deathmatch, the recorded effects stand in for its mode.
    pub fn for_replay(content: Arc<Content>, seeds: MatchSeeds, start_tick: Tick) -> Self {
        if content.rules().mode_name().is_none() {
            return Self::new(content, seeds, start_tick);
        }
        Self::directed(Director::Recording(VecDeque::new()), Standing::default(), content, seeds, start_tick)
    }

    /// Takes the effects of the next tick from its recorded frame, in a match [for a replay](Self::for_replay).
    pub fn expect(&mut self, recorded: &Frame, is_first: bool) {
        let Director::Recording(effects) = &mut self.director else { return };
        effects.clear();
        for event in &recorded.events {
            if let Event::Effect(applied) = event {
                effects.push_back((**applied).clone());
            }
        }
        if is_first {
            self.start();
        }
    }

    /// Adds a player, unless its slot is taken or its weapons do not exist.
    pub fn join(&mut self, entrant: Entrant) {
        if self.world.can_join(&entrant) {
            let previous = self.board.admit(&entrant);
            self.world.join(entrant, previous.as_ref());
            self.tell_mode();
        }
    }

    /// Takes a player out. If it is wounded, it dies first.
    pub fn leave(&mut self, id: PlayerId) {
        if self.world.player(id).is_none() {
            return;
        }
        self.world.begin_leaving(id);
        self.tell_mode();
        let Some(player) = self.world.leave(id) else { return };
        player.hash_state(&mut self.state_hash);
        self.board.scoreboard.hash_state([id].into_iter(), &mut self.state_hash);
        self.board.dismiss(player);
        self.tell_mode();
    }

    /// Passes on a message for the mode or a line of chat, which the next frame records.
    pub fn hear(&mut self, message: Event) {
        self.world.emit(message);
        self.tell_mode();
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
        self.board.departed.iter().map(|departed| &departed.player.entrant).rfind(|entrant| entrant.player == id)
    }

    /// Puts `weapon` in place of the one of its name.
    ///
    /// # Errors
    /// If the match has no weapon of that name.
    pub fn change_weapon(&mut self, weapon: Weapon) -> Result<WeaponId, TextError> {
        let id = self.world.change_weapon(weapon)?;
        self.board.forget_kept_weapons();
        Ok(id)
    }

    /// Plays one tick. `commands` are in slot order; a player without one goes on as before and fires nothing.
    pub fn step(&mut self, commands: &[(PlayerId, Command)]) -> &Frame {
        let Self { world, director, board, .. } = self;
        world.step(commands, &mut |world, wound| director.damage(&mut Game { world, board }, wound));
        self.tell_mode();
        self.call_mode(|mode, game| mode.on_tick(game));
        self.tell_mode();

        self.world.finish_tick();
        self.board.calls = 0;
        self.board.effect_count = 0;
        self.hash_state();
        self.world.frame_mut().state_hash = self.state_hash.0 as u32;
        self.world.frame()
    }

    /// The bodies, the history and the last frame.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, for a test that sets the world up as an earlier revision had it.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// What the mode has put up for clients.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The scores, the phase and the result.
    pub fn scoreboard(&self) -> &Scoreboard {
        &self.board.scoreboard
    }

    /// The teams that newcomers are dealt to.
    pub fn teams(&self) -> &[Team] {
        if let Director::Mode(mode) = &self.director { mode.teams() } else { &[] }
    }

    /// Why the mode has failed, if it has.
    pub fn mode_error(&self) -> Option<&ModeError> {
        if let Director::Failed(error) = &self.director { Some(error) } else { None }
    }

    /// The latest of those who have left.
    pub fn departed(&self) -> impl Iterator<Item = &DepartedPlayer> {
        self.board.departed.iter()
    }

    /// A hash of all state since the start.
    pub fn state_hash(&self) -> u64 {
        self.state_hash.0
    }

    /// The last frame, for the host to add what it knows. Nothing that it adds affects the match.
    pub(crate) fn frame_mut(&mut self) -> &mut Frame {
        self.world.frame_mut()
    }

    fn directed(director: Director, opening: Standing, content: Arc<Content>, seeds: MatchSeeds, start: Tick) -> Self {
        let world = World::new(content, seeds, start);
        let board = Board::new(&world, Scoreboard::new(opening));
        Self { world, director, board, state_hash: StateHash::default() }
    }

    fn start(&mut self) {
        self.call_mode(|mode, game| mode.start(game));
    }

    fn call_mode(&mut self, method: impl FnOnce(&mut dyn GameMode, &mut Game) -> Result<(), ModeError>) {
        self.director.call(&mut Game { world: &mut self.world, board: &mut self.board }, method);
    }

    /// Tells the mode of all that waits for it. That ends, since only effects add more, and a tick has so many.
    fn tell_mode(&mut self) {
        while let Some(event) = self.world.next_game_event() {
            self.call_mode(|mode, game| mode.on_event(game, &event));
        }
    }

    /// Mixes the state at the end of the tick into the hash. Those who have left were hashed as they left.
    fn hash_state(&mut self) {
        let hash = &mut self.state_hash;
        self.world.hash_state(hash);
        self.board.scoreboard.hash_state(self.world.players().map(|player| player.entrant.player), hash);
        self.director.hash_state(hash);
        // The rest of the board follows from these.
        for event in &self.world.frame().events {
            let is_heard =
                matches!(event, Event::Message(..) | Event::AdminMessage(_) | Event::Chat(_) | Event::Reported(_));
            if is_heard || matches!(event, Event::Effect(_)) {
                hash.mix_value(event);
            }
        }
    }
}
