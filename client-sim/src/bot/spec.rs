//! What sets one bot apart.

use boresight_client::{Device, LevelCache, Profile};
use boresight_shared::rng::Seed;

use crate::cheat::Cheat;
use crate::human::Skill;

/// What sets one bot apart.
#[derive(Clone, Debug)]
pub struct Spec {
    /// Its name.
    pub name: String,
    /// All that it leaves to chance follows from this.
    pub seed: Seed,
    /// The weapon or loadout that it asks for.
    pub weapon: Option<String>,
    /// How well it aims.
    pub skill: Skill,
    /// What it aims with.
    pub device: Device,
    /// Frames a second.
    pub frame_rate: f32,
    /// Whether it costs as little as possible instead of playing like a person.
    pub light: bool,
    /// How it cheats.
    pub cheat: Option<Cheat>,
}

impl Spec {
    /// The bot with this number, counted from 1, in a run with this seed.
    pub fn numbered(number: u32, run_seed: &Seed) -> Self {
        let seed = run_seed.derive(number);
        let mut draws = seed.stream();
        let skill = Skill::new(draws.unit());
        let frame_rate = if draws.chance(0.5) { 60.0 } else { 144.0 };
        Self {
            name: format!("bot-{number}"),
            seed,
            weapon: None,
            skill,
            device: Device::Mouse,
            frame_rate,
            light: false,
            cheat: None,
        }
    }

    /// Its profile. Bots that share `levels` fetch a level only once.
    pub fn profile(&self, levels: &LevelCache) -> Profile {
        let mut profile = Profile::new(&self.name, self.seed.derive(0).0);
        profile.device = self.device;
        profile.loadout = self.weapon.clone();
        profile.levels = levels.clone();
        profile
    }
}
