//! `boresight measure`: what a server costs, with the server on one core and a swarm on another.
//!
//! The server is this process, so its CPU time and memory are the whole process's.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use boresight_server::net::{Config, Server, Stats};
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{Signal, kill};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::flags::{self, MatchFlags};
use crate::terminal;

const JOIN_DEADLINE: Duration = Duration::from_secs(60);
/// New clients' clocks take this long to settle.
const SETTLING: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub struct Arguments {
    /// The players in each match
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=128))]
    players: u16,
    /// The matches
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=150))]
    matches: u16,
    /// The server's workers, each with a core. If there are too few cores, they share the swarm's too
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=150))]
    workers: u16,
    /// How long to measure, once all have joined
    #[arg(long, value_name = "D", default_value = "20s", value_parser = flags::duration)]
    duration: Duration,
    /// Use bots that cost as little as possible
    #[arg(long)]
    light: bool,
    /// The bots' round trip
    #[arg(long, value_name = "D", default_value = "0ms", value_parser = flags::duration)]
    rtt: Duration,
    /// Keep the replays in this folder [default: they are written, and then deleted]
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    content: MatchFlags,
}

/// The server's totals at one moment.
#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    cpu_us: i64,
    stolen_s: f64,
    counts: [u64; 8],
    rewound: Duration,
    /// The median, the 99th percentile and the longest.
    tick_us: [u64; 3],
}

impl Reading {
    fn take(stats: &Stats) -> anyhow::Result<Self> {
        let usage = getrusage(UsageWho::RUSAGE_SELF)?;
        let Stats {
            ticks, ticks_late, player_ticks, commands_on_time, shots, kills, bytes_sent, bytes_received, ..
        } = stats;
        let counters = [ticks, ticks_late, player_ticks, commands_on_time, shots, kills, bytes_sent, bytes_received];
        let cpu_us = (usage.user_time() + usage.system_time()).num_microseconds();
        let tick_us = [0.5, 0.99, 1.0].map(|quantile| stats.tick_time(quantile).as_micros() as u64);
        Ok(Self {
            at: Instant::now(),
            cpu_us,
            stolen_s: stolen_s(),
            counts: counters.map(|counter| counter.get()),
            rewound: stats.rewound(),
            tick_us,
        })
    }
}

