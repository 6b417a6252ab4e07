//! `boresight swarm`: bots against real servers.

mod html;
mod join;
mod live;
mod load;
mod merge;
mod outline;
mod plots;
mod scenario;
mod summary;

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use boresight_client::Trust;
use boresight_client_sim::report::Report;
use boresight_client_sim::report::swarm::{Ending, SwarmReport};
use boresight_client_sim::report::threshold::Threshold;
use boresight_client_sim::swarm::{Group, Plan, Role, Server};
use boresight_shared::rng::Seed;

use self::join::JoinFlags;
use self::load::LoadFlags;
use self::scenario::Scenario;
use crate::flags::{BotFlags, LinkFlags};
use crate::terminal;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The server, such as 127.0.0.1:27500. Bots are spread evenly over several
    #[arg(value_name = "ADDR", value_parser = join::Address::parse, required_unless_present = "scenario")]
    addresses: Vec<join::Address>,
    /// A TOML file of stages, groups of bots and thresholds, in place of the flags for bots, load and link
    #[arg(long, value_name = "FILE", conflicts_with_all = ["BotFlags", "LoadFlags", "LinkFlags"])]
    scenario: Option<PathBuf>,
    /// A server that says nothing for this long is lost [default: 5s]
    #[arg(long, value_name = "D", value_parser = load::timeout)]
    timeout: Option<Duration>,
    /// Say what the run would be, and stop
    #[arg(long, conflicts_with_all = ["json", "html"])]
    dry_run: bool,
    #[command(flatten)]
    bots: BotFlags,
    #[command(flatten)]
    load: LoadFlags,
    #[command(flatten)]
    link: LinkFlags,
    #[command(flatten)]
    join: JoinFlags,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make one report of the JSON reports of one or more swarms
    Merge(merge::Arguments),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
struct Output {
    /// Exit with 1 unless this holds, such as 'on_time>=99.9%' or 'round_trip.p99<80ms'; repeatable
    #[arg(long, value_name = "BOUND")]
    threshold: Vec<Threshold>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write the report as a page, with plots over time
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    if let Some(Command::Merge(merge)) = &arguments.command {
        return merge::run(merge);
    }
    let scenario = arguments.scenario.as_deref().map(Scenario::read).transpose()?;
    let servers = match &scenario {
        Some(scenario) if arguments.addresses.is_empty() => scenario.servers(&arguments.join)?,
        _ => arguments.join.servers(&arguments.addresses)?,
    };
    ensure!(!servers.is_empty(), "name a server: on the command line, or in the scenario as [[server]]");
    let mut plan = match &scenario {
        Some(scenario) => scenario.plan(servers, random_seed()?),
        None => plan_of_flags(servers, &arguments.bots, &arguments.load, &arguments.link)?,
    };
    plan.timeout = arguments.timeout.unwrap_or(plan.timeout);
    arguments.join.apply(&mut plan)?;
    let thresholds = arguments.output.added_to(scenario.map(Scenario::into_thresholds).unwrap_or_default());
    if arguments.dry_run {
        outline::print(&plan, &thresholds)?;
        return Ok(ExitCode::SUCCESS);
    }
    // A long run must not end with nowhere to put its page.
    if let Some(path) = &arguments.output.html {
        crate::output::ensure_fit_for_page(path)?;
        let opened = OpenOptions::new().append(true).create(true).open(path);
        let is_empty = opened.and_then(|file| file.metadata()).with_context(|| html::unwritable(path))?.len() == 0;
        if is_empty && path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            _ = std::fs::remove_file(path);
        }
    }
    let mut report = live::watch(&plan, || false)?;
    for (part, group) in report.groups.iter_mut().zip(&plan.groups) {
        part.link = outline::link(&group.link).join(", ");
    }
    arguments.output.conclude(report, &thresholds)
}

