//! A host and its clients in virtual time: the real code of both ends, from one seed, without sockets.

mod participant;
pub mod soak;

use std::time::Duration;

use boresight_client::{Conditions, LevelCache, Profile};
use boresight_client_sim::bot::{Bot, Pilot, Spec};
use boresight_client_sim::report::{MatchResult, Outcome, Report};
use boresight_replay::{Frame, PlayerId, Side, Tick};
use boresight_server::content::{TextError, Weapon};
use boresight_server::host::{Host, MAX_CATCH_UP, Outbox, Refused, Setup, Venue};
use boresight_shared::rng::Seed;
use boresight_shared::time::micros;

pub use self::participant::Participant;

/// How long the host holds the slot of a client that has dropped out.
const RECONNECT_WINDOW: Duration = Duration::from_secs(30);

/// A match in virtual time.
#[derive(Debug)]
pub struct Simulation<P> {
    /// The server's side.
    pub host: Host,
    /// The clients, in the order in which they were added. Those who have left stay here.
    pub participants: Vec<Participant<P>>,
    /// Holds the level already, so that clients who are given it fetch nothing.
    pub levels: LevelCache,
    seed: Seed,
    /// By slot, the participant who holds it.
    holders: Vec<usize>,
    /// How far stalls and clock steps have put the match's clock behind the clients' time.
    clock_lag_us: i64,
    /// The server does nothing before this time.
    stalled_until_us: i64,
}

/// The setup of the simulated match with this seed.
pub fn setup(seed: u64) -> Setup {
    let seed = Seed::from_number(seed);
    let mut setup = Setup::new(seed.derive(u32::MAX).0, seed.derive(u32::MAX - 1).0);
    setup.max_players = boresight_shared::ids::MAX_PLAYERS;
    setup
}

impl<P: Pilot> Simulation<P> {
    /// An empty match.
    pub fn new(venue: &Venue, seed: u64) -> Self {
        Self::with_setup(venue, seed, &setup(seed))
    }

    /// An empty match whose links draw from `seed`.
    pub fn with_setup(venue: &Venue, seed: u64, setup: &Setup) -> Self {
        let levels = LevelCache::default();
        levels.add(venue.content().level().clone());
        let seed = Seed::from_number(seed).derive(0);
        let holders = vec![usize::MAX; setup.max_players];
        Self {
            host: Host::new(venue, setup),
            participants: Vec::new(),
            levels,
            seed,
            holders,
            clock_lag_us: 0,
            stalled_until_us: 0,
        }
    }

    /// Has a client connect now, and returns its place in `participants`.
    pub fn add(&mut self, pilot: P, profile: Profile, link: Conditions) -> usize {
        let index = self.participants.len();
        self.participants.push(Participant::new(pilot, profile, link, &self.seed.derive(index as u32), self.now_us()));
        index
    }

    /// Ends a client's connection.
    pub fn remove(&mut self, index: usize) {
        let participant = &mut self.participants[index];
        if let Some(slot) = participant.slot.take() {
            self.host.disconnect(slot);
        }
        participant.is_gone = true;
    }

    /// Cuts a client's connection, as a crash would. The host holds its slot.
    pub fn drop_out(&mut self, index: usize) {
        let participant = &mut self.participants[index];
        if let Some(slot) = participant.slot.take() {
            self.host.hold(slot, RECONNECT_WINDOW);
        }
        participant.is_gone = true;
    }

    /// Gives a weapon new values, and tells the clients.
    ///
    /// # Errors
    /// If the match has no weapon of that name.
    pub fn change_weapon(&mut self, weapon: Weapon) -> Result<(), TextError> {
        let now_us = self.now_us();
        self.host
            .change_weapon(weapon, &mut Links { participants: &mut self.participants, holders: &self.holders, now_us })
    }

    /// Stops the server for `duration` from now. It then catches up or sets its clock back, as a dedicated server does.
    pub fn stall(&mut self, duration: Duration) {
        self.stalled_until_us = self.now_us() + micros(duration);
    }

    /// Stops the server together with its clock, so that it cannot notice. A suspended virtual machine has that.
    pub fn suspend(&mut self, duration: Duration) {
        self.stalled_until_us = self.now_us() + micros(duration);
        self.clock_lag_us += micros(duration);
    }

    /// The time of the last tick, or the end of a stall that has just begun. Until a stall, this is the match's clock.
    pub fn now_us(&self) -> i64 {
        self.time_of(self.host.tick())
    }

    /// How many ticks last `duration`.
    pub fn ticks_in(&self, duration: Duration) -> u64 {
        (duration.as_secs_f64() * f64::from(self.host.header().tick_rate.hz())).round() as u64
    }

