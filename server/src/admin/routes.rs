//! Which request goes where, and which need the token.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, Method, Uri};
use axum::middleware::{Next, from_fn, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Router};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::api::Api;
use super::connections::{DEADLINE, MAX_REQUEST_BYTES, Priority};
use super::response::{ApiError, JsonLine};
use super::{actions, events, metrics, moderation};

pub fn router(api: Arc<Api>) -> Router {
    let guarded = Router::new()
        .route("/v1/status", query(actions::status))
        .route("/v1/players", query(actions::players))
        .route("/v1/bans", query(moderation::bans))
        .route("/v1/events", get(events::stream))
        .route("/v1/report", action(moderation::report))
        .route("/v1/kick", action(moderation::kick))
        .route("/v1/ban", action(moderation::ban))
        .route("/v1/unban", action(moderation::unban))
        .route("/v1/map", action(actions::change_map))
        .route("/v1/message", action(actions::message))
        .route("/v1/reload", action(actions::reload))
        .route("/v1/drain", action(actions::drain))
        .method_not_allowed_fallback(wrong_method)
        .fallback(no_route)
        .layer(from_fn_with_state(api.clone(), require_token));
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics::page))
        .method_not_allowed_fallback(wrong_method)
        .merge(guarded)
        .layer(from_fn(buffer_body))
        .layer(map_response(add_common_headers))
        .with_state(api)
}

/// A route that only reads.
fn query(answer: fn(&Api) -> Value) -> MethodRouter<Arc<Api>> {
    get(move |State(api): State<Arc<Api>>| async move { JsonLine(answer(&api)) })
}

/// A route that changes something. It is logged, and gets a thread since it may wait for the disk.
fn action(act: fn(&Api, &[u8]) -> Result<Value, ApiError>) -> MethodRouter<Arc<Api>> {
    post(move |State(api): State<Arc<Api>>, uri: Uri, body: Bytes| async move {
        let finished = tokio::task::spawn_blocking(move || act(&api, &body)).await;
        let answer = finished.map_err(|_| ApiError::Internal)??;
        tracing::info!(route = uri.path(), %answer, "admin call");
        Ok::<_, ApiError>(JsonLine(answer))
    })
}

async fn health(State(api): State<Arc<Api>>) -> Result<JsonLine, ApiError> {
    api.control.health()?;
    Ok(JsonLine(json!({ "ok": true, "draining": api.control.is_draining() })))
}

async fn no_route(method: Method, uri: Uri) -> ApiError {
    ApiError::NoRoute { method, path: uri.path().to_owned() }
}

async fn wrong_method(method: Method, uri: Uri) -> ApiError {
    ApiError::WrongMethod { method, path: uri.path().to_owned() }
}

async fn require_token(
    State(api): State<Arc<Api>>,
    Extension(priority): Extension<Priority>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let token = bearer_token(request.headers()).ok_or(ApiError::NoToken)?;
    if !api.token.is(token) {
        return Err(ApiError::WrongToken);
    }
    priority.set_high(true);
    Ok(next.run(request).await)
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let authorization = headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = authorization.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Reads the body before anything answers. Closing a connection with unread bytes resets it, which can lose the answer.
async fn buffer_body(request: Request, next: Next) -> Result<Response, ApiError> {
    let (head, body) = request.into_parts();
    let bytes = timeout(DEADLINE, read_body(body)).await.map_err(|_| ApiError::BodyTooSlow)??;
    Ok(next.run(Request::from_parts(head, bytes.into())).await)
}

async fn read_body(body: Body) -> Result<Vec<u8>, ApiError> {
    let too_large = ApiError::BodyTooLarge { limit: MAX_REQUEST_BYTES };
    if body.size_hint().lower() > MAX_REQUEST_BYTES as u64 {
        return Err(too_large);
    }
    let mut bytes = Vec::new();
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        bytes.extend(chunk.map_err(|_| ApiError::BodyBroken)?);
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err(too_large);
        }
    }
    Ok(bytes)
}

async fn add_common_headers(response: Response) -> impl IntoResponse {
    ([(X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-store")], response)
}
