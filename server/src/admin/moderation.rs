//! The routes that lead from a report to a ban. Each writes an event.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::actions::parse;
use super::api::Api;
use super::response::ApiError;
use crate::net::bans::Ban;
use crate::net::control::{Control, WorkerCommand};
use crate::net::journal::JournalEvent;
use crate::net::report::MatchReport;
use crate::net::token::unix_now;
use crate::net::{Network, retention};

/// A reason has to fit the one packet that closes a connection.
const MAX_REASON_CHARS: usize = 200;
const MAX_IDENTITY_CHARS: usize = 128;
const MAX_EVIDENCE_CHARS: usize = 400;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewReport {
    player: Option<String>,
    identity: Option<String>,
    #[serde(default)]
    reason: String,
    reporter: Option<String>,
    replay: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kick {
    player: String,
    #[serde(default)]
    reason: String,
    author: Option<String>,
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
    author: Option<String>,
    evidence: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unban {
    identity: Option<String>,
    address: Option<Network>,
    author: Option<String>,
}

pub fn bans(api: &Api) -> Value {
    json!({ "bans": api.control.bans.in_force() })
}

pub fn report(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let control = &api.control;
    let NewReport { player, identity, reason, reporter, replay } = parse(body)?;
    let identity = match (player, identity) {
        (Some(player), None) => identify(control, &player)?,
        (None, Some(identity)) if is_identity(&identity) => identity,
        _ => return Err(ApiError::NoReportTarget),
    };
    let reason = printable("a reason", &reason, MAX_REASON_CHARS)?;
    let reporter = optional("a reporter", reporter, MAX_IDENTITY_CHARS)?;
    let replay = optional("a replay's name", replay, MAX_EVIDENCE_CHARS)?;
    let is_meant = |running: &Arc<MatchReport>| {
        replay.as_deref().is_none_or(|named| words(named).any(|word| Some(word) == running.replay.as_deref()))
    };
    let running = match_of(control, &identity).filter(is_meant);
    if running.is_some() {
        control.send(WorkerCommand::RecordReport { accused: identity.clone(), reason: reason.clone() })?;
    }
    let replay = replay.or_else(|| running.as_ref()?.replay.clone());
    let answer = json!({ "reported": identity, "replay": replay, "pinned": pin(control, replay.as_deref()) });
    let event = JournalEvent::PlayerReported { identity, reporter, by_player: false, reason, replay };
    control.journal.write(running.as_ref().map(|running| &running.label), event);
    Ok(answer)
}

pub fn kick(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let control = &api.control;
    let Kick { player, reason, author } = parse(body)?;
    let identity = identify(control, &player)?;
    let reason = printable("a reason", &reason, MAX_REASON_CHARS)?;
    let author = optional("an author", author, MAX_IDENTITY_CHARS)?;
    let message = if reason.is_empty() { "you were kicked".to_owned() } else { format!("you were kicked: {reason}") };
    let running = match_of(control, &identity);
    let target = Ban { identity: Some(identity.clone()), ..Ban::default() };
    control.send(WorkerCommand::Expel(target, message))?;
    let answer = json!({ "kicked": identity });
    let event = JournalEvent::PlayerKicked { identity, reason, author };
    control.journal.write(running.as_ref().map(|running| &running.label), event);
    Ok(answer)
}

pub fn ban(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let control = &api.control;
    let NewBan { player, identity, address, reason, duration_s, author, evidence } = parse(body)?;
    let identity = match (player, identity) {
        (Some(player), None) => Some(identify(control, &player)?),
        (None, Some(identity)) if is_identity(&identity) => Some(identity),
        (None, None) if address.is_some() => None,
        _ => return Err(ApiError::NoBanTarget),
    };
    let running = identity.as_deref().and_then(|identity| match_of(control, identity));
    let now_s = unix_now().as_secs();
    let ban = Ban {
        identity,
        address,
        reason: printable("a reason", &reason, MAX_REASON_CHARS)?,
        until_unix_s: duration_s.map(|seconds| now_s + u64::from(seconds)),
        since_unix_s: Some(now_s),
        author: optional("an author", author, MAX_IDENTITY_CHARS)?,
        evidence: optional("evidence", evidence, MAX_EVIDENCE_CHARS)?.or_else(|| running.as_ref()?.replay.clone()),
    };
    control.bans.change(|bans| {
        bans.retain(|old| old.identity != ban.identity || old.address != ban.address);
        bans.push(ban.clone());
    })?;
    let answer = json!({ "banned": ban, "pinned": pin(control, ban.evidence.as_deref()) });
    control.journal.write(running.as_ref().map(|running| &running.label), JournalEvent::Banned(ban.clone()));
    let message = ban.words();
    control.send(WorkerCommand::Expel(ban, message))?;
    Ok(answer)
}

pub fn unban(api: &Api, body: &[u8]) -> Result<Value, ApiError> {
    let Unban { identity, address, author } = parse(body)?;
    let author = optional("an author", author, MAX_IDENTITY_CHARS)?;
    let is_meant = |ban: &mut Ban| {
        let has_identity = identity.is_some() && ban.identity == identity;
        let has_address = address.is_some() && ban.address == address;
        has_identity || has_address
    };
    let lifted: Vec<_> = api.control.bans.change(|bans| bans.extract_if(.., is_meant).collect())?;
    if lifted.is_empty() {
        let target = identity.or_else(|| address.map(String::from));
        return Err(ApiError::NoSuchBan(target.unwrap_or_default()));
    }
    let answer = json!({ "lifted": lifted.len() });
    for Ban { identity, address, .. } in lifted {
        api.control.journal.write(None, JournalEvent::Unbanned { identity, address, author: author.clone() });
    }
    Ok(answer)
}

/// Pins every replay of this server that `text` names among its words, and says whether there was one.
fn pin(control: &Control, text: Option<&str>) -> bool {
    let Some((folder, text)) = control.replays.as_deref().zip(text) else { return false };
    words(text).filter(|word| retention::pin(folder, word)).count() > 0
}

/// What could be the names of files, without their folders and the punctuation around them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter)).map(|word| word.trim_matches('.'))
}

fn is_identity(text: &str) -> bool {
    !text.trim().is_empty() && text.chars().count() <= MAX_IDENTITY_CHARS
}

fn match_of(control: &Control, identity: &str) -> Option<Arc<MatchReport>> {
    control.reports().into_iter().find(|report| report.clients.iter().any(|client| client.identity == identity))
}

/// The identity of the connected player with this identity, or else of the only one with this name.
fn identify(control: &Control, player: &str) -> Result<String, ApiError> {
    if match_of(control, player).is_some() {
        return Ok(player.to_owned());
    }
    let reports = control.reports();
    let clients = reports.iter().flat_map(|report| &report.clients);
    let named: Vec<_> = clients.filter(|client| client.name == player).collect();
    match named[..] {
        [] => Err(ApiError::NoSuchPlayer(player.to_owned())),
        [client] => Ok(client.identity.clone()),
        _ => Err(ApiError::AmbiguousName),
    }
}

fn printable(what: &'static str, text: &str, limit: usize) -> Result<String, ApiError> {
    if text.chars().count() > limit {
        return Err(ApiError::TextTooLong { what, limit });
    }
    Ok(boresight_shared::text::printable(text.trim()))
}

fn optional(what: &'static str, text: Option<String>, limit: usize) -> Result<Option<String>, ApiError> {
    text.map(|text| printable(what, &text, limit)).transpose()
}
