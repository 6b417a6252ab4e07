//! Decides what each client is told of a tick's events. Nothing here may give away more than a player would perceive.

use boresight_replay::{Event, Hit, Shot};
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::math::Vec3;
use boresight_shared::protocol::events::{self, ReliableEvent, UnreliableEvent, Verdict};
use boresight_shared::spread::ShotSeed;

use super::peer::Peer;
use crate::game::Match;

const GUNFIRE_HEARD_M: f32 = 50.0;
const GUNFIRE_NEAR_M: f32 = 15.0;
const BLAST_HEARD_M: f32 = 150.0;
/// A client flies rockets and grenades on by itself between two unreliable events.
const PROJECTILE_UPDATES_PER_S: u64 = 16;

/// Queues the reliable events of the last tick.
pub fn tell(game: &Match, peers: &mut [Option<Peer>]) {
    let tick = game.tick();
    for event in &game.frame().events {
        let mut tell_one = |player: PlayerId, event: &dyn Fn(&Peer) -> ReliableEvent| {
            if let Some(Some(peer)) = peers.get_mut(player.index()) {
                peer.tell(tick, event(peer));
            }
        };
        match *event {
            Event::Shot(ref shot) => tell_one(shot.shooter, &|peer| ReliableEvent::Fired(verdict(shot, peer))),
            Event::Hit(Hit { shooter, shot, victim, part, damage, push, source, .. }) => {
                tell_one(shooter, &|_| ReliableEvent::Dealt { shot: shot as u8, victim, part, damage });
                let feet =
                    game.history().at(tick - 1).and_then(|poses| poses.get(victim)).map(|pose| pose.shown().feet);
                let bearing = events::bearing(source - feet.unwrap_or(source));
                tell_one(victim, &|_| ReliableEvent::Hurt { bearing, damage, push });
            }
            Event::Kill(kill) => {
                for peer in peers.iter_mut().flatten() {
                    peer.tell(tick, ReliableEvent::Killed { victim: kill.victim, by: kill.by });
                }
            }
            Event::Left(player) => {
                for peer in peers.iter_mut().flatten() {
                    peer.tell(tick, ReliableEvent::Left(player));
                }
            }
            // Shots that were under way at a fresh start are void, as at a death.
            Event::Phase(phase) if phase.is_fresh_start() => {
                for peer in peers.iter_mut().flatten() {
                    peer.tell(tick, ReliableEvent::Left(peer.entrant.player));
                }
            }
            Event::Spawned(player) => {
                if let Some(Some(peer)) = peers.get_mut(player.index()) {
                    peer.mispredicted_at = tick;
                }
            }
            _ => {}
        }
    }
}

fn verdict(shot: &Shot, shooter: &Peer) -> Verdict {
    let hit = shot.pellets.iter().find(|pellet| pellet.victim.is_some());
    Verdict {
        spread: ShotSeed(shot.spread_seed),
        victim: hit.and_then(|pellet| pellet.victim),
        through_cover: hit.is_some_and(|pellet| pellet.faces_passed > 0),
        clamped: shooter.clamped.contains(&true),
        rewind: shot.moment.since(shot.view.moment()).clamp(0, u16::MAX.into()) as u16,
    }
}

/// What there is to see and hear in one tick, worked out once for all clients.
#[derive(Debug, Default)]
pub struct TickEvents {
    unreliable_events: Vec<(Vec3, UnreliableEvent)>,
}

impl TickEvents {
    pub fn gather(&mut self, game: &Match) {
        self.unreliable_events.clear();
        self.unreliable_events.extend(game.frame().events.iter().filter_map(|event| match event {
            Event::Shot(shot) => {
                let aim = boresight_shared::math::Angles::towards(shot.pellets.first()?.direction).into();
                Some((shot.origin, UnreliableEvent::Shot { shooter: shot.shooter, weapon: shot.weapon, aim }))
            }
            Event::Blast(centre) => Some((*centre, UnreliableEvent::Blast(*centre))),
            _ => None,
        }));
        let period = u64::from(game.content().rules().tick_rate.hz()) / PROJECTILE_UPDATES_PER_S;
        let due = game.missiles().iter().filter(|missile| {
            missile.kind.blast.is_some() && (game.tick().0 + u64::from(missile.tag())).is_multiple_of(period)
        });
        self.unreliable_events.extend(due.map(|missile| {
            let position = missile.flight.position;
            let velocity = missile.flight.velocity;
            (position, UnreliableEvent::Missile { id: missile.tag(), weapon: missile.weapon(), position, velocity })
        }));
    }

    /// The unreliable events for a spectator whose snapshot holds `sent`.
    pub fn watched(&self, sent: PlayerSet) -> impl Iterator<Item = UnreliableEvent> {
        let unreliable_events = self.unreliable_events.iter().map(|&(_, event)| event);
        unreliable_events
            .filter(move |event| !matches!(event, UnreliableEvent::Shot { shooter, .. } if !sent.contains(*shooter)))
    }

    /// The unreliable events for a client whose eye is at `eye` and whose snapshot holds `sent`.
    pub fn perceived<'a>(
        &'a self,
        game: &'a Match,
        player: PlayerId,
        eye: Vec3,
        sent: PlayerSet,
    ) -> impl Iterator<Item = UnreliableEvent> + 'a {
        let culling = game.content().rules().netcode.culling;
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
                (!culling || game.content().level().in_sight(eye, place)).then_some(event)
            }
            UnreliableEvent::Blast(_) => (place.distance(eye) < BLAST_HEARD_M).then_some(event),
            _ => Some(event),
        })
    }
}
