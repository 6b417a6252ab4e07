//! The admin API's answers and errors, as HTTP responses.

use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use boresight_content::ContentError;
use serde_json::{Value, json};

use crate::net::StartError;
use crate::net::bans::BanError;
use crate::net::control::{MapError, RotationError, Unhealthy, WorkerBusy};

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("this needs the admin token, as `Authorization: Bearer TOKEN`")]
    NoToken,
    #[error("the admin token is wrong")]
    WrongToken,
    #[error("there is no route {method} {path}")]
    NoRoute { method: Method, path: String },
    #[error("there is no route {method} {path}; the `Allow` header lists the methods of that path")]
    WrongMethod { method: Method, path: String },
    #[error("a request's body has at most {limit} bytes")]
    BodyTooLarge { limit: usize },
    #[error("the request took too long to come")]
    BodyTooSlow,
    #[error("the request broke off")]
    BodyBroken,
    #[error("the body cannot be used: {0}")]
    BadBody(#[from] serde_json::Error),
    #[error("`since` is the `seq` of an event")]
    BadSince,
    #[error("{what} has at most {limit} characters")]
    TextTooLong { what: &'static str, limit: usize },
    #[error("a message has at most {limit} characters")]
    MessageTooLong { limit: usize },
    #[error("give a connected `player` or an `identity`, an `address`, or both")]
    NoBanTarget,
    #[error("give either a connected `player` or an `identity`")]
    NoReportTarget,
    #[error("no player {0:?} is connected; one who has left can be reported or banned by its identity")]
    NoSuchPlayer(String),
    #[error("several players have that name; use the identity")]
    AmbiguousName,
    #[error("there is no such ban on {0:?}; a ban is lifted by its identity or address, as the list of bans has them")]
    NoSuchBan(String),
    #[error(transparent)]
    Bans(#[from] BanError),
    #[error(transparent)]
    Map(#[from] MapError),
    #[error("{0}; nothing has changed")]
    Reload(#[from] ReloadError),
    #[error("{limit} streams are open already")]
    TooManyStreams { limit: usize },
    #[error(transparent)]
    WorkerBusy(#[from] WorkerBusy),
    #[error(transparent)]
    Unhealthy(#[from] Unhealthy),
    #[error("the call failed on the server")]
    Internal,
}

#[derive(Debug, thiserror::Error)]
pub enum ReloadError {
    #[error(transparent)]
    File(#[from] ContentError),
    #[error(transparent)]
    Rotation(#[from] RotationError),
    #[error(transparent)]
    Certificate(#[from] StartError),
    #[error("the config has lost its password or token key, and only a restart opens a server to all")]
    WouldOpen,
}

impl ApiError {
    fn status(&self) -> StatusCode {
        match self {
            Self::BodyBroken
            | Self::BadBody(_)
            | Self::BadSince
            | Self::TextTooLong { .. }
            | Self::NoReportTarget
            | Self::MessageTooLong { .. }
            | Self::NoBanTarget => StatusCode::BAD_REQUEST,
            Self::NoToken | Self::WrongToken => StatusCode::UNAUTHORIZED,
            Self::NoRoute { .. } | Self::NoSuchPlayer(_) | Self::NoSuchBan(_) | Self::Map(_) => StatusCode::NOT_FOUND,
            Self::WrongMethod { .. } => StatusCode::METHOD_NOT_ALLOWED,
            Self::BodyTooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::AmbiguousName => StatusCode::CONFLICT,
            Self::BodyTooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Reload(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Bans(_) | Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::TooManyStreams { .. } | Self::WorkerBusy(_) | Self::Unhealthy(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = self.status();
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, JsonLine(json!({ "error": self.to_string() }))).into_response()
    }
}

/// JSON that ends with a newline, which suits a terminal.
pub struct JsonLine(pub Value);

impl IntoResponse for JsonLine {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/json")], format!("{}\n", self.0)).into_response()
    }
}
