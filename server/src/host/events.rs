//! Decides which reliable events each client is told. Nothing here may give away more than a player would perceive.

use boresight_shared::frame::{Event, Hit, Kill, Pellet, Shot};
use boresight_shared::game::Effect;
use boresight_shared::ids::PlayerId;
use boresight_shared::level::LevelChange;
use boresight_shared::math::Vec3;
use boresight_shared::protocol::events::{self, ReliableEvent, Verdict};
use boresight_shared::spread::ShotSeed;
use boresight_shared::time::Tick;

use super::peer::Peer;
use super::roster::Roster;
use crate::world::World;

/// Queues the last tick's reliable events for the clients that they concern.
pub fn queue_reliable_events(world: &World, roster: &mut Roster) {
    let tick = world.tick();
    for event in &world.frame().events {
        match *event {
            Event::Shot(ref shot) => {
                if let Some(shooter) = roster.peer_mut(shot.shooter) {
                    shooter.queue_event(tick, ReliableEvent::Fired(verdict(world, shot, shooter)));
                }
            }
            Event::Hit(hit) => queue_hit(world, roster, &hit),
            Event::Kill(Kill { victim, by, part, .. }) => {
                broadcast(roster, tick, ReliableEvent::Killed { victim, by, part })
            }
            Event::Crushed(victim, _, damage) => queue_hurt_from_nowhere(world, roster, victim, damage),
            Event::LevelChanged(change) => queue_level_change(roster, tick, change),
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

/// A mover that turns back at once was predicted wrongly. A client that had to ask for its state would go on wrongly
/// for another round trip.
fn queue_level_change(roster: &mut Roster, tick: Tick, change: LevelChange) {
    broadcast(roster, tick, ReliableEvent::LevelChanged(change));
    if matches!(change, LevelChange::Mover(cue) if cue.at < tick) {
        for peer in roster.peers_mut() {
            peer.mispredicted_at = tick;
        }
    }
}

fn queue_effect(world: &World, roster: &mut Roster, effect: &Effect) {
    let tick = world.tick();
    match *effect {
        Effect::Spawn(player, _) | Effect::Despawn(player) => broadcast(roster, tick, ReliableEvent::LifeEnded(player)),
        Effect::ClearLevel => end_every_life(roster, tick),
        Effect::Teleport(player, _) | Effect::Push(player, _) => expect_misprediction(roster, player, tick),
        Effect::Hurt(victim, damage, _) => queue_hurt_from_nowhere(world, roster, victim, damage),
        Effect::SetTeam(id, _) => {
            if let Some((peer, player)) = roster.peer_mut(id).zip(world.player(id)) {
                peer.entrant.team = player.entrant.team;
            }
        }
        _ => {}
    }
}

/// Damage without a direction is told as from straight ahead.
fn queue_hurt_from_nowhere(world: &World, roster: &mut Roster, victim: PlayerId, damage: u16) {
    let ahead = world.player(victim).map_or(Vec3::ZERO, |player| player.command.look.angles().direction());
    if let Some(peer) = roster.peer_mut(victim) {
        peer.queue_event(world.tick(), ReliableEvent::Hurt { bearing: events::bearing(ahead), damage, push: [0; 2] });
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

fn verdict(world: &World, shot: &Shot, shooter: &Peer) -> Verdict {
    let hit = shot.pellets.iter().find(|pellet| pellet.victim.is_some());
    let level = world.level().at(shot.view.moment());
    let is_in_smoke =
        |pellet: &Pellet| level.is_smoke_between(shot.origin, shot.origin + pellet.direction * pellet.distance_m);
    Verdict {
        spread: ShotSeed(shot.spread_seed),
        victim: hit.and_then(|pellet| pellet.victim),
        through_cover: hit.is_some_and(|pellet| pellet.faces_passed > 0 || is_in_smoke(pellet)),
        clamped: shooter.view_moved_now || shooter.view_moved_last_tick,
        rewind: shot.moment.since(shot.view.moment()).clamp(0, u16::MAX.into()) as u16,
    }
}
