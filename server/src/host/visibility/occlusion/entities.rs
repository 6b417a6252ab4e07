//! Culls a mode's entities with the same shafts as players.

use std::collections::BTreeMap;

use boresight_shared::content::Content;
use boresight_shared::game::{Entity, EntityHistory, EntityId, Placement};
use boresight_shared::time::Tick;

use super::super::subject::Subject;
use super::blockers::Blockers;
use super::hull::{BodyHull, EyeHull};
use super::terrain::Terrain;

const PASS_PERIOD_S: f32 = 1.0 / 8.0;
/// An entity that is sent stays so for this long, since taking it away and sending it again costs bytes.
const RETRY_S: f32 = 1.0;
/// The most searches for one viewer in one pass. Further entities are sent untested.
const MAX_SEARCHES: u32 = 32;

/// The entities that one viewer could come to see.
#[derive(Debug, Default)]
pub struct EntitySight {
    next_pass: Tick,
    pairs: BTreeMap<EntityId, Pair>,
}

#[derive(Clone, Copy, Debug)]
struct Pair {
    /// The entity's place when it was tested.
    placement: Placement,
    /// Set while it is sent.
    sent_until: Option<Tick>,
    blockers: Blockers,
}

impl EntitySight {
    pub fn contains(&self, entity: EntityId) -> bool {
        self.pairs.get(&entity).is_some_and(|pair| pair.sent_until.is_some())
    }

    /// Tests all entities if a pass is due, and else those that the mode has just placed. The dead learn nothing new.
    pub fn update(
        &mut self,
        content: &Content,
        terrain: Option<&Terrain>,
        tick: Tick,
        subject: &Subject,
        entities: &EntityHistory,
    ) {
        let rate = content.rules().tick_rate;
        let period = rate.ticks_in(PASS_PERIOD_S).max(1);
        let is_pass_due = subject.has_just_spawned || tick >= self.next_pass;
        if is_pass_due {
            self.next_pass = subject.next_turn(tick, period);
            self.pairs.retain(|&id, _| entities.get(id).is_some_and(is_culled));
        }

        let level = content.level();
        let mut eye_hull = None;
        let mut searches_left = MAX_SEARCHES;
        for (id, entity) in entities.iter().filter(|(_, entity)| is_culled(entity)) {
            let known = self.pairs.get(&id).filter(|pair| pair.placement == entity.placement);
            if known.is_some_and(|pair| !is_pass_due || pair.sent_until.is_some_and(|until| tick < until)) {
                continue;
            }
            let mut blockers = known.map(|pair| pair.blockers).unwrap_or_default();
            let is_hidden = subject.body.zip(hull_of(entity, tick, period)).is_none_or(|(body, hull)| {
                let lookahead_s = subject.lookahead_s(rate, period);
                let eye_hull = eye_hull.get_or_insert_with(|| {
                    EyeHull::new(level, body, &subject.reach(content, body, lookahead_s), lookahead_s)
                });
                let shaft = eye_hull.shaft_to(level, &hull);
                if blockers.stop(level, &shaft) || terrain.is_some_and(|terrain| terrain.stops(&shaft, None).is_some())
                {
                    return true;
                }
                searches_left = searches_left.saturating_sub(1);
                searches_left > 0 && blockers.search(level, &shaft, eye_hull.eye, hull.head)
            });
            let sent_until = (!is_hidden).then(|| tick + rate.ticks_in(RETRY_S));
            self.pairs.insert(id, Pair { placement: entity.placement, sent_until, blockers });
        }
    }
}

/// A carried entity is sent with its carrier. Any other is tested, since its variables and goals can need sight too.
fn is_culled(entity: &Entity) -> bool {
    entity.carrier().is_none()
}

/// Where an entity can be until the end of the next pass.
fn hull_of(entity: &Entity, tick: Tick, period: u64) -> Option<BodyHull> {
    let now = entity.position(tick.end(), |_| None)?;
    let later = entity.position((tick + period + 1).end(), |_| None)?;
    Some(BodyHull::around_sphere(now, entity.radius_m, now.distance(later)))
}
