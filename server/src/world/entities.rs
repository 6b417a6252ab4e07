//! The mode's entities: changing them, dropping them, and shots that meet them.

use boresight_shared::frame::{EntityHit, Event};
use boresight_shared::game::{Entity, EntityHistory, EntityId, Placement, ShownEntity, nearest_shootable};
use boresight_shared::hitscan::Beam;
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::math::Vec3;
use boresight_shared::time::Moment;

use super::damage::DamageSource;
use super::{GameEvent, World};

/// A dropped entity looks for a floor from this far above its carrier's feet, to this far below.
const DROP_FROM_M: f32 = 0.5;
const DROP_DEPTH_M: f32 = 100.0;

impl World {
    /// The entities, now and in the recent past.
    pub fn entities(&self) -> &EntityHistory {
        &self.entities
    }

    /// An entity as it is at the end of this tick.
    pub fn entity(&self, id: EntityId) -> Option<ShownEntity<'_>> {
        let entity = self.entities.get(id)?;
        Some(ShownEntity::new(id, entity, entity.position(self.now().end(), |carrier| self.feet_of(carrier))?))
    }

    /// Adds, changes or removes an entity. One that is given to a player without a body stays as it is.
    pub fn set_entity(&mut self, id: EntityId, entity: Option<Entity>) {
        match entity.as_ref().map(Entity::carrier) {
            Some(Some(carrier)) if self.feet_of(carrier).is_none() => return,
            // Its carrier has to step away before it can touch it again.
            Some(Some(carrier)) => _ = self.touching.insert(id, PlayerSet::from_iter([carrier])),
            Some(None) => {}
            None => _ = self.touching.remove(&id),
        }
        self.entities.set(self.now(), id, entity);
    }

    /// The floor under a point, or the point itself if there is none.
    pub fn floor_under(&self, point: Vec3) -> Vec3 {
        let from = point + Vec3::UP * DROP_FROM_M;
        let floor = self.content.level().ray(from, -Vec3::UP, DROP_DEPTH_M, |_| true);
        floor.map_or(point, |floor| from - Vec3::UP * floor.distance_m)
    }

    /// Lets all that a living player carries fall to the floor.
    pub(super) fn drop_carried(&mut self, player: PlayerId) {
        let Some(feet) = self.feet_of(player) else { return };
        let carried = self.entities.iter().filter(|(_, entity)| entity.carrier() == Some(player));
        for (id, mut entity) in carried.map(|(id, entity)| (id, entity.clone())).collect::<Vec<_>>() {
            entity.placement = Placement::At(self.floor_under(feet));
            self.set_entity(id, Some(entity));
            self.touching.remove(&id);
            self.tell(GameEvent::Dropped(player, id));
        }
    }

    /// The first entity that stops `beam` as they were at `moment`, with its distance.
    pub(super) fn nearest_shootable(&self, beam: &Beam, moment: Moment) -> Option<(f32, EntityId)> {
        nearest_shootable(beam, self.entities.shown(moment, |_| None).filter_map(|shown| shown.target()))
    }

    pub(super) fn hit_entity(&mut self, source: &DamageSource, entity: EntityId, damage: f32) {
        self.emit(Event::EntityHit(EntityHit::new(source.shooter, source.shot, source.weapon, entity, damage)));
    }
}
