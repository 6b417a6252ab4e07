//! Chooses from the game mode's menu: that is how a bot buys, or says that it is ready.

use std::time::Duration;

use boresight_client::Client;
use boresight_shared::rng::{Draws, Seed};

/// How often it takes any item, and not the first.
const WHIM: f32 = 0.2;

#[derive(Debug)]
pub struct Shopper {
    draws: Draws,
    next_choice: Duration,
}

impl Shopper {
    pub fn new(seed: &Seed) -> Self {
        Self { draws: seed.stream(), next_choice: Duration::ZERO }
    }

    pub fn act(&mut self, client: &mut Client, now: Duration) {
        let Some(state) = client.game_state().filter(|_| now >= self.next_choice) else { return };
        let items: Vec<_> = state.menu().iter().filter(|item| item.is_enabled && item.is_for_bots).collect();
        if items.is_empty() {
            return;
        }
        // By then the menu shows what came of this choice.
        self.next_choice = now + Duration::from_secs_f32(self.draws.between(0.8, 1.5));
        let index = if self.draws.chance(WHIM) { self.draws.below(items.len()) } else { 0 };
        let message = items[index].message.clone();
        client.send_message(&message);
    }
}
