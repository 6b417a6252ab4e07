//! `boresight swarm`: bots against a real server.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use boresight_client::{Options, Trust};
use boresight_client_sim::report::Report;
use boresight_client_sim::swarm::{self, Live, Plan};
use boresight_shared::rng::Seed;

use crate::flags::{self, BotFlags, LinkFlags};
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The server, such as 127.0.0.1:27500
    #[arg(value_name = "ADDR", value_parser = flags::address)]
    address: SocketAddr,
    /// The fingerprint that the server printed; needed unless it is on loopback
    #[arg(long, value_name = "HEX", value_parser = Trust::fingerprint)]
    fingerprint: Option<Trust>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bots: BotFlags,
    #[command(flatten)]
    link: LinkFlags,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let trust = arguments.fingerprint.clone().unwrap_or_default();
    print(&play(&plan(arguments.address, trust, &arguments.bots, &arguments.link)?, || false)?, arguments.json)
}

/// The plan that the flags describe. Its bots are new people each time, so two swarms can share a server.
pub fn plan(server: SocketAddr, trust: Trust, bots: &BotFlags, link: &LinkFlags) -> anyhow::Result<Plan> {
    let (mut options, mut seed) = (Options::default(), Seed([0; 32]));
    (options.trust, options.link) = (trust, link.conditions());
    getrandom::fill(&mut seed.0).map_err(|error| anyhow::anyhow!("there is no source of randomness: {error}"))?;
    Ok(Plan { server, options, bots: bots.specs(&seed)?, duration: bots.duration })
}

/// Runs a swarm with a progress bar, until its time is up, Ctrl-C is pressed or `is_done` says so.
pub fn play(plan: &Plan, is_done: impl Fn() -> bool) -> anyhow::Result<Report> {
    let (live, progress, runtime) = (Live::default(), terminal::play_progress(plan.duration), terminal::runtime()?);
    let mut interrupted = std::pin::pin!(runtime.block_on(async { terminal::stop_requested() })?);
    let report = std::thread::scope(|scope| {
        let swarm = scope.spawn(|| swarm::run(plan, &live));
        while !swarm.is_finished() {
            let waited =
                runtime.block_on(async { tokio::time::timeout(Duration::from_millis(100), &mut interrupted).await });
            if waited.is_ok() || is_done() {
                live.stop.store(true, Ordering::Relaxed);
                break;
            }
            progress.set_position(live.played_ms.load(Ordering::Relaxed));
            progress.set_message(format!("{} kills", live.kills.load(Ordering::Relaxed)));
        }
        swarm.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    progress.finish_and_clear();
    Ok(report?)
}

/// Prints a report. If bots were refused or lost, the run was not the one asked for, and the status says so.
pub fn print(report: &Report, json: bool) -> anyhow::Result<ExitCode> {
    if json {
        terminal::print_json(report)?;
    } else {
        write!(io::stdout(), "{report}")?;
    }
    for failure in &report.errors {
        writeln!(io::stderr(), "error: {} of {} bots stopped: {}", failure.bots, report.bots.len(), failure.cause)?;
    }
    Ok(if report.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
}
