//! What the world keeps about one player.

use boresight_shared::adjustment::{Adjustment, Restraints};
use boresight_shared::command::{Buttons, Command};
use boresight_shared::content::WeaponId;
use boresight_shared::frame::Entrant;
use boresight_shared::game::EntityId;
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::math::Vec3;
use boresight_shared::player::{Actor, Flinch, PlayerState};
use boresight_shared::pose::{Pose, dequantise};
use boresight_shared::pose_detail::{Activity, PoseDetail, quantise_velocity};
use boresight_shared::rng::Seed;
use boresight_shared::time::{Tick, ViewTime};
use boresight_shared::weapon_state::WeaponState;

use super::animator::Animator;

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
    /// Its clip, if the match has a character.
    pub animator: Option<Animator>,
}

impl Life {
    /// What others see of it. `spawn_count` tells its lives apart.
    pub fn pose(&self, full_health: u16, spawn_count: u32, team: Option<Team>) -> (Pose, PoseDetail) {
        let PlayerState { body, weapon_state, kit, look, .. } = &self.state;
        let health_share = f32::from(self.health) / f32::from(full_health);
        let activity = Activity::default()
            .with(Activity::AIMING, weapon_state.ads_share() >= 0.5)
            .with(Activity::RELOADING, weapon_state.is_reloading())
            .with(Activity::AIRBORNE, !body.grounded && !body.is_climbing())
            .with(Activity::SPRINTING, body.is_sprinting)
            .with(Activity::CLIMBING, body.is_climbing());
        let detail = PoseDetail {
            velocity: quantise_velocity(body.velocity),
            weapon: kit.0.get(usize::from(weapon_state.slot())).copied().flatten().unwrap_or_default(),
            activity,
            lean_cm: (body.lean_m * 100.0 + 0.5f32.copysign(body.lean_m)) as i8,
            stature: body.stature,
            playback: self.animator.as_ref().map(Animator::playback),
        };
        (Pose::of(body.feet, body.crouch, self.state.facing(*look), health_share, spawn_count, team), detail)
    }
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

    /// The velocity that blasts will have added once its view has reached them.
    pub fn waiting_push(&self) -> Vec3 {
        let pushes = self.adjustments.iter().filter_map(|&(_, adjustment)| match adjustment {
            Adjustment::Push(velocity) => Some(dequantise(velocity.map(i32::from))),
            _ => None,
        });
        pushes.fold(Vec3::ZERO, |sum, push| sum + push)
    }

    pub(super) fn end_life(&mut self) {
        self.life = None;
        self.adjustments.clear();
        self.flinches.clear();
    }
}
