//! Decides what each client is told of a tick's events. Nothing here may give away more than a player would perceive.

use boresight_shared::frame::{Event, Hit, Shot};
use boresight_shared::game::Effect;
use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::math::Vec3;
use boresight_shared::protocol::events::{self, ReliableEvent, UnreliableEvent, Verdict};
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::Tick;

use super::peer::Peer;
use super::roster::Roster;
use crate::world::World;

const GUNFIRE_HEARD_M: f32 = 50.0;
const GUNFIRE_NEAR_M: f32 = 15.0;
const BLAST_HEARD_M: f32 = 150.0;
/// A client flies rockets and grenades on by itself between two unreliable events.
const PROJECTILE_UPDATES_PER_S: u64 = 16;

/// Queues the last tick's reliable events for the clients that they concern.
pub fn queue_reliable_events(world: &World, roster: &mut Roster) {
    let tick = world.tick();
    for event in &world.frame().events {
        match *event {
            Event::Shot(ref shot) => {
                if let Some(shooter) = roster.peer_mut(shot.shooter) {
                    shooter.queue_event(tick, ReliableEvent::Fired(verdict(shot, shooter)));
                }
            }
            Event::Hit(hit) => queue_hit(world, roster, &hit),
            Event::Kill(kill) => broadcast(roster, tick, ReliableEvent::Killed { victim: kill.victim, by: kill.by }),
            Event::Left(player) => broadcast(roster, tick, ReliableEvent::LifeEnded(player)),
            // Shots that were under way at a fresh start are void, as at a death.
            Event::Phase(phase) if phase.is_fresh_start() => end_every_life(roster, tick),
            Event::Spawned(player) => expect_misprediction(roster, player, tick),
            Event::Effect(ref applied) => queue_effect(world, roster, &applied.effect),
            _ => {}
        }
    }
    for player in world.players().filter(|player| !player.adjustments.is_empty()) {
        let Some(peer) = roster.peer_mut(player.entrant.player) else { continue };
        for &(_, adjustment) in player.adjustments.iter().filter(|&&(at, _)| at == tick) {
            peer.queue_event(tick, ReliableEvent::Adjusted(adjustment));
        }
    }
}

fn queue_effect(world: &World, roster: &mut Roster, effect: &Effect) {
    let tick = world.tick();
    match *effect {
        Effect::Spawn(player, _) | Effect::Despawn(player) => broadcast(roster, tick, ReliableEvent::LifeEnded(player)),
        Effect::ClearLevel => end_every_life(roster, tick),
        Effect::Teleport(player, _) | Effect::Push(player, _) => expect_misprediction(roster, player, tick),
        Effect::Hurt(victim, damage, _) => {
            // It comes from no direction, so it is told as from straight ahead.
            let ahead = world.player(victim).map_or(Vec3::ZERO, |player| player.command.look.angles().direction());
            if let Some(peer) = roster.peer_mut(victim) {
                peer.queue_event(tick, ReliableEvent::Hurt { bearing: events::bearing(ahead), damage, push: [0; 2] });
            }
        }
        Effect::SetTeam(id, _) => {
            if let Some((peer, player)) = roster.peer_mut(id).zip(world.player(id)) {
                peer.entrant.team = player.entrant.team;
            }
        }
        _ => {}
    }
}

fn end_every_life(roster: &mut Roster, tick: Tick) {
    for peer in roster.peers_mut() {
        peer.queue_event(tick, ReliableEvent::LifeEnded(peer.entrant.player));
    }
}

fn expect_misprediction(roster: &mut Roster, player: PlayerId, tick: Tick) {
    if let Some(peer) = roster.peer_mut(player) {
        peer.mispredicted_at = tick;
    }
}

fn broadcast(roster: &mut Roster, tick: Tick, event: ReliableEvent) {
    for peer in roster.peers_mut() {
        peer.queue_event(tick, event);
    }
}

fn queue_hit(world: &World, roster: &mut Roster, hit: &Hit) {
    let tick = world.tick();
    let Hit { victim, part, damage, push, source, .. } = *hit;
    if let Some(shooter) = roster.peer_mut(hit.shooter) {
        shooter.queue_event(tick, ReliableEvent::Dealt { shot: hit.shot as u8, victim, part, damage });
    }
    if let Some(peer) = roster.peer_mut(victim) {
        let pose = world.history().at(tick - 1).and_then(|poses| poses.get(victim));
        let feet = pose.map_or(source, |pose| pose.shown().feet);
        peer.queue_event(tick, ReliableEvent::Hurt { bearing: events::bearing(source - feet), damage, push });
    }
}

fn verdict(shot: &Shot, shooter: &Peer) -> Verdict {
    let hit = shot.pellets.iter().find(|pellet| pellet.victim.is_some());
    Verdict {
        spread: ShotSeed(shot.spread_seed),
        victim: hit.and_then(|pellet| pellet.victim),
        through_cover: hit.is_some_and(|pellet| pellet.faces_passed > 0),
        clamped: shooter.view_moved_now || shooter.view_moved_last_tick,
        rewind: shot.moment.since(shot.view.moment()).clamp(0, u16::MAX.into()) as u16,
    }
}

/// What there is to see and hear in one tick, worked out once for all clients.
#[derive(Debug, Default)]
pub struct TickEvents {
    unreliable_events: Vec<(Vec3, UnreliableEvent)>,
}

impl TickEvents {
    pub fn gather(&mut self, world: &World) {
        self.unreliable_events.clear();
        self.unreliable_events.extend(world.frame().events.iter().filter_map(|event| match event {
            Event::Shot(shot) => {
                let aim = boresight_shared::math::Angles::towards(shot.pellets.first()?.direction).into();
                Some((shot.origin, UnreliableEvent::Shot { shooter: shot.shooter, weapon: shot.weapon, aim }))
            }
            Event::Blast(centre) => Some((*centre, UnreliableEvent::Blast(*centre))),
            _ => None,
        }));
        let period = u64::from(world.content().rules().tick_rate.hz()) / PROJECTILE_UPDATES_PER_S;
        let due = world.projectiles().iter().filter(|projectile| {
            projectile.flying.kind.blast.is_some()
                && (world.tick().0 + u64::from(projectile.tag())).is_multiple_of(period)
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

    /// The unreliable events for a spectator whose snapshot holds `sent`.
    pub fn for_spectator(&self, sent: PlayerSet) -> impl Iterator<Item = UnreliableEvent> {
        let unreliable_events = self.unreliable_events.iter().map(|&(_, event)| event);
        unreliable_events
            .filter(move |event| !matches!(event, UnreliableEvent::Shot { shooter, .. } if !sent.contains(*shooter)))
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
                (!culling || world.content().level().in_sight(eye, place)).then_some(event)
            }
            UnreliableEvent::Blast(_) => (place.distance(eye) < BLAST_HEARD_M).then_some(event),
            _ => Some(event),
        })
    }
}
