//! `boresight config`: the default config, and a check of one's own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use boresight_server::content::ContentError;
use boresight_server::net::Gate;
use boresight_server::settings::{DEFAULT_TEXT, Settings};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the default config, with every key explained
    Default,
    /// Check a config, the environment that overrides it and every file that they name
    Check {
        /// The config, in TOML
        file: PathBuf,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Default => write!(io::stdout(), "{DEFAULT_TEXT}")?,
        Command::Check { file } => check(&load(Some(&file))?)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The settings from a file, if there is one, and this process's environment.
pub fn load(path: Option<&Path>) -> Result<Settings, ContentError> {
    let as_text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    Settings::load(path, std::env::vars_os().map(|(name, value)| (as_text(name), as_text(value))))
}

fn check(settings: &Settings) -> anyhow::Result<()> {
    let config = settings.config(|_| ())?;
    config.check()?;
    settings.given_admin_token()?;
    let backend = settings.backend()?;
    if let Err(warning) = settings.check_state_folder() {
        writeln!(io::stderr(), "warning: {warning}")?;
    }
    let venues = std::iter::once(&config.venue).chain(&config.rotation);
    let maps: Vec<_> = venues.map(|venue| venue.content().level().name()).collect();
    let joining = match &config.gate {
        Gate::Password(_) => "by password".to_owned(),
        Gate::Token(key) => format!("by token: {}", key.describe()),
        _ => "open to all".to_owned(),
    };
    let limits = &config.limits;
    let hz = config.venue.content().rules().tick_rate.hz();
    let exempt: Vec<String> = limits.exempt.iter().map(|&network| network.into()).collect();
    let size = config.retention.max_bytes.map(|bytes| format!(", up to {bytes} bytes"));
    let age = config.retention.max_age.map(|age| format!(", for {}", humantime::format_duration(age)));
    let kept =
        |folder: &Path| format!("kept in {}{}{}", folder.display(), size.unwrap_or_default(), age.unwrap_or_default());
    let lines = [
        ("listen", config.listen.to_string()),
        (
            "matches",
            format!("{} of {} players and {} spectators", config.matches, config.max_players, config.max_spectators),
        ),
        ("maps", format!("{}, at {hz} Hz", maps.join(", "))),
        ("mode", config.venue.content().rules().mode_name().unwrap_or("deathmatch").to_owned()),
        ("tls", if config.tls.is_some() { "from PEM files" } else { "self-signed" }.to_owned()),
        ("joining", joining),
        ("limits", format!("{} connections an address; exempt: {}", limits.connections, exempt.join(" "))),
        ("admin", if settings.admin.enabled { settings.admin_address().to_string() } else { "off".to_owned() }),
        ("results", backend.map_or("not posted".to_owned(), |backend| format!("posted to {}", backend.origin()))),
        ("state", settings.server.state.display().to_string()),
        ("replays", config.replays.as_deref().map_or("off".to_owned(), kept)),
    ];
    for (name, value) in lines {
        writeln!(io::stdout(), "{name:<9}{value}")?;
    }
    Ok(writeln!(io::stdout(), "the config is fine")?)
}
