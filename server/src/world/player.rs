//! What the world keeps about one player.

use boresight_shared::adjustment::{Adjustment, Restraints};
use boresight_shared::command::{Buttons, Command};
use boresight_shared::content::WeaponId;
use boresight_shared::frame::Entrant;
use boresight_shared::game::EntityId;
use boresight_shared::ids::PlayerId;
use boresight_shared::player::{Actor, Flinch, PlayerState};
use boresight_shared::rng::Seed;
use boresight_shared::time::{Tick, ViewTime};
use boresight_shared::weapon_state::WeaponState;

/// A player in the world.
#[derive(Debug)]
pub struct Player {
    /// Who it is.
    pub entrant: Entrant,
    /// Its body and health, while it lives.
    pub life: Option<Life>,
    /// When it gets a new body, if the game mode has said so.
    pub respawn_at: Option<Tick>,
    /// Its latest command. A missing one is guessed from this.
    pub command: Command,
    /// What the mode keeps it from doing.
    pub restraints: Restraints,
    /// The mode's adjustments that its view has not reached yet.
    pub adjustments: Vec<(Tick, Adjustment)>,
    /// The entity that it holds USE on.
    pub hold: Option<Hold>,
    /// Its buttons when the triggers were last checked.
    pub(super) last_buttons: Buttons,
    /// Its state as its last life ended. Only the mode reads it.
    pub(super) last_state: Option<PlayerState>,
    pub(super) actor: Actor,
    pub(super) spread_seed: Seed,
    pub(super) shots_fired: u32,
    /// Hits that its view has not reached yet.
    pub(super) flinches: Vec<Flinch>,
    /// The weapons that it had when it left the match alive. Its next spawn gets these instead of full ones.
    pub(super) kept_weapons: Option<WeaponState>,
}

/// A hold of USE.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    /// On what.
    pub entity: EntityId,
    /// The tick of the press.
    pub since: Tick,
    /// The tick in which it is done.
    pub until: Tick,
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
    /// The tick of the spawn, or of the last teleport or push.
    pub placed_at: Tick,
    /// The last enemy who hurt it, and with what.
    pub last_attacker: Option<(PlayerId, WeaponId)>,
}

impl Player {
    pub(super) fn new(entrant: Entrant, actor: Actor, spread_seed: Seed, now: Tick) -> Self {
        Self {
            entrant,
            life: None,
            respawn_at: None,
            command: Command { view: ViewTime::at(now), ..Command::default() },
            restraints: Restraints::default(),
            adjustments: Vec::new(),
            hold: None,
            last_buttons: Buttons::NONE,
            last_state: None,
            actor,
            spread_seed,
            shots_fired: 0,
            flinches: Vec::new(),
            kept_weapons: None,
        }
    }

    /// Takes over from what the player was when it left, so that leaving and coming back gains it nothing.
    pub(super) fn resume(&mut self, previous: &Self) {
        self.respawn_at = previous.respawn_at;
        if self.entrant.kit == previous.entrant.kit {
            self.kept_weapons = previous.kept_weapons;
        }
    }

    /// Forgets the weapons that it left with, since everybody gets new ones.
    pub fn forget_kept_weapons(&mut self) {
        self.kept_weapons = None;
    }

    pub(super) fn end_life(&mut self) {
        self.last_state = self.life.take().map(|life| life.state).or(self.last_state);
        self.adjustments.clear();
        self.flinches.clear();
    }
}
