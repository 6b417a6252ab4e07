//! `boresight demo`: a server and a swarm on loopback, and then a look at the replay.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use boresight_client::Trust;
use boresight_server::net::{Config, Server};

use crate::flags::{BotFlags, LinkFlags, MatchFlags};
use crate::replay::{self, Summary};
use crate::{check, swarm, terminal};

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
    writeln!(terminal::stdout(), "kills by   {}", Summary::read(&path)?.kills_by_weapon())?;
    write!(terminal::stdout(), "\nreplay     {}\n           ", path.display())?;
    let verified = replay::verify(&path, false)?;

    writeln!(terminal::stdout(), "\ncheat checks")?;
    let html = Some(path.with_extension("html"));
    let mut checked = check::run(&check::Arguments { files: vec![path], html, ..Default::default() })?;
    if arguments.bots.light && checked == ExitCode::FAILURE {
        writeln!(terminal::stdout(), "light bots aim like machines, so flags on them do not count")?;
        checked = ExitCode::SUCCESS;
    }
    Ok([status, verified].into_iter().find(|&code| code != ExitCode::SUCCESS).unwrap_or(checked))
}
