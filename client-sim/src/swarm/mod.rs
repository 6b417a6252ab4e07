//! Runs bots against a real server, each over a QUIC connection of its own.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use boresight_client::{Connection, Error, LevelCache, Options, Stats};

use crate::bot::{Bot, Pilot, Spec};
use crate::report::{Outcome, Report};

/// A thread is only worth starting for this many bots.
const BOTS_PER_THREAD: usize = 48;
/// The shortest sleep. Waking once for all bots that are due within it costs far less than waking for each.
const LEAST_SLEEP: Duration = Duration::from_micros(500);

/// What a swarm does.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The server.
    pub server: SocketAddr,
    /// How each bot connects.
    pub options: Options,
    /// The bots.
    pub bots: Vec<Spec>,
    /// How long they play, from when the level has been fetched.
    pub duration: Duration,
}

/// A running swarm, as others see and steer it.
#[derive(Debug, Default)]
pub struct Live {
    /// Set it to end the run early.
    pub stop: AtomicBool,
    /// The time played so far.
    pub played_ms: AtomicU64,
    /// The kills so far.
    pub kills: AtomicU64,
}

struct Member {
    bot: Bot,
    connection: Result<Connection, Error>,
    wake: Instant,
    stats: Stats,
    bytes_received: u64,
}

/// Runs a swarm to its end.
///
/// # Errors
/// If its first bot cannot join. What befalls the others is in the report.
pub fn run(plan: &Plan, live: &Live) -> Result<Report, Error> {
    let Some((first, others)) = plan.bots.split_first() else { return Ok(Report::default()) };
    // The first bot fetches the level for all.
    let levels = LevelCache::default();
    let mut scout = Member::join(first, plan, &levels);
    while scout.connection.as_ref().map_err(Error::clone)?.client().content().is_none()
        && !live.stop.load(Ordering::Relaxed)
    {
        std::thread::sleep(scout.wake.saturating_duration_since(Instant::now()));
        scout.attend(live);
    }
    let mut members = vec![scout];
    members.extend(others.iter().map(|spec| Member::join(spec, plan, &levels)));
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let (share, started) = (members.len().div_ceil(cores).max(BOTS_PER_THREAD), Instant::now());
    std::thread::scope(|scope| {
        members
            .chunks_mut(share)
            .for_each(|members| _ = scope.spawn(move || play(members, started, plan.duration, live)));
    });
    Ok(Report::new(&members.iter().map(Member::outcome).collect::<Vec<_>>()))
}

fn play(members: &mut [Member], started: Instant, duration: Duration, live: &Live) {
    while started.elapsed() < duration && !live.stop.load(Ordering::Relaxed) {
        let now = Instant::now();
        live.played_ms.store((now - started).as_millis() as u64, Ordering::Relaxed);
        members.iter_mut().filter(|member| member.wake <= now).for_each(|member| member.attend(live));
        let Some(wake) = members.iter().filter(|member| member.connection.is_ok()).map(|member| member.wake).min()
        else {
            break;
        };
        std::thread::sleep(wake.max(now + LEAST_SLEEP).saturating_duration_since(Instant::now()));
    }
}

impl Member {
    fn join(spec: &Spec, plan: &Plan, levels: &LevelCache) -> Self {
        let connection = Connection::open(plan.server, spec.profile(levels), &plan.options);
        Self {
            bot: Bot::new(spec.clone()),
            connection,
            wake: Instant::now(),
            stats: Stats::default(),
            bytes_received: 0,
        }
    }

    fn attend(&mut self, live: &Live) {
        let Ok(connection) = &mut self.connection else { return };
        match connection.receive() {
            Ok(now) => self.bot.act(connection.client_mut(), now),
            Err(error) => return self.connection = Err(error),
        }
        connection.send();
        let frame = self.bot.next_frame().map(|frame| connection.instant_of(frame));
        self.wake = frame.into_iter().fold(connection.next_wake(), Instant::min);
        let stats = connection.client().stats();
        if stats.kills > self.stats.kills {
            live.kills.fetch_add(stats.kills - self.stats.kills, Ordering::Relaxed);
        }
        (self.stats, self.bytes_received) = (*stats, connection.bytes_received());
    }

    fn outcome(&self) -> Outcome {
        Outcome::new(&self.bot, &self.stats, self.bytes_received, self.connection.as_ref().err().map(Error::to_string))
    }
}
