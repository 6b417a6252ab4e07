//! Rules that deathmatch and scripts share: what counts as a kill, when the dead come back, and who leads.

use boresight_shared::frame::Kill;
use boresight_shared::game::Effect;
use boresight_shared::ids::{PlayerId, are_enemies};
use boresight_shared::phase::Side;

use crate::world::World;

/// A death for the victim, and a kill for the killer if that is an enemy.
pub fn count_kill(world: &World, kill: &Kill) -> Vec<Effect> {
    let team_of = |id| world.player(id).and_then(|player| player.entrant.team);
    let is_enemy = |&killer: &PlayerId| killer != kill.victim && are_enemies(team_of(killer), team_of(kill.victim));
    let killer = kill.by.map(|(killer, _)| killer).filter(is_enemy);
    std::iter::once(Effect::AddDeath(kill.victim)).chain(killer.map(Effect::AddKill)).collect()
}

/// Spawns a newcomer at once. A player who comes back waits out the rest of its delay.
pub fn respawn_newcomer(world: &World, id: PlayerId) -> Effect {
    Effect::Respawn(id, world.player(id).and_then(|player| player.respawn_at).unwrap_or(world.tick()))
}

/// Spawns a player after a delay.
pub fn respawn_after(world: &World, id: PlayerId, delay_s: f32) -> Effect {
    Effect::Respawn(id, world.tick() + world.content().rules().tick_rate.ticks_in(delay_s).max(1))
}

/// A player who leaves alive waits as long as the dead, so that reconnecting is no quick way to another place.
pub fn respawn_leaver(world: &World, id: PlayerId, delay_s: f32) -> Option<Effect> {
    world.feet_of(id).map(|_| respawn_after(world, id, delay_s))
}

/// The side with more points than any other, if there is one.
pub fn sole_leader<P: PartialOrd + Copy>(points: impl IntoIterator<Item = (Side, P)>) -> Option<Side> {
    let points: Vec<_> = points.into_iter().collect();
    let beats_all = |&&(side, own): &&(Side, P)| points.iter().all(|&(other, theirs)| other == side || own > theirs);
    points.iter().find(beats_all).map(|&(side, _)| side)
}
