//! Why a dedicated server refuses a client.

use std::time::Instant;

use boresight_shared::protocol::close::CloseCode;
use boresight_transport::quic::QuicConnection;

use super::stats::Stats;
use crate::host::Refused;

#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error(transparent)]
    Host(#[from] Refused),
    #[error("no hello came in time")]
    NoHello,
    #[error("this server needs a password")]
    PasswordRequired,
    #[error("the password is wrong")]
    WrongPassword,
    #[error("this server needs a token")]
    TokenRequired,
    /// With the verifier's account of what is wrong.
    #[error("{0}")]
    InvalidToken(String),
    #[error("the token is for playing, not for watching")]
    TokenNotForSpectating,
    /// With the ban's reason and end.
    #[error("{0}")]
    Banned(String),
    #[error("too many connections come from this address (the limit is {0})")]
    TooManyConnections(u32),
    #[error("this player or token is already connected")]
    AlreadyConnected,
    #[error("the server is draining, and takes no new players")]
    Draining,
    #[error("this server takes no spectators")]
    NoSpectators,
    #[error("the server has no free match")]
    NoFreeMatch,
    #[error("that match is private")]
    PrivateMatch,
    #[error("that match is over")]
    MatchOver,
    #[error("the matches here are 1 to {0}")]
    NoSuchMatch(usize),
    #[error("the server is full ({count} {})", kind_of_client(*.is_spectator))]
    ServerFull { count: usize, is_spectator: bool },
    #[error("that match is full ({count} {})", kind_of_client(*.is_spectator))]
    MatchFull { count: usize, is_spectator: bool },
    #[error("the server has no source of randomness: {0}")]
    NoRandomness(getrandom::Error),
}

impl JoinError {
    pub fn code(&self) -> CloseCode {
        match self {
            Self::Host(refused) => refused.code(),
            Self::NoHello => CloseCode::TimedOut,
            Self::PasswordRequired => CloseCode::PasswordRequired,
            Self::WrongPassword => CloseCode::WrongPassword,
            Self::TokenRequired => CloseCode::TokenRequired,
            Self::InvalidToken(_) => CloseCode::InvalidToken,
            Self::TokenNotForSpectating | Self::NoSpectators => CloseCode::NoSpectators,
            Self::Banned(_) => CloseCode::Banned,
            Self::TooManyConnections(_) => CloseCode::RateLimited,
            Self::AlreadyConnected => CloseCode::AlreadyConnected,
            Self::Draining => CloseCode::Draining,
            Self::NoFreeMatch | Self::ServerFull { .. } | Self::MatchFull { .. } => CloseCode::Full,
            Self::PrivateMatch | Self::NoSuchMatch(_) => CloseCode::NoSuchMatch,
            Self::MatchOver => CloseCode::MatchOver,
            Self::NoRandomness(_) => CloseCode::ServerError,
        }
    }
}

fn kind_of_client(is_spectator: bool) -> &'static str {
    if is_spectator { "spectators" } else { "players" }
}

/// Closes the connection of a client that is not let in.
pub fn refuse(quic: &mut QuicConnection, error: &JoinError, stats: &Stats, now: Instant) {
    let reason = error.to_string();
    tracing::info!(address = %quic.peer(), reason, "client refused");
    stats.joins_refused.add(1);
    quic.close(now, error.code(), &reason);
}
