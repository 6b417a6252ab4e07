//! One bot with its connection.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use boresight_client::{Connection, Error, LevelCache, Options, Stats};

use super::meter::Second;
use super::{Credentials, Plan};
use crate::bot::{Bot, Pilot, Spec};
use crate::report::Outcome;
use crate::report::distribution::Measure;

/// How often its delays are noted. It is no multiple of a tick, so that samples fall all over one.
const SAMPLE_PERIOD: Duration = Duration::from_millis(47);
/// When a bot leaves, a server that has been silent for this long counts as lost. It answers a keep-alive each second.
const SILENT_AT_THE_END: Duration = Duration::from_millis(2500);

pub struct Member {
    bot: Bot,
    connection: Result<Connection, Error>,
    /// What gives it a fresh token when it rejoins.
    credentials: Credentials,
    seat: usize,
    opened: Instant,
    last_heard: Instant,
    /// The silence that its own link can explain, and the silence beyond that which ends it.
    link_silence: Duration,
    timeout: Duration,
    next_sample: Instant,
    is_playing: bool,
    totals: Totals,
    /// The totals when they were last counted, and when that was if it was playing by then.
    counted: (Totals, Option<Instant>),
}

#[derive(Clone, Copy, Default)]
struct Totals {
    stats: Stats,
    bytes_received: u64,
    bytes_sent: u64,
}

impl Member {
    pub fn join(plan: &Plan, seat: usize, number: u32, levels: &LevelCache) -> Self {
        let role = &plan.bots[seat];
        let Spec { name, seed, .. } = Spec::numbered(number, &plan.seed);
        let spec = Spec { name, seed, ..role.spec.clone() };
        let server = &plan.servers[role.server];
        let link = plan.groups[role.group].link;
        let mut options = Options::default();
        options.trust = server.trust.clone();
        options.link = link;
        options.fallbacks = server.fallbacks.clone();
        let mut profile = spec.profile(levels);
        profile.room = plan.join.room.clone();
        profile.is_spectator = role.is_spectator;
        profile.credential = (plan.join.credential)(seat, &spec.name);
        let opened = Instant::now();
        Self {
            connection: Connection::open(server.address, profile, &options),
            bot: Bot::new(spec).in_real_time(),
            credentials: plan.join.credential.clone(),
            seat,
            opened,
            last_heard: opened,
            // QUIC backs off during an outage, so the silence can last twice as long.
            link_silence: link.rtt + 2 * link.jitter + link.outage.map_or(Duration::ZERO, |outage| 2 * outage.lasts),
            timeout: plan.timeout,
            next_sample: opened,
            is_playing: false,
            totals: Totals::default(),
            counted: (Totals::default(), None),
        }
    }

    /// Receives, plays and sends. It returns when to do so again, unless the connection has ended.
    pub fn attend(&mut self, now: Instant) -> Option<Instant> {
        let connection = self.connection.as_mut().ok()?;
        let received = connection.receive();
        if let Ok(time) = received {
            self.bot.act(connection.client_mut(), time);
            connection.send();
        }
        if connection.bytes_received() > self.totals.bytes_received {
            self.last_heard = now;
        }
        self.totals = Totals {
            stats: *connection.client().stats(),
            bytes_received: connection.bytes_received(),
            bytes_sent: connection.bytes_sent(),
        };
        let frame = self.bot.next_frame().map(|frame| connection.instant_of(frame));
        let wake = frame.into_iter().fold(connection.next_wake(), Instant::min);
        match received {
            // Silence ends a bot before this, so the server has said that it lost the connection, as after a restart.
            Err(Error::Lost) if self.has_level() && !self.is_silent_for(self.timeout, now) => return self.rejoin(now),
            Err(error) => self.connection = Err(error),
            Ok(_) => self.give_up_after(self.timeout, now),
        }
        self.connection.is_ok().then_some(wake)
    }

    /// Connects again, and returns when to attend to it.
    fn rejoin(&mut self, now: Instant) -> Option<Instant> {
        let credential = (self.credentials)(self.seat, &self.bot.spec().name);
        if let Err(error) = self.connection.as_mut().ok()?.reconnect(Some(credential)) {
            self.connection = Err(error);
            return None;
        }
        self.bot.restart();
        self.opened = now;
        self.is_playing = false;
        Some(now)
    }

