//! Entities: pick-ups, carried objects and targets.
//!
//! An entity's place is a pure function of time, and both ends keep its recent versions. So the server can judge a
//! shot or a USE against exactly what a client showed, and an entity costs no bytes until the mode changes it.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::limits::{EffectError, MAX_ENTITIES, check_point, check_range, check_text, check_tick};
use crate::hitscan::Beam;
use crate::ids::{PlayerId, Team};
use crate::level::{LevelView, Surface};
use crate::math::{Limit, Vec3};
use crate::time::{Moment, Tick};

/// Longer than any rewind.
const KEPT_TICKS: u64 = 256;
/// With this many, those that have been removed are forgotten at once.
const MAX_TRACKS: usize = 4 * MAX_ENTITIES;
/// How far from the eye an entity's surface can be used.
const USE_REACH_M: f32 = 2.0;
/// The cosine of how far off the crosshair that can be: 45 degrees.
const USE_CONE_COS: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// What lies this near the feet can be used without looking down.
const UNDERFOOT_M: f32 = 1.0;

/// Names an entity within its match. No other entity gets the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u32);

/// A thing that a mode puts into the level. To touches and shots, it is a sphere that rests on its position.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entity {
    /// What it is, such as `flag`. A game picks its model by this.
    pub kind: String,
    /// What people are shown beside it.
    pub label: String,
    /// The team that it belongs to.
    pub team: Option<Team>,
    /// Where it is.
    pub placement: Placement,
    /// The radius of its sphere.
    pub radius_m: f32,
    /// Whether it stops shots.
    pub is_shootable: bool,
    /// How long USE has to be held on it, if it can be used.
    pub use_s: Option<f32>,
    /// Who is sent it.
    pub audience: Audience,
}

/// Where an entity is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Placement {
    /// It rests here.
    At(Vec3),
    /// It is at each of two points as the tick beside it ends, and moves evenly between them.
    Moving([(Vec3, Tick); 2]),
    /// A player carries it. It cannot be touched or shot, and falls to the floor when the player's life ends.
    Carried(PlayerId),
}

impl Entity {
    /// An entity of 0.4 m radius that can only be touched, and is culled.
    pub fn new(kind: &str, placement: Placement) -> Self {
        Self {
            kind: kind.to_owned(),
            label: String::new(),
            team: None,
            placement,
            radius_m: 0.4,
            is_shootable: false,
            use_s: None,
            audience: Audience::InSight,
        }
    }

    /// Who carries it.
    pub fn carrier(&self) -> Option<PlayerId> {
        if let Placement::Carried(carrier) = self.placement { Some(carrier) } else { None }
    }

    /// Its position at `moment`. `feet_of` finds a carrier.
    #[doc(hidden)]
    pub fn position(&self, moment: Moment, feet_of: impl FnOnce(PlayerId) -> Option<Vec3>) -> Option<Vec3> {
        match self.placement {
            Placement::At(point) => Some(point),
            Placement::Carried(carrier) => feet_of(carrier),
            Placement::Moving([(from, start), (to, end)]) => {
                let share = moment.since(start.end()) as f32 / end.end().since(start.end()).max(1) as f32;
                Some(from.lerp(to, share.clamp(0.0, 1.0)))
            }
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), EffectError> {
        check_text(&self.kind)?;
        check_text(&self.label)?;
        check_range("an entity's radius", self.radius_m, 0.01..=50.0)?;
        check_range("the time to use an entity", self.use_s.unwrap_or(0.0), 0.0..=600.0)?;
        match self.placement {
            Placement::At(point) => check_point(point),
            Placement::Carried(_) => Ok(()),
            Placement::Moving(ends) => {
                ends.into_iter().try_for_each(|(point, tick)| check_tick(tick).and(check_point(point)))
            }
        }
    }
}

/// An entity as it is drawn, and as shots meet it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShownEntity<'a> {
    /// Its name in the match.
    pub id: EntityId,
    /// What it is.
    pub entity: &'a Entity,
    /// The point that it rests on, or its carrier's feet.
    pub position: Vec3,
}

impl<'a> ShownEntity<'a> {
    #[doc(hidden)]
    pub fn new(id: EntityId, entity: &'a Entity, position: Vec3) -> Self {
        Self { id, entity, position }
    }

    /// The centre of its sphere.
    pub fn centre(&self) -> Vec3 {
        self.position + Vec3::UP * self.entity.radius_m
    }

    /// Its sphere's centre and radius, if it stops shots now.
    #[doc(hidden)]
    pub fn target(&self) -> Option<(EntityId, Vec3, f32)> {
        let stops_shots = self.entity.is_shootable && self.entity.carrier().is_none();
        stops_shots.then(|| (self.id, self.centre(), self.entity.radius_m))
    }

    /// Whether an eye is near enough to use it.
    #[doc(hidden)]
    pub fn is_within_reach(&self, eye: Vec3) -> bool {
        eye.distance(self.centre()) <= USE_REACH_M + self.entity.radius_m
    }
}

