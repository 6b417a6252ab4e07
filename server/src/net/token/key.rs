//! One key that verifies tokens.

use jsonwebtoken::{Algorithm, DecodingKey};

use super::provider;

/// Anyone with one token can guess at a shared secret offline, so it must be long.
const MIN_SECRET_BYTES: usize = 32;

/// Why a key cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("a token secret has at least {MIN_SECRET_BYTES} bytes, not {0}")]
    ShortSecret(usize),
    #[error("the public key is damaged")]
    Damaged,
    #[error("the public key is none of Ed25519, P-256 and RSA")]
    UnsupportedKind,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub algorithm: Algorithm,
    key: DecodingKey,
}

impl Key {
    pub fn secret(secret: &[u8]) -> Result<Self, KeyError> {
        match DecodingKey::from_secret(secret) {
            Ok(key) if secret.len() >= MIN_SECRET_BYTES => Ok(Self::new(Algorithm::HS256, key)),
            _ => Err(KeyError::ShortSecret(secret.len())),
        }
    }

    pub fn ed25519(point: &[u8]) -> Result<Self, KeyError> {
        Ok(Self::new(Algorithm::EdDSA, DecodingKey::from_ed_der(point)))
    }

    pub fn p256(point: &[u8]) -> Result<Self, KeyError> {
        if point.len() != 65 {
            return Err(KeyError::UnsupportedKind);
        }
        Ok(Self::new(Algorithm::ES256, DecodingKey::from_ec_der(point)))
    }

    /// Both numbers are big-endian.
    pub fn rsa(modulus: &[u8], exponent: &[u8]) -> Result<Self, KeyError> {
        let modulus = without_leading_zeros(modulus);
        let exponent = without_leading_zeros(exponent);
        Ok(Self::new(Algorithm::RS256, DecodingKey::from_rsa_raw_components(modulus, exponent)))
    }

    /// `signature` is in base64url.
    pub fn has_signed(&self, message: &str, signature: &str) -> bool {
        provider::install();
        jsonwebtoken::crypto::verify(signature, message.as_bytes(), &self.key, self.algorithm).unwrap_or(false)
    }

    fn new(algorithm: Algorithm, key: DecodingKey) -> Self {
        Self { algorithm, key }
    }
}

fn without_leading_zeros(number: &[u8]) -> &[u8] {
    let zeros = number.iter().take_while(|&&byte| byte == 0).count();
    &number[zeros..]
}
