//! The routes that need the token.

use std::sync::PoisonError;
use std::time::Duration;

use boresight_content::text;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Api;
use super::http::{Request, Response};
use crate::net::Network;
use crate::net::bans::Ban;
use crate::net::control::WorkerCommand;
use crate::net::token::unix_now;

/// A reason has to fit the one packet that closes a connection.
const MAX_REASON_CHARS: usize = 200;
const MAX_IDENTITY_CHARS: usize = 128;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kick {
    player: String,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewBan {
    player: Option<String>,
    identity: Option<String>,
    address: Option<Network>,
    #[serde(default)]
    reason: String,
    duration_s: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unban {
    identity: Option<String>,
    address: Option<Network>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapChange {
    map: String,
    #[serde(rename = "match")]
    room: Option<String>,
    #[serde(default)]
    next: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Drain {
    within_s: Option<u32>,
}

type Answer = Result<Value, Response>;

impl Api {
    pub(super) fn route(&self, request: &Request) -> Result<Response, Response> {
        let answer = match (request.method.as_str(), request.path.as_str()) {
            ("GET", "/v1/status") => self.status(),
            ("GET", "/v1/players") => {
                let reports = self.control.reports();
                json!({ "players": reports.iter().flat_map(|report| &report.clients).collect::<Vec<_>>() })
            }
            ("GET", "/v1/bans") => json!({ "bans": self.control.bans.in_force() }),
            ("POST", "/v1/kick") => self.kick(body(request)?)?,
            ("POST", "/v1/ban") => self.ban(body(request)?)?,
            ("POST", "/v1/unban") => self.unban(&body(request)?)?,
            ("POST", "/v1/map") => self.change_map(body(request)?)?,
            ("POST", "/v1/reload") => self.reload()?,
            ("POST", "/v1/drain") => {
                let Drain { within_s } = body(request)?;
                self.control.drain(within_s.map(|seconds| Duration::from_secs(seconds.into())));
                json!({ "draining": true, "matches": self.control.reports().len() })
            }
            (method, path) => return Err(Response::error(404, format_args!("there is no route {method} {path}"))),
        };
        if request.method == "POST" {
            tracing::info!(route = request.path, %answer, "an admin call");
        }
        Ok(Response::json(&answer))
    }

    fn status(&self) -> Value {
        let control = &self.control;
        let reports = self.control.reports();
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "address": self.address,
            "fingerprint": self.fingerprint,
            "uptime_s": control.started.elapsed().as_secs(),
            "healthy": control.is_healthy(),
            "draining": control.is_draining(),
            "players": reports.iter().map(|report| report.players).sum::<usize>(),
            "capacity": control.runners() * control.player_capacity(),
            "ticks": control.stats.ticks.get(),
            "ticks_late": control.stats.ticks_late.get(),
            "maps": self.maps(),
            "matches": reports,
        })
    }

    fn maps(&self) -> Vec<String> {
        self.control.venues().iter().map(|venue| venue.content().level().name().to_owned()).collect()
    }

    /// The identity of the connected player with this identity, or else of the only one with this name.
    fn identify(&self, player: &str) -> Result<String, Response> {
        let reports = self.control.reports();
        let clients = || reports.iter().flat_map(|report| &report.clients);
        let mut named = clients().filter(|client| client.name == player);
        match (clients().find(|client| client.identity == player), named.next(), named.next()) {
            (Some(client), ..) | (None, Some(client), None) => Ok(client.identity.clone()),
            (None, Some(_), Some(_)) => Err(Response::error(409, "several players have that name; use the identity")),
            (None, None, _) => Err(Response::error(404, format_args!("no player {player:?} is connected"))),
        }
    }

    fn kick(&self, Kick { player, reason }: Kick) -> Answer {
        let identity = self.identify(&player)?;
        let reason = tidy(&reason)?;
        let words = if reason.is_empty() { "you were kicked".to_owned() } else { format!("you were kicked: {reason}") };
        self.command(WorkerCommand::Expel(Ban { identity: Some(identity.clone()), ..Ban::default() }, words))?;
        Ok(json!({ "kicked": identity }))
    }

    fn ban(&self, NewBan { player, identity, address, reason, duration_s }: NewBan) -> Answer {
        let identity = match (player, identity) {
            (Some(player), None) => Some(self.identify(&player)?),
            (None, Some(identity)) if identity.chars().count() <= MAX_IDENTITY_CHARS => Some(identity),
            (None, None) if address.is_some() => None,
            _ => return Err(Response::error(400, "give a connected `player` or an `identity`, an `address`, or both")),
        };
        let until_unix_s = duration_s.map(|seconds| unix_now().as_secs() + u64::from(seconds));
        let ban = Ban { identity, address, reason: tidy(&reason)?, until_unix_s };
        let stored = self.control.bans.change(|bans| {
            bans.retain(|old| (&old.identity, old.address) != (&ban.identity, ban.address));
            bans.push(ban.clone());
        });
        stored.map_err(|cause| Response::error(500, cause))?;
        self.command(WorkerCommand::Expel(ban.clone(), ban.words()))?;
        Ok(json!({ "banned": ban }))
    }

    fn unban(&self, Unban { identity, address }: &Unban) -> Answer {
        let is_meant = |ban: &mut Ban| {
            (identity.is_some() && ban.identity == *identity) || (address.is_some() && ban.address == *address)
        };
        let lifted = self.control.bans.change(|bans| bans.extract_if(.., is_meant).count());
        match lifted.map_err(|cause| Response::error(500, cause))? {
            0 => Err(Response::error(404, "there is no such ban")),
            lifted => Ok(json!({ "lifted": lifted })),
        }
    }

    fn change_map(&self, MapChange { map, room, next }: MapChange) -> Answer {
        self.command(
            self.control.map_command(&map, room.as_deref(), !next).map_err(|cause| Response::error(404, cause))?,
        )?;
        Ok(json!({ "map": map }))
    }

    fn reload(&self) -> Answer {
        let reload = self.reload.lock().unwrap_or_else(PoisonError::into_inner);
        let replaced = reload().and_then(|venues| self.control.set_venues(venues));
        replaced.map_err(|cause| Response::error(422, format_args!("{cause}; nothing has changed")))?;
        Ok(json!({ "maps": self.maps() }))
    }

    fn command(&self, command: WorkerCommand) -> Result<(), Response> {
        self.control.send(command).map_err(|cause| Response::error(503, cause))
    }
}

fn body<T: DeserializeOwned>(request: &Request) -> Result<T, Response> {
    let text = text::decode(&request.body);
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })
        .map_err(|error| Response::error(400, format_args!("the body cannot be used: {error}")))
}

fn tidy(reason: &str) -> Result<String, Response> {
    let too_long = || Response::error(400, format_args!("a reason has at most {MAX_REASON_CHARS} characters"));
    (reason.chars().count() <= MAX_REASON_CHARS)
        .then(|| boresight_shared::text::printable(reason.trim()))
        .ok_or_else(too_long)
}
