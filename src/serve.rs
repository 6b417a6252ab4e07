//! `boresight serve`: a dedicated server.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use boresight_server::net::{Config, Server, Stats};
use serde_json::json;

use crate::flags::{self, MatchFlags};
use crate::terminal;

/// Without a rules file a match would never end, and its replay would grow without bound.
const DEFAULT_TIME_LIMIT_S: f32 = 600.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The UDP address; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:27500", value_parser = flags::address)]
    listen: SocketAddr,
    /// The folder for replays
    #[arg(long, value_name = "DIR", default_value = "replays")]
    replays: PathBuf,
    /// How many matches can run at once
    #[arg(long, value_name = "N", default_value_t = 1)]
    matches: usize,
    /// The most players in each match
    #[arg(long, value_name = "N", default_value_t = 64)]
    max_players: usize,
    /// Stop after this long [default: at SIGINT or SIGTERM]
    #[arg(long, value_name = "D", value_parser = flags::duration)]
    duration: Option<Duration>,
    /// Print events as JSON, one a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    content: MatchFlags,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let has_rules = arguments.content.rules.is_some();
    let venue = arguments
        .content
        .venue(|rules| rules.time_limit_s = if has_rules { rules.time_limit_s } else { DEFAULT_TIME_LIMIT_S })?;
    let mut config = Config::new(venue);
    (config.listen, config.replays) = (arguments.listen, Some(arguments.replays.clone()));
    (config.matches, config.max_players) = (arguments.matches, arguments.max_players);
    terminal::runtime()?.block_on(async {
        let stop_requested = terminal::stop_requested()?;
        let mut server = Server::start(config)?;
        announce(&server, arguments.json)?;
        match arguments.duration {
            Some(duration) => _ = tokio::time::timeout(duration, stop_requested).await,
            None => stop_requested.await,
        }
        server.stop();
        sum_up(server.stats(), arguments.json)?;
        Ok(ExitCode::SUCCESS)
    })
}

fn announce(server: &Server, json: bool) -> anyhow::Result<()> {
    let (address, fingerprint) = (server.address(), server.fingerprint());
    if json {
        return terminal::print_json(&json!({ "event": "listening", "address": address, "fingerprint": fingerprint }));
    }
    Ok(writeln!(io::stdout(), "listening on {address}\nfingerprint  {fingerprint}")?)
}

fn sum_up(stats: &Stats, json: bool) -> anyhow::Result<()> {
    let (ticks, late, player_ticks, on_time) =
        (stats.ticks.get(), stats.ticks_late.get(), stats.player_ticks.get(), stats.commands_on_time.get());
    if json {
        let event = json!({ "event": "stopped", "ticks": ticks, "ticks_late": late, "player_ticks": player_ticks, "commands_on_time": on_time });
        return terminal::print_json(&event);
    }
    Ok(writeln!(
        io::stdout(),
        "stopped after {ticks} ticks ({late} late); {on_time} of {player_ticks} commands came on time"
    )?)
}
