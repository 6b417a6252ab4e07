//! Bots that run in a host's process, over an in-memory link.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use boresight_client::{Client, LevelCache};
use boresight_shared::local_bot::{BotFactory, BotRequest, LocalBot};
use boresight_shared::protocol::messages::Hello;
use boresight_shared::rng::Seed;
use boresight_shared::time::micros;

use crate::bot::{Bot, Pilot, Spec};
use crate::human::Skill;

/// Bots for a host's `add_bot` and `set_fill`.
///
/// `skill` runs from 0, a novice, to 1, a professional. Without it, each bot draws its own from `seed`.
pub fn bots(skill: Option<f32>, seed: [u8; 32]) -> BotFactory {
    // It counts over all matches, so that no two get the same bots.
    let created = AtomicU32::new(0);
    BotFactory::new(move |request| {
        let mut spec = Spec::numbered(request.number, &Seed(seed).derive(created.fetch_add(1, Ordering::Relaxed)));
        spec.skill = skill.map_or(spec.skill, Skill::new);
        // It runs on the thread that steps the match, and nobody watches its frames.
        spec.frame_rate = 60.0;
        Box::new(InProcessBot::new(spec, request))
    })
}

#[derive(Debug)]
struct InProcessBot {
    bot: Bot,
    client: Client,
    joined_us: i64,
    /// When it last acted, on its own clock.
    acted: Duration,
}

impl InProcessBot {
    fn new(spec: Spec, request: BotRequest) -> Self {
        let levels = LevelCache::default();
        levels.add(request.content.level().clone());
        let mut client = Client::new(spec.profile(&levels));
        // The host is handed the hello itself.
        client.take_stream();
        Self { bot: Bot::new(spec).in_real_time(), client, joined_us: request.now_us, acted: Duration::ZERO }
    }

    fn local(&self, match_us: i64) -> Duration {
        Duration::from_micros((match_us - self.joined_us).max(0) as u64)
    }
}

impl LocalBot for InProcessBot {
    fn hello(&self) -> Hello {
        Hello::new(self.bot.spec().name.clone(), self.bot.spec().seed)
    }

    fn receive_datagram(&mut self, at_us: i64, bytes: &[u8]) {
        self.client.receive_datagram(self.local(at_us), bytes);
    }

    fn receive_stream(&mut self, bytes: &[u8]) {
        if let Err(error) = self.client.receive_stream(bytes) {
            tracing::warn!(%error, name = self.bot.spec().name, "a bot cannot play");
        }
    }

    fn play(&mut self, end_us: i64, send: &mut dyn FnMut(i64, &[u8])) -> Vec<u8> {
        let end = self.local(end_us);
        while let Some(due) = self.bot.next_frame().into_iter().chain(self.client.next_tick()).min()
            && due.max(self.acted + Duration::from_micros(1)) <= end
        {
            self.acted = due.max(self.acted + Duration::from_micros(1));
            self.bot.act(&mut self.client, self.acted);
            if let Some(datagram) = self.client.take_datagram() {
                send(self.joined_us + micros(self.acted), datagram);
            }
        }
        self.acted = self.acted.max(end);
        self.client.take_stream()
    }
}
