//! Who may come in.

use boresight_shared::protocol::messages::{Credential, Hello, JoinGrant};

use super::join_error::JoinError;
use super::secret::Secret;
use super::token::{TokenKey, unix_now};

/// Who may join a server.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Gate {
    /// Everybody.
    #[default]
    Open,
    /// Those who know the password.
    Password(Secret),
    /// Those who bring a token that this key verifies.
    Token(TokenKey),
}

impl Gate {
    /// Checks the credential and takes it out of the hello. What a token says replaces what the client said.
    ///
    /// It returns the name of the private match that the token is for, if any.
    pub(super) fn pass(&self, hello: &mut Hello) -> Result<Option<String>, JoinError> {
        let claims = match (self, std::mem::take(&mut hello.credential)) {
            (Self::Open, _) => return Ok(None),
            (Self::Password(password), Credential::Password(guess)) if password.is(&guess) => return Ok(None),
            (Self::Password(_), Credential::Password(_)) => return Err(JoinError::WrongPassword),
            (Self::Password(_), _) => return Err(JoinError::PasswordRequired),
            (Self::Token(key), Credential::Token(token)) => {
                key.verify(&token, unix_now()).map_err(|error| JoinError::InvalidToken(error.to_string()))?
            }
            (Self::Token(_), _) => return Err(JoinError::TokenRequired),
        };
        if hello.is_spectator && !claims.spectator {
            return Err(JoinError::TokenNotForSpectating);
        }
        hello.is_spectator = claims.spectator;
        hello.name = claims.name.unwrap_or(std::mem::take(&mut hello.name));
        hello.loadout = claims.loadout.or(hello.loadout.take());
        let grant = hello.grant.insert(JoinGrant::default());
        grant.identity = Some(claims.subject);
        grant.team = claims.team;
        Ok(claims.room)
    }
}
