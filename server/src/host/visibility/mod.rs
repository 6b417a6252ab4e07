//! Visibility culling: a client is sent only the enemies that it could come to see before newer news reaches it.
//!
//! An enemy is withheld only when every line is cut from wherever the viewer's eye could get to wherever the enemy's
//! body could. Such a proof holds for a while, so each viewer's turn comes only 16 times a second.

mod lattice;
mod room;
mod shaft;

use std::sync::Arc;

use boresight_shared::ids::{PlayerId, PlayerSet};
use boresight_shared::math::Vec3;
use boresight_shared::movement::{Body, CROUCH_S, CROUCHED_HEIGHT_M, RADIUS_M, STANDING_HEIGHT_M};
use boresight_shared::rules::Rules;
use boresight_shared::time::MOMENTS_PER_TICK;

pub use self::lattice::Lattice;
use self::room::Room;
use crate::game::{Match, Seat};

const TURNS_PER_S: u64 = 16;
/// An enemy who may be seen is looked at again only every so many turns. Sending it a little longer does no harm.
const TURNS_KEPT: u64 = 4;
/// A client that claims a slower link is shown no more than one with this delay.
const MAX_DELAY_S: f32 = 0.4;
/// A snapshot is on screen from a little before its tick to a little after.
const BLEND_TICKS: u64 = 2;

#[derive(Debug, Default)]
struct Watcher {
    /// Where its eye is, or was when it died.
    eye: Option<Vec3>,
    eye_room: Room,
    body_room: Room,
    allowed: PlayerSet,
}

#[derive(Debug)]
pub struct Visibility {
    /// `None` if culling is off.
    lattice: Option<Arc<Lattice>>,
    /// By slot.
    watchers: Vec<Watcher>,
}

impl Visibility {
    pub fn new(lattice: Option<Arc<Lattice>>) -> Self {
        Self { lattice, watchers: Vec::new() }
    }

    /// Whom a client may be sent, and where it perceives from. Before its first spawn it has no place.
    pub fn of(&self, player: PlayerId) -> (PlayerSet, Option<Vec3>) {
        let (allowed, eye) = self
            .watchers
            .get(player.index())
            .map_or((PlayerSet::EMPTY, None), |watcher| (watcher.allowed, watcher.eye));
        (if self.lattice.is_some() { allowed } else { PlayerSet(u128::MAX) }, eye)
    }

    pub fn forget(&mut self, player: PlayerId) {
        if let Some(watcher) = self.watchers.get_mut(player.index()) {
            *watcher = Watcher::default();
        }
    }

    /// Follows the last tick. `delay` is how far a player's eye runs ahead of its view, in 256ths of a tick.
    pub fn update(&mut self, game: &Match, delay: impl Fn(PlayerId) -> i64) {
        let (rules, tick) = (game.content().rules(), game.tick());
        let (period, tick_s) = (u64::from(rules.tick_rate.hz()) / TURNS_PER_S, rules.tick_rate.tick_s());
        let (mut due, mut spawned) = (PlayerSet::EMPTY, PlayerSet::EMPTY);
        for Seat { entrant, life, .. } in game.seats() {
            let (player, slot) = (entrant.player, entrant.player.index());
            self.watchers.resize_with(self.watchers.len().max(slot + 1), Watcher::default);
            let has_spawned = life.as_ref().is_some_and(|life| life.since == tick);
            let is_due = has_spawned || (tick.0 + slot as u64).is_multiple_of(period);
            spawned.0 |= u128::from(has_spawned) << slot;
            due.0 |= u128::from(is_due) << slot;
            let (Some(life), watcher) = (life, &mut self.watchers[slot]) else { continue };
            let body = &life.state.body;
            watcher.eye = Some(body.eye());
            if let Some(lattice) = self.lattice.as_ref().filter(|_| is_due) {
                let delay_s = (delay(player) as f32 / MOMENTS_PER_TICK as f32 * tick_s).min(MAX_DELAY_S);
                watcher.flood_eye_room(lattice, rules, body, period as f32 * tick_s + delay_s);
                // Another viewer may use this room just before it is renewed, and go by the result for a whole period.
                watcher.flood_body_room(lattice, rules, body, (2 * period - 2 + BLEND_TICKS) as f32 * tick_s);
            }
        }
        let Some(lattice) = &self.lattice else { return };
        let living = game.frame().poses.players();
        for Seat { entrant: viewer, .. } in game.seats() {
            let watcher = &self.watchers[viewer.player.index()];
            let (Some(eye), mut allowed) = (watcher.eye, watcher.allowed) else { continue };
            let targets = if due.contains(viewer.player) { living } else { spawned };
            for target in targets.iter().filter(|&target| target != viewer.player) {
                let is_fresh = spawned.contains(viewer.player) || spawned.contains(target);
                let was_allowed = allowed.contains(target);
                if was_allowed && !is_fresh && !(tick.0 / period + u64::from(target.0)).is_multiple_of(TURNS_KEPT) {
                    continue;
                }
                let Some(pose) = game.frame().poses.get(target).map(|pose| pose.shown()) else { continue };
                // One ray settles most of those who are in plain sight, for less than a march.
                let may_see = !pose.is_enemy_of(viewer.team)
                    || (was_allowed && game.content().level().in_sight(eye, pose.eye()))
                    || shaft::may_see(lattice, &watcher.eye_room, &self.watchers[target.index()].body_room);
                if may_see { allowed.insert(target) } else { allowed.remove(target) }
            }
            self.watchers[viewer.player.index()].allowed = allowed;
        }
    }
}

