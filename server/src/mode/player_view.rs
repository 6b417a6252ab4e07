//! One player, as a mode reads it.

use boresight_shared::adjustment::Restraints;
use boresight_shared::content::WeaponId;
use boresight_shared::frame::Entrant;
use boresight_shared::ids::PlayerId;
use boresight_shared::math::Vec3;
use boresight_shared::pose::ShownPose;
use boresight_shared::time::Tick;

use super::board::Board;
use super::scoreboard::PlayerScore;
use crate::world::{Player, World};

/// A player in the match. It shows the mode's effects at once, also those that its client has yet to see.
#[derive(Clone, Copy, Debug)]
pub struct PlayerView<'a> {
    world: &'a World,
    player: &'a Player,
    score: PlayerScore,
}

impl<'a> PlayerView<'a> {
    pub(super) fn new(world: &'a World, board: &Board, id: PlayerId) -> Option<Self> {
        Some(Self { world, player: world.player(id)?, score: board.scoreboard.of(id) })
    }

    /// Its slot.
    pub fn id(&self) -> PlayerId {
        self.player.entrant.player
    }

    /// Its name, identity, team and weapons.
    pub fn entrant(&self) -> &'a Entrant {
        &self.player.entrant
    }

    /// Its health, while it lives.
    pub fn health(&self) -> Option<u16> {
        self.player.life.as_ref().map(|life| life.health)
    }

    /// Where it stands, or where its last life ended.
    pub fn feet(&self) -> Option<Vec3> {
        Some(self.world.adjusted_state(self.id())?.body.feet)
    }

    /// Where it looks from, or last did.
    pub fn eye(&self) -> Option<Vec3> {
        Some(self.world.adjusted_state(self.id())?.body.eye())
    }

    /// The unit direction in which it looks.
    pub fn direction(&self) -> Vec3 {
        self.player.command.look.angles().direction()
    }

    /// The weapon that it holds, held when it died, or will spawn with.
    pub fn weapon(&self) -> Option<WeaponId> {
        self.world.weapon_in_hand(self.id())
    }

    /// The rounds in a carried weapon's magazine, and its reserve unless that is unlimited.
    pub fn ammo(&self, weapon: WeaponId) -> Option<(u16, Option<u32>)> {
        let state = self.world.adjusted_state(self.id())?;
        state.weapon_state.ammo(&self.world.content().kit(&state.kit.to_vec())?, weapon)
    }

    /// What it is kept from doing.
    pub fn restraints(&self) -> Restraints {
        self.player.restraints
    }

    /// When it will spawn, if that has been set. It lasts through leaving and coming back.
    pub fn respawn_at(&self) -> Option<Tick> {
        self.player.respawn_at
    }

    /// The kills that the mode has counted for it.
    pub fn kills(&self) -> u32 {
        self.score.kills
    }

    /// The deaths that the mode has counted for it.
    pub fn deaths(&self) -> u32 {
        self.score.deaths
    }

    pub(super) fn pose(&self) -> Option<ShownPose> {
        let (pose, detail) = self.player.life.as_ref()?.pose(1, 0, self.player.entrant.team);
        Some(pose.shown_with(&detail))
    }
}