    /// Lets every client play up to the next tick, and plays that.
    pub fn step(&mut self) -> &Frame {
        self.play_clients();
        self.play_server()
    }

    /// The first half of [`Simulation::step`].
    pub fn play_clients(&mut self) {
        let due_us = self.due_us();
        for participant in &mut self.participants {
            participant.play_until(due_us);
        }
    }

    /// The second half of [`Simulation::step`].
    pub fn play_server(&mut self) -> &Frame {
        let now_us = self.due_us();
        let behind_us = now_us - (self.host.next_step_us() + self.clock_lag_us);
        if behind_us > micros(MAX_CATCH_UP) {
            self.clock_lag_us += behind_us;
            self.host.note_stall(Duration::from_micros(behind_us as u64));
        }
        for index in 0..self.participants.len() {
            self.deliver(index, now_us);
        }
        self.host.step(&mut Links { participants: &mut self.participants, holders: &self.holders, now_us })
    }

    /// Plays for `duration`, or until the match is over.
    pub fn run(&mut self, duration: Duration, mut on_frame: impl FnMut(&Frame)) {
        for _ in 0..self.ticks_in(duration) {
            if self.host.is_over() {
                break;
            }
            on_frame(self.step());
        }
    }

    /// Hands each client what is still on its way to it, such as the kill that ended the match. Nobody plays on.
    pub fn deliver_last_news(&mut self) {
        for participant in &mut self.participants {
            participant.receive_last_snapshots();
        }
    }

    fn due_us(&self) -> i64 {
        self.time_of(self.host.tick() + 1)
    }

    fn time_of(&self, tick: Tick) -> i64 {
        (self.host.header().tick_rate.end_us(tick) + self.clock_lag_us).max(self.stalled_until_us)
    }

    fn deliver(&mut self, index: usize, now_us: i64) {
        let participant = &mut self.participants[index];
        let mut admitted = None;
        if let Some(hello) = participant.hello(now_us) {
            match hello.map_err(Refused::from).and_then(|hello| self.host.admit(hello)) {
                Ok(slot) => {
                    participant.slot = Some(slot);
                    admitted = Some(slot);
                    self.holders[slot.index()] = index;
                }
                Err(refused) => participant.close(&refused.to_string()),
            }
        }
        let Some(slot) = participant.slot else { return };
        while let Some((arrival_us, datagram)) = participant.up.receive(now_us) {
            self.host.receive_datagram(slot, &datagram, arrival_us - self.clock_lag_us);
        }
        let stream = participant.stream_up(now_us);
        let links = &mut Links { participants: &mut self.participants, holders: &self.holders, now_us };
        if let Some(slot) = admitted {
            self.host.welcome(slot, links);
        }
        if !stream.is_empty() {
            self.host.receive_stream(slot, &stream, links);
        }
    }
}

impl Simulation<Bot> {
    /// Has a bot connect now.
    pub fn add_bot(&mut self, spec: Spec, link: Conditions) -> usize {
        let profile = spec.profile(&self.levels);
        self.add(Bot::new(spec), profile, link)
    }

    /// How the bots have fared.
    pub fn report(&self) -> Report {
        let outcome = |bot: &Participant<Bot>| {
            Outcome::new(&bot.pilot, bot.client.stats(), bot.bytes_received, bot.error.clone())
        };
        let report = Report::new(&self.participants.iter().map(outcome).collect::<Vec<_>>());
        let winner = self.host.winner().and_then(|side| match side {
            Side::Team(team) => Some(team.name().to_owned()),
            Side::Player(id) => self.host.world().player(id).map(|player| player.entrant.name.clone()),
        });
        Report {
            result: Some(MatchResult { finished: self.host.is_over(), winner }),
            state_hash: Some(format!("{:016x}", self.host.game().state_hash())),
            ..report
        }
    }
}

struct Links<'a, P> {
    participants: &'a mut [Participant<P>],
    holders: &'a [usize],
    now_us: i64,
}

impl<P: Pilot> Outbox for Links<'_, P> {
    fn datagram(&mut self, to: PlayerId, bytes: &[u8]) {
        self.participants[self.holders[to.index()]].send_datagram_down(self.now_us, bytes);
    }

    fn stream(&mut self, to: PlayerId, bytes: &[u8]) {
        self.participants[self.holders[to.index()]].send_stream_down(self.now_us, bytes);
    }

    fn close(&mut self, to: PlayerId, reason: &str) {
        self.participants[self.holders[to.index()]].close(reason);
    }
}
