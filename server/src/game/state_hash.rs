//! The hash by which two runs of a match are compared, tick by tick.

use boresight_shared::command::Command;
use boresight_shared::math::Vec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Match;

impl Match {
    /// The hash so far, with the state of the tick that has just ended mixed in.
    pub(super) fn next_state_hash(&self) -> u64 {
        let mut hash = self.state_hash;
        let mut mix = |words: [u64; 4]| hash = xxh3_64_with_seed(words.map(u64::to_le_bytes).as_flattened(), hash);
        for player in self.world.players() {
            let id = player.entrant.player;
            let score = self.scoreboard.of(id);
            let (digest, health) = player.life.as_ref().map_or((0, 0), |life| (life.digest, life.health));
            // The last command is state too, since a guess repeats it.
            let Command { buttons, forward, right, slot, look, view, .. } = player.command;
            let movement = u16::from_le_bytes([forward as u8, right as u8]);
            let keys = pack([buttons.0, movement, look.yaw as u16, look.pitch as u16]);
            let status = pack([health, score.kills as u16, score.deaths as u16, u16::from_le_bytes([slot, id.0])]);
            mix([digest, keys, status, view.moment().0 as u64]);
        }
        for flight in self.world.projectiles().iter().map(|projectile| projectile.flying.flight) {
            let [x, y, z] = flight.position.to_array().map(|part| part.to_bits().into());
            mix([x, y, z, flight.velocity.dot(Vec3::splat(1.0)).to_bits().into()]);
        }
        hash
    }
}

fn pack(parts: [u16; 4]) -> u64 {
    parts.into_iter().fold(0, |word, part| word << 16 | u64::from(part))
}
