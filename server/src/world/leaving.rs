//! Players who leave, and the slots that are held for them. Leaving must never be a way out of a fight.

use boresight_shared::frame::{Entrant, Event, Kill};
use boresight_shared::ids::PlayerId;

use super::{Player, World};

impl World {
    /// Kills a player who is about to leave, if it is wounded. The last enemy who hit it gets the kill.
    pub fn kill_if_wounded(&mut self, id: PlayerId) -> Option<Kill> {
        let full_health = self.content.rules().health;
        let player = self.player_mut(id)?;
        let life = player.life.filter(|life| life.health < full_health)?;
        player.remove_body();
        let kill = Kill::new(id, life.last_attacker);
        self.queued_events.push(Event::Kill(kill));
        Some(kill)
    }

    /// Takes a player out, with all that would otherwise count for the next holder of its slot.
    pub fn leave(&mut self, id: PlayerId) -> Option<Player> {
        let mut player = self.players.get_mut(id.index())?.take()?;
        if let Some(life) = player.life.take() {
            player.kept_weapons = Some(life.state.weapon_state);
        }
        self.projectiles.retain(|projectile| projectile.source.shooter != id);
        for life in self.players.iter_mut().flatten().filter_map(|other| other.life.as_mut()) {
            life.last_attacker.take_if(|(attacker, _)| *attacker == id);
        }
        self.queued_events.push(Event::Left(id));
        Some(player)
    }

    /// Notes that a player who has left is expected back in its slot.
    pub fn hold_slot(&mut self, entrant: Entrant) {
        if self.player(entrant.player).is_none() && !self.is_held(entrant.player) {
            self.queued_events.push(Event::SlotHeld(entrant.player));
            self.held_slots.push(entrant);
        }
    }

    /// Stops expecting a player back.
    pub fn release_slot(&mut self, id: PlayerId) {
        if self.is_held(id) {
            self.held_slots.retain(|held| held.player != id);
            self.queued_events.push(Event::SlotReleased(id));
        }
    }

    /// The players who are expected back.
    pub fn held_slots(&self) -> &[Entrant] {
        &self.held_slots
    }

    fn is_held(&self, id: PlayerId) -> bool {
        self.held_slots.iter().any(|held| held.player == id)
    }
}
