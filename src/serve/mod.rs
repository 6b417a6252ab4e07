//! `boresight serve`: a dedicated server.

mod log;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use boresight_client_sim::human::Skill;
use boresight_server::admin::{Admin, Agones, AgonesOptions, Reloaded, ResultPoster};
use boresight_server::bake;
use boresight_server::content::ContentError;
use boresight_server::net::{Secret, Server, Stats};
use boresight_server::settings::{Address, Map, Settings};
use boresight_shared::rng::Seed;
use serde_json::json;

use crate::flags::{self, MatchFlags};
use crate::{admin, config, terminal};

const AGONES_USUAL_PORT: u16 = 9358;
/// The longest that a start waits for the first level's visibility.
const BAKE_PATIENCE: Duration = Duration::from_secs(5);
const WATCH_PERIOD: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    /// A config file; `boresight config default` prints one. The environment and these flags override it
    #[arg(long, value_name = "FILE", env = "BORESIGHT_CONFIG")]
    config: Option<PathBuf>,
    /// The UDP address; port 0 picks a free one [default: 127.0.0.1:27500]
    #[arg(long, value_name = "ADDR", value_parser = flags::address)]
    listen: Option<SocketAddr>,
    /// The address of the admin API and the metrics [default: loopback, one port above the game's]
    #[arg(long, value_name = "ADDR", value_parser = admin::address)]
    admin: Option<SocketAddr>,
    /// The folder for replays [default: replays]
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// How many matches can run at once [default: 1]
    #[arg(long, value_name = "N")]
    matches: Option<usize>,
    /// The most players in each match [default: 64]
    #[arg(long, value_name = "N")]
    max_players: Option<usize>,
    /// The most spectators in each match [default: 0]
    #[arg(long, value_name = "N")]
    max_spectators: Option<usize>,
    /// Have bots fill each running match up to this many players [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=128))]
    fill: Option<u8>,
    /// Their skill: novice, average, professional, or 0 to 1 [default: a mix]
    #[arg(long, value_name = "SKILL")]
    skill: Option<Skill>,
    /// Stop after this long [default: at SIGINT or SIGTERM, or when drained]
    #[arg(long, value_name = "D", value_parser = flags::duration)]
    duration: Option<Duration>,
    /// Print events as JSON, one a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    content: MatchFlags,
}