/// The first of `targets` on a beam and its distance, as if the level were not there.
pub fn nearest_shootable(beam: &Beam, targets: impl Iterator<Item = (EntityId, Vec3, f32)>) -> Option<(f32, EntityId)> {
    let hits = targets.filter_map(|(id, centre, radius_m)| {
        let offset = centre - beam.origin;
        let along_m = offset.dot(beam.direction);
        let aside_m = (offset - beam.direction * along_m).length();
        let half_chord_m = (aside_m <= radius_m).then(|| (radius_m * radius_m - aside_m * aside_m).sqrt())?;
        let distance_m = (along_m - half_chord_m).at_least(0.0);
        (along_m + half_chord_m >= 0.0 && distance_m <= beam.range_m).then_some((distance_m, id))
    });
    hits.min_by(|one, other| one.0.total_cmp(&other.0))
}

/// What USE acts on: the entity within reach that is nearest to the crosshair, or else one that the player carries.
pub fn use_target<'a>(
    level: LevelView,
    player: PlayerId,
    [eye, direction]: [Vec3; 2],
    entities: impl Iterator<Item = ShownEntity<'a>>,
) -> Option<ShownEntity<'a>> {
    let ranked = entities.filter(|shown| shown.entity.use_s.is_some()).filter_map(|shown| {
        if let Some(carrier) = shown.entity.carrier() {
            return (carrier == player).then_some((f32::MIN, shown));
        }
        let offset = shown.centre() - eye;
        let cosine = offset.normalized().dot(direction);
        let is_meant = cosine >= USE_CONE_COS || offset.flat().length() <= UNDERFOOT_M;
        // Smoke is no bar: a bomb is defused in it by touch.
        let is_open = || level.ray(eye, offset.normalized(), offset.length(), Surface::stops_sight).is_none();
        (is_meant && shown.is_within_reach(eye) && is_open()).then_some((cosine, shown))
    });
    ranked.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, shown)| shown)
}

/// The entities now, and in the last ticks.
#[derive(Clone, Debug, Default)]
pub struct EntityHistory {
    /// Each entity's versions, oldest first, with the tick from whose end they hold. `None` is its removal.
    tracks: BTreeMap<EntityId, VecDeque<(Tick, Option<Entity>)>>,
}

impl EntityHistory {
    /// Adds, changes or removes an entity from the end of `tick` on.
    pub fn set(&mut self, tick: Tick, id: EntityId, entity: Option<Entity>) {
        if !self.tracks.contains_key(&id) {
            let oldest = if self.tracks.len() < MAX_TRACKS { tick - KEPT_TICKS } else { Tick::MAX };
            self.tracks.retain(|_, track| track.back().is_some_and(|(since, last)| last.is_some() || *since >= oldest));
            if entity.is_none() || self.tracks.len() >= MAX_TRACKS {
                return;
            }
        }
        let track = self.tracks.entry(id).or_default();
        track.retain(|(since, _)| *since < tick);
        track.push_back((tick, entity));
        while track.get(1).is_some_and(|(since, _)| *since < tick - KEPT_TICKS) {
            track.pop_front();
        }
    }

    /// The latest version of an entity.
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.tracks.get(&id)?.back()?.1.as_ref()
    }

    /// The latest version of each.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Entity)> + Clone {
        self.tracks.iter().filter_map(|(&id, track)| Some((id, track.back()?.1.as_ref()?)))
    }

    /// The entities at `moment`. A carried one is left out unless `feet_of` finds its carrier.
    pub fn shown<'a>(
        &'a self,
        moment: Moment,
        feet_of: impl Fn(PlayerId) -> Option<Vec3> + 'a,
    ) -> impl Iterator<Item = ShownEntity<'a>> {
        self.tracks.iter().filter_map(move |(&id, track)| {
            let entity = track.iter().rfind(|(since, _)| since.end() <= moment)?.1.as_ref()?;
            Some(ShownEntity { id, entity, position: entity.position(moment, &feet_of)? })
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn positions(history: &EntityHistory, moment: Moment) -> Vec<f32> {
        history.shown(moment, |_| None).map(|shown| shown.position.x).collect()
    }

    #[test]
    fn each_moment_shows_the_version_that_held_then() {
        let mut history = EntityHistory::default();
        let moving = Placement::Moving([(Vec3::ZERO, Tick(20)), (Vec3::splat(8.0), Tick(24))]);
        history.set(Tick(10), EntityId(0), Some(Entity::new("duck", Placement::At(Vec3::splat(-1.0)))));
        history.set(Tick(20), EntityId(0), Some(Entity::new("duck", moving)));
        history.set(Tick(30), EntityId(0), None);
        let moments = [Tick(9).end(), Tick(10).end(), Tick(22).moment(128), Tick(29).end(), Tick(30).end()];
        let expected = [vec![], vec![-1.0], vec![3.0], vec![8.0], vec![]];
        assert_eq!(moments.map(|moment| positions(&history, moment)), expected);
    }

    proptest! {
        #[test]
        fn any_changes_keep_it_bounded(changes in prop::collection::vec((0u64..900, 0u32..3000, any::<bool>()), 0..3000)) {
            let mut history = EntityHistory::default();
            for (tick, id, exists) in changes {
                history.set(Tick(tick), EntityId(id), exists.then(|| Entity::new("", Placement::At(Vec3::ZERO))));
            }
            prop_assert!(history.tracks.len() <= MAX_TRACKS);
            prop_assert!(history.tracks.values().all(|track| track.len() <= KEPT_TICKS as usize + 2));
        }
    }
}
