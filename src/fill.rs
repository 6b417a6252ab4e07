//! Bots that fill a server's empty slots, over an in-memory link.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use boresight_client::{Client, LevelCache};
use boresight_client_sim::bot::{Bot, Pilot, Spec};
use boresight_client_sim::human::Skill;
use boresight_server::host::Venue;
use boresight_server::host::stand_ins::{Fill, Recruiter, StandIn};
use boresight_shared::protocol::messages::Hello;
use boresight_shared::rng::Seed;
use boresight_shared::time::micros;

/// Fills each match up to `players` with bots of this skill, or without one of every skill.
pub fn with_bots(players: usize, skill: Option<Skill>, seed: Seed) -> Fill {
    Fill { players, recruiter: Arc::new(Bots { skill, seed, made: AtomicU32::new(0) }) }
}

#[derive(Debug)]
struct Bots {
    skill: Option<Skill>,
    seed: Seed,
    /// Counts over all matches, so that no two get the same bots.
    made: AtomicU32,
}

impl Recruiter for Bots {
    fn recruit(&self, venue: &Venue, number: u32, now_us: i64) -> (Hello, Box<dyn StandIn>) {
        let mut spec = Spec::numbered(number, &self.seed.derive(self.made.fetch_add(1, Ordering::Relaxed)));
        // It runs on the thread that steps the match, and nobody watches its frames.
        spec.skill = self.skill.unwrap_or(spec.skill);
        spec.frame_rate = 60.0;
        let levels = LevelCache::default();
        levels.add(venue.content().level().clone());
        let hello = Hello::new(spec.name.clone(), spec.seed);
        let mut client = Client::new(spec.profile(&levels));
        // The host is handed the hello itself.
        client.take_stream();
        (
            hello,
            Box::new(LocalBot { bot: Bot::new(spec).in_real_time(), client, joined_us: now_us, acted: Duration::ZERO }),
        )
    }
}

#[derive(Debug)]
struct LocalBot {
    bot: Bot,
    client: Client,
    joined_us: i64,
    /// When it last acted, on its own clock.
    acted: Duration,
}

impl LocalBot {
    fn local(&self, match_us: i64) -> Duration {
        Duration::from_micros((match_us - self.joined_us).max(0) as u64)
    }
}

impl StandIn for LocalBot {
    fn datagram(&mut self, at_us: i64, bytes: &[u8]) {
        self.client.receive_datagram(self.local(at_us), bytes);
    }

    fn stream(&mut self, bytes: &[u8]) {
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
