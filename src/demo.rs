//! `boresight demo`: a server and a swarm on loopback, a look at the replay, and a cheat to catch.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use boresight::simulation::Simulation;
use boresight_client::{Conditions, Trust};
use boresight_client_sim::bot::Spec;
use boresight_client_sim::cheat::{Cheat, Kind};
use boresight_replay::Recorder;
use boresight_server::host::Venue;
use boresight_server::net::{Config, Server};
use boresight_shared::rng::Seed;

use crate::flags::{BotFlags, LinkFlags, MatchFlags};
use crate::replay::{self, Summary};
use crate::{check, swarm, terminal};

/// The simulated match is this many times as long as the live one, within limits that keep it as quick to play.
const TIMES_LONGER: u32 = 9;
const SHORTEST_SIMULATION: Duration = Duration::from_secs(90);
const LONGEST_SIMULATION: Duration = Duration::from_secs(180);
const MOST_SIMULATED_BOTS: usize = 10;
const LINEUP_SEED: u64 = 1;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for what the demo writes
    #[arg(long, value_name = "DIR", default_value = "boresight-demo")]
    out: PathBuf,
    #[command(flatten)]
    content: MatchFlags,
    #[command(flatten)]
    bots: BotFlags,
    #[command(flatten)]
    link: LinkFlags,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let venue = arguments.content.venue(|_| ())?;
    arguments.bots.fit_one_match(&venue)?;
    let level = venue.content().level().name().to_owned();
    boresight_server::bake::start(vec![venue.clone()], std::time::Duration::from_secs(5));
    // The live match is too short to judge anybody by, so a longer one is simulated meanwhile.
    let lineup = arguments.bots.specs(&Seed::from_number(LINEUP_SEED))?;
    let is_fair = lineup.len() > 1 && lineup.iter().all(|spec| spec.cheat.is_none() && !spec.light);
    let cheat_match = is_fair.then(|| {
        let venue = venue.clone();
        let duration = (arguments.bots.duration * TIMES_LONGER).clamp(SHORTEST_SIMULATION, LONGEST_SIMULATION);
        let path = arguments.out.join("cheats").join("simulated.replay");
        std::thread::spawn(move || simulate_with_a_cheat(&venue, lineup, duration, path))
    });
    let mut config = Config::new(venue);
    config.listen.set_port(0);
    config.max_players = arguments.bots.bots as usize;
    config.replays = Some(arguments.out.clone());
    let mut server = Server::start(config)?;
    let mut plan =
        swarm::plan(server.address(), Trust::fingerprint(server.fingerprint())?, &arguments.bots, &arguments.link)?;
    let sources = arguments.content.sources();
    if sources.rules.is_none() && sources.weapons.is_none() {
        // Bots that carry both weapons seldom draw the marksman rifle, and a short match should show it too.
        let fair = plan.bots.iter_mut().map(|role| &mut role.spec).filter(|spec| spec.cheat.is_none());
        for spec in fair.skip(1).step_by(2) {
            _ = spec.weapon.get_or_insert("marksman".into());
        }
    }
    let duration = humantime::format_duration(plan.duration());
    writeln!(
        terminal::stderr(),
        "{} bots play on {level} for {duration}, over QUIC at {}",
        plan.bots.len(),
        server.address()
    )?;

    let report = swarm::play(&plan, || server.stats().matches_ended.get() > 0)?;
    let path = server.stop().into_iter().next();
    let status = swarm::print(&report, false)?;
    let path = path.with_context(|| format!("{}: no replay was written", arguments.out.display()))?;
    let kills = Summary::read(&path)?.kills_by_weapon();
    writeln!(terminal::stdout(), "kills by   {kills} (with the wounded who left at the end)")?;
    write!(terminal::stdout(), "\nreplay     {}\n           ", path.display())?;
    let verified = replay::verify(&path, false)?;

    let checked = match cheat_match {
        Some(simulation) => {
            check::view(path.clone(), &path.with_extension("html"), "0s".parse().map_err(anyhow::Error::msg)?)?;
            let cheat_match = simulation.join().map_err(|_| anyhow!("the simulated match failed"))??;
            check_simulated(&cheat_match)?
        }
        None => check_live(path, arguments.bots.light)?,
    };
    Ok([status, verified].into_iter().find(|&code| code != ExitCode::SUCCESS).unwrap_or(checked))
}

fn check_with_page(replay: PathBuf) -> check::Arguments {
    check::Arguments { html: Some(replay.with_extension("html")), files: vec![replay], ..Default::default() }
}

fn check_live(replay: PathBuf, are_bots_light: bool) -> anyhow::Result<ExitCode> {
    writeln!(terminal::stdout(), "\ncheat checks")?;
    let checked = check::run(&check_with_page(replay))?;
    if are_bots_light && checked == ExitCode::FAILURE {
        writeln!(terminal::stdout(), "light bots aim like machines, so flags on them do not count")?;
        return Ok(ExitCode::SUCCESS);
    }
    Ok(checked)
}

/// A simulated match in which one bot has cheated.
struct CheatMatch {
    replay: PathBuf,
    cheater: String,
    duration: Duration,
}

fn simulate_with_a_cheat(
    venue: &Venue,
    mut lineup: Vec<Spec>,
    duration: Duration,
    replay: PathBuf,
) -> anyhow::Result<CheatMatch> {
    lineup.truncate(MOST_SIMULATED_BOTS);
    let cheater = lineup.last_mut().context("there is no bot to cheat")?;
    cheater.cheat = Some(Cheat { kind: Kind::Snap, strength: 1.0 });
    let cheater = cheater.name.clone();
    let mut simulation = Simulation::new(venue, LINEUP_SEED);
    for spec in lineup {
        simulation.add_bot(spec, Conditions::default());
    }
    let mut record = || -> std::io::Result<()> {
        replay.parent().map(std::fs::create_dir_all).transpose()?;
        let mut recorder = Recorder::new(File::create(&replay)?, simulation.host.header())?;
        for _ in 0..simulation.ticks_in(duration) {
            recorder.record(simulation.step())?;
            if simulation.host.is_over() {
                break;
            }
        }
        recorder.finish().map(drop)
    };
    record().with_context(|| format!("{}: the replay cannot be written", replay.display()))?;
    let duration = Duration::from_secs(simulation.now_us() as u64 / 1_000_000);
    Ok(CheatMatch { replay, cheater, duration })
}

/// It fails only if an honest bot is flagged.
fn check_simulated(CheatMatch { replay, cheater, duration }: &CheatMatch) -> anyhow::Result<ExitCode> {
    let duration = humantime::format_duration(*duration);
    writeln!(
        terminal::stdout(),
        "\ncheat checks on a simulated match of {duration}, in which {cheater} has an aimbot"
    )?;
    let report = check::print_and_write(&check_with_page(replay.clone()))?;
    writeln!(terminal::stdout(), "\nopen {} to see the evidence", replay.with_extension("html").display())?;
    let is_wrong = report.players.iter().any(|player| player.verdict.is_flagged() && player.name != *cheater);
    Ok(ExitCode::from(u8::from(is_wrong)))
}
