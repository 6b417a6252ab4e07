//! Why a connection ends: a code for programs, and a sentence in English for logs.

/// Why a connection was closed. A game picks its own, translated message by this.
///
/// The numbers travel as QUIC's application error code, and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CloseCode {
    /// The peer gave no code, or one that this release does not know.
    Unspecified = 0,
    /// The player left.
    Left = 1,
    /// The player is reconnecting, and wants its slot held.
    Reconnecting = 2,
    /// The two ends are of different releases.
    VersionMismatch = 3,
    /// The peer sent something that makes no sense.
    ProtocolError = 4,
    /// The client kept the server waiting for too long.
    TimedOut = 5,
    /// The server or the match has no free slot.
    Full = 6,
    /// The team has no free slot.
    TeamFull = 7,
    /// The match offers no such loadout or weapon.
    NoSuchLoadout = 8,
    /// The match that was asked for is private, or does not exist.
    NoSuchMatch = 9,
    /// The server, or the token, does not allow watching.
    NoSpectators = 10,
    /// The server needs a password.
    PasswordRequired = 11,
    /// The password is wrong.
    WrongPassword = 12,
    /// The server needs a token.
    TokenRequired = 13,
    /// The token is expired, forged or incomplete.
    InvalidToken = 14,
    /// The player or its address is banned.
    Banned = 15,
    /// An admin kicked the player.
    Kicked = 16,
    /// This player or token is connected already.
    AlreadyConnected = 17,
    /// The same player has joined again from elsewhere.
    Replaced = 18,
    /// Too many connections or handshakes come from this address.
    RateLimited = 19,
    /// The server takes no new players.
    Draining = 20,
    /// The server is shutting down.
    Shutdown = 21,
    /// The match, or something else on the server, failed.
    ServerError = 22,
    /// The private match has been played to its end.
    MatchOver = 23,
}

impl CloseCode {
    const ALL: &[Self] = &[
        Self::Unspecified,
        Self::Left,
        Self::Reconnecting,
        Self::VersionMismatch,
        Self::ProtocolError,
        Self::TimedOut,
        Self::Full,
        Self::TeamFull,
        Self::NoSuchLoadout,
        Self::NoSuchMatch,
        Self::NoSpectators,
        Self::PasswordRequired,
        Self::WrongPassword,
        Self::TokenRequired,
        Self::InvalidToken,
        Self::Banned,
        Self::Kicked,
        Self::AlreadyConnected,
        Self::Replaced,
        Self::RateLimited,
        Self::Draining,
        Self::Shutdown,
        Self::ServerError,
        Self::MatchOver,
    ];

    /// The number to send over a transport of your own.
    pub fn number(self) -> u32 {
        self as u32
    }

    /// The code with this number, or else [`CloseCode::Unspecified`].
    pub fn from_number(number: u64) -> Self {
        Self::ALL.iter().copied().find(|code| u64::from(code.number()) == number).unwrap_or(Self::Unspecified)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_are_pinned_and_an_unknown_one_is_unspecified() {
        for (number, &code) in (0..).zip(CloseCode::ALL) {
            assert_eq!(CloseCode::from_number(number), code);
        }
        assert_eq!(CloseCode::Banned.number(), 15);
        assert_eq!(CloseCode::from_number(1 << 32 | 15), CloseCode::Unspecified);
    }
}