impl Watcher {
    fn flood_eye_room(&mut self, lattice: &Lattice, rules: &Rules, body: &Body, seconds: f32) {
        let (least, most) = reach(rules, body, seconds);
        let stoop_m = (STANDING_HEIGHT_M - CROUCHED_HEIGHT_M) * (seconds / CROUCH_S).min(1.0);
        let least = body.eye() + least - Vec3::UP * stoop_m.min(body.height() - CROUCHED_HEIGHT_M);
        let most = body.eye() + most + Vec3::UP * stoop_m.min(STANDING_HEIGHT_M - body.height());
        self.eye_room.flood(lattice, body.eye() - Vec3::UP * 0.1, least - Vec3::UP * 0.1, most);
    }

    fn flood_body_room(&mut self, lattice: &Lattice, rules: &Rules, body: &Body, seconds: f32) {
        let (least, most) = reach(rules, body, seconds);
        let sizes = &rules.hitboxes;
        let radius_m = RADIUS_M
            .max(0.24 + sizes.arm_radius_m.max(sizes.leg_radius_m))
            .max(0.1 + sizes.torso_radius_m.max(sizes.head_radius_m));
        let (girth, top_m) = (Vec3::new(radius_m, 0.0, radius_m), STANDING_HEIGHT_M.max(1.67 + sizes.head_radius_m));
        self.body_room.flood(
            lattice,
            body.feet + Vec3::UP * 0.95,
            body.feet + least - girth,
            body.feet + most + girth + Vec3::UP * top_m,
        );
    }
}

/// The box of offsets that a body's feet can reach within `seconds`.
fn reach(rules: &Rules, body: &Body, seconds: f32) -> (Vec3, Vec3) {
    let moves = &rules.movement;
    let top_mps = moves.run_mps.max(moves.walk_mps).max(moves.crouch_mps);
    let push_mps2 = moves.acceleration_mps2.max(moves.air_acceleration_mps2) + moves.friction_per_s * top_mps / 2.0;
    let farthest = |speed_mps: f32| {
        let gaining_s = ((top_mps - speed_mps) / push_mps2).clamp(0.0, seconds);
        let reached_mps = speed_mps + push_mps2 * gaining_s;
        ((speed_mps + reached_mps) / 2.0 * gaining_s + reached_mps * (seconds - gaining_s)).max(0.0)
    };
    let Vec3 { x, y, z } = body.velocity;
    let jump_mps = (2.0 * moves.gravity_mps2 * moves.jump_m).sqrt();
    let rising_s = seconds.min(jump_mps / moves.gravity_mps2);
    let jump_m = (jump_mps - moves.gravity_mps2 * rising_s / 2.0) * rising_s;
    let fall_m = (moves.gravity_mps2 * seconds / 2.0 - y.min(0.0)) * seconds;
    // Stairs and slopes lift or lower a body by up to as much as it runs.
    let climb_m = top_mps * seconds;
    (
        Vec3::new(-farthest(-x), -fall_m.max(climb_m), -farthest(-z)),
        Vec3::new(farthest(x), jump_m.max(climb_m), farthest(z)),
    )
}

#[cfg(test)]
mod tests {
    use boresight_shared::level::{LevelBuilder, Surface};
    use boresight_shared::rng::Seed;

    use super::*;

    /// Boxes at least 0.4 m apart or overlapping by chance leave few gaps finer than the lattice, so this can be exact.
    #[test]
    fn rooms_with_a_clear_line_between_them_are_never_culled_and_most_others_are() {
        let (mut draws, mut builder) = (Seed::from_number(5).stream(), LevelBuilder::new("pillars"));
        builder.block(Vec3::new(0.0, -1.0, 0.0), Vec3::new(40.0, 0.0, 40.0), Surface::Solid);
        for _ in 0..60 {
            let corner = Vec3::new(draws.below(68) as f32, 0.0, draws.below(68) as f32) * 0.5;
            let size = if draws.chance(0.5) { Vec3::new(6.0, 3.0, 0.01) } else { Vec3::new(0.01, 3.0, 6.0) };
            builder.block(corner, corner + size, Surface::Solid);
        }
        let level = builder.build().unwrap();
        let lattice = Lattice::new(&level);
        let (mut hidden, mut culled) = (0, 0);
        for _ in 0..2000 {
            let [(eye, eye_room), (chest, chest_room)] = [(); 2].map(|()| {
                let point = Vec3::new(
                    draws.below(80) as f32 * 0.5 + 0.25,
                    draws.between(1.0, 2.0),
                    draws.below(80) as f32 * 0.5 + 0.25,
                );
                let mut room = Room::default();
                room.flood(&lattice, point, point - Vec3::splat(0.6), point + Vec3::splat(0.6));
                (point, room)
            });
            let may_see = shaft::may_see(&lattice, &eye_room, &chest_room);
            let mut near = |point: Vec3| {
                let moved = point + Vec3::from([(); 3].map(|()| draws.between(-0.6, 0.6)));
                if level.in_sight(point, moved) { moved } else { point }
            };
            let is_seen = (0..30).any(|_| level.in_sight(near(eye), near(chest)));
            assert!(may_see || !is_seen, "{eye:?} sees {chest:?}");
            hidden += u32::from(!is_seen);
            culled += u32::from(!may_see);
        }
        assert!(hidden > 1000 && culled * 10 > hidden * 8, "{culled} of {hidden}");
    }
}
