//! What a mode can do to a player. A call for a player who is not there, or for a body that is not, does nothing.

use boresight_shared::adjustment::{Adjustment, MAX_WAITING_ADJUSTMENTS};
use boresight_shared::ids::{PlayerId, Team};
use boresight_shared::math::Vec3;
use boresight_shared::movement::Body;
use boresight_shared::player::PlayerState;

use super::{Life, World};

impl World {
    /// Where a living player stands.
    pub fn feet_of(&self, id: PlayerId) -> Option<Vec3> {
        Some(self.player(id)?.life.as_ref()?.state.body.feet)
    }

    /// A player's state once its waiting adjustments have taken hold. A dead player's is that of its last moment.
    pub fn adjusted_state(&self, id: PlayerId) -> Option<PlayerState> {
        let player = self.player(id)?;
        let Some(Life { mut state, .. }) = player.life else { return player.last_state };
        for &(_, adjustment) in &player.adjustments {
            state.adjust(&self.content, adjustment);
        }
        Some(state)
    }

    /// Puts a player's feet at a point, at rest.
    pub fn teleport(&mut self, id: PlayerId, feet: Vec3) {
        if let Some(body) = self.displace(id) {
            body.teleport(feet);
            // Poses with different counts are never blended, so nobody sees it slide there.
            self.spawn_counts[id.index()] = self.spawn_counts[id.index()].wrapping_add(1);
        }
    }

    /// Adds to a player's velocity.
    pub fn push(&mut self, id: PlayerId, velocity: Vec3) {
        if let Some(body) = self.displace(id) {
            body.push(velocity);
        }
    }

    /// Sets a player's health, which must not be zero.
    pub fn set_health(&mut self, id: PlayerId, health: u16) {
        if let Some(life) = self.life_mut(id) {
            life.health = health;
        }
    }

    /// Moves a player to another team.
    pub fn set_team(&mut self, id: PlayerId, team: Option<Team>) {
        if let Some(player) = self.player_mut(id) {
            player.entrant.team = team;
            player.actor.team = team;
        }
    }

    /// Changes what a player's client predicts, once that has been told. Its later lives keep the weapons and the restraints.
    pub fn adjust(&mut self, id: PlayerId, adjustment: Adjustment) {
        let now = self.now();
        let Some(player) = self.players.get_mut(id.index()).and_then(Option::as_mut) else { return };
        match adjustment {
            Adjustment::Kit(kit) if kit.to_vec() != player.entrant.kit => {
                player.entrant.kit = kit.to_vec();
                player.forget_kept_weapons();
            }
            Adjustment::Restraints(restraints) => player.restraints = restraints,
            Adjustment::Kit(_) | Adjustment::Ammo(..) | Adjustment::Push(_) | Adjustment::Flash(_) => {}
        }
        let Some(life) = &mut player.life else { return };
        player.adjustments.push((now, adjustment));
        if let Adjustment::Push(_) = adjustment {
            life.placed_at = now;
        }
        // A client has predicted nothing of a life that has just begun. With too many waiting, it is corrected instead.
        if life.state.adjusted_through == now || player.adjustments.len() > MAX_WAITING_ADJUSTMENTS {
            for (_, adjustment) in player.adjustments.drain(..) {
                life.state.adjust(&self.content, adjustment);
            }
            life.state.adjusted_through = now;
            player.actor.follow_kit(&self.content, &life.state);
        }
    }

    /// Removes a player's body, if it has one.
    pub fn remove_body(&mut self, id: PlayerId) {
        self.release_body(id);
        // The mode reads back what it has changed, also of a player who dies before that takes hold.
        let last_state = self.adjusted_state(id);
        if let Some(player) = self.player_mut(id) {
            player.last_state = last_state;
            player.end_life();
        }
    }

    pub(super) fn life_mut(&mut self, id: PlayerId) -> Option<&mut Life> {
        self.player_mut(id)?.life.as_mut()
    }

    /// A body that is about to move in a way that neither culling nor its client has foreseen.
    fn displace(&mut self, id: PlayerId) -> Option<&mut Body> {
        let now = self.now();
        let life = self.life_mut(id)?;
        life.placed_at = now;
        Some(&mut life.state.body)
    }
}
