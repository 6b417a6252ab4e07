//! Join tokens: JWTs by which a game's backend vouches for a player.
//!
//! The server's key decides the algorithm. A token's header can only agree with it or be refused.

mod claims;
mod key;
mod key_file;
mod provider;
#[cfg(test)]
mod tests;

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use boresight_shared::text::printable;
use jsonwebtoken::Algorithm;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use self::claims::{Claims, unix_now};
use self::key::Key;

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
    #[error("the token's signature is wrong")]
    Signature,
    #[error("the token's claims cannot be used: {}", printable(&.0.to_string()))]
    Claims(serde_json::Error),
    #[error("the token has expired")]
    Expired,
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
    crit: Option<IgnoredAny>,
}

/// What tokens are checked with.
#[derive(Clone, Debug)]
pub struct TokenKey {
    key: Key,
    audience: Option<String>,
}

impl TokenKey {
    /// A secret that the backend shares, for HS256.
    ///
    /// # Errors
    /// If it is shorter than 32 bytes.
    pub fn from_secret(secret: &[u8]) -> Result<Self, String> {
        Key::secret(secret).map(Self::new).map_err(|error| error.to_string())
    }

    /// The backend's public key: Ed25519 for EdDSA, P-256 for ES256, or RSA for RS256.
    ///
    /// # Errors
    /// If `pem` holds no `PUBLIC KEY` of those kinds.
    pub fn from_public_pem(pem: &[u8]) -> Result<Self, String> {
        key_file::read(pem).map(Self::new).map_err(|error| error.to_string())
    }

    /// The same, taking only tokens whose `aud` names this audience.
    #[must_use]
    pub fn for_audience(self, audience: &str) -> Self {
        Self { audience: Some(audience.to_owned()), ..self }
    }

    /// The token's claims, or the reason to give its bearer.
    pub(super) fn verify(&self, token: &str, unix_now: Duration) -> Result<Claims, String> {
        self.decode(token, unix_now).map_err(|error| error.to_string())
    }

    fn new(key: Key) -> Self {
        Self { key, audience: None }
    }

    fn decode(&self, token: &str, unix_now: Duration) -> Result<Claims, TokenError> {
        let (message, signature) = token.trim().rsplit_once('.').ok_or(TokenError::NotAJwt)?;
        let (header, claims) = message.split_once('.').ok_or(TokenError::NotAJwt)?;
        let header = serde_json::from_slice(&base64url(header)?).map_err(|_| TokenError::NotAJwt)?;
        self.check_signature(&header, message, signature)?;
        let claims = serde_json::from_slice(&base64url(claims)?).map_err(TokenError::Claims)?;
        self.check_claims(&claims, unix_now.as_secs_f64())?;
        Ok(claims)
    }

    fn check_signature(&self, header: &Header, message: &str, signature: &str) -> Result<(), TokenError> {
        if header.alg.parse() != Ok(self.key.algorithm) || header.crit.is_some() {
            return Err(TokenError::Algorithm(self.key.algorithm));
        }
        if !self.key.has_signed(message, signature) {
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