    /// About how many commands miss their ticks if it is attended only at `now`, which is `lag` late.
    pub fn commands_missed(&self, lag: Duration) -> u64 {
        let Ok(client) = self.connection.as_ref().map(Connection::client) else { return 0 };
        let Some(delays) = client.delays() else { return 0 };
        let Some(content) = client.content() else { return 0 };
        let overdue = lag.saturating_sub(delays.command_buffer);
        (overdue.as_secs_f32() * content.rules().tick_rate.hz() as f32).ceil() as u64
    }

    /// Notes its delays now and then, and how long it took to join.
    pub fn sample(&mut self, now: Instant, second: &mut Second) {
        let Some(connection) = self.connection.as_ref().ok().filter(|_| now >= self.next_sample) else { return };
        let Some(delays) = connection.client().delays() else { return };
        if !std::mem::replace(&mut self.is_playing, true) {
            second.record_time(Measure::Join, now - self.opened);
            second.counts.joined += 1;
        }
        self.next_sample = now + SAMPLE_PERIOD;
        second.record_time(Measure::RoundTrip, connection.round_trip());
        second.record_time(Measure::SnapshotAge, connection.round_trip() / 2 + delays.since_snapshot);
        second.record_time(Measure::Rewind, delays.rewind);
    }

    /// Adds what has happened since the last call to `second`.
    pub fn count(&mut self, now: Instant, second: &mut Second) {
        let (before, since) = std::mem::replace(&mut self.counted, (self.totals, self.is_playing.then_some(now)));
        let gain = |of: fn(&Totals) -> u64| of(&self.totals).saturating_sub(of(&before));
        let sent = gain(|all| all.stats.commands_sent);
        let on_time = gain(|all| all.stats.commands_on_time);
        let down = gain(|all| all.bytes_received);
        let up = gain(|all| all.bytes_sent);
        let counts = &mut second.counts;
        let corrections = gain(|all| all.stats.corrections);
        counts.commands_sent += sent;
        counts.commands_on_time += on_time;
        counts.corrections += corrections;
        counts.shots_compared += gain(|all| all.stats.shots_compared);
        counts.shots_agreed += gain(|all| all.stats.shots_agreed);
        counts.kills += gain(|all| all.stats.kills);
        counts.bytes_down += down;
        counts.bytes_up += up;

        // A rate over a sliver of a second would say little.
        let Some(span_s) = since.map(|since| (now - since).as_secs_f64()).filter(|&span_s| span_s > 0.5) else {
            return;
        };
        second.record(Measure::LateCommands, sent.saturating_sub(on_time) as f64 / span_s);
        second.record(Measure::Corrections, corrections as f64 / span_s);
        second.record(Measure::Down, down as f64 * 0.008 / span_s);
        second.record(Measure::Up, up as f64 * 0.008 / span_s);
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing && self.connection.is_ok()
    }

    pub fn has_heard(&self) -> bool {
        self.totals.bytes_received > 0
    }

    pub fn has_level(&self) -> bool {
        self.connection.as_ref().is_ok_and(|connection| connection.client().content().is_some())
    }

    pub fn server(&self) -> Option<SocketAddr> {
        self.connection.as_ref().ok().map(Connection::server)
    }

    pub fn error(&self) -> Option<&Error> {
        self.connection.as_ref().err()
    }

    /// Says goodbye.
    pub fn leave(mut self, now: Instant) -> Outcome {
        // What waits in the socket shows that the silence was the swarm's own.
        if now.saturating_duration_since(self.last_heard) > SILENT_AT_THE_END {
            self.attend(now);
            self.give_up_after(SILENT_AT_THE_END, now);
        }
        let is_shut_out = self.totals.stats.snapshots == 0 && now > self.opened + self.timeout + self.link_silence;
        let error = self.error().map(Error::to_string).or_else(|| is_shut_out.then(|| "no snapshot came".to_owned()));
        Outcome::new(&self.bot, &self.totals.stats, self.totals.bytes_received, error)
    }

    /// Before a server's first word, the handshake has a deadline of its own.
    fn give_up_after(&mut self, silence: Duration, now: Instant) {
        if self.is_silent_for(silence, now) && self.has_heard() && self.connection.is_ok() {
            self.connection = Err(Error::Lost);
        }
    }

    fn is_silent_for(&self, silence: Duration, now: Instant) -> bool {
        now.saturating_duration_since(self.last_heard) > silence + self.link_silence
    }
}
