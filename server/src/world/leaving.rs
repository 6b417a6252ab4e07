//! Players who leave, and the slots that are held for them. Leaving must never be a way out of a fight.

use boresight_shared::frame::{Entrant, Event};
use boresight_shared::game::Audience;
use boresight_shared::ids::PlayerId;

use super::{GameEvent, Player, World};

impl World {
    /// Readies a player to leave. If it is wounded, it dies, and the last enemy who hit it gets the kill.
    pub fn begin_leaving(&mut self, id: PlayerId) {
        let full_health = self.content.rules().health;
        match self.player(id).and_then(|player| player.life) {
            Some(life) if life.health < full_health => self.kill(id, life.last_attacker, None),
            _ => self.release_body(id),
        }
        self.tell(GameEvent::Leaving(id));
    }

    /// Takes a player out, with all that would otherwise count for the next holder of its slot.
    pub fn leave(&mut self, id: PlayerId) -> Option<Player> {
        // The mode may have handed it something since it began to leave.
        self.release_body(id);
        let mut player = self.players.get_mut(id.index())?.take()?;
        if let Some(life) = player.life.take() {
            player.kept_weapons = Some(life.state.weapon_state);
        }
        self.projectiles.retain(|projectile| projectile.source.shooter != id);
        for life in self.players.iter_mut().flatten().filter_map(|other| other.life.as_mut()) {
            life.last_attacker.take_if(|(attacker, _)| *attacker == id);
        }
        let secrets = self.entities.iter().filter(|(_, entity)| entity.audience == Audience::Player(id));
        for (entity_id, mut entity) in secrets.map(|(id, entity)| (id, entity.clone())).collect::<Vec<_>>() {
            entity.audience = Audience::Nobody;
            self.set_entity(entity_id, Some(entity));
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