impl Arguments {
    /// The config file, overridden by the environment and then by the flags.
    fn settings(&self) -> Result<Settings, ContentError> {
        let mut settings = config::load(self.config.as_deref())?;
        let Settings { server, game, bots, admin, replays, .. } = &mut settings;
        server.listen = self.listen.map_or(server.listen, Address);
        server.matches = self.matches.unwrap_or(server.matches);
        server.max_players = self.max_players.unwrap_or(server.max_players);
        server.max_spectators = self.max_spectators.unwrap_or(server.max_spectators);
        bots.fill = self.fill.map_or(bots.fill, usize::from);
        bots.skill = self.skill.map(Skill::level).or(bots.skill);
        if let Some(address) = self.admin {
            admin.enabled = true;
            admin.listen = Some(Address(address));
        }
        if let Some(folder) = &self.replays {
            replays.enabled = true;
            replays.folder = folder.clone();
        }
        let sources = self.content.sources();
        if let Some(file) = sources.map {
            game.maps = vec![Map { scale: sources.map_scale, ..Map::named(file) }];
        }
        if sources.rules.is_some() {
            game.rules = sources.rules;
            for map in &mut game.maps {
                map.rules = None;
            }
        }
        game.mode = sources.mode.or(game.mode.take());
        game.character = sources.character.or(game.character.take());
        game.weapons = sources.weapons.or(game.weapons.take());
        Ok(settings)
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let settings = arguments.settings()?;
    let arguments = Arc::new(arguments);
    crate::memory::fit_to(settings.server.matches);
    let _logger = log::start(settings.log);
    let mut config = settings.config(|rules| arguments.content.adjust(rules))?;
    if settings.bots.fill > 0 {
        let seed = Seed::from_number(getrandom::u64().map_err(|error| anyhow::anyhow!("no randomness: {error}"))?);
        config.fill = Some(boresight_server::host::Fill::new(
            settings.bots.fill,
            boresight_client_sim::bots(settings.bots.skill, seed.0),
        ));
    }
    let backend = settings.backend()?;
    // The token is made before the server starts, which remembers the state folder as it finds it.
    let admin_token = settings.admin.enabled.then(|| settings.admin_token(true)).transpose()?;
    if let Err(warning) = settings.check_state_folder() {
        tracing::warn!("{warning}");
    }
    let runtime = terminal::runtime()?;
    let stop_requested = runtime.block_on(async { terminal::stop_requested() })?;
    bake::start([&config.venue].into_iter().chain(&config.rotation).cloned().collect(), BAKE_PATIENCE);
    let mut server = Server::start(config)?;
    let wait_at_exit = settings.results.wait_at_exit.0;
    let results = backend.map(|backend| ResultPoster::start(&server, backend, wait_at_exit)).transpose()?;
    let admin = admin_token.map(|token| start_admin(&server, &settings, token, arguments.clone())).transpose()?;
    let agones = settings.agones.enabled.then(|| start_agones(&server, &settings)).transpose()?;
    announce(&server, admin.as_ref().map(Admin::address), arguments.json)?;
    runtime.block_on(async {
        let mut stop_requested = std::pin::pin!(stop_requested);
        let began = Instant::now();
        let is_over = || server.is_drained() || arguments.duration.is_some_and(|duration| began.elapsed() >= duration);
        while !is_over() && tokio::time::timeout(WATCH_PERIOD, &mut stop_requested).await.is_err() {}
    });
    server.stop();
    // The results reach the backend before Agones may take the pod away.
    drop(results);
    drop(admin);
    drop(agones);
    sum_up(server.stats(), arguments.json)?;
    Ok(ExitCode::SUCCESS)
}

fn start_admin(
    server: &Server,
    settings: &Settings,
    token: Secret,
    arguments: Arc<Arguments>,
) -> anyhow::Result<Admin> {
    let reload = move || {
        let settings = arguments.settings()?;
        let gate = settings.gate()?;
        let venues = settings.venues(|rules| arguments.content.adjust(rules))?;
        bake::start(venues.clone(), Duration::ZERO);
        Ok(Reloaded { venues, gate, tls: settings.tls_files() })
    };
    let address = settings.admin_address();
    Admin::start(server, address, token, Box::new(reload))
        .with_context(|| format!("the admin API cannot listen on {address}"))
}

fn start_agones(server: &Server, settings: &Settings) -> anyhow::Result<Agones> {
    let port = std::env::var("AGONES_SDK_HTTP_PORT").map_or(Ok(AGONES_USUAL_PORT), |port| port.trim().parse());
    let port = port.context("AGONES_SDK_HTTP_PORT is no port")?;
    let agones = settings.agones;
    Ok(Agones::start(server, AgonesOptions { port, idle: agones.idle.0, single_match: agones.single_match })?)
}

fn announce(server: &Server, admin: Option<SocketAddr>, json: bool) -> anyhow::Result<()> {
    let address = server.address();
    let fingerprint = server.fingerprint();
    if json {
        let event = json!({ "event": "listening", "address": address, "fingerprint": fingerprint, "admin": admin });
        return terminal::print_json(&event);
    }
    writeln!(io::stdout(), "listening on {address}\nfingerprint  {fingerprint}")?;
    if let Some(admin) = admin {
        writeln!(io::stdout(), "metrics      http://{admin}/metrics")?;
    }
    Ok(())
}

fn sum_up(stats: &Stats, json: bool) -> anyhow::Result<()> {
    let ticks = stats.ticks.get();
    let late = stats.ticks_late.get();
    let player_ticks = stats.player_ticks.get();
    let on_time = stats.commands_on_time.get();
    if json {
        let event = json!({
            "event": "stopped",
            "ticks": ticks,
            "ticks_late": late,
            "player_ticks": player_ticks,
            "commands_on_time": on_time,
        });
        return terminal::print_json(&event);
    }
    Ok(writeln!(
        io::stdout(),
        "stopped after {ticks} ticks ({late} late); {on_time} of {player_ticks} commands came on time"
    )?)
}
