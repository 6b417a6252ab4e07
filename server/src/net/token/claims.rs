//! What a join token says, and how one is signed.

use std::time::{Duration, SystemTime};

use boresight_shared::ids::Team;
use jsonwebtoken::{EncodingKey, Header};
use serde::{Deserialize, Serialize};

use super::provider;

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
    /// The loadout, in place of the client's choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loadout: Option<String>,
    /// Whether the token is for watching instead of playing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spectator: bool,
    pub(super) exp: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nbf: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aud: Option<Audience>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Audience {
    One(String),
    Many(Vec<String>),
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
        provider::install();
        // The library refuses an empty key. HMAC pads its key with zeros, so one zero byte is the same key.
        let secret = if secret.is_empty() { &[0] } else { secret };
        let token =
            EncodingKey::from_secret(secret).and_then(|key| jsonwebtoken::encode(&Header::default(), self, &key));
        token.expect("claims are plain data, and HS256 takes any key")
    }

    /// A server without an audience takes only tokens that name none.
    pub(super) fn is_for(&self, audience: Option<&str>) -> bool {
        match (&self.aud, audience) {
            (None, None) => true,
            (Some(Audience::One(named)), Some(ours)) => named == ours,
            (Some(Audience::Many(named)), Some(ours)) => named.iter().any(|named| named == ours),
            _ => false,
        }
    }
}

/// The time since 1970.
pub fn unix_now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