/// The time for which a hypervisor has kept this machine's cores waiting, all together.
fn stolen_s() -> f64 {
    let times = std::fs::read_to_string("/proc/stat").unwrap_or_default();
    times.split_whitespace().nth(8).and_then(|hundredths| hundredths.parse().ok()).unwrap_or(0.0) / 100.0
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    ensure!(arguments.duration >= Duration::from_secs(1), "--duration has to be at least 1s");
    let allowed = sched_getaffinity(Pid::from_raw(0))?;
    let cores: Vec<_> = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
    let [_, .., swarm_core] = cores[..] else { bail!("measuring takes two cores, and this process has one") };
    let server_cores = &cores[..cores.len().min(arguments.workers.into())];
    pin_to(server_cores)?;
    crate::memory::fit_to(arguments.matches.into());
    let scratch = tempfile::tempdir().context("there is no folder for the replays")?;
    let mut config = Config::new(arguments.content.venue(|_| ())?);
    config.venue.survey();
    config.listen.set_port(0);
    config.matches = arguments.matches.into();
    config.workers = arguments.workers.into();
    config.max_players = arguments.players.into();
    config.replays = Some(arguments.replays.clone().unwrap_or_else(|| scratch.path().into()));
    let mut server = Server::start(config)?;

    pin_to(&[swarm_core])?;
    let mut swarm = start_swarm(arguments, &server)?;
    pin_to(server_cores)?;
    let readings = watch(arguments, server.stats(), &mut swarm);
    // It may have gone already.
    _ = kill(Pid::from_raw(swarm.id() as i32), Signal::SIGINT);
    let report = swarm.wait_with_output()?.stdout;
    let readings = readings?;
    let report = serde_json::from_slice(&report).context("the swarm gave no report")?;
    let replay_bytes = server.stop().iter().map(|path| Ok(path.metadata()?.len())).sum::<io::Result<u64>>()?;
    let figures = figures(readings, server.stats(), &report, replay_bytes)?;
    if arguments.json {
        terminal::print_json(&figures)?;
    } else {
        for (name, figure) in figures.as_object().into_iter().flatten() {
            writeln!(io::stdout(), "{name:<30} {figure}")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Threads and processes that this thread starts from now on stay on those cores too.
fn pin_to(cores: &[usize]) -> anyhow::Result<()> {
    let mut set = CpuSet::new();
    for &core in cores {
        set.set(core)?;
    }
    sched_setaffinity(Pid::from_raw(0), &set).with_context(|| format!("cannot run on cores {cores:?}"))
}

fn start_swarm(arguments: &Arguments, server: &Server) -> io::Result<Child> {
    let longest = JOIN_DEADLINE + SETTLING + arguments.duration;
    let mut swarm = Command::new(std::env::current_exe()?);
    swarm.args(["swarm", &server.address().to_string(), "--json"]);
    swarm.arg(format!("--bots={}", arguments.players * arguments.matches));
    swarm.arg(format!("--duration={}s", longest.as_secs() + 10)).arg(format!("--rtt={}us", arguments.rtt.as_micros()));
    swarm.args(arguments.light.then_some("--light")).stdout(Stdio::piped()).spawn()
}

/// Waits for all bots, and returns the readings before and after the measured time.
fn watch(arguments: &Arguments, stats: &Stats, swarm: &mut Child) -> anyhow::Result<[Reading; 2]> {
    let began = Instant::now();
    let bots = u64::from(arguments.players * arguments.matches);
    while stats.joins.get() < bots {
        ensure!(
            began.elapsed() < JOIN_DEADLINE && swarm.try_wait()?.is_none(),
            "only {} of {bots} bots joined",
            stats.joins.get()
        );
        std::thread::sleep(Duration::from_millis(50));
    }
    std::thread::sleep(SETTLING);
    stats.restart_tick_times();
    let first = Reading::take(stats)?;
    std::thread::sleep(arguments.duration);
    ensure!(swarm.try_wait()?.is_none(), "the swarm ended early");
    Ok([first, Reading::take(stats)?])
}

fn figures([first, last]: [Reading; 2], stats: &Stats, swarm: &Value, replay_bytes: u64) -> anyhow::Result<Value> {
    let [ticks, late, player_ticks, on_time, shots, kills, sent, received] =
        std::array::from_fn(|index| (last.counts[index] - first.counts[index]) as f64);
    let seconds = (last.at - first.at).as_secs_f64();
    let cpu_us = (last.cpu_us - first.cpu_us) as f64;
    let bots = swarm["bots"].as_array().map_or(&[][..], Vec::as_slice);
    let swarm_usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let swarm_cpu_us = (swarm_usage.user_time() + swarm_usage.system_time()).num_microseconds() as f64;
    let all_player_ticks = stats.player_ticks.get() as f64;
    let round = |figure: f64| (figure * 100.0).round() / 100.0;
    let [p50, p99, max] = last.tick_us;
    Ok(json!({
        "players": bots.len(),
        "seconds": round(seconds),
        "player_ticks": player_ticks as u64,
        "cpu_us_per_player_tick": round(cpu_us / player_ticks),
        "cpu_percent": round(cpu_us / seconds / 1e4),
        "stolen_cpu_percent": round(100.0 * (last.stolen_s - first.stolen_s) / seconds),
        "tick_us": { "p50": p50, "p99": p99, "max": max },
        "ticks_on_time_percent": round(100.0 * (1.0 - late / ticks)),
        "commands_on_time_percent": round(100.0 * on_time / player_ticks),
        "mean_rewind_ms": round((last.rewound - first.rewound).as_secs_f64() * 1000.0 / shots),
        "shots_compared": swarm["shots"]["compared"],
        "shots_agreed": swarm["shots"]["agreed"],
        "snapshot_players": swarm["snapshots"]["mean_players"],
        "snapshot_bytes": swarm["snapshots"]["mean_bytes"],
        "bytes_sent_per_player_tick": round(sent / player_ticks),
        "bytes_received_per_player_tick": round(received / player_ticks),
        "replay_bytes_per_player_tick": round(replay_bytes as f64 / all_player_ticks),
        "memory_peak_mib": round(getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as f64 / 1024.0),
        "shots_per_player_s": round(shots / bots.len() as f64 / seconds),
        "kills": kills as u64,
        "swarm_cpu_us_per_player_tick": round(swarm_cpu_us / all_player_ticks),
    }))
}