impl Output {
    /// `thresholds`, and then those of the flags.
    fn added_to(&self, mut thresholds: Vec<Threshold>) -> Vec<Threshold> {
        for threshold in &self.threshold {
            thresholds.extend(Some(threshold.clone()).filter(|threshold| !thresholds.contains(threshold)));
        }
        thresholds
    }

    /// Checks `thresholds`, and gives the report in every form that is wanted.
    fn conclude(&self, mut report: SwarmReport, thresholds: &[Threshold]) -> anyhow::Result<ExitCode> {
        report.check(thresholds);
        let may_fail = thresholds.iter().any(Threshold::bounds_failures)
            && report.runs.iter().all(|run| run.ended != Ending::ServerLost);
        let has_failed = !report.totals.errors.is_empty() && !may_fail;
        let page = self.html.as_deref().map(|path| html::save(path, &report, has_failed));
        if self.json { terminal::print_json(&report) } else { summary::print(&report) }?;
        page.transpose()?;

        for notice in summary::notices(&report) {
            writeln!(terminal::stderr(), "warning: {notice}")?;
        }
        for check in report.thresholds.iter().filter(|check| self.json && !check.ok) {
            writeln!(terminal::stderr(), "missed: {}: {}", check.threshold, summary::found(check))?;
        }
        print_failures(&report.totals, if may_fail { "warning" } else { "error" })?;
        Ok(if has_failed {
            ExitCode::from(2)
        } else {
            ExitCode::from(u8::from(report.thresholds.iter().any(|check| !check.ok)))
        })
    }
}

/// Every run's bots are new people, so that several swarms can share a server.
fn random_seed() -> anyhow::Result<Seed> {
    let mut seed = Seed([0; 32]);
    getrandom::fill(&mut seed.0).map_err(|error| anyhow::anyhow!("there is no source of randomness: {error}"))?;
    Ok(seed)
}

fn plan_of_flags(servers: Vec<Server>, bots: &BotFlags, load: &LoadFlags, link: &LinkFlags) -> anyhow::Result<Plan> {
    let seed = random_seed()?;
    let load = load.load(bots)?;
    let specs = bots.specs(&seed)?;
    // Bursts bring more of the same bots, but none that cheats unless all do.
    let honest = specs.iter().take_while(|spec| spec.cheat.is_none()).count();
    let more = specs[..if honest == 0 { specs.len() } else { honest }].iter().cycle();
    let seated = specs.iter().chain(more).take(load.seats()).map(|spec| (spec.clone(), 0));
    let bots = Role::spread(seated, 1, servers.len());
    let groups = vec![Group { name: "all".into(), link: link.conditions() }];
    Ok(Plan { servers, groups, bots, load, join: Default::default(), timeout: DEFAULT_TIMEOUT, seed })
}

/// The plan in which all bots join one server at once, and stay.
pub fn plan(address: SocketAddr, trust: Trust, bots: &BotFlags, link: &LinkFlags) -> anyhow::Result<Plan> {
    plan_of_flags(vec![Server { address, fallbacks: Vec::new(), trust }], bots, &LoadFlags::default(), link)
}

/// Runs a swarm with a live view, until its time is up, Ctrl-C is pressed or `is_done` says so.
pub fn play(plan: &Plan, is_done: impl Fn() -> bool) -> anyhow::Result<Report> {
    Ok(live::watch(plan, is_done)?.totals)
}

/// Prints a report. If bots were refused or lost, the run was not the one asked for, and the status says so.
pub fn print(report: &Report, json: bool) -> anyhow::Result<ExitCode> {
    if json {
        terminal::print_json(report)?;
    } else {
        write!(terminal::stdout(), "{report}")?;
    }
    print_failures(report, "error")?;
    Ok(if report.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

fn print_failures(report: &Report, level: &str) -> io::Result<()> {
    for failure in summary::failures(report) {
        writeln!(terminal::stderr(), "{level}: {failure}")?;
    }
    Ok(())
}
