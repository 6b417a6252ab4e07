//! What the routes about the server and its matches do, from the request's body to the answer's JSON.

use std::sync::PoisonError;
use std::time::Duration;

use boresight_content::text;
use boresight_shared::game::{MAX_TEXT_CHARS, tidy_text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::api::{Api, Reloaded};
use super::response::{ApiError, ReloadError};
use crate::net::Gate;
use crate::net::control::WorkerCommand;
use crate::net::tls::Certificate;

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

/// Reads JSON whatever the `Content-Type`, since `curl -d` calls it a form. No body counts as `{}`.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let text = text::decode(body);
    let json = if text.trim().is_empty() { "{}" } else { &text };
    Ok(serde_json::from_str(json)?)
}
