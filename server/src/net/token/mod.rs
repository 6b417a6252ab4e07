//! Join tokens: JWTs by which a game's backend vouches for a player.
//!
//! The server's keys decide the algorithm. A token's header can only agree with one of them or be refused.

mod claims;
mod key;
mod key_file;
mod provider;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use boresight_shared::text::printable;
use jsonwebtoken::Algorithm;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

pub use self::claims::{Claims, unix_now};
use self::key::Key;

/// Long enough for any token that is meant to expire. An `exp` in milliseconds is over 50,000 years away.
pub const DEFAULT_MAX_LIFETIME: Duration = Duration::from_secs(365 * 24 * 3600);
const MAX_ID_CHARS: usize = 128;
/// How far the backend's clock may run ahead. Expiry has no such grace.
const CLOCK_SKEW_S: f64 = 30.0;

/// Why a token is refused. Its bearer is told this, so no message quotes the token.
#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("the token is not a JWT")]
    NotAJwt,
    #[error("the token must be signed with plain {0:?}")]
    Algorithm(Algorithm),
    #[error("the token's `kid` names none of the server's keys")]
    UnknownKey,
    #[error("the token's signature is wrong")]
    Signature,
    #[error("the token's claims cannot be used: {}", printable(&.0.to_string()))]
    Claims(serde_json::Error),
    #[error("the token has expired")]
    Expired,
    #[error("the token expires more than {} s from now; its `exp` must be in seconds since 1970", .0.as_secs())]
    LivesTooLong(Duration),
    #[error("the token is not valid yet")]
    NotYetValid,
    #[error("the token is for another audience")]
    Audience,
    #[error("a token's `sub` and `match` are 1 to {MAX_ID_CHARS} printable characters")]
    Id,
}

/// The part of a token's header that counts. The library's own type would refuse odd values in the rest.
#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<Value>,
    crit: Option<IgnoredAny>,
}

/// What tokens are checked with: a secret, or one or more public keys.
#[derive(Clone, Debug)]
pub struct TokenKey {
    /// Never empty.
    keys: Arc<[Key]>,
    audience: Option<String>,
    max_lifetime: Duration,
}

impl TokenKey {
    /// A secret that the backend shares, for HS256.
    ///
    /// # Errors
    /// If it is shorter than 32 bytes.
    pub fn from_secret(secret: &[u8]) -> Result<Self, String> {
        Key::secret(secret).map(|key| Self::new(vec![key])).map_err(|error| error.to_string())
    }

    /// The backend's public keys: Ed25519 for EdDSA, P-256 for ES256, or RSA for RS256.
    ///
    /// `pem` holds one or more `PUBLIC KEY` blocks. It may also be a JWKS, whose keys a token picks by its `kid`.
    ///
    /// # Errors
    /// If it holds no key, more than 32, or one that could never verify a token.
    #[doc(alias = "jwks")]
    pub fn from_public_pem(pem: &[u8]) -> Result<Self, String> {
        key_file::read(pem).map(Self::new).map_err(|error| error.to_string())
    }

    /// The same, taking only tokens whose `aud` names this audience.
    #[must_use]
    pub fn for_audience(self, audience: &str) -> Self {
        Self { audience: Some(audience.to_owned()), ..self }
    }

    /// The same, refusing tokens that expire further ahead than this. The default is 365 days.
    #[must_use]
    pub fn with_max_lifetime(self, max_lifetime: Duration) -> Self {
        Self { max_lifetime, ..self }
    }

    /// Each key's algorithm and `kid`, for an operator to read.
    #[doc(hidden)]
    pub fn describe(&self) -> String {
        let describe = |key: &Key| match &key.id {
            Some(id) => format!("{:?} {id:?}", key.algorithm),
            None => format!("{:?}", key.algorithm),
        };
        self.keys.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// The token's claims, if it is signed by one of the keys and valid now.
    pub(super) fn verify(&self, token: &str, unix_now: Duration) -> Result<Claims, TokenError> {
        let (message, signature) = token.trim().rsplit_once('.').ok_or(TokenError::NotAJwt)?;
        let (header, claims) = message.split_once('.').ok_or(TokenError::NotAJwt)?;
        let header = serde_json::from_slice(&base64url(header)?).map_err(|_| TokenError::NotAJwt)?;
        self.check_signature(&header, message, signature)?;
        let claims = serde_json::from_slice(&base64url(claims)?).map_err(TokenError::Claims)?;
        self.check_claims(&claims, unix_now.as_secs_f64())?;
        Ok(claims)
    }

    fn new(keys: Vec<Key>) -> Self {
        Self { keys: keys.into(), audience: None, max_lifetime: DEFAULT_MAX_LIFETIME }
    }

    fn check_signature(&self, header: &Header, message: &str, signature: &str) -> Result<(), TokenError> {
        let is_named = |key: &&Key| match (&header.kid, &key.id) {
            (Some(kid), Some(id)) => kid == id,
            _ => true,
        };
        let mut candidates: Vec<_> = self.keys.iter().filter(is_named).collect();
        let expected = candidates.first().ok_or(TokenError::UnknownKey)?.algorithm;
        candidates.retain(|key| header.alg.parse() == Ok(key.algorithm));
        if candidates.is_empty() || header.crit.is_some() {
            return Err(TokenError::Algorithm(expected));
        }
        if !candidates.iter().any(|key| key.has_signed(message, signature)) {
            return Err(TokenError::Signature);
        }
        Ok(())
    }

    /// The library's own validation reads the system's clock, and has one leeway for both ends of a token's life.
    fn check_claims(&self, claims: &Claims, now_s: f64) -> Result<(), TokenError> {
        let left_s = claims.exp.as_f64().map_or(0.0, |expiry_s| expiry_s - now_s);
        if left_s <= 0.0 {
            return Err(TokenError::Expired);
        }
        if left_s > self.max_lifetime.as_secs_f64() + CLOCK_SKEW_S {
            return Err(TokenError::LivesTooLong(self.max_lifetime));
        }
        if claims.nbf.is_some_and(|start_s| now_s + CLOCK_SKEW_S < start_s) {
            return Err(TokenError::NotYetValid);
        }
        if !claims.is_for(self.audience.as_deref()) {
            return Err(TokenError::Audience);
        }
        if !is_valid_id(&claims.subject) || !claims.room.as_deref().is_none_or(is_valid_id) {
            return Err(TokenError::Id);
        }
        Ok(())
    }
}

fn base64url(part: &str) -> Result<Vec<u8>, TokenError> {
    URL_SAFE_NO_PAD.decode(part).map_err(|_| TokenError::NotAJwt)
}

fn is_valid_id(id: &str) -> bool {
    (1..=MAX_ID_CHARS).contains(&id.chars().count()) && printable(id) == id
}
