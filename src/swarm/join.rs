//! The flags that get bots in: how servers are known, and what bots show to be admitted.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use boresight_client::{Credential, Trust};
use boresight_client_sim::swarm::{Credentials, Plan, Server};
use boresight_content::{ContentError, read_limited, text};
use boresight_server::net::{Claims, TokenKey};

use crate::flags;

/// Room for a long token for each of the most bots.
const MAX_FILE_BYTES: u64 = 64 << 20;
/// A token is signed as its bot joins. This leaves room for clocks that differ.
const TOKEN_LIFETIME: Duration = Duration::from_secs(600);

/// A server's address, with the host as it was written.
#[derive(Clone, Debug)]
pub struct Address {
    sockets: flags::Addresses,
    host: String,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, String> {
        let sockets = flags::addresses(text)?;
        let socket = sockets.first;
        let host = text.strip_suffix(&format!(":{}", socket.port())).unwrap_or(text);
        Ok(Self { sockets, host: if host.contains(':') { socket.ip().to_string() } else { host.to_owned() } })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Joining")]
pub struct JoinFlags {
    /// The fingerprint that the server printed, once for all servers or once for each; not needed on loopback
    #[arg(long, value_name = "HEX", value_parser = Trust::fingerprint, conflicts_with_all = ["ca", "server_name"])]
    fingerprint: Vec<Trust>,
    /// Trust certificates from the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// The name that the certificate must have; without --ca, the system's authorities vouch [default: ADDR's host]
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// The server's password
    #[arg(long, value_name = "TEXT", env = "BORESIGHT_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// A file of join tokens, one a line, with one for each bot that is there at a time
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// Sign a join token for each bot with the server's secret, which is in this file
    #[arg(long, value_name = "FILE", conflicts_with = "tokens")]
    token_secret: Option<PathBuf>,
    /// The audience that those tokens name, if the server wants one
    #[arg(long, value_name = "NAME", requires = "token_secret")]
    token_audience: Option<String>,
    /// Ask for this match of each server, counted from 1
    #[arg(long = "match", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    room: Option<u32>,
    /// Let this many of the bots watch instead of playing
    #[arg(long, value_name = "N", default_value_t = 0)]
    spectators: usize,
}

impl JoinFlags {
    /// The servers at `addresses`, known as the flags say.
    pub fn servers(&self, addresses: &[Address]) -> anyhow::Result<Vec<Server>> {
        let given = self.fingerprint.len();
        let wanted = addresses.len();
        ensure!(
            given <= 1 || given == wanted,
            "give one --fingerprint, or one for each of {wanted} servers, not {given}"
        );
        let pem = self.ca.as_deref().map(|path| read_limited(path, MAX_FILE_BYTES)).transpose()?;
        let server = |(place, address): (usize, &Address)| {
            let trust = match (self.ca.as_ref().zip(pem.as_ref()), &self.server_name) {
                (Some((path, pem)), name) => Trust::authority(pem, name.as_ref().unwrap_or(&address.host))
                    .with_context(|| path.display().to_string())?,
                (None, Some(name)) => Trust::system(name)?,
                (None, None) => self.fingerprint.get(place).or(self.fingerprint.first()).cloned().unwrap_or_default(),
            };
            Ok(Server { address: address.sockets.first, fallbacks: address.sockets.others.clone(), trust })
        };
        addresses.iter().enumerate().map(server).collect()
    }

    /// Has the plan's bots ask and identify themselves as the flags say.
    pub fn apply(&self, plan: &mut Plan) -> anyhow::Result<()> {
        let spectators = self.spectators;
        let bots = plan.load.steady_seats();
        ensure!(spectators <= bots, "--spectators asks for {spectators} bots, and there are only {bots}");
        for role in &mut plan.bots[bots - spectators..bots] {
            role.is_spectator = true;
        }
        plan.join.room = self.room.map(|room| room.to_string());
        if let Some(path) = &self.tokens {
            let tokens = read_tokens(path, plan.bots.len())?;
            plan.join.credential = Arc::new(move |seat, _| Credential::Token(tokens[seat].clone()));
        } else if let Some(path) = &self.token_secret {
            plan.join.credential = self.signed_tokens(path, plan)?;
        } else if let Some(password) = self.password.clone() {
            plan.join.credential = Arc::new(move |_, _| Credential::Password(password.clone()));
        }
        Ok(())
    }

    fn signed_tokens(&self, path: &Path, plan: &Plan) -> anyhow::Result<Credentials> {
        let secret = text::decode_secret(&read_limited(path, MAX_FILE_BYTES)?).trim().to_owned();
        TokenKey::from_secret(secret.as_bytes()).map_err(|cause| ContentError::new(path, cause))?;
        let run = plan.id();
        let audience = self.token_audience.clone();
        let watches: Vec<_> = plan.bots.iter().map(|role| role.is_spectator).collect();
        Ok(Arc::new(move |seat, name| {
            let mut claims = Claims::new(&format!("swarm-{run}-{name}"), TOKEN_LIFETIME);
            claims.spectator = watches[seat];
            if let Some(audience) = &audience {
                claims = claims.for_audience(audience);
            }
            Credential::Token(claims.sign(secret.as_bytes()))
        }))
    }
}

fn read_tokens(path: &Path, wanted: usize) -> anyhow::Result<Vec<String>> {
    let text = text::decode(&read_limited(path, MAX_FILE_BYTES)?);
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let mut tokens = Vec::new();
    for (number, line) in lines.take(wanted) {
        let token = line.trim_matches(['"', ',', ';']);
        ensure!(token.split('.').count() == 3, "{}: line {number}: that is not a token", path.display());
        tokens.push(token.to_owned());
    }
    ensure!(tokens.len() == wanted, "{}: has {} tokens, and {wanted} bots need one each", path.display(), tokens.len());
    Ok(tokens)
}
