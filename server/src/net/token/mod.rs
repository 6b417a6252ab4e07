//! Join tokens: JWTs by which a game's backend vouches for a player.
//!
//! The server's key decides the algorithm. A token's header can only agree with it or be refused.

#[cfg(test)]
mod tests;

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use boresight_content::text;
use boresight_shared::ids::Team;
use ring::{hmac, signature};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Whoever has one token can guess at a shared secret offline, so it must be long.
const MIN_SECRET_BYTES: usize = 32;
const MAX_ID_CHARS: usize = 128;
/// How far the backend's clock may run ahead. Expiry has no such grace.
const CLOCK_SKEW_S: f64 = 30.0;

/// What a token says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claims {
    /// The player's identity: the claim `sub`.
    #[serde(rename = "sub")]
    pub subject: String,
    /// The name that is shown, in place of the client's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The match: the claim `match`. Tokens that name the same one meet there, and nobody else enters it.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
    /// The team.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<Team>,
    /// The loadout, in place of the client's wish.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loadout: Option<String>,
    /// Whether the token is for watching instead of playing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spectator: bool,
    exp: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    nbf: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aud: Option<Audience>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Audience {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
struct Head {
    alg: String,
    crit: Option<serde::de::IgnoredAny>,
}

impl Claims {
    /// A token for `subject` that expires `lifetime` from now.
    pub fn new(subject: &str, lifetime: Duration) -> Self {
        Self {
            subject: subject.to_owned(),
            name: None,
            room: None,
            team: None,
            loadout: None,
            spectator: false,
            exp: unix_now().saturating_add(lifetime).as_secs().into(),
            nbf: None,
            aud: None,
        }
    }

    /// The same, only for servers of this audience.
    #[must_use]
    pub fn for_audience(self, audience: &str) -> Self {
        Self { aud: Some(Audience::One(audience.to_owned())), ..self }
    }

    /// The token, signed with HS256.
    pub fn sign(&self, secret: &[u8]) -> String {
        let claims = serde_json::to_vec(self).expect("claims are plain data");
        let signed =
            [&br#"{"alg":"HS256","typ":"JWT"}"#[..], &claims].map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), signed.as_bytes());
        format!("{signed}.{}", URL_SAFE_NO_PAD.encode(tag))
    }
}

/// What tokens are checked with.
#[derive(Clone, Debug)]
pub struct TokenKey {
    algorithm: &'static str,
    key: Key,
    audience: Option<String>,
}

#[derive(Clone, Debug)]
enum Key {
    Shared(hmac::Key),
    Public(signature::UnparsedPublicKey<Vec<u8>>),
}

impl TokenKey {
    /// A secret that the backend shares, for HS256.
    ///
    /// # Errors
    /// If it is shorter than 32 bytes.
    pub fn from_secret(secret: &[u8]) -> Result<Self, String> {
        if secret.len() < MIN_SECRET_BYTES {
            return Err(format!("a token secret has at least {MIN_SECRET_BYTES} bytes, not {}", secret.len()));
        }
        Ok(Self { algorithm: "HS256", key: Key::Shared(hmac::Key::new(hmac::HMAC_SHA256, secret)), audience: None })
    }

    /// The backend's public key: Ed25519 for EdDSA, P-256 for ES256, or RSA for RS256.
    ///
    /// # Errors
    /// If `pem` holds no `PUBLIC KEY` of those kinds.
    pub fn from_public_pem(pem: &[u8]) -> Result<Self, String> {
        let der = SubjectPublicKeyInfoDer::from_pem_slice(text::decode(pem).as_bytes());
        let der = der.map_err(|_| "there is no `BEGIN PUBLIC KEY` block in it")?;
        let parts = yasna::parse_der(&der, |info| {
            info.read_sequence(|info| {
                let kind = info.next().read_sequence(|kind| {
                    let id = kind.next().read_oid()?;
                    kind.read_optional(|parameters| parameters.read_der()).map(|_| id)
                })?;
                Ok((kind, info.next().read_bitvec_bytes()?.0))
            })
        });
        let (kind, bytes) = parts.map_err(|_| "the public key is damaged")?;
        let (algorithm, verifier): (_, &dyn signature::VerificationAlgorithm) = match kind.components()[..] {
            [1, 3, 101, 112] => ("EdDSA", &signature::ED25519),
            [1, 2, 840, 10045, 2, 1] if bytes.len() == 65 => ("ES256", &signature::ECDSA_P256_SHA256_FIXED),
            [1, 2, 840, 113_549, 1, 1, 1] => ("RS256", &signature::RSA_PKCS1_2048_8192_SHA256),
            _ => return Err("the public key is none of Ed25519, P-256 and RSA".to_owned()),
        };
        Ok(Self { algorithm, key: Key::Public(signature::UnparsedPublicKey::new(verifier, bytes)), audience: None })
    }

    /// The same, taking only tokens whose `aud` names this audience.
    #[must_use]
    pub fn for_audience(self, audience: &str) -> Self {
        Self { audience: Some(audience.to_owned()), ..self }
    }

    /// The token's claims, or the reason to give its bearer. No reason quotes the token.
    pub(super) fn verify(&self, token: &str, unix_now: Duration) -> Result<Claims, String> {
        let not_a_token = || "the token is not a JWT".to_owned();
        let (signed, tag) = token.trim().rsplit_once('.').ok_or_else(not_a_token)?;
        let (head, claims) = signed.split_once('.').ok_or_else(not_a_token)?;
        let head: Head = decode(head).map_err(|_| not_a_token())?;
        if head.alg != self.algorithm || head.crit.is_some() {
            return Err(format!("the token must be signed with plain {}", self.algorithm));
        }
        let tag = URL_SAFE_NO_PAD.decode(tag).unwrap_or_default();
        match &self.key {
            Key::Shared(key) => hmac::verify(key, signed.as_bytes(), &tag),
            Key::Public(key) => key.verify(signed.as_bytes(), &tag),
        }
        .map_err(|_| "the token's signature is wrong")?;
        let claims: Claims = decode(claims).map_err(|cause| format!("the token's claims cannot be used: {cause}"))?;
        self.check(&claims, unix_now.as_secs_f64()).map(|()| claims)
    }

    fn check(&self, claims: &Claims, now_s: f64) -> Result<(), String> {
        let is_for_us = match (&claims.aud, &self.audience) {
            (None, None) => true,
            (Some(Audience::One(named)), Some(ours)) => named == ours,
            (Some(Audience::Many(named)), Some(ours)) => named.contains(ours),
            _ => false,
        };
        let is_plain = |id: &String| {
            (1..=MAX_ID_CHARS).contains(&id.chars().count()) && boresight_shared::text::printable(id) == *id
        };
        if claims.exp.as_f64().is_none_or(|expiry| now_s >= expiry) {
            Err("the token has expired".to_owned())
        } else if claims.nbf.is_some_and(|start| now_s + CLOCK_SKEW_S < start) {
            Err("the token is not valid yet".to_owned())
        } else if !is_for_us {
            Err("the token is for another audience".to_owned())
        } else if !claims.room.iter().chain([&claims.subject]).all(is_plain) {
            Err(format!("a token's `sub` and `match` are 1 to {MAX_ID_CHARS} printable characters"))
        } else {
            Ok(())
        }
    }
}

fn decode<T: DeserializeOwned>(part: &str) -> Result<T, String> {
    let bytes = URL_SAFE_NO_PAD.decode(part).map_err(|_| "they are not base64url")?;
    serde_json::from_slice(&bytes).map_err(|error| boresight_shared::text::printable(&error.to_string()))
}

/// The time since 1970.
pub fn unix_now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
