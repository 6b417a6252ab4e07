//! What the types of a config cannot check: ranges, and keys that depend on each other.

use std::ops::RangeInclusive;

use boresight_shared::ids::MAX_PLAYERS;

use super::{FORMAT_VERSION, MAX_MAPS, Settings};
use crate::net::MAX_MATCHES;

/// A value that has the right type and still cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("this release reads version {FORMAT_VERSION}, not {0}")]
    Version(u32),
    #[error("`{key}` is {} to {}{unit}, not {value}", range.start(), range.end())]
    OutOfRange { key: &'static str, value: usize, range: RangeInclusive<usize>, unit: &'static str },
    #[error("a skill is 0 to 1")]
    Skill,
    #[error("set only one password, token secret or public key")]
    SeveralGates,
    #[error("an audience needs a token key")]
    AudienceWithoutKey,
    #[error("a lifetime of zero would refuse every token")]
    NoLifetime,
    #[error("set both `certificate` and `key`, or neither")]
    HalfOfTls,
    #[error("`token`, `token_file` and `ca` need a `url`")]
    ResultsWithoutUrl,
    #[error("set `token` or `token_file`, not both")]
    TokenTwice { key: &'static str },
}

impl ValueError {
    /// The key or table that is at fault, as `table.key`.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Version(_) => "version",
            Self::OutOfRange { key, .. } | Self::TokenTwice { key } => key,
            Self::Skill => "bots.skill",
            Self::SeveralGates => "join",
            Self::AudienceWithoutKey => "join.token_audience",
            Self::NoLifetime => "join.token_max_lifetime",
            Self::HalfOfTls => "tls",
            Self::ResultsWithoutUrl => "results",
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), ValueError> {
        if self.version != FORMAT_VERSION {
            return Err(ValueError::Version(self.version));
        }
        self.check_ranges()?;
        if self.bots.skill.is_some_and(|skill| !(0.0..=1.0).contains(&skill)) {
            return Err(ValueError::Skill);
        }
        self.check_join()?;
        if self.tls.certificate.is_some() != self.tls.key.is_some() {
            return Err(ValueError::HalfOfTls);
        }
        if self.admin.token.is_some() && self.admin.token_file.is_some() {
            return Err(ValueError::TokenTwice { key: "admin.token_file" });
        }
        self.check_results()
    }

    fn check_results(&self) -> Result<(), ValueError> {
        let results = &self.results;
        if results.token.is_some() && results.token_file.is_some() {
            return Err(ValueError::TokenTwice { key: "results.token_file" });
        }
        let has_other_keys = results.token.is_some() || results.token_file.is_some() || results.ca.is_some();
        if has_other_keys && results.url.is_none() {
            return Err(ValueError::ResultsWithoutUrl);
        }
        Ok(())
    }

    fn check_ranges(&self) -> Result<(), ValueError> {
        let Self { server, limits, .. } = self;
        let free_slots = MAX_PLAYERS.saturating_sub(server.max_players);
        let ranges = [
            ("server.matches", server.matches, 1..=MAX_MATCHES, ""),
            ("server.max_players", server.max_players, 1..=MAX_PLAYERS, ""),
            (
                "server.max_spectators",
                server.max_spectators,
                0..=free_slots,
                ", since a match holds 128 with its players",
            ),
            ("server.workers", server.workers, 0..=1024, ""),
            ("server.timeout", server.timeout.0.as_secs() as usize, 2..=20, " seconds"),
            ("server.reconnect", server.reconnect.0.as_secs() as usize, 0..=3600, " seconds"),
            ("results.wait_at_exit", self.results.wait_at_exit.0.as_secs() as usize, 1..=3600, " seconds"),
            ("bots.fill", self.bots.fill, 0..=MAX_PLAYERS, ""),
            ("match.maps", self.game.maps.len(), 1..=MAX_MAPS, " maps"),
            ("limits.connections", limits.connections as usize, 1..=65_536, ""),
            ("limits.handshakes_per_s", limits.handshakes_per_s as usize, 1..=1_000_000, ""),
            ("limits.handshake_burst", limits.handshake_burst as usize, 1..=1_000_000, ""),
            ("limits.packets_per_s", limits.packets_per_s as usize, 256..=1_000_000_000, ""),
        ];
        for (key, value, range, unit) in ranges {
            if !range.contains(&value) {
                return Err(ValueError::OutOfRange { key, value, range, unit });
            }
        }
        Ok(())
    }

    fn check_join(&self) -> Result<(), ValueError> {
        let join = &self.join;
        let token_keys =
            [join.token_secret.is_some(), join.token_secret_file.is_some(), join.token_public_key.is_some()];
        let passwords = [join.password.is_some(), join.password_file.is_some()];
        if token_keys.iter().chain(&passwords).filter(|&&is_set| is_set).count() > 1 {
            return Err(ValueError::SeveralGates);
        }
        if join.token_audience.is_some() && !token_keys.contains(&true) {
            return Err(ValueError::AudienceWithoutKey);
        }
        if join.token_max_lifetime.0.is_zero() {
            return Err(ValueError::NoLifetime);
        }
        Ok(())
    }
}
