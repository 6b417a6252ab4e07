//! Runs bots against real servers, each bot over a QUIC connection of its own.
//!
//! A few threads each attend to a share of the bots. They all follow the same [`Load`] by the same clock, so they
//! need to tell each other nothing, and meet only once a second to add up their figures.

mod load;
mod member;
mod meter;
mod plan;
mod process;
mod worker;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use boresight_client::{Error, LevelCache};
use boresight_shared::math::Limit;

pub use self::load::{Burst, Churn, Load, Stage};
use self::member::Member;
use self::meter::Meter;
pub use self::meter::Progress;
pub use self::plan::{Credentials, Group, JoinOptions, MAX_BOTS, Plan, Role, Server, mix};
use self::worker::Worker;
use crate::report::swarm::{Ending, Part, Run, SwarmReport};

/// A thread is only worth starting for this many bots.
const BOTS_PER_THREAD: usize = 48;
/// Enough for the largest level over a slow link.
const LONGEST_FETCH: Duration = Duration::from_secs(600);

/// A running swarm, as others see and steer it.
#[derive(Debug, Default)]
pub struct Live {
    stop: AtomicBool,
    meter: Mutex<Meter>,
}

impl Live {
    /// Ends the run early. It still gives its report.
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// How the run stands, once its first second is over.
    pub fn progress(&self) -> Option<Progress> {
        self.meter().progress()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn meter(&self) -> MutexGuard<'_, Meter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Why a swarm could not begin: the first bot at one of its servers could not join.
#[derive(Debug, thiserror::Error)]
#[error("cannot join {server}: {cause}")]
pub struct CannotJoin {
    server: SocketAddr,
    cause: Error,
}

/// Runs a swarm to its end.
///
/// # Errors
/// If the first bot at a server cannot join. What befalls the others is in the report.
pub fn run(plan: &Plan, live: &Live) -> Result<SwarmReport, CannotJoin> {
    process::allow_sockets(plan.bots.len());
    let levels = LevelCache::default();
    let scouts = scout(plan, &levels, live)?;
    let plan = &at_addresses_of(&scouts, plan);

    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = plan.bots.len().div_ceil(BOTS_PER_THREAD).clamp(1, cores);
    *live.meter() = Meter::new(threads);
    let started = Instant::now();
    let started_at = SystemTime::now();
    let cpu_before = process::cpu_time();
    let mut workers: Vec<_> = (0..threads).map(|index| Worker::new(plan, &levels, live, index, threads)).collect();
    for (seat, scout) in scouts.into_iter().enumerate() {
        workers[seat % threads].seat(seat, scout);
    }
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> = workers.into_iter().map(|worker| scope.spawn(move || worker.run(started))).collect();
        running
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let elapsed = started.elapsed();

    let meter = std::mem::take(&mut *live.meter());
    let ended = match (meter.has_lost_everyone(), live.is_stopped()) {
        (true, _) => Ending::ServerLost,
        (false, true) => Ending::Interrupted,
        (false, false) => Ending::Finished,
    };
    let cpu = process::cpu_time().zip(cpu_before).map(|(after, before)| after.saturating_sub(before));
    let mut report = meter.into_report(Run {
        id: plan.id(),
        started_unix_ms: started_at.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64,
        duration_s: elapsed.min(plan.duration()).as_secs_f64(),
        ended,
        threads,
        cpu_cores: cpu.map(|cpu| cpu.as_secs_f64() / elapsed.as_secs_f64().at_least(1e-3)),
        ..Run::default()
    });
    report.groups = plan.groups.iter().map(|group| Part::named(&group.name)).collect();
    report.servers = plan.servers.iter().map(|server| Part::named(&server.address.to_string())).collect();
    for outcomes in outcomes {
        outcomes.add_to(&mut report);
    }
    report.finish();
    Ok(report)
}

/// The plan with each server at the address where its scout found it, so that the other bots need not search.
fn at_addresses_of(scouts: &[Member], plan: &Plan) -> Plan {
    let mut plan = plan.clone();
    for (scout, role) in scouts.iter().zip(&plan.bots) {
        let server = &mut plan.servers[role.server];
        server.address = scout.server().unwrap_or(server.address);
    }
    plan
}

/// Has one bot join each server ahead of the run. So a wrong address shows at once, and a level is fetched only once.
fn scout(plan: &Plan, levels: &LevelCache, live: &Live) -> Result<Vec<Member>, CannotJoin> {
    let began = Instant::now();
    let seats = 0..plan.servers.len().min(plan.load.steady_seats());
    let mut scouts: Vec<_> = seats.map(|seat| Member::join(plan, seat, seat as u32 + 1, levels)).collect();
    loop {
        for (scout, role) in scouts.iter_mut().zip(&plan.bots) {
            scout.attend(Instant::now());
            let is_overdue = began.elapsed() > LONGEST_FETCH && !scout.has_level();
            let overdue = is_overdue.then(|| Error::Failed("its level did not come within ten minutes".into()));
            if let Some(cause) = scout.error().cloned().or(overdue) {
                return Err(CannotJoin { server: plan.servers[role.server].address, cause });
            }
        }
        if scouts.iter().all(Member::has_level) || live.is_stopped() {
            return Ok(scouts);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
