//! `/v1/events`: the journal as a stream of JSON lines.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Deserialize;
use tokio::sync::mpsc::{Sender, channel};
use tokio::time::sleep;

use super::api::{Api, MAX_STREAMS};
use super::connections::{DEADLINE, Priority};
use super::response::ApiError;
use crate::net::journal::Entry;

const POLL_PERIOD: Duration = Duration::from_millis(50);
/// Well within the shortest read time-out that clients have by default, which is httpx's 5 s.
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
pub struct Parameters {
    since: Option<u64>,
}

/// Streams the events that follow `?since=N`, or else those from now on.
pub async fn stream(
    State(api): State<Arc<Api>>,
    Extension(priority): Extension<Priority>,
    parameters: Result<Query<Parameters>, QueryRejection>,
) -> Result<impl IntoResponse, ApiError> {
    let permit = api.streams.clone().try_acquire_owned();
    let permit = permit.map_err(|_| ApiError::TooManyStreams { limit: MAX_STREAMS })?;
    let last_seq = api.control.journal.last_seq();
    let since = match parameters.map_err(|_| ApiError::BadSince)?.since {
        None => last_seq,
        // A number from the future is one of an earlier run, so every event of this run is new.
        Some(since) if since > last_seq => 0,
        Some(since) => since,
    };
    let (sender, mut receiver) = channel(1);
    tokio::spawn(async move {
        follow(&api, since, &sender).await;
        // A client that has stopped reading may keep its connection, but has no claim to it.
        priority.set_high(api.are_streams_ending());
        drop(permit);
    });
    let chunks = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(chunks)))
}

/// Sends events until the client has gone, has stopped reading, or has the last one.
async fn follow(api: &Api, mut seq: u64, sender: &Sender<Result<String, Infallible>>) {
    let mut sent_at = Instant::now();
    while !sender.is_closed() {
        // This is read first, so that no event can come between the last look at the journal and the end.
        let is_ending = api.are_streams_ending();
        let mut entries = api.control.journal.after(seq);
        match entries.last() {
            Some(last) => seq = last.seq,
            None if is_ending => return,
            None if sent_at.elapsed() >= HEARTBEAT_PERIOD => entries.push(Arc::new(Entry::heartbeat(seq))),
            None => {
                sleep(POLL_PERIOD).await;
                continue;
            }
        }
        let lines = entries.iter().map(|entry| entry.to_json() + "\n").collect();
        if sender.send_timeout(Ok(lines), DEADLINE).await.is_err() {
            return;
        }
        sent_at = Instant::now();
    }
}
