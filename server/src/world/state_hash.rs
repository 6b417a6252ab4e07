//! Feeds all of a world's state to the state hash.
//!
//! Each struct is taken apart whole, so that a new field fails to compile until it is hashed or ruled out.

use boresight_shared::command::Command;
use boresight_shared::frame::Event;
use boresight_shared::ids::PlayerSet;
use boresight_shared::projectile::FlyingProjectile;
use boresight_shared::protocol::stream;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Life, LiveProjectile, Player, World};

/// A hash that values are mixed into. It is the same on every platform.
#[derive(Clone, Copy, Debug, Default)]
pub struct StateHash(pub u64);

impl StateHash {
    /// Mixes some numbers in.
    pub fn mix<const N: usize>(&mut self, words: [u64; N]) {
        self.0 = xxh3_64_with_seed(words.map(u64::to_le_bytes).as_flattened(), self.0);
    }

    /// Mixes any plain data in, which is slower.
    pub fn mix_value(&mut self, value: &impl serde::Serialize) {
        self.mix([stream::digest(value)]);
    }
}

impl World {
    /// Mixes the state at the end of the last tick into `hash`.
    pub fn hash_state(&self, hash: &mut StateHash) {
        // The content and the seeds are inputs. The history is earlier state, and the queues are empty by now.
        // Entities follow from the bodies and the effects, which the match hashes, and the level from its changes.
        let Self {
            players,
            spawn_counts,
            held_slots,
            projectiles,
            touching,
            zone_members,
            mover_controls,
            frame,
            level: _,
            entities: _,
            is_in_tick: _,
            game_events: _,
            content: _,
            seeds: _,
            spawn_spacing_m: _,
            history: _,
            queued_events: _,
            shots: _,
        } = self;
        hash.mix([frame.tick.0]);
        for players in touching.values().chain(zone_members).filter(|&&players| players != PlayerSet::EMPTY) {
            hash.mix([players.0 as u64, (players.0 >> 64) as u64]);
        }
        for player in players.iter().flatten() {
            hash.mix([spawn_counts[player.entrant.player.index()].into()]);
            player.hash_state(hash);
        }
        if !mover_controls.is_empty() {
            hash.mix_value(mover_controls);
        }
        for event in frame.events.iter().filter(|event| matches!(event, Event::LevelChanged(_))) {
            hash.mix_value(event);
        }
        for held in held_slots {
            hash.mix([held.player.0.into()]);
        }
        for projectile in projectiles {
            projectile.hash_state(hash);
        }
    }
}

impl Player {
    /// Mixes all of it into `hash`.
    pub fn hash_state(&self, hash: &mut StateHash) {
        // The seed and the rest of the actor follow from the entrant.
        // Its restraints follow from the effects, and its last buttons and last state are earlier state.
        let Self {
            entrant,
            life,
            respawn_at,
            command,
            actor,
            shots_fired,
            flinches,
            kept_weapons,
            adjustments,
            hold,
            restraints: _,
            last_buttons: _,
            last_state: _,
            spread_seed: _,
        } = self;
        // The last command is state, since a guess repeats it. A guess leaves out the press.
        let Command { buttons, forward, right, slot, look, view, assist, press: _ } = *command;
        let team = entrant.team.map_or(0, |team| team as u8 + 1);
        let latest_hit = actor.hits.latest().map_or(0, |(tick, victim)| tick.0 << 8 | u64::from(victim.0));
        hash.mix([
            pack(entrant.serial, u32::from_le_bytes([entrant.player.0, team, slot, view.fraction])),
            (*shots_fired).into(),
            pack(assist.0, u32::from(buttons.0) << 16 | u32::from(u16::from_le_bytes([forward as u8, right as u8]))),
            pack(look.yaw as u32, look.pitch as u32),
            view.from.0,
            view.to.0,
            respawn_at.map_or(u64::MAX, |tick| tick.0),
            latest_hit,
        ]);
        if let Some(Life { digest, health, since, last_attacker, animator, placed_at: _, state: _ }) = life {
            let attacker =
                last_attacker.map_or(u32::MAX, |(attacker, weapon)| u16::from_le_bytes([attacker.0, weapon.0]).into());
            hash.mix([*digest, since.0, pack((*health).into(), attacker)]);
            if let Some(animator) = animator {
                hash.mix_value(animator);
            }
        }
        for flinch in flinches {
            hash.mix([flinch.tick.0, pack(flinch.push[0] as u32, flinch.push[1] as u32)]);
        }
        for adjustment in adjustments {
            hash.mix_value(adjustment);
        }
        if let Some(hold) = hold {
            hash.mix([hold.entity.0.into(), hold.since.0, hold.until.0]);
        }
        if let Some(kept_weapons) = kept_weapons {
            hash.mix_value(kept_weapons);
        }
    }
}

impl LiveProjectile {
    fn hash_state(&self, hash: &mut StateHash) {
        let Self { flying, source, time } = self;
        // The weapon and its kind of projectile follow from the source.
        let FlyingProjectile { flight, seconds_left, flown_m, ray_covered_m, faces_passed, kind: _, weapon: _ } =
            flying;
        hash.mix_value(&(flight, seconds_left, flown_m, ray_covered_m, faces_passed, time));
        hash.mix([pack(source.shot, u16::from_le_bytes([source.shooter.0, source.weapon.0]).into())]);
    }
}

fn pack(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
