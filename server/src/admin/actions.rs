//! What the routes under `/v1` do, from the request's body to the answer's JSON.

use std::sync::PoisonError;
use std::time::Duration;

use boresight_content::text;
use boresight_shared::game::{MAX_TEXT_CHARS, tidy_text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::api::{Api, Reloaded};
use super::response::{ApiError, ReloadError};
use crate::net::bans::Ban;
use crate::net::control::{Control, WorkerCommand};
use crate::net::tls::Certificate;
use crate::net::token::unix_now;
use crate::net::{Gate, Network};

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
struct Message {
    text: String,
    #[serde(rename = "match")]
    room: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Drain {
    within_s: Option<u32>,
}

pub fn status(api: &Api) -> Value {
    let control = &api.control;
    let reports = control.reports();
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "address": api.address,
        "fingerprint": control.certificate.fingerprint(),
        "uptime_s": control.started.elapsed().as_secs(),
        "healthy": control.is_healthy(),
        "draining": control.is_draining(),
        "players": reports.iter().map(|report| report.players).sum::<usize>(),
        "capacity": control.runners() * control.player_capacity(),
        "ticks": control.stats.ticks.get(),
        "ticks_late": control.stats.ticks_late.get(),
        "maps": control.map_names(),
        "matches": reports,
    })
}

pub fn players(api: &Api) -> Value {
    let reports = api.control.reports();
    let clients: Vec<_> = reports.iter().flat_map(|report| &report.clients).collect();
    json!({ "players": clients })
}

pub fn bans(api: &Api) -> Value {
    json!({ "bans": api.control.bans.in_force() })
}

pub fn kick(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let Kick { player, reason } = parse(body)?;
    let identity = identify(&api.control, &player)?;
    let message = match printable_reason(&reason)?.as_str() {
        "" => "you were kicked".to_owned(),
        reason => format!("you were kicked: {reason}"),
    };
    let target = Ban { identity: Some(identity.clone()), ..Ban::default() };
    api.control.send(WorkerCommand::Expel(target, message))?;
    Ok(json!({ "kicked": identity }))
}

pub fn ban(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let NewBan { player, identity, address, reason, duration_s } = parse(body)?;
    let identity = match (player, identity) {
        (Some(player), None) => Some(identify(&api.control, &player)?),
        (None, Some(identity)) if identity.chars().count() <= MAX_IDENTITY_CHARS => Some(identity),
        (None, None) if address.is_some() => None,
        _ => return Err(ApiError::NoBanTarget),
    };
    let until_unix_s = duration_s.map(|seconds| unix_now().as_secs() + u64::from(seconds));
    let ban = Ban { identity, address, reason: printable_reason(&reason)?, until_unix_s };
    api.control.bans.change(|bans| {
        bans.retain(|old| old.identity != ban.identity || old.address != ban.address);
        bans.push(ban.clone());
    })?;
    api.control.send(WorkerCommand::Expel(ban.clone(), ban.words()))?;
    Ok(json!({ "banned": ban }))
}

pub fn unban(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let Unban { identity, address } = parse(body)?;
    let is_meant = |ban: &mut Ban| {
        let has_identity = identity.is_some() && ban.identity == identity;
        let has_address = address.is_some() && ban.address == address;
        has_identity || has_address
    };
    match api.control.bans.change(|bans| bans.extract_if(.., is_meant).count())? {
        0 => Err(ApiError::NoSuchBan),
        lifted => Ok(json!({ "lifted": lifted })),
    }
}

pub fn change_map(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let MapChange { map, room, next } = parse(body)?;
    let command = api.control.map_command(&map, room.as_deref(), !next)?;
    // The operator overrules an allocation.
    api.control.unpin_map();
    api.control.send(command)?;
    Ok(json!({ "map": map }))
}

pub fn message(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let Message { text, room } = parse(body)?;
    if text.chars().count() > MAX_TEXT_CHARS {
        return Err(ApiError::MessageTooLong { limit: MAX_TEXT_CHARS });
    }
    let text = tidy_text(&text);
    let runner = room.map(|room| api.control.find_runner(&room)).transpose()?;
    api.control.send(WorkerCommand::TellMode { runner, text: text.clone() })?;
    Ok(json!({ "sent": text }))
}

pub fn reload(api: &Api, _body: &[u8]) -> Result<Value, ApiError> {
    apply_reload(api)?;
    Ok(json!({ "maps": api.control.map_names(), "fingerprint": api.control.certificate.fingerprint() }))
}

pub fn drain(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let Drain { within_s } = parse(body)?;
    api.control.drain(within_s.map(|seconds| Duration::from_secs(seconds.into())));
    Ok(json!({ "draining": true, "matches": api.control.reports().len() }))
}

/// Changes everything or nothing.
fn apply_reload(api: &Api) -> Result<(), ReloadError> {
    let read_files = api.reload.lock().unwrap_or_else(PoisonError::into_inner);
    let Reloaded { venues, gate, tls } = read_files()?;
    // A config that is half written or half mounted must not let everybody in.
    if matches!(gate, Gate::Open) && !matches!(*api.control.gate(), Gate::Open) {
        return Err(ReloadError::WouldOpen);
    }
    let certificate = tls.map(|(chain, key)| Certificate::read(&chain, &key)).transpose()?;
    api.control.set_venues(venues)?;
    api.control.set_gate(gate);
    if let Some(certificate) = certificate {
        api.control.certificate.replace(certificate);
    }
    Ok(())
}

/// The identity of the connected player with this identity, or else of the only one with this name.
fn identify(control: &Control, player: &str) -> Result<String, ApiError> {
    let reports = control.reports();
    let clients = || reports.iter().flat_map(|report| &report.clients);
    if clients().any(|client| client.identity == player) {
        return Ok(player.to_owned());
    }
    let named: Vec<_> = clients().filter(|client| client.name == player).collect();
    match named[..] {
        [] => Err(ApiError::NoSuchPlayer(player.to_owned())),
        [client] => Ok(client.identity.clone()),
        _ => Err(ApiError::AmbiguousName),
    }
}

/// Reads JSON whatever the `Content-Type`, since `curl -d` calls it a form. No body counts as `{}`.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let text = text::decode(body);
    let json = if text.trim().is_empty() { "{}" } else { &text };
    Ok(serde_json::from_str(json)?)
}

fn printable_reason(reason: &str) -> Result<String, ApiError> {
    if reason.chars().count() > MAX_REASON_CHARS {
        return Err(ApiError::ReasonTooLong { limit: MAX_REASON_CHARS });
    }
    Ok(boresight_shared::text::printable(reason.trim()))
}
