//! Decides what each client sees and hears of a tick. Nothing here may give away more than a player would perceive.

use boresight_shared::frame::Event;
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::math::{Limit, Vec3};
use boresight_shared::protocol::events::{self, UnreliableEvent};

use crate::world::World;

const GUNFIRE_HEARD_M: f32 = 50.0;
const GUNFIRE_NEAR_M: f32 = 15.0;
const BLAST_HEARD_M: f32 = 150.0;
/// A client flies rockets and grenades on by itself between two unreliable events.
const PROJECTILE_UPDATES_PER_S: u64 = 16;
const FOOTSTEPS_PER_S: u64 = 3;
/// Within this share of the earshot, a footstep sounds near.
const FOOTSTEP_NEAR_SHARE: f32 = 0.4;
/// Feet are heard from this much above the speed of a walk.
const AUDIBLE_MARGIN_MPS: f32 = 0.3;

/// What there is to see and hear since the last snapshots, worked out once for all clients.
#[derive(Debug, Default)]
pub struct TickEvents {
    unreliable_events: Vec<(Vec3, UnreliableEvent)>,
}

impl TickEvents {
    pub fn gather(&mut self, world: &World) {
        self.unreliable_events.extend(world.frame().events.iter().filter_map(|event| match event {
            Event::Shot(shot) => {
                let aim = boresight_shared::math::Angles::towards(shot.pellets.first()?.direction).into();
                Some((shot.origin, UnreliableEvent::Shot { shooter: shot.shooter, weapon: shot.weapon, aim }))
            }
            Event::Blast(centre) => Some((*centre, UnreliableEvent::Blast(*centre))),
            _ => None,
        }));
        self.unreliable_events.extend(footsteps(world));
    }

    /// A projectile's place is that of the snapshot's own tick.
    pub fn add_projectiles(&mut self, world: &World) {
        let rules = world.content().rules();
        let packet = world.tick().0 / rules.ticks_per_packet();
        let period = (u64::from(rules.tick_rate.hz()) / rules.ticks_per_packet() / PROJECTILE_UPDATES_PER_S).max(1);
        let due = world.projectiles().iter().filter(|projectile| {
            projectile.flying.kind.bursts() && (packet + u64::from(projectile.tag())).is_multiple_of(period)
        });
        self.unreliable_events.extend(due.map(|projectile| {
            let position = projectile.flying.flight.position;
            let velocity = projectile.flying.flight.velocity;
            (
                position,
                UnreliableEvent::Missile { id: projectile.tag(), weapon: projectile.weapon(), position, velocity },
            )
        }));
    }

    pub fn clear(&mut self) {
        self.unreliable_events.clear();
    }

    /// The unreliable events for a spectator whose snapshot holds `sent`.
    pub fn for_spectator(&self, sent: PlayerSet) -> impl Iterator<Item = UnreliableEvent> {
        let unreliable_events = self.unreliable_events.iter().map(|&(_, event)| event);
        unreliable_events.filter(move |event| match *event {
            UnreliableEvent::Shot { shooter, .. } => sent.contains(shooter),
            // A bearing means nothing to a camera that could be anywhere.
            UnreliableEvent::Footstep { .. } => false,
            _ => true,
        })
    }

    /// The unreliable events for a client that has no eye of its own: the shots of the players in its snapshot.
    pub fn shots_of(&self, sent: PlayerSet) -> impl Iterator<Item = UnreliableEvent> {
        self.for_spectator(sent).filter(|event| matches!(event, UnreliableEvent::Shot { .. }))
    }

    /// The unreliable events for a client whose eye is at `eye` and whose snapshot holds `sent`.
    pub fn for_player<'a>(
        &'a self,
        world: &'a World,
        player: PlayerId,
        eye: Vec3,
        sent: PlayerSet,
    ) -> impl Iterator<Item = UnreliableEvent> + 'a {
        let culling = world.content().rules().netcode.culling;
        self.unreliable_events.iter().filter_map(move |&(place, event)| match event {
            UnreliableEvent::Shot { shooter, .. } if shooter == player => None,
            UnreliableEvent::Shot { shooter, .. } if !sent.contains(shooter) => {
                let distance_m = place.distance(eye);
                (distance_m < GUNFIRE_HEARD_M).then(|| UnreliableEvent::Gunfire {
                    bearing: events::bearing(place - eye),
                    near: distance_m < GUNFIRE_NEAR_M,
                })
            }
            UnreliableEvent::Missile { .. } => {
                (!culling || world.level().at(world.tick().end()).in_sight(eye, place)).then_some(event)
            }
            UnreliableEvent::Blast(_) => (place.distance(eye) < BLAST_HEARD_M).then_some(event),
            UnreliableEvent::Footstep { player: runner, .. } => {
                let earshot_m = world.content().rules().movement.footsteps_m;
                let distance_m = place.distance(eye);
                (runner != Some(player) && distance_m < earshot_m).then(|| UnreliableEvent::Footstep {
                    player: runner.filter(|&runner| sent.contains(runner)),
                    bearing: events::bearing(place - eye),
                    near: distance_m < FOOTSTEP_NEAR_SHARE * earshot_m,
                })
            }
            UnreliableEvent::Shot { .. } | UnreliableEvent::Gunfire { .. } => Some(event),
        })
    }
}

/// The footsteps of this tick, each with its place. What a listener is told of one is filled in later.
fn footsteps(world: &World) -> impl Iterator<Item = (Vec3, UnreliableEvent)> {
    let rules = world.content().rules();
    let period = u64::from(rules.tick_rate.hz()) / FOOTSTEPS_PER_S;
    let silent_mps = rules.movement.walk_mps.at_least(rules.movement.crouch_mps) + AUDIBLE_MARGIN_MPS;
    let players = (rules.movement.footsteps_m > 0.0).then(|| world.players()).into_iter().flatten();
    players.filter_map(move |player| {
        let life = player.life.as_ref()?;
        let body = &life.state.body;
        let is_due = (world.tick().since(life.since) as u64).is_multiple_of(period);
        let event = UnreliableEvent::Footstep { player: Some(player.entrant.player), bearing: 0, near: false };
        (is_due && body.grounded && body.velocity.length() > silent_mps).then_some((body.feet, event))
    })
}
