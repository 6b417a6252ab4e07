//! `boresight admin`: a running server's admin API, from the command line.

mod api;
mod print;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use boresight_client::Team;
use boresight_server::net::{Claims, Network};
use boresight_server::settings::Settings;
use serde_json::json;

use self::api::Api;
use crate::{config, flags, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// The server's config, for the API's address and token. BORESIGHT_ADMIN_TOKEN gives the token too
    #[arg(long, value_name = "FILE", env = "BORESIGHT_CONFIG", global = true)]
    config: Option<PathBuf>,
    /// The API's address [default: the config's, or 127.0.0.1:27501]
    #[arg(long, value_name = "ADDR", value_parser = addresses, global = true)]
    admin: Option<flags::Addresses>,
    /// Print the API's answer as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Who is noted as the author of a report, a kick or a ban
    #[arg(long, value_name = "NAME", env = "USER", global = true, hide_env_values = true)]
    author: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the server and its matches
    Status,
    /// List who is connected
    Players,
    /// Report a player, and pin the replay of its match
    Report {
        /// A connected player's identity or name
        #[arg(required_unless_present = "identity", conflicts_with = "identity")]
        player: Option<String>,
        /// An identity, which need not be connected
        #[arg(long)]
        identity: Option<String>,
        /// The replay that shows it [default: that of the player's match]
        #[arg(long, value_name = "NAME")]
        replay: Option<String>,
        /// What it is reported for
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Disconnect a player
    Kick {
        /// An identity, or a name that only one player has
        player: String,
        /// What the player is told
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
    },
    /// Disconnect a player or a network, and keep it out
    Ban {
        /// A connected player's identity or name
        #[arg(required_unless_present_any = ["identity", "address"], conflicts_with = "identity")]
        player: Option<String>,
        /// An identity, which need not be connected
        #[arg(long)]
        identity: Option<String>,
        /// An address, or a range such as 192.0.2.0/24
        #[arg(long)]
        address: Option<Network>,
        /// How long, such as 7d [default: for ever]
        #[arg(long, value_name = "D", value_parser = flags::duration)]
        duration: Option<Duration>,
        /// What the player is told
        #[arg(long, default_value = "", hide_default_value = true)]
        reason: String,
        /// What it rests on. A replay that this names is pinned [default: the replay of the player's match]
        #[arg(long, value_name = "TEXT")]
        evidence: Option<String>,
    },
    /// Lift a ban
    Unban {
        /// The identity, address or range, as `bans` lists it
        target: String,
    },
    /// List the bans
    Bans,
    /// End the running matches, and go on with this map of the rotation
    Map {
        /// The map, as `status` lists it
        map: String,
        /// Only in the match of this number or name
        #[arg(long = "match", value_name = "MATCH")]
        room: Option<String>,
        /// Let the running match end first
        #[arg(long)]
        next: bool,
    },
    /// Send the game mode a message, such as `pause` in bomb
    Message {
        /// Up to 200 characters
        text: String,
        /// Only to the match of this number or name
        #[arg(long = "match", value_name = "MATCH")]
        room: Option<String>,
    },
    /// Read the weapons, rules and maps again for the next match, and the keys and certificate for the next client
    Reload,
    /// Take no new players, and exit when the running matches have ended
    Drain {
        /// Exit after this long at the latest
        #[arg(long, value_name = "D", value_parser = flags::duration)]
        within: Option<Duration>,
        /// Return only when the server has exited
        #[arg(long)]
        wait: bool,
    },
    /// Follow match events and results, as JSON lines
    Events {
        /// Begin after the event with this `seq`; 0 gives all that the server still has [default: from now]
        #[arg(long, value_name = "N")]
        since: Option<u64>,
    },
    /// Print a join token, signed with the config's token secret, as a backend would
    Token(TokenArguments),
}

#[derive(clap::Args)]
struct TokenArguments {
    /// The player's identity
    identity: String,
    /// The name that is shown
    #[arg(long)]
    name: Option<String>,
    /// The name of a private match
    #[arg(long = "match", value_name = "NAME")]
    room: Option<String>,
    /// The team
    #[arg(long, value_parser = ["red", "blue", "green", "yellow"])]
    team: Option<String>,
    /// The loadout
    #[arg(long)]
    loadout: Option<String>,
    /// For watching instead of playing
    #[arg(long)]
    spectator: bool,
    /// How long it can be used to join
    #[arg(long, value_name = "D", default_value = "10m", value_parser = flags::duration)]
    duration: Duration,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let settings = config::load(arguments.config.as_deref())?;
    let api = || Api::new(&settings, arguments.admin.as_ref());
    let seconds = |duration: Option<Duration>| duration.map(|duration| duration.as_secs_f64().ceil() as u64);
    let author = &arguments.author;
    let (route, body) = match &arguments.command {
        Command::Token(token) => return sign(&settings, token),
        Command::Events { since } => return api()?.follow(*since, io::stdout()).map(|()| ExitCode::SUCCESS),
        Command::Status => ("status", None),
        Command::Players => ("players", None),
        Command::Bans => ("bans", None),
        Command::Report { player, identity, replay, reason } => {
            let report = json!({ "player": player, "identity": identity, "replay": replay, "reason": reason, "reporter": author });
            ("report", Some(report))
        }
        Command::Kick { player, reason } => {
            ("kick", Some(json!({ "player": player, "reason": reason, "author": author })))
        }
        Command::Ban { player, identity, address, duration, reason, evidence } => {
            let ban = json!({
                "player": player,
                "identity": identity,
                "address": address,
                "reason": reason,
                "duration_s": seconds(*duration),
                "author": author,
                "evidence": evidence,
            });
            ("ban", Some(ban))
        }
        Command::Unban { target } => {
            ("unban", Some(json!({ "identity": target, "address": target.parse::<Network>().ok(), "author": author })))
        }
        Command::Map { map, room, next } => ("map", Some(json!({ "map": map, "match": room, "next": next }))),
        Command::Message { text, room } => ("message", Some(json!({ "text": text, "match": room }))),
        Command::Reload => ("reload", Some(json!({}))),
        Command::Drain { within, .. } => ("drain", Some(json!({ "within_s": seconds(*within) }))),
    };
    let api = api()?;
    let answer = api.call(route, body)?;
    if arguments.json {
        terminal::print_json(&answer)?
    } else {
        print::answer(route, &answer)?
    }
    if let Command::Ban { identity: Some(identity), .. } | Command::Report { identity: Some(identity), .. } =
        &arguments.command
    {
        warn_unless_key(identity)?;
    }
    if matches!(arguments.command, Command::Drain { wait: true, .. }) {
        api.wait_until_gone();
    }
    Ok(ExitCode::SUCCESS)
}

/// A backend's identities can be any text, so the server cannot tell one from a name that was typed by mistake.
fn warn_unless_key(identity: &str) -> io::Result<()> {
    if identity.starts_with("pub:") || identity.starts_with("key:") {
        return Ok(());
    }
    writeln!(io::stderr(), "{identity:?} matches only a join token with that `sub`, and no player's name")
}

fn sign(settings: &Settings, arguments: &TokenArguments) -> anyhow::Result<ExitCode> {
    let secret = settings.token_secret()?.context("the config has no `token_secret` or `token_secret_file`")?;
    let longest = settings.join.token_max_lifetime.0;
    ensure!(
        arguments.duration <= longest,
        "--duration is over the config's `token_max_lifetime` of {} s",
        longest.as_secs()
    );
    let mut claims = Claims::new(&arguments.identity, arguments.duration);
    claims.name = arguments.name.clone();
    claims.room = arguments.room.clone();
    claims.loadout = arguments.loadout.clone();
    claims.spectator = arguments.spectator;
    claims.team = arguments.team.as_deref().and_then(Team::named);
    if let Some(audience) = &settings.join.token_audience {
        claims = claims.for_audience(audience);
    }
    writeln!(io::stdout(), "{}", claims.sign(secret.expose().as_bytes()))?;
    Ok(ExitCode::SUCCESS)
}

/// Like the game's addresses, but one without a port gets the admin API's usual one.
fn addresses(text: &str) -> Result<flags::Addresses, String> {
    flags::Addresses::resolve(text, boresight_server::net::DEFAULT_PORT + 1).map_err(|error| error.to_string())
}

/// The one address for the admin API to listen on.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    Ok(addresses(text)?.first)
}
