//! Seeded random draws, sampled here from ChaCha's raw output because `rand`'s ranges change between releases.
//!
//! A draw is addressed by seed, player, shot and purpose, so making one draw never shifts another.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::ids::PlayerId;
use crate::math::Limit;

/// What a draw is for. The numbers are part of the simulation revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Deriving one seed from another.
    Derive = 0,
    /// Choosing a spawn point.
    Spawn = 1,
    /// A shot's spread.
    Spread = 2,
    /// The push on a victim's view.
    Flinch = 3,
    /// A shot's view kick.
    ViewKick = 4,
    /// A shot's gun kick.
    GunKick = 5,
    /// The random part of curve and spiral recoil.
    Jitter = 6,
    /// A game mode's own draws.
    Mode = 7,
}

/// A 256-bit key from which draws are made.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub [u8; 32]);

impl std::fmt::Debug for Seed {
    // A spread seed in a log would let its reader cancel spread.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Seed(..)")
    }
}

impl Seed {
    /// The seed that a user's number stands for. It is guessable, so it suits simulations only.
    pub fn from_number(number: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&number.to_le_bytes());
        Self(key)
    }

    /// The draws for one purpose of one player's shot.
    pub fn draws(&self, player: PlayerId, shot: u32, purpose: Purpose) -> Draws {
        let mut stream = ChaCha8Rng::from_seed(self.0);
        stream.set_stream(u64::from(shot) << 32 | u64::from(player.0) << 8 | purpose as u64);
        Draws(stream)
    }

    /// Another seed, from which neither this one nor its siblings can be worked out.
    pub fn derive(&self, label: u32) -> Self {
        let mut key = [0; 32];
        self.draws(PlayerId(0), label, Purpose::Derive).0.fill_bytes(&mut key);
        Self(key)
    }

    /// One long run of draws, for bots and links, where addressing does not matter.
    pub fn stream(&self) -> Draws {
        let mut stream = ChaCha8Rng::from_seed(self.0);
        stream.set_stream(u64::MAX);
        Draws(stream)
    }
}

/// A run of random values.
#[derive(Clone, Debug)]
pub struct Draws(ChaCha8Rng);

impl Draws {
    /// 32 random bits.
    pub fn bits(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    /// Uniform between two ends, given in either order.
    pub fn between(&mut self, one: f32, other: f32) -> f32 {
        crate::math::lerp(one.at_most(other), one.at_least(other), self.unit())
    }

    /// Uniform in `0..count`, or 0 if that is empty.
    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.bits()) * count as u64) >> 32) as usize
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    /// Normal, with mean 0 and standard deviation 1.
    pub fn normal(&mut self) -> f32 {
        let radius = (-2.0 * libm::logf(1.0 - self.unit())).sqrt();
        radius * libm::cosf(std::f32::consts::TAU * self.unit())
    }
}
